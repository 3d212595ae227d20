"""How large a chunk of a Zarr array is, and how much a compressor may therefore decode it to."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import zarr
import zarr.codecs

from ._errors import DecodeError, Status

BATCH_SIZE = 256
_CONFIG_KEY = "codec_pipeline.max_decompressed_nbytes"


class Limit(NamedTuple):
    nbytes: int
    source: str
    """Who says so, for the error message."""

    def exceeded(self, index: int = 0) -> DecodeError:
        message = f"a chunk decodes to more than the {self.nbytes} bytes that {self.source} allows"
        return DecodeError(message, Status.OUTPUT_TOO_SMALL, index)


def chunk_bytes(spec: Any) -> int:
    """The size of a chunk's elements, or 0 if they vary in size."""
    # Zarr 3.0 has NumPy's types here, and later versions have their own.
    numpy_size = 0 if getattr(spec.dtype, "hasobject", True) else spec.dtype.itemsize
    return int(math.prod(spec.shape) * getattr(spec.dtype, "item_size", numpy_size))


def configured_batch_size() -> int:
    return int(zarr.config.get("zlane.batch_size", BATCH_SIZE))


def configured_limit() -> Limit | None:
    """Zarr has this key from version 3.5. It is honoured with any version."""
    nbytes = zarr.config.get(_CONFIG_KEY, None)
    if nbytes is None:
        return None
    if not isinstance(nbytes, int) or isinstance(nbytes, bool) or nbytes <= 0:
        raise ValueError(f"{_CONFIG_KEY} is {nbytes!r}, and must be a positive number of bytes or None")
    return Limit(nbytes, _CONFIG_KEY)


def _encoded_bytes(codecs: Sequence[Any], spec: Any) -> int:
    """The most that these codecs, from the serializer on, can make of a chunk, or 0 if that is unknown."""
    # A shard has no bound, for example, since it may hold bytes that its index no longer refers to.
    if not codecs or not isinstance(codecs[0], zarr.codecs.BytesCodec) or not (size := chunk_bytes(spec)):
        return 0
    for codec in codecs[1:]:
        if isinstance(codec, zarr.codecs.ZstdCodec | zarr.codecs.GzipCodec | zarr.codecs.BloscCodec):
            size = 2 * size + (1 << 16)  # This is Zarr's bound, far above what any of them adds to noise.
            continue
        try:
            size = codec.compute_encoded_size(size, spec)
        except NotImplementedError:
            return 0
        # Another codec's answer may be only typical. Those of numcodecs that answer at all are checksums.
        if not getattr(codec, "is_fixed_size", type(codec).__module__.startswith("zarr.codecs.numcodecs")):
            return 0
    return size


def decoded_limit(earlier_codecs: Sequence[Any], spec: Any, configured: Limit | None) -> Limit | None:
    """The lowest limit for a compressor that encodes what `earlier_codecs` have made."""
    # From version 3.5, Zarr's pipeline works a limit out too, and attaches it to the spec.
    known = _encoded_bytes(earlier_codecs, spec), getattr(getattr(spec, "_decode_limit", None), "nbytes", 0)
    limits = [Limit(nbytes, "the array's metadata") for nbytes in known if nbytes]
    return min([*limits, configured] if configured else limits, default=None)
