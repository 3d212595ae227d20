"""CUDA streams, and the waiting that the C++ library leaves to its caller."""

import ctypes
import functools
import sys
from typing import Any

from ._errors import DeviceError

LEGACY_STREAM = 1  # In the driver API and in DLPack, which forbids 0.


def stream_handle(stream: Any) -> int:
    """The handle of a stream of PyTorch, CuPy or cuda.core, or of one that is given as a number."""
    if hasattr(stream, "__cuda_stream__"):
        handle = stream.__cuda_stream__()[1]
    else:
        handle = getattr(stream, "cuda_stream", getattr(stream, "ptr", stream))
    if not isinstance(handle, int) or isinstance(handle, bool):
        raise TypeError(f"stream must be a CUDA stream or its handle, not {type(stream).__name__}")
    if not 0 <= handle < 2**64:
        raise ValueError(f"stream is {handle}, which is not the handle of a CUDA stream")
    return handle or LEGACY_STREAM


@functools.cache
def _driver() -> ctypes.CDLL:
    return ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")


def _call(function: str, *arguments: object) -> None:
    if result := getattr(_driver(), function)(*arguments):
        text = ctypes.c_char_p()
        _driver().cuGetErrorString(result, ctypes.byref(text))
        raise DeviceError(f"{function}: {text.value.decode() if text.value else result}")


class Context:
    """The primary context of a GPU that the library has opened."""

    def __init__(self, index: int) -> None:
        device = ctypes.c_int()
        self._handle = ctypes.c_void_p()
        _call("cuDeviceGet", ctypes.byref(device), index)
        _call("cuDevicePrimaryCtxRetain", ctypes.byref(self._handle), device)

    def wait_for_stream(self, stream: int) -> None:
        self._call_inside("cuStreamSynchronize", ctypes.c_void_p(stream))

    def wait_for_all_streams(self) -> None:
        self._call_inside("cuCtxSynchronize")

    def _call_inside(self, function: str, *arguments: object) -> None:
        _call("cuCtxPushCurrent_v2", self._handle)
        try:
            _call(function, *arguments)
        finally:
            _call("cuCtxPopCurrent_v2", ctypes.byref(ctypes.c_void_p()))
