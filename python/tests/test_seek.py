"""Seeking in `zlane.open`, `zlane.frames` and `trailing="ignore"`. The C++ tests have the tables' details."""

import bz2
import io
import mmap
import os
import random
import struct
import tarfile
import zipfile

import numpy as np
import pytest
import zstandard

import zlane
from samples import compress, noise, on, text
from zlane import Status

CONTENT = text(700_000)
PIECE = 50_000


def pieces(content, size=PIECE):
    return [content[at : at + size] for at in range(0, len(content), size)]


def table(entries):
    body = b"".join(struct.pack("<II", *entry) for entry in entries)
    return (
        struct.pack("<II", 0x184D2A5E, len(body) + 9)
        + body
        + struct.pack("<IBI", len(entries), 0, 0x8F92EAB1)
    )


def seekable(content, size=PIECE, **options):
    frames = [(compress(piece, **options), len(piece)) for piece in pieces(content, size)]
    return b"".join(frame for frame, _ in frames) + table([(len(frame), size) for frame, size in frames])


LAYOUTS = {
    "one frame": lambda content: compress(content, sized=False, checksum=True),
    "frames": lambda content: b"".join(map(compress, pieces(content))),
    "a table": seekable,
    "a table, no sizes": lambda content: seekable(content, sized=False),
    "joined": lambda content: compress(content[:99]) + seekable(content[99:999]) + seekable(content[999:]),
}


@pytest.fixture(params=LAYOUTS)
def pack(request):
    return LAYOUTS[request.param]


class Counting:
    """A file that is none of the standard library's."""

    def __init__(self, data):
        self._file = io.BytesIO(data)
        self.seek, self.tell, self.seekable = self._file.seek, self._file.tell, self._file.seekable
        self.given = 0
        self.error = None

    def read(self, size):
        if error := self.error:
            self.error = None
            raise error
        data = self._file.read(min(size, 30_000))
        self.given += len(data)
        return data


def test_it_seeks_as_the_standard_library_does(device, pack):
    """`bz2` has the same reader under it as `compression.zstd`, which needs Python 3.14."""
    model = bz2.BZ2File(io.BytesIO(bz2.compress(CONTENT, 1)))
    file = zlane.open(io.BytesIO(pack(CONTENT)), device=device)
    assert file.seekable()
    size, rng = len(CONTENT), random.Random(1)
    steps = [
        ("seek", size + 5),
        ("read", 1),
        ("seek", -1),
        ("seek", 5, 2),
        ("seek", -size - 5, 2),
        ("read", 7),
    ]
    for _ in range(30):
        near = rng.choice([9, 400_000])
        steps += rng.sample(
            [
                ("seek", rng.randrange(size)),
                ("seek", rng.randrange(-near, near), os.SEEK_CUR),
                ("seek", -rng.randrange(near), os.SEEK_END),
                ("read", rng.randrange(near)),
                ("read", rng.choice([-1, 3])),
            ],
            2,
        )
    for name, *arguments in steps:
        assert getattr(file, name)(*arguments) == getattr(model, name)(*arguments), (name, arguments)
        assert file.tell() == model.tell()


def test_archives_and_arrays(pack):
    def reopen(write):
        write(written := io.BytesIO())
        return zlane.open(io.BytesIO(pack(written.getvalue())), device="cpu")

    members = {"first": CONTENT, "second": noise(300_000), "third": b""}

    def write_tar(to):
        with tarfile.open(fileobj=to, mode="w") as tar:
            for name, data in members.items():
                entry = tarfile.TarInfo(name)
                entry.size = len(data)
                tar.addfile(entry, io.BytesIO(data))

    def write_zip(to):
        with zipfile.ZipFile(to, "w") as archive:
            for name, data in members.items():
                archive.writestr(name, data)

    for mode in "r:", "r":
        with tarfile.open(fileobj=reopen(write_tar), mode=mode) as tar:
            assert {name: tar.extractfile(name).read() for name in reversed(tar.getnames())} == members
    with zipfile.ZipFile(reopen(write_zip)) as archive:
        assert {name: archive.read(name) for name in reversed(archive.namelist())} == members
    values = np.arange(200_000)
    assert np.array_equal(np.load(reopen(lambda to: np.save(to, values))), values)
    assert np.array_equal(np.load(reopen(lambda to: np.savez(to, a=-values, b=values)))["b"], values)


