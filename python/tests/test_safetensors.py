"""The example that loads a compressed safetensors file."""

import json
import runpy
from pathlib import Path

import numpy as np
import pytest

import zlane
from samples import compress

load = runpy.run_path(Path(__file__).parents[2] / "examples" / "load_safetensors.py")["load"]


def test_it_gives_what_safetensors_saved(device, tmp_path):
    save = pytest.importorskip("safetensors.numpy").save
    bfloat16 = pytest.importorskip("ml_dtypes").bfloat16
    tensors = {
        str(dtype): np.arange(30).reshape(5, 6).astype(dtype) for dtype in ("?", "i1", "f2", "f4", "i8")
    }
    tensors |= {"half": np.arange(3).astype(bfloat16), "one": np.array(2.5), "none": np.zeros((0, 4), "u2")}
    (path := tmp_path / "model.safetensors.zst").write_bytes(compress(save(tensors, {"format": "np"})))
    loaded = load(path, device)
    assert {
        name: (found.device, found.shape, found.dtype, found.tobytes()) for name, found in loaded.items()
    } == {
        name: (device, saved.shape, zlane.bfloat16 if name == "half" else saved.dtype, saved.tobytes())
        for name, saved in tensors.items()
    }


def write(path, header, content):
    text = json.dumps(header).encode()
    path.write_bytes(compress(len(text).to_bytes(8, "little") + text + content))
    return path


def test_tensors_that_are_not_aligned(device, tmp_path):
    for name in "a", "ab":
        header = {name: {"dtype": "F64", "shape": [2], "data_offsets": [0, 16]}}
        path = write(tmp_path / "old.zst", header, np.array([1.5, 2.5]).tobytes())
        assert load(path, device)[name].numpy().tolist() == [1.5, 2.5]


def test_a_file_that_is_wrong(tmp_path):
    for dtype, stop, message in ("F4", 4, "'a' has the type F4"), ("U8", 9, "'a' lies outside the file"):
        header = {"a": {"dtype": dtype, "shape": [stop], "data_offsets": [0, stop]}}
        with pytest.raises(ValueError, match=message):
            load(write(tmp_path / "wrong.zst", header, bytes(4)), "cpu")
    (path := tmp_path / "text.zst").write_bytes(compress(b"This is another kind of file."))
    with pytest.raises(ValueError, match="is not a safetensors file"):
        load(path, "cpu")
