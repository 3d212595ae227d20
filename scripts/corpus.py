#!/usr/bin/env python3
"""Makes a corpus for the benchmarks, with a folder for each set. It needs no network, and replaces no file.

`general`, `assets` and `tables` are for `zlane-bench --corpus FOLDER` and the scripts in bench/. Time any of
the others with `zlane-bench FOLDER/SET --frame-size 256KiB`.
"""

import argparse
import dataclasses
import hashlib
import importlib.util
import itertools
import json
import math
import os
import statistics
import struct
import sys
import sysconfig
import tempfile
import zipfile
import zlib
from array import array
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from random import Random

MB, MIB = 10**6, 1 << 20
BATCH = 1 << 16  # How many values a generator makes at a time.

# The files of the Silesia corpus that are in `general`, with how much of each is taken. None is all of it.
SILESIA = {"dickens": None, "mr": None, "nci": 10 * MB, "osdb": None, "reymont": None, "xml": None}
# The SHA-256 of the set that docs/performance.md was measured with, its files joined in name order.
GENERAL_DIGEST = "8e2a6002a686703ce069c79667f4116e5cf8fcfc9f0311cb2f61587e8bc30f3a"

Generator = Callable[[Random], Iterator[bytes]]
"""Yields content without end."""


class CorpusError(Exception):
    """A fault in the arguments or in the files that they name."""


@dataclasses.dataclass
class DataSet:
    files: dict[str, Iterable[bytes]]
    origin: str
    """Tells the user where the content is from."""


# The sets of numbers, which are defined by their distributions.


def bf16(random: Random) -> Iterator[bytes]:
    """Normal values with a deviation of 0.02, like a model's weights. They compress to nearly all literals.

    Picking one of 65,536 quantiles is many times as fast as drawing and rounding each value.
    """
    normal = statistics.NormalDist(0, 0.02)
    singles = array("f", (normal.inv_cdf((index + 0.5) / 65536) for index in range(65536)))
    rounded = [struct.pack("<H", (bits + 0x8000) >> 16) for bits in array("I", singles.tobytes())]
    while True:
        yield b"".join(map(rounded.__getitem__, array("H", random.randbytes(2 * BATCH))))


def timestamps(random: Random) -> Iterator[bytes]:
    """Running sums of uniform steps below 2,000, as int64."""
    total = 0
    while True:
        sums = list(itertools.accumulate(random.choices(range(2000), k=BATCH), initial=total))[1:]
        total = sums[-1]
        yield struct.pack(f"<{BATCH}q", *sums)


def sparse(random: Random) -> Iterator[bytes]:
    """Poisson counts with a mean of 0.02, as uint16. They compress to long matches.

    Events with exponential gaps give each element such a count, with no draw for the many that stay 0.
    """
    while True:
        counts = [0] * BATCH
        position = 0.0
        while (position := position + random.expovariate(0.02)) < BATCH:
            counts[int(position)] += 1
        yield struct.pack(f"<{BATCH}H", *counts)


# Stand-ins for the manual's sets. They are the same kinds of data, but do not compress like the real ones.


