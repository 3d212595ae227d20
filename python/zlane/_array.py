"""The array that every operation returns, and its ways out to other libraries."""

from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import _native
from ._device import CPU, Device, open_device
from ._tracebacks import raises_without_frames

BYTE: np.dtype[Any] = np.dtype(np.uint8)

DLPACK_DEVICES = {CPU: 1, "cuda": 2, "vulkan": 7}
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
}
_DLPACK_CODES = {dtype: code for code, dtype in DLPACK_DTYPES.items()}


class Array:
    """A contiguous one-dimensional array on a device. Its contents are complete, for any stream to use.

    Its memory lives as long as it, a view of it or another library's array that was made from it.
    """

    __slots__ = ("__weakref__", "_device", "_dtype", "_owner", "_span")
    _owner: object
    _span: _native.Span
    _dtype: np.dtype[Any]
    _device: str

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
    def shape(self) -> tuple[int]:
        return (len(self),)

    @property
    def ndim(self) -> int:
        return 1

    def __len__(self) -> int:
        return self.nbytes // self.dtype.itemsize

    def __repr__(self) -> str:
        return f"<zlane.Array of {len(self)} {self.dtype} on {self.device}>"

    @raises_without_frames
    def __getitem__(self, part: slice) -> "Array":
        """A view of a range of the elements."""
        if not isinstance(part, slice) or part.step not in (None, 1):
            raise TypeError("a zlane.Array takes only slices with a step of 1: use .numpy() for the rest")
        start, stop, _ = part.indices(len(self))
        size = self.dtype.itemsize
        span = self._span.subspan(start * size, max(stop - start, 0) * size)
        return wrap(self._owner, span, self.dtype, self.device)

    @raises_without_frames
    def view(self, dtype: DTypeLike) -> "Array":
        """The same bytes as elements of another type."""
        new = np.dtype(dtype)
        if new.hasobject or new.itemsize == 0:
            raise TypeError(f"cannot view bytes as {new}")
        if self.nbytes % new.itemsize:
            raise ValueError(f"{self.nbytes} bytes are not a whole number of {new}")
        # NumPy aligns a complex number as one of its halves, but a CUDA kernel loads it whole.
        whole = new.kind == "c" and self.device.startswith("cuda")
        if self._span.address % (new.itemsize if whole else new.alignment):
            raise ValueError(f"the array's address is not aligned for {new}")
        return wrap(self._owner, self._span, new, self.device)

    def numpy(self) -> NDArray[Any]:
        """The elements on the host: the same memory on "cpu", and a copy from any other device."""
        if self.device == CPU and self.nbytes:
            return np.asarray(self._exporter(BYTE)).view(self.dtype)
        host = np.empty(len(self), self.dtype)
        if self.nbytes:
            open_device(self.device).native.download(wrap_numpy(host)._span, self._span)
        return host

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
        kind, _, index = self.device.partition(":")
        return DLPACK_DEVICES[kind], int(index or 0)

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
        here = self.__dlpack_device__()
        target = here if dl_device is None else tuple(dl_device)
        if target == (DLPACK_DEVICES[CPU], 0) and (copy or (target != here and copy is None)):
            return wrap_numpy(self.__array__(copy=True))._capsule(max_version, copied=True)
        if target != here:
            raise BufferError(f"cannot export {self!r} to the DLPack device {target}")
        if here[0] == DLPACK_DEVICES["vulkan"]:
            raise BufferError(f"DLPack cannot share memory on {self.device}: use .numpy(), or another device")
        return (self._copy_on_device() if copy else self)._capsule(max_version, copied=bool(copy))

    @property
    def __cuda_array_interface__(self) -> dict[str, Any]:
        if not self.device.startswith("cuda"):
            raise AttributeError(f"an array on {self.device} has no __cuda_array_interface__")
        data = (self._export_address() if self.nbytes else 0, False)
        return {"version": 3, "shape": self.shape, "typestr": self.dtype.str, "data": data, "stream": None}

    def _export_address(self) -> int:
        if isinstance(self._owner, _native.Buffer) and self.device.startswith("cuda"):
            self._owner.mark_shared()
        return self._span.address

    def _exporter(self, dtype: np.dtype[Any]) -> Any:
        count = self.nbytes // dtype.itemsize
        address = self._export_address()
        return _native.exporter(self._owner, address, count, *_DLPACK_CODES[dtype], *self.__dlpack_device__())

    def _capsule(self, max_version: tuple[int, int] | None, copied: bool) -> Any:
        if self.dtype not in _DLPACK_CODES:
            raise BufferError(f"DLPack has no type for {self.dtype}")
        capsule = self._exporter(self.dtype).__dlpack__(max_version=max_version)
        if copied:
            _native.mark_copied(capsule)
        return capsule

    def _copy_on_device(self) -> "Array":
        device = open_device(self.device)
        copy = allocate(device, len(self), self.dtype)
        commands = device.native.commands()
        commands.copy(copy._span, self._span)
        commands.run()
        return copy


def wrap(owner: object, span: _native.Span, dtype: np.dtype[Any], device: str) -> Array:
    """An array over memory that `owner` keeps alive."""
    array = object.__new__(Array)
    array._owner, array._span, array._dtype, array._device = owner, span, dtype, device
    return array


def wrap_numpy(host: NDArray[Any]) -> Array:
    return wrap(host, _native.Span(host.ctypes.data, host.nbytes), host.dtype, CPU)


def byte_range(array: Array, start: int, stop: int) -> Array:
    return wrap(array._owner, array._span.subspan(start, stop - start), BYTE, array._device)


def _unpickle(host: NDArray[Any]) -> Array:
    return wrap_numpy(np.require(host, requirements=["W"]))


def allocate(device: Device, count: int, dtype: np.dtype[Any] = BYTE) -> Array:
    buffer = device.native.allocate(count * dtype.itemsize, False)
    return wrap(buffer, buffer.span, dtype, device.id)
