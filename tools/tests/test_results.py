"""Lowered kernels on a WebGPU device, beside Python's own arithmetic."""

import itertools
import operator
import os
import random
import re
import struct

import pytest
import wgpu

from kernels import SOURCES, THREADS, lowered

EDGES = [0, 1, 2, 3, 31, 32, 33, 63, 2**16, 2**31, 2**32 - 1, 2**32, 2**32 + 1, 2**63, 2**64 - 2, 2**64 - 1]
CHOICE = random.Random(1)
PAIRS = list(itertools.product(EDGES, EDGES))
PAIRS += [tuple(CHOICE.getrandbits(CHOICE.randint(1, 64)) for _ in "xy") for _ in range(12 * THREADS)]


@pytest.fixture(scope="module", params=["pairs", "wide"])
def device(request):
    """Its label names the file of the prelude that has its arithmetic."""
    adapters = [each for each in wgpu.gpu.enumerate_adapters_sync() if each.info["backend_type"] != "OpenGL"]
    if not adapters and "webgpu" not in os.environ.get("ZLANE_TEST_REQUIRE", ""):
        pytest.skip("wgpu finds no device")
    features = ["shader-int64"] if request.param == "wide" else []
    if not adapters[0].features.issuperset(features):
        pytest.skip("the device has no 64-bit integers")
    return adapters[0].request_device_sync(label=request.param, required_features=features)


def with_prelude(kernel, arithmetic):
    """For one slot, which is atomic. The lines for a kind of slot that there is none of open no block."""
    names = ("numbers", arithmetic, "memory", "accesses", "groups", "no_waves")
    text = "".join((SOURCES / f"dialect/wgsl/{name}.wgsl").read_text() for name in names) + kernel
    text = re.sub(r"\$\w+\$", "0", re.sub(r".*\$(PLAIN|VECTORS)\$.*", "", text))
    return f"const GROUP_THREADS = {THREADS}u;\nconst SLOTS = 1u;\n{text}"


