"""The phrases that findings share."""

from checker.diagnosis import geometry
from checker.diagnosis.ledger import Ledger
from checker.emulator.datatypes import DataType
from checker.emulator.events import Buffer, Dimensions, Launched
from checker.emulator.runtime.abi import Space
from checker.source.texts import Location

BYTE = DataType("byte", 1)


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def indefinite(noun: str) -> str:
    """Type names are read aloud: an int32, a uint8, an ndarray."""
    return f"{'an' if noun.lower().startswith(('a', 'e', 'i', 'o', 'un', 'nd')) else 'a'} {noun}"


def elements(number: int, element: DataType) -> str:
    if element.target:
        return count(number, "pointer")
    if element.name in ("byte", "char", "short", "int", "long", "float", "double", "bool", "unsigned int"):
        return count(number, element.name)
    return count(number, f"{element.name} element")


def interval(low: int, high: int) -> str:
    return str(low) if low == high else f"{low}..{high}"


def labelled(noun: str, low: int, high: int) -> str:
    """Such as: byte 4, or bytes 4..7."""
    return f"{noun}{'s' * (low != high)} {interval(low, high)}"


def line(where: Location | None, here: Location | None) -> str:
    """`on line 10`, with the file or cell too if that is not the one under discussion."""
    if where is None:
        return "outside your code"
    return f"on line {where.line}" if here and here.file == where.file else f"in {where}"


def quoted(name: str | None, otherwise: str) -> str:
    return f"`{name}`" if name else otherwise


def name_of(buffer: Buffer) -> str:
    return quoted(buffer.name, "a buffer")


def introduce(buffer: Buffer, here: Location | None, alias: str | None = None) -> str:
    """Such as: `out` (d, allocated on line 10)."""
    verb = "declared" if buffer.owner == "module" else "allocated"
    space = {Space.SHARED: "shared memory, ", Space.CONSTANT: "constant memory, "}.get(buffer.space, "")
    also = f"{buffer.name}, " if alias and buffer.name and alias != buffer.name else ""
    return f"{quoted(alias or buffer.name, 'The buffer')} ({also}{space}{verb} {line(buffer.where, here)})"


def holds(size: int, element: DataType | None) -> str:
    if element is None or element.size < 2:
        return f"holds {count(size, 'byte')}"
    if size < element.size or size % element.size:
        return f"holds {count(size, 'byte')}, room for {elements(size // element.size, element)}"
    if size == element.size:
        return f"holds {elements(1, element)} in {size:,} bytes"
    return (
        f"holds {elements(size // element.size, element)}, {interval(0, size // element.size - 1)}, in {size:,} bytes"
    )


def how_freed(buffer: Buffer, ledger: Ledger, here: Location | None) -> str:
    free = ledger.frees.get(buffer.number)
    if buffer.space == Space.SHARED:
        return "went when the block that used it ended"
    if free is None:
        return "went when its module did"
    place = line(free.where, here)
    if free.how == "collected":
        return f"was freed {place}, when the last Python reference to it went away"
    if free.target.buffer and free.target.buffer != buffer:
        return f"was freed by accident {place}, through a pointer that came from {name_of(free.target.buffer)}"
    return f"was freed {place}"


def advice_on_lifetime(buffer: Buffer, ledger: Ledger) -> str:
    free = ledger.frees.get(buffer.number)
    if buffer.space == Space.SHARED:
        return "which kind of memory lasts from one launch to the next?"
    if free and free.how == "collected":
        return "an address is only a number and keeps nothing alive. Which name could hold on to the allocation?"
    if free and free.target.buffer and free.target.buffer != buffer:
        return "mend that free first; this line may well be right."
    return "which is the last line that needs this memory? Free it after that."


def _coordinates(number: int, sizes: Dimensions) -> str:
    parts = geometry.coordinates(number, sizes)
    used = 3 if sizes[2] > 1 else 2 if sizes[1] > 1 else 1
    return str(parts[0]) if used == 1 else str(tuple(parts[:used]))


def thread(launch: Launched, number: int) -> str:
    if number < 0:
        return "a thread of an earlier block"
    block, inside = divmod(number, launch.block_size)
    return f"block {_coordinates(block, launch.grid)}, thread {_coordinates(inside, launch.block)}"


def threads_did(launch: Launched, number: int, first: int, deed: str) -> str:
    """Such as: 12 of 32 threads wrote 20..31; the first was block 1, thread 4."""
    if launch.thread_count == 1:
        return f"The launch's one thread {deed}."
    who = f"{number:,} of {count(launch.thread_count, 'thread')}"
    return f"{who} {deed}; {'the first' if number > 1 else 'it'} was {thread(launch, first)}."
