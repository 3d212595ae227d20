"""Times the way from a chunked array on disk to a PyTorch CUDA tensor, and prints a Markdown table.

Needs PyTorch, CuPy, Zarr, TensorStore, h5py, hdf5plugin and zstandard. Each array has 1 GiB in chunks of
1 MiB, in the page cache. Every output is compared with the content.
"""

import argparse
import contextlib
import os
import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import h5py
import hdf5plugin
import numcodecs
import numpy as np
import tensorstore
import torch
import zarr
import zstandard
from loading import CORES, GIB, MIB, Content, median_seconds, read_general

import zlane.hdf5
import zlane.zarr

CHUNKS = GIB // MIB
SHAPE, CHUNK_SHAPE = (GIB // 4,), (MIB // 4,)
ZARR_ARRAYS: dict[str, dict[str, Any]] = {
    "Zarr's default codec": {},
    "… in shards of 128 MiB": {"shards": (128 * MIB // 4,)},
    "Blosc with a bit shuffle": {"compressors": zarr.codecs.BloscCodec(cname="zstd", shuffle="bitshuffle")},
}

Place = tuple[Path, int, int]
"""A chunk's file, and its offset and size there."""


class CpuRoutes:
    """Each decodes on all cores into one reused pinned buffer, and uploads it."""

    def __init__(self, content: Content) -> None:
        self._content = content
        self._pinned = torch.empty(GIB, dtype=torch.uint8).pin_memory()
        self._target = torch.empty_like(self._pinned, device="cuda")

    def time_threads(self, find_chunks: Callable[[], list[Place]], is_blosc: bool = False) -> float:
        """Written by hand for this one layout, with the uploads overlapped."""
        host, per_task = self._pinned.numpy(), 4

        def decode(first: int, places: list[Place]) -> None:
            decompressor, blosc = zstandard.ZstdDecompressor(), numcodecs.Blosc()
            for index in range(first, first + per_task):
                path, offset, size = places[index]
                with path.open("rb", buffering=0) as file:
                    stored = os.pread(file.fileno(), size, offset)
                if is_blosc:
                    blosc.decode(stored, host[index * MIB : (index + 1) * MIB])
                else:
                    decompressor.stream_reader(stored).readinto(host[index * MIB : (index + 1) * MIB])
            part = slice(first * MIB, (first + per_task) * MIB)
            self._target[part].copy_(self._pinned[part], non_blocking=True)

        with ThreadPoolExecutor(CORES) as threads:

            def work() -> torch.Tensor:
                places = find_chunks()
                list(threads.map(lambda first: decode(first, places), range(0, CHUNKS, per_task)))
                return self._target

            return median_seconds(work, self._content, runs=5, warm_up=1)

    def time_tensorstore(self, folder: Path) -> float:
        source = tensorstore.open({"driver": "zarr3", "kvstore": f"file://{folder}"}).result()
        host = tensorstore.array(self._pinned.numpy().view("u4"), copy=False, write=True)

        def work() -> torch.Tensor:
            host.write(source).result()
            return self._target.copy_(self._pinned, non_blocking=True)

        return median_seconds(work, self._content, runs=5, warm_up=1)


def find_zarr_chunks(folder: Path) -> list[Place]:
    paths = sorted((folder / "c").iterdir(), key=lambda path: int(path.name))
    if len(paths) == CHUNKS:
        return [(path, 0, path.stat().st_size) for path in paths]
    places, index_bytes = [], 16 * CHUNKS // len(paths)
    for path in paths:
        index = np.fromfile(path, "<u8", index_bytes // 8, offset=path.stat().st_size - index_bytes - 4)
        places += [(path, offset, size) for offset, size in index.reshape(-1, 2).tolist()]
    return places


def time_to_tensor(read: Callable[[], Any], content: Content, runs: int = 11) -> float:
    return median_seconds(lambda: torch.from_dlpack(read().view("u1")), content, runs=runs, warm_up=2)


def print_row(name: str, peers: list[float | None], ours: list[float | None]) -> None:
    best = min(filter(None, peers))
    cells = [f"{seconds * 1e3:,.1f}" if seconds else "" for seconds in [*peers, *ours]]
    ratios = [f"{best / seconds:.1f}" if seconds else "" for seconds in ours]
    print("|", " | ".join([name, *cells, *ratios]), "|", flush=True)


def time_zarr(name: str, folder: Path, content: Content, cpu: CpuRoutes) -> None:
    options = ZARR_ARRAYS[name]
    array = zarr.create_array(folder, data=content.view("u4"), chunks=CHUNK_SHAPE, **options)

    def time_indexing(codecs: Callable[[], Any], runs: int) -> float:
        with codecs(), zarr.config.enable_gpu():
            opened = zarr.open_array(folder)
            return time_to_tensor(lambda: opened[...], content, runs)

    threads = cpu.time_threads(lambda: find_zarr_chunks(folder), is_blosc="compressors" in options)
    peers = [time_indexing(contextlib.nullcontext, runs=1), cpu.time_tensorstore(folder), threads]
    ours = [
        time_to_tensor(lambda: zlane.zarr.read(array), content),
        time_indexing(zlane.zarr.enable, runs=11),
    ]
    print_row(name, [*peers], [*ours])


def time_hdf5(path: Path, content: Content, cpu: CpuRoutes) -> None:
    with h5py.File(path, "w") as file:
        dataset = file.create_dataset("data", SHAPE, "u4", chunks=CHUNK_SHAPE, **hdf5plugin.Zstd())
        with ThreadPoolExecutor(CORES) as threads:  # The filter would compress on one core.
            for index, frame in enumerate(threads.map(zstandard.compress, content.reshape(CHUNKS, MIB))):
                dataset.id.write_direct_chunk((index * CHUNK_SHAPE[0],), frame)
    with h5py.File(path) as file:
        dataset = file["data"]

        def find_chunks() -> list[Place]:
            places: list[Place] = []
            dataset.id.chunk_iter(lambda chunk: places.append((path, chunk.byte_offset, chunk.size)))
            return places

        stock = median_seconds(
            lambda: torch.from_numpy(dataset[...].view("u1")).cuda(), content, 1, warm_up=0
        )
        ours = time_to_tensor(lambda: zlane.hdf5.read(dataset), content)
        print_row("HDF5 with the zstd filter", [stock, None, cpu.time_threads(find_chunks)], [ours, None])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpus", required=True, help="as for zlane-bench")
    parser.add_argument("--scratch", help="a folder for 1 GiB of files")
    arguments = parser.parse_args()

    content = read_general(arguments.corpus)
    cpu = CpuRoutes(content)
    print(f"{zlane.devices()[0].name}, {CORES} cores, Zarr {zarr.__version__}. Times are in ms.\n")
    print("| Array | Zarr or h5py | TensorStore | Threads | `read` | `array[...]` ", end="")
    print("| Best CPU ÷ `read` | Best CPU ÷ `array[...]` |\n|---" + "|--:" * 7 + "|")
    for name in ZARR_ARRAYS:
        with tempfile.TemporaryDirectory(dir=arguments.scratch) as folder:
            time_zarr(name, Path(folder), content, cpu)
    with tempfile.TemporaryDirectory(dir=arguments.scratch) as folder:
        time_hdf5(Path(folder, "data.h5"), content, cpu)


if __name__ == "__main__":
    main()
