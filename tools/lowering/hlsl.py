"""Writes a lowered kernel as HLSL, to follow dialect/hlsl/. dxil.py gives its constants their values."""

import graphlib

from . import hlsl_values
from .hlsl_values import SCALARS
from .operations import bare
from .spirv import (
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
from .structure import If, Jump, Loop, Statement, jumps, nest_all
from .writer import FunctionWriter, Shader

INTERLOCKED = {"AtomicIAdd": "InterlockedAdd", "AtomicUMin": "InterlockedMin"}


def write_hlsl(module: Module) -> str:
    bodies = nest_all(module)
    shader = _Shader(module)
    callees = {
        name: [each.operands[0] for each in function.instructions() if each.op == "FunctionCall"]
        for name, function in module.functions.items()
    }
    functions = []
    for name in graphlib.TopologicalSorter(callees).static_order():
        with in_function(module.names[name]):
            functions.append(_FunctionWriter(shader, module.functions[name]).write(bodies[name]))
    return "\n".join([*shader.declarations.values(), *functions]) + "\n"


class _Shader(Shader):
    literal = staticmethod(hlsl_values.literal)
    operations = hlsl_values.OPERATIONS

    def type_name(self, kind: Type) -> str:
        if is_wide(kind):
            return "uint64_t"
        if isinstance(kind, Vector) and kind.element == U32:
            return f"uint{kind.count}"
        if isinstance(kind, Array) and kind.length:  # With a name, an array can be a result, and be cast to.
            element, length = self.type_name(kind.element), self.value(kind.length)
            name = f"{element}_times_{length}"
            self.declarations.setdefault(name, f"typedef {element} {name}[{length}];")
            return name
        if isinstance(kind, Pointer):
            return f"inout {self.type_name(kind.pointee)}"
        if isinstance(kind, Struct):
            members = " ".join(f"{self.type_name(member.type)} {member.name}_;" for member in kind.members)
            self.declarations.setdefault(kind.name, f"struct {kind.name}_ {{ {members} }};")
            return f"{kind.name}_"
        if kind not in SCALARS:
            raise UnsupportedError(f"the type {kind}")
        return SCALARS[kind]

    def composite(self, kind: Type, parts: str) -> str:
        return f"{self.type_name(kind)}({parts})" if isinstance(kind, Vector) else f"{{{parts}}}"

    def declare_constant(self, name: str, kind: Type, value: str) -> str:
        return f"static const {self.type_name(kind)} {name} = {value};"

    def declare_shared(self, variable: str, array: Array, length: str) -> str:
        if array.element == U16:
            length = f"({length} + 1u) / 2u"
        return f"groupshared {self.type_name(array.element)} {self.name(variable)}[{length}];"


class _FunctionWriter(FunctionWriter):
    def needs_name(self, instruction: Instruction) -> bool:
        """Braces make a struct or an array only in a declaration."""
        is_braced = instruction.op == "CompositeConstruct" and not isinstance(instruction.type, Vector)
        return is_braced or super().needs_name(instruction)

    def write(self, body: list[Statement]) -> str:
        shader, function = self.shader, self.function
        parameters = (
            f"{shader.type_name(each.type)} {shader.name(each.result)}" for each in function.parameters
        )
        returns = "void" if function.returns == VOID else shader.type_name(function.returns)
        self.lines.append(f"{returns} {shader.name(function.id)}({', '.join(parameters)}) {{")
        self.statements(body)
        if function.returns != VOID and not isinstance(body[-1], Jump):
            self.lines.append(f"return ({returns})0;")
        return "\n".join([*self.lines, "}"])

    def branch(self, branch: If) -> None:
        condition = self.value(branch.condition.value)
        self.lines.append(f"if ({bare(condition) if branch.then else '!' + condition}) {{")
        self.statements(branch.then or branch.otherwise)
        if branch.then and branch.otherwise:
            self.lines.append("} else {")
            self.statements(branch.otherwise)
        self.lines.append("}")

    def loop(self, loop: Loop) -> None:
        continues = any(jumps(statement, "continue") for statement in loop.body)
        step = self.step_of(loop) if continues else ""
        test, body = self.split_test(loop) if loop.unroll else ("", loop.body)
        self.lines.append(f"{'[unroll] ' if loop.unroll else ''}for (;{test}; {step}) {{")
        self.statements(body if continues else body + loop.continuing)
        if loop.repeats_if:
            self.lines.append(f"if (!{self.value(loop.repeats_if.value)}) break;")
        self.lines.append("}")

    def split_test(self, loop: Loop) -> tuple[str, list[Statement]]:
        """A loop's first test, and the rest. DXC unrolls for SPIR-V only with that in the `for`."""
        for at, each in enumerate(loop.body):
            if isinstance(each, If) and (each.then, each.otherwise) == ([], [Jump("break")]):
                return f" {bare(self.value(each.condition.value))}", loop.body[at + 1 :]
            if not isinstance(each, Instruction) or each.result not in self.inlined:
                break
        return "", loop.body

    def step_of(self, loop: Loop) -> str:
        """What runs after a `continue`, as one expression. It declares the values that have names.

        A copy of it before each `continue` would be a second way round the loop, after which a compiler need
        not bring the lanes together.
        """
        steps = []
        for each in loop.continuing:
            if loop.repeats_if or not isinstance(each, Instruction) or self.needs_name(each):
                raise UnsupportedError("`continue` in a loop whose step is more than assignments and calls")
            if each.op == "Store":
                steps.append(self.store(*each.operands[:2]))
            elif each.result not in self.inlined and each.op != "AccessChain":
                name = self.shader.name(each.result)
                self.lines.append(f"{self.shader.type_name(each.type)} {name};")
                steps.append(f"{name} = {bare(self.expression(each))}")
        return ", ".join(steps)

    def instruction(self, instruction: Instruction) -> None:
        op, operands = instruction.op, instruction.operands
        name = self.shader.name(instruction.result) if instruction.result else ""
        # An atomic operation's scope and semantics are dropped. Aligned words of shared memory do not tear.
        if op == "Variable":
            if not self.is_parameter(instruction):
                kind = self.shader.type_name(self.module.pointer_type(instruction.result).pointee)
                self.lines.append(
                    f"{kind} {name} = {self.value(operands[1]) if operands[1:] else f'({kind})0'};"
                )
        elif op in ("Store", "AtomicStore"):
            self.lines.append(f"{self.store(operands[0], operands[1 if op == 'Store' else 3])};")
        elif op in INTERLOCKED:
            self.lines.append(f"uint {name};")
            self.lines.append(f"{INTERLOCKED[op]}({self.arguments([operands[0], operands[3]])}, {name});")
        elif instruction.type == VOID:
            self.lines.append(f"{self.expression(instruction)};")
        else:
            text = self.load(operands[0]) if op == "AtomicLoad" else self.expression(instruction)
            self.lines.append(f"{self.shader.type_name(instruction.type)} {name} = {bare(text)};")

    def reference(self, parameter: str) -> str:
        return parameter

    def load(self, pointer: str) -> str:
        if self.halves(self.module.definitions[pointer]):
            return "(({} >> {}) & 0xffffu)".format(*self.half(pointer))
        return self.place(pointer)

    def store(self, pointer: str, value: str) -> str:
        if self.halves(self.module.definitions[pointer]):
            return "STORE_HALF({}, {}, {})".format(*self.half(pointer), self.value(value))
        return f"{self.place(pointer)} = {bare(self.value(value))}"

    def arguments(self, values: list[str]) -> str:
        def argument(value: str) -> str:
            kind = self.module.type_of(value)
            return (
                self.place(value)
                if isinstance(kind, Pointer) and not is_wide(kind)
                else bare(self.value(value))
            )

        return ", ".join(map(argument, values))
