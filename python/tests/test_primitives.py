import numpy as np
import pytest

import zlane
from samples import OnlyDLPack, on

COUNTS = [0, 1, 20_001]


def numbers(dtype, count, seed=0):
    random = np.random.default_rng(seed)
    if np.dtype(dtype).kind == "f":
        return random.integers(-100, 100, count).astype(dtype)  # Their sums are exact.
    limits = np.iinfo(dtype)
    return random.integers(limits.min, limits.max, count, dtype)


def assert_same(result, expected):
    np.testing.assert_array_equal(result.numpy(), expected, strict=True)


@pytest.mark.parametrize("dtype", ["u4", "i4", "f4", "u8", "i8"])
def test_scan(device, dtype):
    for count in COUNTS:
        x = numbers(dtype, count)
        resident = on(device, x).view(dtype)
        sums = np.cumsum(x, dtype=dtype)
        assert_same(zlane.scan(resident), sums)
        assert_same(zlane.scan(x, exclusive=True, device=device), sums - x)
        assert_same(resident, x)


@pytest.mark.parametrize("dtype", ["u4", "i4", "f4", "u8", "i8", "f8"])
def test_sort(device, dtype):
    for count in COUNTS:
        keys = numbers(dtype, count)
        resident = on(device, keys).view(dtype)
        assert_same(zlane.sort(resident), np.sort(keys))
        assert_same(zlane.sort(keys, descending=True, device=device), np.sort(keys)[::-1])
        assert_same(resident, keys)


@pytest.mark.parametrize("descending", [False, True])
@pytest.mark.parametrize("dtype", ["i4", "datetime64[s]"])
def test_values_follow_their_keys_and_keep_their_order(device, dtype, descending):
    for count in COUNTS:
        keys, values = numbers("f4", count), np.arange(count).astype(dtype)
        resident = on(device, values.tobytes()).view(dtype)
        order = np.argsort(-keys if descending else keys, kind="stable")
        sorted_keys, sorted_values = zlane.sort(keys, resident, descending)
        assert_same(sorted_keys, keys[order])
        assert_same(sorted_values, values[order])
        assert_same(resident, values)


@pytest.mark.parametrize(("dtype", "mask_dtype"), [("f4", bool), ("i8", "u1"), ("u4", "i4")])
def test_compact(device, dtype, mask_dtype):
    for count in COUNTS:
        x, mask = numbers(dtype, count), (numbers("u4", count, seed=1) % 3).astype(mask_dtype)
        resident = on(device, x).view(dtype)
        assert_same(zlane.compact(resident, OnlyDLPack(mask)), x[mask != 0])
        assert_same(zlane.compact(x, np.zeros_like(mask), device=device), x[:0])
        assert_same(resident, x)


TEN = np.arange(10, dtype=np.int32)


@pytest.mark.parametrize(
    ("operation", "arguments", "error", "message"),
    [
        (zlane.scan, [TEN.astype("f8")], TypeError, "x has dtype float64"),
        (zlane.scan, [TEN.astype(">i4")], TypeError, "x has dtype >i4"),
        (zlane.scan, [b"bytes"], TypeError, "x has dtype uint8"),
        (zlane.scan, [[1, 2]], TypeError, "x must be a buffer or a DLPack array, not list"),
        (zlane.scan, [TEN[::2]], ValueError, "x is strided"),
        (zlane.scan, [TEN.reshape(2, 5)], ValueError, "x has 2 dimensions"),
        (zlane.scan, [OnlyDLPack(np.array(1))], ValueError, "x has 0 dimensions"),
        (zlane.scan, [np.zeros(9, np.uint8)[1:].view("i4")], ValueError, "align"),
        (zlane.sort, [TEN.astype("i2")], TypeError, "keys has dtype int16"),
        (zlane.sort, [TEN, TEN.astype("f2")], TypeError, "values has dtype float16"),
        (zlane.sort, [TEN, TEN.astype(object)], TypeError, "values has dtype object"),
        (zlane.sort, [TEN, TEN[1:]], ValueError, "values has 9 elements, and keys has 10"),
        (zlane.compact, [TEN, TEN.astype("f4")], TypeError, "mask has dtype float32"),
        (zlane.compact, [TEN, TEN[1:] > 0], ValueError, "mask has 9 elements, and x has 10"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_arguments(operation, arguments, error, message):
    with pytest.raises(error, match=message):
        operation(*arguments, device="cpu")
