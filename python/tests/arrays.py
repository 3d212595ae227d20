"""Seeded arrays, chunk shapes and selections, for the readers of chunked arrays."""

import numpy as np

import zlane

DTYPES = ["?", "u1", "i2", ">u2", "f2", "i4", ">f4", "f8", ">i8", "c8", ">c16", "S3"]


def pick(random, choices):
    return choices[random.integers(len(choices))]


def some_shapes(random, least_dimensions=0):
    """An array's and its chunks'. There are at most a few dozen chunks."""
    dimensions = random.integers(least_dimensions, 5)
    longest = [1, 3000, 70, 16, 8][dimensions]
    shape = random.integers(1, longest + 1, dimensions)
    most_across = [1, 12, 5, 3, 2][dimensions]
    return tuple(shape.tolist()), tuple(random.integers(-(-shape // most_across), shape + 1).tolist())


def some_values(random, shape, dtype):
    """They compress, except for a stretch of noise."""
    values = random.integers(1, 100, shape).astype(dtype)
    if values.dtype.kind != "b" and values.ndim:
        raw = values.reshape(-1).view("u1")
        start, stop = sorted(random.integers(0, len(raw) + 1, 2))
        raw[start:stop] = random.integers(1, 120, stop - start)  # Never a NaN, nor a null in a string.
    return values


def some_selection(random, shape):
    def index(length):
        start, stop = sorted(random.integers(0, length + 2, 2).tolist())
        step = pick(random, [1, 1, 2, 3, length // 2 + 1])
        position = int(random.integers(-length, length))
        return pick(
            random, [position, slice(None), slice(start, stop + 1, step), slice(position, None, step)]
        )

    indices = [index(length) for length in shape]
    cut = random.integers(len(shape) + 1)
    return pick(random, [tuple(indices), tuple(indices), tuple(indices[:cut]), (..., *indices[cut:])])


def assert_same(found, expected, note=""):
    """`found` has the elements of what a stock reader gave, bit for bit, in the machine's byte order."""
    assert isinstance(found, zlane.Array)
    expected = np.asarray(expected)
    if expected.dtype.kind in "SU":  # A scalar is only as long as its text.
        expected = expected.astype(f"{expected.dtype.kind}{found.dtype.str[2:]}")
    if not expected.dtype.names:
        expected = expected.astype(expected.dtype.newbyteorder("="))
    assert (found.shape, found.dtype) == (expected.shape, expected.dtype), note
    assert found.tobytes() == expected.tobytes(), note
