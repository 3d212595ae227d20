"""Dictionaries, prepared once for each device."""

import weakref
from typing import Any

from . import _native
from ._call import ArrayLike, Call, borrow, location
from ._device import CPU, Device
from ._tracebacks import raises_without_frames


class Dictionary:
    """One or more Zstandard dictionaries, kept ready on each device that has used them.

    A frame gets the one whose ID it names. With `raw`, each is plain content whatever it starts with,
    like the old file of `zstd --patch-from`.
    """

    @raises_without_frames
    def __init__(self, *contents: ArrayLike, raw: bool = False) -> None:
        self._contents = [_copy_to_host(content) for content in contents]
        self._raw = bool(raw)
        self._prepared: weakref.WeakKeyDictionary[Device, _native.Dictionaries] = weakref.WeakKeyDictionary()

    def __getstate__(self) -> tuple[list[bytes], bool]:
        return self._contents, self._raw

    def __setstate__(self, state: Any) -> None:
        Dictionary.__init__(self, *state[0], raw=state[1])


def _copy_to_host(content: ArrayLike) -> bytes:
    if location("dictionary", content) in (None, CPU):
        return borrow("dictionary", content).tobytes()
    call = Call(None, None, [("dictionary", content)])
    return call.to_host(call.borrow("dictionary", content)).tobytes()


def prepare(dictionary: Dictionary | ArrayLike, device: Device) -> _native.Dictionaries | None:
    if dictionary is None:
        return None
    if not isinstance(dictionary, Dictionary):
        dictionary = Dictionary(dictionary)
    if device not in dictionary._prepared:
        spans = [borrow("dictionary", content)._span for content in dictionary._contents]
        dictionary._prepared[device] = _native.Dictionaries.create(device.native, spans, dictionary._raw)
    return dictionary._prepared[device]
