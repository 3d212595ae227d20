"""Writes a lowered kernel as WGSL. The backend puts dialect/wgsl/ and its constants in front."""

import contextlib
from collections.abc import Iterator

from . import wgsl_values
from .barriers import mark_conditions
from .constants import WRITTEN_OUT_REPEATS, Count, Formulas
from .operations import bare
from .resources import ACCESSES
from .spirv import (
    LOCAL,
    U16,
    U32,
    VOID,
    Array,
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
from .structure import Condition, If, Jump, Loop, Statement, jumps, nest_all
from .wgsl_values import SCALARS
from .writer import SHARED_ATOMICS, FunctionWriter, Shader

ATOMIC_FUNCTIONS = {
    "AtomicLoad": "atomicLoad",
    "AtomicStore": "atomicStore",
    "AtomicIAdd": "atomicAdd",
    "AtomicUMin": "atomicMin",
}


def write_wgsl(module: Module) -> str:
    bodies = nest_all(module)
    mark_conditions(module, bodies)
    shader = _Shader(module)
    functions = []
    for name, body in bodies.items():
        with in_function(module.names[name]):
            functions.append(_FunctionWriter(shader, module.functions[name]).write(body))
    return "\n".join([*shader.formulas.lines(), *shader.declarations.values(), *functions]) + "\n"


def _holds_halfwords(kind: Type) -> bool:
    return isinstance(kind, Pointer) and isinstance(kind.pointee, Array) and kind.pointee.element == U16


class _Shader(Shader):
    literal = staticmethod(wgsl_values.literal)
    operations = wgsl_values.OPERATIONS

    def __init__(self, module: Module) -> None:
        super().__init__(module)
        self.formulas = Formulas(module)
        self.atomic_arrays = {
            module.root(instruction.operands[0])
            for function in module.functions.values()
            for instruction in function.instructions()
            if instruction.op in SHARED_ATOMICS
        } | {name for name, each in module.globals.items() if _holds_halfwords(each.type)}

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

    def composite(self, kind: Type, parts: str) -> str:
        return f"{self.type_name(kind)}({parts})"

    def declare_constant(self, name: str, kind: Type, value: str) -> str:
        return f"const {name} = {value};"

    def declare_shared(self, variable: str, array: Array, length: str) -> str:
        if array.element == U16:
            kind = f"array<atomic<u32>, ({length} + 1u) / 2u>"
        elif variable not in self.atomic_arrays:
            kind = self.type_name(array)
        elif array.element == U32:
            kind = f"array<atomic<u32>, {length}>"
        else:
            raise UnsupportedError("an atomic operation on anything but 32 bits")
        return f"var<workgroup> {self.name(variable)}: {kind};"


class _FunctionWriter(FunctionWriter):
    shader: _Shader

    def write(self, body: list[Statement]) -> str:
        shader, function = self.shader, self.function
        parameters = (
            f"{shader.name(each.result)}: {shader.type_name(each.type)}" for each in function.parameters
        )
        returns = "" if function.returns == VOID else f" -> {shader.type_name(function.returns)}"
        self.lines.append(f"fn {shader.name(function.id)}({', '.join(parameters)}){returns} {{")
        # naga wants a `return` at the very end, and Chromium warns of one that it sees is never reached.
        needs_return = returns and not self.ends_in_jump(body)
        if needs_return:
            self.lines.append("if true {")
        self.statements(body)
        if needs_return:
            self.lines.append(f"}}\nreturn {shader.type_name(function.returns)}();")
        return "\n".join([*self.lines, "}"])

    def ends_in_jump(self, statements: list[Statement]) -> bool:
        """Whether they will, once the backend has settled the branches that the device decides."""
        for statement in statements:
            is_settled = isinstance(statement, If) and self.shader.formulas.condition(statement) is not None
            if isinstance(statement, If) and is_settled:
                if self.ends_in_jump(statement.then) and self.ends_in_jump(statement.otherwise):
                    return True
            elif isinstance(statement, Jump):
                return True
        return False

    def statements(self, statements: list[Statement]) -> None:
        formulas = self.shader.formulas
        for at, statement in enumerate(statements):
            before = statements[at - 1] if at else None
            if isinstance(statement, If) and (is_taken := formulas.condition(statement)) is not None:
                # No statement may follow a jump, so the rest goes with the arm that has none.
                arms = statement.then, statement.otherwise
                rest = statements[at + 1 :] if any(map(self.ends_in_jump, arms)) else []
                for times, arm in zip((is_taken, formulas.opposite(is_taken)), arms, strict=True):
                    if whole := arm if self.ends_in_jump(arm) else arm + rest:
                        with self.written(times):
                            self.statements(whole)
                if rest:
                    return
            elif isinstance(statement, Loop) and (count := formulas.count(self.function, statement, before)):
                self.counted_loop(statement, count)
            else:
                super().statements([statement])

    @contextlib.contextmanager
    def written(self, times: int) -> Iterator[None]:
        """The backend writes the lines that this is around as often as a formula says."""
        self.lines.append(f"//{{ {times}")
        yield
        self.lines.append("//}")

    def counted_loop(self, loop: Loop, count: Count) -> None:
        """Either a loop, or its body written out. A `break` still needs a loop to leave."""
        formulas = self.shader.formulas
        written_out = formulas.add("constant", WRITTEN_OUT_REPEATS)
        goes_round = formulas.opposite(written_out)
        one = formulas.add("number", 1)
        start, test = next((at + 1, each) for at, each in enumerate(loop.body) if isinstance(each, If))
        breaks = any(jumps(each, "break") for each in loop.body[start:])
        with self.written(one if breaks else goes_round):
            self.lines.append("loop")
        self.lines.append("{")
        with self.written(formulas.add("?", written_out, count.trips, one)):
            self.lines.append("{")
            self.statements(loop.body[: start - 1])
            with self.written(goes_round):
                self.statements([test])
            if not count.is_exact:
                with self.written(written_out):
                    self.lines.append(f"if {self.condition(test.condition)}")
            self.lines.append("{")
            self.statements(loop.body[start:] + loop.continuing)
            self.lines.append("} }")
        if breaks:
            with self.written(written_out):
                self.lines.append("break;")
        self.lines.append("}")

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

    def reference(self, parameter: str) -> str:
        return f"(*{parameter})"

    def load(self, pointer: str) -> str:
        if self.halves(self.module.definitions[pointer]):
            return "((atomicLoad(&{}) >> {}) & 0xffffu)".format(*self.half(pointer))
        if self.module.root(pointer) in self.shader.atomic_arrays:
            return f"atomicLoad(&{self.place(pointer)})"
        place = self.place(pointer)
        return f"({place})" if place.startswith("(") else place

    def store(self, pointer: str, value: str) -> None:
        text = self.value(value)
        if self.halves(self.module.definitions[pointer]):  # Another thread may be storing the other half.
            word, shift = self.half(pointer)
            self.lines.append(f"{{ let half = {text} << {shift};")
            self.lines.append(f"atomicAnd(&{word}, ~(0xffffu << {shift})); atomicOr(&{word}, half); }}")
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
        if instruction.op == "Dialect" and instruction.operands[0] in ACCESSES:
            name, *values, provenances = instruction.operands  # See dialect/wgsl/accesses.wgsl.
            return f"{name}_${self.module.number(provenances)}$({self.arguments(values)})"
        if instruction.op not in SHARED_ATOMICS:
            return super().expression(instruction)
        pointer, _scope, _semantics, *values = instruction.operands
        return f"{ATOMIC_FUNCTIONS[instruction.op]}({self.arguments([pointer, *values])})"
