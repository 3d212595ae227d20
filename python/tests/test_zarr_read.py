"""`zlane.zarr.read`, and the same path under Zarr's own indexing. Zarr writes every array."""

import asyncio
import json
import pickle

import numcodecs
import numpy as np
import pytest
import zarr
from zarr.buffer import cpu
from zarr.codecs import (
    BloscCodec,
    BytesCodec,
    Crc32cCodec,
    GzipCodec,
    ShardingCodec,
    TransposeCodec,
    ZstdCodec,
)
from zarr.storage import LocalStore, MemoryStore, WrapperStore, ZipStore

import zlane
import zlane._chunked
import zlane.zarr
from arrays import DTYPES, assert_same, pick, some_selection, some_shapes, some_values
from samples import compress, on
from zlane import Status

pytestmark = pytest.mark.filterwarnings("ignore::FutureWarning", "ignore::zarr.errors.ZarrUserWarning")

VALUES = np.random.default_rng(0).integers(1, 50, (60, 70)).astype(np.float32)
SHARDED = {"chunks": (10, 35), "shards": (30, 70)}


@pytest.fixture
def placed(monkeypatch):
    """The device and the number of chunks, for each call that the direct path makes to the library."""
    calls = []
    place = zlane._chunked.Reading.place

    def noting(self, sources, chunks):
        calls.append((self._device.id, len(chunks)))
        return place(self, sources, chunks)

    monkeypatch.setattr(zlane._chunked.Reading, "place", noting)
    return calls


@pytest.fixture(params=["local", "other"])
def reopen(request):
    """Opens a folder as a local store, or as one that has to be asked for the bytes."""
    wrap = WrapperStore if request.param == "other" else lambda store: store
    return lambda path: zarr.open_array(wrap(LocalStore(path)))


def format_2_options(random, dtype, chunks):
    blosc = numcodecs.Blosc("zstd", pick(random, [0, 1, 5]), pick(random, [0, 1, 2]), pick(random, [0, 256]))
    shuffle = numcodecs.Shuffle(dtype.itemsize)
    return {
        "zarr_format": 2,
        "order": pick(random, "CF"),
        "filters": pick(random, [None, [shuffle]]),
        "compressors": pick(random, [numcodecs.Zstd(checksum=True), blosc]),
        "chunks": chunks,
        "chunk_key_encoding": {"name": "v2", "separator": pick(random, "./")},
    }


def format_3_options(random, dtype, chunks):
    def transposes():
        return [
            TransposeCodec(order=random.permutation(len(chunks)).tolist()) for _ in range(random.integers(3))
        ]

    shuffle = zarr.codecs.numcodecs.Shuffle(elementsize=dtype.itemsize)
    blosc = BloscCodec(cname="zstd", shuffle=pick(random, ["noshuffle", "shuffle", "bitshuffle"]))
    compressors = pick(random, [[ZstdCodec()], [blosc], [shuffle, ZstdCodec()], [ZstdCodec(), Crc32cCodec()]])
    endian = pick(random, ["little", "big"])
    options = {"filters": transposes()}
    if not chunks or random.integers(2):
        return options | {
            "chunks": chunks,
            "serializer": BytesCodec(endian=endian),
            "compressors": compressors,
        }
    shard = ShardingCodec(
        chunk_shape=chunks,
        codecs=[*options["filters"], BytesCodec(endian=endian), *compressors],
        index_codecs=[BytesCodec(endian=endian), Crc32cCodec()][: random.integers(1, 3)],
        index_location=pick(random, ["start", "end"]),
    )
    shards = (random.integers(1, 4, len(chunks)) * chunks).tolist()
    return options | {"chunks": shards, "filters": None, "serializer": shard, "compressors": None}


