import tracemalloc

import numpy as np
import pytest
import zstandard

import zlane
from samples import compress, contents, joined, noise, on, text, with_wrong_checksum
from zlane import Status

UNEVEN = [text(size, seed=size) for size in (3000, 0, 1, 140_000, 77)] + [noise(900)]
EVEN = [text(2000, seed) for seed in range(8)] + [b"the last is shorter"]
EVEN_WHERE_SAMPLED = [text(size, seed) for seed, size in enumerate((2000, 2500, 2000, 1500, 2000))]


def every_form(device, frames):
    data, offsets = joined(frames)
    yield data, offsets
    yield b"head" + data + b"tail", (offsets + 4).tolist()
    yield on(device, data), on(device, offsets.astype(np.uint32)).view(np.uint32)
    yield (frames,)
    yield ([on(device, frame) for frame in frames],)
    yield ([on(device, frames[0]), *frames[1:]],)


@pytest.mark.parametrize("sized", [True, False])
@pytest.mark.parametrize("items", [UNEVEN, EVEN, EVEN_WHERE_SAMPLED], ids=["uneven", "even", "even-in-part"])
def test_items_are_joined_without_gaps(device, items, sized):
    content, offsets = joined(items)
    for arguments in every_form(device, [compress(item, sized=sized) for item in items]):
        batch = zlane.decompress_batch(*arguments, device=device)
        assert (batch.data.device, batch.data.tobytes()) == (device, content)
        assert batch.offsets.tolist() == offsets.tolist()
        assert batch.statuses.tolist() == [Status.OK] * len(items)
        assert contents(batch) == items
        assert batch[-1].tobytes() == items[-1]


def test_no_items(device):
    for arguments in ([],), (b"", [0]), (on(device, b"unused"), [3]):
        batch = zlane.decompress_batch(*arguments, device=device)
        assert (len(batch), batch.data.tobytes(), batch.offsets.tolist()) == (0, b"", [0])


@pytest.mark.parametrize("hint", [[len(item) for item in UNEVEN], 0, 100, np.int32(200_000)], ids=str)
def test_a_hint_cannot_change_the_result(device, hint):
    data, offsets = joined([compress(item) for item in UNEVEN])
    assert contents(zlane.decompress_batch(on(device, data), offsets, size_hint=hint)) == UNEVEN


def test_a_bad_item_fails_alone(device):
    good = compress(EVEN[0])
    frames = [good, with_wrong_checksum(EVEN[1]), b"junk!", compress(EVEN[2]), good[:-3]]
    for arguments in every_form(device, frames):
        with pytest.raises(zlane.DecodeError, match=r"item 1: .*checksum") as caught:
            zlane.decompress_batch(*arguments, device=device)
        assert (caught.value.status, caught.value.index) == (Status.CHECKSUM_MISMATCH, 1)

        batch = zlane.decompress_batch(*arguments, errors="status", device=device)
        assert batch.statuses.tolist() == [
            0,
            Status.CHECKSUM_MISMATCH,
            Status.NOT_ZSTANDARD,
            0,
            Status.TRUNCATED,
        ]
        assert contents(batch) == [EVEN[0], b"", b"", EVEN[2], b""]
        assert batch.error(0) is None
        assert (batch.error(-1).status, batch.error(-1).index) == (Status.TRUNCATED, 4)


def test_max_output_size_bounds_each_item(device):
    for arguments in every_form(device, [compress(item) for item in UNEVEN]):
        batch = zlane.decompress_batch(*arguments, max_output_size=3000, errors="status", device=device)
        assert batch.statuses.tolist() == [0, 0, 0, Status.OUTPUT_TOO_SMALL, 0, 0]
        assert contents(batch) == [item if len(item) <= 3000 else b"" for item in UNEVEN]


def test_out_takes_the_items_that_fit(device):
    frames = [compress(item) for item in EVEN[:4]]
    whole = on(device, b"#" * 8000)
    assert contents(zlane.decompress_batch(frames, out=whole)) == EVEN[:4]
    batch = zlane.decompress_batch(frames[::-1], out=whole[:5000], errors="status")
    assert batch.statuses.tolist() == [0, 0, Status.OUTPUT_TOO_SMALL, Status.OUTPUT_TOO_SMALL]
    assert whole.tobytes()[:4000] == EVEN[3] + EVEN[2]
    assert whole.tobytes()[5000:] == b"".join(EVEN[:4])[5000:]


def test_random_batches_agree_with_their_items_one_by_one(device):
    random = np.random.default_rng(7)
    items = [b"", *EVEN[:2], text(50), text(9000), bytes(200_000)]
    cases = [(compress(item, sized=sized), item, Status.OK) for item in items for sized in (True, False)]
    cases += [
        (b"junk", b"", Status.NOT_ZSTANDARD),
        (with_wrong_checksum(b"x"), b"", Status.CHECKSUM_MISMATCH),
    ]
    for _ in range(60):
        frames, expected, statuses = zip(
            *(cases[i] for i in random.integers(len(cases), size=4)), strict=True
        )
        cap = int(random.choice([1999, 2000, 10**6]))
        statuses = [
            Status.OUTPUT_TOO_SMALL if len(e) > cap else s for e, s in zip(expected, statuses, strict=True)
        ]
        expected = [item if len(item) <= cap else b"" for item in expected]
        data, offsets = joined(frames)
        batch = zlane.decompress_batch(
            on(device, data) if random.integers(2) else data,
            offsets,
            size_hint=random.choice([0, 50, 2000, 9000], 4) if random.integers(2) else None,
            out=on(device, bytes(sum(map(len, expected)) + 4)) if random.integers(2) else None,
            max_output_size=cap,
            errors="status",
            device=device,
        )
        assert (batch.statuses.tolist(), contents(batch)) == (statuses, expected)


