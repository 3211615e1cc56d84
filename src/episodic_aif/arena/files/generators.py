"""What programs that generate arena files leave in them: Python's and NumPy's tags, and procgen's."""

import base64
import re

import numpy as np

from episodic_aif.arena.files.values import Mistake
from episodic_aif.yaml_source import Node, excerpt

_PYTHON = "tag:yaml.org,2002:python/"
_SCALARS = {f"{_PYTHON}object/apply:numpy.{core}.multiarray.scalar" for core in ("core", "_core")}  # 1 and 2
_TYPES = re.compile(r"[<>|](b1|[iu][1248]|f[248]|U[1-9][0-9]?)")
_LONGEST_SCALAR = 1000  # characters of base64


def plain(node: Node) -> Node:
    """With each tuple that `yaml.dump` wrote as a list, and each NumPy scalar as its text. No code is run."""
    if node.tag in _SCALARS:
        return Node(_scalar_text(node), node.line)
    if (node.tag or "").lower().startswith("!proc"):
        raise _template(node, str(node.tag))
    if isinstance(node.value, list):
        tag = None if node.tag == f"{_PYTHON}tuple" else node.tag
        return node._replace(value=[plain(entry) for entry in node.value], tag=tag)
    if isinstance(node.value, dict):
        if "proc_meta" in node.value:
            raise _template(node.value["proc_meta"], "proc_meta")
        return node._replace(value={key: plain(child) for key, child in node.value.items()})
    return node


def _template(node: Node, sign: str) -> Mistake:
    return Mistake(
        node,
        f"{excerpt(sign)} makes this a procgen template, and not an arena file: "
        "expand it with procgen first, and give the files that it writes",
    )


def _scalar_text(node: Node) -> str:
    match node.value:
        case [
            Node({"args": Node([Node(str(kind)), *_]), "state": Node([_, Node(str(order)), *_])}),
            Node(str(data)),
        ]:
            try:
                if _TYPES.fullmatch(order + kind) and len(data) <= _LONGEST_SCALAR:
                    return str(np.frombuffer(base64.b64decode(data), order + kind).item())
            except ValueError:  # not base64, or not the bytes of one value
                pass
    raise Mistake(node, "this NumPy value cannot be read: write a plain number in its place")