def words(random: Random) -> Iterator[str]:
    """Invented words, of which the nth is used 1/n as often as the first, as in a natural language."""
    syllables = [consonant + vowel for consonant in ["", *"bcdfghlmnprstvw"] for vowel in "aeiou"]
    ranks = range(1, 20001)
    vocabulary = ["".join(random.choices(syllables, k=1 + rank.bit_length() // 4)) for rank in ranks]
    weights = list(itertools.accumulate(1 / rank for rank in ranks))
    while True:
        yield from random.choices(vocabulary, cum_weights=weights, k=BATCH)


def records(random: Random) -> Iterator[dict[str, object]]:
    """The rows of a log of orders."""
    names = words(random)
    time = 1_600_000_000
    for number in itertools.count():
        time += random.randrange(60)
        yield {
            "order": number,
            "time": time,
            "customer": next(names).title(),
            "state": random.choice(["open", "paid", "paid", "sent", "sent", "sent", "returned"]),
            "price": round(random.lognormvariate(3, 1), 2),
            "note": " ".join(itertools.islice(names, random.randrange(4))),
        }


def prose(random: Random) -> Iterator[bytes]:
    text = words(random)
    while True:
        yield (" ".join(itertools.islice(text, random.randrange(4, 25))).capitalize() + ".\n").encode()


def xml(random: Random) -> Iterator[bytes]:
    for record in records(random):
        fields = "".join(f"  <{key}>{value}</{key}>\n" for key, value in record.items())
        yield f"<record>\n{fields}</record>\n".encode()


def csv(random: Random) -> Iterator[bytes]:
    return ((",".join(map(str, record.values())) + "\n").encode() for record in records(random))


def json_lines(random: Random) -> Iterator[bytes]:
    return ((json.dumps(record) + "\n").encode() for record in records(random))


def scan(random: Random) -> Iterator[bytes]:
    """Rows of 512 halfwords, as in a medical image: a noisy object between two black margins."""
    for row in itertools.count():
        margin = int(128 + 96 * math.cos(row / 80))
        steps = random.choices(range(-4, 5), k=511 - 2 * margin)
        levels = [level % 4096 for level in itertools.accumulate(steps, initial=600)]
        yield bytes(2 * margin) + struct.pack(f"<{len(levels)}H", *levels) + bytes(2 * margin)


def texture(random: Random) -> Iterator[bytes]:
    """BC1 blocks: two colours that drift, and sixteen 2-bit choices between them. Some areas are flat."""
    colour = 0x8410
    while True:
        colour = (colour + random.choice([-0x800, -0x20, -1, 0, 0, 1, 0x20, 0x800])) % 0x10000
        if random.random() < 0.02:
            yield struct.pack("<HHI", colour, colour, 0) * random.randrange(1, 64)
        else:
            yield struct.pack("<HHI", colour, max(colour - 0x1082, 0), random.getrandbits(32))


def mesh(random: Random) -> Iterator[bytes]:
    """Strips of a rough terrain: 256 vertices, each with a position and a texture coordinate, and indices."""
    corners = (0, 1, 256, 1, 257, 256)
    for row in itertools.count():
        for column in range(256):
            height = math.sin(row / 20) * math.cos(column / 30) + random.random() / 50
            yield struct.pack("<5f", column, height, row, column / 256, row % 256 / 256)
        indices = [256 * row + column + corner for column in range(255) for corner in corners]
        yield struct.pack(f"<{len(indices)}I", *indices)


NUMBERS: dict[str, Generator] = {"bf16": bf16, "timestamps": timestamps, "sparse": sparse}
STAND_INS: dict[str, tuple[int, list[Generator]]] = {
    "general": (52 * MB, [csv, prose, scan, xml]),
    "assets": (12 * MB, [mesh, texture]),
    "tables": (10 * MB, [csv, json_lines]),
}
SETS = [*STAND_INS, "source", "binary", *NUMBERS]


def take(chunks: Iterable[bytes], size: int) -> Iterator[bytes]:
    """The first `size` bytes."""
    for chunk in chunks:
        yield chunk[:size]
        size -= len(chunk)
        if size <= 0:
            return


def stand_in(name: str, most: int) -> DataSet:
    size, generators = STAND_INS[name]
    share = min(size, most) // len(generators)
    files: dict[str, Iterable[bytes]] = {
        f"stand-in-{make.__name__}": take(make(Random(f"{name} {make.__name__}")), share)
        for make in generators
    }
    return DataSet(files, "a generated stand-in: its figures are NOT comparable with the manual's")


# The sets that are made of files.


def read_silesia(path: Path) -> DataSet:
    """`general`, from a folder or a zip archive that has the corpus's files at any depth."""
    try:
        if path.is_dir():
            found = {file.name: file for file in sorted(path.rglob("*")) if file.is_file()}
            content = {name: found[name].read_bytes() for name in SILESIA if name in found}
        else:
            with zipfile.ZipFile(path) as archive:
                members = {member.rpartition("/")[2]: member for member in archive.namelist()}
                content = {name: archive.read(members[name]) for name in SILESIA if name in members}
    except (zipfile.BadZipFile, zlib.error, RuntimeError) as error:
        raise CorpusError(f"{path} is neither a folder nor a zip archive that can be read: {error}") from None
    if missing := [name for name in SILESIA if not content.get(name)]:
        raise CorpusError(f"{path} lacks these files of the Silesia corpus: {', '.join(missing)}")

    content = {name: content[name][:size] for name, size in SILESIA.items()}
    is_same = hashlib.sha256(b"".join(content.values())).hexdigest() == GENERAL_DIGEST
    verdict = (
        "the manual's set, byte for byte" if is_same else "it differs, so its figures are NOT comparable"
    )
    return DataSet({name: [data] for name, data in content.items()}, f"from {path}: {verdict}")


def installed_files(*patterns: str) -> list[Path]:
    """The files that match, in this Python's standard library and packages. They are in name order."""
    folders = {Path(sysconfig.get_path(name)) for name in ("stdlib", "platstdlib", "purelib", "platlib")}
    found = {path for folder in folders for pattern in patterns for path in folder.rglob(pattern)}
    return sorted(path for path in found if path.is_file() and os.access(path, os.R_OK))


def libtorch() -> Path | None:
    """PyTorch's library for the CPU, if that is installed. It is found without an import."""
    torch = importlib.util.find_spec("torch")
    path = Path(torch.origin).parent / "lib" / "libtorch_cpu.so" if torch and torch.origin else None
    return path if path and path.is_file() else None


def joined(name: str, paths: list[Path], what: str, size: int) -> DataSet:
    """The files end to end, and again from the first if they have less than `size` bytes."""
    available = sum(path.stat().st_size for path in paths)
    if available == 0:
        raise CorpusError(f"there is nothing to make {name} of: {what} has no content")

    def chunks() -> Iterator[bytes]:
        for path in paths:
            with path.open("rb") as file:
                while chunk := file.read(MIB):
                    yield chunk

    repeated = f", {available:,} bytes repeated" if available < size else ""
    origin = f"{what}{repeated}: its figures compare only with those from the same files"
    return DataSet({name: take(itertools.cycle(chunks()), size)}, origin)


def plan_set(name: str, size: int, silesia: Path | None, binary: Path | None) -> DataSet:
    """Finds and checks what a set is made of. Generated content is made only as it is written."""
    if name == "general" and silesia:
        return read_silesia(silesia)
    if name in STAND_INS:
        return stand_in(name, size)
    if name in NUMBERS:
        return DataSet({name: take(NUMBERS[name](Random(name)), size)}, "generated from a fixed seed")
    if name == "source":
        return joined(name, installed_files("*.py"), "this Python's source", size)
    if library := binary or libtorch():
        return joined(name, [library], str(library), size)
    programs = [Path(sys.executable), *installed_files("*.so", "*.pyd")]
    return joined(name, programs, "this Python's machine code", size)


def write_set(target: Path, data_set: DataSet) -> int:
    """Returns its size. The folder takes its name once it is complete, so that no part of a set is timed."""
    size = 0
    with tempfile.TemporaryDirectory(prefix=".unfinished-", dir=target.parent) as scratch:
        folder = Path(scratch, target.name)
        folder.mkdir()
        for name, chunks in data_set.files.items():
            with (folder / name).open("xb") as file:
                size += sum(map(file.write, chunks))
        folder.rename(target)
    return size


def make_corpus(folder: Path, names: list[str], size: int, silesia: Path | None, binary: Path | None) -> None:
    """Nothing is written until every argument has been checked."""
    if size < MIB:
        raise CorpusError("--mebibytes must be at least 1")
    if unknown := [name for name in names if name not in SETS]:
        raise CorpusError(f"there is no set {unknown[0]!r}; the sets are {', '.join(SETS)}")
    for option, path, name in ("--silesia", silesia, "general"), ("--binary", binary, "binary"):
        if path and name not in names:
            raise CorpusError(f"{option} is for the set {name}, which --only leaves out")
    if binary and not binary.is_file():
        raise CorpusError(f"{binary} is not a file")
    if os.path.lexists(folder) and not folder.is_dir():
        raise CorpusError(f"{folder} is not a folder")
    if taken := [name for name in names if os.path.lexists(folder / name)]:
        raise CorpusError(
            f"{folder} already has {', '.join(taken)}: name another folder, or others in --only"
        )

    planned = {name: plan_set(name, size, silesia, binary) for name in names}
    folder.mkdir(parents=True, exist_ok=True)
    for name, data_set in planned.items():
        written = write_set(folder / name, data_set)
        print(f"{name:<10} {written / MB:6.1f} MB  {data_set.origin}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument(
        "folder", type=Path, metavar="FOLDER", help="where the sets go; it is made if need be"
    )
    parser.add_argument(
        "--silesia", type=Path, metavar="PATH", help="your copy of the Silesia corpus, as a folder or a zip"
    )
    parser.add_argument(
        "--binary",
        type=Path,
        metavar="FILE",
        help="machine code; by default PyTorch's, or else this Python's",
    )
    parser.add_argument("--only", default=",".join(SETS), metavar="SET,...", help="by default %(default)s")
    parser.add_argument(
        "--mebibytes",
        type=int,
        default=256,
        metavar="N",
        help="the most in any set but Silesia's; by default 256",
    )
    given = parser.parse_args()
    try:
        make_corpus(given.folder, given.only.split(","), given.mebibytes * MIB, given.silesia, given.binary)
    except (CorpusError, OSError) as error:
        sys.exit(f"{parser.prog}: {error}")


if __name__ == "__main__":
    main()
