"""Paths, ranges, alignment, lists of outputs, futures and interruption."""

import concurrent.futures
import os
import signal
import threading
import time

import numpy as np
import pytest

import zlane
from samples import compress, contents, joined, noise, on, text, with_wrong_checksum
from zlane import Status

ITEMS = [text(3000), b"", noise(701), text(140_000, seed=1)]
FRAMES = [compress(item, sized=index != 2, checksum=True) for index, item in enumerate(ITEMS)]


@pytest.fixture
def paths(tmp_path):
    names = [tmp_path / name for name in ("plain.zst", "with space.zst", "Zoë.zst", os.fsdecode(b"\xff.zst"))]
    for path, frame in zip(names, FRAMES, strict=True):
        path.write_bytes(frame)
    return names


def test_paths_alone_and_among_buffers(device, paths):
    assert zlane.decompress(paths[3], device=device).tobytes() == ITEMS[3]
    assert contents(zlane.decompress_batch(paths, device=device)) == ITEMS
    mixed = paths[0], bytearray(FRAMES[1]), on(device, FRAMES[2]), np.frombuffer(FRAMES[3], np.uint8)
    assert contents(zlane.decompress_batch(mixed, device=device)) == ITEMS


def test_a_file_that_cannot_be_read_fails_alone(device, paths, tmp_path):
    missing, pipe = tmp_path / "missing.zst", tmp_path / "pipe"
    os.mkfifo(pipe)
    paths[1].write_bytes(b"junk")
    with pytest.raises(FileNotFoundError, match=r"missing\.zst"):
        zlane.decompress(missing, device=device)
    with pytest.raises(zlane.DecodeError, match=r"item 1: .*with space\.zst.*not Zstandard"):
        zlane.decompress_batch(paths, device=device)

    batch = zlane.decompress_batch([missing, paths[0], tmp_path, pipe], errors="status", device=device)
    assert batch.statuses.tolist() == [Status.UNREADABLE, Status.OK, Status.UNREADABLE, Status.UNREADABLE]
    assert contents(batch) == [b"", ITEMS[0], b"", b""]
    assert (type(batch.error(0)), batch.error(0).filename) == (FileNotFoundError, str(missing))
    assert isinstance(batch.error(2), IsADirectoryError)
    assert "not a regular file" in str(batch.error(3))


def test_a_string_is_not_taken_for_a_path(paths):
    with pytest.raises(TypeError, match=r"data\[0\] .* not str: a path is a pathlib.Path"):
        zlane.decompress_batch([str(paths[0])], device="cpu")


def test_ranges_in_any_order(device, tmp_path):
    data, offsets = joined(FRAMES)
    order = [3, 0, 2, 0, 1]
    ranges = np.stack([offsets[:-1], offsets[1:]], axis=1)[order]
    (path := tmp_path / "all.zst").write_bytes(data)
    for source in data, on(device, data), path:
        for form in ranges, ranges.tolist(), np.asfortranarray(ranges, np.uint32):
            assert contents(zlane.decompress_batch(source, ranges=form, device=device)) == [
                ITEMS[i] for i in order
            ]
        assert len(zlane.decompress_batch(source, ranges=[], device=device)) == 0
        past_the_end = [[0, len(data) + 1], offsets[:2]]
        batch = zlane.decompress_batch(source, ranges=past_the_end, errors="status", device=device)
        assert (batch.statuses.tolist(), contents(batch)) == ([Status.TRUNCATED, 0], [b"", ITEMS[0]])
    assert contents(zlane.decompress_batch(path, offsets, device=device)) == ITEMS


def test_align(device):
    batch = zlane.decompress_batch(FRAMES, align=256, device=device)
    assert batch.offsets.tolist() == [0, 3072, 3072, 3840, 143_840]
    assert batch.sizes.tolist() == [len(item) for item in ITEMS]
    assert contents(batch) == ITEMS
    assert batch[3].view(np.int64).tobytes() == ITEMS[3]


