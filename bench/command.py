#!/usr/bin/env python3
"""Times the zlane command beside zstd, as whole processes, and prints a Markdown table."""

import argparse
import filecmp
import os
import shutil
import statistics
import subprocess
import tempfile
import time
from pathlib import Path


def run(command: list[str], stdin: int | None = None) -> tuple[float, int]:
    """Seconds and peak resident bytes. GNU time measures, since a child inherits its parent's peak."""
    with tempfile.NamedTemporaryFile("r") as report:
        start = time.perf_counter()
        subprocess.run(["time", "-f", "%M", "-o", report.name, *command], check=True, stdin=stdin)
        return time.perf_counter() - start, int(report.read()) * 1024


def compress(zstd: str, content: bytes, total: int, path: Path) -> Path:
    """One frame, with a checksum, of the content repeated up to the total."""
    with subprocess.Popen([zstd, "-q", "-T0", "-o", path], stdin=subprocess.PIPE) as process:
        assert process.stdin is not None
        for done in range(0, total, len(content)):
            process.stdin.write(content[: total - done])
    return path


def make_small_files(zstd: str, content: bytes, folder: Path) -> None:
    folder.mkdir()
    for i in range(10_000):
        start = i * 4096 % max(len(content) - 4096, 1)
        (folder / str(i)).write_bytes(content[start : start + 4096])
    subprocess.run([zstd, "-qr", "--rm", folder], check=True)


class Comparison:
    def __init__(self, zlane: str, zstd: str, work: Path) -> None:
        self.programs = {"zlane": zlane, "zstd": zstd}
        self.work = work
        print("| Job | zlane, s | zstd, s | zstd ÷ zlane | zlane's peak, MiB |\n|---|--:|--:|--:|--:|")

    def row(self, job: str, flags: list[str], runs: int, own: tuple[str, ...] = (), peer: float = 0) -> float:
        """Prints medians, and returns zstd's. Given that as `peer`, only zlane runs."""
        seconds: dict[str, list[float]] = {"zlane": [], "zstd": [peer] if peer else []}
        peak = 0
        for _ in range(runs):
            for name in ["zlane"] if peer else self.programs:
                out = self.work / name
                shutil.rmtree(out, ignore_errors=True)
                out.mkdir()
                extra = own if name == "zlane" else ()
                elapsed, memory = run(
                    [self.programs[name], "-q", "--output-dir-flat", str(out), *flags, *extra]
                )
                seconds[name].append(elapsed)
                peak = max(peak, memory if name == "zlane" else 0)
        self.check_outputs()
        ours, theirs = (statistics.median(seconds[name]) for name in self.programs)
        print(f"| {job} | {ours:.3g} | {theirs:.3g} | {theirs / ours:.2f} | {peak >> 20} |", flush=True)
        return theirs

    def check_outputs(self) -> None:
        ours, theirs = (self.work / name for name in self.programs)
        names = sorted(os.listdir(theirs))
        filecmp.clear_cache()
        same = filecmp.cmpfiles(ours, theirs, names, shallow=False)[0]
        if same != names or sorted(os.listdir(ours)) != names:
            raise SystemExit("zlane's output differs from zstd's")


def peak_of_stream(zlane: str, frame: Path, copies: int, device: str) -> int:
    with subprocess.Popen(["cat", *[frame] * copies], stdout=subprocess.PIPE) as source:
        assert source.stdout is not None
        return run([zlane, "-tq", "--device", device], stdin=source.stdout.fileno())[1]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="its files, joined in name order, are the content")
    parser.add_argument("--zlane", default="zlane")
    parser.add_argument("--zstd", default="zstd")
    parser.add_argument("--work", default="/dev/shm", help="needs room for three times --bytes")
    parser.add_argument("--bytes", type=int, default=4 << 30, help="content of the large file")
    parser.add_argument(
        "--devices", nargs="*", default=["cuda", "vulkan", "cpu"], help="to time besides auto"
    )
    arguments = parser.parse_args()
    content = b"".join(path.read_bytes() for path in sorted(arguments.folder.rglob("*")) if path.is_file())
    if not content:
        parser.error(f"{arguments.folder} holds no data")

    with tempfile.TemporaryDirectory(dir=arguments.work) as name:
        work = Path(name)
        large = compress(arguments.zstd, content, arguments.bytes, work / "large.zst")
        medium = compress(arguments.zstd, content, arguments.bytes // 16, work / "medium.zst")
        tiny = compress(arguments.zstd, content, 1000, work / "tiny.zst")
        make_small_files(arguments.zstd, content, work / "small")

        comparison = Comparison(arguments.zlane, arguments.zstd, work)
        peer = comparison.row("`-t`, the large file", ["-t", str(large)], 3)
        for device in arguments.devices:
            comparison.row(f"… `--device {device}`", ["-t", str(large)], 3, ("--device", device), peer)
        comparison.row("`-d`, the large file", ["-d", str(large)], 3)
        comparison.row("`-d`, a sixteenth of it", ["-d", str(medium)], 3)
        comparison.row("`-dr`, 10,000 files of 4 KiB", ["-dr", str(work / "small")], 5)
        comparison.row("`-d`, 1,000 bytes", ["-d", str(tiny)], 51)
        for device in arguments.devices:
            short, long = (
                peak_of_stream(arguments.zlane, medium, copies, device) >> 20 for copies in (3, 30)
            )
            print(f"Peak on {device}, from a pipe: {short} MiB, and {long} MiB for ten times the length")


if __name__ == "__main__":
    main()
