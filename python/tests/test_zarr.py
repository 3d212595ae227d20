"""The codec, which Zarr calls for each chunk of a read that cannot take the direct path."""

import asyncio
import pickle

import numpy as np
import pytest
import zarr

import zlane
import zlane._zarr_pipeline
import zlane.zarr
from samples import refuse
from zlane import Status

VALUES = np.random.default_rng(0).integers(0, 50, (60, 70)).astype(np.float32)
LAYOUTS = {"chunks": {"chunks": (8, 16)}, "shards": {"chunks": (8, 16), "shards": (32, 32)}}


@pytest.fixture(params=LAYOUTS)
def store(request, tmp_path):
    """Written by Zarr's own codec."""
    zarr.create_array(tmp_path, data=VALUES, **LAYOUTS[request.param])
    return tmp_path


def count_batches():
    """From now on, notes the device and the length of every batch that the codec decodes in this process."""

    def counting(*arguments, **options):
        batch = zlane.decompress_batch(*arguments, **options)
        counting.batches.append((batch.data.device, len(batch)))
        return batch

    counting.batches = []
    zlane.zarr.decompress_batch = counting
    zlane._zarr_pipeline.DirectRead = refuse


def counted_batches():
    return zlane.zarr.decompress_batch.batches


@pytest.fixture
def batches():
    count_batches()
    yield counted_batches()
    zlane.zarr.decompress_batch = zlane.decompress_batch
    zlane._zarr_pipeline.DirectRead = zlane._zarr_direct.DirectRead


def chunks_in(batches):
    return sum(length for _, length in batches)


def test_an_existing_store_is_read_in_batches(device, store, batches):
    with zlane.zarr.enable(device=device):
        array = zarr.open_array(store)
        np.testing.assert_array_equal(array[:], VALUES, strict=True)
        assert chunks_in(batches) == 8 * 5
        assert {name for name, _ in batches} == {device}
        assert max(length for _, length in batches) >= 8
        np.testing.assert_array_equal(array[5:41:3, 17], VALUES[5:41:3, 17])


def test_the_configuration_key_alone_is_enough(store, batches):
    np.testing.assert_array_equal(zarr.open_array(store)[:], VALUES)
    assert batches == []
    with zarr.config.set({"codecs.zstd": "zlane.zarr.ZstdCodec"}):
        np.testing.assert_array_equal(zarr.open_array(store)[:], VALUES)
    assert len(batches) < chunks_in(batches) == 8 * 5


def test_what_is_written_is_an_ordinary_store(store, batches):
    metadata = (store / "zarr.json").read_text()
    expected = VALUES.copy()
    expected[3:20, 5:40] = 0  # Empties a chunk, and changes parts of others.
    with zlane.zarr.enable():
        array = zarr.open_array(store)
        array[3:20, 5:40] = 0
        array.update_attributes({})
        assert batches
        np.testing.assert_array_equal(array[:], expected)
    np.testing.assert_array_equal(zarr.open_array(store)[:], expected)
    assert (store / "zarr.json").read_text() == metadata


@pytest.mark.parametrize(
    ("values", "options"),
    [
        (np.array(["a", "", "long" * 9] * 7, np.dtypes.StringDType()), {}),
        (np.arange(21), {"compressors": [zarr.codecs.Crc32cCodec(), zarr.codecs.ZstdCodec(checksum=True)]}),
    ],
    ids=["strings", "crc32c"],
)
def test_chunks_whose_size_the_metadata_does_not_give(tmp_path, batches, values, options):
    zarr.create_array(tmp_path, data=values, chunks=(4,), **options)
    with zlane.zarr.enable():
        assert zarr.open_array(tmp_path)[:].tolist() == values.tolist()
    assert chunks_in(batches) == 6


def test_a_damaged_chunk_fails_only_the_reads_that_need_it(tmp_path, batches):
    zarr.create_array(tmp_path, data=VALUES, chunks=(30, 70))
    damaged = tmp_path / "c" / "1" / "0"
    damaged.write_bytes(damaged.read_bytes()[:-2])

    async def read_both():
        array = await zarr.api.asynchronous.open_array(store=tmp_path)
        return await asyncio.gather(array.getitem(0), array.getitem(59), return_exceptions=True)

    with zlane.zarr.enable():
        good, bad = asyncio.run(read_both())
    np.testing.assert_array_equal(good, VALUES[0])
    assert (type(bad), bad.status) == (zlane.DecodeError, Status.TRUNCATED)


