"""The array that every operation returns, and its ways out to other libraries."""

import functools
import math
import operator
from collections.abc import Iterable
from typing import Any, SupportsIndex

import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import _native
from ._device import CPU, Device, open_device
from ._tracebacks import raises_without_frames

BYTE: np.dtype[Any] = np.dtype(np.uint8)
bfloat16: np.dtype[Any] = np.dtype([("bfloat16", np.uint16)], align=True)
"""NumPy has no such type. This one holds the bits, and DLPack passes it on as bfloat16."""

DLPACK_DEVICES = {CPU: 1, "cuda": 2, "vulkan": 7, "webgpu": 15, "d3d12": 12}  # 12 stands for any other API.
DLPACK_DTYPES: dict[tuple[int, int], np.dtype[Any]] = {
    (code, 8 * size): np.dtype(f"{kind}{size}")
    for code, kind, sizes in [
        (0, "i", (1, 2, 4, 8)),
        (1, "u", (1, 2, 4, 8)),
        (2, "f", (2, 4, 8)),
        (5, "c", (8, 16)),
        (6, "b", (1,)),
    ]
    for size in sizes
} | {(4, 16): bfloat16}
_DLPACK_CODES = {dtype: code for code, dtype in DLPACK_DTYPES.items()}


def dlpack_code(dtype: np.dtype[Any]) -> tuple[int, int] | None:
    """The package ml_dtypes, which JAX uses, adds a bfloat16 of its own to NumPy."""
    if code := _DLPACK_CODES.get(dtype):
        return code
    is_added = dtype.type.__name__ == "bfloat16"  # `dtype.name` takes microseconds.
    return _DLPACK_CODES[bfloat16] if is_added and dtype.isnative else None


@functools.cache
def _dlpack_device(device: str) -> tuple[int, int]:
    kind, _, index = device.partition(":")
    return DLPACK_DEVICES[kind], int(index or 0)


