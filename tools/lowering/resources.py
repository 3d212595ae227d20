"""Finds the addresses that a kernel uses, so that a backend binds only the buffers that they lie in.

Every address that reaches a load or a store is traced back to its origins. An origin is one of the kernel's
64-bit arguments, or STORED: a number that the kernel has read from memory. The tracing ignores the order of
the instructions, and cannot tell an address from a size that is added to it. So it may find too much, which
costs a binding, but never too little.
"""

import collections
import dataclasses
import enum
from collections.abc import Iterator

from .spirv import (
    LOCAL,
    Array,
    Function,
    Instruction,
    Module,
    Struct,
    Type,
    UnsupportedError,
    in_function,
    is_wide,
)


class Access(enum.IntEnum):
    """Each includes those before it. This is zlane::detail::Touch."""

    NONE = 0
    READ = 1
    WRITE = 2
    ATOMIC = 3
    """Threads race on a word. They do whenever they store bytes, since those are parts of words."""


ACCESSES = {
    **dict.fromkeys(["load8", "load32", "load64", "load128", "load8_in_group"], Access.READ),
    **dict.fromkeys(["store32", "store64", "store128"], Access.WRITE),
    **dict.fromkeys(["store8", "store8_in_row", "store8_in_group"], Access.ATOMIC),
    **dict.fromkeys(["load32_in_group", "store32_in_group"], Access.ATOMIC),
    **dict.fromkeys(["load32_relaxed", "store32_relaxed", "atomic_add32", "atomic_min32"], Access.ATOMIC),
}

# The result of these may be an address if one of their operands is.
KEEP_ADDRESSES = {"IAdd", "BitwiseAnd", "BitwiseOr", "ExtInst", "Select", "Phi", "CopyLogical", "Bitcast"}
KEEP_ADDRESSES |= {"ConvertUToPtr", "ConvertPtrToU"}

STORED = -1


@dataclasses.dataclass
class Resources:
    arguments: dict[int, Access]
    """By the offset of an address in the kernel's arguments."""
    stored: Access
    """Through addresses that it reads from memory."""


Path = tuple[int, ...]
"""The members that lead to a number in a value. All the elements of an array count as one, with no step."""
Node = tuple[str, Path]


def find_resources(module: Module) -> Resources:
    """For a module whose pointers have been lowered."""
    flow = _Flow(module)
    for function in module.functions.values():
        for instruction in function.instructions():
            flow.add(function, instruction)

    found: dict[int, Access] = collections.defaultdict(lambda: Access.NONE)
    for function, address, access in flow.accesses:
        origins = flow.origins_of(address)
        if not origins:
            with in_function(module.names[function.id]):
                raise UnsupportedError("an address that comes from neither the arguments nor memory")
        for origin in origins:
            found[origin] = max(found[origin], access)
    stored = found.pop(STORED, Access.NONE)
    return Resources(dict(sorted(found.items())), stored)


def _wide_paths(kind: Type) -> Iterator[Path]:
    if is_wide(kind):
        yield ()
    elif isinstance(kind, Array):
        yield from _wide_paths(kind.element)
    elif isinstance(kind, Struct):
        for index, member in enumerate(kind.members):
            yield from ((index, *path) for path in _wide_paths(member.type))


class _Flow:
    """Which 64-bit numbers may be copied or added into which others."""

    def __init__(self, module: Module) -> None:
        self.module = module
        self.sources: dict[Node, list[Node]] = collections.defaultdict(list)
        self.origins: dict[Node, int] = {}
        self.accesses: list[tuple[Function, str, Access]] = []

    def origins_of(self, value: str) -> set[int]:
        seen: set[Node] = {(value, ())}
        pending = list(seen)
        while pending:
            fresh = [node for node in self.sources[pending.pop()] if node not in seen]
            seen.update(fresh)
            pending += fresh
        return {self.origins[node] for node in seen if node in self.origins}

    def copy(self, kind: Type, source: Node, target: Node) -> None:
        for path in _wide_paths(kind):
            self.sources[target[0], target[1] + path].append((source[0], source[1] + path))

    def steps(self, kind: Type, indices: list[int | None]) -> Path:
        path: list[int] = []
        for index in indices:
            if isinstance(kind, Struct):
                assert index is not None
                path.append(index)
                kind = kind.members[index].type
            elif isinstance(kind, Array):
                kind = kind.element
        return tuple(path)

    def pointed_to(self, pointer: str) -> Node:
        chain = self.module.definitions[pointer]
        if chain.op != "AccessChain":
            return pointer, ()
        base, *indices = chain.operands
        root, path = self.pointed_to(base)
        numbers = [self.module.number(index) for index in indices]
        return root, path + self.steps(self.module.pointer_type(base).pointee, numbers)

    def add(self, function: Function, instruction: Instruction) -> None:
        module, operands, kind = self.module, instruction.operands, instruction.type
        result: Node = (instruction.result, ())
        match instruction.op:
            case "Variable" if len(operands) == 2:
                self.copy(module.type_of(operands[1]), (operands[1], ()), result)
            case "Load":
                self.copy(kind, self.pointed_to(operands[0]), result)
            case "Store":
                self.copy(module.type_of(operands[1]), (operands[1], ()), self.pointed_to(operands[0]))
            case "CompositeConstruct":
                for index, part in enumerate(operands):
                    self.copy(module.type_of(part), (part, ()), (result[0], self.steps(kind, [index])))
            case "CompositeExtract":
                path = self.steps(module.type_of(operands[0]), [int(index) for index in operands[1:]])
                self.copy(kind, (operands[0], path), result)
            case "FunctionCall":
                self.add_call(instruction)
            case "ReturnValue":
                self.copy(function.returns, (operands[0], ()), (function.id, ()))
            case "Dialect":
                self.add_dialect_call(function, instruction)
            case "ISub":
                self.copy(kind, (operands[0], ()), result)
            case "ShiftLeftLogical" if is_wide(kind) and module.number(operands[1]) == 32:
                # It is put together from words, such as those of shared memory.
                self.origins[result] = STORED
            case op if op in KEEP_ADDRESSES:
                for operand in instruction.ids():
                    self.copy(kind, (operand, ()), result)

    def add_call(self, call: Instruction) -> None:
        callee = self.module.functions[call.operands[0]]
        self.copy(call.type, (callee.id, ()), (call.result, ()))
        for parameter, argument in zip(callee.parameters, call.operands[1:], strict=True):
            inside: Node = (parameter.result, ())
            if getattr(parameter.type, "space", None) != LOCAL:
                self.copy(parameter.type, (argument, ()), inside)
                continue
            kind = self.module.pointer_type(argument).pointee
            self.copy(kind, self.pointed_to(argument), inside)
            self.copy(kind, inside, self.pointed_to(argument))

    def add_dialect_call(self, function: Function, call: Instruction) -> None:
        name, *arguments = call.operands
        if name in ACCESSES:
            self.accesses.append((function, arguments[0], ACCESSES[name]))
        if name == "load64":
            self.origins[call.result, ()] = STORED
        elif name == "argument64":
            offset = self.module.number(arguments[0])
            if offset is None:
                raise UnsupportedError("a 64-bit argument that is chosen by an index")
            self.origins[call.result, ()] = offset