def test_a_device_that_cannot_be_opened(store):
    with zlane.zarr.enable(device="cuda:99"), pytest.raises(zlane.DeviceError, match="cuda:99"):
        zarr.open_array(store)[:]


def test_the_codec_pickles_with_its_device(device, tmp_path, batches):
    zarr.create_array(tmp_path, data=VALUES, **LAYOUTS["chunks"])
    with zlane.zarr.enable(device=device):
        pickled = pickle.dumps(zarr.open_array(tmp_path))
    np.testing.assert_array_equal(pickle.loads(pickled)[:], VALUES)
    assert batches == [(device, 8 * 5)]


def test_dask_spreads_a_read_over_workers(tmp_path):
    distributed = pytest.importorskip("distributed")
    dask_array = pytest.importorskip("dask.array")

    def read(layout):
        zarr.create_array(tmp_path / layout, data=VALUES, **LAYOUTS[layout])
        client.run(count_batches)
        with zlane.zarr.enable():
            lazy = dask_array.from_zarr(
                zarr.open_array(tmp_path / layout), chunks=(32, 70), inline_array=True
            )
            halves = [
                client.compute(half, workers=name) for half, name in zip(lazy.blocks, names, strict=True)
            ]
            np.testing.assert_array_equal(np.concatenate(client.gather(halves)), VALUES)
        return [chunks_in(batches) for batches in client.run(counted_batches).values()]

    options = {"n_workers": 2, "threads_per_worker": 2, "host": "127.0.0.1", "dashboard_address": None}
    with distributed.LocalCluster(**options) as cluster, distributed.Client(cluster) as client:
        names = list(client.nthreads())
        assert read("chunks") == [20, 20]
        client.run(zlane.zarr.enable)  # A shard looks its inner codecs up again when it is unpickled.
        assert read("shards") == [20, 20]


def test_stores_of_another_implementation(device, test_data, batches):
    path = test_data / "zarr" / "v3_zarr_python" / "array_zstd.zarr"
    expected = zarr.open_array(path, mode="r")[:]
    with zlane.zarr.enable(device=device):
        np.testing.assert_array_equal(zarr.open_array(path, mode="r")[:], expected, strict=True)
    assert batches == [(device, 4)]

    # Format 2 does not use this codec, but its chunks are frames all the same.
    path = test_data / "zarr" / "v2" / "array_zstd_C.zarr"
    batch = zlane.decompress_batch([chunk.read_bytes() for chunk in sorted(path.glob("?.?"))], device=device)
    found = batch.data.view("<f4").numpy().reshape(2, 2, 5, 5).transpose(0, 2, 1, 3).reshape(10, 10)
    np.testing.assert_array_equal(found, zarr.open_array(path, mode="r")[:])


def test_into_cupy(cupy, cuda, store, batches):
    with zlane.zarr.enable(), zarr.config.enable_gpu():
        array = zarr.open_array(store)
        found = array[:]
        assert isinstance(found, cupy.ndarray)
        np.testing.assert_array_equal(found.get(), VALUES, strict=True)
        assert ({name for name, _ in batches}, chunks_in(batches)) == ({cuda}, 8 * 5)
        np.testing.assert_array_equal(array[3:20, 5:40].get(), VALUES[3:20, 5:40])


def test_writing_from_cupy(cupy, tmp_path):
    zarr.create_array(tmp_path, data=VALUES, **LAYOUTS["chunks"])
    with zlane.zarr.enable(), zarr.config.enable_gpu():
        zarr.open_array(tmp_path)[3:20] = cupy.asarray(VALUES[3:20] + 1)
    assert np.array_equal(
        zarr.open_array(tmp_path)[:] - VALUES, np.isin(np.indices(VALUES.shape)[0], range(3, 20))
    )
