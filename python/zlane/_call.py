"""What every operation does: choose a device, borrow the caller's arrays, run commands and wait for them."""

from collections.abc import Iterable
from typing import Any, Self, TypeAlias

import numpy as np

from . import _native
from ._array import BYTE, DLPACK_DEVICES, DLPACK_DTYPES, Array, allocate, wrap, wrap_numpy
from ._device import CPU, Device, DeviceInfo, device_name, open_device

ArrayLike: TypeAlias = Any
"""Anything with the buffer protocol or DLPack."""
DeviceLike: TypeAlias = str | DeviceInfo | None
StreamLike: TypeAlias = Any
"""A stream of PyTorch, CuPy or cuda.core, or a `cudaStream_t` as a number."""

_DLPACK_HOST = (DLPACK_DEVICES[CPU], 3)  # And pinned memory.
_DLPACK_CUDA = (DLPACK_DEVICES["cuda"], 13)  # And managed memory.
_DLPACK_COMPLEX = 5
_LEGACY_STREAM = 1  # In the driver API and in DLPack, which forbids 0.


def _stream_handle(stream: StreamLike) -> int:
    if hasattr(stream, "__cuda_stream__"):
        handle = stream.__cuda_stream__()[1]
    else:
        handle = getattr(stream, "cuda_stream", getattr(stream, "ptr", stream))
    if not isinstance(handle, int) or isinstance(handle, bool):
        raise TypeError(f"stream must be a CUDA stream or its handle, not {type(stream).__name__}")
    if not 0 <= handle < 2**64:
        raise ValueError(f"stream is {handle}, which is not the handle of a CUDA stream")
    return handle or _LEGACY_STREAM


def _exchange(value: ArrayLike) -> tuple[object, int, int, int] | None:
    """An array's capsule, its device's type and index, and its producer's stream, if its type has C functions
    for that. A subclass may have its own `__dlpack__`, so what it inherits does not count.
    """
    table = type(value).__dict__.get("__dlpack_c_exchange_api__")
    return None if table is None else _native.exchange(table, value)


def location(name: str, value: ArrayLike) -> str | None:
    """The device of an array. Plain buffers such as `bytes` express no preference."""
    if isinstance(value, Array):
        return value._device
    if not hasattr(value, "__dlpack_device__"):
        return None
    kind, index = exchanged[1:3] if (exchanged := _exchange(value)) else value.__dlpack_device__()
    return _dlpack_location(name, kind, index)


def _dlpack_location(name: str, kind: int, index: int) -> str:
    if kind in _DLPACK_HOST:
        return CPU
    if kind in _DLPACK_CUDA:
        return f"cuda:{index}"
    raise ValueError(
        f"{name} is on DLPack device type {int(kind)}, and zlane takes only host and CUDA arrays"
    )


def _check_layout(name: str, contiguous: bool, writable: bool, write: bool) -> None:
    if not contiguous:
        raise ValueError(f"{name} is strided, and must be contiguous in C order")
    if write and not writable:
        raise ValueError(f"{name} is read-only")


def borrow(
    name: str, value: ArrayLike, stream: int | None = None, *, write: bool = False, flat: bool = False
) -> Array:
    """The caller's memory as a flat array. With `flat`, it must be one already."""
    array = borrow_shaped(name, value, stream, write=write)
    if array.ndim == 1:
        return array
    if flat:
        raise ValueError(f"{name} has {array.ndim} dimensions, and must have one")
    return wrap(array._owner, array._span, array.dtype, array.device)


def _take_tensor(name: str, value: ArrayLike, stream: int | None) -> tuple[_native.Tensor, str] | None:
    """The memory of a DLPack producer, and its device."""
    # The exchange neither orders streams nor refuses what DLPack cannot express, which in PyTorch is a tensor
    # that needs gradients, or a complex one that is still to be conjugated. Those are left to `__dlpack__`.
    if (exchanged := _exchange(value)) and not getattr(value, "requires_grad", False):
        capsule, kind, index, producing = exchanged
        if kind == DLPACK_DEVICES[CPU] or (
            kind == DLPACK_DEVICES["cuda"] and (producing or _LEGACY_STREAM) == stream
        ):
            tensor = _native.Tensor(capsule)
            if tensor.dtype[0] != _DLPACK_COMPLEX:
                return tensor, _dlpack_location(name, kind, index)
    if not (device := location(name, value)):
        return None
    arguments = {} if device == CPU else {"stream": stream}
    try:
        capsule = value.__dlpack__(max_version=(1, 0), **arguments)
    except TypeError:  # A producer from before DLPack 1.0.
        capsule = value.__dlpack__(**arguments)
    return _native.Tensor(capsule), device


