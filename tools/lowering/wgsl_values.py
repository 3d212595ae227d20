"""How types and operations are spelled in WGSL.

Every integer of up to 32 bits is a `u32`, and an operation that reads a sign converts its operands. One of 64
bits is a `U64`, a pair of words, for which dialect/wgsl/numbers.wgsl has the arithmetic.
"""

import re

from .calls import Signature
from .operations import COMMON_CONVERSIONS, INFIX, SIGNED_COMPARISONS, Operations, narrow_literal
from .resources import STORED
from .spirv import BOOL, F32, LOCAL, U16, U32, U64, Pointer, Type, Vector

_NARROW = {
    **{op: f"({{0}} {sign} {{1}})" for op, sign in INFIX.items()},
    **{op: f"(i32({{bare[0]}}) {sign} i32({{bare[1]}}))" for op, sign in SIGNED_COMPARISONS.items()},
    "SDiv": "u32(i32({bare[0]}) / i32({bare[1]}))",
    "SNegate": "(0u - {0})",
    "ShiftRightArithmetic": "u32(i32({bare[0]}) >> {1})",
    "Not": "(~{0})",
    # Both sides have been evaluated, so `&&` would be a needless branch. naga cannot fold `&` on constants.
    "LogicalAnd": "select(false, {1}, {0})",
    "LogicalOr": "select({1}, true, {0})",
    "LogicalNot": "(!{0})",
    "UMin": "min({bare[0]}, {bare[1]})",
    "UMax": "max({bare[0]}, {bare[1]})",
    "SMin": "u32(min(i32({bare[0]}), i32({bare[1]})))",
    "SMax": "u32(max(i32({bare[0]}), i32({bare[1]})))",
}
_WIDE_FUNCTIONS = {
    **{
        "IAdd": "add64",
        "ISub": "subtract64",
        "IMul": "multiply64",
        "UDiv": "divide64",
        "UMod": "remainder64",
    },
    **{
        "UMin": "min64",
        "UMax": "max64",
        "ShiftLeftLogical": "shift_left64",
        "ShiftRightLogical": "shift_right64",
    },
    **{"IEqual": "equal64", "ULessThan": "less64"},
}
_WIDE = {
    **{op: name + "({bare[0]}, {bare[1]})" for op, name in _WIDE_FUNCTIONS.items()},
    **{op: _NARROW[op] for op in ("BitwiseAnd", "BitwiseOr", "BitwiseXor", "Not")},
    "INotEqual": "(!equal64({bare[0]}, {bare[1]}))",
    "UGreaterThan": "less64({bare[1]}, {bare[0]})",
    "ULessThanEqual": "(!less64({bare[1]}, {bare[0]}))",
    "UGreaterThanEqual": "(!less64({bare[0]}, {bare[1]}))",
}
_CONVERSIONS: dict[tuple[str, Type, Type], str] = {
    **COMMON_CONVERSIONS,
    ("UConvert", U32, U64): "U64({bare[0]}, 0u)",
    ("UConvert", U64, U32): "{0}.x",
    ("SConvert", U16, U32): "u32(extractBits(i32({bare[0]}), 0u, 16u))",
    ("SConvert", U32, U64): "widen_signed({bare[0]})",
    ("SConvert", U64, U32): "{0}.x",
}

SCALARS: dict[Type, str] = {BOOL: "bool", U16: "u32", U32: "u32", U64: "U64", F32: "f32"}
OPERATIONS = Operations(
    _NARROW, _WIDE, _CONVERSIONS, select="select({bare[2]}, {bare[1]}, {bare[0]})", low_word="{0}.x"
)


def literal(kind: Type, text: str) -> str:
    if kind == U64:
        high, low = divmod(int(text) % 2**64, 2**32)
        return f"U64({low}u, {high}u)"
    return narrow_literal(kind, text)


def provenances_argument(provenances: set[int]) -> int:
    """A bit for each: see dialect/wgsl/accesses.wgsl."""
    return sum(1 << (16 if provenance == STORED else provenance // 8) for provenance in provenances)


_PRELUDE_TYPES: dict[str, Type] = {
    **{"bool": BOOL, "u32": U32, "U64": U64, "f32": F32},
    **{"vec4<u32>": Vector(U32, 4), "Flag": Pointer(LOCAL, BOOL)},
}


def signatures_in(prelude: str) -> set[Signature]:
    """The functions that a file of the prelude defines, as a kernel calls them: without their provenances."""
    prelude = prelude.replace("_$SET$", "")
    return {
        (name, tuple(_PRELUDE_TYPES[kind] for kind in re.findall(r": ([\w<>]+)", parameters)))
        for name, parameters in re.findall(r"^fn (\w+)\((.*?)\)", prelude, re.MULTILINE)
    }
