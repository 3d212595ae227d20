"""What the lowering finds out about a kernel, and what it refuses."""

import re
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
    FN u64 next(u64 address) { return address + 4; }
    SHARED(u64, addresses, 1);
    FN void keep(u64 address) { addresses[0] = address; }
    FN u64 kept() { return addresses[0]; }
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
        ("store32(args.a + args.b + load64(args.c), 1);", {A: WRITE, C: READ}, NONE),
        ("store32(next(args.a), load32(next(args.b)));", {A: WRITE, B: READ}, NONE),
        ("u64 x, y; aim(x, args.a); aim(y, args.b); store32(x, load32(y));", {A: WRITE, B: READ}, NONE),
        ("keep(args.b); store32(kept(), 1);", {B: WRITE}, NONE),
        ("store32(args.a, uint(is_listed(args.b, u64(4), false)));", {A: WRITE}, READ),
    ],
)
def test_each_access_is_traced_to_its_provenance(body, arguments, stored):
    found = lowered(body, HELPERS).resources
    assert (found.arguments, found.stored) == (arguments, stored)


def test_a_function_is_copied_only_for_calls_with_other_provenances():
    body = "move(Pair(args.a, args.b)); move(Pair(args.a + 4, args.b)); move(Pair(args.c, load64(args.a)));"
    text = lowered(body, HELPERS).wgsl
    assert text.count("fn move_") == 2
    assert re.findall(r"(?:load|store)32_\$(\d+)", text) == ["1", "2", "4", "65536"]


@pytest.mark.parametrize(
    ("body", "is_settled"),
    [
        ("UNROLL for (uint k = 0; k < 5; ++k) words[k] = i;", True),
        ("uint end = 2 * TUNING(execute_rows); UNROLL for (uint k = 1; k < end; k += 4) words[k] = i;", True),
        ("if (WAVE_SIZE >= 32) words[i] = 1;", True),
        ("for (uint k = 0; k < 5; ++k) words[k] = i;", False),
        ("UNROLL for (uint k = 0; k < args.n; ++k) words[k] = i;", False),
        ("UNROLL for (uint k = i; k < 5; ++k) words[k] = i;", False),
        ("UNROLL for (uint k = 1; k < 5; k *= 2) words[k] = i;", False),
        ("UNROLL for (uint k = 0; k < 5; ++k) { if (k == i) continue; words[k] = i; }", False),
        ("UNROLL for (uint k = 0; k < 5; ++k) k += words[k];", False),
        ("uint n = 1; if (i == 0) n = 2; if (n == 1) words[i] = 1;", False),
        ("uint n = 1; raise(n); if (n == 1) words[i] = 1;", False),
    ],
)
def test_only_what_the_device_decides_is_left_for_the_backend_to_settle(body, is_settled):
    assert ("//{" in lowered(body, HELPERS + "FN void raise(INOUT(uint) n) { ++n; }").wgsl) == is_settled


def test_a_count_may_depend_on_constants_that_every_call_gives():
    before = "FN void clear(uint step) { UNROLL for (uint k = 0; k < 9; k += min(step, 4u)) words[k] = 0; }"
    assert "//{" in lowered("clear(2); clear(WAVE_SIZE);", HELPERS + before).wgsl
    assert "//{" not in lowered("clear(2); clear(args.n);", HELPERS + before).wgsl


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
