"""Zarr's pipeline for the arrays that zlane decodes.

A read takes the direct path if it can. Otherwise Zarr handles each chunk, in batches of bounded size.
"""

import contextlib
import contextvars
import copy
import dataclasses
import math
from collections.abc import Iterable
from typing import Any

import zarr
import zarr.codecs
from zarr.codecs._v2 import V2Codec
from zarr.core.codec_pipeline import BatchedCodecPipeline

from ._device import CPU
from ._zarr_direct import DirectRead
from ._zarr_sizes import chunk_bytes, configured_batch_size
from .zarr import ZstdCodec

# The decoded chunks that one read holds at a time. A GPU needs many of them to be busy, so there a read may
# hold as much as it returns, within these bounds. The CPU gains nothing from more than the least.
_LEAST_BUDGET = 64 << 20
_MOST_BUDGET = 1 << 30

# Each shard is read by a pipeline of its own, which finds its share of the read's budget here.
_share: contextvars.ContextVar[int | None] = contextvars.ContextVar("share", default=None)


def _find_codec(codecs: Iterable[Any]) -> ZstdCodec | None:
    for codec in codecs:
        found = _find_codec(codec.codecs) if isinstance(codec, zarr.codecs.ShardingCodec) else codec
        if isinstance(found, ZstdCodec):
            return found
    return None


def _has_zstandard(codec: Any) -> bool:
    if isinstance(codec, zarr.codecs.ShardingCodec):
        return any(map(_has_zstandard, codec.codecs))
    if isinstance(codec, V2Codec):
        configs = [step.get_config() for step in (*(codec.filters or ()), codec.compressor) if step]
        return any("zstd" in (config["id"], config.get("cname")) for config in configs)
    described = codec.to_dict()
    return "zstd" in (
        described.get("name", "").removeprefix("numcodecs."),
        described.get("configuration", {}).get("cname"),
    )


@dataclasses.dataclass(frozen=True)
class _BoundedPipeline(BatchedCodecPipeline):
    # A field, so that a worker follows the configuration under which the array was opened.
    device: str = dataclasses.field(default_factory=lambda: zarr.config.get("zlane.device", CPU))

    def _budget(self, spec: Any, out: Any) -> int:
        if (share := _share.get()) is not None:
            return share
        codec = _find_codec(self)
        if codec is None or not codec._uses_gpu(spec):
            return _LEAST_BUDGET
        return min(max(int(math.prod(out.shape) * out.dtype.itemsize), _LEAST_BUDGET), _MOST_BUDGET)

    async def read(self, batch_info: Iterable[Any], out: Any, *arguments: Any, **options: Any) -> Any:
        chunks = list(batch_info)
        direct = None
        with contextlib.suppress(ValueError, MemoryError):
            direct = chunks and DirectRead(list(self), chunks, out, self.device)
        if direct and (results := await direct.run()) is not None:
            return results

        largest = max((chunk_bytes(spec) for _, spec, *_ in chunks), default=0)
        if not largest or not _find_codec(self):  # These keep the batches that Zarr would give them.
            return await super().read(chunks, out, *arguments, **options)

        budget = self._budget(chunks[0][1], out)
        batches_at_once = zarr.config.get("async.concurrency") or len(chunks)
        batch_size = min(max(budget // (batches_at_once * largest), 1), configured_batch_size())
        sized = dataclasses.replace(self, batch_size=batch_size)
        token = _share.set(budget // max(min(len(chunks), batches_at_once * batch_size), 1))
        try:
            return await BatchedCodecPipeline.read(sized, chunks, out, *arguments, **options)
        finally:
            _share.reset(token)


def pipeline_for(codecs: Iterable[Any], **options: Any) -> BatchedCodecPipeline:
    """Zarr's own pipeline, unless Zstandard is among these codecs or inside them."""
    chain = list(codecs)
    if not any(map(_has_zstandard, chain)):
        return BatchedCodecPipeline.from_codecs(chain, **options)
    pipeline = _BoundedPipeline.from_codecs(chain, **options)
    placed: list[Any] = [pipeline.array_bytes_codec]
    for codec in pipeline.bytes_bytes_codecs:
        if isinstance(codec, ZstdCodec):  # It is copied, as other arrays may share it in other chains.
            codec = copy.copy(codec)
            object.__setattr__(codec, "_earlier_codecs", tuple(placed))
        placed.append(codec)
    return dataclasses.replace(pipeline, bytes_bytes_codecs=tuple(placed[1:]))
