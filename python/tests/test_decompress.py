import array
import mmap
import pickle

import numpy as np
import pytest
import zstandard

import zlane
from samples import OnlyDLPack, compress, noise, on, text, with_wrong_checksum
from zlane import Status

CONTENT = text(20_000)
FRAME = compress(CONTENT)
SKIPPABLE = b"\x50\x2a\x4d\x18\x03\0\0\0abc"


@pytest.mark.parametrize("sized", [True, False])
@pytest.mark.parametrize(
    "content", [b"", b"x", text(300_000), noise(5000), bytes(3_000_000)], ids=lambda content: len(content)
)
def test_content_from_the_host_and_from_the_device(device, content, sized):
    frame = compress(content, sized=sized, checksum=True)
    for result in zlane.decompress(frame, device=device), zlane.decompress(on(device, frame)):
        assert (result.device, result.dtype, result.shape) == (device, np.uint8, (len(content),))
        assert result.tobytes() == content


def test_a_run_of_frames(device):
    data = SKIPPABLE + FRAME + compress(b"more", level=19) + SKIPPABLE
    assert zlane.decompress(data, device=device).tobytes() == CONTENT + b"more"
    assert zlane.decompress(b"", device=device).tobytes() == b""


def test_every_kind_of_buffer():
    mapped = mmap.mmap(-1, len(FRAME))
    mapped.write(FRAME)
    read_only = np.frombuffer(FRAME, np.uint8)
    kinds = [bytearray(FRAME), memoryview(b"?" + FRAME)[1:], array.array("B", FRAME), mapped, read_only]
    for data in [*kinds, read_only.reshape(1, -1), OnlyDLPack(read_only), OnlyDLPack(read_only.copy())]:
        assert zlane.decompress(data, device="cpu").tobytes() == CONTENT


def test_a_producer_from_before_dlpack_1():
    data = np.frombuffer(FRAME, np.uint8).copy()
    old = OnlyDLPack(data)
    old.__dlpack__ = lambda stream=None: data.__dlpack__()
    assert zlane.decompress(old).tobytes() == CONTENT


@pytest.mark.parametrize(
    ("data", "status"),
    [
        (b"plain text", Status.NOT_ZSTANDARD),
        (FRAME + b"trailing", Status.NOT_ZSTANDARD),
        (FRAME[:-1], Status.TRUNCATED),
        (b"\x28\xb5\x2f\xfd\x20\x01\x07\0\0", Status.CORRUPT),
        (with_wrong_checksum(CONTENT), Status.CHECKSUM_MISMATCH),
        (b"\x28\xb5\x2f\xfd\0\xf8\x01\0\0", Status.WINDOW_TOO_LARGE),
    ],
    ids=lambda value: getattr(value, "name", ""),
)
def test_damage(device, data, status):
    for source in data, on(device, data):
        with pytest.raises(zlane.DecodeError, match="byte") as caught:
            zlane.decompress(source, device=device)
        assert (caught.value.status, caught.value.index) == (status, 0)


def test_an_error_pickles():
    error = pickle.loads(pickle.dumps(zlane.DecodeError("why", Status.CORRUPT, 7)))
    assert (str(error), error.status, error.index) == ("why", Status.CORRUPT, 7)


def test_verify_off(device):
    assert zlane.decompress(with_wrong_checksum(CONTENT), verify=False, device=device).tobytes() == CONTENT


@pytest.mark.parametrize("sized", [True, False])
def test_max_output_size(device, sized):
    frame = compress(CONTENT, sized=sized)
    for source in frame, on(device, frame):
        assert zlane.decompress(source, max_output_size=len(CONTENT), device=device).tobytes() == CONTENT
        for cap in 0, len(CONTENT) - 1:
            with pytest.raises(zlane.DecodeError, match=f"max_output_size is {cap}") as caught:
                zlane.decompress(source, max_output_size=cap, device=device)
            assert caught.value.status == Status.OUTPUT_TOO_SMALL


def test_max_output_size_bounds_the_memory(device):
    run_of_128k = b"\x02\0\x10z"
    bomb = b"\x28\xb5\x2f\xfd\0\x58" + run_of_128k * 8191 + b"\x03\0\x10z"
    zlane.empty_cache()
    with pytest.raises(zlane.DecodeError, match=f"{2**30} bytes"):
        zlane.decompress(bomb, max_output_size=1000, device=device)
    assert zlane.empty_cache() < 32 << 20


