"""Numbers, lists and records as arena files write them. Each reader takes a node and its field's name."""

import re
from collections.abc import Callable, Mapping
from typing import Any

from episodic_aif.arena.files import slips
from episodic_aif.arena.names import nearest
from episodic_aif.arena.spec import Triple
from episodic_aif.yaml_source import Node, excerpt, missing_space

LARGEST = 2**31 - 1  # the player's integers have 32 bits

_PLAIN_NUMBER = re.compile(r"-?[0-9]{1,9}(\.[0-9]*)?")

Reader = Callable[[Node, str], Any]


class Mistake(Exception):
    """A fault at a line of a file that the caller knows."""

    def __init__(self, node: Node, cause: str) -> None:
        self.line = node.line
        self.cause = cause


def is_blank(node: Node) -> bool:
    return node.scalar() is None


def expected(node: Node, field: str, kind: str) -> Mistake:
    if isinstance(node.value, str):
        found = excerpt(node.value) if node.value else "nothing"
        return Mistake(node, missing_space(node.value) or f"{field} needs {kind}, but has {found}")
    found = "a list" if isinstance(node.value, list) else "named fields"
    return Mistake(node, f"{field} needs {kind}, but has {found}")


def check_tag(node: Node, field: str, tag: str | None) -> None:
    """A tag may be left out, as the field implies it."""
    if node.tag and node.tag != tag and node.tag.lower() != (tag or "").lower():
        written = excerpt(node.tag.replace("tag:yaml.org,2002:", "!!"))
        raise Mistake(node, f"{field} takes {f'the tag {tag}' if tag else 'no tag'}, but has {written}")


def text(node: Node, field: str, kind: str = "text") -> str:
    check_tag(node, field, None)
    if not isinstance(node.value, str):
        raise expected(node, field, kind)
    return node.value


def number(node: Node, field: str) -> float:
    if not node.tag and isinstance(node.value, str) and _PLAIN_NUMBER.fullmatch(node.value):
        return float(node.value)  # nearly every value of a large file
    written = text(node, field, "a number").strip().replace("\N{MINUS SIGN}", "-")
    if re.fullmatch(r"[-+]?[0-9]+,[0-9]+", written):
        raise Mistake(node, f"{field} has a comma in {excerpt(written)}; write a decimal point, and no comma")
    value = Node(written, node.line).scalar()
    if type(value) not in (int, float) or value != value:
        raise expected(node, field, "a finite number")
    if abs(value) > LARGEST:
        raise expected(node, field, f"a finite number within the limit of {LARGEST:,}")
    return float(value)


def whole_number(node: Node, field: str) -> int:
    value = number(node, field)
    if not value.is_integer():
        raise expected(node, field, "a whole number")
    return int(value)


def flag(node: Node, field: str) -> bool:
    word = text(node, field, "true or false").lower()
    if word not in ("true", "yes", "on", "false", "no", "off"):
        raise expected(node, field, "true or false")
    return word in ("true", "yes", "on")


def list_of(read: Reader) -> Reader:
    def read_list(node: Node, field: str) -> tuple[Any, ...]:
        if not isinstance(node.value, list):
            return () if is_blank(node) and not node.tag else (read(node, field),)
        check_tag(node, field, None)
        return tuple(read(entry, field) for entry in node.value)

    return read_list


def fields(node: Node, field: str, tag: str | None) -> dict[str, Node]:
    check_tag(node, field, tag)
    if isinstance(node.value, dict):
        return node.value
    if node.tag and is_blank(node):
        return {}
    raise expected(node, field, f"{tag} with its fields" if tag else "named fields")


def record(node: Node, field: str, tag: str, readers: Mapping[str, Reader]) -> dict[str, Any]:
    """The fields that are present, each read by its own reader, under the spelling in `readers`."""
    values: dict[str, Any] = {}
    for written, child in fields(node, field, tag).items():
        name = written
        if name not in readers:
            name = next((known for known in readers if known.lower() == written.lower()), "")
        if not name:
            unknown = f"unknown field {excerpt(written)} in {tag}; the nearest is {nearest(written, readers)}"
            raise Mistake(child, missing_space(written) or unknown)
        if name in values:
            raise Mistake(child, f"{name} is repeated, as {excerpt(written)}")
        values[name] = readers[name](child, name)
    return values


def _triple(tag: str, components: str) -> Reader:
    readers = dict.fromkeys(components, number)
    first, second, third = readers

    def read_triple(node: Node, field: str) -> Triple:
        given = record(node, field, tag, readers)
        return given.get(first, 0.0), given.get(second, 0.0), given.get(third, 0.0)

    return read_triple


vector = _triple("!Vector3", "xyz")
_rgb = _triple("!RGB", "rgb")


def colour(node: Node, field: str) -> Triple:
    if node.tag != "!Vector3":
        return _rgb(node, field)
    slips.note(node.line, f"{field} takes the tag !RGB, but has '!Vector3'", "takes x, y, z for r, g, b")
    return vector(node, field)
