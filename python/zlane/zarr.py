"""Zarr v3's `zstd` codec, decoding many chunks at once. It needs the extra `zlane[zarr]`."""

import asyncio
import dataclasses
import math
from collections.abc import Iterable
from typing import Any

import zarr
import zarr.buffer.gpu
import zarr.codecs
import zarr.registry
from zarr.abc.buffer import Buffer
from zarr.core.array_spec import ArraySpec

from ._decompress import decompress_batch
from ._device import CPU

__all__ = ["ZstdCodec", "enable"]


def enable(*, batch_size: int = 256, device: str = CPU) -> Any:
    """Has Zarr use this codec in arrays opened from now on: for good, or inside a `with` block.

    `batch_size` is how many chunks Zarr fetches before it decodes. `device` decodes for NumPy arrays;
    CuPy arrays are decoded on their own GPU.
    """
    return zarr.config.set(
        {
            "codecs.zstd": "zlane.zarr.ZstdCodec",
            "codec_pipeline.batch_size": batch_size,
            "zlane.device": device,
        }
    )


@dataclasses.dataclass
class _Request:
    chunk: Buffer
    size_hint: int
    result: asyncio.Future[Buffer]


@dataclasses.dataclass(frozen=True)
class _Route:
    """What the chunks of one batch have in common."""

    loop: asyncio.AbstractEventLoop
    buffer: type[Buffer]
    device: str


# Zarr decodes its batches, and the shards of an array, side by side. Their chunks gather here while the
# device is busy, and are then decoded together. A route has an entry for as long as a task serves it.
_waiting: dict[_Route, list[_Request]] = {}
_tasks: set[asyncio.Task[None]] = set()  # The loop holds a task only weakly.


def _decode_together(route: _Route, requests: list[_Request]) -> list[Buffer | Exception]:
    on_gpu = issubclass(route.buffer, zarr.buffer.gpu.Buffer)
    batch = decompress_batch(
        [request.chunk.as_array_like() for request in requests],
        size_hint=[request.size_hint for request in requests],
        errors="status",
        device="cuda" if on_gpu else route.device,
    )
    content: Any = batch.data if on_gpu else batch.data.numpy()
    whole = route.buffer.from_array_like(content)
    offsets = batch.offsets.tolist()
    return [batch.error(i) or whole[offsets[i] : offsets[i + 1]] for i in range(len(batch))]


async def _serve(route: _Route) -> None:
    try:
        while requests := _waiting[route]:
            _waiting[route] = []
            try:
                results: Iterable[Buffer | Exception] = await asyncio.to_thread(
                    _decode_together, route, requests
                )
            except Exception as error:
                results = [error] * len(requests)
            for request, result in zip(requests, results, strict=True):
                if request.result.cancelled():
                    continue
                if isinstance(result, Exception):
                    request.result.set_exception(result)
                else:
                    request.result.set_result(result)
    finally:
        del _waiting[route]


def _submit(chunk: Buffer, spec: ArraySpec, device: str) -> asyncio.Future[Buffer]:
    loop = asyncio.get_running_loop()
    route = _Route(loop, spec.prototype.buffer, device)
    if route not in _waiting:
        _waiting[route] = []
        task = loop.create_task(_serve(route))
        _tasks.add(task)
        task.add_done_callback(_tasks.discard)
    size = math.prod(spec.shape) * getattr(spec.dtype, "item_size", 0)
    request = _Request(chunk, size, loop.create_future())
    _waiting[route].append(request)
    return request.result


class ZstdCodec(zarr.codecs.ZstdCodec):
    """Reads with zlane. Its metadata and its writing are those of Zarr's own codec."""

    _device: str

    def __init__(self, *, level: int = 0, checksum: bool = False) -> None:
        super().__init__(level=level, checksum=checksum)
        # Part of the pickle, so that a worker follows the configuration under which the array was opened.
        object.__setattr__(self, "_device", zarr.config.get("zlane.device", CPU))

    async def decode(
        self, chunks_and_specs: Iterable[tuple[Buffer | None, ArraySpec]]
    ) -> Iterable[Buffer | None]:
        pending = [
            None if chunk is None else _submit(chunk, spec, self._device) for chunk, spec in chunks_and_specs
        ]
        decoded = iter(await asyncio.gather(*filter(None, pending)))
        return [next(decoded) if future else None for future in pending]


zarr.registry.register_codec("zstd", ZstdCodec)
