"""Reads Zarr arrays: with `read`, or inside Zarr itself after `enable`. It needs the extra `zlane[zarr]`.

Any version of Zarr 3 imports this module through its entry points, whether zlane is selected or not, and a
failure here would break every array. So importing it uses only names that all of them make public.
"""

from __future__ import annotations

import asyncio
import dataclasses
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, NoReturn

import zarr
import zarr.codecs
import zarr.registry

from ._dask import own_device
from ._decompress import decompress_batch
from ._device import CPU
from ._errors import Status
from ._tracebacks import raises_without_frames
from ._zarr_sizes import BATCH_SIZE, Limit, chunk_bytes, configured_limit, decoded_limit

if TYPE_CHECKING:
    from zarr.abc.buffer import Buffer
    from zarr.abc.codec import Codec, CodecPipeline
    from zarr.core.array_spec import ArraySpec

    from ._array import Array
    from ._call import ArrayLike, DeviceLike, StreamLike
    from ._selection import SelectionLike

__all__ = ["Pipeline", "ZstdCodec", "enable", "read"]

_ZARRS_PIPELINE = "zarr.core.codec_pipeline.BatchedCodecPipeline"

# Zarr views each chunk as elements where it lies, and on a GPU a misaligned load ends the CUDA context. The
# widest element that a kernel loads whole is a complex128.
_ALIGNMENT = 16


@raises_without_frames
def read(
    array: zarr.Array[Any],
    selection: SelectionLike = ...,
    *,
    device: DeviceLike = None,
    out: ArrayLike = None,
    max_output_size: int | None = None,
    stream: StreamLike = None,
) -> Array:
    """`array[selection]` as an array on the device, in the machine's byte order.

    A selection has integers, slices and `...`. `out` has its shape and type. `max_output_size` caps both it
    and a chunk. Raises `ValueError` for a codec or type that zlane cannot decode, and `DecodeError` for
    damage.
    """
    from ._zarr_read import read_selection  # It builds on a private part of Zarr.

    return read_selection(
        array, selection, device=device, out=out, max_output_size=max_output_size, stream=stream
    )


def enable(*, batch_size: int = BATCH_SIZE, device: str = CPU) -> Any:
    """Has Zarr use zlane for arrays opened from now on: for good, or inside a `with` block.

    `batch_size` is the most chunks that Zarr fetches before it decodes; large chunks come fewer at a time.
    `device` decodes for NumPy arrays; CuPy arrays are decoded on their own GPU.
    """
    if batch_size < 1:
        raise ValueError(f"batch_size is {batch_size}, and must be at least 1")
    settings = {"codecs.zstd": "zlane.zarr.ZstdCodec", "zlane.batch_size": batch_size, "zlane.device": device}
    if zarr.config.get("codec_pipeline.path") == _ZARRS_PIPELINE:  # One that the program has chosen stays.
        settings["codec_pipeline.path"] = "zlane.zarr.Pipeline"
    return zarr.config.set(settings)


@dataclasses.dataclass
class _Request:
    chunk: Buffer
    size_hint: int
    limit: Limit | None
    result: asyncio.Future[Buffer]


@dataclasses.dataclass(frozen=True)
class _Route:
    """What the chunks of one batch have in common."""

    loop: asyncio.AbstractEventLoop
    buffer: type[Buffer]
    device: str
    limit_bits: int | None
    """A batch has one cap, its highest limit. Sharing the limits' bit length keeps that below twice each."""


# Zarr decodes its batches, and the shards of an array, side by side. Their chunks gather here while the
# device is busy, and are then decoded together. A route has an entry for as long as a task serves it.
_waiting: dict[_Route, list[_Request]] = {}
_tasks: set[asyncio.Task[None]] = set()  # The loop holds a task only weakly.


def _is_on_gpu(buffer: type[Buffer]) -> bool:
    from zarr.core.buffer import gpu

    return issubclass(buffer, gpu.Buffer)


def _decode_together(route: _Route, requests: list[_Request]) -> list[Buffer | Exception]:
    on_gpu = _is_on_gpu(route.buffer)
    batch = decompress_batch(
        [request.chunk.as_array_like() for request in requests],
        size_hint=[request.size_hint + -request.size_hint % _ALIGNMENT for request in requests],
        max_output_size=max((request.limit.nbytes for request in requests if request.limit), default=None),
        align=_ALIGNMENT,
        errors="status",
        device="cuda" if on_gpu else own_device(route.device),
    )
    content: Any = batch.data if on_gpu else batch.data.numpy()
    whole = route.buffer.from_array_like(content)
    results: list[Buffer | Exception] = []
    places = zip(
        requests, batch.offsets.tolist(), batch.sizes.tolist(), batch.statuses.tolist(), strict=False
    )
    for index, (request, start, size, status) in enumerate(places):
        if (limit := request.limit) and (status == Status.OUTPUT_TOO_SMALL or size > limit.nbytes):
            results.append(limit.exceeded(index))
        else:
            results.append((status and batch.error(index)) or whole[start : start + size])
    return results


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


def _submit(chunk: Buffer, spec: ArraySpec, device: str, limit: Limit | None) -> asyncio.Future[Buffer]:
    loop = asyncio.get_running_loop()
    route = _Route(loop, spec.prototype.buffer, device, limit.nbytes.bit_length() if limit else None)
    if route not in _waiting:
        _waiting[route] = []
        task = loop.create_task(_serve(route))
        _tasks.add(task)
        task.add_done_callback(_tasks.discard)
    request = _Request(chunk, chunk_bytes(spec), limit, loop.create_future())
    _waiting[route].append(request)
    return request.result


class ZstdCodec(zarr.codecs.ZstdCodec):
    """Reads with zlane. Its metadata and its writing are those of Zarr's own codec."""

    _device: str
    # What encodes a chunk before this codec does, from the serializer on. Only a pipeline can know it.
    _earlier_codecs: tuple[Codec, ...] = ()

    def __init__(self, *, level: int = 0, checksum: bool = False) -> None:
        super().__init__(level=level, checksum=checksum)
        # Part of the pickle, so that a worker follows the configuration under which the array was opened.
        object.__setattr__(self, "_device", zarr.config.get("zlane.device", CPU))

    async def decode(
        self, chunks_and_specs: Iterable[tuple[Buffer | None, ArraySpec]]
    ) -> Iterable[Buffer | None]:
        configured = configured_limit()
        pending = [
            None
            if chunk is None
            else _submit(chunk, spec, self._device, decoded_limit(self._earlier_codecs, spec, configured))
            for chunk, spec in chunks_and_specs
        ]
        decoded = iter(await asyncio.gather(*filter(None, pending)))
        return [next(decoded) if future else None for future in pending]

    def _uses_gpu(self, spec: ArraySpec) -> bool:
        return self._device != CPU or _is_on_gpu(spec.prototype.buffer)


class Pipeline:
    """For `codec_pipeline.path`: reads arrays that hold Zstandard, and leaves the rest to Zarr."""

    @classmethod
    def from_codecs(cls, codecs: Iterable[Codec], **options: Any) -> CodecPipeline:
        from ._zarr_pipeline import pipeline_for  # It builds on a private part of Zarr.

        return pipeline_for(codecs, **options)

    @classmethod
    def from_array_metadata_and_store(cls, array_metadata: object, store: object) -> NoReturn:
        raise NotImplementedError  # This is how a pipeline has Zarr call `from_codecs` instead.


zarr.registry.register_codec("zstd", ZstdCodec)
zarr.registry.register_pipeline(Pipeline)  # type: ignore[arg-type]  # Zarr calls only the two methods above.
