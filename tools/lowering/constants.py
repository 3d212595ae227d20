"""Finds the conditions and the counts of loops that depend only on the device.

WGSL cannot ask for a loop to be unrolled, and naga passes on a branch that a constant decides. A driver then
keeps the loop's arrays in memory. NVIDIA's also loses sight of which lanes are present at such a branch, and
checks that at every later one. So the backend settles both in the text, once it knows the device's constants.
It is told how in comments:

    //= constant 37      formula 0 is CONSTANT_37
    //= number 4         formula 1 is 4
    //= / 0 1            formula 2 is the first divided by the second
    //{ 2                what follows is written as many times as formula 2 says, which may be none,
    //}                  up to here
"""

import collections
import contextlib
import dataclasses
import functools

from .spirv import BOOL, LOCAL, U32, Function, Instruction, Module
from .structure import If, Jump, Loop, Statement, jumps

WRITTEN_OUT_REPEATS = 18
"""Its constant_id. It is false where a compiler is slow to take so much code."""

# A truth value is 0 or 1. backends/webgpu/templates.cpp knows these signs.
SIGNS = {
    **{"IAdd": "+", "ISub": "-", "IMul": "*", "UDiv": "/", "Select": "?"},
    **{"IEqual": "=", "ULessThan": "<", "LogicalAnd": "*", "LogicalOr": "|"},
}
OPPOSITES = {"INotEqual": "IEqual", "UGreaterThanEqual": "ULessThan", "ULessThanEqual": "UGreaterThan"}


class _VariesError(Exception):
    """A value is not a constant, as far as this file can tell."""


Given = dict[str, int]
"""The formulas of those of a function's parameters that are constants in one call."""


@dataclasses.dataclass
class Count:
    trips: int
    """A formula."""
    is_exact: bool
    """If not, the loop's bounds depend on its function's parameters, and this is the most of any call."""


