"""Nests a function's blocks into the ifs and loops that its merge instructions describe."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable

from .spirv import LOCAL, Function, Instruction, Module, Pointer, UnsupportedError, in_function


@dataclasses.dataclass
class Condition:
    value: str
    decides_barrier: bool = False
    """See barriers.py."""


@dataclasses.dataclass
class If:
    condition: Condition
    then: list[Statement]
    otherwise: list[Statement]


@dataclasses.dataclass
class Loop:
    body: list[Statement]
    continuing: list[Statement]
    """Runs after the body, and after a `continue`."""
    repeats_if: Condition | None = None
    """The test of a do-while loop, which follows `continuing`."""
    unroll: bool = False


@dataclasses.dataclass
class Jump:
    keyword: str
    """One of "break", "continue" and "return"."""
    value: str | None = None


Statement = Instruction | If | Loop | Jump


def nest_all(module: Module) -> dict[str, list[Statement]]:
    """The statements of each function, by its id."""
    bodies = {}
    for name, function in module.functions.items():
        with in_function(module.names[name]):
            bodies[name] = _Nesting(function).region(next(iter(function.blocks)), None, None)
    return bodies


def holds(statements: list[Statement], test: Callable[[Statement], bool], into_loops: bool = True) -> bool:
    for each in statements:
        if isinstance(each, If) and holds(each.then + each.otherwise, test, into_loops):
            return True
        if isinstance(each, Loop) and into_loops and holds(each.body + each.continuing, test):
            return True
        if test(each):
            return True
    return False


def jumps(statement: Statement, keyword: str) -> bool:
    """Whether it holds a jump that leaves it. Only `return` leaves a loop."""
    return holds(
        [statement], lambda each: isinstance(each, Jump) and each.keyword == keyword, keyword == "return"
    )


def remove_phis(module: Module, function: Function) -> None:
    """Replaces each by a variable, which every block that leads to it sets."""
    for phi in [each for each in function.instructions() if each.op == "Phi"]:
        variable = module.define("Variable", Pointer(LOCAL, phi.type), LOCAL)
        next(iter(function.blocks.values())).insert(0, variable)
        for value, label in zip(phi.operands[::2], phi.operands[1::2], strict=True):
            block = function.blocks[label]
            has_merge = len(block) > 1 and block[-2].op.endswith("Merge")
            block.insert(-2 if has_merge else -1, Instruction("Store", [variable.result, value]))
        phi.op, phi.operands = "Load", [variable.result]


@dataclasses.dataclass
class _OpenLoop:
    header: str
    merge: str
    continue_target: str
    loop: Loop


class _Nesting:
    def __init__(self, function: Function) -> None:
        self.blocks = function.blocks

    def region(self, label: str, stop: str | None, within: _OpenLoop | None) -> list[Statement]:
        """From a block up to `stop`, or to where the flow leaves by a jump."""
        statements: list[Statement] = []
        at: str | None = label
        while at is not None and at != stop:
            if within and at in (within.merge, within.continue_target):
                return [*statements, Jump("break" if at == within.merge else "continue")]
            merge = self.merge_of(at)
            if merge and merge.op == "LoopMerge":
                statements.append(self.loop(at, merge))
                at = merge.operands[0]
            else:
                at = self.block(at, statements, within)
        return statements

    def merge_of(self, label: str) -> Instruction | None:
        block = self.blocks[label]
        return block[-2] if len(block) > 1 and block[-2].op.endswith("Merge") else None

    def loop(self, header: str, merge: Instruction) -> Loop:
        opened = _OpenLoop(header, merge.operands[0], merge.operands[1], Loop([], []))
        opened.loop.unroll = "Unroll" in merge.operands
        loop = opened.loop
        if first := self.block(header, loop.body, opened):
            loop.body += self.region(first, opened.continue_target, opened)
        if after := self.block(opened.continue_target, loop.continuing, opened):
            loop.continuing += self.region(after, header, opened)
        return loop

    def block(self, label: str, statements: list[Statement], within: _OpenLoop | None) -> str | None:
        """Appends a block with the `if` that it may start, and returns the block that follows both."""
        *instructions, last = self.blocks[label]
        merge = self.merge_of(label)
        statements += instructions[:-1] if merge else instructions
        match last.op, last.operands:
            case "Branch", [target]:
                return target
            case "Return" | "ReturnValue", values:
                statements.append(Jump("return", *values))
                return None
            case "Unreachable", _:
                return None
            case "BranchConditional", [value, then, otherwise] if merge and merge.op == "SelectionMerge":
                after = merge.operands[0]
                arms = self.region(then, after, within), self.region(otherwise, after, within)
                statements.append(If(Condition(value), *arms))
                return after
            case "BranchConditional", [value, then, otherwise] if within and otherwise == within.merge:
                if then == within.header:
                    within.loop.repeats_if = Condition(value)
                    return None
                statements.append(If(Condition(value), [], [Jump("break")]))
                return then
        raise UnsupportedError(f"Op{last.op}" if last.op != "BranchConditional" else "a branch with no merge")
