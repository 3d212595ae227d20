"""Runs each Python block of the README and the manual, with the names and files that it assumes."""

import re
from pathlib import Path

import numpy as np
import pytest

import zlane
from samples import compress, joined, text

ROOT = Path(__file__).parents[2]
BLOCKS = {
    f"{page.name}-{number}": block
    for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
    for number, block in enumerate(re.findall(r"^```python\n(.*?)^```", page.read_text("utf-8"), re.M | re.S))
}


def test_blocks_are_found():
    assert {"README.md-0", "python.md-0"} <= BLOCKS.keys()


@pytest.mark.parametrize("name", BLOCKS)
def test_a_block_runs(name, request, tmp_path, monkeypatch):
    block = BLOCKS[name]
    code = compile(block, name, "exec")
    monkeypatch.chdir(tmp_path)
    frame = compress(text(2000))
    for file in "weights.zst", "log.zst", "huge.zst":
        Path(file).write_bytes(frame)
    Path("table.csv.zst").write_bytes(compress(b"name,size\nfirst,1\n"))
    path = Path("padded.zst")
    path.write_bytes(b"".join(skippable(size) for size in (400, 500, 600)))
    data, offsets = joined([frame, frame])
    names = {
        "zlane": zlane,
        "frame": frame,
        "path": path,
        "data": data,
        "offsets": offsets,
        "i": 0,
        "total": 0,
    }

    for module, fixture in ("torch", "torch"), ("enable_gpu", "cupy"):
        if module in block:
            names[fixture] = request.getfixturevalue(fixture)
    if "pandas" in block:
        pytest.importorskip("pandas")
    if "zarr" in block:
        zarr = pytest.importorskip("zarr")
        zarr.create_array("existing.zarr", data=np.arange(9))
        zarr.create_array("climate.zarr", data=np.ones((30, 4, 5), "f4"))
        request.addfinalizer(zarr.config.reset)
    if "h5py" in block:
        with pytest.importorskip("h5py").File("scan.h5", "w") as file:
            file.create_dataset("frames", data=np.ones((200, 4)), **pytest.importorskip("hdf5plugin").Zstd())
    exec(code, names)


def skippable(size):
    return b"\x50\x2a\x4d\x18" + (size - 8).to_bytes(4, "little") + bytes(size - 8)
