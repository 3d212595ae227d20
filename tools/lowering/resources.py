"""Finds the addresses that a kernel uses, so that a backend binds only the buffers that they lie in.

Every address that reaches a load or a store is traced back to its provenances. Each is one of the kernel's
64-bit arguments, or STORED: a number that the kernel has read from memory. The tracing ignores the order of
the instructions. So it may find too much, which costs a binding, but never too little.

It does tell one call of a function from another. Each access gets its provenances as a last argument, from
which the prelude knows where to look for the address. A function whose calls differ in those is copied.
"""

import collections
import dataclasses
import enum
from collections.abc import Callable, Iterator

from .spirv import (
    LOCAL,
    U32,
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
    **dict.fromkeys(["start_load8_in_group", "load64_or_zero", "load128_or_zeros"], Access.READ),
    **dict.fromkeys(["store32", "store64", "store128"], Access.WRITE),
    **dict.fromkeys(["store8", "store8_in_row", "store8_in_group"], Access.ATOMIC),
    **dict.fromkeys(["store8_in_row_if", "store8_in_group_if"], Access.ATOMIC),
    **dict.fromkeys(["load32_in_group", "store32_in_group"], Access.ATOMIC),
    **dict.fromkeys(["load32_relaxed", "store32_relaxed", "atomic_add32", "atomic_min32"], Access.ATOMIC),
}

# The result of these may be an address if one of their operands is.
KEEP_ADDRESSES = {"BitwiseAnd", "BitwiseOr", "ExtInst", "Select", "Phi", "CopyLogical", "Bitcast"}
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
Calls = tuple[int, ...]
"""The calls that lead to a function, by their identities. If the first are left out, they may be any."""


@dataclasses.dataclass(frozen=True)
class _Source:
    """Where a number may come from. That can be in a callee, or in the caller, across the given call."""

    node: Node
    enters: int = 0
    leaves: int = 0


def mark_provenances(module: Module, encode: Callable[[set[int]], int]) -> Resources:
    """For a module whose pointers have been lowered. `encode` makes the argument that an access gets."""
    marking = _Marking(module, encode)
    marking.copy_for(module.functions[module.entry], ())
    module.functions = {function.id: function for function in marking.copies.values()}
    stored = marking.found.pop(STORED, Access.NONE)
    if "is_listed" in module.prelude_calls():  # It looks among the views that are bound.
        stored = max(stored, Access.READ)
    return Resources(dict(sorted(marking.found.items())), stored)


class _Marking:
    def __init__(self, module: Module, encode: Callable[[set[int]], int]) -> None:
        self.module = module
        self.encode = encode
        self.flow = _Flow(module)
        self.found: dict[int, Access] = collections.defaultdict(lambda: Access.NONE)
        self.copies: dict[tuple[str | int, ...], Function] = {}
        """By the original's id, followed by the mark of each of its accesses and calls."""
        self.marked = {
            name: [each for each in function.instructions() if each.op == "FunctionCall" or _is_access(each)]
            for name, function in module.functions.items()
        }

    def mark_of(self, function: Function, instruction: Instruction, calls: Calls) -> str | int:
        """For a call, the copy that it goes to. For an access, its provenances."""
        name, *arguments = instruction.operands
        if instruction.op == "FunctionCall":
            return self.copy_for(self.module.functions[name], (*calls, id(instruction))).id
        provenances = self.flow.provenances_of(arguments[0], calls)
        if not provenances:
            with in_function(self.module.names[function.id]):
                raise UnsupportedError("an address that comes from neither the arguments nor memory")
        for provenance in provenances:
            self.found[provenance] = max(self.found[provenance], ACCESSES[name])
        return self.encode(provenances)

    def copy_for(self, function: Function, calls: Calls) -> Function:
        marks = {id(each): self.mark_of(function, each, calls) for each in self.marked[function.id]}
        key = (function.id, *marks.values())
        if key not in self.copies:
            earlier = sum(other[0] == function.id for other in self.copies)
            name = f"{function.id}_{earlier}" if earlier else function.id
            self.module.names[name] = self.module.names[function.id]
            self.module.definitions[name] = self.module.definitions[function.id]
            blocks = {
                label: [
                    self.with_mark(each, marks[id(each)]) if id(each) in marks else each for each in block
                ]
                for label, block in function.blocks.items()
            }
            self.copies[key] = Function(name, function.returns, function.parameters, blocks)
        return self.copies[key]

    def with_mark(self, instruction: Instruction, mark: str | int) -> Instruction:
        if isinstance(mark, str):
            return dataclasses.replace(instruction, operands=[mark, *instruction.operands[1:]])
        return dataclasses.replace(
            instruction, operands=[*instruction.operands, self.module.constant(U32, mark)]
        )


