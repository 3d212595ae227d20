from functools import partial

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


@pytest.mark.parametrize("dtype", ["u2", "i2", "f2", "u4", "i4", "f4", "u8", "i8", "f8"])
def test_sort(device, dtype):
    for count in COUNTS:
        keys = numbers(dtype, count)
        resident = on(device, keys).view(dtype)
        assert_same(zlane.sort(resident), np.sort(keys, kind="stable"))
        assert_same(zlane.sort(keys, descending=True, device=device), np.sort(keys, kind="stable")[::-1])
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


def odd_floats(dtype, shape):
    """Zeros, infinities and NaNs of both signs, among a few ordinary values."""
    values = np.array([0.0, -0.0, np.inf, -np.inf, np.nan, -np.nan, 1.5, -1.5, 3e-5], dtype)
    return values[np.random.default_rng(2).integers(len(values), size=shape)]


@pytest.mark.parametrize("dtype", ["u4", "i4", "f4", "u8", "i8", "f8"])
def test_minima_and_maxima(device, dtype):
    x = numbers(dtype, 20_001)
    limits = (np.inf, -np.inf) if x.dtype.kind == "f" else (np.iinfo(dtype).max, np.iinfo(dtype).min)
    for op, function, of_none in zip(["min", "max"], [np.minimum, np.maximum], limits, strict=True):
        running = function.accumulate(x)
        assert_same(zlane.scan(x, op=op, device=device), running)
        assert_same(zlane.scan(x, True, op=op, device=device), np.insert(running[:-1], 0, of_none))
        assert_same(zlane.reduce(x.reshape(3, -1), op=op, device=device), np.array(running[-1]))


@pytest.mark.parametrize("nan", [np.nan, -np.nan], ids=["nan", "negative nan"])
def test_a_nan_is_the_minimum_and_the_maximum(device, nan):
    x = np.array([1, -np.inf, np.inf, nan, 2], "f4")
    for op, function in ("min", np.minimum), ("max", np.maximum):
        assert_same(zlane.scan(x, op=op, device=device), function.accumulate(x))
        assert np.isnan(float(zlane.reduce(x, op=op, device=device)))


@pytest.mark.parametrize("dtype", ["u4", "i4", "f4", "i8"])
def test_sum(device, dtype):
    for count in COUNTS:
        x = numbers(dtype, count)
        total = zlane.reduce(x, device=device)
        assert_same(total, np.array(x.sum(dtype=dtype)))
        assert (total.item(), int(total), bool(total)) == (x.sum(dtype=dtype), x.sum(dtype=dtype), count > 0)


@pytest.mark.parametrize("shape", [(0,), (20_001,), (300, 7), (2, 2, 5001), (3, 0)], ids=str)
@pytest.mark.parametrize("dtype", ["f2", "f4", "f8"])
def test_numpys_order_along_the_last_axis(device, dtype, shape):
    keys = odd_floats(dtype, shape)
    for descending in False, True:
        order = np.argsort(-keys if descending else keys, kind="stable")
        options = {"descending": descending, "float_order": "numpy", "device": device}
        assert_same(zlane.argsort(keys, **options), order)
        values = np.arange(keys.size, dtype="i4").reshape(shape)
        for found, unsorted in zip(zlane.sort(keys, values, **options), [keys, values], strict=True):
            assert found.shape == shape
            assert found.tobytes() == np.take_along_axis(unsorted, order, -1).tobytes()


def test_the_default_order_is_total():
    keys = np.array([np.nan, 0.0, -0.0, -np.nan], "f4")
    assert zlane.argsort(keys).numpy().tolist() == [3, 2, 1, 0]


def test_bfloat16(device):
    keys = odd_floats(pytest.importorskip("ml_dtypes").bfloat16, 5000)
    order = np.argsort(keys.astype("f4"), kind="stable")
    assert_same(zlane.argsort(keys, float_order="numpy", device=device), order)
    resident = on(device, keys.tobytes()).view("bfloat16")
    assert zlane.sort(resident, float_order="numpy").tobytes() == keys[order].tobytes()


