"""The codec does no harm: to memory, to other arrays, or to a program that has not selected it."""

import asyncio
import os
import subprocess
import sys
import tomllib
from pathlib import Path

import numpy as np
import pytest
import zarr
from zarr.codecs import BytesCodec, Crc32cCodec, GzipCodec, ShardingCodec, ZstdCodec

import zlane
import zlane.zarr
from samples import compress, noise, refuse
from zlane import Status

LIMIT_KEY = "codec_pipeline.max_decompressed_nbytes"


@pytest.fixture
def batches(monkeypatch):
    """Every batch that the codec decodes. It gets all the chunks, as the direct path is closed."""
    monkeypatch.setattr("zlane._zarr_pipeline.DirectRead", refuse)
    seen = []

    def noting(*arguments, **options):
        seen.append(zlane.decompress_batch(*arguments, **options))
        return seen[-1]

    monkeypatch.setattr(zlane.zarr, "decompress_batch", noting)
    return seen


def read_at_once(*paths):
    async def read():
        arrays = [await zarr.api.asynchronous.open_array(store=path) for path in paths]
        return await asyncio.gather(*(array.getitem(...) for array in arrays), return_exceptions=True)

    return asyncio.run(read())


def in_memory(values, **options):
    """Reads from memory take no thread, so those that start together are decoded together."""
    store = {}
    zarr.create_array(store, data=values, **options)
    return store


ODD, WIDE = np.arange(1, 100, dtype="u1"), np.arange(1, 7, dtype="c16")


def test_chunks_of_arrays_that_are_read_at_once_are_aligned(device, batches):
    stores = in_memory(ODD, chunks=(33,)), in_memory(WIDE, chunks=(3,))
    with zlane.zarr.enable(device=device):
        assert [found.tolist() for found in read_at_once(*stores)] == [ODD.tolist(), WIDE.tolist()]
    (batch,) = batches
    assert sorted(batch.sizes) == [33, 33, 33, 48, 48]
    assert not (batch.offsets[:-1] % 16).any()


def test_two_arrays_at_once_into_cupy(cupy):
    stores = in_memory(ODD, chunks=(33,)), in_memory(WIDE, chunks=(3,))
    with zlane.zarr.enable(), zarr.config.enable_gpu():
        assert [found.tolist() for found in read_at_once(*stores)] == [ODD.tolist(), WIDE.tolist()]


CHAINS = {
    "plain": ({}, 40),
    "in a shard": ({"shards": (10,)}, 40),
    "after a checksum": ({"compressors": [Crc32cCodec(), ZstdCodec()]}, 44),
    "after gzip": ({"compressors": [GzipCodec(), ZstdCodec()]}, 80 + 65536),
}


@pytest.mark.parametrize("sized", [True, False])
@pytest.mark.parametrize("chain", CHAINS)
def test_an_oversized_chunk_is_refused_without_being_kept(device, batches, monkeypatch, chain, sized):
    options, limit = CHAINS[chain]
    values = np.arange(10, dtype="i4")
    good = in_memory(values, chunks=(10,), **options)
    bomb = compress(bytes(4 << 20), sized=sized)
    monkeypatch.setattr(ZstdCodec, "_encode_single", encodes_as(bomb))
    bad = in_memory(values, chunks=(10,), **options)
    with zlane.zarr.enable(device=device):
        found, error = read_at_once(good, bad)
    assert found.tolist() == values.tolist()
    assert error.status == Status.OUTPUT_TOO_SMALL
    assert f"more than the {limit} bytes that the array's metadata allows" in str(error)
    assert sum(batch.data.nbytes for batch in batches) < 1000


def encodes_as(frame):
    async def encode(self, chunk, spec):
        return spec.prototype.buffer.from_bytes(frame)

    return encode


def test_a_chunk_has_its_own_limit_in_a_batch_with_larger_ones(batches, monkeypatch):
    larger = in_memory(np.ones(60, "u1"))
    monkeypatch.setattr(ZstdCodec, "_encode_single", encodes_as(compress(bytes(41))))
    bad = in_memory(np.ones(40, "u1"))
    with zlane.zarr.enable():
        found, error = read_at_once(larger, bad)
    assert (len(batches), found.sum()) == (1, 60)
    assert "more than the 40 bytes" in str(error)


@pytest.mark.filterwarnings("ignore:Combining a `sharding_indexed` codec")
def test_a_shard_inside_the_codec_may_be_far_larger_than_its_elements(batches):
    values = np.frombuffer(noise(300), np.uint8)
    shard = ShardingCodec(chunk_shape=(1,), codecs=[BytesCodec(), ZstdCodec()])
    store = in_memory(values, chunks=(300,), serializer=shard, compressors=[ZstdCodec()])
    with zlane.zarr.enable():
        assert zarr.open_array(store)[:].tolist() == values.tolist()
    assert batches[0].data.nbytes > 20 * values.nbytes


