"""Tells the reads by which threads signal to each other from reads of data, by where their values go.

Only the first may meet another thread's atomic or volatile store with nothing to order the two.
"""

from collections.abc import Collection

from checker.emulator.compiler import analysis
from checker.emulator.compiler.ir import Function, Instruction
from checker.emulator.compiler.loops import Loop
from checker.emulator.runtime.abi import SiteFlag

RETRYING = tuple(f"pf.atomic.{operation}." for operation in ("CAS", "MIN", "MAX", "UMIN", "UMAX"))


def signal_flags(function: Function, loops: Collection[Loop]) -> dict[str, SiteFlag]:
    """By the register of each load and atomic that has any."""
    steps, flags = function.instructions, {}
    retrying = [step for step in steps if step.detail.startswith(RETRYING)]
    last_fence = max((at for at, step in enumerate(steps) if step.detail.startswith("pf.fence")), default=-1)
    for at, step in enumerate(steps):
        is_atomic = step.detail.startswith("pf.atomic.")
        if not (is_atomic or (step.opcode == "load" and not analysis.is_local(function, step.operands[0]))):
            continue
        is_awaited = any(step.result in loop.reads for loop in loops)
        if (is_atomic or step.volatile) and (is_awaited or _is_tested(function, step, at < last_fence)):
            flags[step.result] = SiteFlag.POLLS
        elif step.volatile and _only_stops(function, step):
            flags[step.result] = SiteFlag.STOPS
        elif last_fence >= 0 and not is_atomic and _accumulates(function, step):
            flags[step.result] = SiteFlag.ACCUMULATES
        elif retrying and not is_atomic:
            flags[step.result] = _beside_retrying(function, step, retrying)
    return flags


def _is_tested(function: Function, read: Instruction, has_fence_after: bool) -> bool:
    """As a flag is that is looked at once, or in a function that could not be inlined."""
    ends = {use.opcode for use, _ in analysis.final_uses(function, read.result)}
    return "ret" in ends or (has_fence_after and not ends.isdisjoint(("br", "switch")))


def _only_stops(function: Function, load: Instruction) -> bool:
    """As in `if (*found) return;`."""
    uses = [use for use, _ in analysis.final_uses(function, load.result)]
    ways = [[function.blocks[label][0].detail for label in use.labels] for use in uses]
    return bool(uses) and all("returns" in details for details in ways)


def _accumulates(function: Function, load: Instruction) -> bool:
    """Such a read in a lock tells its thread nothing of who has had the lock."""
    uses = analysis.final_uses(function, load.result)
    return bool(uses) and all(
        use.opcode == "store" and position == 0 and analysis.is_same(function, load.operands[0], use.operands[1])
        for use, position in uses
    )


def _beside_retrying(function: Function, load: Instruction, retrying: list[Instruction]) -> SiteFlag:
    """A stale value is harmless if a compare-and-swap confirms it, or if it only decides whether to try an atomic."""
    uses = analysis.final_uses(function, load.result)
    is_confirmed = any(use.detail.startswith("pf.atomic.CAS.") and position == 1 for use, position in uses)
    if not is_confirmed and any(_is_output(use, position) for use, position in uses):
        return SiteFlag(0)
    is_same_word = any(analysis.is_same(function, load.operands[0], atomic.operands[0]) for atomic in retrying)
    return SiteFlag.PEEKS if is_same_word else SiteFlag.RELAXES


def _is_output(use: Instruction, position: int) -> bool:
    """Whether that operand is kept for others to see. An address is not."""
    if use.opcode == "store" or use.detail.startswith("pf.atomic."):
        return (position == 0) == (use.opcode == "store") and not use.detail.startswith(RETRYING)
    return use.opcode in ("call", "ret") and not use.detail.startswith(("pf.sync.", "llvm.lifetime"))
