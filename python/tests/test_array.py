import gc
import pickle
import weakref

import numpy as np
import pytest

import zlane
from samples import compress, noise, on

CONTENT = noise(4096)


def test_numpy_shares_memory_on_the_host():
    array = on("cpu", CONTENT)
    views = array.numpy(), np.from_dlpack(array), np.asarray(array)
    copies = np.from_dlpack(array, copy=True), np.array(array)
    views[0][0] ^= 0xFF
    assert [view.tobytes() for view in views] == [array.tobytes()] * 3
    assert [copy.tobytes() for copy in copies] == [CONTENT] * 2


def test_a_gpu_array_reaches_the_host_as_a_copy(gpu):
    array = on(gpu, CONTENT)
    assert (
        np.asarray(array).tobytes()
        == np.from_dlpack(array, device="cpu").tobytes()
        == bytes(array)
        == CONTENT
    )
    with pytest.raises(ValueError, match="without a copy"):
        np.asarray(array, copy=False)
    with pytest.raises(BufferError, match="cannot export"):
        np.from_dlpack(array, device="cpu", copy=False)
    with pytest.raises(TypeError, match="cannot pickle"):
        pickle.dumps(array)
    if gpu.startswith("vulkan"):
        with pytest.raises(BufferError, match="DLPack cannot share memory on vulkan"):
            array.__dlpack__()


def test_views(device):
    expected = np.frombuffer(CONTENT, np.int32)
    array = on(device, CONTENT).view(np.int32)
    for part in slice(None), slice(5, 9), slice(-3, None), slice(9, 5), slice(1000, 9999):
        assert array[part].numpy().tolist() == expected[part].tolist()
    with pytest.raises(TypeError, match="step of 1"):
        array[::2]
    with pytest.raises(ValueError, match="12 bytes are not a whole number of int64"):
        array[:3].view(np.int64)
    with pytest.raises(ValueError, match="not aligned"):
        array[1:3].view(np.int64)
    with pytest.raises(TypeError, match="cannot view bytes as object"):
        array.view(object)


@pytest.mark.parametrize("dtype", ["?", "i1", "u2", "f2", "i4", "f8", "c8"])
def test_dlpack_carries_the_type(dtype):
    values = np.arange(6).astype(dtype)
    np.testing.assert_array_equal(np.from_dlpack(on("cpu", values).view(dtype)), values, strict=True)


def test_shapes(device):
    expected = np.frombuffer(CONTENT, np.int32).reshape(4, 8, 32)
    array = on(device, CONTENT).view(np.int32).reshape(4, -1, 32)
    assert (array.shape, array.ndim, array.size, len(array)) == ((4, 8, 32), 3, 1024, 4)
    assert repr(array) == f"<zlane.Array of 4x8x32 int32 on {device}>"
    for step in (
        lambda a: a[1:3],
        lambda a: a[3:1],
        lambda a: a.reshape((32, 32)),
        lambda a: a.view("u2"),
        lambda a: a[2:].view("u8").copy(),
        lambda a: a.reshape(-1)[7:8].reshape(()),
    ):
        np.testing.assert_array_equal(np.asarray(step(array)), step(expected), strict=True)
        np.testing.assert_array_equal(np.from_dlpack(step(array), device="cpu"), step(expected), strict=True)
    with pytest.raises(ValueError, match="cannot reshape array of size 1024"):
        array.reshape(5, -1)
    with pytest.raises(ValueError, match="4 bytes are not a whole number of int64"):
        array.reshape(-1, 1).view(np.int64)
    with pytest.raises(TypeError, match="has no length"):
        len(array.reshape(-1)[:1].reshape(()))


def test_operations_take_an_array_of_any_shape_as_they_take_numpys(device):
    frame = compress(CONTENT)
    out = on(device, bytes(len(CONTENT))).reshape(64, 64)
    assert zlane.decompress(on(device, frame).reshape(1, -1), out=out).tobytes() == CONTENT == out.tobytes()
    with pytest.raises(ValueError, match="has 2 dimensions, and must have one"):
        zlane.scan(out.view("u4"))


