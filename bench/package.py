"""Times the package on a CUDA GPU: `decompress_batch` beside zlane-bench.

Needs CuPy and zstandard. Every output is compared with the content.
"""

import argparse
import json
import statistics
import subprocess
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import cupy
import numpy as np
import zstandard
from numpy.typing import NDArray

import zlane

TOTAL_BYTES = 1 << 30
FRAME_BYTES = 64 << 10


def median_seconds(work: Callable[[], object], expected: cupy.ndarray, runs: int, warm_up: int) -> float:
    """By the host's clock, until the result is complete. Each is checked, then poisoned for its next use."""
    times = []
    for _ in range(warm_up + runs):
        cupy.cuda.Device().synchronize()
        start = time.perf_counter()
        result = work()
        if not isinstance(result, zlane.Array):  # Which is complete when it is returned.
            cupy.cuda.Device().synchronize()
        times.append(time.perf_counter() - start)
        result = cupy.from_dlpack(result)
        if not cupy.array_equal(result, expected):
            raise RuntimeError("wrong bytes")
        result.fill(0xA7)
        del result
    return statistics.median(times[warm_up:])


def report(name: str, seconds: float, baseline: float) -> None:
    speed = TOTAL_BYTES / seconds / 1e9
    print(f"  {name:<36}{seconds * 1e3:9.2f} ms{speed:8.1f} GB/s{seconds / baseline:8.3f}x")


def time_batch(pieces: NDArray[np.uint8], expected: cupy.ndarray, bench: str, corpus: str) -> None:
    command = [bench, "--corpus", corpus, "--only", "general-64k", "--device", "cuda", "--json"]
    command += ["--without", "stream,nvcomp,libzstd"]
    rows = json.loads(subprocess.run(command, check=True, capture_output=True).stdout)["rows"]
    results = next(row for row in rows if row["workload"] == "general-64k")["results"]
    baseline = next(result["seconds"] for name, result in results.items() if name.startswith("cuda"))

    distinct = [zstandard.compress(piece, 3) for piece in pieces]
    frames = [distinct[i % len(distinct)] for i in range(TOTAL_BYTES // FRAME_BYTES)]
    offsets = np.cumsum([0, *map(len, frames)])
    on_gpu = cupy.frombuffer(b"".join(frames), np.uint8)

    print("general-64k")
    report("C++, by the GPU's clock", baseline, baseline)
    for name, data, options in [
        ("decompress_batch", on_gpu, {}),
        ("... on a side stream", on_gpu, {"stream": cupy.cuda.Stream(non_blocking=True)}),
        ("... with out", on_gpu, {"out": cupy.empty_like(expected)}),
    ]:

        def work(data: object = data, options: Any = options) -> zlane.Array:
            batch: zlane.Batch = zlane.decompress_batch(data, offsets, **options)
            return batch.data

        report(name, median_seconds(work, expected, runs=21, warm_up=10), baseline)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpus", required=True, help="as for zlane-bench")
    parser.add_argument("--bench", default="zlane-bench", help="that program")
    arguments = parser.parse_args()

    files = sorted(path for path in Path(arguments.corpus, "general").rglob("*") if path.is_file())
    general = np.frombuffer(b"".join(path.read_bytes() for path in files), np.uint8)
    pieces = general[: len(general) // FRAME_BYTES * FRAME_BYTES].reshape(-1, FRAME_BYTES)
    content = np.resize(pieces, TOTAL_BYTES)
    expected = cupy.asarray(content)
    print(zlane.devices()[0].name)
    time_batch(pieces, expected, arguments.bench, arguments.corpus)


if __name__ == "__main__":
    main()
