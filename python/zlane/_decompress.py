"""Zstandard in one call: a single input, or a batch."""

from concurrent.futures import Future
from typing import Literal, TypedDict, Unpack, overload

from . import _native
from ._array import Array
from ._batch import Batch
from ._call import ArrayLike, DeviceLike, StreamLike
from ._dictionary import Dictionary
from ._input import Trailing, trailing_rule
from ._load import Load
from ._tracebacks import raises_without_frames


class _Options(TypedDict, total=False):
    dictionary: Dictionary | ArrayLike
    out: ArrayLike
    max_output_size: int | None
    verify: bool
    device: DeviceLike
    stream: StreamLike


class _SingleOptions(_Options, total=False):
    trailing: Trailing


class _BatchOptions(_Options, total=False):
    ranges: ArrayLike
    size_hint: int | ArrayLike
    errors: Literal["raise", "status"]
    align: int


@overload
def decompress(
    data: ArrayLike, *, wait: Literal[True] = True, **options: Unpack[_SingleOptions]
) -> Array: ...
@overload
def decompress(
    data: ArrayLike, *, wait: Literal[False], **options: Unpack[_SingleOptions]
) -> Future[Array]: ...
@raises_without_frames
def decompress(
    data: ArrayLike,
    *,
    dictionary: Dictionary | ArrayLike = None,
    out: ArrayLike = None,
    max_output_size: int | None = None,
    verify: bool = True,
    device: DeviceLike = None,
    stream: StreamLike = None,
    wait: bool = True,
    trailing: Trailing = "error",
) -> Array | Future[Array]:
    """Decodes any run of frames and skippable frames, and returns the content as bytes on the device.

    `data` is a buffer, an array or a path such as a `pathlib.Path`. With `out`, the result is a view of its
    start. `verify` checks the checksums of frames that have one. `wait=False` gives a future at once.
    `trailing="ignore"` stops where the frames do, if other data such as padding follows them.
    Raises `DecodeError` for damage, and for content larger than `max_output_size` or `out`.
    """
    if isinstance(out, list | tuple):
        raise TypeError("out must be a buffer or a DLPack array: a list of them is for decompress_batch")

    def conclude(batch: Batch) -> Array:
        batch._raise_first_error(name_item=False)
        return batch.data

    rule = trailing_rule(trailing)
    load = Load(data, False, out, {}, device, stream)
    if rule is _native.Trailing.ignore:
        load.split_off_trailing_data()
    load.configure(dictionary, max_output_size, verify)
    return load.run(wait, conclude)


@overload
def decompress_batch(
    data: ArrayLike,
    offsets: ArrayLike = None,
    *,
    wait: Literal[True] = True,
    **options: Unpack[_BatchOptions],
) -> Batch: ...
@overload
def decompress_batch(
    data: ArrayLike, offsets: ArrayLike = None, *, wait: Literal[False], **options: Unpack[_BatchOptions]
) -> Future[Batch]: ...
@raises_without_frames
def decompress_batch(
    data: ArrayLike,
    offsets: ArrayLike = None,
    *,
    ranges: ArrayLike = None,
    size_hint: int | ArrayLike = None,
    errors: Literal["raise", "status"] = "raise",
    align: int = 1,
    dictionary: Dictionary | ArrayLike = None,
    out: ArrayLike = None,
    max_output_size: int | None = None,
    verify: bool = True,
    device: DeviceLike = None,
    stream: StreamLike = None,
    wait: bool = True,
) -> Batch | Future[Batch]:
    """Decodes many items at once: a list of buffers and paths, or parts of one buffer or file.

    Item `i` of those parts is bytes `offsets[i]` to `offsets[i + 1]`, or `ranges[i, 0]` to `ranges[i, 1]`.
    Each item's content starts at a multiple of `align`, or in its own array if `out` is a list.
    The first bad item raises, unless `errors` is "status". `max_output_size` bounds each item.
    `size_hint` gives the decoded size of every item, or of each, for input on a GPU that does not state it.
    The other arguments are those of `decompress`.
    """
    if errors not in ("raise", "status"):
        raise ValueError(f"errors is {errors!r}, and must be 'raise' or 'status'")
    is_list = isinstance(data, list | tuple)
    if is_list + (offsets is not None) + (ranges is not None) != 1:
        raise TypeError(
            "decompress_batch takes either one buffer with offsets or ranges, or a list of buffers without"
        )

    def conclude(batch: Batch) -> Batch:
        if errors == "raise":
            batch._raise_first_error(name_item=True)
        return batch

    load = Load(
        data, is_list, out, {"offsets": offsets, "ranges": ranges, "size_hint": size_hint}, device, stream
    )
    if offsets is not None:
        load.split_at_offsets(offsets)
    if ranges is not None:
        load.split_into_ranges(ranges)
    load.configure(dictionary, max_output_size, verify, size_hint, align)
    return load.run(wait, conclude)
