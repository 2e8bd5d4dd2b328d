"""Gathers the evidence of each fault of a launch, and drops the faults that only follow from another."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from checker.diagnosis import kernel_causes
from checker.diagnosis.evidence import BYTE, POINTER_BYTES, Access, CallHistory, Memory, Table
from checker.diagnosis.findings import Finding
from checker.diagnosis.state import RunState
from checker.emulator.events import Buffer, Fault, Launched, Target
from checker.emulator.runtime.abi import Action, Problem

# Each problem's cause, or the function that chooses one.
_CAUSES: dict[Problem, str | Callable[[Access, RunState], kernel_causes.Diagnosis]] = {
    Problem.PAST_END: kernel_causes.overrun,
    Problem.BEFORE_START: kernel_causes.overrun,
    Problem.IN_PADDING: kernel_causes.in_padding,
    Problem.PAST_ROW: "past-row",
    Problem.FREED: kernel_causes.freed,
    Problem.DEAD_LOCAL: "dead-local",
    Problem.INVALID_POINTER: kernel_causes.bad_pointer,
    Problem.INVALID_CALLEE: "bad-call",
    Problem.INVALID_VTABLE: "bad-call.virtual",
    Problem.READ_ONLY: "constant-written",
    Problem.LOCAL_ATOMIC: "local-atomic",
    Problem.MISALIGNED: "misaligned",
    Problem.UNSET: kernel_causes.unset,
    Problem.UNSET_AFTER_EXIT: "left-early",
    Problem.UNSET_VARIABLE: "unset-variable",
    Problem.UNSET_BUT_FILLED: "unset-variable.filled-by-nvcc",
    Problem.MISSING_LANE: "missing-lane",
    Problem.RACE: kernel_causes.race,
    Problem.SPLIT_BARRIER: "split-barrier",
    Problem.SKIPPED_BARRIER: "skipped-barrier",
    Problem.SPLIT_WARP: "split-warp",
    Problem.OUTSIDE_MASK: "split-warp.outside-mask",
    Problem.NOT_COOPERATIVE: "not-cooperative",
    Problem.SKIPPED_GRID_BARRIER: "skipped-grid-barrier",
    Problem.DIVISION_BY_ZERO: "division-by-zero",
    Problem.OVERFLOW: kernel_causes.overflow,
    Problem.STACK_OVERFLOW: "stack-overflow",
    Problem.ENDLESS: kernel_causes.endless,
    Problem.ASSERT: "failed-assert",
    Problem.TRAP: "failed-assert",
}
_LONGEST_ROW = 2**24  # bytes
_BAD_BARRIERS = {Problem.SPLIT_BARRIER, Problem.SKIPPED_BARRIER}
_BAD_READS = {Problem.PAST_END, Problem.BEFORE_START, Problem.FREED, Problem.UNSET, Problem.UNSET_VARIABLE}


def faults(launch: Launched, state: RunState) -> Iterator[Finding]:
    groups: dict[object, list[Fault]] = {}
    for position, fault in enumerate(launch.faults):
        # One store is one mistake, however many lines read beside it.
        sides = [side for side in (fault.operation, fault.other) if side]
        places = frozenset(side.where for side in sides if not (fault.other and side.action == Action.READ))
        # Rows of one table are separate buffers with one mistake; so are the read and the write of `a[i] += 1`.
        key = _problem(fault, launch), places, None if fault.other else fault.operation.name
        if fault.problem == Problem.TOO_LONG:
            continue  # The emulator reports its own limit as unsupported.
        if fault.problem == Problem.OVERFLOW and launch.is_library_kernel:
            continue  # GPUArray's integers wrap round, as numpy's do.
        if not _is_consequence(fault, launch.faults[:position], launch.faults):
            groups.setdefault(key, []).append(fault)
    # A barrier that went wrong is noticed only after the races that it caused.
    for group in sorted(groups.values(), key=lambda group: group[0].problem not in _BAD_BARRIERS):
        fault = group[0] if group[0].other else _widened(min(group, key=_telling_order), group)
        fault = replace(fault, problem=_problem(fault, launch))
        access, choice = _access(launch, fault, state), _CAUSES[fault.problem]
        if not fault.other and fault.threads < launch.thread_count:
            reaches = {(one.problem, one.low, one.high) for one in _alike(fault, group)}
            is_partial = len({problem for problem, *_ in reaches}) < len(reaches)
            # A library's function makes accesses of many kinds, all at its caller's line.
            is_partial |= any(one.threads > fault.threads and _buffer(one) == _buffer(fault) for one in group)
            access = replace(access, is_count_partial=is_partial)
        cause, evidence = (choice, access) if isinstance(choice, str) else choice(access, state)
        yield Finding(cause, fault.operation.where, evidence)


def _buffer(fault: Fault) -> Buffer | None:
    return fault.target.buffer if fault.target else None


def _problem(fault: Fault, launch: Launched) -> Problem:
    """A return is not to blame for unset memory if a barrier went wrong, or the line also reads it with no return."""
    if fault.problem == Problem.UNSET_AFTER_EXIT and any(
        other.problem in _BAD_BARRIERS or (other.problem, other.operation) == (Problem.UNSET, fault.operation)
        for other in launch.faults
    ):
        return Problem.UNSET
    return fault.problem


def _access(launch: Launched, fault: Fault, state: RunState) -> Access:
    operation, target, table = fault.operation, fault.target, None
    if target and target.buffer:
        usage = state.usage(launch, target.buffer, operation)
        memory, table = usage.memory, usage.table
    elif variable := fault.variable:
        declared = variable.element and (variable.element.element or variable.element)
        element = declared if declared and (declared.size > 1 or operation.size < 2) else operation.element
        memory = Memory(variable.name, variable.size, element if element and element.size else BYTE, variable.where)
    else:
        pointer = fault.derivation and fault.derivation.pointer
        memory, table = Memory(pointer or operation.name, 0), _holder(launch, fault, state)
    return Access(
        launch, memory, operation.action, table, fault, CallHistory(state.calls, launch) if launch.abort else None
    )


def _holder(launch: Launched, fault: Fault, state: RunState) -> Table | None:
    """The table that a bad address came out of. A module's pointer variable counts as a table of one."""

    def leads_there(entry: Target) -> bool:
        return bool(fault.target and 0 <= fault.target.address - entry.address < _LONGEST_ROW)

    for argument in launch.arguments + launch.variables:
        if any(map(leads_there, argument.entries)):
            return state.table(launch.kernel, argument)
    for variable in launch.variables:
        if variable.name == fault.operation.name and (held := variable.target) and leads_there(held):
            return Table(Memory(variable.name, POINTER_BYTES), 0, (held,), (state.memory(held.buffer),), launch.kernel)
    return None


