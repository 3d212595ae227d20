"""`zlane.hdf5.read`. h5py and hdf5plugin write every dataset."""

import io

import numpy as np
import pytest

import zlane
from arrays import DTYPES, assert_same, pick, some_selection, some_shapes, some_values
from samples import compress, on
from zlane import Status

h5py = pytest.importorskip("h5py")
hdf5plugin = pytest.importorskip("hdf5plugin")
read = pytest.importorskip("zlane.hdf5").read

VALUES = np.random.default_rng(0).integers(1, 50, (60, 70)).astype(np.float32)
ZSTD = {"chunks": (30, 70), **hdf5plugin.Zstd()}


@pytest.fixture(params=["on disk", "in memory"])
def file(request, tmp_path):
    """The library reads the chunks of the one itself, and h5py those of the other."""
    with h5py.File(tmp_path / "data.h5" if request.param == "on disk" else io.BytesIO(), "w") as opened:
        yield opened


def some_filters(random):
    compressor = pick(
        random,
        [
            hdf5plugin.Zstd(),
            hdf5plugin.Blosc("zstd", pick(random, [1, 5]), pick(random, [0, 1, 2])),
            hdf5plugin.Bitshuffle(pick(random, [0, 8, 200]), "zstd"),
            hdf5plugin.Bitshuffle(pick(random, [0, 16]), "none"),
        ],
    )
    return {**compressor, "shuffle": bool(random.integers(2)), "fletcher32": not random.integers(4)}


