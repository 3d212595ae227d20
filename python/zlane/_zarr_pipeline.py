"""Zarr's pipeline for the arrays that zlane decodes. It reads in batches that are bounded in bytes."""

import contextvars
import copy
import dataclasses
import math
from collections.abc import Iterable
from typing import Any

import zarr
import zarr.codecs
from zarr.core.codec_pipeline import BatchedCodecPipeline

from ._zarr_sizes import chunk_bytes
from .zarr import _BATCH_SIZE, ZstdCodec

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


class _BoundedPipeline(BatchedCodecPipeline):
    def _budget(self, spec: Any, out: Any) -> int:
        if (share := _share.get()) is not None:
            return share
        codec = _find_codec(self)
        if codec is None or not codec._uses_gpu(spec):
            return _LEAST_BUDGET
        return min(max(int(math.prod(out.shape) * out.dtype.itemsize), _LEAST_BUDGET), _MOST_BUDGET)

    async def read(self, batch_info: Iterable[Any], out: Any, *arguments: Any, **options: Any) -> Any:
        chunks = list(batch_info)
        largest = max((chunk_bytes(spec) for _, spec, *_ in chunks), default=0)
        if not largest:  # Chunks of unknown size keep the batches that Zarr would give them.
            return await super().read(chunks, out, *arguments, **options)

        budget = self._budget(chunks[0][1], out)
        batches_at_once = zarr.config.get("async.concurrency") or len(chunks)
        most = zarr.config.get("zlane.batch_size", _BATCH_SIZE)
        batch_size = min(max(budget // (batches_at_once * largest), 1), most)
        sized = dataclasses.replace(self, batch_size=batch_size)
        token = _share.set(budget // max(min(len(chunks), batches_at_once * batch_size), 1))
        try:
            return await BatchedCodecPipeline.read(sized, chunks, out, *arguments, **options)
        finally:
            _share.reset(token)


def pipeline_for(codecs: Iterable[Any], **options: Any) -> BatchedCodecPipeline:
    """Zarr's own pipeline, unless zlane's codec is among these or inside their shards."""
    chain = list(codecs)
    if _find_codec(chain) is None:
        return BatchedCodecPipeline.from_codecs(chain, **options)
    pipeline = _BoundedPipeline.from_codecs(chain, **options)
    placed: list[Any] = [pipeline.array_bytes_codec]
    for codec in pipeline.bytes_bytes_codecs:
        if isinstance(codec, ZstdCodec):  # It is copied, as other arrays may share it in other chains.
            codec = copy.copy(codec)
            object.__setattr__(codec, "_earlier_codecs", tuple(placed))
        placed.append(codec)
    return dataclasses.replace(pipeline, bytes_bytes_codecs=tuple(placed[1:]))
