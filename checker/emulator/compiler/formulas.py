"""Decides for a launch whether an index gives each thread elements of its own. indices.py reads the formulas."""

import math
from collections import Counter
from collections.abc import Mapping
from functools import lru_cache

from checker.emulator.compiler.program import Formula

# Stands for the number of turns that a loop has made.
TURNS = "turns of "


@lru_cache(maxsize=256)
def is_one_to_one(
    index: Formula,
    grid: tuple[int, ...],
    block: tuple[int, ...],
    integers: tuple[tuple[str, int], ...],
    by_block: bool = False,
) -> bool:
    """Whether no two threads, or else blocks, can come to the same index. `integers` are the arguments, by name."""
    known, counts = dict(integers), dict[str, int]()
    for axis, blocks, threads in zip("xyz", grid, block, strict=True):
        known |= {f"gridDim.{axis}": blocks, f"blockDim.{axis}": threads}
        counts |= {f"blockIdx.{axis}": blocks, f"threadIdx.{axis}": threads}
    if (strides := _strides(index, known)) is None:
        return False
    if by_block:
        counts = {name: count for name, count in counts.items() if name.startswith("block") or strides.get(name)}
    loops = [abs(stride) for name, stride in strides.items() if name.startswith(TURNS) and stride]
    # As with the digits of a number, each stride must pass all that the smaller ones can add up to.
    reach = 0
    for stride, count in sorted((abs(strides.get(name, 0)), count) for name, count in counts.items() if count > 1):
        if stride <= reach:
            return False
        reach += stride * (count - 1)
    # Past 32 bits an index may wrap round.
    return reach + abs(strides.get("", 0)) < 1 << 31 and (not loops or math.gcd(*loops) > reach)


def _strides(index: Formula, known: Mapping[str, int]) -> dict[str, int] | None:
    """How far the index moves with each thing that varies, and under "" where it starts."""
    strides: Counter[str] = Counter()
    for names, factor in index:
        varying = [name for name in names if name not in known]
        if len(varying) > 1 or not all(name.startswith(("threadIdx.", "blockIdx.", TURNS)) for name in varying):
            return None
        strides["".join(varying)] += factor * math.prod(known[name] for name in names if name in known)
    return strides
