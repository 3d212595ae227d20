"""Spreads the Dask workers of one machine over its GPUs."""

import os
import sys

from ._device import devices, open_device


def own_device(name: str) -> str:
    """The device for a name without a number, such as "cuda". In worker `n`, that is GPU `n`, going round.

    A launcher that sets CUDA_VISIBLE_DEVICES for each worker, as dask-cuda does, has chosen already.
    """
    if name not in ("auto", "cuda", "vulkan", "webgpu", "d3d12") or "CUDA_VISIBLE_DEVICES" in os.environ:
        return name
    # `distributed.get_worker` answers only in a task's own thread, and Zarr decodes in another.
    workers = getattr(getattr(sys.modules.get("distributed"), "Worker", None), "_instances", ())
    numbers = [worker.name for worker in workers]
    if len(numbers) != 1 or not isinstance(numbers[0], int):
        return name
    usable = [info.id for info in devices() if not info.problem and not info.software]
    kind = name if name != "auto" else open_device(name).id.partition(":")[0]
    gpus = [gpu for gpu in usable if gpu.startswith(f"{kind}:")]
    return gpus[numbers[0] % len(gpus)] if gpus else name