def test_batches_of_one_shape_follow_their_own_data_and_options(device):
    """The third of a kind replays the commands of the second."""
    items = [[noise(300, seed), noise(300, seed + 4)] for seed in range(4)]
    batches = [joined([compress(first), with_wrong_checksum(second)]) for first, second in items]
    batches = [(on(device, data), offsets) for data, offsets in batches]
    assert [contents(zlane.decompress_batch(*batch, verify=False)) for batch in batches] == items
    with pytest.raises(zlane.DecodeError, match="checksum"):
        zlane.decompress_batch(*batches[-1])


def test_batches_of_one_shape_follow_their_own_sizes(gpu):
    for size in 1000, 1000, 2000, 2000, 2000, 500:
        items = [bytes([value]) * size for value in range(7)]
        data, offsets = joined([compress(item) for item in items])
        assert contents(zlane.decompress_batch(on(gpu, data), offsets)) == items


def test_batches_of_one_shape_follow_their_own_dictionaries(device):
    old = noise(300)
    patch = on(device, compress(old, dictionary=zstandard.ZstdCompressionDict(old)))
    dictionaries = {content: zlane.Dictionary(content, raw=True) for content in (old, old[::-1])}
    for content, dictionary in dictionaries.items():
        for _ in range(3):
            assert contents(zlane.decompress_batch([patch], dictionary=dictionary)) == [content]


def test_more_blocks_than_the_scratch_was_estimated_for(gpu):
    many_frames = compress(b"ab") * 500
    data, offsets = joined([compress(EVEN[0]), many_frames, compress(EVEN[1])])
    assert contents(zlane.decompress_batch(on(gpu, data), offsets)) == [EVEN[0], b"ab" * 500, EVEN[1]]


def test_no_python_object_for_each_item():
    data, offsets = joined([compress(b"item")] * 20_000)
    tracemalloc.start()
    try:
        batch = zlane.decompress_batch(data, offsets, device="cpu")
        allocations = len(tracemalloc.take_snapshot().traces)
    finally:
        tracemalloc.stop()
    assert batch.data.tobytes() == b"item" * 20_000
    assert allocations < 1000


@pytest.mark.parametrize(
    ("offsets", "options", "error", "message"),
    [
        (None, {}, TypeError, "one buffer with offsets"),
        ([], {}, ValueError, "offsets is empty"),
        ([0, 6, 5], {}, ValueError, "must not decrease, and go from 6 to 5"),
        ([-1, 5], {}, ValueError, "offsets holds -1"),
        ([0, 11], {}, ValueError, "offsets end at 11, and data has 10 bytes"),
        (np.array([0, 2**63], np.uint64), {}, ValueError, f"offsets holds {2**63}"),
        ([0.0, 5.0], {}, TypeError, "offsets has dtype float64"),
        ([[0, 5]], {}, ValueError, "offsets has 2 dimensions"),
        ([0, 5], {"size_hint": [1, 2]}, ValueError, "size_hint has 2 entries, and there are 1 items"),
        ([0, 5], {"size_hint": [-4]}, ValueError, "size_hint holds -4"),
        ([0, 5], {"size_hint": -4}, ValueError, "size_hint is -4"),
        ([0, 5, 10], {"size_hint": 2**70}, ValueError, "size_hint adds up to more"),
        ([0, 5], {"errors": "ignore"}, ValueError, "errors is 'ignore'"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_arguments(offsets, options, error, message):
    with pytest.raises(error, match=message):
        zlane.decompress_batch(bytes(10), offsets, device="cpu", **options)


@pytest.mark.parametrize("hint", [None, 2000])
@pytest.mark.parametrize("wrong", [-1, 0, 2**62])
def test_offsets_out_of_order_are_refused_before_out_is_written(device, hint, wrong):
    data, offsets = joined([compress(item) for item in EVEN[:8]])
    data, offsets, out = on(device, b"head" + data), offsets + 4, on(device, bytes(16_000))
    for _ in range(3):  # So that nothing is sampled, and the commands are kept.
        assert contents(zlane.decompress_batch(data, offsets, size_hint=hint)) == EVEN[:8]
    offsets[2] = wrong
    pair = f"{wrong} to {offsets[3]} at 2" if wrong > 0 else f"{offsets[1]} to {wrong} at 1"
    with pytest.raises(ValueError, match=f"must not decrease, and go from {pair}"):
        zlane.decompress_batch(data, offsets, size_hint=hint, out=out)
    assert out.tobytes() == bytes(16_000)


def test_offsets_may_have_any_layout_and_are_left_unchanged(device):
    data, plain = joined([compress(item) for item in UNEVEN])
    plain = plain.astype(np.int64) + 4
    unaligned_and_read_only = np.frombuffer(b"#" + plain.tobytes(), np.int64, offset=1)
    for offsets in plain.copy(), plain.repeat(2)[::2], plain.astype(">i8"), unaligned_and_read_only:
        assert contents(zlane.decompress_batch(on(device, b"head" + data), offsets)) == UNEVEN
        assert offsets.tolist() == plain.tolist()


def test_a_bad_entry_of_a_list_is_named():
    with pytest.raises(TypeError, match=r"data\[1\] must be a buffer"):
        zlane.decompress_batch([b"", 5], device="cpu")
