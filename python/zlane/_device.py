"""Devices: listed, opened once for each process, and forgotten in the child of a fork."""

import dataclasses
import functools
import os
import threading
from typing import TypeAlias

from . import _cuda, _native
from ._errors import DeviceError
from ._pool import Pool

CPU = "cpu"
_CACHE_WITHOUT_A_GPU = 256 << 20

DecodeLimits: TypeAlias = tuple[int, int, int, int | None, int, int, int]
"""The fields of `zlane::Limits`."""


@dataclasses.dataclass(frozen=True)
class DeviceInfo:
    """An entry of `devices()`."""

    id: str
    """What `device=` takes: "cpu", "cuda:0", "vulkan:1"."""
    name: str
    wave_size: int
    memory_bytes: int
    """0 if unknown."""
    software: bool
    """A GPU API that runs on the CPU, such as lavapipe."""
    problem: str
    """Why it cannot be used; empty if it can."""


class Device:
    """An open device, with its memory pool."""

    def __init__(self, native: _native.Device) -> None:
        info = DeviceInfo(*native.info())
        self.native = native
        self.id = info.id
        kind, _, index = info.id.partition(":")
        self.cuda = _cuda.Context(int(index)) if kind == "cuda" else None
        most_idle = _CACHE_WITHOUT_A_GPU if info.software or kind == CPU else info.memory_bytes // 8
        self.pool = Pool(native, most_idle, self.cuda.wait_for_all_streams if self.cuda else lambda: None)
        # The count and rough size of the last batch that was sampled, and the size of its items or 0.
        self.even_batch: tuple[tuple[int, int] | None, int] = None, 0
        self.scratch_bytes = functools.lru_cache(8)(
            lambda limits: _native.Limits(*limits).scratch_bytes(native)
        )


class _Registry:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self.opened: dict[str, Device] = {}  # By every name that was asked for.
        self._drivers_started = False
        self._drivers_inherited = False

    def after_fork(self) -> None:
        _native.note_fork()
        self._lock = threading.Lock()
        self.opened = {}
        self._drivers_inherited = self._drivers_started

    def start_drivers(self) -> None:
        if self._drivers_inherited:
            raise DeviceError(
                "this process was forked after its parent had started the GPU drivers, which do not survive "
                "a fork: use device='cpu', or the 'spawn' or 'forkserver' start method"
            )
        self._drivers_started = True

    def open(self, name: str) -> Device:
        if name == "auto" and self._drivers_inherited:
            name = CPU
        if device := self.opened.get(name):
            return device
        with self._lock:
            if name != CPU:
                self.start_drivers()
            device = Device(_native.Device.open(name))
            self.opened[name] = self.opened.setdefault(device.id, device)
            return self.opened[name]


_registry = _Registry()
open_device = _registry.open
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_registry.after_fork)


def device_name(device: object) -> str:
    """The name that a `device=` argument stands for."""
    if isinstance(device, DeviceInfo):
        return device.id
    if isinstance(device, str) or (hasattr(device, "type") and hasattr(device, "index")):  # A torch.device.
        return str(device)
    raise TypeError(f"device must be a name such as 'cpu' or 'cuda:0', not {type(device).__name__}")


def devices() -> list[DeviceInfo]:
    """Every device, "cpu" last. An API that has no device gets one entry, whose `problem` says why."""
    _registry.start_drivers()
    return [DeviceInfo(*fields) for fields in _native.list_devices()]


def empty_cache() -> int:
    """Frees the memory that is kept for reuse on every device, and returns how many bytes that was."""
    return sum(device.pool.clear() for device in list(_registry.opened.values()))
