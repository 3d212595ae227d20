"""Marks the conditions that decide whether a barrier is reached.

The dialect already demands that all of a group's threads reach each barrier, so they agree on such a
condition. But WGSL wants that proved, and believes it of no value that comes from memory. So the writer
passes each marked condition through the prelude's `agreed`, whose result WGSL does take for uniform.
"""

import functools
from collections.abc import Callable

from .spirv import Instruction, Module, UnsupportedError, in_function
from .structure import Condition, If, Loop, Statement, holds, jumps

BARRIERS = ("group_sync", "group_sync_shared")


def mark_conditions(module: Module, bodies: dict[str, list[Statement]]) -> None:
    """`bodies` has the statements of each function, by its id."""
    marking = _Marking(module, bodies)
    for function, body in bodies.items():
        with in_function(module.names[function]):
            marking.mark(body, barrier_follows=False, loop_has_barrier=False)


class _Marking:
    def __init__(self, module: Module, bodies: dict[str, list[Statement]]) -> None:
        self.module = module
        self.has_barrier: Callable[[str], bool] = functools.cache(
            lambda name: self.holds_barrier(bodies[name])
        )

    def holds_barrier(self, statements: list[Statement]) -> bool:
        def is_barrier(each: Statement) -> bool:
            if not isinstance(each, Instruction) or each.op not in ("Dialect", "FunctionCall"):
                return False
            return (
                each.operands[0] in BARRIERS if each.op == "Dialect" else self.has_barrier(each.operands[0])
            )

        return holds(statements, is_barrier)

    def decide(self, condition: Condition) -> None:
        condition.decides_barrier = condition.value not in self.module.globals  # A constant is uniform.

    def mark(self, statements: list[Statement], barrier_follows: bool, loop_has_barrier: bool) -> None:
        """`barrier_follows` is about the rest of the function, and `loop_has_barrier` the innermost loop."""
        for statement in reversed(statements):
            holds_barrier = self.holds_barrier([statement])
            skips_barrier = barrier_follows and jumps(statement, "return")
            if isinstance(statement, If):
                if loop_has_barrier and jumps(statement, "continue"):
                    # Threads may differ on one that skips no barrier, and WGSL would still refuse it.
                    raise UnsupportedError("`continue` in a loop that holds a barrier")
                if holds_barrier or skips_barrier or (loop_has_barrier and jumps(statement, "break")):
                    self.decide(statement.condition)
                self.mark(statement.then, barrier_follows, loop_has_barrier)
                self.mark(statement.otherwise, barrier_follows, loop_has_barrier)
            elif isinstance(statement, Loop):
                if skips_barrier and not holds_barrier:
                    raise UnsupportedError(
                        "`return` from a loop that threads leave one by one, before a barrier"
                    )
                if holds_barrier and statement.repeats_if:
                    self.decide(statement.repeats_if)
                self.mark(
                    statement.body + statement.continuing, barrier_follows or holds_barrier, holds_barrier
                )
            barrier_follows = barrier_follows or holds_barrier