@pytest.mark.parametrize("zipped", [True, False])
def test_torch_load(pack, zipped):
    torch = pytest.importorskip("torch")
    tensors = {"weight": torch.arange(300_000.0), "bias": torch.ones(3)}
    torch.save(tensors, saved := io.BytesIO(), _use_new_zipfile_serialization=zipped)
    loaded = torch.load(zlane.open(io.BytesIO(pack(saved.getvalue())), device="cpu"))
    assert [torch.equal(loaded[name], tensor) for name, tensor in tensors.items()] == [True, True]


def test_text_seeks_to_what_it_told():
    file = zlane.open(io.BytesIO(seekable("Zoë\nÅsa\n".encode() * 90_000)), "rt", device="cpu")
    file.readline()
    place = file.tell()
    rest = file.read()
    file.seek(place)
    assert file.read() == rest == ("Zoë\nÅsa\n" * 90_000)[4:]


def test_sources(tmp_path):
    path = tmp_path / "data.zst"
    path.write_bytes(seekable(CONTENT))
    embedded = io.BytesIO(b"header" + seekable(CONTENT))
    embedded.seek(6)
    files = [zlane.open(source, device="cpu") for source in (path, embedded, Counting(seekable(CONTENT)))]
    if os.name == "posix":
        path.unlink()
    for file in files:
        with file:
            file.seek(-10, os.SEEK_END)
            assert file.read() == CONTENT[-10:]
            file.seek(0)
            assert file.read() == CONTENT
        with pytest.raises(ValueError, match="closed"):
            file.seek(0)


def test_a_pipe_cannot_seek():
    read_end, write_end = os.pipe()
    with open(read_end, "rb") as pipe:
        with open(write_end, "wb") as writer:
            writer.write(compress(b"abc"))
        file = zlane.open(pipe, device="cpu")
        assert not file.seekable()
        with pytest.raises(io.UnsupportedOperation):
            file.seek(1)
        assert file.read() == b"abc"


def test_a_table_spares_reading_the_other_frames():
    content = noise(40 * PIECE)
    for use, most in ("check", 2 * PIECE), ("trust", PIECE + 1000):
        source = Counting(seekable(content))
        file = zlane.open(source, device="cpu", seek_table=use)
        for at in range(30 * PIECE + 900, 30 * PIECE, -100):
            file.seek(at)
            assert file.read(10) == content[at : at + 10]
        assert source.given < most


def test_a_wrong_table_is_an_error_unless_it_is_ignored():
    frames = list(map(compress, pieces(CONTENT)))
    data = b"".join(frames) + table([(len(frame), PIECE + (i == 3)) for i, frame in enumerate(frames)])
    file = zlane.open(io.BytesIO(data), device="cpu")
    with pytest.raises(zlane.DecodeError, match="seek table is wrong") as caught:
        file.seek(5 * PIECE)
    assert (caught.value.status, file.tell(), file.read(9)) == (Status.CORRUPT, 0, CONTENT[:9])
    file = zlane.open(io.BytesIO(data), device="cpu", seek_table="ignore")
    file.seek(5 * PIECE)
    assert file.read() == CONTENT[5 * PIECE :]
    assert zlane.open(io.BytesIO(data), device="cpu").read() == CONTENT  # No seek, and so no table.
    with pytest.raises(ValueError, match="seek_table is 'no', and must be 'check' or 'trust' or 'ignore'"):
        zlane.open(io.BytesIO(data), seek_table="no")


def test_the_cap_holds_for_a_seek(pack):
    file = zlane.open(io.BytesIO(pack(CONTENT)), device="cpu", max_output_size=len(CONTENT) - 1)
    with pytest.raises(zlane.DecodeError) as caught:
        file.seek(0, os.SEEK_END)
    assert caught.value.status == Status.OUTPUT_TOO_SMALL


def test_chunks_and_seeks_mix(device, pack):
    file = zlane.open(io.BytesIO(pack(CONTENT)), device=device)
    first = next(file.chunks())
    at = len(first) + len(file.read(10))
    file.seek(max(at - 300, 20))
    assert file.read(10) == CONTENT[max(at - 300, 20) :][:10]
    file.seek(5)
    chunks = list(file.chunks())
    assert {chunk.device for chunk in chunks} == {device}
    assert b"".join(map(bytes, chunks)) == CONTENT[5:]


