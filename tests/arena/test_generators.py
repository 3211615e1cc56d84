"""Arena files as programs write them."""

import textwrap

import numpy as np
import pytest
import yaml

from episodic_aif.arena.files import load_arena_file
from episodic_aif.errors import UserError


def dumped(number, whole, text, flag, several):
    size = {"x": number, "y": whole, "z": number}
    item = {"name": text, "sizes": several([size]), "rotations": whole}
    return yaml.dump({"randomizeArenas": flag, "arenas": {0: {"t": whole, "items": [item]}}})


@pytest.mark.parametrize("module", ["numpy._core", "numpy.core"])
@pytest.mark.parametrize(("real", "whole"), [(np.float64, np.int64), (np.float32, np.uint8)])
def test_numpys_scalars_and_pythons_tuples_mean_what_the_plain_values_do(tmp_path, module, real, whole):
    text = dumped(real(2.5), whole(3), np.str_("Wall"), np.True_, tuple)
    (tmp_path / "numpy.yaml").write_text(text.replace("numpy._core", module))
    (tmp_path / "plain.yaml").write_text(dumped(2.5, 3, "Wall", True, list))
    ours, plain = (load_arena_file(tmp_path / f"{name}.yaml") for name in ("numpy", "plain"))
    (item,), (twin,) = ours.arenas[0].items, plain.arenas[0].items
    assert (ours.randomize, ours.arenas[0].time_limit) == (True, 3)
    assert vars(item) | {"line": 0} == vars(twin) | {"line": 0}


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("f8", "O8", "cannot be read"),  # the bytes of an object would be a pickle or a pointer
        ("AAAAAAAABEA=", "AAAA", "cannot be read"),
        ("AAAAAAAABEA=", "AAAAAAAA+H8=", "finite number"),
        ("numpy._core.multiarray.scalar", "os.system", "takes no tag"),
    ],
)
def test_any_other_python_tag_or_value_is_refused(tmp_path, old, new, cause):
    (file := tmp_path / "a.yaml").write_text(dumped(np.float64(2.5), 3, "Wall", True, list).replace(old, new))
    with pytest.raises(UserError, match=cause):
        load_arena_file(file)


@pytest.mark.parametrize("lenient", [False, True])
@pytest.mark.parametrize("meta", ["", "proc_meta:\n  proc_labels: []\n"])
def test_a_procgen_template_is_named_as_one(tmp_path, meta, lenient):
    arenas = """\
        arenas:
          0: !Arena
            pass_mark: !ProcIf {variable: arenas.0.t, cases: [100], then: [1]}
        """
    (file := tmp_path / "a.yaml").write_text(f"!ArenaConfig\n{meta}{textwrap.dedent(arenas)}")
    with pytest.raises(UserError, match=f"line {2 if meta else 4}: .* procgen template.* expand it"):
        load_arena_file(file, lenient=lenient)
