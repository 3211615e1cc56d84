import pytest

from episodic_aif.errors import UserError
from episodic_aif.yaml_source import MAX_BYTES, MAX_VALUES, read_mapping


@pytest.fixture
def read(tmp_path):
    def read_text(content):
        path = tmp_path / "params.yaml"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_mapping(path)

    return read_text


def test_scalars_are_read_as_in_yaml_1_2(read):
    values = read("a: [1e-3, no, true, 010, '7', ~, 1:30, 2026-01-01, -.inf]")[0]["a"]
    assert repr(values) == repr([0.001, "no", True, 10, "7", None, "1:30", "2026-01-01", -float("inf")])


def test_a_path_of_keys_leads_to_its_line(read):
    _, line_of = read("# note\ntrain:\n  rate: 1\n  seeds:\n  - 0\n  - 1\n")
    assert [line_of(keys) for keys in (["train"], ["train", "rate"], ["train", "seeds", 1])] == [2, 3, 6]
    assert line_of(["train", "absent"]) == 2


def test_aliases_and_merge_keys_expand(read):
    data, _ = read("a: &base {x: 1, y: 2}\nb: {<<: *base, y: 3}\nc: *base")
    assert data == {"a": {"x": 1, "y": 2}, "b": {"x": 1, "y": 3}, "c": {"x": 1, "y": 2}}


def chain(levels, width):
    return "a0: &a0 [1]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n},' * width}]\n" for n in range(levels))


REFUSED = {
    "larger than the limit": "#" * (MAX_BYTES + 1),
    "line 1: nested deeper": "a: " + "[" * 50 + "]" * 50,
    "line 1: .*nest": "a: " + "[" * 100_000,
    "line 41: nested deeper": "".join(f"{' ' * depth}a:\n" for depth in range(50)),
    "line 40: nested deeper": chain(50, 1),
    "line 8: more than the limit": chain(9, 10),
    "line 1: more than the limit": "a: [" + "0," * MAX_VALUES + "]",
    "alias 'a' has no value yet": "a: &a [*a]",
    "is empty": "# nothing\n",
    "line 3: a second YAML document": "a: 1\n---\nb: 2",
    "line 1: this is not UTF-8": "a: 1".encode("utf-16"),
    "line 2: this is not UTF-8": "a: 1\nb: é".encode("cp1252"),
    "line 2: a control character": "a: é\nb: \x07",
    "has no meaning here": "a: !!python/name:os.system",
    "line 1: expected lines of the form": "- 1",
}


@pytest.mark.parametrize("cause", REFUSED)
def test_a_file_past_a_limit_or_without_a_meaning_is_refused(read, cause):
    with pytest.raises(UserError, match=cause):
        read(REFUSED[cause])
