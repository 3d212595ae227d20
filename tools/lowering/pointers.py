"""Turns every access to device memory, and to the kernel's arguments, into calls of the target's prelude.

A pointer becomes the 64-bit number that it is, and an access chain an addition. A struct is loaded and stored
a member at a time, so the prelude needs only functions for single numbers. For example,

    args.blocks.at[i].size    becomes    load32(argument64(56) + u64(i * 144) + 16)
"""

import dataclasses

from .spirv import (
    ARGUMENTS,
    DEVICE,
    U32,
    U64,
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
    is_wide,
)

# The dialect's atomics are relaxed, so their scopes and semantics are dropped.
ATOMICS = {
    "AtomicLoad": "load32_relaxed",
    "AtomicStore": "store32_relaxed",
    "AtomicIAdd": "atomic_add32",
    "AtomicUMin": "atomic_min32",
}


@dataclasses.dataclass(frozen=True)
class _Place:
    """A constant number of bytes after a value: an address, or an offset in the arguments, or None for 0."""

    space: str
    base: str | None
    offset: int = 0

    def after(self, bytes_on: int) -> "_Place":
        return _Place(self.space, self.base, self.offset + bytes_on)


def lower_pointers(module: Module) -> None:
    for function in module.functions.values():
        _Lowering(module).rewrite(function)


class _Lowering:
    def __init__(self, module: Module) -> None:
        self.module = module
        self.places: dict[str, _Place] = {}
        self.block: list[Instruction] = []

    def rewrite(self, function: Function) -> None:
        for label, instructions in function.blocks.items():
            self.block = function.blocks[label] = []
            for instruction in instructions:
                self.lower(instruction)

    def lower(self, instruction: Instruction) -> None:
        op, operands = instruction.op, instruction.operands
        place = self.place_of(operands[0]) if op in ("AccessChain", "Load", "Store", *ATOMICS) else None
        if place is None:
            self.block.append(instruction)
        elif op == "AccessChain":
            pointee = self.module.pointer_type(operands[0]).pointee
            self.places[instruction.result] = self.descend(place, pointee, operands[1:])
        elif op == "Load":
            loaded = self.load(place, instruction.type)
            instruction.op, instruction.operands = loaded.op, loaded.operands
            self.block[-1] = instruction
        elif op == "Store":
            self.store(place, self.module.pointer_type(operands[0]).pointee, operands[1])
        elif self.module.pointer_type(operands[0]).pointee == U32:
            instruction.op, instruction.operands = "Dialect", [ATOMICS[op], self.value(place), *operands[3:]]
            self.block.append(instruction)
        else:
            raise UnsupportedError("an atomic operation on anything but 32 bits")

    def place_of(self, pointer: str) -> _Place | None:
        kind = self.module.type_of(pointer)
        if not isinstance(kind, Pointer) or kind.space not in (DEVICE, ARGUMENTS):
            return None
        return self.places.get(pointer, _Place(kind.space, pointer if kind.space == DEVICE else None))

    def emit(self, op: str, kind: Type, *operands: str) -> Instruction:
        self.block.append(self.module.define(op, kind, *operands))
        return self.block[-1]

    def value(self, place: _Place) -> str:
        kind = U64 if place.space == DEVICE else U32
        if place.base is not None and place.offset == 0:
            return place.base
        offset = self.module.constant(kind, place.offset)
        return offset if place.base is None else self.emit("IAdd", kind, place.base, offset).result

    def descend(self, place: _Place, kind: Type, indices: list[str]) -> _Place:
        for index in indices:
            if isinstance(kind, Struct):
                member = kind.members[self.module.index(index)]
                place, kind = place.after(member.offset), member.type
                continue
            assert isinstance(kind, Array | Vector)
            place, kind = (
                self.element(place, index, kind.stride if isinstance(kind, Array) else 4),
                kind.element,
            )
        return place

    def element(self, place: _Place, index: str, stride: int) -> _Place:
        if (number := self.module.number(index)) is not None:
            return place.after(number * stride)
        if self.module.type_of(index) != U32:
            raise UnsupportedError("an index that does not have 32 bits")
        # The product has 32 bits, as on Vulkan: docs/kernels.md keeps it below 2 GiB.
        step = self.emit("IMul", U32, index, self.module.constant(U32, stride))
        if place.space == DEVICE:
            step = self.emit("UConvert", U64, step.result)
        if place.base is not None:
            step = self.emit("IAdd", step.type, place.base, step.result)
        return _Place(place.space, step.result, place.offset)

    def parts(self, kind: Type) -> list[tuple[Type, int]]:
        """The type and the offset of each member or element."""
        if isinstance(kind, Struct):
            return [(member.type, member.offset) for member in kind.members]
        if isinstance(kind, Vector) and kind.element == U32:
            return [(U32, 4 * i) for i in range(kind.count)]
        if isinstance(kind, Array) and kind.length and (length := self.module.number(kind.length)):
            return [(kind.element, kind.stride * i) for i in range(length)]
        raise UnsupportedError(f"{kind} behind a POINTER or in the arguments")

    def load(self, place: _Place, kind: Type) -> Instruction:
        if kind == U32 or is_wide(kind):
            name = ("load" if place.space == DEVICE else "argument") + ("32" if kind == U32 else "64")
            return self.emit("Dialect", kind, name, self.value(place))
        parts = [self.load(place.after(offset), part).result for part, offset in self.parts(kind)]
        return self.emit("CompositeConstruct", kind, *parts)

    def store(self, place: _Place, kind: Type, value: str) -> None:
        if kind == U32 or is_wide(kind):
            self.emit("Dialect", VOID, "store32" if kind == U32 else "store64", self.value(place), value)
            return
        for index, (part, offset) in enumerate(self.parts(kind)):
            self.store(
                place.after(offset), part, self.emit("CompositeExtract", part, value, str(index)).result
            )
