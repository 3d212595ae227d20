"""Writes a lowered kernel as WGSL. The backend puts dialect/wgsl/ and the values of its constants in front.

Names come from the source, with an id after them, which keeps them apart from each other and from WGSL's many
reserved words. The kernel itself is `kernel_body`.
"""

import collections

from .barriers import mark_conditions
from .spirv import (
    BOOL,
    LOCAL,
    SHARED,
    U16,
    U32,
    VOID,
    Array,
    Function,
    Instruction,
    Module,
    Pointer,
    Struct,
    Type,
    UnsupportedError,
    Vector,
    in_function,
    is_wide,
)
from .structure import Condition, If, Jump, Loop, Statement, nest, remove_phis
from .wgsl_values import SCALARS, bare, literal, operation

SHARED_ATOMICS = {
    "AtomicLoad": "atomicLoad",
    "AtomicStore": "atomicStore",
    "AtomicIAdd": "atomicAdd",
    "AtomicUMin": "atomicMin",
}
CALLS = ("FunctionCall", "Dialect")


def write_wgsl(module: Module) -> str:
    bodies = {}
    for name, function in module.functions.items():
        remove_phis(module, function)
        with in_function(module.names[name]):
            bodies[name] = nest(function)
    mark_conditions(module, bodies)
    shader = _Shader(module)
    functions = []
    for name, body in bodies.items():
        with in_function(module.names[name]):
            functions.append(_FunctionWriter(shader, module.functions[name]).write(body))
    return "\n".join([*shader.declarations.values(), *functions]) + "\n"


class _Shader:
    """What the functions share. Each constant, array and struct is declared when it is first named."""

    def __init__(self, module: Module) -> None:
        self.module = module
        self.declarations: dict[str, str] = {}
        self.atomic_arrays = {
            module.root(instruction.operands[0])
            for function in module.functions.values()
            for instruction in function.instructions()
            if instruction.op in SHARED_ATOMICS
        }

    def name(self, value: str) -> str:
        return (
            "kernel_body"
            if value == self.module.entry
            else f"{self.module.names.get(value, 'v')}_{value[1:]}"
        )

    def type_name(self, kind: Type) -> str:
        if is_wide(kind):
            return "U64"
        if isinstance(kind, Vector) and kind.element == U32:
            return f"vec{kind.count}<u32>"
        if isinstance(kind, Array) and kind.length:
            return f"array<{self.type_name(kind.element)}, {self.value(kind.length)}>"
        if isinstance(kind, Pointer) and kind.space == LOCAL:
            return f"ptr<function, {self.type_name(kind.pointee)}>"
        if isinstance(kind, Struct):
            members = ", ".join(f"{member.name}_: {self.type_name(member.type)}" for member in kind.members)
            self.declarations.setdefault(kind.name, f"struct {kind.name}_ {{ {members} }}")
            return f"{kind.name}_"
        if kind not in SCALARS:
            raise UnsupportedError(f"the type {kind}")
        return SCALARS[kind]

    def value(self, name: str) -> str:
        """A constant, or a shared array."""
        definition = self.module.globals[name]
        if definition.op == "Constant":
            return literal(definition.type, definition.operands[0])
        if definition.op in ("ConstantTrue", "ConstantFalse"):
            return definition.op.removeprefix("Constant").lower()
        if name not in self.declarations:
            is_variable = definition.op == "Variable"
            self.declarations[name] = (
                f"var<workgroup> {self.name(name)}: {self.shared_type(definition)};"
                if is_variable
                else f"const {self.name(name)} = {bare(self.constant(definition))};"
            )
        return self.name(name)

    def constant(self, definition: Instruction) -> str:
        if number := self.module.decorations.get((definition.result, "SpecId")):
            return f"(CONSTANT_{number} != 0u)" if definition.type == BOOL else f"CONSTANT_{number}"
        values = [self.value(operand) for operand in definition.ids()]
        if definition.op == "ConstantComposite":
            return f"{self.type_name(definition.type)}({', '.join(values)})"
        if definition.op != "SpecConstantOp":
            raise UnsupportedError(f"Op{definition.op}")
        kinds = [self.module.type_of(operand) for operand in definition.ids()]
        return operation(definition.operands[0], definition.type, values, kinds)

    def shared_type(self, variable: Instruction) -> str:
        pointer = self.module.pointer_type(variable.result)
        array = pointer.pointee
        if pointer.space != SHARED or not isinstance(array, Array) or not array.length:
            raise UnsupportedError(f"the {pointer.space} variable {self.module.names.get(variable.result)}")
        length = self.value(array.length)
        if array.element == U16:  # WGSL has no such type, so two share a word.
            return f"array<atomic<u32>, ({length} + 1u) / 2u>"
        if variable.result not in self.atomic_arrays:
            return self.type_name(array)
        if array.element != U32:
            raise UnsupportedError("an atomic operation on anything but 32 bits")
        return f"array<atomic<u32>, {length}>"