@pytest.mark.parametrize("values", [np.array(["long" * 50], np.dtypes.StringDType()), np.ones(200, "u1")])
def test_zarrs_own_limit(values):
    store = in_memory(values)
    with zarr.config.set({"codecs.zstd": "zlane.zarr.ZstdCodec"}):
        array = zarr.open_array(store)
    with zarr.config.set({LIMIT_KEY: 300}):
        assert array[:].tolist() == values.tolist()
    with (
        zarr.config.set({LIMIT_KEY: 199}),
        pytest.raises(zlane.DecodeError, match=f"199 bytes that {LIMIT_KEY}"),
    ):
        array[:]
    with zarr.config.set({LIMIT_KEY: "1 MB"}), pytest.raises(ValueError, match="must be a positive number"):
        array[:]


@pytest.mark.parametrize("shards", [None, (20, 1024)])
def test_a_read_holds_a_bounded_number_of_bytes(batches, monkeypatch, shards):
    monkeypatch.setattr("zlane._zarr_pipeline._LEAST_BUDGET", 40 << 10)
    values = np.ones((80, 1024), "u1")
    store = in_memory(values, chunks=(1, 1024), shards=shards)
    with zlane.zarr.enable():
        assert zarr.open_array(store)[:, 5].sum() == 80
    assert max(batch.data.nbytes for batch in batches) == 40 << 10


def test_on_a_gpu_a_read_holds_as_much_as_it_returns(batches, monkeypatch):
    monkeypatch.setattr("zlane._zarr_pipeline._LEAST_BUDGET", 10 << 10)
    monkeypatch.setattr("zlane._zarr_pipeline._MOST_BUDGET", 60 << 10)
    monkeypatch.setattr(zlane.zarr.ZstdCodec, "_uses_gpu", lambda *_: True)
    store = in_memory(np.ones((80, 1024), "u1"), chunks=(1, 1024))
    for columns, chunks_at_once in (1, 10), (512, 40), (1024, 60):
        batches.clear()
        with zlane.zarr.enable():
            assert zarr.open_array(store)[:, :columns].all()
        assert max(map(len, batches)) == chunks_at_once


def test_batch_size_bounds_the_number_of_chunks(batches):
    store = in_memory(np.ones(40, "u1"), chunks=(1,))
    with zlane.zarr.enable(batch_size=3), zarr.config.set({"async.concurrency": 2}):
        assert zarr.open_array(store)[:].sum() == 40
    assert max(map(len, batches)) == 6
    with pytest.raises(ValueError, match="batch_size is 0"):
        zlane.zarr.enable(batch_size=0)


@pytest.mark.parametrize(
    "options",
    [
        {"compressors": GzipCodec()},
        {"compressors": None, "shards": (4,)},
        {"zarr_format": 2, "compressors": {"id": "blosc", "cname": "lz4"}},
    ],
)
def test_other_arrays_keep_zarrs_pipeline(options):
    store = in_memory(np.arange(8), chunks=(2,), **options)
    before = zarr.open_array(store).async_array.codec_pipeline
    with zlane.zarr.enable():
        array = zarr.open_array(store)
        after = array.async_array.codec_pipeline
        assert (type(after), after.batch_size) == (type(before), before.batch_size)
        assert array[:].tolist() == list(range(8))


def test_a_pipeline_that_the_program_chose_stays():
    with zarr.config.set({"codec_pipeline.path": "another.Pipeline"}), zlane.zarr.enable():
        assert zarr.config.get("codec_pipeline.path") == "another.Pipeline"


def run_installed(folder, program, **environment):
    """Runs a program for which the entry points of pyproject.toml are installed."""
    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text())["project"]
    (info := folder / "zlane-0.dist-info").mkdir()
    (info / "METADATA").write_text("Name: zlane\nVersion: 0\n")
    with (info / "entry_points.txt").open("w") as file:
        for group, points in project["entry-points"].items():
            print(f"[{group}]", *(f"{name} = {value}" for name, value in points.items()), sep="\n", file=file)
    environment["PYTHONPATH"] = os.pathsep.join([str(folder), *sys.path])
    subprocess.run([sys.executable, "-W", "error", "-c", program], env=os.environ | environment, check=True)


def test_the_entry_points_load_with_only_what_every_zarr_has(tmp_path):
    program = """
import importlib.metadata, sys, zarr
for name in [name for name in sys.modules if name.startswith("zarr.")] + ["zarr.buffer", "zarr.abc.buffer"]:
    if name not in ("zarr.codecs", "zarr.registry"):
        sys.modules[name] = None
points = importlib.metadata.distribution("zlane").entry_points
assert sorted(point.load().__name__ for point in points) == ["Pipeline", "ZstdCodec"]
"""
    run_installed(tmp_path, program)


def test_the_environment_selects_the_pipeline_without_an_import(tmp_path):
    program = """
import zarr
zarr.create_array({}, shape=(4,), dtype="i4", compressors=None)[:] = 1
zarr.create_array(store := {}, shape=(4,), dtype="i4")[:] = 1
array = zarr.open_array(store)
assert array[:].sum() == 4
assert type(array.async_array.codec_pipeline).__module__.startswith("zlane")
"""
    keys = {"ZARR_CODECS__ZSTD": "zlane.zarr.ZstdCodec", "ZARR_CODEC_PIPELINE__PATH": "zlane.zarr.Pipeline"}
    run_installed(tmp_path, program, **keys)
