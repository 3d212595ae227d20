"""Stores halfwords of shared memory without atomic operations, where a kernel says that it needs none.

The targets have no 16-bit numbers there, so storing one takes two atomic operations on its word. A kernel
avoids those with functions of these names, each of which stores to one shared array:

    void store_own_halfword(uint index, uint value)              no other thread is storing to that word
    void store_halfword_pair(uint index, uint low, uint high)    both halves, so `index` is even

A prelude cannot name a kernel's array, so the functions' bodies are replaced here instead.
"""

from .spirv import SHARED, U16, U32, Function, Instruction, Module, Pointer, UnsupportedError

PARAMETERS = {"store_own_halfword": 2, "store_halfword_pair": 3}


def store_whole_words(module: Module) -> None:
    for function in module.functions.values():
        if module.names[function.id] in PARAMETERS:
            function.blocks = {next(iter(function.blocks)): _word_store(module, function)}


def _word_store(module: Module, function: Function) -> list[Instruction]:
    name = module.names[function.id]
    arrays = {each.operands[0] for each in function.instructions() if each.type == Pointer(SHARED, U16)}
    if len(arrays) != 1 or [parameter.type for parameter in function.parameters] != [U32] * PARAMETERS[name]:
        raise UnsupportedError(f"a {name}() of another form than lowering/halfwords.py has")
    body: list[Instruction] = []

    def emit(op: str, *operands: str | int) -> str:
        values = (each if isinstance(each, str) else module.constant(U32, each) for each in operands)
        body.append(module.define(op, Pointer(SHARED, U32) if op == "AccessChain" else U32, *values))
        return body[-1].result

    index, value, *high = (parameter.result for parameter in function.parameters)
    word = emit("AccessChain", *arrays, emit("UDiv", index, 2))
    half = emit("BitwiseAnd", value, 0xFFFF)
    if high:
        others = emit("ShiftLeftLogical", *high, 16)
    else:
        shift = emit("IMul", emit("UMod", index, 2), 16)
        half = emit("ShiftLeftLogical", half, shift)
        others = emit("BitwiseAnd", emit("Load", word), emit("ShiftRightLogical", 0xFFFF0000, shift))
    whole = emit("BitwiseOr", half, others)
    return [*body, Instruction("Store", [word, whole]), Instruction("Return", [])]
