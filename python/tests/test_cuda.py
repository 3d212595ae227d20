"""PyTorch and CuPy. A stream is kept busy ahead of the real work, so a missing wait gives wrong bytes."""

import numpy as np
import pytest

import zlane
from samples import compress, joined, text

CONTENT = text(1 << 20)
FRAME = compress(CONTENT)
BUSY_CYCLES = 200_000_000


def keep_torch_busy(torch):
    torch.cuda._sleep(BUSY_CYCLES)


def keep_cupy_busy(cupy):
    spin = "for (long long start = clock64(); clock64() - start < cycles;);"
    cupy.RawKernel(f'extern "C" __global__ void spin(long long cycles) {{ {spin} }}', "spin")(
        (1,), (1,), (np.int64(BUSY_CYCLES),)
    )


@pytest.mark.parametrize("runs_on", ["the same stream", "another stream", "the default stream"])
def test_torch_round_trip_on_a_side_stream(torch, runs_on):
    source = torch.frombuffer(bytearray(FRAME), dtype=torch.uint8).cuda()
    data = torch.zeros_like(source)
    zlane.decompress(source)  # Loading the kernels would wait for every stream.
    side = torch.cuda.Stream()
    stream = {"the same stream": side, "another stream": torch.cuda.Stream()}.get(runs_on)
    torch.cuda.synchronize()
    with torch.cuda.stream(side):
        keep_torch_busy(torch)
        data.copy_(source)
        array = zlane.decompress(data, stream=stream)
        tensor = torch.from_dlpack(array)
        assert tensor.data_ptr() == array.__cuda_array_interface__["data"][0]
        del array
        assert tensor.cpu().numpy().tobytes() == CONTENT


@pytest.mark.parametrize("runs_on", ["the same stream", "a handle", "the default stream"])
def test_cupy_round_trip_on_a_side_stream(cupy, runs_on):
    source = cupy.frombuffer(FRAME, np.uint8)
    data = cupy.zeros_like(source)
    zlane.decompress(source)
    side, other = cupy.cuda.Stream(non_blocking=True), cupy.cuda.Stream(non_blocking=True)
    cupy.cuda.Device().synchronize()
    with side:
        keep_cupy_busy(cupy)
        data[:] = source
        array = zlane.decompress(data, stream={"the same stream": side, "a handle": other.ptr}.get(runs_on))
        shared, copy = cupy.from_dlpack(array), cupy.from_dlpack(array, copy=True)
        assert shared.data.ptr == cupy.asarray(array).data.ptr != copy.data.ptr
        del array
        assert shared.get().tobytes() == copy.get().tobytes() == CONTENT


@pytest.mark.parametrize("size_hint", [None, len(CONTENT)])
def test_replayed_commands_wait_for_the_stream(torch, size_hint):
    source = torch.frombuffer(bytearray(FRAME), dtype=torch.uint8).cuda()
    data, out = torch.empty_like(source), torch.empty(len(CONTENT), dtype=torch.uint8, device="cuda")
    torch.cuda.synchronize()
    with torch.cuda.stream(side := torch.cuda.Stream()):
        for _ in range(4):
            data.zero_()
            out.zero_()
            keep_torch_busy(torch)
            data.copy_(source)
            zlane.decompress_batch(data, [0, len(FRAME)], size_hint=size_hint, out=out, stream=side)
            assert out.cpu().numpy().tobytes() == CONTENT


def test_memory_is_not_reused_under_a_consumer_that_has_let_go(torch):
    zeros = compress(bytes(len(CONTENT)))
    zlane.empty_cache()
    zlane.decompress(zeros, device="cuda")
    tensor = torch.from_dlpack(zlane.decompress(FRAME, device="cuda"))
    address, copy = tensor.data_ptr(), torch.empty_like(tensor)
    with torch.cuda.stream(consumer := torch.cuda.Stream()):
        keep_torch_busy(torch)
        copy.copy_(tensor)
    del tensor
    later = [torch.from_dlpack(zlane.decompress(zeros, device="cuda")) for _ in range(4)]
    assert not consumer.query(), "a call waited for the consumer"
    torch.cuda.synchronize()
    later += [torch.from_dlpack(zlane.decompress(zeros, device="cuda")) for _ in range(4)]
    assert address in [tensor.data_ptr() for tensor in later]
    assert copy.cpu().numpy().tobytes() == CONTENT


def test_a_batch_into_a_tensor(torch):
    rows = torch.arange(64 * 512).reshape(64, 512).to(torch.bfloat16)
    data, offsets = joined([compress(row.view(torch.uint8).numpy()) for row in rows])
    pinned = torch.frombuffer(bytearray(data), dtype=torch.uint8).pin_memory()
    for source in pinned, pinned.cuda():
        out = torch.zeros_like(rows, device="cuda")
        zlane.decompress_batch(source, torch.from_numpy(offsets).cuda(), out=out, device=out.device)
        assert torch.equal(out.cpu(), rows)


def test_primitives_on_a_side_stream(torch):
    torch.manual_seed(1)
    with torch.cuda.stream(torch.cuda.Stream()):
        options = {"stream": torch.cuda.current_stream()}
        keep_torch_busy(torch)
        keys = torch.randint(-1000, 1000, (1_000_003,), device="cuda")
        results = [
            zlane.scan(keys, **options),
            *zlane.sort(keys, torch.arange(len(keys), device="cuda"), **options),
            zlane.compact(keys, keys > 0, **options),
        ]
        expected = [keys.cumsum(0), *keys.sort(stable=True), keys[keys > 0]]
        assert [torch.equal(torch.from_dlpack(a), b) for a, b in zip(results, expected, strict=True)] == [
            True
        ] * 4


def test_empty_arrays(torch, cupy):
    empty = zlane.scan(torch.empty(0, dtype=torch.int32, device="cuda"))
    assert (
        torch.from_dlpack(empty).shape == cupy.from_dlpack(empty).shape == cupy.asarray(empty).shape == (0,)
    )


def test_bad_tensors(torch):
    tensor = torch.zeros(10, dtype=torch.int32, device="cuda")
    with pytest.raises(ValueError, match="x is strided"):
        zlane.scan(tensor[::2])
    with pytest.raises(TypeError, match="x has dtype"):
        zlane.scan(tensor.to(torch.bfloat16))
    with pytest.raises(ValueError, match="x is on cuda:0, and the operation runs on vulkan"):
        zlane.scan(tensor, device="vulkan")
