"""Lowers a kernel's SPIR-V for the GPU APIs that have no device addresses. The build runs it.

    spirv.py       reads the module
    calls.py       leaves the dialect's functions to the target's prelude, and passes arguments by value
    pointers.py    turns every access through an address into a call of such a function
    halfwords.py   spares some stores of 16 bits their atomic operations
    resources.py   finds where each address comes from, and what the kernel does through it
    structure.py   nests the blocks into ifs and loops

Those know no target. The rest makes WGSL or HLSL of their result:

    writer.py      names values, for both
    operations.py  spells operations on them, from the tables in wgsl_values.py and hlsl_values.py
    barriers.py    marks the conditions that WGSL must be shown to be uniform
    constants.py   finds the branches and loops that the WebGPU backend can settle for a device
    wgsl_values.py and wgsl.py   write WGSL
    hlsl_values.py and hlsl.py   write HLSL
    dxil.py        has DXC compile that, for each kind of GPU
"""
