"""Spells an operation on values, from a language's tables of forms."""

import dataclasses

from .spirv import BOOL, F32, U16, U32, U64, Type, UnsupportedError, Vector, is_wide

INFIX = {
    **{"IAdd": "+", "ISub": "-", "IMul": "*", "UDiv": "/", "UMod": "%", "FAdd": "+"},
    **{
        "BitwiseAnd": "&",
        "BitwiseOr": "|",
        "BitwiseXor": "^",
        "ShiftLeftLogical": "<<",
        "ShiftRightLogical": ">>",
    },
    **{"IEqual": "==", "INotEqual": "!=", "ULessThan": "<", "ULessThanEqual": "<="},
    **{"UGreaterThan": ">", "UGreaterThanEqual": ">="},
}
SIGNED_COMPARISONS = {
    "SLessThan": "<",
    "SLessThanEqual": "<=",
    "SGreaterThan": ">",
    "SGreaterThanEqual": ">=",
}

# Both languages keep an integer of 16 bits in a word, with zeros above it.
COMMON_CONVERSIONS: dict[tuple[str, Type, Type], str] = {
    ("UConvert", U16, U32): "{0}",
    **{(op, U32, U16): "({0} & 0xffffu)" for op in ("UConvert", "SConvert")},
    **{("Bitcast", kind, kind): "{0}" for kind in (U16, U32, U64)},
}


def narrow_literal(kind: Type, text: str) -> str:
    """An integer constant of up to 32 bits, which both languages spell alike."""
    if kind not in (U16, U32):
        raise UnsupportedError(f"a constant of the type {kind}")
    return f"{int(text) % 2 ** (16 if kind == U16 else 32)}u"


def bare(text: str) -> str:
    """Without its outer parentheses. Every compound operand has them, and no other looks as if it had."""
    return text[1:-1] if text.startswith("(") and text.endswith(")") else text


@dataclasses.dataclass
class Operations:
    """In a form, {0} is an operand in parentheses if it needs them, and {bare[0]} one where it cannot."""

    narrow: dict[str, str]
    """On truth values, floats, and integers of 32 bits."""
    wide: dict[str, str]
    conversions: dict[tuple[str, Type, Type], str]
    select: str
    low_word: str
    """Of a shift's count that has 64 bits."""

    def spell(self, op: str, result: Type, operands: list[str], kinds: list[Type]) -> str:
        """The operands' texts and types are given."""
        if op.startswith("Shift") and is_wide(kinds[1]):
            operands = [operands[0], _fill(self.low_word, operands[1:])]
        form = self._form_of(op, result, kinds)
        if form is None:
            raise UnsupportedError(f"Op{op} on {', '.join(map(str, kinds)) or 'nothing'}")
        return _fill(form, operands)

    def _form_of(self, op: str, result: Type, kinds: list[Type]) -> str | None:
        # A pointer is its number here, and the forms of a struct with and without a layout are one type.
        if op in ("CopyLogical", "ConvertUToPtr", "ConvertPtrToU"):
            return "{0}"
        if op == "Select":
            is_simple = result in (BOOL, U16, U32, U64, F32) or is_wide(result) or isinstance(result, Vector)
            return self.select if is_simple else None
        if op in ("UConvert", "SConvert", "Bitcast"):
            return self.conversions.get((op, kinds[0], result))
        if kinds and is_wide(kinds[0]):
            return self.wide.get(op)
        return self.narrow.get(op) if kinds and kinds[0] in (BOOL, U32, F32) else None


def _fill(form: str, operands: list[str]) -> str:
    return form.format(*operands, bare=[bare(operand) for operand in operands])