def test_a_list_of_outputs(device):
    outs = [on(device, b"#" * size) for size in (3005, 0, 700, 140_000)]
    batch = zlane.decompress_batch(FRAMES, out=outs, errors="status")
    assert batch.statuses.tolist() == [0, 0, Status.OUTPUT_TOO_SMALL, 0]
    assert "out[2], which has 700" in str(batch.error(2))
    assert contents(batch) == [ITEMS[0], b"", b"", ITEMS[3]]
    assert (outs[0].tobytes(), outs[3].tobytes()) == (ITEMS[0] + b"#####", ITEMS[3])


def test_a_bad_item_takes_no_room_in_out(device):
    good, bad = compress(b"hello"), with_wrong_checksum(b"other")
    batch = zlane.decompress_batch([FRAMES[0], bad, bad, good], out=on(device, bytes(5)), errors="status")
    assert (batch.statuses[3], batch.data.tobytes()) == (Status.OK, b"hello")


def test_out_may_share_a_buffer_with_the_part_of_data_that_is_not_read():
    shared = np.frombuffer(FRAMES[0] + bytes(3000), np.uint8).copy()
    batch = zlane.decompress_batch(shared, [0, len(FRAMES[0])], out=shared[len(FRAMES[0]) :])
    assert contents(batch) == ITEMS[:1]


SHARED = np.zeros(100, np.uint8)


@pytest.mark.parametrize(
    ("data", "options", "error", "message"),
    [
        (bytes(9), {"ranges": [0, 5]}, ValueError, r"ranges has shape \(2,\)"),
        (bytes(9), {"ranges": [[5, 4]]}, ValueError, r"ranges\[0\] starts at 5"),
        (bytes(9), {"ranges": [[-1, 4]]}, ValueError, "ranges holds -1"),
        (bytes(9), {"ranges": [[0.0, 4.0]]}, TypeError, "ranges has dtype float64"),
        (bytes(9), {"ranges": [[0, 4]], "offsets": [0, 4]}, TypeError, "offsets or ranges"),
        ([b""], {"align": 24}, ValueError, "alignment is 24"),
        ([b""], {"out": []}, ValueError, "out has 0 arrays, and there are 1 items"),
        ([b"", b""], {"out": [SHARED[:50], SHARED[49:]]}, ValueError, "two arrays of out overlap"),
        ([b"", SHARED[60:]], {"out": [SHARED[:5], SHARED[99:]]}, ValueError, "out overlaps data"),
        ([b""], {"out": [b"x"]}, ValueError, r"out\[0\] is read-only"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_arguments(data, options, error, message):
    with pytest.raises(error, match=message):
        zlane.decompress_batch(data, device="cpu", **options)


def test_futures(device, paths):
    one = zlane.decompress(paths[0], device=device, wait=False)
    many = zlane.decompress_batch([bytes(frame) for frame in FRAMES], device=device, wait=False)
    bad = zlane.decompress(b"junk", device=device, wait=False)
    assert not concurrent.futures.wait([one, many, bad], timeout=60).not_done
    assert (one.result().tobytes(), contents(many.result())) == (ITEMS[0], ITEMS)
    assert bad.exception().status == Status.NOT_ZSTANDARD


def endless_batch():
    """Minutes of work in little memory: each item decodes to 64 MiB, and then fails its checksum."""
    frame = with_wrong_checksum(bytes(64 << 20))
    return {"data": [frame] * 20_000, "out": bytearray(64 << 20), "errors": "status"}


def test_a_cancelled_future_lets_the_next_one_run():
    endless = zlane.decompress_batch(**endless_batch(), wait=False)
    behind = zlane.decompress(FRAMES[0], device="cpu", wait=False)
    assert endless.cancel()
    assert behind.result(timeout=60).tobytes() == ITEMS[0]
    assert endless.cancelled()


def test_a_signal_ends_a_long_call():
    work = endless_batch()
    main = threading.main_thread().ident
    threading.Timer(0.2, signal.pthread_kill, [main, signal.SIGINT]).start()
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            zlane.decompress_batch(**work)
    finally:
        signal.signal(signal.SIGINT, previous)
    work["out"][:] = b"#" * len(work["out"])
    time.sleep(0.05)
    assert work["out"].count(b"#") == len(work["out"]), "the load has let go of out"
