"""How types and operations are spelled in HLSL 2018, in which `?:`, `&&` and `||` do not branch.

Every integer of up to 32 bits is a `uint`, and an operation that reads a sign converts its operands.
"""

import re

from .calls import Signature
from .spirv import BOOL, F32, LOCAL, U16, U32, U64, Pointer, Type, UnsupportedError, Vector, is_wide
from .writer import INFIX, SIGNED_COMPARISONS, bare

SCALARS: dict[Type, str] = {BOOL: "bool", U16: "uint", U32: "uint", U64: "uint64_t", F32: "float"}

# In these forms {0} is an operand in parentheses if it needs them, and {bare[0]} one where it cannot.
_ANY_TYPE = {
    "Select": "({0} ? {1} : {2})",
    "CopyLogical": "{0}",  # The forms of a struct with and without a layout are one type here.
    "ConvertUToPtr": "{0}",
    "ConvertPtrToU": "{0}",
}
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
    ("UConvert", U16, U32): "{0}",
    ("UConvert", U32, U64): "uint64_t({bare[0]})",
    ("SConvert", U16, U32): "uint(int({0} << 16u) >> 16)",
    ("SConvert", U32, U64): "uint64_t(int64_t(int({bare[0]})))",
    **{(op, U32, U16): "({0} & 0xffffu)" for op in ("UConvert", "SConvert")},
    **{(op, U64, U32): "uint({bare[0]})" for op in ("UConvert", "SConvert")},
    **{("Bitcast", kind, kind): "{0}" for kind in (U16, U32, U64)},
}


def literal(kind: Type, text: str) -> str:
    if kind == U64:
        return f"{int(text) % 2**64}ull"
    if kind not in (U16, U32):
        raise UnsupportedError(f"a constant of the type {kind}")
    return f"{int(text) % 2 ** (16 if kind == U16 else 32)}u"


def operation(op: str, result: Type, operands: list[str], kinds: list[Type]) -> str:
    if op.startswith("Shift") and is_wide(kinds[1]):  # HLSL would widen what is shifted.
        operands = [operands[0], f"uint({bare(operands[1])})"]
    if op in _ANY_TYPE:
        is_simple = result in SCALARS or is_wide(result) or isinstance(result, Vector)
        form = _ANY_TYPE[op] if is_simple or op != "Select" else None
    elif op in ("UConvert", "SConvert", "Bitcast"):
        form = _CONVERSIONS.get((op, kinds[0], result))
    elif kinds and is_wide(kinds[0]):
        form = _UNSIGNED.get(op)
    else:
        form = _NARROW.get(op) if kinds and kinds[0] in (BOOL, U32, F32) else None
    if form is None:
        raise UnsupportedError(f"Op{op} on {', '.join(map(str, kinds)) or 'nothing'}")
    return form.format(*operands, bare=[bare(operand) for operand in operands])


_PRELUDE_TYPES: dict[str, Type] = {
    **{"bool": BOOL, "uint": U32, "uint64_t": U64, "float": F32},
    **{"uint4": Vector(U32, 4), "inout bool": Pointer(LOCAL, BOOL)},
}


def signatures_in(prelude: str) -> set[Signature]:
    """The functions that a file of the prelude defines, but for the entry point."""
    return {
        (name, tuple(_PRELUDE_TYPES[each.rpartition(" ")[0]] for each in parameters.split(", ") if each))
        for name, parameters in re.findall(r"^\w+ (\w+)\(([^:\n]*)\) \{", prelude, re.MULTILINE)
    }
