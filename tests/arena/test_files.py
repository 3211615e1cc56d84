import dataclasses

import pytest
from hypothesis import given
from hypothesis import strategies as st

from episodic_aif.arena.files import ArenaFileWarning, arena_files, dump_arena, load_arena_file, load_arenas
from episodic_aif.arena.files.reading import MAX_OBJECTS
from episodic_aif.arena.names import OBJECTS
from episodic_aif.arena.spec import Arena, ArenaConfig, Item, Operation
from episodic_aif.errors import UserError

CLEAN = """\
!ArenaConfig
arenas:
  0: !Arena
    timeLimit: 100
    passMark: 0.5
    blackouts: [5, 10]
    items:
    - !Item
      name: LightBlock
      positions:
      - !Vector3 {x: 5, y: 0, z: 12.5}
      rotations: [45]
      colors:
      - !RGB {r: 10, g: 20, b: 30}
"""
BLOCK = Item("LightBlock", positions=((5, 0, 12.5),), rotations=(45,), colors=((10, 20, 30),))
MEANT = (Arena((BLOCK,), time_limit=100, pass_mark=0.5, blackouts=(5, 10)),)


@pytest.fixture(scope="module")
def load(tmp_path_factory):
    path = tmp_path_factory.mktemp("files") / "arena.yaml"

    def load_text(content, **options):
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return load_arena_file(path, **options)

    return load_text


def without_lines(arenas):
    return tuple(
        dataclasses.replace(arena, items=tuple(dataclasses.replace(item, line=0) for item in arena.items))
        for arena in arenas
    )


SAME = {
    "clean": CLEAN,
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "byte-order mark": "\ufeff" + CLEAN,
    "accents": "# arène\n" + CLEAN.replace("100", "100  # durée"),
    "accents from a Windows editor": ("# arène\n" + CLEAN).encode("cp1252"),
    "whole numbers with a point": CLEAN.replace("100", "100.0").replace("x: 5,", "x: 5.0,"),
    "other forms of number": CLEAN.replace("100", "1e2").replace("0.5", ".5").replace("45", "'045'"),
    "letter case": CLEAN.replace("LightBlock", "lightblock").replace("timeLimit", "TimeLimit"),
    "old spelling": CLEAN.replace("timeLimit", "t").replace("passMark", "pass_mark"),
    "old name": CLEAN.replace("LightBlock", "Cardbox1"),
    "both spellings": CLEAN.replace("    passMark", "    t: 7\n    passMark"),
    "no tags": CLEAN.replace("!Vector3 ", "").replace("!Item", "").replace("!ArenaConfig", ""),
    "a component left out": CLEAN.replace("y: 0, ", ""),
    "an empty list": CLEAN + "      sizes:\n",
    "one value for a list": CLEAN.replace("[45]", "45"),
    "tabs that indent nothing": CLEAN.replace("    items:", "\t\n\t# note\n    items:\t"),
    "no-break spaces": CLEAN.replace(" ", "\xa0"),
    "document markers": f"---\n{CLEAN}---\n",
    "a key for every arena": CLEAN.replace("0: !Arena", "-1: !Arena"),
}


@pytest.mark.parametrize("form", SAME)
def test_a_file_means_the_same_however_it_was_saved(load, form):
    assert without_lines(load(SAME[form]).arenas) == MEANT


@pytest.mark.parametrize(
    ("old", "new", "line", "cause"),
    [
        ("timeLimit: 100", "timeLimit:100", 4, "space is missing after the colon in 'timeLimit:100'"),
        ("passMark: 0.5", "passMark:0.5", 5, "space is missing"),
        ("name: L", "name:L", 9, "space is missing"),
        ("x: 5", "x:5", 11, "space is missing"),
        ("    passMark", "\tpassMark", 5, "a tab"),
        ("    timeLimit", "  \ttimeLimit", 4, "a tab"),
        ("!ArenaConfig", "```yaml\n!ArenaConfig", 1, "code fence"),
        ("rotations: [45]", "operations: !endEpisode\n        reward: 0,5", 13, "decimal point"),
        ("0.5", "0,5", 5, "decimal point"),
        ("12.5", "12,5", 11, "decimal comma"),
        ("[45]", "[22,5]", 12, "decimal comma"),
        ("passMark", "passmrak", 5, "unknown field 'passmrak' in !Arena; the nearest is passMark"),
        ("passMark", "timeLimit", 5, "'timeLimit' is repeated; it is also on line 4"),
        ("passMark", "timelimit", 5, "timeLimit is repeated"),
        ("12.5", ".nan", 11, "z needs a finite number"),
        ("12.5", "NaN", 11, "z needs a finite number"),
        ("12.5", "1e999", 11, "z needs a finite number"),
        ("12.5", "true", 11, "z needs a finite number"),
        ("100", "", 4, "timeLimit needs a finite number, but has nothing"),
        ("100", "2.5", 4, "whole number"),
        ("100", "-5", 4, "0 for no limit"),
        ("[5, 10]", "[10, 5]", 6, "increasing order"),
        ("LightBlock", "LigthBlock", 9, "unknown object 'LigthBlock'; the nearest is LightBlock"),
        ("      name: LightBlock\n", "", 8, "no name"),
        ("!Vector3", "!RGB", 11, "takes the tag !Vector3"),
        ("100", "!!python/object/apply:os.getcwd []", 4, "takes no tag"),
        ("passMark: 0.5", "mergeNextArena: true", 3, "no arena follows"),
        ("rotations: [45]", "operations: [!endEpisod {}]", 12, "the nearest is !endEpisode"),
        ("12.5}", "12.5", 12, "starts on line 11"),
    ],
)
def test_a_mistake_is_reported_with_its_file_line_and_cause(load, old, new, line, cause):
    with pytest.raises(UserError) as refusal:
        load(CLEAN.replace(old, new))
    assert f"arena.yaml, line {line}: " in str(refusal.value)
    assert cause in str(refusal.value)