def test_out(device):
    for source in FRAME, compress(CONTENT, sized=False), on(device, FRAME):
        whole = on(device, b"#" * (len(CONTENT) + 10))
        result = zlane.decompress(source, out=whole[3:-3])
        assert result.tobytes() == CONTENT
        assert whole.tobytes()[:-7] == b"###" + CONTENT
        assert whole.tobytes()[-3:] == b"###"
        with pytest.raises(zlane.DecodeError, match=f"out, which has {len(CONTENT) - 1}"):
            zlane.decompress(source, out=whole[: len(CONTENT) - 1])


def test_out_of_any_shape_and_type():
    values = np.arange(12, dtype=np.float32).reshape(3, 4)
    out = np.zeros_like(values)
    zlane.decompress(compress(values), out=OnlyDLPack(out))
    assert np.array_equal(out, values)
    plain = bytearray(len(CONTENT))
    assert zlane.decompress(FRAME, out=plain).device == "cpu"
    assert plain == CONTENT


@pytest.fixture(scope="module")
def trained():
    words = text(60_000)
    pieces = [words[at : at + 300] for at in range(0, len(words), 300)]
    return [zstandard.train_dictionary(2000, pieces, dict_id=id_) for id_ in (40_001, 40_002)]


def test_trained_dictionaries(device, trained):
    frames = [compress(CONTENT[:500], dictionary=dictionary) for dictionary in trained]
    first = trained[0].as_bytes()
    for dictionary in first, on(device, first):
        assert zlane.decompress(frames[0], dictionary=dictionary, device=device).tobytes() == CONTENT[:500]
    both = pickle.loads(pickle.dumps(zlane.Dictionary(first, trained[1].as_bytes())))
    assert zlane.decompress_batch(frames, dictionary=both, device=device).data.tobytes() == CONTENT[:500] * 2
    for wrong in None, first:
        with pytest.raises(zlane.DecodeError, match="40002") as caught:
            zlane.decompress(frames[1], dictionary=wrong, device=device)
        assert caught.value.status == Status.DICTIONARY_NEEDED


def test_a_raw_dictionary_that_starts_like_a_trained_one(device):
    old = b"\x37\xa4\x30\xec" + noise(3000)
    new = old[100:] + b"changed"
    patch = compress(new, dictionary=zstandard.ZstdCompressionDict(old, zstandard.DICT_TYPE_RAWCONTENT))
    assert zlane.decompress(patch, dictionary=zlane.Dictionary(old, raw=True), device=device).tobytes() == new
    with pytest.raises(ValueError, match="dictionary"):
        zlane.decompress(patch, dictionary=old, device=device)


SHARED = np.zeros(100, np.uint8)


@pytest.mark.parametrize(
    ("data", "options", "error", "message"),
    [
        ("text", {}, TypeError, "data must be a buffer or a DLPack array, not str"),
        (None, {}, TypeError, "not NoneType"),
        (np.array([FRAME], object), {}, TypeError, "dtype object"),
        (SHARED[::2], {}, ValueError, "data is strided"),
        (memoryview(FRAME)[::-1], {}, ValueError, "data is strided"),
        (OnlyDLPack(SHARED.reshape(10, 10).T), {}, ValueError, "data is strided"),
        (FRAME, {"out": bytes(10)}, ValueError, "out is read-only"),
        (FRAME, {"out": OnlyDLPack(np.frombuffer(FRAME, np.uint8))}, ValueError, "out is read-only"),
        (SHARED[:50], {"out": SHARED[49:]}, ValueError, "out overlaps data"),
        (FRAME, {"max_output_size": -1}, ValueError, "max_output_size is -1"),
        (FRAME, {"max_output_size": 1e6}, TypeError, "max_output_size must be a whole number"),
        (FRAME, {"dictionary": "path"}, TypeError, "dictionary must be a buffer"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_arguments(data, options, error, message):
    with pytest.raises(error, match=message):
        zlane.decompress(data, device="cpu", **options)
