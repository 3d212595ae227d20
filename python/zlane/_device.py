"""Devices: listed, opened once for each process, and forgotten in the child of a fork."""

import concurrent.futures
import dataclasses
import functools
import importlib.util
import os
import pathlib
import threading

from . import _native
from ._errors import DeviceError

CPU = "cpu"


@dataclasses.dataclass(frozen=True)
class DeviceInfo:
    """An entry of `devices()`."""

    id: str
    """What `device=` takes: "cpu", "cuda:0", "vulkan:1", "webgpu:0"."""
    name: str
    wave_size: int
    memory_bytes: int
    """0 if unknown."""
    software: bool
    """A GPU API that runs on the CPU, such as lavapipe."""
    problem: str
    """Why it cannot be used; empty if it can."""
    limitation: str = ""
    """Why it opens and yet cannot decode, sort or compact; empty if it can."""


class Device:
    """An open device."""

    def __init__(self, native: _native.Device) -> None:
        self.native = native
        self.id = DeviceInfo(*native.info()).id
        self.cuda = self.id.startswith("cuda")

    @functools.cached_property
    def background(self) -> tuple[_native.Loader, concurrent.futures.Executor]:
        """For `wait=False`: the loader that runs them in order, and a thread to hand out results."""
        return _native.Loader.create(self.native), concurrent.futures.ThreadPoolExecutor(1, "zlane")


def _offer_wgpu() -> None:
    """Tells the library of the wgpu-native in the `wgpu` package, without importing that."""
    package = importlib.util.find_spec("wgpu")
    for folder in (package and package.submodule_search_locations) or ():
        for library in pathlib.Path(folder).glob("resources/*wgpu_native-release.*"):
            _native.add_webgpu_library(str(library))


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
        if not self._drivers_started:
            _offer_wgpu()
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
    return sum(device.native.trim_pool() for device in list(_registry.opened.values()))
