"""Times `zlane.argsort` beside a stable `torch.sort`, from a CUDA tensor of int32 to one of indices.

Needs PyTorch. Times are medians by the host's clock, until the result is complete. Every output is compared.
"""

import functools
import statistics
import time
from collections.abc import Callable

import torch

import zlane


def median_seconds(work: Callable[[], torch.Tensor], expected: torch.Tensor, runs: int) -> float:
    times = []
    for _ in range(2 * runs):
        torch.cuda.synchronize()
        start = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - start)
        if not torch.equal(result, expected):
            raise RuntimeError("wrong indices")
        result.fill_(-1)
        del result
    return statistics.median(times[runs:])


def by_torch(keys: torch.Tensor) -> torch.Tensor:
    indices = torch.sort(keys, stable=True).indices
    torch.cuda.current_stream().synchronize()
    return indices


def by_zlane(keys: torch.Tensor) -> torch.Tensor:
    return torch.from_dlpack(zlane.argsort(keys))


def main() -> None:
    print("| Keys | `torch.sort`, ms | `zlane.argsort`, ms | torch ÷ zlane |\n|---|--:|--:|--:|")
    for power in 16, 20, 24, 27:
        keys = torch.randint(-(2**31), 2**31, (2**power,), dtype=torch.int32, device="cuda")
        expected, runs = by_torch(keys), 200 if power < 24 else 11
        theirs, ours = (
            median_seconds(functools.partial(way, keys), expected, runs) for way in (by_torch, by_zlane)
        )
        print(f"| 2^{power} | {theirs * 1e3:.3f} | {ours * 1e3:.3f} | {theirs / ours:.2f} |")


if __name__ == "__main__":
    main()