class Formulas:
    """Each has a number, and names only earlier ones."""

    def __init__(self, module: Module) -> None:
        self.module = module
        self.numbers: dict[str, int] = {}
        self.of_globals: dict[str, int] = {}
        self.stores: dict[str, list[Instruction]] = collections.defaultdict(list)
        """For each local variable, all that may change it."""
        # The copies that resources.py makes of a function share its variables, and its list of parameters.
        for function in {id(each.parameters): each for each in module.functions.values()}.values():
            self.note_stores(function)
        self.calls: dict[str, list[Instruction]] = collections.defaultdict(list)
        for function in module.functions.values():
            for call in (each for each in function.instructions() if each.op == "FunctionCall"):
                self.calls[call.operands[0]].append(call)

    def note_stores(self, function: Function) -> None:
        for each in function.instructions():
            if each.op in ("FunctionCall", "Dialect"):
                changed = each.ids()
            else:
                changed = each.operands[:1] if each.op == "Store" else []
            for variable in changed:
                self.stores[variable].append(each)

    def lines(self) -> list[str]:
        return [f"//= {text}" for text in self.numbers]

    def add(self, sign: str, *operands: int) -> int:
        return self.numbers.setdefault(" ".join(map(str, [sign, *operands])), len(self.numbers))

    def opposite(self, formula: int) -> int:
        return self.add("=", formula, self.add("number", 0))

    def condition(self, statement: Statement) -> int | None:
        """For an `if` that the device decides."""
        try:
            return self.of(statement.condition.value, {}) if isinstance(statement, If) else None
        except _VariesError:
            return None

    def count(self, function: Function, loop: Loop, before: Statement | None) -> Count | None:
        """For `UNROLL for (i = first; i < end; i += step)`. `before` is the statement before the loop."""
        test = next((each for each in loop.body if not isinstance(each, Instruction)), None)
        match before, test, loop.continuing:
            case (
                Instruction("Store", [counter, first, *_]),
                If(condition, [], [Jump("break")]),
                [*_, Instruction("Store", [stored, stepped, *_])],
            ) if loop.unroll and counter == stored and len(self.stores[counter]) == 2:
                if any(jumps(each, "continue") for each in loop.body):
                    return None
            case _:
                return None

        def trips(given: Given) -> int:
            start = self.of(first, given)
            end = self.of(self.beside(counter, condition.value, "ULessThan"), given)
            step = self.of(self.beside(counter, stepped, "IAdd"), given)
            last = self.add("-", self.add("+", end, step), self.add("+", start, self.add("number", 1)))
            return self.add("*", self.add("<", start, end), self.add("/", last, step))

        with contextlib.suppress(_VariesError):
            return Count(trips({}), is_exact=True)
        with contextlib.suppress(_VariesError):
            if counts := [trips(self.given_by(call, {})) for call in self.calls[function.id]]:
                return Count(functools.reduce(self.greater, counts), is_exact=False)
        return None

    def greater(self, first: int, second: int) -> int:
        return self.add("?", self.add("<", first, second), second, first)

    def beside(self, counter: str, value: str, op: str) -> str:
        """The right operand, if the value is that operation on the counter."""
        definition = self.module.definitions[value]
        if definition.op != op:
            raise _VariesError
        left = self.module.definitions[definition.operands[0]]
        if left.op != "Load" or left.operands[0] != counter:
            raise _VariesError
        return definition.operands[1]

    def given_by(self, call: Instruction, given: Given) -> Given:
        found = {}
        parameters = self.module.functions[call.operands[0]].parameters
        for parameter, argument in zip(parameters, call.operands[1:], strict=True):
            with contextlib.suppress(_VariesError):
                found[parameter.result] = self.of(argument, given)
        return found

    def of(self, value: str, given: Given) -> int:
        if value in given:
            return given[value]
        if value not in self.module.globals:
            return self.make(self.module.definitions[value], given)
        if value not in self.of_globals:
            self.of_globals[value] = self.make(self.module.definitions[value], {})
        return self.of_globals[value]

    def make(self, definition: Instruction, given: Given) -> int:
        if definition.type not in (U32, BOOL):
            raise _VariesError
        if number := self.module.decorations.get((definition.result, "SpecId")):
            return self.add("constant", int(number))
        match definition.op, definition.operands:
            case "Constant", [number]:
                return self.add("number", int(number) % 2**32)
            case "ConstantTrue" | "ConstantFalse", _:
                return self.add("number", int(definition.op == "ConstantTrue"))
            case "Load", [variable, *_]:
                return self.of(self.only_value(variable), given)
            case "FunctionCall", [name, *_] if len(self.module.functions[name].blocks) == 1:
                *_, returned = self.module.functions[name].instructions()
                return self.of(returned.operands[0], self.given_by(definition, given))
            case ("SpecConstantOp", [op, *values]) | ("ExtInst", [_, op, *values]) | (op, values):
                return self.operation(op, values, given)
        raise _VariesError

    def only_value(self, variable: str) -> str:
        definition = self.module.definitions[variable]
        if definition.op == "Variable" and definition.operands[0] == LOCAL:
            match definition.operands[1:], self.stores[variable]:
                case ([value], []) | ([], [Instruction("Store", [_, value, *_])]):
                    return value
        raise _VariesError

    def operation(self, op: str, values: list[str], given: Given) -> int:
        if op in OPPOSITES:
            return self.opposite(self.operation(OPPOSITES[op], values, given))
        if op not in (*SIGNS, "LogicalNot", "UGreaterThan", "UMin"):
            raise _VariesError
        operands = [self.of(value, given) for value in values]
        if op == "LogicalNot":
            return self.opposite(*operands)
        if op == "UGreaterThan":
            return self.add("<", *reversed(operands))
        if op == "UMin":
            return self.add("?", self.add("<", *operands), *operands)
        return self.add(SIGNS[op], *operands)
