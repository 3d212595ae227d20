"""Times the way from the user's bytes to a PyTorch CUDA tensor, and prints a Markdown table.

Needs PyTorch and zstandard. Files are in the page cache, frames have checksums, and options are the defaults.
Every output is compared with the content.
"""

import argparse
import dataclasses
import functools
import itertools
import json
import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import torch
import zstandard
from numpy.typing import NDArray

import zlane

KIB, MIB, GIB = 1 << 10, 1 << 20, 1 << 30
CORES = os.cpu_count() or 1
Content = NDArray[np.uint8]


@dataclasses.dataclass
class Job:
    name: str
    content: Content
    load: Callable[..., Any]
    """zlane's call, which takes `device=`."""
    pieces: Sequence[Path | bytes]
    """The compressed input, as the CPU route's threads share it out. Each has as much content."""
    native: list[str]
    """The arguments of zlane-bench-loading."""
    on_vulkan: bool = False


def read_general(corpus: str) -> Content:
    """The set `general`, repeated to 1 GiB."""
    files = sorted(path for path in Path(corpus, "general").rglob("*") if path.is_file())
    return np.resize(np.frombuffer(b"".join(path.read_bytes() for path in files), np.uint8), GIB)


def compress(content: Content, frame_bytes: int) -> list[bytes]:
    def one(start: int) -> bytes:
        compressor = zstandard.ZstdCompressor(
            write_checksum=True, threads=-1 if frame_bytes > 16 * MIB else 0
        )
        return compressor.compress(content[start : start + frame_bytes].data)

    with ThreadPoolExecutor(CORES) as threads:
        return list(threads.map(one, range(0, len(content), frame_bytes)))


def write(folder: Path, name: str, files: list[bytes]) -> list[Path]:
    paths = [folder / f"{name}-{index}.zst" for index in range(len(files))]
    for path, data in zip(paths, files, strict=True):
        path.write_bytes(data)
    return paths


def make_jobs(general: Content, folder: Path) -> Iterator[Job]:
    def batch(*arguments: Any, **options: Any) -> Any:
        return zlane.decompress_batch(*arguments, **options).data

    values = 0.02 * torch.randn(256 * MIB, device="cuda", generator=torch.Generator("cuda").manual_seed(1))
    weights = values.to(torch.bfloat16).view(torch.uint8).cpu().numpy()
    for name, content in ("file", general), ("small-file", general[: 32 * MIB]), ("weights", weights):
        (path,) = write(folder, name, compress(content, len(content)))
        load = functools.partial(zlane.decompress, path)
        yield Job(name, content, load, [path], [str(path)], on_vulkan=name == "file")
        if name == "file":
            load = functools.partial(load, verify=False)
            yield Job("file, verify=False", content, load, [path], ["--no-verify", str(path)])

    frames = compress(general, 64 * KIB)
    joined, offsets = b"".join(frames), np.cumsum([0, *map(len, frames)])
    runs = [joined[start:stop] for start, stop in itertools.pairwise(offsets[::64])]
    native = ["--in-memory", str(*write(folder, "frames", [joined]))]
    pinned = torch.frombuffer(bytearray(joined), dtype=torch.uint8).pin_memory()
    yield Job("bytes", general, functools.partial(batch, joined, offsets), runs, native, on_vulkan=True)
    yield Job("list", general, functools.partial(batch, frames), runs, [])
    yield Job("pinned", general, functools.partial(batch, pinned, offsets, device="cuda"), runs, [])

    for name, size in ("large-files", 16 * MIB), ("small-files", 256 * KIB):
        paths = write(folder, name, compress(general, size))
        yield Job(name, general, functools.partial(batch, paths), paths, list(map(str, paths)))


def median_seconds(work: Callable[[], Any], content: Content, runs: int, warm_up: int) -> float:
    """Until the result is complete. Each is checked, and then poisoned for the next use of its memory."""
    expected = torch.from_numpy(content).cuda()
    times = []
    for run in range(warm_up + runs):
        torch.cuda.synchronize()
        start = time.perf_counter()
        result = work()
        torch.cuda.synchronize()
        times.append(time.perf_counter() - start)
        if isinstance(result, zlane.Array):  # On Vulkan, where only a slow copy can be checked.
            result = (
                torch.from_numpy(result.numpy()).cuda()
                if run in (0, warm_up + runs - 1)
                else expected.clone()
            )
        if not torch.equal(result, expected):
            raise RuntimeError("wrong bytes")
        result.fill_(0xA7)
        del result
    return statistics.median(times[warm_up:])