class Array:
    """An array on a device, contiguous in C order. Its contents are complete, for any stream to use.

    Its memory lives as long as it, a view of it or another library's array that was made from it.
    """

    __slots__ = ("__weakref__", "_device", "_dtype", "_owner", "_shape", "_span")
    _owner: object
    _span: _native.Span
    _dtype: np.dtype[Any]
    _device: str
    _shape: tuple[int, ...]

    def __init__(self) -> None:
        raise TypeError("a zlane.Array is the result of an operation, and cannot be made directly")

    @property
    def device(self) -> str:
        return self._device

    @property
    def dtype(self) -> np.dtype[Any]:
        return self._dtype

    @property
    def nbytes(self) -> int:
        return self._span.size

    @property
    def shape(self) -> tuple[int, ...]:
        return self._shape

    @property
    def ndim(self) -> int:
        return len(self._shape)

    @property
    def size(self) -> int:
        return self._span.size // self._dtype.itemsize

    def __len__(self) -> int:
        if not self._shape:
            raise TypeError("an array of no dimensions has no length")
        return self._shape[0]

    def __repr__(self) -> str:
        dtype = "bfloat16" if self.dtype == bfloat16 else self.dtype
        return f"<zlane.Array of {'x'.join(map(str, self._shape)) or 'one'} {dtype} on {self.device}>"

    @raises_without_frames
    def __getitem__(self, part: slice) -> "Array":
        """A view of a range along the first axis."""
        if not isinstance(part, slice) or part.step not in (None, 1):
            raise TypeError("a zlane.Array takes only slices with a step of 1: use .numpy() for the rest")
        start, stop, _ = part.indices(len(self))
        count, rest = max(stop - start, 0), self._shape[1:]
        stride = math.prod(rest) * self.dtype.itemsize
        span = self._span.subspan(start * stride, count * stride)
        return wrap(self._owner, span, self.dtype, self.device, (count, *rest))

    @raises_without_frames
    def reshape(self, *shape: SupportsIndex | Iterable[SupportsIndex]) -> "Array":
        """A view of the same elements in another shape. One length may be -1, for whatever is left."""
        given: Any = shape[0] if len(shape) == 1 and np.iterable(shape[0]) else shape
        lengths = tuple(map(operator.index, given))
        # NumPy checks the shape and fills it in, on a stand-in that has no memory.
        checked = np.broadcast_to(False, self.size).reshape(lengths).shape
        return wrap(self._owner, self._span, self.dtype, self.device, checked)

    @raises_without_frames
    def view(self, dtype: DTypeLike) -> "Array":
        """The same bytes as elements of another type. If that has another size, the last axis changes."""
        new = bfloat16 if isinstance(dtype, str) and dtype == "bfloat16" else np.dtype(dtype)
        if new.hasobject or new.itemsize == 0:
            raise TypeError(f"cannot view bytes as {new}")
        shape = self._shape
        if new.itemsize != self.dtype.itemsize:
            row = math.prod(shape[-1:]) * self.dtype.itemsize
            if row % new.itemsize:
                raise ValueError(f"{row} bytes are not a whole number of {new}")
            shape = (*shape[:-1], row // new.itemsize)
        # NumPy aligns a complex number as one of its halves, but a CUDA kernel loads it whole.
        whole = new.kind == "c" and self.device.startswith("cuda")
        if self._span.address % (new.itemsize if whole else new.alignment):
            raise ValueError(f"the array's address is not aligned for {new}")
        return wrap(self._owner, self._span, new, self.device, shape)

    @raises_without_frames
    def copy(self) -> "Array":
        """The same elements in memory of their own on the same device, aligned for any type."""
        device = open_device(self.device)
        copy = allocate(device, self.size, self.dtype, self._shape)
        if self.nbytes:
            commands = device.native.commands()
            commands.copy(copy._span, self._span)
            commands.run()
        return copy

    def numpy(self) -> NDArray[Any]:
        """The elements on the host: the same memory on "cpu", and a copy from any other device."""
        if self.device == CPU and self.nbytes:
            host = np.asarray(self._exporter(_DLPACK_CODES[BYTE], (self.nbytes,))).view(self.dtype)
            return host if self.ndim == 1 else host.reshape(self._shape)
        host = np.empty(self._shape, self.dtype)
        if self.nbytes:
            open_device(self.device).native.download(wrap_numpy(host)._span, self._span)
        return host

    def item(self) -> Any:
        """The only element, as a Python number."""
        if self.size != 1:
            raise ValueError(f"{self!r} does not have exactly one element")
        return self.numpy().item()

    def __int__(self) -> int:
        return int(self.item())

    def __float__(self) -> float:
        return float(self.item())

    def __bool__(self) -> bool:
        """As of a sequence, or without dimensions as of a number."""
        return bool(len(self) if self._shape else self.item())

    def tobytes(self) -> bytes:
        return self.numpy().tobytes()

    __bytes__ = tobytes

    @raises_without_frames
    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False and (self.device != CPU or (dtype is not None and dtype != self.dtype)):
            raise ValueError(f"NumPy cannot have {self!r} in that form without a copy")
        host = self.numpy()
        return host.astype(self.dtype if dtype is None else dtype, copy=bool(copy) and self.device == CPU)

    def __reduce__(self) -> tuple[Any, ...]:
        if self.device != CPU:
            raise TypeError(f"cannot pickle an array on {self.device}: pickle its .numpy() instead")
        return _unpickle, (self.numpy(),)

    def __dlpack_device__(self) -> tuple[int, int]:
        return _dlpack_device(self._device)

    @raises_without_frames
    def __dlpack__(
        self,
        *,
        stream: object = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> Any:
        # No work on the array is pending, so the consumer's stream has nothing to wait for.
        here = _dlpack_device(self._device)
        target = here if dl_device is None else tuple(dl_device)
        if target == (DLPACK_DEVICES[CPU], 0) and (copy or (target != here and copy is None)):
            return wrap_numpy(self.__array__(copy=True), self._shape)._capsule(max_version, copied=True)
        if target != here:
            raise BufferError(f"cannot export {self!r} to the DLPack device {target}")
        if here[0] not in (DLPACK_DEVICES[CPU], DLPACK_DEVICES["cuda"]):
            raise BufferError(f"DLPack cannot share memory on {self.device}: use .numpy(), or another device")
        return (self.copy() if copy else self)._capsule(max_version, copied=bool(copy))

    @property
    def __cuda_array_interface__(self) -> dict[str, Any]:
        if not self.device.startswith("cuda"):
            raise AttributeError(f"an array on {self.device} has no __cuda_array_interface__")
        data = (self._export_address() if self.nbytes else 0, False)
        return {"version": 3, "shape": self.shape, "typestr": self.dtype.str, "data": data, "stream": None}

    def _export_address(self) -> int:
        if isinstance(self._owner, _native.Buffer) and self._device.startswith("cuda"):
            self._owner.mark_shared()
        return self._span.address

    def _exporter(self, code: tuple[int, int], shape: tuple[int, ...]) -> Any:
        return _native.exporter(
            self._owner, self._export_address(), shape, *code, *_dlpack_device(self._device)
        )

    def _capsule(self, max_version: tuple[int, int] | None, copied: bool) -> Any:
        if not (code := dlpack_code(self._dtype)):
            raise BufferError(f"DLPack has no type for {self.dtype}")
        capsule = self._exporter(code, self._shape).__dlpack__(max_version=max_version)
        if copied:
            _native.mark_copied(capsule)
        return capsule


class _HostArray(Array, _native.BufferBase):
    """Only these have the buffer protocol: PyTorch tries no other way with an object that has it."""

    __slots__ = ()

    def _buffer_lender(self) -> NDArray[Any]:
        if self.dtype.kind not in "biufcSU":  # NumPy would get another type back from the buffer's format.
            raise BufferError(f"the buffer protocol has no format for {self.dtype}: use .view('u1')")
        return self.numpy()


def wrap(
    owner: object, span: _native.Span, dtype: np.dtype[Any], device: str, shape: tuple[int, ...] | None = None
) -> Array:
    """An array over memory that `owner` keeps alive. By default it has one dimension."""
    array = object.__new__(_HostArray if device == CPU else Array)
    array._owner, array._span, array._dtype, array._device = owner, span, dtype, device
    array._shape = (span.size // dtype.itemsize,) if shape is None else shape
    return array


def wrap_numpy(host: NDArray[Any], shape: tuple[int, ...] | None = None) -> Array:
    return wrap(host, _native.Span(host.ctypes.data, host.nbytes), host.dtype, CPU, shape)


def byte_range(array: Array, start: int, stop: int) -> Array:
    return wrap(array._owner, array._span.subspan(start, stop - start), BYTE, array._device)


def _unpickle(host: NDArray[Any]) -> Array:
    return wrap_numpy(np.require(host, requirements=["W"]), host.shape)


def allocate(
    device: Device, count: int, dtype: np.dtype[Any] = BYTE, shape: tuple[int, ...] | None = None
) -> Array:
    buffer = device.native.allocate(count * dtype.itemsize, False)
    return wrap(buffer, buffer.span, dtype, device.id, shape)
