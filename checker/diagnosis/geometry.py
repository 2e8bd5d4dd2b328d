"""What a launch's shape and integer arguments suggest about the data that it was meant for."""

import itertools
import math

from checker.emulator.events import Dimensions, Fault, Launched

_MOST_INTEGERS = 8


def coordinates(number: int, sizes: Dimensions) -> Dimensions:
    return number % sizes[0], number // sizes[0] % sizes[1], number // (sizes[0] * sizes[1])


def position(launch: Launched, thread: int) -> tuple[int, int]:
    """A thread's x and y in the whole grid."""
    block, inside = divmod(thread, launch.block_size)
    outer, inner = coordinates(block, launch.grid), coordinates(inside, launch.block)
    return outer[0] * launch.block[0] + inner[0], outer[1] * launch.block[1] + inner[1]


def is_2d(launch: Launched) -> bool:
    return launch.block[1] * launch.grid[1] > 1


def integers(launch: Launched) -> list[int]:
    return [argument.integer for argument in launch.arguments if argument.integer][:_MOST_INTEGERS]


def bytes_allowed(launch: Launched, fault: Fault, size: int, element_size: int) -> int | None:
    """How many bytes an overrun buffer has for each element that the launch calls for, if that is too few."""
    products = {math.prod(some) for count in (1, 2, 3) for some in itertools.combinations(integers(launch), count)}
    if element_size > 1 and size in (products or {launch.thread_count}):
        return 1
    if size % element_size == 0 and size // element_size in products:
        return None  # It is the right size, so the index is to blame.
    for each in (4, 2):
        count, rest = divmod(size, each)
        is_called_for = count in products and fault.high < count * element_size
        if each < element_size and not rest and (is_called_for or size < element_size):
            return each
    return None


def spilled_row(launch: Launched, index: int, threads: tuple[int, int]) -> str | None:
    """The argument that, taken as a row's length, sends two threads of different rows to this same index."""
    (x, y), (other_x, other_y) = (position(launch, thread) for thread in threads)
    if min(threads) < 0 or y == other_y:
        return None
    widths = (
        it for it in launch.arguments if it.integer and y * it.integer + x == other_y * it.integer + other_x == index
    )
    return next((it.name for it in widths), None)
