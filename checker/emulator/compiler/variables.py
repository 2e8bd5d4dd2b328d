"""Turns a module's globals into variables that the device can place in its memory."""

import struct

from checker.emulator.compiler.debuginfo import DebugInfo
from checker.emulator.compiler.ir import Global, Module, Type, Value, symbol_of
from checker.emulator.compiler.mangling import source_name
from checker.emulator.compiler.program import Variable
from checker.emulator.datatypes import DataType, Scalar
from checker.emulator.runtime.abi import Space
from checker.errors import Unsupported

_SPACES = {3: Space.SHARED, 4: Space.CONSTANT}
_C_NAMES = {"i8": "char", "i16": "short", "i32": "int", "i64": "long", "float": "float", "double": "double"}


def plain_type(kind: Type) -> DataType | None:
    """As much of a C type as the IR keeps, for what has no debug record."""
    if kind.name == "array":
        return plain_type(kind.members[0])
    if kind.name == "struct":
        return DataType("struct", kind.size)
    scalar = Scalar(0, kind.size, "int" if kind.name[0] == "i" else "float")
    return DataType(_C_NAMES[kind.name], kind.size, (scalar,)) if kind.name in _C_NAMES else None


def read_variables(module: Module, debug: DebugInfo) -> dict[str, Variable]:
    # `threadIdx` and its kin are declared but never defined, and have no storage.
    stored = [known for known in module.globals.values() if known.initial or known.address_space == 3]
    numbers = {known.name: number for number, known in enumerate(stored)}
    return {known.name: _variable(known, debug, numbers) for known in stored}


def _variable(known: Global, debug: DebugInfo, numbers: dict[str, int]) -> Variable:
    data = bytearray()
    pointers: list[tuple[int, int, int]] = []

    def place(value: Value, offset: int) -> None:
        for index, part in enumerate(value.parts):
            place(part, offset + value.type.step(index)[1])
        if value.text in numbers:
            pointers.append((offset, numbers[value.text], value.offset))
        elif value.text.startswith("@"):
            raise Unsupported(f"the address of `{source_name(symbol_of(value.text))}`, which has no storage")
        elif value.text not in ("parts", "zeroinitializer"):
            data.extend(bytes(offset - len(data)) + (value.data or _scalar_bytes(value)))

    if known.initial:
        place(known.initial, 0)
    symbol, declared = symbol_of(known.name), debug.variable(known.debug)
    # The compiler's own constants are left out of the 64 KiB that `__constant__` may use.
    space = _SPACES.get(known.address_space, Space.GLOBAL if known.address_space else Space.CONSTANT)
    return Variable(
        symbol=symbol if known.address_space else "",
        name=declared.get("name", source_name(symbol) if known.address_space else "a literal"),
        space=space,
        size=known.type.size,
        align=max(known.type.align, 4),
        line=debug.line(known.debug),
        type=debug.type(declared["type"]) if "type" in declared else plain_type(known.type),
        initial=bytes(data),
        pointers=tuple(pointers),
        is_managed=known.annotation == "managed",
    )


def _scalar_bytes(value: Value) -> bytes:
    if value.integer is not None:
        return (value.integer % (1 << 8 * value.type.size)).to_bytes(value.type.size, "little")
    # LLVM prints an inexact float as the bits of the equal double.
    is_hex = value.text.startswith("0x")
    number = struct.unpack(">d", int(value.text, 16).to_bytes(8, "big"))[0] if is_hex else float(value.text)
    return struct.pack("<f" if value.type.name == "float" else "<d", number)