def _alike(fault: Fault, group: list[Fault]) -> list[Fault]:
    return [one for one in group if one.operation == fault.operation and _buffer(one) == _buffer(fault)]


def _widened(fault: Fault, group: list[Fault]) -> Fault:
    """A line such as `a[i + 1] + a[i + 2]` has a fault for each access, and its finding covers them all."""
    if not _buffer(fault):
        return fault
    alike = _alike(fault, group)
    # The accesses of one line may share their threads, but two problems were met by different blocks.
    by_problem = [[one for one in alike if one.problem == problem] for problem in {one.problem for one in alike}]
    return replace(
        fault,
        low=min(one.low for one in alike),
        high=max(one.high for one in alike),
        threads=sum(max(one.threads for one in same) for same in by_problem),
        site_threads=sum(max(one.site_threads for one in same) for same in by_problem),
    )


def _telling_order(fault: Fault) -> tuple[bool, int]:
    """A stray write does more harm than the read beside it."""
    return fault.operation.action == Action.READ, fault.thread


def _is_consequence(fault: Fault, earlier: tuple[Fault, ...], everything: tuple[Fault, ...]) -> bool:
    buffer = _buffer(fault)
    if fault.problem == Problem.OVERFLOW:
        return any(other.problem in _BAD_READS for other in earlier)
    if fault.problem in (Problem.INVALID_POINTER, Problem.INVALID_CALLEE, Problem.INVALID_VTABLE):
        # The pointer was itself fetched from a bad place.
        reads = (other for other in earlier if other.problem in _BAD_READS and other.operation.action == Action.READ)
        return any(read.thread == fault.thread for read in reads)
    if fault.problem in (Problem.UNSET, Problem.UNSET_AFTER_EXIT) and buffer:
        # The read came before its store only because the two race.
        races = (other for other in everything if other.problem == Problem.RACE and other.other == fault.operation)
        elsewhere = (race for race in races if race.operation.where != fault.operation.where)
        return any(race.target and race.target.buffer == buffer for race in elsewhere)
    return False
