"""Loads a safetensors file that was compressed with zstd into a dictionary of GPU tensors.

    zstd model.safetensors
    python load_safetensors.py model.safetensors.zst

The file is decoded once, on the GPU. Only its header comes back to the host, and each tensor is a view.
"""

import json
import sys
from pathlib import Path

import zlane

DTYPES = {"BOOL": "?", "BF16": "bfloat16", "C64": "c8"} | {
    f"{kind.upper()}{8 * size}": f"{kind}{size}"
    for kind, sizes in [("u", (1, 2, 4, 8)), ("i", (1, 2, 4, 8)), ("f", (2, 4, 8))]
    for size in sizes
}


def load(path: Path, device: str | None = None) -> dict[str, zlane.Array]:
    """The content is 8 bytes with the size of a header, the header in JSON, and the tensors."""
    content = zlane.decompress(path, device=device)
    header_end = 8 + int.from_bytes(content[:8].tobytes(), "little")
    if header_end > len(content):
        raise ValueError(f"{str(path)!r} is not a safetensors file: its header would not fit it")
    header = json.loads(content[8:header_end].tobytes())
    header.pop("__metadata__", None)

    tensors = {}
    for name, entry in header.items():
        start, stop = (header_end + offset for offset in entry["data_offsets"])
        if not header_end <= start <= stop <= len(content):
            raise ValueError(f"the tensor {name!r} lies outside the file")
        if entry["dtype"] not in DTYPES:
            raise ValueError(f"the tensor {name!r} has the type {entry['dtype']}, which this example lacks")
        dtype, raw = DTYPES[entry["dtype"]], content[start:stop]
        if start % content[:0].view(dtype).dtype.itemsize:  # Early writers did not align their tensors.
            raw = raw.copy()
        tensors[name] = raw.view(dtype).reshape(entry["shape"])
    return tensors


if __name__ == "__main__":
    import torch

    weights = {name: torch.from_dlpack(array) for name, array in load(Path(sys.argv[1])).items()}
    for name, tensor in weights.items():
        print(f"{name!r}: {tensor.dtype} {tuple(tensor.shape)} on {tensor.device}")