def run(device, body, before=""):
    """Each thread has one of PAIRS as `x` and `y`. Gives what each left in `result`."""
    kernel = lowered(
        f"""u64 x = load64(args.a + 16 * i), y = load64(args.a + 16 * i + 8), result = 0;
        {body}
        store64(args.a + 16 * i, result);""",
        before,
    )
    pairs = struct.pack(f"<{2 * len(PAIRS)}Q", *itertools.chain(*PAIRS))
    address = 1 << 32
    call = struct.pack("<Q120xQI260x", address, address, len(pairs))  # Call, in memory.wgsl.
    storage = wgpu.BufferUsage.STORAGE | wgpu.BufferUsage.COPY_SRC
    contents = [(call, wgpu.BufferUsage.UNIFORM), (pairs, storage)]
    buffers = [device.create_buffer_with_data(data=data, usage=usage) for data, usage in contents]

    module = device.create_shader_module(code=with_prelude(kernel.wgsl, device.label))
    pipeline = device.create_compute_pipeline(layout="auto", compute={"module": module})
    entries = [{"binding": at, "resource": {"buffer": buffer}} for at, buffer in enumerate(buffers)]
    encoder = device.create_command_encoder()
    compute = encoder.begin_compute_pass()
    compute.set_pipeline(pipeline)
    compute.set_bind_group(
        0, device.create_bind_group(layout=pipeline.get_bind_group_layout(0), entries=entries)
    )
    compute.dispatch_workgroups(len(PAIRS) // THREADS)
    compute.end()
    device.queue.submit([encoder.finish()])
    return list(device.queue.read_buffer(buffers[1]).cast("Q")[::2])


def signed(value, bits):
    return (value + 2 ** (bits - 1)) % 2**bits - 2 ** (bits - 1)


EXPRESSIONS = {
    "x + y": operator.add,
    "x - y": operator.sub,
    "x * y": operator.mul,
    "x / max(y, u64(1))": lambda x, y: x // max(y, 1),
    "x % max(y, u64(1))": lambda x, y: x % max(y, 1),
    "x << uint(y) % 64": lambda x, y: x << y % 64,
    "x >> y % 64": lambda x, y: x >> y % 64,
    "min(x, y) ^ ~x": lambda x, y: min(x, y) ^ ~x,
    "(x < y ? 1 : 0) + (x >= y ? 2 : 0) + (x == y ? 4 : 0)": lambda x, y: (
        (x < y) + 2 * (x >= y) + 4 * (x == y)
    ),
    "int64_t(int(x) >> uint(y) % 32)": lambda x, y: signed(x, 32) >> y % 32,
    "uint(int(i16(uint(x))))": lambda x, y: signed(x, 16) % 2**32,
    "uint(min(int(x), int(y)))": lambda x, y: min(signed(x, 32), signed(y, 32)) % 2**32,
    "funnel_left(uint(x >> 32), uint(x), uint(y))": lambda x, y: (x << y % 32) % 2**64 >> 32,
    "funnel_right(uint(x >> 32), uint(x), uint(y))": lambda x, y: (x >> y % 32) % 2**32,
}


@pytest.mark.parametrize(("expression", "expected"), EXPRESSIONS.items())
def test_arithmetic(device, expression, expected):
    assert run(device, f"result = u64({expression});") == [expected(x, y) % 2**64 for x, y in PAIRS]


def test_loops_leave_and_go_on_where_they_should(device):
    before = """FN uint walk(u64 x, INOUT(uint) sum) {
        for (uint bit = 0; bit < 64; ++bit) {
            if ((x >> bit & 1) == 0) continue;
            if (sum > 200) return bit;
            do sum += bit + 1; while (sum % 3 == 0 && bit % 3 != 2);
            if (bit == 40) break;
        }
        return 64;
    }"""

    def walk(x):
        total = 0
        for bit in (bit for bit in range(64) if x >> bit & 1):
            if total > 200:
                return bit << 32 | total
            total += bit + 1
            while total % 3 == 0 and bit % 3 != 2:
                total += bit + 1
            if bit == 40:
                break
        return 64 << 32 | total

    body = "uint sum = 0; uint bit = walk(x, sum); result = u64(bit) << 32 | sum;"
    assert run(device, body, before) == [walk(x) for x, _ in PAIRS]


def test_neighbours_in_a_word_of_shared_memory_keep_their_halves(device):
    body = f"""halves[i % {THREADS}] = u16(uint(x));
        group_sync();
        result = uint(halves[(i ^ 1) % {THREADS}]);"""
    found = run(device, body, f"SHARED(u16, halves, {THREADS});")
    assert found == [PAIRS[i ^ 1][0] % 2**16 for i in range(len(PAIRS))]


def test_a_pair_of_halfwords_is_one_word(device):
    before = f"""SHARED(u16, halves, 2 * {THREADS});
        FN void store_halfword_pair(uint index, uint low, uint high) {{
            halves[index] = u16(low);
            halves[index + 1] = u16(high);
        }}"""
    body = f"""uint at = 2 * (i % {THREADS});
        store_halfword_pair(at, uint(x), uint(y));
        result = u64(uint(halves[at + 1])) << 32 | uint(halves[at]);"""
    assert "atomicAnd" not in lowered(f"u64 x = 1, y = 2, result; {body}", before).wgsl
    assert run(device, body, before) == [y % 2**16 << 32 | x % 2**16 for x, y in PAIRS]


def test_a_thread_that_owns_a_word_keeps_its_other_half(device):
    before = f"""SHARED(u16, halves, 2 * {THREADS});
        FN void store_own_halfword(uint index, uint value) {{ halves[index] = u16(value); }}"""
    body = f"""uint at = 2 * (i % {THREADS});
        store_own_halfword(at + 1, ~0u);
        store_own_halfword(at, uint(x));
        store_own_halfword(at + 1, uint(y));
        result = u64(uint(halves[at + 1])) << 32 | uint(halves[at]);"""
    assert "atomicAnd" not in lowered(f"u64 x = 1, y = 2, result; {body}", before).wgsl
    assert run(device, body, before) == [y % 2**16 << 32 | x % 2**16 for x, y in PAIRS]


def test_an_address_in_no_view_reads_zero_and_is_not_written(device):
    body = """u64 outside = args.a + (i % 2 == 0 ? u64(1) << 32 : u64(1) << 20);
        store64(outside, x);
        result = load64(outside) + y;"""
    assert run(device, body) == [y for _, y in PAIRS]