@pytest.mark.parametrize("dtype", ["i2", "f2", "u4", "f4", "i8", "f8"])
def test_unique(device, dtype):
    for shape in (0,), (1,), (3, 7000):
        x = odd_floats(dtype, shape) if dtype[0] == "f" else numbers(dtype, shape) // 2**14 % 999
        values, counts = zlane.unique(x, return_counts=True, device=device)
        # Where it uses AVX-512, NumPy leaves such float16 unsorted.
        distinct, expected = np.unique(x.astype("f4") if dtype == "f2" else x, return_counts=True)
        assert_same(values, distinct.astype(x.dtype))
        assert_same(counts, expected)
        assert_same(zlane.unique(x, device=device), distinct.astype(x.dtype))


@pytest.mark.parametrize(
    ("dtype", "row"), [("f4", (3,)), ("u1", (2, 4)), ("c16", ()), ("i8", (700,)), ("f4", (0,))]
)
def test_compact_rows(device, dtype, row):
    x = np.arange(500 * np.prod(row, dtype=int)).astype(dtype).reshape(500, *row)
    mask = numbers("u4", 500) % 3 == 0
    assert_same(zlane.compact(x, mask, device=device), x[mask])


def test_out(device):
    x, mask = numbers("i4", 6000) % 100, numbers("u4", 6000, seed=1) % 2 == 0

    def room(dtype, shape=x.shape):
        return on(device, np.zeros(shape, dtype).tobytes()).view(dtype).reshape(shape)

    distinct, counts = np.unique(x, return_counts=True)
    for operation, out, expected in [
        (lambda **given: zlane.scan(x, op="max", **given), room("i4"), [np.maximum.accumulate(x)]),
        (lambda **given: zlane.reduce(x, **given), room("i4", ()), [x.sum()]),
        (lambda **given: zlane.argsort(x, **given), room("i8"), [np.argsort(x, kind="stable")]),
        (lambda **given: zlane.sort(x, -x, **given), (room("i4"), room("i4")), [np.sort(x), -np.sort(x)]),
        (lambda **given: zlane.compact(x, mask, **given), room("i4"), [x[mask]]),
        (lambda **given: zlane.unique(x, True, **given), (room("i4"), room("i8")), [distinct, counts]),
    ]:
        operation(out=out)
        for array, wanted in zip(out if isinstance(out, tuple) else [out], expected, strict=True):
            np.testing.assert_array_equal(array.numpy().ravel()[: wanted.size], wanted)


def test_in_place():
    x = numbers("f4", (50, 100))
    expected = np.sort(x)
    assert np.shares_memory(zlane.sort(x, out=x).numpy(), x)
    np.testing.assert_array_equal(x, expected)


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
        (zlane.reduce, [TEN.astype("f8")], TypeError, "x has dtype float64.* for a sum"),
        (zlane.reduce, [TEN.astype("i2"), "min"], TypeError, "x has dtype int16"),
        (zlane.reduce, [TEN, "mean"], ValueError, "op is 'mean', and must be 'sum' or 'min' or 'max'"),
        (zlane.reduce, [TEN[:0], "max"], ValueError, "x is empty, so it has no max"),
        (partial(zlane.scan, out=TEN[1:].copy()), [TEN], ValueError, r"out has the shape \(9,\)"),
        (partial(zlane.argsort, out=TEN.copy()), [TEN], TypeError, "out has dtype int32, and must be int64"),
        (partial(zlane.sort, out=TEN.copy()), [TEN, TEN], TypeError, "out must be a tuple of 2 arrays"),
        (partial(zlane.sort, float_order="ieee"), [TEN], ValueError, "float_order is 'ieee'"),
        (partial(zlane.compact, out=TEN), [TEN, TEN], ValueError, "overlaps"),
        (zlane.argsort, [np.array(1)], ValueError, "keys has 0 dimensions"),
        (zlane.unique, [TEN > 0], TypeError, "x has dtype bool"),
        (zlane.sort, [TEN.astype("i1")], TypeError, "keys has dtype int8"),
        (zlane.sort, [TEN.reshape(2, 5), TEN], ValueError, r"values has the shape \(10,\)"),
        (zlane.compact, [TEN.view("u1").reshape(8, 5), TEN[:8]], TypeError, "x has rows of 5 bytes"),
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
