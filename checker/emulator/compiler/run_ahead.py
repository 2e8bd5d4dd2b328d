"""Lets a thread that has nothing to do between two barriers run through them, as most do in a reduction.

Nobody can tell until it next touches memory or calls the runtime, so only there does it wait for the block to catch up.
That saves suspending and resuming it at each barrier. runtime/barriers.c keeps count.
"""

from collections.abc import Iterator
from contextlib import contextmanager

from checker.emulator.compiler import analysis
from checker.emulator.compiler.builder import Pass
from checker.emulator.compiler.ir import Function, Instruction
from checker.emulator.compiler.writer import Writer
from checker.emulator.runtime.abi import Action

BARRIER = "pf.sync.BLOCK"
# Each is another suspension, which slows the build.
_MOST_CATCH_UPS = 32


class RunAhead(Pass):
    def __init__(self, out: Writer) -> None:
        self._out, function = out, out.function
        self._passable: set[int] = set()
        self._catch_ups: set[int] = set()
        for block in function.blocks.values() if function.is_kernel else ():
            for at, step in enumerate(block):
                ends = _quiet_stretch(function, block[at + 1 :]) if step.detail == BARRIER else []
                catch_ups = self._catch_ups | {id(end) for end in ends if end.detail != BARRIER}
                if any(end.detail == BARRIER for end in ends) and len(catch_ups) <= _MOST_CATCH_UPS:
                    self._passable.add(id(step))
                    self._catch_ups = catch_ups
        # How many barriers the thread has passed that its block has not.
        self._ahead = out.temporary("i64") if self._passable else ""
        if self._ahead:
            out.entry.append(f"store i64 0, ptr {self._ahead}")

    def before(self, step: Instruction) -> None:
        if id(step) in self._catch_ups:
            out, ahead = self._out, self._out.let(f"load i64, ptr {self._ahead}")
            after = out.begin_if(out.let(f"icmp ne i64 {ahead}, 0"), is_rare=False)
            if step.opcode == "ret":
                out.runtime("end_ahead", ahead)
            else:
                self._wait("catch_up", ahead)
            out.end_if(after)

    def barrier(self, call: Instruction) -> None:
        out, site = self._out, self._out.site(Action.SYNC)
        ahead = out.let(f"load i64, ptr {self._ahead}") if self._ahead else "0"
        if id(call) not in self._passable:
            self._wait("barrier", site, ahead)
            return
        out.emit(f"store i64 {out.let(f'add nuw i64 {ahead}, 1')}, ptr {self._ahead}")
        may_pass = out.runtime("may_pass", site, ahead, returns="i64")
        after = out.begin_if(out.let(f"icmp eq i64 {may_pass}, 0"))
        self._wait("barrier_slowly", site, ahead)
        out.end_if(after)

    @contextmanager
    def unless_run_through(self, branch: Instruction, start: str) -> Iterator[None]:
        """Guards what a loop does at the end of each turn, so that a thread skips it after running through a barrier.

        It cannot do so for long: it runs through only so many, and through none while the block is watched.
        """
        if not self._ahead or _reaches_without_barrier(self._out.function, start, branch):
            yield
            return
        out = self._out
        after = out.begin_if(out.let(f"icmp eq i64 {out.let(f'load i64, ptr {self._ahead}')}, 0"), is_rare=False)
        yield
        out.end_if(after)

    def _wait(self, function: str, *arguments: str | int) -> None:
        self._out.runtime(function, *arguments)
        self._out.suspend()
        if self._ahead:
            self._out.emit(f"store i64 0, ptr {self._ahead}")


def _quiet_stretch(function: Function, start: list[Instruction]) -> list[Instruction]:
    """The instructions at which a thread that goes on from `start` can first come to a barrier, or be noticed."""
    private, ends = analysis.private_slots(function), []
    pending, seen, busy_loops = [start], set[str](), _loops_without_barriers(function)
    while pending:
        steps = pending.pop()
        end = next((step for step in steps if not _is_quiet(step, private)), None)
        # A suspension inside such a loop would keep its variables out of registers.
        if end or not busy_loops.isdisjoint(steps[-1].labels):
            ends.append(end or steps[-1])
            continue
        pending += [function.blocks[label] for label in steps[-1].labels if label not in seen]
        seen.update(steps[-1].labels)
    return ends


def _reaches_without_barrier(function: Function, start: str, branch: Instruction) -> bool:
    clear = {
        label: block[-1] for label, block in function.blocks.items() if all(step.detail != BARRIER for step in block)
    }
    reached = analysis.closure([start], lambda label: clear[label].labels if label in clear else ())
    return any(clear.get(label) is branch for label in reached)


def _is_quiet(step: Instruction, private: set[str]) -> bool:
    if step.opcode in ("load", "store"):
        return step.operands[-1].text in private
    if step.opcode == "call":
        return analysis.is_pure(step) and step.detail != "llvm.trap"
    if step.opcode == "alloca":
        return step.result in private
    return step.opcode not in ("enter", "leave", "ret", "unreachable") and step.detail != "returns"


def _loops_without_barriers(function: Function) -> set[str]:
    blocks = list(function.blocks.values())
    loops = function.loops.items()
    return {label for label, span in loops if not any(step.detail == BARRIER for at in span for step in blocks[at])}
