"""What the lowering finds out about a kernel, and what it refuses."""

import subprocess
import sys

import pytest

from kernels import TOOLS, compile_kernel, lowered
from lowering.resources import Access
from lowering.spirv import UnsupportedError

A, B, C = 0, 8, 16
NONE, READ, WRITE, ATOMIC = Access

HELPERS = """
    POINTER(Words, uint);
    SHARED(uint, words, 64);
    struct Pair { u64 from; u64 to; };
    FN void move(Pair pair) { store32(pair.to, load32(pair.from)); }
    FN void aim(INOUT(u64) address, u64 target) { address = target; }
    FN void meet() { group_sync(); }
"""


@pytest.mark.parametrize(
    ("body", "arguments", "stored"),
    [
        ("store32(args.b + 4 * i, load32(args.a));", {A: READ, B: WRITE}, NONE),
        ("store8(args.c, 1);", {C: ATOMIC}, NONE),
        ("atomic_add(Words(args.b).at[i], Words(args.a).at[args.n]);", {A: READ, B: ATOMIC}, NONE),
        ("store32(i < args.n ? args.a : args.c, 1);", {A: WRITE, C: WRITE}, NONE),
        ("store32(load64(args.a), 1);", {A: READ}, WRITE),
        ("store32(args.a, load32(u64(words[1]) << 32 | words[0]));", {A: WRITE}, READ),
        ("move(Pair(args.c, args.a));", {A: WRITE, C: READ}, NONE),
        ("u64 to; aim(to, args.b); store32(to, uint(args.a));", {B: WRITE}, NONE),
        ("store32(args.a - args.b, 1);", {A: WRITE}, NONE),
    ],
)
def test_each_access_is_traced_to_its_origin(body, arguments, stored):
    found = lowered(body, HELPERS).resources
    assert (found.arguments, found.stored) == (arguments, stored)


def test_waves_are_needed_only_where_they_are_used():
    assert lowered("store32(args.a, wave_count(i < 3));").uses_waves
    assert not lowered("store32(args.a, i);", "FN uint unused() { return lane_index(); }").uses_waves


@pytest.mark.parametrize(
    ("body", "agreements"),
    [
        ("if (load32(args.a) == 0) words[i] = 1; group_sync();", 0),
        ("group_sync(); if (load32(args.a) == 0) return; words[i] = 1;", 0),
        ("if (load32(args.a) == 0) group_sync();", 1),
        ("if (load32(args.a) == 0) meet();", 1),
        ("if (load32(args.a) == 0) return; meet();", 1),
        ("for (uint k = 0; k < load32(args.a); ++k) { meet(); if (words[0] == k) break; }", 2),
    ],
)
def test_only_conditions_that_decide_a_barrier_are_agreed_on(body, agreements):
    assert lowered(body, HELPERS).wgsl.count("agreed(") == agreements


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("switch (i) { case 1: store32(args.a, 1); }", "OpSwitch"),
        ("store32(args.a, bits_of(sqrt(float_of(i))));", r"Sqrt.*in main\(\)"),
        ("store64(args.a, u64(int64_t(args.b) / int64_t(args.c)));", "OpSDiv.*bits=64"),
        ("store32(u64(i), 1);", "neither the arguments nor memory"),
        ("for (uint k = 0; k < 9; ++k) { meet(); if (i == k) continue; words[i] = k; }", "`continue`"),
        ("for (uint k = 0; k < i; ++k) if (words[k] == 0) return; meet();", "`return` from a loop"),
    ],
)
def test_what_is_not_known_is_named(body, message):
    with pytest.raises(UnsupportedError, match=message):
        lowered(body, HELPERS)


def test_a_refusal_stops_the_build_with_one_line(tmp_path):
    compile_kernel(tmp_path / "odd.spv", "switch (i) { case 1: store32(args.a, 1); }")
    command = [sys.executable, "-B", "-m", "lowering", tmp_path / "odd.spv", tmp_path / "odd"]
    run = subprocess.run(command, cwd=TOOLS, capture_output=True, text=True, check=False)
    assert (run.returncode, run.stderr) == (1, "odd: the lowering does not support OpSwitch, in main()\n")
    assert not (tmp_path / "odd.wgsl").exists()
