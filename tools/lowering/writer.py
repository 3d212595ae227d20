"""What the writers of WGSL and HLSL share: the names, and which values need none.

Names come from the source, with an id after them, which keeps them apart from each other and from the
language's reserved words. The kernel itself is `kernel_body`.
"""

import abc
import collections

from .operations import Operations, bare
from .spirv import (
    BOOL,
    SHARED,
    U16,
    Array,
    Function,
    Instruction,
    Module,
    Pointer,
    Struct,
    Type,
    UnsupportedError,
    Vector,
)
from .structure import If, Jump, Loop, Statement

SHARED_ATOMICS = ("AtomicLoad", "AtomicStore", "AtomicIAdd", "AtomicUMin")
CALLS = ("FunctionCall", "Dialect")


class Shader(abc.ABC):
    """What the functions share. Each constant, array and struct is declared when it is first named."""

    operations: Operations

    def __init__(self, module: Module) -> None:
        self.module = module
        self.declarations: dict[str, str] = {}

    @abc.abstractmethod
    def type_name(self, kind: Type) -> str: ...

    @abc.abstractmethod
    def literal(self, kind: Type, text: str) -> str: ...

    @abc.abstractmethod
    def composite(self, kind: Type, parts: str) -> str: ...

    @abc.abstractmethod
    def declare_constant(self, name: str, kind: Type, value: str) -> str: ...

    @abc.abstractmethod
    def declare_shared(self, variable: str, array: Array, length: str) -> str: ...

    def name(self, value: str) -> str:
        return (
            "kernel_body"
            if value == self.module.entry
            else f"{self.module.names.get(value, 'v')}_{value[1:]}"
        )

    def value(self, name: str) -> str:
        """A constant, or a shared array."""
        definition = self.module.globals[name]
        if definition.op == "Constant":
            return self.literal(definition.type, definition.operands[0])
        if definition.op in ("ConstantTrue", "ConstantFalse"):
            return definition.op.removeprefix("Constant").lower()
        if name not in self.declarations:
            self.declarations[name] = (
                self.shared(name)
                if definition.op == "Variable"
                else self.declare_constant(self.name(name), definition.type, bare(self.constant(definition)))
            )
        return self.name(name)

    def constant(self, definition: Instruction) -> str:
        if number := self.module.decorations.get((definition.result, "SpecId")):
            return f"(CONSTANT_{number} != 0u)" if definition.type == BOOL else f"CONSTANT_{number}"
        values = [self.value(operand) for operand in definition.ids()]
        if definition.op == "ConstantComposite":
            return self.composite(definition.type, ", ".join(values))
        if definition.op != "SpecConstantOp":
            raise UnsupportedError(f"Op{definition.op}")
        kinds = [self.module.type_of(operand) for operand in definition.ids()]
        return self.operations.spell(definition.operands[0], definition.type, values, kinds)

    def shared(self, variable: str) -> str:
        pointer = self.module.pointer_type(variable)
        array = pointer.pointee
        if pointer.space != SHARED or not isinstance(array, Array) or not array.length:
            raise UnsupportedError(f"the {pointer.space} variable {self.module.names.get(variable)}")
        return self.declare_shared(variable, array, self.value(array.length))


