"""Uses a copy of zlane that pip has installed in PYTHONPATH. scripts/test-python.sh runs it."""

import os
import sys
from importlib import metadata
from pathlib import Path

import zarr

store = {}
zarr.create_array(store, shape=(4,), chunks=(2,), dtype="i4")[:] = [3, 1, 4, 2]
zarr.config.set({"codecs.zstd": "zlane.zarr.ZstdCodec"})
array = zarr.open_array(store)

zlane = sys.modules["zlane"]  # Zarr has found it by its entry point.
assert type(array.compressors[0]) is zlane.zarr.ZstdCodec
assert zlane.sort(array[:]).numpy().tolist() == [1, 2, 3, 4]
assert zlane.__version__ == metadata.version("zlane")

package = Path(zlane.__file__).parent
assert package.parent == Path(os.environ["PYTHONPATH"])
assert (package / "py.typed").exists()
assert (package / "_native.pyi").exists()
assert {file.parts[0] for file in metadata.files("zlane")} == {
    "zlane",
    f"zlane-{zlane.__version__}.dist-info",
}
