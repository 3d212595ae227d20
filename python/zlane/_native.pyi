from collections.abc import Callable, Sequence
from enum import Enum
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

_DeviceFields: TypeAlias = tuple[str, str, int, int, bool, str, str]
_TakeScratch: TypeAlias = Callable[[int], Span]
_Column: TypeAlias = NDArray[np.int64]
_Failure: TypeAlias = tuple[int, int, str, int, int]
_Loaded: TypeAlias = tuple[Buffer, bytearray, bytearray, list[_Failure]]
_ReadAt: TypeAlias = Callable[[int, memoryview], int]
_Slice: TypeAlias = tuple[int, int, int]
_FrameFields: TypeAlias = tuple[int, int, bool, int | None, int, int, int | None]

def version() -> str: ...
def list_devices() -> list[_DeviceFields]: ...
def add_webgpu_library(path: str) -> None: ...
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
    def mark_shared(self) -> None: ...

class Commands:
    def copy(self, to: Span, source: Span, /) -> None: ...
    def run(self) -> None: ...

class Device:
    @staticmethod
    def open(id: str, /) -> Device: ...
    def info(self) -> _DeviceFields: ...
    def allocate(self, size: int, pinned: bool, /) -> Buffer: ...
    def trim_pool(self) -> int: ...
    def wait_for_stream(self, stream: int, /) -> None: ...
    def upload(self, to: Span, host: Span, /) -> None: ...
    def download(self, host: Span, source: Span, /) -> None: ...
    def commands(self) -> Commands: ...
    def commands_on_stream(self, stream: int, /) -> Commands: ...

class Tensor:
    def __init__(self, capsule: object, /) -> None: ...
    @property
    def copied(self) -> bool: ...
    @property
    def writable(self) -> bool: ...
    @property
    def contiguous(self) -> bool: ...
    @property
    def shape(self) -> list[int]: ...
    @property
    def dtype(self) -> tuple[int, int, int]: ...
    @property
    def span(self) -> Span: ...

def exchange(table: object, array: object, /) -> tuple[object, int, int, int] | None: ...
def exporter(
    owner: object,
    address: int,
    shape: Sequence[int],
    code: int,
    bits: int,
    device_type: int,
    device_id: int,
    /,
) -> Any: ...
def mark_copied(capsule: object, /) -> None: ...

class BufferBase: ...

class Dictionaries:
    @staticmethod
    def create(device: Device, contents: list[Span], raw: bool, /) -> Dictionaries: ...

class Load:
    def __init__(self, items: list[object], ndarray: type, /) -> None: ...
    def item(self, index: int, /) -> Any: ...
    @property
    def others(self) -> list[int]: ...
    @property
    def first_ndarray(self) -> int | None: ...
    def release(self) -> None: ...
    def set_memory(self, item: int, span: Span, on_gpu: bool, owner: object, /) -> None: ...
    def set_file(self, item: int, path: bytes, /) -> None: ...
    def set_ranges(self, bounds: _Column, stride: int, count: int, /) -> None: ...
    def set_outputs(self, spans: list[Span], separate: bool, on_gpu: bool, owner: object, /) -> None: ...
    def set_options(
        self, alignment: int, verify: bool, cap: int, expected: int, dictionaries: Dictionaries | None, /
    ) -> None: ...
    def follow_stream(self, device: Device, stream: int, /) -> None: ...

def run_load(device: Device, load: Load, on_main_thread: bool, /) -> _Loaded: ...

class Loader:
    @staticmethod
    def create(device: Device, /) -> Loader: ...
    def submit(self, load: Load, /) -> Ticket: ...

class Ticket:
    def stop(self) -> None: ...
    def take(self) -> _Loaded: ...

class Trailing(Enum):
    error = 0
    ignore = 1

class SeekTableUse(Enum):
    check = 0
    trust = 1
    ignore = 2

class Input:
    @staticmethod
    def host(span: Span, /) -> Input: ...
    @staticmethod
    def device(device: Device, span: Span, /) -> Input: ...
    @staticmethod
    def file(size: int, /) -> Input: ...
    def frames(self, read_at: _ReadAt | None, trailing: Trailing, /) -> list[_FrameFields]: ...
    def end_of_frames(self, read_at: _ReadAt | None, /) -> int: ...

class RangeReader:
    @staticmethod
    def open(
        device: Device,
        input: Input,
        read_at: _ReadAt,
        memory_budget: int,
        max_output_bytes: int,
        verify: bool,
        trailing: Trailing,
        seek_table: SeekTableUse,
        dictionaries: Dictionaries | None,
        /,
    ) -> RangeReader: ...
    def read_some(self, read_at: _ReadAt, position: int, host: Span, needed: int, /) -> int: ...
    def reach(self, read_at: _ReadAt, position: int, /) -> int: ...

class StreamDecoder:
    @staticmethod
    def create(
        device: Device,
        to_host: bool,
        memory_budget: int,
        max_output_bytes: int,
        verify: bool,
        trailing: Trailing,
        dictionaries: Dictionaries | None,
        /,
    ) -> StreamDecoder: ...
    def write(self, host: Span, /) -> int: ...
    def flush(self) -> None: ...
    def finish(self) -> None: ...
    def read(self) -> tuple[Span, int]: ...
    def done(self) -> bool: ...

class FilterKind(Enum):
    shuffle = 0
    bitshuffle = 1
    zstd = 2
    blosc = 3
    bitshuffle_zstd = 4
    crc32c = 5
    fletcher32 = 6

class ArrayRead:
    @staticmethod
    def describe(
        chunk_shape: Sequence[int],
        order: Sequence[int],
        swap_bytes: int,
        fill: bytes,
        filters: Sequence[tuple[FilterKind, int, int]],
        selection: Sequence[_Slice],
        destination: Span,
        /,
    ) -> ArrayRead: ...
    def run(
        self, device: Device, sources: Sequence[bytes | Span], table: Span, on_main_thread: bool, /
    ) -> list[_Failure]: ...

def selected_chunks(slice: _Slice, chunk_length: int, /) -> list[int]: ...

class Type(Enum):
    u32 = 0
    i32 = 1
    f32 = 2
    u64 = 3
    i64 = 4
    f64 = 5
    u16 = 6
    i16 = 7
    f16 = 8
    bf16 = 9

class FloatOrder(Enum):
    total = 0
    numpy = 1

class Operator(Enum):
    sum = 0
    min = 1
    max = 2

def scan(
    commands: Commands,
    take_scratch: _TakeScratch,
    type: Type,
    count: int,
    input: int,
    output: int,
    exclusive: bool,
    op: Operator,
    /,
) -> None: ...
def reduce(
    commands: Commands,
    take_scratch: _TakeScratch,
    type: Type,
    count: int,
    input: int,
    result: int,
    op: Operator,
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
    float_order: FloatOrder,
    row_length: int,
    /,
) -> None: ...
def runs(
    commands: Commands,
    take_scratch: _TakeScratch,
    type: Type,
    count: int,
    keys: int,
    run_keys: int,
    lengths: int,
    found: int,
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
