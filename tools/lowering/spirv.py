"""A SPIR-V module as typed instructions, read from the text that Khronos's spirv-dis makes of it."""

from __future__ import annotations

import contextlib
import dataclasses
import itertools
import pathlib
import re
import subprocess
from collections.abc import Iterator


class UnsupportedError(Exception):
    """The kernel uses something that the lowering does not know."""


@contextlib.contextmanager
def in_function(name: str) -> Iterator[None]:
    """Adds to a refusal where it arose."""
    try:
        yield
    except UnsupportedError as error:
        raise UnsupportedError(f"{error}, in {name}()") from None


@dataclasses.dataclass(frozen=True)
class Scalar:
    """An integer's sign is not part of its type here: the instructions say how they read it."""

    kind: str
    bits: int = 0


@dataclasses.dataclass(frozen=True)
class Vector:
    element: Type
    count: int


@dataclasses.dataclass(frozen=True)
class Array:
    element: Type
    length: str | None
    """The id of a constant; None for an array in device memory, which has no length."""
    stride: int


@dataclasses.dataclass(frozen=True)
class Member:
    name: str
    type: Type
    offset: int


@dataclasses.dataclass(frozen=True)
class Struct:
    name: str
    members: tuple[Member, ...]


@dataclasses.dataclass(frozen=True)
class Pointer:
    space: str
    pointee: Type


Type = Scalar | Vector | Array | Struct | Pointer

VOID = Scalar("void")
BOOL = Scalar("bool")
U16 = Scalar("int", 16)
U32 = Scalar("int", 32)
U64 = Scalar("int", 64)
F32 = Scalar("float", 32)

DEVICE = "PhysicalStorageBuffer"
ARGUMENTS = "PushConstant"
SHARED = "Workgroup"
LOCAL = "Function"


def is_wide(kind: Type) -> bool:
    """Whether a value of this type is a number of 64 bits. A pointer to device memory is one."""
    return kind == U64 or (isinstance(kind, Pointer) and kind.space == DEVICE)


@dataclasses.dataclass
class Instruction:
    """`op` has no "Op" in front. An operand that starts with "%" is an id, and any other is a literal.

    The passes add one operation, "Dialect": a call of the prelude's function that its first operand names.
    """

    op: str
    operands: list[str]
    result: str = ""
    type: Type = VOID

    def ids(self) -> list[str]:
        return [operand for operand in self.operands if operand.startswith("%")]


@dataclasses.dataclass
class Function:
    id: str
    returns: Type
    parameters: list[Instruction] = dataclasses.field(default_factory=list)
    blocks: dict[str, list[Instruction]] = dataclasses.field(default_factory=dict)
    """By label. The function starts with the first."""

    def instructions(self) -> Iterator[Instruction]:
        return itertools.chain.from_iterable(self.blocks.values())


# These say nothing that the lowering needs.
IGNORED = {
    *("Capability", "Extension", "ExtInstImport", "MemoryModel", "Source", "SourceExtension"),
    *("TypeForwardPointer", "TypeFunction", "FunctionEnd"),
}
TOKEN = re.compile(r'"[^"]*"|\S+')