def test_the_buffer_protocol_shares_memory_on_the_host():
    array = on("cpu", CONTENT).view("u2").reshape(8, -1)
    view = memoryview(array)
    assert (view.shape, view.format, view.tobytes()) == ((8, 256), "H", CONTENT)
    view[0, 0] = 7
    assert array.numpy()[0, 0] == 7
    del array
    gc.collect()
    on("cpu", bytes(len(CONTENT)))
    assert view.tobytes()[2:] == CONTENT[2:]
    assert bytearray(on("cpu", b"")) == b""


@pytest.mark.parametrize("dtype", ["M8[s]", "V4", "u2,f2", zlane.bfloat16], ids=str)
def test_types_that_a_buffer_cannot_name_still_reach_numpy(dtype):
    array = on("cpu", CONTENT).view(dtype)
    with pytest.raises(BufferError, match="no format for"):
        memoryview(array)
    assert (np.asarray(array).dtype, np.asarray(array).tobytes()) == (np.dtype(dtype), CONTENT)


def test_a_gpu_array_has_no_buffer(gpu):
    with pytest.raises(TypeError, match="a bytes-like object is required"):
        memoryview(on(gpu, CONTENT))


def test_dlpack_carries_bfloat16():
    ml_dtypes = pytest.importorskip("ml_dtypes")
    for dtype in "bfloat16", zlane.bfloat16, ml_dtypes.bfloat16:
        capsule = on("cpu", CONTENT).view(dtype).__dlpack__()
        assert zlane._native.Tensor(capsule).dtype == (4, 16, 1)


@pytest.mark.parametrize("name", ["bfloat16", "float16"])
def test_torch_gets_the_shape_and_the_half_types(torch, cuda, name):
    expected = torch.arange(24, dtype=getattr(torch, name)).reshape(2, 3, 4)
    content = expected.view(torch.uint8).numpy().tobytes()
    assert torch.equal(torch.from_dlpack(on(cuda, content).view(name).reshape(2, 3, 4)).cpu(), expected)


def test_a_host_array_pickles():
    copy = pickle.loads(pickle.dumps(on("cpu", CONTENT).view("u2").reshape(2, -1)))
    assert (copy.dtype, copy.shape, copy.tobytes()) == (np.uint16, (2, 1024), CONTENT)


@pytest.mark.parametrize("keep", [np.from_dlpack, zlane.Array.numpy, lambda array: array[:]])
def test_memory_is_reused_once_nothing_refers_to_it(keep):
    def address(array):
        return np.asarray(array).ctypes.data

    zlane.empty_cache()
    kept = keep(on("cpu", CONTENT))
    gc.collect()
    other = on("cpu", bytes(len(CONTENT)))
    assert kept.tobytes() == CONTENT
    first = address(kept)
    assert address(other) != first
    del kept
    assert address(on("cpu", CONTENT)) == first


def test_a_result_keeps_out_alive_and_lets_go_of_its_input():
    data, out = np.frombuffer(compress(CONTENT), np.uint8).copy(), np.empty(len(CONTENT), np.uint8)
    result = zlane.decompress(data, out=out)
    data, out = weakref.ref(data), weakref.ref(out)
    assert (data(), out().tobytes()) == (None, CONTENT)
    del result
    assert out() is None


def test_repeated_calls_need_no_more_memory(device):
    gc.collect()  # Or the blocks that earlier tests left in cycles could return meanwhile.

    def cached_after(calls):
        zlane.empty_cache()
        for _ in range(calls):
            on(device, CONTENT)
        return zlane.empty_cache()

    assert cached_after(1) == cached_after(5) >= len(CONTENT)
    assert zlane.empty_cache() == 0
