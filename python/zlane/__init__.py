"""Zstandard decoding on any GPU, with scans, reductions, sorts and compaction.

    tensor = torch.from_dlpack(zlane.decompress(pathlib.Path("weights.zst")))

Every operation takes `device=` and, on CUDA, `stream=`. It frees the GIL, and returns once it is done.
"""

from . import _native
from ._array import Array, bfloat16
from ._batch import Batch
from ._decompress import decompress, decompress_batch
from ._device import DeviceInfo, devices, empty_cache
from ._dictionary import Dictionary
from ._errors import DecodeError, DeviceError, Status
from ._file import Reader, open
from ._frames import Frame, frames
from ._primitives import compact, reduce, scan
from ._sorting import argsort, sort, unique

__version__ = _native.version()
__all__ = [
    "Array",
    "Batch",
    "DecodeError",
    "DeviceError",
    "DeviceInfo",
    "Dictionary",
    "Frame",
    "Reader",
    "Status",
    "argsort",
    "bfloat16",
    "compact",
    "decompress",
    "decompress_batch",
    "devices",
    "empty_cache",
    "frames",
    "open",
    "reduce",
    "scan",
    "sort",
    "unique",
]