@pytest.mark.parametrize(
    ("keys", "order"),
    [((1, -3, 0), [2, 0, 1]), ((-1, 0), [0, 1]), ((5, -1, 2), [2, 0, 1]), ((-2, -1), [0, 1])],
)
def test_arenas_are_played_by_key_and_a_negative_key_follows_the_highest_so_far(load, keys, order):
    arenas = "".join(f"  {key}: !Arena {{t: {place}}}\n" for place, key in enumerate(keys))
    assert [arena.time_limit for arena in load(f"arenas:\n{arenas}").arenas] == order


@pytest.mark.parametrize("angles", [(0, 180, 270), (0, 90), (45, 135), (10, 20, 5)])
def test_angles_typed_without_spaces_each_make_a_copy(load, angles):
    (block,) = load(CLEAN.replace("[45]", f"[{','.join(map(str, angles))}]")).arenas[0].items
    assert block.rotations == angles


SLIPS = {
    "colour as a vector": (CLEAN.replace("!RGB {r: 10, g: 20, b: 30}", "!Vector3 {x: 10, y: 20, z: 30}"), 14),
    "repeated field": (CLEAN.replace("name:", "name: Wall\n      name:"), 10),
    "repeated arena": (CLEAN.replace("  0: !Arena", "  -1: !Arena {t: 7}\n  -1: !Arena"), 4),
    "repeated arena, written another way": (
        CLEAN.replace("  0: !Arena", "  00: !Arena {t: 7}\n  0: !Arena"),
        4,
    ),
    "misspelt object": (CLEAN + "    - !Item {name: Wal}\n" * 3, 15),
    "nameless object": (CLEAN + "    - !Item {rotations: [0]}\n", 15),
}


@pytest.mark.parametrize("slip", SLIPS)
def test_a_slip_is_refused_unless_lenient_and_then_read_as_the_player_reads_it(load, slip):
    text, line = SLIPS[slip]
    with pytest.raises(UserError, match=f"line {line}: .*--lenient"):
        load(text)
    with pytest.warns(ArenaFileWarning, match=f"arena.yaml, line {line}: ") as warned:
        assert without_lines(load(text, lenient=True).arenas) == MEANT
    assert len(warned) == 1


def test_lenient_reading_still_refuses_what_the_player_refuses(load):
    with pytest.raises(UserError, match="unknown field"):
        load(CLEAN.replace("passMark", "passmrak"), lenient=True)


def test_a_generated_curriculum_of_more_than_a_megabyte_is_read(load):
    walls = "      - !Vector3\n        x: 1\n        y: 0\n        z: 10\n" * 40
    arena = f"!Arena\n    items:\n    - !Item\n      name: Wall\n      positions:\n{walls}"
    text = "arenas:\n" + "".join(f"  {key}: {arena}" for key in range(500))
    assert len(text) > 2**20
    assert [len(arena.items[0].positions) for arena in load(text).arenas] == [40] * 500


def test_too_many_objects_are_refused(load):
    assert load(CLEAN.replace("[45]", str([0] * MAX_OBJECTS))).arenas
    with pytest.raises(UserError, match="2,001 objects"):
        load(CLEAN.replace("[45]", str([0] * (MAX_OBJECTS + 1))))


