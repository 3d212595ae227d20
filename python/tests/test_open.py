import concurrent.futures
import io
import itertools
import os
import socket
import tarfile

import pytest
import zstandard

import zlane
from samples import compress, noise, text, with_wrong_checksum
from zlane import Status

CONTENT = text(400_000)
FRAME = compress(CONTENT, sized=False, checksum=True)
TABLE = "name,size\r\nZoë,1\r\nÅsa,22\r\n"


class Trickle:
    """Has nothing but `read`, which gives little at a time."""

    def __init__(self, data):
        self._file = io.BytesIO(data)

    def read(self, size):
        return self._file.read(min(size, 1001))


def test_paths_and_files(device, tmp_path):
    path = tmp_path / "data.zst"
    path.write_bytes(FRAME)
    with path.open("rb") as plain:
        for source in path, str(path), os.fsencode(path), plain, Trickle(FRAME):
            with zlane.open(source, device=device) as file:
                assert file.read(10) == CONTENT[:10]
                assert file.tell() == 10
                assert file.read() == CONTENT[10:]
                assert file.read() == b""
        assert not plain.closed
    with pytest.raises(ValueError, match="closed"):
        file.read()


def test_text():
    frame = compress(TABLE.encode())
    assert list(zlane.open(io.BytesIO(frame), "rt")) == ["name,size\n", "Zoë,1\n", "Åsa,22\n"]
    assert (
        zlane.open(io.BytesIO(compress(TABLE.encode("utf-16"))), "rt", encoding="utf-16", newline="").read()
        == TABLE
    )


@pytest.mark.parametrize("mode", ["rb", "rt"])
def test_pandas(tmp_path, mode):
    pandas = pytest.importorskip("pandas")
    path = tmp_path / "table.csv.zst"
    path.write_bytes(compress(TABLE.encode()))
    with zlane.open(path, mode) as file:
        assert pandas.read_csv(file).to_dict("list") == {"name": ["Zoë", "Åsa"], "size": [1, 22]}


def test_tarfile():
    archive = io.BytesIO()
    with tarfile.open(fileobj=archive, mode="w") as tar:
        entry = tarfile.TarInfo("words")
        entry.size = len(CONTENT)
        tar.addfile(entry, io.BytesIO(CONTENT))
    with tarfile.open(fileobj=zlane.open(io.BytesIO(compress(archive.getvalue()))), mode="r|") as tar:
        assert [(entry.name, tar.extractfile(entry).read()) for entry in tar] == [("words", CONTENT)]


@pytest.mark.parametrize("read_first", [0, 10])
def test_chunks_stay_valid(device, read_first):
    content = bytes(40 << 20) + CONTENT
    with zlane.open(io.BytesIO(compress(content)), device=device, memory_budget=32 << 20) as file:
        head = file.read(read_first)
        chunks = list(itertools.islice(file.chunks(), 2))
        middle = file.read(10)
        rest = list(file.chunks())
    assert {chunk.device for chunk in chunks + rest} == {device}
    assert b"".join([head, *map(bytes, chunks), middle, *map(bytes, rest)]) == content


def test_an_endless_stream_is_read_only_as_far_as_needed():
    class Endless:
        frame, given = compress(noise(100_000)), 0

        def read(self, size):
            self.given += len(self.frame)
            assert self.given < 64 << 20
            return self.frame

    with zlane.open(Endless(), device="cpu", memory_budget=16 << 20) as file:
        assert file.read(300_000) == noise(100_000) * 3


def test_an_empty_file(device):
    assert zlane.open(io.BytesIO(), device=device).read() == b""
    assert list(zlane.open(io.BytesIO(), device=device).chunks()) == []


@pytest.mark.parametrize(
    ("data", "options", "status"),
    [
        (FRAME[:-5], {}, Status.TRUNCATED),
        (TABLE.encode(), {}, Status.NOT_ZSTANDARD),
        (with_wrong_checksum(CONTENT), {}, Status.CHECKSUM_MISMATCH),
        (FRAME, {"max_output_size": len(CONTENT) - 1}, Status.OUTPUT_TOO_SMALL),
    ],
    ids=lambda value: getattr(value, "name", ""),
)
def test_damage_is_never_taken_for_the_end(device, data, options, status):
    with zlane.open(io.BytesIO(data), device=device, **options) as file:
        for read in file.read, file.read, lambda: list(file.chunks()):
            with pytest.raises(zlane.DecodeError) as caught:
                read()
            assert caught.value.status == status


def test_options(device):
    assert zlane.open(io.BytesIO(with_wrong_checksum(CONTENT)), verify=False, device=device).read() == CONTENT
    old = noise(2000)
    patch = compress(old + b"new", dictionary=zstandard.ZstdCompressionDict(old))
    assert zlane.open(io.BytesIO(patch), dictionary=old, device=device).read() == old + b"new"


@pytest.mark.parametrize(
    ("source", "options", "error", "message"),
    [
        (io.BytesIO(), {"mode": "wb"}, ValueError, "does not compress"),
        (io.BytesIO(), {"encoding": "ascii"}, ValueError, "for mode 'rt'"),
        (io.BytesIO(), {"memory_budget": 10}, ValueError, "budget"),
        (io.StringIO(), {}, TypeError, "a path or a binary file, not StringIO"),
        (3, {}, TypeError, "a path or a binary file, not int"),
        ("no such file.zst", {}, FileNotFoundError, "no such file.zst"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_arguments(source, options, error, message):
    with pytest.raises(error, match=message):
        zlane.open(source, device="cpu", **options).read()


@pytest.mark.parametrize("buffering", [0, -1])
@pytest.mark.parametrize("kind", ["pipe", "socket"])
def test_what_a_live_source_has_flushed_is_passed_on(device, kind, buffering):
    ends = os.pipe() if kind == "pipe" else [end.detach() for end in socket.socketpair()]
    compressor = zstandard.ZstdCompressor().compressobj()
    with (
        concurrent.futures.ThreadPoolExecutor(1) as thread,
        open(ends[0], "rb", buffering) as source,
        open(ends[1], "wb", 0) as writer,
    ):
        lines = zlane.open(source, "rt", device=device)
        for line in "first\n", "second\n":
            writer.write(
                compressor.compress(line.encode()) + compressor.flush(zstandard.COMPRESSOBJ_FLUSH_BLOCK)
            )
            assert thread.submit(lines.readline).result(timeout=60) == line
        writer.write(compressor.flush())
        writer.close()
        assert lines.read() == ""


@pytest.mark.parametrize("error", [TimeoutError, KeyboardInterrupt])
def test_reading_on_after_an_exception_gives_the_rest_or_an_error(error):
    class Failing(Trickle):
        reads = 0

        def read(self, size):
            self.reads += 1
            if self.reads == 3:
                raise error
            return super().read(size)

    file = zlane.open(Failing(FRAME), device="cpu")
    with pytest.raises(error):
        file.read(10)
    if error is TimeoutError:
        assert file.read() == CONTENT
    else:
        with pytest.raises(OSError, match="interrupted"):
            file.read()