class FunctionWriter(abc.ABC):
    def __init__(self, shader: Shader, function: Function) -> None:
        self.shader = shader
        self.module = shader.module
        self.function = function
        self.uses = collections.Counter(name for each in function.instructions() for name in each.ids())
        self.inlined = self.choose_inlined()
        self.lines: list[str] = []
        self.changed = {
            self.module.root(name)
            for each in function.instructions()
            if each.op in ("Store", *CALLS)
            for name in (each.operands[:1] if each.op == "Store" else each.ids())
        }

    @abc.abstractmethod
    def branch(self, branch: If) -> None: ...

    @abc.abstractmethod
    def loop(self, loop: Loop) -> None: ...

    @abc.abstractmethod
    def instruction(self, instruction: Instruction) -> None: ...

    @abc.abstractmethod
    def load(self, pointer: str) -> str: ...

    @abc.abstractmethod
    def arguments(self, values: list[str]) -> str: ...

    @abc.abstractmethod
    def reference(self, parameter: str) -> str:
        """How a function names what an INOUT parameter stands for."""

    def needs_name(self, instruction: Instruction) -> bool:
        return instruction.op == "Variable"

    def choose_inlined(self) -> set[str]:
        """The values that are written where they are used, and need no name.

        Such a value has one use, in its own block. If it reads or changes memory, nothing that changes memory
        may come between it and the statement that it ends up in. An access chain is always written in place.
        """
        inlined: set[str] = set()
        for block in self.function.blocks.values():
            effects_after = 0
            effects_after_use: dict[str, int] = {}
            for each in reversed(block):
                has_effect = each.op in ("Store", *CALLS, *SHARED_ATOMICS)
                use = effects_after_use.get(each.result) if self.uses[each.result] == 1 else None
                in_order = use == effects_after or not (has_effect or each.op == "Load")
                can_move = use is not None and in_order and not self.needs_name(each)
                effects_after += has_effect
                # A call stays a statement, as the language might evaluate a load beside it in another order.
                if can_move and not has_effect:
                    inlined.add(each.result)
                if (each.op == "AccessChain" and not can_move) or self.halves(each):
                    continue  # Its operands are written more than once, or far away, so they get names.
                position = use if each.result in inlined and use is not None else effects_after
                effects_after_use.update(dict.fromkeys(each.ids(), position))
        return inlined

    def halves(self, instruction: Instruction) -> bool:
        """Whether it leads to a shared number of 16 bits. The targets have none, so two share a word."""
        kind = instruction.type
        return instruction.op == "AccessChain" and isinstance(kind, Pointer) and kind == Pointer(SHARED, U16)

    def statements(self, statements: list[Statement]) -> None:
        for statement in statements:
            if isinstance(statement, If):
                self.branch(statement)
            elif isinstance(statement, Loop):
                self.loop(statement)
            elif isinstance(statement, Jump):
                value = f" {bare(self.value(statement.value))}" if statement.value else ""
                self.lines.append(f"{statement.keyword}{value};")
            elif statement.result not in self.inlined and statement.op != "AccessChain":
                self.instruction(statement)

    def is_parameter(self, variable: Instruction) -> bool:
        """Whether a variable only ever holds a parameter's value, which can then stand for it."""
        return len(variable.operands) == 2 and variable.result not in self.changed

    def value(self, name: str) -> str:
        if name in self.module.globals:
            return self.shader.value(name)
        return (
            self.expression(self.module.definitions[name]) if name in self.inlined else self.shader.name(name)
        )

    def select(self, text: str, kind: Type, indices: list[str]) -> str:
        """A part of a value or a variable. An index is an id, or a number."""
        for index in indices:
            is_id = index.startswith("%")
            if isinstance(kind, Struct):
                member = kind.members[self.module.index(index) if is_id else int(index)]
                text, kind = f"{text}.{member.name}_", member.type
            else:
                assert isinstance(kind, Array | Vector)
                text, kind = f"{text}[{bare(self.value(index)) if is_id else index}]", kind.element
        return text

    def place(self, pointer: str) -> str:
        definition = self.module.definitions[pointer]
        if definition.op == "AccessChain":
            base, *indices = definition.operands
            return self.select(self.place(base), self.module.pointer_type(base).pointee, indices)
        if definition.op == "FunctionParameter":
            return self.reference(self.shader.name(pointer))
        return self.value(definition.operands[1] if self.is_parameter(definition) else pointer)

    def half(self, pointer: str) -> tuple[str, str]:
        """The word that holds an element of a shared array of 16-bit numbers, and its shift in that word."""
        array, index = (self.value(operand) for operand in self.module.definitions[pointer].operands)
        return f"{array}[{index} / 2u]", f"({index} % 2u * 16u)"

    def expression(self, instruction: Instruction) -> str:
        op, operands, kind = instruction.op, instruction.operands, instruction.type
        if op == "Load":
            return self.load(operands[0])
        if op in CALLS:
            callee = operands[0] if op == "Dialect" else self.shader.name(operands[0])
            return f"{callee}({self.arguments(operands[1:])})"
        if op == "CompositeConstruct":
            return self.shader.composite(kind, self.arguments(operands))
        if op == "CompositeExtract":
            return self.select(self.value(operands[0]), self.module.type_of(operands[0]), operands[1:])
        if op == "ExtInst":
            op, operands = operands[1], operands[2:]
        values = [operand for operand in operands if operand.startswith("%")]
        return self.shader.operations.spell(
            op, kind, [self.value(each) for each in values], [self.module.type_of(each) for each in values]
        )