@pytest.mark.parametrize("error", [TimeoutError, KeyboardInterrupt])
def test_an_exception_from_the_file_comes_out_and_a_seek_recovers(error):
    source = Counting(seekable(CONTENT))
    file = zlane.open(source, device="cpu")
    file.seek(PIECE)
    source.error = error
    with pytest.raises(error):
        file.read(10)
    file.seek(PIECE)
    assert file.read() == CONTENT[PIECE:]


def test_other_peoples_seekable_files(device, test_data):
    paths = [*test_data.glob("containers/seekable/*"), *test_data.glob("zstd/seekable/*")]
    if not paths:
        pytest.skip("ZLANE_TEST_DATA has no seekable files")
    for path in paths:
        content = (
            zstandard.ZstdDecompressor().stream_reader(path.read_bytes(), read_across_frames=True).read()
        )
        with zlane.open(path, device=device) as file:
            assert file.seek(0, os.SEEK_END) == len(content)
            for at in range(len(content), -1, -511):
                file.seek(at)
                assert file.read() == content[at:]


def test_frames(device, tmp_path):
    first, second = compress(CONTENT, checksum=True), compress(b"abc", sized=False)
    data = first + table([]) + second
    (path := tmp_path / "data.zst").write_bytes(data)
    window = zstandard.get_frame_parameters(second).window_size
    for source in data, memoryview(data), np.frombuffer(data, np.uint8), path, on(device, data):
        assert zlane.frames(source) == [
            zlane.Frame(
                0, len(first), False, len(CONTENT), len(CONTENT), 0, int.from_bytes(first[-4:], "little")
            ),
            zlane.Frame(len(first), 17, True, None, 0, 0, None),
            zlane.Frame(len(first) + 17, len(second), False, None, window, 0, None),
        ]
    assert zlane.frames(b"") == []
    assert zlane.frames(data + bytes(9), trailing="ignore") == zlane.frames(data)


def test_frames_of_bad_input(tmp_path):
    frame = compress(b"abc")
    for data, status in (frame[:-1], Status.TRUNCATED), (frame + b"junk", Status.NOT_ZSTANDARD):
        with mmap.mmap(-1, len(data)) as memory:  # Closing it fails if the exception keeps a view.
            memory.write(data)
            with pytest.raises(zlane.DecodeError) as caught:
                zlane.frames(memory)
        assert caught.value.status == status
    with pytest.raises(FileNotFoundError):
        zlane.frames(tmp_path / "absent")
    with pytest.raises(OSError, match="not a regular file"):
        zlane.frames(tmp_path)
    with pytest.raises(TypeError, match="a path is a pathlib"):
        zlane.frames("data.zst")


@pytest.mark.parametrize("rest", [b"", bytes(512), struct.pack("<I", len(CONTENT)), b"("], ids=len)
def test_trailing_data(device, rest, tmp_path):
    data = seekable(CONTENT) + rest
    (path := tmp_path / "padded.zst").write_bytes(data)
    for source in data, path, on(device, data):
        assert zlane.decompress(source, device=device, trailing="ignore").tobytes() == CONTENT
    assert zlane.decompress(path, device=device, trailing="ignore", wait=False).result().tobytes() == CONTENT
    with zlane.open(path, device=device, trailing="ignore") as file:
        assert file.read() == CONTENT
        assert file.seek(-4, os.SEEK_END) == len(CONTENT) - 4
        assert file.read() == CONTENT[-4:]
    if rest:
        with pytest.raises(zlane.DecodeError):
            zlane.decompress(data, device=device)


def test_ignoring_trailing_data_hides_no_damage(tmp_path):
    frame = compress(CONTENT)
    for data, status in (frame + frame[:-1], Status.TRUNCATED), (b"no frame", Status.NOT_ZSTANDARD):
        for decode in (
            zlane.decompress,
            lambda data, **options: zlane.open(io.BytesIO(data), **options).read(),
        ):
            with pytest.raises(zlane.DecodeError) as caught:
                decode(data, device="cpu", trailing="ignore")
            assert caught.value.status == status
    with pytest.raises(FileNotFoundError):
        zlane.decompress(tmp_path / "absent", device="cpu", trailing="ignore")
    with pytest.raises(ValueError, match="trailing is 'skip', and must be 'error' or 'ignore'"):
        zlane.decompress(frame, trailing="skip")