class _FunctionWriter:
    def __init__(self, shader: _Shader, function: Function) -> None:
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
                can_move = use is not None and in_order and each.op != "Variable"
                effects_after += has_effect
                # A call stays a statement, as WGSL might evaluate a load beside it in another order.
                if can_move and not has_effect:
                    inlined.add(each.result)
                if (each.op == "AccessChain" and not can_move) or self.halves(each):
                    continue  # Its operands are written more than once, or far away, so they get names.
                position = use if each.result in inlined and use is not None else effects_after
                effects_after_use.update(dict.fromkeys(each.ids(), position))
        return inlined

    def halves(self, instruction: Instruction) -> bool:
        kind = instruction.type
        return instruction.op == "AccessChain" and isinstance(kind, Pointer) and kind == Pointer(SHARED, U16)

    def write(self, body: list[Statement]) -> str:
        shader, function = self.shader, self.function
        parameters = (
            f"{shader.name(each.result)}: {shader.type_name(each.type)}" for each in function.parameters
        )
        returns = "" if function.returns == VOID else f" -> {shader.type_name(function.returns)}"
        self.lines.append(f"fn {shader.name(function.id)}({', '.join(parameters)}){returns} {{")
        # naga wants a `return` at the very end, and Chromium warns of one that it sees is never reached.
        needs_return = returns and not isinstance(body[-1], Jump)
        if needs_return:
            self.lines.append("if true {")
        self.statements(body)
        if needs_return:
            self.lines.append(f"}}\nreturn {shader.type_name(function.returns)}();")
        return "\n".join([*self.lines, "}"])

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

    def condition(self, condition: Condition) -> str:
        text = self.value(condition.value)
        return f"agreed({bare(text)})" if condition.decides_barrier else text

    def branch(self, branch: If) -> None:
        self.lines.append(f"if {'' if branch.then else '!'}{self.condition(branch.condition)} {{")
        self.statements(branch.then or branch.otherwise)
        if branch.then and branch.otherwise:
            self.lines.append("} else {")
            self.statements(branch.otherwise)
        self.lines.append("}")

    def loop(self, loop: Loop) -> None:
        self.lines.append("loop {")
        self.statements(loop.body)
        self.lines.append("continuing {")
        self.statements(loop.continuing)
        if loop.repeats_if:
            self.lines.append(f"break if !{self.condition(loop.repeats_if)};")
        self.lines.append("} }")

    def instruction(self, instruction: Instruction) -> None:
        name = self.shader.name(instruction.result) if instruction.result else ""
        if instruction.op == "Variable":
            if not self.is_parameter(instruction):
                start = "".join(f" = {self.value(value)}" for value in instruction.operands[1:])
                kind = self.module.pointer_type(instruction.result).pointee
                self.lines.append(f"var {name}: {self.shader.type_name(kind)}{start};")
        elif instruction.op == "Store":
            self.store(instruction.operands[0], instruction.operands[1])
        elif instruction.type == VOID:
            self.lines.append(f"{self.expression(instruction)};")
        else:
            self.lines.append(f"let {name} = {bare(self.expression(instruction))};")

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
            return f"(*{self.shader.name(pointer)})"
        return self.value(definition.operands[1] if self.is_parameter(definition) else pointer)

    def half(self, pointer: str) -> tuple[str, str]:
        """The word that holds an element of a shared array of 16-bit numbers, and its shift in that word."""
        array, index = (self.value(operand) for operand in self.module.definitions[pointer].operands)
        return f"&{array}[{index} / 2u]", f"({index} % 2u * 16u)"

    def load(self, pointer: str) -> str:
        if self.halves(self.module.definitions[pointer]):
            return "((atomicLoad({}) >> {}) & 0xffffu)".format(*self.half(pointer))
        if self.module.root(pointer) in self.shader.atomic_arrays:
            return f"atomicLoad(&{self.place(pointer)})"
        place = self.place(pointer)
        return f"({place})" if place.startswith("(") else place

    def store(self, pointer: str, value: str) -> None:
        text = self.value(value)
        if self.halves(self.module.definitions[pointer]):  # Another thread may be storing the other half.
            word, shift = self.half(pointer)
            self.lines.append(f"{{ let half = {text} << {shift};")
            self.lines.append(f"atomicAnd({word}, ~(0xffffu << {shift})); atomicOr({word}, half); }}")
        elif self.module.root(pointer) in self.shader.atomic_arrays:
            self.lines.append(f"atomicStore(&{self.place(pointer)}, {bare(text)});")
        else:
            self.lines.append(f"{self.place(pointer)} = {bare(text)};")

    def arguments(self, values: list[str]) -> str:
        def argument(value: str) -> str:
            kind = self.module.type_of(value)
            if isinstance(kind, Pointer) and not is_wide(kind):
                return f"&{self.place(value)}"
            text = self.value(value)
            # WGSL would take `f(a < b, c > d)` for a template.
            return text if "<" in text or ">" in text else bare(text)

        return ", ".join(map(argument, values))

    def expression(self, instruction: Instruction) -> str:
        op, operands, kind = instruction.op, instruction.operands, instruction.type
        if op == "Load":
            return self.load(operands[0])
        if op in CALLS:
            callee = operands[0] if op == "Dialect" else self.shader.name(operands[0])
            return f"{callee}({self.arguments(operands[1:])})"
        if op in SHARED_ATOMICS:  # Its scope and its semantics are dropped.
            return f"{SHARED_ATOMICS[op]}({self.arguments([operands[0], *operands[3:]])})"
        if op == "CompositeConstruct":
            return f"{self.shader.type_name(kind)}({self.arguments(operands)})"
        if op == "CompositeExtract":
            return self.select(self.value(operands[0]), self.module.type_of(operands[0]), operands[1:])
        if op == "ExtInst":
            op, operands = operands[1], operands[2:]
        values = [operand for operand in operands if operand.startswith("%")]
        return operation(
            op, kind, [self.value(each) for each in values], [self.module.type_of(each) for each in values]
        )
