"""Device memory has no shape. Every guess at the size or shape that a program meant its data to have is made here."""

import itertools
import math
from typing import Any

from checker.diagnosis.evidence import Access, KernelArrayUse
from checker.emulator.events import Argument, Copied, Dimensions, Fault, Guard, Launched

_MOST_INTEGERS = 8
WIDEST_BORDER = 4  # a larger start is that of a chunk


def coordinates(number: Any, extents: Dimensions) -> tuple[Any, Any, Any]:
    """Of one number, or of each in an array."""
    return number % extents[0], number // extents[0] % extents[1], number // (extents[0] * extents[1])


def position(launch: Launched, thread: Any) -> tuple[Any, Any]:
    """A thread's x and y in the whole grid."""
    block, inside = divmod(thread, launch.block_size)
    outer, inner = coordinates(block, launch.grid), coordinates(inside, launch.block)
    return outer[0] * launch.block[0] + inner[0], outer[1] * launch.block[1] + inner[1]


def extent(launch: Launched, axis: int) -> int:
    """How many threads lie along this axis."""
    return launch.grid[axis] * launch.block[axis]


def reached(fault: Fault, unit: int) -> range:
    """From the first piece of `unit` bytes that the fault touched to the last."""
    return range(fault.low // unit, (fault.high + max(fault.operation.size, 1) - 1) // unit + 1)


def outside(covered: range, size: int) -> list[range]:
    """The parts of it that lie before 0, and from `size` on."""
    parts = range(covered.start, min(covered.stop, 0)), range(max(covered.start, size), covered.stop)
    return list(filter(None, parts))


def given(launch: Launched, most_factors: int = 1) -> dict[int, str]:
    """The sizes that a launch was told: its integer arguments, and their products, each with its plainest spelling."""
    integers = [(argument.integer, argument.name) for argument in launch.arguments if argument.integer]
    return {
        math.prod(value for value, _ in factors): " * ".join(name for _, name in factors)
        for count in range(most_factors, 0, -1)
        for factors in itertools.combinations(integers[:_MOST_INTEGERS], count)
    }


def fixed_sizes(launch: Launched, lengths: set[int]) -> list[Guard]:
    """A constant counts as a size when it is a buffer's length, alone or times another axis's constant."""
    guards = launch.fixed_guards
    return [
        guard
        for guard in guards
        if lengths & {guard.size, *(guard.size * other.size for other in guards if not other.axes & guard.axes)}
    ]


def capacity(argument: Argument, ends: dict[int, int] | None = None) -> int:
    """In elements, from where the argument points to the buffer's end, or to its end in `ends`."""
    target, element = argument.target, argument.type.target
    if not (target and target.buffer and element):
        return 0
    end = target.buffer.size if ends is None else ends.get(target.buffer.number, 0)
    return (end - target.offset) // max(element.size, 1)


def bytes_allowed(access: Access) -> int | None:
    """How many bytes an overrun buffer has for each element that the launch calls for, if that is too few."""
    size, unit, lengths = access.memory.size, access.memory.element.size, given(access.launch, 3)
    if unit > 1 and size in (lengths or {access.launch.thread_count}):
        return 1
    if size % unit == 0 and size // unit in lengths:
        return None  # It is the right size, so the index is to blame.
    if unit > 1 and size == access.launch.thread_count == access.fault.high // unit + 1:
        return 1
    for each in (4, 2):
        count, rest = divmod(size, each)
        is_called_for = count in lengths and access.fault.high < count * unit
        if each < unit and not rest and (is_called_for or size < unit):
            return each
    return None


def is_beyond_the_table(access: Access) -> bool:
    """Whether a thread used its own x in a row, or its own y in the table, beyond a size that it was given."""
    if not (extent(access.launch, 1) > 1 and access.fault.target and (access.is_row or access.memory.element.target)):
        return False
    x, y = position(access.launch, access.fault.thread)
    is_own = access.index == (x if access.is_row else y)
    return is_own and access.memory.size / access.memory.element.size in given(access.launch)


def spilled_row(access: Access) -> str | None:
    """The argument that, taken as a row's length, sends two racing threads of different rows to the same element."""
    threads = access.fault.thread, access.fault.other_thread
    (x, y), (other_x, other_y) = (position(access.launch, thread) for thread in threads)
    widths = given(access.launch).items() if min(threads) >= 0 and y != other_y else ()
    return next((name for width, name in widths if y * width + x == other_y * width + other_x == access.index), None)


def is_border(usage: KernelArrayUse, copy: Copied) -> bool:
    """Whether the bytes that the copy found unset are just an even border, such as a stencil leaves."""
    memory, unit, told = usage.memory, usage.memory.element.size, given(usage.launch)
    pitch, width = memory.buffer.pitch if memory.buffer else 0, row_length(usage)
    shapes: list[tuple[int, ...]] = [(memory.length,), copy.host.shape if copy.host else ()]
    shapes += [shape for axes in (2, 3) for shape in itertools.product(told, repeat=axes)]
    shapes = [(memory.rows, width or 0)] if pitch else [shape for shape in shapes if math.prod(shape) == memory.length]
    end = next(use.write_end for use in usage.launch.uses if use.buffer == memory.buffer)
    for shape, border in itertools.product(shapes, range(1, WIDEST_BORDER + 1)):
        inner = math.prod(max(size - 2 * border, 0) for size in shape)
        steps = [pitch // unit, 1] if pitch else [math.prod(shape[axis + 1 :]) for axis in range(len(shape))]
        last = sum((size - 1 - border) * step for size, step in zip(shape, steps, strict=True))
        if inner and (copy.first_unset, copy.unset_bytes, end) == (
            0,
            (math.prod(shape) - inner) * unit,
            (last + 1) * unit,
        ):
            return True
    return False


def row_length(usage: KernelArrayUse) -> int | None:
    """In elements. A flat buffer takes the shape of its host array, or else that of the kernel's guards."""
    memory = usage.memory
    if memory.buffer and memory.buffer.pitch:
        return memory.buffer.width // memory.element.size
    shapes = [event.host.shape for event in memory.history if isinstance(event, Copied) and event.host]
    widths, heights = ([guard.size for guard in usage.launch.guards if guard.axes == axis] for axis in (1, 2))
    shapes += itertools.product(heights, widths)
    return next((shape[1] for shape in shapes if len(shape) == 2 and math.prod(shape) == memory.length > 0), None)
