"""Simplifies the calls that glslang writes.

The kernel was compiled with Vulkan's prelude, dialect/glsl.glsl. Where the target's own prelude has a
function of the same name and parameters, calls go there instead, and Vulkan's form is dropped with all that
only it used.
"""

import collections
from typing import TypeGuard

from .spirv import LOCAL, Function, Instruction, Module, Pointer, Type

Signature = tuple[str, tuple[Type, ...]]
"""A function's name, and its parameters' types. A parameter that the function changes is a Pointer."""


def simplify_calls(module: Module, prelude: set[Signature]) -> None:
    in_and_out = _find_inout_parameters(module)
    for function in module.functions.values():
        _take_parameters_by_value(module, function, in_and_out)
    reached: dict[str, Function] = {}
    pending = [module.entry]
    while pending:
        function = module.functions[pending.pop()]
        if function.id in reached:
            continue
        reached[function.id] = function
        for label, block in function.blocks.items():
            function.blocks[label] = [new for old in block for new in _rewrite_call(module, old, prelude)]
        _forward_temporaries(module, function)
        _read_tables_in_place(module, function)
        pending += [each.operands[0] for each in function.instructions() if each.op == "FunctionCall"]
    module.functions = {name: function for name, function in module.functions.items() if name in reached}


def signature_of(module: Module, function: Function) -> Signature:
    return module.names[function.id], tuple(parameter.type for parameter in function.parameters)


def _is_reference(kind: Type) -> TypeGuard[Pointer]:
    return isinstance(kind, Pointer) and kind.space == LOCAL


def _find_inout_parameters(module: Module) -> set[str]:
    """glslang passes every argument as a pointer to a copy. Only after an INOUT one does it read the copy."""
    found = set()
    for caller in module.functions.values():
        loaded = {each.operands[0] for each in caller.instructions() if each.op == "Load"}
        for call in caller.instructions():
            if call.op != "FunctionCall":
                continue
            pairs = zip(module.functions[call.operands[0]].parameters, call.operands[1:], strict=True)
            found |= {parameter.result for parameter, argument in pairs if argument in loaded}
    return found


def _take_parameters_by_value(module: Module, function: Function, in_and_out: set[str]) -> None:
    """What was the parameter becomes a variable, which starts with the value."""
    entry_block = next(iter(function.blocks.values()))
    for position, parameter in enumerate(function.parameters):
        kind = parameter.type
        if not _is_reference(kind) or parameter.result in in_and_out:
            continue
        value = module.define("FunctionParameter", kind.pointee)
        module.names[value.result] = module.names[parameter.result]
        function.parameters[position] = value
        parameter.op, parameter.operands = "Variable", [LOCAL, value.result]
        entry_block.insert(0, parameter)


def _rewrite_call(module: Module, call: Instruction, prelude: set[Signature]) -> list[Instruction]:
    if call.op != "FunctionCall":
        return [call]
    callee = module.functions[call.operands[0]]
    loads = []
    for position, parameter in enumerate(callee.parameters, 1):
        if _is_reference(module.type_of(call.operands[position])) and not _is_reference(parameter.type):
            loads.append(module.define("Load", parameter.type, call.operands[position]))
            call.operands[position] = loads[-1].result
    if signature_of(module, callee) in prelude:
        call.op, call.operands[0] = "Dialect", module.names[callee.id]
    return [*loads, call]


def _forward_temporaries(module: Module, function: Function) -> None:
    """Removes each variable that is stored once and loaded once in the same block, as those copies are."""
    uses = collections.Counter(name for each in function.instructions() for name in each.ids())
    replaced: dict[str, str] = {}
    dropped: set[int] = set()
    for block in function.blocks.values():
        stores: dict[str, Instruction] = {}
        for instruction in block:
            instruction.operands = [replaced.get(operand, operand) for operand in instruction.operands]
            if instruction.op not in ("Load", "Store"):
                continue
            variable = module.definitions[instruction.operands[0]]
            if variable.op != "Variable" or variable.operands != [LOCAL] or uses[variable.result] != 2:
                continue
            if instruction.op == "Store":
                stores[variable.result] = instruction
            elif store := stores.get(variable.result):
                replaced[instruction.result] = store.operands[1]
                dropped |= {id(variable), id(store), id(instruction)}
    for block in function.blocks.values():
        block[:] = [instruction for instruction in block if id(instruction) not in dropped]
        for instruction in block:
            instruction.operands = [replaced.get(operand, operand) for operand in instruction.operands]


def _read_tables_in_place(module: Module, function: Function) -> None:
    """glslang copies a whole TABLE to a variable before each look-up. This reads the table itself."""
    for block in function.blocks.values():
        for store in [each for each in block if each.op == "Store" and each.operands[1] in module.globals]:
            if module.names.get(store.operands[0]) == "indexable":
                module.definitions[store.operands[0]].operands = [LOCAL, store.operands[1]]
                block.remove(store)
