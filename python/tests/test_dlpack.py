"""The version and the flags of DLPack capsules."""

import ctypes
import weakref

import numpy as np
import pytest

import zlane
from samples import compress, noise, on

CONTENT = noise(64)
READ_ONLY, IS_COPIED = 1, 2
USED_NAME, TABLE_NAME = b"used_dltensor_versioned", b"dlpack_exchange_api"  # Capsules only point to these.


class Header(ctypes.Structure):
    """The start of a DLManagedTensorVersioned."""

    _fields_ = (
        ("major", ctypes.c_uint32),
        ("minor", ctypes.c_uint32),
        ("context", ctypes.c_void_p),
        ("deleter", ctypes.c_void_p),
        ("flags", ctypes.c_uint64),
    )


def header_of(capsule):
    signature = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)
    return Header.from_address(
        signature(("PyCapsule_GetPointer", ctypes.pythonapi))(capsule, b"dltensor_versioned")
    )


def flags_of(array, **options):
    capsule = array.__dlpack__(max_version=(1, 0), **options)
    return header_of(capsule).flags


class Producer:
    """Gives a NumPy array's capsule, with these fields of its header changed."""

    def __init__(self, array, **fields):
        self._array, self._fields = array, fields

    def __dlpack_device__(self):
        return 1, 0

    def __dlpack__(self, **options):
        capsule = self._array.__dlpack__(**options)
        for name, value in self._fields.items():
            setattr(header_of(capsule), name, value)
        return capsule


def test_only_a_copy_says_that_it_is_one(device):
    array = on(device, CONTENT)
    assert flags_of(array, dl_device=(1, 0), copy=True) == IS_COPIED
    assert flags_of(array, dl_device=(1, 0)) == (0 if device == "cpu" else IS_COPIED)
    if not device.startswith("vulkan"):
        assert [flags_of(array, copy=copy) for copy in (True, None, False)] == [IS_COPIED, 0, 0]


def test_a_consumer_from_before_version_1_can_have_a_copy():
    class Old:
        def __dlpack_device__(self):
            return 1, 0

        def __dlpack__(self):
            return on("cpu", compress(CONTENT)).__dlpack__(copy=True)

    assert zlane.decompress(Old()).tobytes() == CONTENT


def test_a_copy_serves_as_input_but_not_as_out():
    data, out = np.frombuffer(compress(CONTENT), np.uint8), np.zeros(64, np.uint8)
    zlane.decompress(Producer(data, flags=IS_COPIED), out=Producer(out))
    assert out.tobytes() == CONTENT
    with pytest.raises(ValueError, match="out gave a copy of itself"):
        zlane.decompress(data, out=Producer(out, flags=IS_COPIED))
    with pytest.raises(ValueError, match=r"out\[0\] gave a copy of itself"):
        zlane.decompress_batch([data], out=[Producer(out, flags=IS_COPIED)])
    with pytest.raises(ValueError, match="out is read-only"):
        zlane.decompress(data, out=Producer(out, flags=READ_ONLY))


@pytest.mark.parametrize("major", [0, 2])
def test_an_unknown_major_version_is_refused_and_its_tensor_deleted(major):
    array = np.arange(4)
    assert zlane.scan(Producer(array, minor=99)).numpy().tolist() == [0, 1, 3, 6]
    with pytest.raises(BufferError, match=rf"DLPack {major}\.5, and zlane knows only version 1"):
        zlane.scan(Producer(array, major=major, minor=5))
    array = weakref.ref(array)
    assert array() is None


def test_a_capsule_is_used_once():
    capsule = np.arange(4).__dlpack__(max_version=(1, 0))
    producer = Producer(None)
    producer.__dlpack__ = lambda **options: capsule
    zlane.scan(producer)
    with pytest.raises(TypeError, match="unused DLPack capsule"):
        zlane.scan(producer)


def test_a_complex_view_on_cuda_is_aligned_as_a_whole(cuda):
    array = on(cuda, CONTENT)
    assert len(array[16:48].view(np.complex128)) == 2
    with pytest.raises(ValueError, match="not aligned for complex128"):
        array[8:40].view(np.complex128)


class Table(ctypes.Structure):
    """A DLPackExchangeAPI."""

    SHARE = ctypes.PYFUNCTYPE(ctypes.c_int, ctypes.py_object, ctypes.POINTER(ctypes.c_void_p))
    _fields_ = (
        ("major", ctypes.c_uint32),
        ("minor", ctypes.c_uint32),
        ("unused", ctypes.c_void_p * 2),
        ("share", SHARE),
        ("more_unused", ctypes.c_void_p * 2),
        ("current_stream", ctypes.c_void_p),
    )


def exchanging(major=1, failure=0):
    """A type of producer that has the exchange API, and notes whether `__dlpack__` was called."""

    def share(producer, shared):
        if not failure:
            capsule = producer._array.__dlpack__(max_version=(1, 0))
            shared[0] = ctypes.addressof(header_of(capsule))
            rename = ctypes.PYFUNCTYPE(ctypes.c_int, ctypes.py_object, ctypes.c_char_p)
            rename(("PyCapsule_SetName", ctypes.pythonapi))(capsule, USED_NAME)
        return failure

    class Exchanging(Producer):
        table = Table(major, 2, share=Table.SHARE(share), current_stream=1)
        wrap = ctypes.PYFUNCTYPE(ctypes.py_object, ctypes.c_void_p, ctypes.c_char_p, ctypes.c_void_p)
        __dlpack_c_exchange_api__ = wrap(("PyCapsule_New", ctypes.pythonapi))(
            ctypes.addressof(table), TABLE_NAME, None
        )
        was_asked = False

        def __dlpack__(self, **options):
            self.was_asked = True
            return super().__dlpack__(**options)

    return Exchanging


def test_the_exchange_api_is_used_and_keeps_nothing():
    keys = np.array([3, 1, 2], np.int32)
    producer, alive = exchanging()(keys), weakref.ref(keys)
    assert zlane.argsort(producer).numpy().tolist() == [1, 2, 0]
    assert not producer.was_asked
    del keys, producer
    assert alive() is None


@pytest.mark.parametrize(
    "kind",
    [exchanging(major=2), exchanging(failure=-1), type("Subclass", (exchanging(),), {})],
    ids=["version", "failure", "subclass"],
)
def test_the_exchange_api_gives_way_to_the_methods(kind):
    producer = kind(np.array([3, 1, 2], np.int32))
    assert zlane.argsort(producer).numpy().tolist() == [1, 2, 0]
    assert producer.was_asked


def test_the_producer_may_refuse_gradients_and_conjugates():
    learning, conjugate = exchanging()(np.zeros(3, np.float32)), exchanging()(np.zeros(3, np.complex64))
    learning.requires_grad = True
    for producer in learning, conjugate:
        zlane.compact(producer, np.ones(3, bool))
        assert producer.was_asked