def test_nested_operations_are_kept_and_written_back(load):
    config = load(
        CLEAN
        + """\
      operations:
      - !operationFromList
        operationWeights: [1, '2.5']
        operations:
        - !noneOperation {}
        - !toggleObject {objectInitiallyPresent: false, spawnable: !Item {name: goodgoal}}
"""
    )
    (choice,) = config.arenas[0].items[0].options["operations"]
    assert choice.fields["operationWeights"] == (1, 2.5)
    assert choice.fields["operations"][0] == Operation("noneOperation", {})
    assert choice.fields["operations"][1].fields["spawnable"].name == "GoodGoal"
    written = dump_arena(config)
    assert "!toggleObject" in written
    assert dump_arena(load(written)) == written


def test_a_folder_gives_its_arena_files_in_order(tmp_path):
    for name in ("b.YML", "a.yaml", "._a.yaml", "notes.txt"):
        (tmp_path / name).touch()
    (tmp_path / "c.yaml").mkdir()
    assert [file.name for file in arena_files(tmp_path)] == ["a.yaml", "b.YML"]
    assert arena_files(tmp_path / "notes.txt") == [tmp_path / "notes.txt"]
    with pytest.raises(UserError, match=r"holds no \.yaml"):
        arena_files(tmp_path / "c.yaml")
    with pytest.raises(UserError, match="No such file"):
        arena_files(tmp_path / "absent")


def test_sub_folders_are_searched_when_asked_and_suggested_when_not(tmp_path):
    for name in ("b/2/x.yaml", "b/1.yaml", "a/z.yml", ".git/hidden.yaml"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    (tmp_path / "b/up").symlink_to(tmp_path)
    found = arena_files(tmp_path, recursive=True)
    assert [file.relative_to(tmp_path).as_posix() for file in found] == ["a/z.yml", "b/1.yaml", "b/2/x.yaml"]
    with pytest.raises(UserError, match="--recursive"):
        arena_files(tmp_path)


def test_a_folder_is_one_sequence_in_its_files_own_order(tmp_path):
    (tmp_path / "b.yaml").write_text("arenas: {0: {t: 900}}")
    (tmp_path / "a.yaml").write_text("randomizeArenas: true\narenas: {1: {t: 20}, 0: {t: 10}}")
    config = load_arenas(tmp_path)
    assert [(arena.time_limit, arena.source[-6:]) for arena in config.arenas] == [
        (10, "a.yaml"),
        (20, "a.yaml"),
        (900, "b.yaml"),
    ]
    assert not config.randomize
    assert load_arenas(tmp_path / "a.yaml").randomize


def few(values):
    return st.lists(values, max_size=3).map(tuple)


numbers = st.floats(-1e6, 1e6)
triples = st.tuples(numbers, numbers, numbers)
options = st.fixed_dictionaries(
    {},
    optional={
        "delays": st.tuples(numbers),
        "spawnColors": st.tuples(triples),
        "rewardSpawnPos": triples,
        "zoneVisibility": st.booleans(),
        "triggerZoneID": st.tuples(st.text("aé1 :,#!'\"-\n")),
    },
)
items = st.builds(
    Item,
    st.sampled_from(OBJECTS),
    few(triples),
    few(numbers),
    few(triples),
    few(triples),
    options,
    st.just(0),
)
blackouts = st.sets(st.integers(0, 999), max_size=4).map(sorted).map(tuple) | st.just((-6,))
arenas = st.builds(Arena, few(items), st.integers(0, 9999), numbers, blackouts, st.just(False), st.just(7))


@given(st.lists(arenas, min_size=1, max_size=3).map(tuple), st.booleans())
def test_what_is_written_loads_as_it_was(load, arenas, randomize):
    loaded = load(dump_arena(ArenaConfig(arenas, randomize)))
    assert (without_lines(loaded.arenas), loaded.randomize) == (arenas, randomize)


slips = st.tuples(
    st.integers(0, len(CLEAN)), st.integers(0, 4), st.text("\t\n :,-[]{}!&*?|#%'\"0é\0", max_size=3)
)


@given(st.lists(slips, min_size=10, max_size=10))
def test_a_slip_of_the_keyboard_loads_or_is_refused_in_one_line(load, slips):
    for start, removed, typed in slips:
        try:
            outcome = load(CLEAN[:start] + typed + CLEAN[start + removed :]).source
        except UserError as refusal:
            outcome = str(refusal)
        assert "arena.yaml" in outcome
        assert "\n" not in outcome


def test_every_public_file_loads_and_is_written_back_unchanged(public_files, load):
    refused = {}
    for folder in (public_files / "arenas").glob("*/"):
        for index, file in enumerate(arena_files(folder, recursive=True)):
            try:
                config = load_arena_file(file)
            except UserError as refusal:
                refused[file.name] = str(refusal)
                continue
            if folder.name not in ("competition", "object-permanence") or index % 40 == 0:
                written = dump_arena(config)
                assert dump_arena(load(written)) == written
    assert list(refused) == ["testMergeInFinalArena.yml"]
    assert "no arena follows" in refused["testMergeInFinalArena.yml"]