def borrow_shaped(name: str, value: ArrayLike, stream: int | None = None, *, write: bool = False) -> Array:
    """The caller's memory. A producer on CUDA makes `stream` wait until it is ready."""
    if isinstance(value, Array):
        return value
    if not isinstance(value, np.ndarray) and (taken := _take_tensor(name, value, stream)):
        tensor, device = taken
        if write and tensor.copied:
            raise ValueError(
                f"{name} gave a copy of itself through DLPack, so the content would never reach it"
            )
        _check_layout(name, tensor.contiguous, tensor.writable, write)
        code, bits, lanes = tensor.dtype
        if lanes != 1 or bits % 8:
            raise TypeError(f"{name} has packed elements ({lanes} of {bits} bits), which zlane does not take")
        known = DLPACK_DTYPES.get((code, bits))
        dtype = np.dtype(f"V{bits // 8}") if known is None else known
        return wrap(tensor, tensor.span, dtype, device, tuple(tensor.shape))
    try:
        host = value if isinstance(value, np.ndarray) else np.asarray(memoryview(value))
    except TypeError:
        raise TypeError(f"{name} must be a buffer or a DLPack array, not {type(value).__name__}") from None
    if host.dtype.hasobject or host.dtype.itemsize == 0:
        raise TypeError(f"{name} has dtype {host.dtype}, which is not plain data")
    _check_layout(name, host.flags.c_contiguous, host.flags.writeable, write)
    return wrap_numpy(host, host.shape)


def _choose_device(device: DeviceLike, on_cuda: bool, arrays: Iterable[tuple[str, ArrayLike]]) -> Device:
    places = [
        (name, place) for name, value in arrays if value is not None and (place := location(name, value))
    ]
    gpus = [(name, place) for name, place in places if place != CPU]
    wanted = "auto" if device is None else device_name(device)
    if gpus and wanted in ("auto", gpus[0][1].partition(":")[0]):
        wanted = gpus[0][1]
    elif device is None and on_cuda:
        wanted = "cuda"
    elif device is None and places:
        wanted = CPU
    for name, place in gpus:
        if place != wanted:
            raise ValueError(f"{name} is on {place}, and the operation runs on {wanted}")
    return open_device(wanted)


class Work:
    """Commands, and the memory that must last until they have run, which is by the end of a `with` block."""

    def __init__(self, device: Device, stream: int) -> None:
        self.commands = device.native.commands_on_stream(stream) if device.cuda else device.native.commands()
        self._device = device
        self._stream = stream
        self._held: list[_native.Buffer] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        if self._device.cuda:  # After a failure too, as a stream runs each command at once.
            self._device.native.wait_for_stream(self._stream)
        elif not failure:
            self.commands.run()

    def scratch(self, size: int) -> _native.Span:
        self._held.append(self._device.native.allocate(size, False))
        return self._held[-1].span

    def fetch(self, source: _native.Span) -> Array:
        """A copy on the host, which is filled when the work has run."""
        buffer = self._device.native.allocate(source.size, True)
        self._held.append(buffer)
        if source.size:
            self.commands.copy(buffer.span, source)
        return wrap(buffer, _native.Span(buffer.host_address, source.size), BYTE, CPU)


class Call:
    """The device and the stream of one operation on the named arrays."""

    def __init__(
        self, device: DeviceLike, stream: StreamLike, arrays: Iterable[tuple[str, ArrayLike]]
    ) -> None:
        self._stream_owner = stream  # CuPy destroys a stream with its object, which an open file outlives.
        self.stream = _LEGACY_STREAM if stream is None else _stream_handle(stream)
        self.device = _choose_device(device, stream is not None, arrays)
        if stream is not None and not self.device.cuda:
            raise ValueError(f"stream is for CUDA, and the operation runs on {self.device.id}")

    def borrow(self, name: str, value: ArrayLike, *, write: bool = False, flat: bool = False) -> Array:
        return borrow(name, value, self.stream, write=write, flat=flat)

    def borrow_shaped(self, name: str, value: ArrayLike) -> Array:
        return borrow_shaped(name, value, self.stream)

    def borrow_out(self, name: str, value: ArrayLike, *, shaped: bool = False) -> Array:
        array = (borrow_shaped if shaped else borrow)(name, value, self.stream, write=True)
        if array.device != self.device.id:
            raise ValueError(f"{name} is on {array.device}, and the operation runs on {self.device.id}")
        return array

    def to_device(self, array: Array) -> Array:
        if array._device == self.device.id:
            return array
        copy = allocate(self.device, array.size, array.dtype, array.shape)
        self.device.native.upload(copy._span, array._span)
        return copy

    def to_host(self, array: Array) -> Array:
        if array.device == CPU:
            return array
        with self.work() as work:
            return work.fetch(array._span).view(array.dtype)

    def work(self) -> Work:
        return Work(self.device, self.stream)