def _is_access(instruction: Instruction) -> bool:
    return instruction.op == "Dialect" and instruction.operands[0] in ACCESSES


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
        self.sources: dict[Node, list[_Source]] = collections.defaultdict(list)
        self.provenances: dict[Node, int] = {}
        for function in module.functions.values():
            for instruction in function.instructions():
                self.add(function, instruction)

    def provenances_of(self, value: str, calls: Calls) -> set[int]:
        seen: set[tuple[Node, Calls]] = {((value, ()), calls)}
        pending = list(seen)
        while pending:
            fresh = set(self.sources_of(*pending.pop())) - seen
            seen |= fresh
            pending += fresh
        return {self.provenances[node] for node, _ in seen if node in self.provenances}

    def sources_of(self, node: Node, calls: Calls) -> Iterator[tuple[Node, Calls]]:
        if node[0] in self.module.globals:  # Any call of any function may have stored to shared memory.
            calls = ()
        for source in self.sources[node]:
            if source.enters:
                yield source.node, (*calls, source.enters)
            elif not source.leaves:
                yield source.node, calls
            elif not calls or calls[-1] == source.leaves:
                yield source.node, calls[:-1]

    def copy(self, kind: Type, source: Node, target: Node, enters: int = 0, leaves: int = 0) -> None:
        for path in _wide_paths(kind):
            earlier = _Source((source[0], source[1] + path), enters, leaves)
            self.sources[target[0], target[1] + path].append(earlier)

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
                self.add_dialect_call(instruction)
            case "IAdd" | "ISub":  # The dialect has the address on the left, and the simulator insists.
                self.copy(kind, (operands[0], ()), result)
            case "ShiftLeftLogical" if is_wide(kind) and module.number(operands[1]) == 32:
                # It is put together from words, such as those of shared memory.
                self.provenances[result] = STORED
            case op if op in KEEP_ADDRESSES:
                for operand in instruction.ids():
                    self.copy(kind, (operand, ()), result)

    def add_call(self, call: Instruction) -> None:
        callee = self.module.functions[call.operands[0]]
        self.copy(call.type, (callee.id, ()), (call.result, ()), enters=id(call))
        for parameter, argument in zip(callee.parameters, call.operands[1:], strict=True):
            inside: Node = (parameter.result, ())
            if getattr(parameter.type, "space", None) != LOCAL:
                self.copy(parameter.type, (argument, ()), inside, leaves=id(call))
                continue
            kind = self.module.pointer_type(argument).pointee
            self.copy(kind, self.pointed_to(argument), inside, leaves=id(call))
            self.copy(kind, inside, self.pointed_to(argument), enters=id(call))

    def add_dialect_call(self, call: Instruction) -> None:
        name, *arguments = call.operands
        if name in ("load64", "load64_or_zero"):
            self.provenances[call.result, ()] = STORED
        elif name == "argument64":
            offset = self.module.number(arguments[0])
            if offset is None:
                raise UnsupportedError("a 64-bit argument that is chosen by an index")
            self.provenances[call.result, ()] = offset