class Module:
    def __init__(self, text: str) -> None:
        self.globals: dict[str, Instruction] = {}
        """Constants and variables, in an order in which each follows those that it names."""
        self.functions: dict[str, Function] = {}
        self.definitions: dict[str, Instruction] = {}
        self.names: dict[str, str] = {}
        self.entry = ""
        self.threads = 0
        self.decorations: dict[tuple[str, ...], str] = {}
        """By (id, decoration), or by (id, member, decoration). A member's name counts as one."""
        self._type_lines: dict[str, list[str]] = {}
        self._types: dict[str, Type] = {}
        self._new_ids = itertools.count()
        self._read([TOKEN.findall(line) for line in text.splitlines() if line.strip()])

    @classmethod
    def disassemble(cls, path: pathlib.Path, spirv_dis: str) -> Module:
        command = [spirv_dis, "--raw-id", "--no-header", "--no-color", str(path)]
        return cls(subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout)

    def type_of(self, value: str) -> Type:
        return self.definitions[value].type

    def pointer_type(self, value: str) -> Pointer:
        kind = self.type_of(value)
        assert isinstance(kind, Pointer)
        return kind

    def number(self, value: str) -> int | None:
        """The value of a plain integer constant."""
        definition = self.definitions[value]
        is_integer = isinstance(definition.type, Scalar) and definition.type.kind == "int"
        return int(definition.operands[0]) if definition.op == "Constant" and is_integer else None

    def index(self, value: str) -> int:
        """The same where SPIR-V allows nothing else, as in the choice of a struct's member."""
        number = self.number(value)
        assert number is not None
        return number

    def prelude_calls(self) -> set[str]:
        """The functions of the target's prelude that the kernel calls."""
        instructions = (each for function in self.functions.values() for each in function.instructions())
        return {each.operands[0] for each in instructions if each.op == "Dialect"}

    def root(self, pointer: str) -> str:
        """The variable or parameter that a pointer leads into."""
        definition = self.definitions[pointer]
        return self.root(definition.operands[0]) if definition.op == "AccessChain" else pointer

    def define(self, op: str, kind: Type, *operands: str) -> Instruction:
        """A new instruction, which the caller puts in a block."""
        instruction = Instruction(op, list(operands), f"%n{next(self._new_ids)}", kind)
        self.definitions[instruction.result] = instruction
        return instruction

    def constant(self, kind: Type, value: int) -> str:
        instruction = self.define("Constant", kind, str(value))
        self.globals[instruction.result] = instruction
        return instruction.result

    def _read(self, lines: list[list[str]]) -> None:
        # A struct may name a pointer type that is declared after it.
        for words in lines:
            if words[1:2] == ["="] and words[2].startswith("OpType"):
                self._type_lines[words[0]] = [words[2].removeprefix("Op"), *words[3:]]
        function: Function | None = None
        block: list[Instruction] = []
        for words in lines:
            result, (op, *operands) = (words[0], words[2:]) if words[1:2] == ["="] else ("", words)
            op = op.removeprefix("Op")
            if op in IGNORED or result in self._type_lines or self._note(op, operands):
                continue
            kind = self._type(operands.pop(0)) if result and op != "Label" else VOID
            instruction = Instruction(op, operands, result, kind)
            if result:
                self.definitions[result] = instruction
            if op == "Function":
                function = self.functions[result] = Function(result, kind)
            elif function is None and result:
                self.globals[result] = instruction
            elif function is None:
                raise UnsupportedError(f"Op{op}")
            elif op == "FunctionParameter":
                function.parameters.append(instruction)
            elif op == "Label":
                block = function.blocks[result] = []
            else:
                block.append(instruction)

    def _note(self, op: str, operands: list[str]) -> bool:
        """Takes in what an instruction says about others, if it is of that kind."""
        match op, operands:
            case "Name", [target, name]:
                self.names[target] = name.strip('"').partition("(")[0]  # glslang adds the parameters' types.
            case "MemberName", [target, member, name]:
                self.decorations[target, member, "Name"] = name.strip('"')
            case "Decorate", [target, decoration, *values]:
                self.decorations[target, decoration] = " ".join(values)
            case "MemberDecorate", [target, member, decoration, *values]:
                self.decorations[target, member, decoration] = " ".join(values)
            case "EntryPoint", ["GLCompute", entry, *_]:
                self.entry = entry
            case "ExecutionMode", [_, "LocalSize", threads, "1", "1"]:
                self.threads = int(threads)
            case _:
                return False
        return True

    def _type(self, name: str) -> Type:
        if name not in self._types:
            self._types[name] = self._make_type(name)
        return self._types[name]

    def _make_type(self, name: str) -> Type:
        stride = int(self.decorations.get((name, "ArrayStride"), 0))
        match self._type_lines[name]:
            case ["TypeVoid"]:
                return VOID
            case ["TypeBool"]:
                return BOOL
            case ["TypeInt", bits, _]:
                return Scalar("int", int(bits))
            case ["TypeFloat", bits]:
                return Scalar("float", int(bits))
            case ["TypeVector", element, count]:
                return Vector(self._type(element), int(count))
            case ["TypeArray", element, length]:
                return Array(self._type(element), length, stride)
            case ["TypeRuntimeArray", element]:
                return Array(self._type(element), None, stride)
            case ["TypePointer", space, pointee]:
                return Pointer(space, self._type(pointee))
            case ["TypeStruct", *members]:
                return Struct(
                    self.names[name], tuple(self._member(name, *each) for each in enumerate(members))
                )
        raise UnsupportedError(f"Op{self._type_lines[name][0]}")

    def _member(self, struct: str, index: int, kind: str) -> Member:
        offset = int(self.decorations.get((struct, str(index), "Offset"), 0))
        return Member(self.decorations[struct, str(index), "Name"], self._type(kind), offset)
