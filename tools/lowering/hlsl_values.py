"""How types and operations are spelled in HLSL 2018, in which `?:`, `&&` and `||` do not branch.

Every integer of up to 32 bits is a `uint`, and an operation that reads a sign converts its operands.
"""

import re

from .calls import Signature
from .operations import COMMON_CONVERSIONS, INFIX, SIGNED_COMPARISONS, Operations, narrow_literal
from .resources import STORED
from .spirv import BOOL, F32, LOCAL, U16, U32, U64, Pointer, Type, Vector

SCALARS: dict[Type, str] = {BOOL: "bool", U16: "uint", U32: "uint", U64: "uint64_t", F32: "float"}

_UNSIGNED = {
    **{op: f"({{0}} {sign} {{1}})" for op, sign in INFIX.items()},
    "Not": "(~{0})",
    "UMin": "min({bare[0]}, {bare[1]})",
    "UMax": "max({bare[0]}, {bare[1]})",
}
_NARROW = {
    **_UNSIGNED,
    **{op: f"(int({{bare[0]}}) {sign} int({{bare[1]}}))" for op, sign in SIGNED_COMPARISONS.items()},
    "SDiv": "uint(int({bare[0]}) / int({bare[1]}))",
    "SNegate": "(0u - {0})",
    "ShiftRightArithmetic": "uint(int({bare[0]}) >> int({bare[1]}))",
    "LogicalAnd": "({0} && {1})",
    "LogicalOr": "({0} || {1})",
    "LogicalNot": "(!{0})",
    "SMin": "uint(min(int({bare[0]}), int({bare[1]})))",
    "SMax": "uint(max(int({bare[0]}), int({bare[1]})))",
}
_CONVERSIONS: dict[tuple[str, Type, Type], str] = {
    **COMMON_CONVERSIONS,
    ("UConvert", U32, U64): "uint64_t({bare[0]})",
    ("SConvert", U16, U32): "uint(int({0} << 16u) >> 16)",
    ("SConvert", U32, U64): "uint64_t(int64_t(int({bare[0]})))",
    **{(op, U64, U32): "uint({bare[0]})" for op in ("UConvert", "SConvert")},
}
OPERATIONS = Operations(
    _NARROW, _UNSIGNED, _CONVERSIONS, select="({0} ? {1} : {2})", low_word="uint({bare[0]})"
)


def literal(kind: Type, text: str) -> str:
    if kind == U64:
        return f"{int(text) % 2**64}ull"
    return narrow_literal(kind, text)


def provenances_argument(provenances: set[int]) -> int:
    """`provenance`, in dialect/hlsl/memory.hlsl."""
    return min(provenances) if len(provenances) == 1 and STORED not in provenances else 128


_PRELUDE_TYPES: dict[str, Type] = {
    **{"bool": BOOL, "uint": U32, "uint64_t": U64, "float": F32},
    **{"uint2": Vector(U32, 2), "uint4": Vector(U32, 4), "inout bool": Pointer(LOCAL, BOOL)},
}


def signatures_in(prelude: str) -> set[Signature]:
    """The functions that a file of the prelude defines, as a kernel calls them: without their provenances."""
    prelude = prelude.replace(", uint provenance)", ")")
    return {
        (name, tuple(_PRELUDE_TYPES[each.rpartition(" ")[0]] for each in parameters.split(", ") if each))
        for name, parameters in re.findall(r"^\w+ (\w+)\(([^:\n]*)\) \{", prelude, re.MULTILINE)
    }
