"""Small kernels in the dialect, compiled as the build compiles the real ones."""

import pathlib
import subprocess
import tempfile

from lowering.__main__ import lower
from lowering.spirv import Module

TOOLS = pathlib.Path(__file__).parents[1]
SOURCES = TOOLS.parent / "src"
THREADS = 64


def compile_kernel(path, body, before=""):
    """Its arguments are the addresses `a`, `b` and `c`, and the word `n`. The thread's index is `i`."""
    source = f"""#version 460
        #extension GL_GOOGLE_include_directive : require
        #include "dialect/glsl.glsl"
        struct Args {{ u64 a; u64 b; u64 c; uint n; uint unused; }};
        {before}
        KERNEL(trial, Args, {THREADS}) {{
            uint i = group_index() * {THREADS} + flat_thread_index();
            {body}
        }}"""
    command = ["glslangValidator", "--quiet", "--target-env", "vulkan1.2", f"-I{SOURCES}", "-o", path]
    subprocess.run([*command, "--stdin", "-S", "comp"], input=source, text=True, check=True)


def lowered(body, before="", target=lower):
    with tempfile.TemporaryDirectory() as folder:
        path = pathlib.Path(folder) / "trial.spv"
        compile_kernel(path, body, before)
        return target(Module.disassemble(path, "spirv-dis"))
