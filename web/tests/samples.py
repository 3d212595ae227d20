import base64
import random

import zstandard

WORDS = [random.Random(word).randbytes(2 + word % 7).hex().encode() for word in range(3000)]


def content_of(size, seed=0):
    return b" ".join(random.Random(seed).choices(WORDS, k=size // 4 + 1))[:size]


def compress(content, **options):
    return zstandard.ZstdCompressor(write_checksum=True, **options).compress(content)


def encoded(data):
    return base64.b64encode(data).decode()