@pytest.mark.parametrize("seed", range(3))
def test_any_dataset_and_selection_equal_h5pys(device, file, seed):
    random = np.random.default_rng([seed, *device.encode(), *file.driver.encode()])
    for case in range(10):
        shape, chunks = some_shapes(random, least_dimensions=1)
        dtype = np.dtype(pick(random, DTYPES))
        filters = some_filters(random)
        fill = {"fillvalue": np.array(pick(random, [0, 77])).astype(dtype)} if dtype.kind in "iuf" else {}
        dataset = file.create_dataset(str(case), shape, dtype, chunks=chunks, **fill, **filters)
        part = tuple(slice(pick(random, [0, 0, length // 2]), None) for length in shape)
        dataset[part] = some_values(random, shape, dtype)[part]
        for selection in ..., some_selection(random, shape), some_selection(random, shape):
            note = f"{shape} {chunks} {dtype} {filters} [{selection}]"
            assert_same(read(dataset, selection, device=device), dataset[selection], note)


def test_other_peoples_files(device, test_data):
    datasets = []
    for path in sorted((test_data / "containers" / "hdf5").iterdir()):
        h5py.File(path).visititems(lambda _, node: datasets.append(node) if hasattr(node, "dtype") else None)
    refused = 0
    for dataset in datasets:
        if dataset._filters.get("32008", ())[4:5] == (2,):
            with pytest.raises(ValueError, match="'bitshuffle' with lz4 inside"):
                read(dataset, device=device)
            refused += 1
        else:
            assert_same(read(dataset, device=device), dataset[...], f"{dataset.file} {dataset.name}")
    assert (len(datasets), refused) == (67, 21)


def test_chunks_that_skip_a_filter(device, file):
    dataset = file.create_dataset("a", (3, 70), "f4", chunks=(1, 70), shuffle=True, **hdf5plugin.Zstd())
    shuffled = VALUES[2].view("u1").reshape(-1, 4).T.tobytes()
    for row, (stored, mask) in enumerate([(VALUES[0].tobytes(), 3), (compress(VALUES[1]), 1), (shuffled, 2)]):
        dataset.id.write_direct_chunk((row, 0), stored, mask)
    assert_same(read(dataset, device=device), VALUES[:3])


@pytest.mark.parametrize("options", [{}, {"chunks": (7, 9)}, {"shuffle": True}], ids=str)
def test_a_dataset_with_nothing_to_decode(device, file, options):
    dataset = file.create_dataset("a", data=VALUES.astype(">f4"), **options)
    assert_same(read(dataset, np.s_[5:50:4, 3], device=device), VALUES[5:50:4, 3])
    assert_same(read(file.create_dataset("one", data=7.5), device=device), np.float64(7.5))


def test_records(file):
    values = np.array([(1, 2.5), (3, 4.5), (5, 6.5)], [("a", ">i2"), ("b", "<f8")])
    dataset = file.create_dataset("a", (7,), values.dtype, chunks=(2,), **hdf5plugin.Zstd())
    dataset[:3] = values
    assert_same(read(dataset, device="cpu"), dataset[...])


def test_what_cannot_be_decoded_is_named(file):
    narrow = h5py.h5t.STD_I16LE.copy()
    narrow.set_precision(12)
    narrow.commit(file.id, b"narrow")
    for number, (options, named) in enumerate(
        [
            ({"compression": "gzip"}, "filter 1, 'deflate'"),
            (hdf5plugin.Blosc("lz4"), "'blosc' with lz4 inside"),
            (hdf5plugin.Bitshuffle(), "'bitshuffle' with lz4 inside"),
            ({"dtype": h5py.string_dtype()}, "the type object"),
            ({"dtype": file["narrow"], **hdf5plugin.Zstd()}, "HDF5 has to convert it"),
        ]
    ):
        with pytest.raises(ValueError, match=f"zlane cannot decode .*{named}"):
            read(file.create_dataset(str(number), (9,), **{"dtype": "i4", **options}))
    with pytest.raises(ValueError, match=r"h5py\.Empty"):
        read(file.create_dataset("empty", dtype="f4"))
    with pytest.raises(TypeError, match=r"must be an h5py\.Dataset, not File"):
        read(file)


@pytest.mark.parametrize(
    ("stored", "status"),
    [(compress(VALUES[30:])[:-2], Status.TRUNCATED), (compress(bytes(4 << 20)), Status.OUTPUT_TOO_SMALL)],
    ids=["cut", "oversized"],
)
def test_a_damaged_chunk_is_named(device, file, stored, status):
    dataset = file.create_dataset("a", data=VALUES, **ZSTD)
    dataset.id.write_direct_chunk((30, 0), stored)
    assert_same(read(dataset, 29, device=device), VALUES[29])
    with pytest.raises(zlane.DecodeError, match=r"the chunk of '/a' at \(30, 0\)") as caught:
        read(dataset, device=device)
    assert caught.value.status == status


def test_a_name_that_has_come_to_mean_another_file(tmp_path, monkeypatch):
    for folder, values in ("first", VALUES), ("second", VALUES + 1):
        (tmp_path / folder).mkdir()
        with h5py.File(tmp_path / folder / "data.h5", "w") as file:
            file.create_dataset("a", data=values, **ZSTD)
    monkeypatch.chdir(tmp_path / "first")
    with h5py.File("data.h5") as file:
        for folder in tmp_path / "second", tmp_path:
            monkeypatch.chdir(folder)
            assert_same(read(file["a"], device="cpu"), VALUES)


def test_a_user_block(tmp_path):
    with h5py.File(tmp_path / "data.h5", "w", userblock_size=1024) as file:
        assert_same(read(file.create_dataset("a", data=VALUES, **ZSTD), device="cpu"), VALUES)


def test_a_small_selection_does_not_list_a_large_dataset(tmp_path, monkeypatch):
    with h5py.File(tmp_path / "data.h5", "w") as file:
        dataset = file.create_dataset("a", data=VALUES, chunks=(2, 7), **hdf5plugin.Zstd())
        monkeypatch.setattr("zlane.hdf5._BATCH_CHUNKS", 3)
        with monkeypatch.context() as patch:
            patch.setattr("zlane.hdf5._list_chunks", None)
            assert_same(read(dataset, 9, device="cpu"), VALUES[9])
        monkeypatch.setattr("zlane.hdf5._fetch_chunks", None)
        assert_same(read(dataset, device="cpu"), VALUES)


def test_out_and_the_cap(device, file):
    dataset = file.create_dataset("a", data=VALUES, **ZSTD)
    out = on(device, bytes(VALUES.nbytes)).view("f4").reshape(60, 70)
    read(dataset, out=out)
    assert_same(out, VALUES)
    with pytest.raises(zlane.DecodeError, match="a chunk has 8400 bytes, and max_output_size is 1000"):
        read(dataset, 0, max_output_size=1000)