def write_some_array(random, path):
    """Only a part is written, so that chunks and shards are missing."""
    shape, chunks = some_shapes(random)
    dtype = np.dtype(pick(random, [*DTYPES, ">U2", "M8[s]"]))
    options = pick(random, [format_2_options, format_3_options])(random, dtype, chunks)
    fill = np.array(pick(random, [0, 1, 77])).astype(dtype)[()]
    array = zarr.create_array(path, shape=shape, dtype=dtype, fill_value=fill, **options)
    part = tuple(slice(pick(random, [0, 0, length // 2]), None) for length in shape)
    values = (
        random.integers(0, 99, shape).astype(dtype)
        if dtype.kind == "U"
        else some_values(random, shape, dtype)
    )
    array[part] = values[part]
    return zarr.open_array(path)


@pytest.mark.parametrize("seed", range(6))
def test_any_array_and_selection_equal_zarrs(device, tmp_path, placed, seed):
    random = np.random.default_rng([seed, *device.encode()])
    for case in range(8):
        array = write_some_array(random, tmp_path / str(case))
        store = pick(random, [array.store, WrapperStore(array.store)])
        with zlane.zarr.enable(device=device), zarr.config.set({"array.order": pick(random, "CF")}):
            enabled = zarr.open_array(store)
        for selection in ..., some_selection(random, array.shape), some_selection(random, array.shape):
            expected, note = array[selection], f"{array.metadata} [{selection}]"
            assert_same(zlane.zarr.read(enabled, selection, device=device), expected, note)
            placed.clear()
            np.testing.assert_array_equal(enabled[selection], expected, note, strict=True)
            assert {name for name, _ in placed} == ({device} if np.size(expected) else set()), note


def test_a_transpose_around_shards(reopen, tmp_path):
    values = np.arange(8 * 8 * 8, dtype="i2").reshape(8, 8, 8)
    shard = ShardingCodec(
        chunk_shape=(1, 2, 4), codecs=[TransposeCodec(order=(1, 0, 2)), BytesCodec(), ZstdCodec()]
    )
    outer = [TransposeCodec(order=(2, 0, 1))]
    zarr.create_array(
        tmp_path, data=values, chunks=(4, 8, 4), filters=outer, serializer=shard, compressors=None
    )
    assert_same(zlane.zarr.read(reopen(tmp_path), np.s_[1:, ::3], device="cpu"), values[1:, ::3])


@pytest.mark.parametrize(
    "options",
    [
        {"compressors": None},
        {"zarr_format": 2, "compressors": None, "fill_value": None},
        {"zarr_format": 2, "filters": [numcodecs.BitRound(20)]},
        {"zarr_format": 2, "filters": [numcodecs.Zstd()], "compressors": numcodecs.Fletcher32()},
        {"filters": [zarr.codecs.numcodecs.BitRound(keepbits=20)]},
        {"compressors": [zarr.codecs.numcodecs.Zstd(level=1), zarr.codecs.numcodecs.CRC32C()]},
    ],
    ids=range(6),
)
def test_rarer_codecs(tmp_path, options):
    array = zarr.create_array(tmp_path, shape=(99, 70), dtype="f4", chunks=(25, 30), **options)
    array[:60] = VALUES
    assert_same(zlane.zarr.read(array, device="cpu"), array[...])


def test_records_keep_their_fields(tmp_path):
    values = np.array([(1, 2.5), (3, 4.5), (5, 6.5)], [("a", ">i2"), ("b", "<f8")])
    array = zarr.create_array(tmp_path, shape=(7,), dtype=values.dtype, chunks=(2,), zarr_format=2)
    array[:3] = values
    assert_same(zlane.zarr.read(array, device="cpu"), array[...])
    with zlane.zarr.enable():
        assert zarr.open_array(tmp_path)[...].tolist() == array[...].tolist()


def arrays_in(node):
    if isinstance(node, zarr.Array):
        return [node]
    return [member for _, member in node.members(max_depth=None) if isinstance(member, zarr.Array)]


def test_other_peoples_stores(device, test_data):
    counts = {}
    for path in sorted((test_data / "containers" / "zarr").iterdir()):
        store = ZipStore(path, mode="r") if path.suffix == ".zip" else LocalStore(path, read_only=True)
        node = zarr.open(store, mode="r", path="bcsd.zarr" if "pizzarr" in path.name else None)
        fixed = [array for array in arrays_in(node) if not array.dtype.hasobject]
        for array in fixed:
            assert_same(zlane.zarr.read(array, device=device), array[...], f"{path.name} {array.path}")
        counts[path.name.partition("-")[0]] = len(fixed)
    assert [counts[name] for name in ("pizzarr", "viv", "zarrita", "zarrs")] == [5, 1, 0, 1]
    assert counts["vcztools"] > 100


def test_other_peoples_blosc_chunks(device, test_data):
    paths = sorted((test_data / "containers" / "blosc").iterdir())
    assert paths
    for path in paths:
        content = numcodecs.Blosc().decode(path.read_bytes())
        store = {}
        shape = (len(content),)
        array = zarr.create_array(
            store, shape=shape, chunks=shape, dtype="u1", compressors=BloscCodec(cname="zstd")
        )
        store["c/0"] = cpu.Buffer.from_bytes(path.read_bytes())
        assert zlane.zarr.read(array, device=device).tobytes() == content, path.name


@pytest.mark.parametrize(
    ("options", "named"),
    [
        ({"compressors": GzipCodec()}, "the codec 'gzip'"),
        ({"compressors": BloscCodec(cname="lz4")}, "'blosc' with 'lz4' inside"),
        ({"zarr_format": 2, "filters": [numcodecs.Delta("f4")]}, "the codec 'delta'"),
        ({"compressors": [Crc32cCodec(), ZstdCodec()]}, "zstd applied after crc32c"),
        ({"serializer": ShardingCodec(chunk_shape=(10, 10))}, "'zstd' around a whole shard"),
        ({"data": VALUES.astype(np.dtypes.StringDType())}, "the type StringDType"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_decoded_is_named_and_left_to_zarr(tmp_path, options, named):
    array = zarr.create_array(tmp_path, chunks=(30, 70), **{"data": VALUES} | options)
    with pytest.raises(ValueError, match=f"zlane cannot decode .*{named}"):
        zlane.zarr.read(array, device="cpu")
    with zlane.zarr.enable():
        assert zarr.open_array(tmp_path)[...].tolist() == array[...].tolist()


def test_a_blosc_chunk_that_is_unlike_its_metadata_is_left_to_zarr(tmp_path):
    array = zarr.create_array(tmp_path, data=VALUES, chunks=(30, 70), compressors=BloscCodec(cname="zstd"))
    (tmp_path / "c/1/0").write_bytes(numcodecs.Blosc("lz4").encode(VALUES[30:]))
    with pytest.raises(zlane.DecodeError, match=r"chunk 'c/1/0'.*holds lz4"):
        zlane.zarr.read(array, device="cpu")
    with zlane.zarr.enable():
        np.testing.assert_array_equal(zarr.open_array(tmp_path)[...], VALUES)


@pytest.mark.parametrize("options", [{"chunks": (10, 35)}, SHARDED, {"chunks": (10, 35), "zarr_format": 2}])
def test_other_selections_and_writes_go_through_zarr(tmp_path, placed, options):
    zarr.create_array(tmp_path, data=VALUES, **options)
    with zlane.zarr.enable():
        array = zarr.open_array(tmp_path)
        np.testing.assert_array_equal(array[[3, 1, 50], 5:], VALUES[[3, 1, 50], 5:])
        np.testing.assert_array_equal(array.oindex[7, [1, 69]], VALUES[7, [1, 69]])
        np.testing.assert_array_equal(array[VALUES > 40], VALUES[VALUES > 40])
        wide = cpu.NDBuffer.from_numpy_array(np.zeros(VALUES.shape, "f8"))
        np.testing.assert_array_equal(array.get_basic_selection(..., out=wide), VALUES)
        strided = cpu.NDBuffer.from_numpy_array(np.zeros((60, 140), "f4")[:, ::2])
        np.testing.assert_array_equal(array.get_basic_selection(..., out=strided), VALUES)
        array[5:20] = 0
        assert placed == []
        assert array.oindex[5:21, ::2].sum() == VALUES[20, ::2].sum()
        assert placed


def test_chunks_of_several_shapes_go_through_zarr(tmp_path):
    if not zarr.config.get("array").keys() & {"rectilinear_chunks"}:
        pytest.skip("this Zarr has only regular grids")
    values = np.arange(100)
    with zarr.config.set({"array.rectilinear_chunks": True}), zlane.zarr.enable():
        array = zarr.create_array(tmp_path, shape=(100,), dtype="i8", chunks=[[10, 3, 10, 77]])
        array[:] = values
        for selection in np.s_[:], np.s_[2:20:14], np.s_[14:20]:
            np.testing.assert_array_equal(array[selection], values[selection])
        with pytest.raises(ValueError, match="chunks differ in shape"):
            zlane.zarr.read(array)


def test_a_program_that_forbids_missing_chunks(reopen, tmp_path):
    if not hasattr(zarr.errors, "ChunkNotFoundError"):
        pytest.skip("this Zarr always fills missing chunks")
    zarr.create_array(tmp_path, data=VALUES, chunks=(30, 70))
    (tmp_path / "c/1/0").unlink()
    with zarr.config.set({"array.read_missing_chunks": False}), zlane.zarr.enable():
        for read in zlane.zarr.read, zarr.Array.__getitem__:
            np.testing.assert_array_equal(read(reopen(tmp_path), 0), VALUES[0])
            with pytest.raises(zarr.errors.ChunkNotFoundError, match="c/1/0"):
                read(reopen(tmp_path), ...)


DAMAGE = {
    Status.TRUNCATED: lambda chunk: chunk[:-2],
    Status.NOT_ZSTANDARD: lambda chunk: b"junk" + chunk,
    Status.OUTPUT_TOO_SMALL: lambda _: compress(bytes(4 << 20), sized=False),
}


@pytest.mark.parametrize("status", DAMAGE)
def test_a_damaged_chunk_is_named(device, reopen, tmp_path, status):
    zarr.create_array(tmp_path, data=VALUES, chunks=(30, 70))
    (tmp_path / "c/1/0").write_bytes(DAMAGE[status]((tmp_path / "c/1/0").read_bytes()))
    with zlane.zarr.enable(device=device):
        array = reopen(tmp_path)
    assert_same(zlane.zarr.read(array, 29, device=device), VALUES[29])
    for read in lambda: zlane.zarr.read(array, device=device), lambda: array[...]:
        with pytest.raises(zlane.DecodeError, match="chunk 'c/1/0'") as caught:
            read()
        assert caught.value.status == status


def with_entry(shard, start, size):
    """The first entry of the index replaced, under a checksum that is right."""
    index = np.array([start, size], "<u8").tobytes() + shard[-84:-4]
    return shard[:-100] + bytes(numcodecs.CRC32C().encode(index))


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda shard: shard[:-9] + bytes([shard[-9] ^ 1]) + shard[-8:], "its crc32c is wrong"),
        (lambda shard: shard[:50], "it has 50 bytes, and its index alone needs 100"),
        (lambda shard: b"", "it has 0 bytes"),
        (lambda shard: b"junk" + shard[4:], r"chunk \(3, 0\), in shard"),
        (lambda shard: with_entry(shard, 0, 1 << 20), r"chunk \(3, 0\), in shard .* truncated"),
        (lambda shard: with_entry(shard, 1 << 30, 9), r"chunk \(3, 0\), in shard .* truncated"),
        (lambda shard: with_entry(shard, 0, 2**64 - 1), "no chunk can have"),
        (lambda shard: with_entry(shard, 2**63, 2**63), "no chunk can have"),
        (lambda shard: with_entry(shard, 0, 2**60), "no chunk can have"),
    ],
    ids=range(9),
)
def test_a_damaged_shard_is_named(reopen, tmp_path, damage, message):
    zarr.create_array(tmp_path, data=VALUES, **SHARDED)
    (tmp_path / "c/1/0").write_bytes(damage((tmp_path / "c/1/0").read_bytes()))
    assert_same(zlane.zarr.read(reopen(tmp_path), 29, device="cpu"), VALUES[29])
    with pytest.raises(zlane.DecodeError, match=message) as caught:
        zlane.zarr.read(reopen(tmp_path), device="cpu")
    assert "shard 'c/1/0'" in str(caught.value)


def test_a_file_that_cannot_be_read_is_not_a_missing_chunk(tmp_path):
    array = zarr.create_array(tmp_path, data=VALUES, chunks=(30, 70))
    (chunk := tmp_path / "c/1/0").unlink()
    chunk.symlink_to(chunk)
    with pytest.raises(OSError, match=r"chunk 'c/1/0'.*symbolic links"):
        zlane.zarr.read(array, device="cpu")


class Noting(MemoryStore):
    requests = ()
    error = None

    async def get(self, key, prototype=None, byte_range=None):
        if self.error:
            raise self.error
        found = await super().get(key, prototype, byte_range)
        self.requests = (*self.requests, (key, found and len(found)))
        return found


def test_only_the_needed_ranges_of_a_shard_are_fetched():
    store = Noting()
    array = zarr.create_array(
        store, data=np.arange(1, 129, dtype="u1"), chunks=(8,), shards=(64,), compressors=None
    )
    store.requests = ()
    assert zlane.zarr.read(array, np.s_[70:82], device="cpu").tobytes() == bytes(range(71, 83))
    assert store.requests == (("c/1", 8 * 16 + 4), ("c/1", 24))
    store.error = TimeoutError("the store's own")
    with pytest.raises(TimeoutError, match="the store's own"):
        zlane.zarr.read(array, device="cpu")


@pytest.mark.parametrize("options", [{"chunks": (5, 35)}, {"chunks": (5, 35), "shards": (10, 70)}])
def test_a_large_read_comes_in_batches(reopen, tmp_path, placed, monkeypatch, options):
    monkeypatch.setattr("zlane._zarr_store._LISTED_CHUNKS", 10)
    monkeypatch.setattr("zlane._zarr_store._FETCHED_BYTES", 3 * 5 * 35 * 4)
    zarr.create_array(tmp_path, data=VALUES, **options)
    array = reopen(tmp_path)
    assert_same(zlane.zarr.read(array, device="cpu"), VALUES)
    counts = [count for _, count in placed]
    assert sum(counts) == 24
    assert max(counts) <= (10 if type(array.store) is LocalStore else 3)


def test_batch_size_bounds_the_requests_of_a_batch(placed):
    with zlane.zarr.enable(batch_size=7):
        assert zarr.create_array({}, data=np.ones(20, "u1"), chunks=(1,))[...].sum() == 20
    assert [count for _, count in placed] == [7, 7, 6]


def test_out(device, tmp_path):
    array = zarr.create_array(tmp_path, data=VALUES, chunks=(25, 30))
    room = on(device, bytes(10 * 70 * 4))
    for start, out in enumerate([room, room.view("f4"), room.view("f4").reshape(10, 70)]):
        assert_same(zlane.zarr.read(array, np.s_[start : start + 10], out=out), VALUES[start : start + 10])
        assert room.tobytes() == VALUES[start : start + 10].tobytes()
    for wrong in room[4:], room.view("i4"), room.view("f4").reshape(70, 10):
        with pytest.raises(ValueError, match=r"out is .*, and the selection is float32 of \(10, 70\)"):
            zlane.zarr.read(array, np.s_[:10], out=wrong)


def test_out_on_the_host(tmp_path):
    array = zarr.create_array(tmp_path, data=VALUES, chunks=(25, 30))
    out = np.zeros_like(VALUES)
    assert zlane.zarr.read(array, out=out).device == "cpu"
    np.testing.assert_array_equal(out, VALUES)
    with pytest.raises(ValueError, match="out is strided"):
        zlane.zarr.read(array, out=np.asfortranarray(out))


def test_into_torch_and_cupy(torch, cupy, tmp_path, placed):
    zarr.create_array(tmp_path, data=VALUES, chunks=(25, 30), zarr_format=2, order="F")
    out = torch.zeros(VALUES.shape, device="cuda")
    zlane.zarr.read(zarr.open_array(tmp_path), out=out)
    np.testing.assert_array_equal(out.cpu(), VALUES)
    with zlane.zarr.enable(), zarr.config.enable_gpu():
        np.testing.assert_array_equal(zarr.open_array(tmp_path)[3:].get(), VALUES[3:], strict=True)
    assert placed == [("cuda:0", 9)] * 2


@pytest.mark.parametrize(
    ("selection", "error", "message"),
    [
        (60, IndexError, "index 60 is out of bounds for axis 0, which is 60 long"),
        ((0, -71), IndexError, "out of bounds for axis 1"),
        ((0, 0, 0), IndexError, "3 indices, and the array has 2 dimensions"),
        ((..., ...), IndexError, "only one"),
        (np.s_[::-1], IndexError, "steps must be positive"),
        ([1, 2], TypeError, "selected by a list"),
        (np.array([1]), TypeError, "selected by a ndarray"),
        (True, TypeError, "selected by a bool"),
        (None, TypeError, "selected by a NoneType"),
    ],
)
def test_a_wrong_selection(selection, error, message):
    with pytest.raises(error, match=message):
        zlane.zarr.read(zarr.create_array({}, shape=(60, 70), dtype="f4"), selection)


def test_caps(tmp_path):
    array = zarr.create_array(tmp_path, data=VALUES, chunks=(10, 10))
    assert zlane.zarr.read(array, 0, max_output_size=400, device="cpu").nbytes == 280
    for selection, cap, message in (..., 400, "the selection has 16800 bytes"), (0, 399, "a chunk has 400"):
        with pytest.raises(zlane.DecodeError, match=message):
            zlane.zarr.read(array, selection, max_output_size=cap)
    with zarr.config.set({"codec_pipeline.max_decompressed_nbytes": 399}), pytest.raises(zlane.DecodeError):
        zlane.zarr.read(array)

    metadata = json.loads((tmp_path / "zarr.json").read_text())
    (tmp_path / "zarr.json").write_text(json.dumps(metadata | {"shape": [2**40, 2**40]}))
    assert_same(zlane.zarr.read(zarr.open_array(tmp_path), np.s_[-1, -3:], device="cpu"), np.zeros(3, "f4"))
    with pytest.raises(zlane.DecodeError, match="the selection has"):
        zlane.zarr.read(zarr.open_array(tmp_path), device="cpu")
    with pytest.raises(TypeError, match=r"must be a zarr\.Array, not ndarray"):
        zlane.zarr.read(VALUES)


def test_reads_from_a_programs_own_event_loop(tmp_path, placed):
    zarr.create_array(tmp_path, data=VALUES, **SHARDED)

    async def read_rows():
        array = await zarr.api.asynchronous.open_array(store=tmp_path)
        return await asyncio.gather(*(array.getitem(row) for row in range(0, 60, 7)))

    with zlane.zarr.enable():
        np.testing.assert_array_equal(asyncio.run(read_rows()), VALUES[::7])
    assert len(placed) == 9


@pytest.mark.parametrize("zarr_format", [2, 3])
def test_xarray_and_dask(device, tmp_path, placed, zarr_format):
    pytest.importorskip("dask")
    xarray = pytest.importorskip("xarray")
    blosc = {2: numcodecs.Blosc("zstd"), 3: BloscCodec(cname="zstd")}[zarr_format]
    encoding = {"t": {"chunks": (20, 35), "compressors": [blosc]}}
    xarray.Dataset({"t": (("y", "x"), VALUES)}).to_zarr(tmp_path, zarr_format=zarr_format, encoding=encoding)
    with zlane.zarr.enable(device=device):
        eager, lazy = xarray.open_zarr(tmp_path, chunks=None), xarray.open_zarr(tmp_path, chunks={"y": 40})
    np.testing.assert_array_equal(eager.t.isel(y=slice(25, 45)), VALUES[25:45])
    assert placed == [(device, 4)]
    placed.clear()
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(lazy)).t.compute(), VALUES)
    assert ({name for name, _ in placed}, sum(count for _, count in placed)) == ({device}, 6)
