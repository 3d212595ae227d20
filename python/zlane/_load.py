"""One call's arguments as a load for the C++ loader, and its result as a `Batch`."""

import os
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

import numpy as np

from . import _native
from ._array import BYTE, byte_range, wrap
from ._batch import Batch, Failure
from ._call import ArrayLike, Call, DeviceLike, StreamLike, location
from ._columns import read_offsets, read_ranges, total_hint
from ._device import CPU
from ._dictionary import Dictionary, prepare
from ._errors import UNLIMITED, Status, byte_count
from ._input import opened
from ._tracebacks import drop_frames

T = TypeVar("T")


class Load:
    """Made in steps: the constructor, then at most one of the `split` methods, `configure`, and `run`."""

    def __init__(
        self,
        data: ArrayLike,
        is_list: bool,
        out: ArrayLike,
        columns: dict[str, ArrayLike],
        device: DeviceLike,
        stream: StreamLike,
    ) -> None:
        items = (data if isinstance(data, list) else list(data)) if is_list else [data]
        self._native = _native.Load(items, np.ndarray)
        self._count = len(items)
        self._is_split = False
        self._paths: dict[int, str | bytes] = {}
        arrays: dict[int, tuple[str, ArrayLike]] = {}
        for index in self._native.others:
            if isinstance(item := self._native.item(index), os.PathLike):
                self._paths[index] = os.fspath(item)
            else:
                arrays[index] = (f"data[{index}]" if is_list else "data"), item

        self._separate = isinstance(out, list | tuple)
        outs = [(f"out[{i}]", array) for i, array in enumerate(out)] if self._separate else []
        if not self._separate and out is not None:
            outs = [("out", out)]
        if device is None and outs:
            device = location(*outs[0]) or CPU
        named = [*outs, *arrays.values(), *(c for c in columns.items() if location(*c) not in (None, CPU))]
        if self._native.first_ndarray is not None:
            named.append(("data", self._native.item(self._native.first_ndarray)))
        self._call = Call(device, stream, named)

        self._data = data
        self._on_gpu = False
        for index, path in self._paths.items():
            self._native.set_file(index, os.fsencode(path))
        for index, (name, value) in arrays.items():
            if isinstance(value, str):
                raise TypeError(
                    f"{name} must be a buffer or a DLPack array, not str: a path is a pathlib.Path"
                )
            self._data = array = self._call.borrow(name, value)
            self._on_gpu |= array.device != CPU
            self._native.set_memory(index, array._span, array.device != CPU, array)
        self._outs = [self._call.borrow_out(name, value) for name, value in outs]
        # Host memory and the pool's depend on no stream, so the default one does not hold such a load back.
        self._follows_stream = self._call.device.cuda and (stream is not None or self._on_gpu or bool(outs))
        self._cap = UNLIMITED

    def split_at_offsets(self, value: ArrayLike) -> None:
        offsets = read_offsets(self._call, value)
        if not self._paths:
            data = self._call.borrow("data", self._data)
            if offsets[-1] > data.nbytes:
                raise ValueError(f"offsets end at {offsets[-1]}, and data has {data.nbytes} bytes")
        self._count, self._is_split = len(offsets) - 1, True
        self._native.set_ranges(offsets, 1, self._count)

    def split_into_ranges(self, value: ArrayLike) -> None:
        ranges = read_ranges(self._call, value)
        self._count, self._is_split = len(ranges), True
        self._native.set_ranges(ranges, 2, self._count)

    def split_off_trailing_data(self) -> None:
        if self._paths and not os.path.isfile(self._paths[0]):
            return  # The load says what is wrong with it.
        with opened(self._data, self._call) as (source, read_at):
            self.split_into_ranges([[0, source.end_of_frames(read_at)]])

    def configure(
        self,
        dictionary: Dictionary | ArrayLike,
        max_output_size: int | None,
        verify: bool,
        size_hint: ArrayLike = None,
        align: int = 1,
    ) -> None:
        self._cap = byte_count("max_output_size", max_output_size)
        hint = 0 if size_hint is None else total_hint(self._call, size_hint, self._count)
        alignment = byte_count("align", align, 1)
        expected = min(hint, (self._cap + max(alignment - 1, 0)) * self._count) if self._on_gpu else 0
        dictionaries = prepare(dictionary, self._call.device)
        self._native.set_options(alignment, bool(verify), self._cap, expected, dictionaries)
        if self._separate and len(self._outs) != self._count:
            raise ValueError(f"out has {len(self._outs)} arrays, and there are {self._count} items")
        if self._outs:
            spans = [array._span for array in self._outs]
            self._native.set_outputs(spans, self._separate, self._call.device.id != CPU, self._outs)

    def run(self, wait: bool, conclude: Callable[[Batch], T]) -> T | Future[T]:
        device = self._call.device
        if self._follows_stream:
            self._native.follow_stream(device.native, self._call.stream)
        if wait:
            on_main_thread = threading.current_thread() is threading.main_thread()
            return conclude(self._batch_from(*_native.run_load(device.native, self._native, on_main_thread)))

        return self._submit(conclude)

    def _submit(self, conclude: Callable[[Batch], T]) -> Future[T]:
        """By the time that the future is done, in whatever way, only its result holds the caller's memory."""
        loader, executor = self._call.device.background
        future: Future[T] = Future()
        ticket = loader.submit(self._native)
        unfinished = [(self, ticket)]  # Emptied at the end, as a future keeps its callbacks.

        def hand_out() -> None:
            running = False
            try:
                loaded = ticket.take()
                if not (running := future.set_running_or_notify_cancel()):
                    return
                result = conclude(self._batch_from(*loaded))
            except Exception as error:
                drop_frames(error)
                if running or future.set_running_or_notify_cancel():
                    self._release()
                    future.set_exception(error)
            else:
                self._release()
                future.set_result(result)

        def stop(done: Future[T]) -> None:
            load, its_ticket = unfinished.pop()
            if done.cancelled():  # `cancel` runs this, and so returns once the load has let go of `out`.
                its_ticket.stop()
                load._release()

        future.add_done_callback(stop)
        executor.submit(hand_out)
        return future

    def _release(self) -> None:
        self._native.release()
        self._data, self._outs = None, []

    def _batch_from(
        self,
        buffer: _native.Buffer,
        offset_bytes: bytearray,
        size_bytes: bytearray,
        failed: list[tuple[int, int, str, int, int]],
    ) -> Batch:
        offsets, sizes = np.frombuffer(offset_bytes, np.int64), np.frombuffer(size_bytes, np.int64)
        failures = {fields[0]: self._failure(*fields) for fields in failed}
        if self._separate:
            return Batch(self._outs, offsets, sizes, failures)
        if self._outs:
            return Batch(byte_range(self._outs[0], 0, offsets.item(-1)), offsets, sizes, failures)
        return Batch(wrap(buffer, buffer.span, BYTE, self._call.device.id), offsets, sizes, failures)

    def _failure(self, index: int, code: int, message: str, least: int, errno: int) -> Failure:
        if code == Status.OUTPUT_TOO_SMALL:  # In the words of Python's arguments.
            if least > self._cap:
                message = f"the content has at least {least} bytes, and max_output_size is {self._cap}"
            else:
                name, array = (
                    (f"out[{index}]", self._outs[index]) if self._separate else ("out", self._outs[0])
                )
                message = f"the content has at least {least} bytes, and {name}, which has {array.nbytes}, "
                message += "has no room for them"
        return Failure(index, Status(code), message, self._paths.get(0 if self._is_split else index), errno)
