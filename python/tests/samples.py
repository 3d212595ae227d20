"""Seeded content, and frames of it made by the zstandard package."""

import numpy as np
import zstandard

import zlane


def text(size, seed=0):
    random = np.random.default_rng(seed)
    words = [bytes(random.integers(97, 123, length, np.uint8)) for length in random.integers(2, 10, 200)]
    return b" ".join(words[i] for i in random.integers(0, len(words), size // 3 + 1))[:size]


def noise(size, seed=0):
    return np.random.default_rng(seed).bytes(size)


def compress(content, *, sized=True, checksum=False, level=3, dictionary=None):
    compressor = zstandard.ZstdCompressor(
        level, dict_data=dictionary, write_checksum=checksum, write_content_size=sized
    )
    return compressor.compress(content)


def with_wrong_checksum(content):
    frame = compress(content, checksum=True)
    return frame[:-1] + bytes([frame[-1] ^ 1])


def joined(pieces):
    return b"".join(pieces), np.cumsum([0, *map(len, pieces)])


def on(device, content):
    """Bytes in the memory of a device."""
    return zlane.decompress(compress(content), device=device)


def contents(batch):
    return [item.tobytes() for item in batch]


def refuse(*_):
    raise ValueError("refused by the test")


class OnlyDLPack:
    """Hides everything about an array but DLPack."""

    def __init__(self, array):
        self.__dlpack__ = array.__dlpack__
        self.__dlpack_device__ = array.__dlpack_device__
