from collections.abc import Callable
from enum import Enum
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

_DeviceFields: TypeAlias = tuple[str, str, int, int, bool, str]
_TakeScratch: TypeAlias = Callable[[int], Span]
_Column: TypeAlias = NDArray[np.int64]

ITEM_BYTES: int

def version() -> str: ...
def list_devices() -> list[_DeviceFields]: ...
def note_fork() -> None: ...

class Span:
    def __init__(self, address: int, size: int, /) -> None: ...
    @property
    def address(self) -> int: ...
    @property
    def size(self) -> int: ...
    def subspan(self, skip: int, size: int, /) -> Span: ...

class Buffer:
    @property
    def span(self) -> Span: ...
    @property
    def host_address(self) -> int: ...

class Commands:
    def copy(self, to: Span, source: Span, /) -> None: ...
    def submit(self) -> None: ...
    def wait(self) -> None: ...
    def run(self) -> None: ...

class Device:
    @staticmethod
    def open(id: str, /) -> Device: ...
    def info(self) -> _DeviceFields: ...
    def allocate(self, size: int, pinned: bool, /) -> Buffer: ...
    def upload(self, to: Span, host: Span, /) -> None: ...
    def download(self, host: Span, source: Span, /) -> None: ...
    def commands(self) -> Commands: ...
    def commands_on_stream(self, stream: int, /) -> Commands: ...

class Tensor:
    @staticmethod
    def take(capsule: object, /) -> Tensor: ...
    @property
    def writable(self) -> bool: ...
    @property
    def contiguous(self) -> bool: ...
    @property
    def ndim(self) -> int: ...
    @property
    def dtype(self) -> tuple[int, int, int]: ...
    @property
    def span(self) -> Span: ...

def exporter(
    owner: object, address: int, count: int, code: int, bits: int, device_type: int, device_id: int, /
) -> Any: ...

class Limits:
    def __init__(
        self,
        items: int,
        input_bytes: int,
        output_bytes: int,
        blocks: int | None,
        sequences: int,
        literals: int,
        largest_output: int,
    ) -> None: ...
    def scratch_bytes(self, device: Device, /) -> int: ...

class Dictionaries:
    @staticmethod
    def create(device: Device, contents: list[Span], raw: bool, /) -> Dictionaries: ...

def measure(data: Span, starts: _Column, ends: _Column, measures: NDArray[np.uint64], /) -> None: ...
def output_bound(host: Span, /) -> int: ...
def write_items(
    host: int, data: Span, starts: _Column, ends: _Column, output: Span, sizes: _Column | int, /
) -> bool: ...
def size_without_gaps(host: int, offsets: _Column, /) -> int | None: ...
def decode(
    commands: Commands,
    items: int,
    results: int,
    limits: Limits,
    scratch: Span,
    verify: bool,
    dictionaries: Dictionaries | None,
    /,
) -> None: ...
def describe(status: int, detail: int, size: int, position: int, /) -> str: ...

class StreamDecoder:
    @staticmethod
    def create(
        device: Device,
        to_host: bool,
        memory_budget: int,
        max_output_bytes: int,
        verify: bool,
        dictionaries: Dictionaries | None,
        /,
    ) -> StreamDecoder: ...
    def write(self, host: Span, /) -> int: ...
    def finish(self) -> None: ...
    def read(self) -> tuple[Span, int]: ...
    def done(self) -> bool: ...

class Type(Enum):
    u32 = 0
    i32 = 1
    f32 = 2
    u64 = 3
    i64 = 4
    f64 = 5

def scan(
    commands: Commands,
    take_scratch: _TakeScratch,
    type: Type,
    count: int,
    input: int,
    output: int,
    exclusive: bool,
    /,
) -> None: ...
def sort(
    commands: Commands,
    take_scratch: _TakeScratch,
    type: Type,
    count: int,
    keys: int,
    sorted_keys: int,
    value_bytes: int,
    values: int,
    sorted_values: int,
    descending: bool,
    /,
) -> None: ...
def compact(
    commands: Commands,
    take_scratch: _TakeScratch,
    count: int,
    flags: int,
    flag_bytes: int,
    items: int,
    item_bytes: int,
    output: int,
    kept: int,
    /,
) -> None: ...
