"""The HLSL that the lowering writes, and what DXC is asked to do. scripts/test-d3d12.sh runs the result."""

import re
import sys

import pytest

from kernels import lowered
from lowering.__main__ import lower_to_hlsl
from lowering.dxil import Build, columns_of, compile_kernel
from lowering.spirv import UnsupportedError

BUILDS = [Build.named(name) for name in ("amd-32", "amd-32-pinned", "nvidia-32", "intel-8")]


def hlsl(body, before=""):
    return lowered(body, before, lower_to_hlsl)


def test_a_loop_with_continue_has_one_way_round():
    text = hlsl(
        "for (uint k = 0; k < args.n; k += group_count()) { if (k == i) continue; store32(args.a, k); }"
    )
    assert re.search(r"for \(;; (\w+) = group_count\(\), (k_\d+) = \2 \+ \1\)", text)
    with pytest.raises(UnsupportedError, match=r"`continue`.*in main\(\)"):
        hlsl("uint k = 0; do { if (++k == i) continue; store32(args.a, k); } while (k < args.n);")


def test_only_an_address_from_one_argument_names_its_view():
    text = hlsl("store32(args.b, load32(i < 3 ? args.a : args.b) + load32(load64(args.c)));")
    body = text[text.rindex("void kernel_body") :]
    assert re.findall(r"(?:load|store)\d+\(.*, (\d+)u\);", body) == ["128", "16", "128", "8"]


def test_a_kernel_gets_only_the_features_that_it_uses():
    plain, racing = hlsl("store32(args.a, i);"), hlsl("store32_relaxed(args.a, wave_count(i < 3));")
    assert ("Wave" in plain, "#define GROUPS_RACE 0" in plain) == (False, True)
    assert ("Wave" in racing, "#define GROUPS_RACE 1" in racing) == (True, True)


def test_a_row_has_its_own_values_and_otherwise_the_defaults():
    amd, intel, other = (columns_of(row) for row in ("amd", "intel", "other"))
    assert [row["sort_words"] for row in (amd, intel, other)] == [("41", "26"), ("41", "24"), ("41", "88")]
    assert amd["execute_rows"] == other["execute_rows"] != intel["execute_rows"]
    assert Build.named("nvidia-32").macros()["CONSTANT_34"] == "(7)"


@pytest.mark.parametrize(
    ("body", "models"),
    [
        ("store32(args.a, i);", ["cs_6_0"]),
        ("store32(args.a, TUNING(execute_rows));", ["cs_6_0", "cs_6_0"]),
        ("store32(args.a, lane_index());", ["cs_6_0", "cs_6_6", "cs_6_0", "cs_6_0"]),
    ],
)
def test_builds_that_a_kernel_cannot_tell_apart_are_compiled_once(tmp_path, capfd, body, models):
    (tmp_path / "trial.hlsl").write_text(hlsl(body))
    echo = "import sys; print(sys.argv[2]); open(sys.argv[-2], 'w').close()"
    compile_kernel(str(tmp_path / "trial"), BUILDS, [sys.executable, "-c", echo])
    assert capfd.readouterr().out.split() == models
    assert len(list(tmp_path.glob("*.dxil"))) == len(BUILDS)