def time_cpu_route(job: Job) -> float:
    """python-zstandard on all cores, into one reused pinned buffer, with the uploads overlapped."""
    pinned = torch.empty(len(job.content), dtype=torch.uint8).pin_memory()
    host, target = pinned.numpy(), torch.empty_like(pinned, device="cuda")
    piece_bytes = len(job.content) // len(job.pieces)
    per_task, step = max(4 * MIB // piece_bytes, 1), min(piece_bytes, 8 * MIB)

    def decode(first: int) -> None:
        decompressor = zstandard.ZstdDecompressor()
        uploaded, stop = first * piece_bytes, (first + per_task) * piece_bytes
        for index in range(first, first + per_task):
            piece = job.pieces[index]
            source = piece if isinstance(piece, bytes) else piece.open("rb", buffering=0)
            with decompressor.stream_reader(source, MIB, read_across_frames=True) as reader:
                for at in range(index * piece_bytes, (index + 1) * piece_bytes, step):
                    reader.readinto(host[at : at + step])
                    if at + step == stop or at + step - uploaded >= 4 * MIB:
                        target[uploaded : at + step].copy_(pinned[uploaded : at + step], non_blocking=True)
                        uploaded = at + step

    with ThreadPoolExecutor(CORES) as threads:

        def work() -> torch.Tensor:
            list(threads.map(decode, range(0, len(job.pieces), per_task)))
            return target

        return median_seconds(work, job.content, runs=3, warm_up=1)


def time_job(job: Job, program: str, alone: bool) -> None:
    def row(name: str, seconds: float, native: dict[str, float]) -> None:
        others = [cpu, native.get("libzstd"), native.get("floor"), native.get("zlane"), seconds]
        cells = [f"{value * 1e3:,.1f}" if value else "" for value in others]
        print("|", " | ".join([name, *cells, f"{cpu / seconds:.1f}"]), "|", flush=True)

    def natively(*arguments: str) -> dict[str, float]:
        if alone or not job.native:
            return {}
        done = subprocess.run(
            [program, "--runs", "5", *arguments, *job.native], check=True, stdout=subprocess.PIPE
        )
        return dict(json.loads(done.stdout))

    cpu = 0.0 if alone else time_cpu_route(job)
    seconds = median_seconds(lambda: torch.from_dlpack(job.load()), job.content, runs=11, warm_up=3)
    row(f"`{job.name}`", seconds, natively("--device", "cuda"))
    if job.on_vulkan:
        seconds = median_seconds(lambda: job.load(device="vulkan"), job.content, runs=11, warm_up=3)
        row("… through Vulkan", seconds, natively("--device", "vulkan"))


def time_prefetch(general: Content) -> None:
    """Each load follows one whose result was shared and dropped, as a data loader's batches are."""
    frames = compress(general[: 64 * MIB], 64 * KIB)
    data, offsets = b"".join(frames), np.cumsum([0, *map(len, frames)])
    side, step = torch.cuda.Stream(), torch.cuda.Stream()
    for name, cycles in ("on an idle GPU", 0), ("beside a 100 ms kernel", 200_000_000):
        times = []
        for _ in range(6):
            torch.cuda.synchronize()
            with torch.cuda.stream(step):
                torch.cuda._sleep(cycles)
            for _ in range(4):
                start = time.perf_counter()
                torch.from_dlpack(zlane.decompress_batch(data, offsets, stream=side).data)
                times.append(time.perf_counter() - start)
        median, worst = statistics.median(times[4:]) * 1e3, max(times[4:]) * 1e3
        print(f"prefetch of 64 MiB {name}: {median:.2f} ms, and at worst {worst:.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpus", required=True, help="as for zlane-bench")
    parser.add_argument("--program", default="zlane-bench-loading", help="that program")
    parser.add_argument("--scratch", help="a folder for 2 GiB of files")
    parser.add_argument("--alone", action="store_true", help="time only the Python package")
    arguments = parser.parse_args()

    general = read_general(arguments.corpus)
    print(f"{zlane.devices()[0].name}, {CORES} cores. Times are in ms.\n")
    print("| Job | CPU route | libzstd | Floor | zlane, C++ | zlane, Python | CPU route ÷ Python |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory(dir=arguments.scratch) as folder:
        for job in make_jobs(general, Path(folder)):
            time_job(job, arguments.program, arguments.alone)
    print()
    time_prefetch(general)


if __name__ == "__main__":
    main()
