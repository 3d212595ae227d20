"""scripts/corpus.py, run as a user runs it. tests/programs/bench_test.sh gives its result to zlane-bench."""

import pathlib
import random
import subprocess
import sys
import zipfile

import numpy as np
import pytest

SCRIPT = pathlib.Path(__file__).parents[2] / "scripts" / "corpus.py"
SETS = {"general", "assets", "tables", "source", "binary", "bf16", "timestamps", "sparse"}
MIB = 1 << 20


def run(*arguments, cwd=None):
    command = [sys.executable, SCRIPT, "--mebibytes", "1", *arguments]
    return subprocess.run(command, capture_output=True, text=True, cwd=cwd)


def make(*arguments):
    done = run(*arguments)
    assert done.returncode == 0, done.stderr
    return done.stdout


def files_in(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    folder = tmp_path_factory.mktemp("made") / "corpus"
    return folder, make(folder)


def test_every_set_is_made_and_stand_ins_say_so(corpus):
    folder, report = corpus
    assert {path.name for path in folder.iterdir()} == SETS
    assert {sum(map(len, files_in(folder / name).values())) for name in SETS} == {MIB}
    warned = {line.split()[0] for line in report.splitlines() if "NOT comparable" in line}
    assert warned == {"general", "assets", "tables"}


def test_a_set_is_the_same_each_time_whatever_else_is_made(corpus, tmp_path):
    make(tmp_path, "--only", "sparse,tables")
    make(tmp_path, "--only", "bf16,assets,timestamps,general")
    again = files_in(tmp_path)
    assert len(again) == 11
    assert again.items() <= files_in(corpus[0]).items()


def test_the_numbers_have_their_distributions(corpus):
    def read(name, dtype):
        return np.fromfile(corpus[0] / name / name, dtype)

    weights = (read("bf16", "<u2").astype(np.uint32) << 16).view(np.float32)
    assert weights.mean() == pytest.approx(0, abs=1e-4)
    assert weights.std() == pytest.approx(0.02, rel=0.01)
    assert (abs(weights) < 0.02).mean() == pytest.approx(0.683, abs=0.005)

    steps = np.diff(read("timestamps", "<i8"))
    assert (steps.min(), steps.max()) == (0, 1999)
    assert steps.mean() == pytest.approx(999.5, rel=0.01)

    counts = read("sparse", "<u2")
    assert counts.mean() == pytest.approx(0.02, rel=0.05)
    assert (counts == 2).mean() == pytest.approx(0.02**2 / 2, rel=0.4)


@pytest.mark.parametrize("zipped", [False, True])
def test_general_is_six_files_of_silesia(tmp_path, zipped):
    six = {name: name.encode() * 99 for name in ("dickens", "mr", "osdb", "reymont", "xml")}
    six["nci"] = random.Random(1).randbytes(10_000_000)
    given = {**six, "nci": six["nci"] + b"and the rest", "mozilla": b"is left out"}
    source = tmp_path / "silesia"
    if zipped:
        with zipfile.ZipFile(source, "w") as archive:
            for name, data in given.items():
                archive.writestr(f"silesia/{name}", data)
    else:
        source.mkdir()
        for name, data in given.items():
            (source / name).write_bytes(data)

    report = make(tmp_path / "corpus", "--only", "general", "--silesia", source)
    assert files_in(tmp_path / "corpus" / "general") == six
    assert "NOT comparable" in report  # These are not the real files.


def test_a_short_binary_is_repeated(tmp_path):
    (tmp_path / "program").write_bytes(b"abc")
    report = make(tmp_path, "--only", "binary", "--binary", tmp_path / "program")
    assert (tmp_path / "binary" / "binary").read_bytes() == (b"abc" * MIB)[:MIB]
    assert "3 bytes repeated" in report


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("used", "used already has sparse"),
        ("text", "text is not a folder"),
        ("new --only bf16,fast", "there is no set 'fast'"),
        ("new --mebibytes 0", "at least 1"),
        ("new --silesia absent", "No such file"),
        ("new --silesia text", "neither a folder nor a zip archive"),
        ("new --silesia used", "lacks these files of the Silesia corpus: dickens, mr"),
        ("new --silesia used --only bf16", "which --only leaves out"),
        ("new --binary used", "used is not a file"),
        ("new --binary empty --only binary", "empty has no content"),
    ],
)
def test_bad_arguments_are_explained_and_change_nothing(tmp_path, arguments, message):
    (tmp_path / "used" / "sparse").mkdir(parents=True)
    for name, data in {"used/sparse/sparse": b"mine", "text": b"mine too", "empty": b""}.items():
        (tmp_path / name).write_bytes(data)
    before = sorted(tmp_path.rglob("*")), files_in(tmp_path)

    done = run(*arguments.split(), cwd=tmp_path)
    assert done.returncode == 1
    assert message in done.stderr
    assert "Traceback" not in done.stderr
    assert (sorted(tmp_path.rglob("*")), files_in(tmp_path)) == before
