"""Launches that leave their data untouched."""

import math
from collections.abc import Iterator
from dataclasses import replace

from checker.diagnosis import sizes
from checker.diagnosis.evidence import GridShortfall
from checker.diagnosis.findings import Finding
from checker.diagnosis.sizes import capacity
from checker.diagnosis.state import RunState
from checker.emulator.events import Argument, Guard, Launched
from checker.emulator.runtime.abi import Action
from checker.source.texts import Location

# A stencil over so few elements is all border, and rightly stores nothing.
_ALL_BORDER = 2


def untouched(state: RunState) -> Iterator[tuple[Launched, Finding]]:
    """Judged over all of a kernel's launches, since each may do one share of the work."""
    by_kernel: dict[tuple[str, Location | None], list[Launched]] = {}
    for launch in [] if state.has_omissions else state.launches:
        by_kernel.setdefault((launch.kernel, launch.defined_at), []).append(launch)
    for launches in by_kernel.values():
        if any(launch.faults or launch.is_library_kernel for launch in launches):
            continue
        if all(map(_did_nothing, launches)):
            yield launches[0], _stored_nothing(launches[0], state)
            continue
        guards = [guard for launch in launches for guard in launch.guards + launch.fixed_guards]
        # A lone launch that is told where to start was meant to do one part.
        done = [guard for guard in guards if _reached_end(guard) or (len(launches) == 1 and _is_one_part(guard))]
        reached = {(guard.where, guard.axes, guard.size) for guard in done}
        furthest: dict[int, int] = {}
        for use in (use for launch in launches for use in launch.uses):
            furthest[use.buffer.number] = max(furthest.get(use.buffer.number, 0), use.read_end, use.write_end)
        for launch in launches:
            if finding := _ran_out(launch, reached, furthest, state) or _ran_out_unguarded(launch, furthest, state):
                yield launch, finding


def _pointers(launch: Launched) -> list[Argument]:
    return [argument for argument in launch.arguments + launch.variables if argument.target and argument.target.buffer]


def _did_nothing(launch: Launched) -> bool:
    # A kernel that read its data and chose to store nothing, such as a search, may well be right.
    has_chosen = launch.global_reads and launch.decides_by_data
    is_idle = launch.can_store and not (launch.global_writes or has_chosen or launch.services)
    integers = {argument.name: argument.integer for argument in launch.arguments if argument.integer is not None}
    is_tiny = any(integers.get(guard.parameter, math.inf) <= _ALL_BORDER for guard in launch.guards)
    is_switched_off = not launch.guards and 0 in integers.values()
    return is_idle and bool(_pointers(launch)) and not (is_tiny or is_switched_off)


def _shortfall(launch: Launched, argument: Argument, state: RunState) -> GridShortfall:
    assert argument.target and argument.target.buffer
    data = next((entry.buffer for entry in argument.entries if entry.buffer), argument.target.buffer)
    usage = state.usage(launch, data)
    return GridShortfall(launch, usage.memory, usage.action, usage.table, argument.name)


def _stored_nothing(launch: Launched, state: RunState) -> Finding:
    output = min(_pointers(launch), key=lambda argument: argument.type.name.startswith("const"))
    guard = next((guard.where for guard in launch.guards + launch.fixed_guards), None)
    evidence = replace(_shortfall(launch, output, state), action=Action.WRITE, guard=guard)
    return Finding("stored-nothing", launch.where, evidence)


def _reached_end(guard: Guard) -> bool:
    # Threads that start inside a border may stop as far from the other side.
    is_border = guard.lowest <= sizes.WIDEST_BORDER or not guard.is_shifted
    border = max(guard.lowest, 0) if is_border else 0
    return guard.highest + guard.stride + border >= guard.size


def _is_one_part(guard: Guard) -> bool:
    return guard.is_shifted and guard.lowest > 0


def _ran_out(
    launch: Launched, reached: set[tuple[Location | None, int, int]], furthest: dict[int, int], state: RunState
) -> Finding | None:
    unfinished = [argument for argument in launch.arguments if _has_rest(argument, furthest)]
    # In a reduction the last threads store nothing, but the reads stop exactly where the grid does.
    reaches = {(capacity(argument, furthest), capacity(argument)) for argument in unfinished}
    for axis in range(3 if unfinished and launch.global_writes else 0):
        every_guard = launch.guards or sizes.fixed_sizes(launch, set(map(capacity, unfinished)))
        guards = [guard for guard in every_guard if guard.axes >> axis & 1]
        is_last_at_work = launch.last_storing[axis] == sizes.extent(launch, axis) - 1
        if not (is_last_at_work or any((guard.highest + 1, guard.size) in reaches for guard in guards)):
            continue
        if any((guard.where, guard.axes, guard.size) in reached for guard in guards):
            continue
        for guard in guards:
            fitting = [argument for argument in unfinished if argument.entries or capacity(argument) >= guard.size]
            if shortfalls := [_shortfall(launch, argument, state) for argument in fitting]:
                # An output shows the gap best.
                return _short_of_guard(min(shortfalls, key=lambda each: each.action == Action.READ), guard, axis)
    return None


def _short_of_guard(shortfall: GridShortfall, guard: Guard, axis: int) -> Finding:
    launch = shortfall.launch
    # A bound such as `w * h` is not the value of any one argument.
    is_plain = any((argument.name, argument.integer) == (guard.parameter, guard.size) for argument in launch.arguments)
    bound = guard.parameter if is_plain else None
    shortfall = replace(shortfall, guard=guard.where, bound=bound, wanted=guard.size, highest=guard.highest)
    if guard.axes == 1 << axis:
        shortfall = replace(shortfall, axis="xyz"[axis], blocks=launch.grid[axis], block_size=launch.block[axis])
    else:
        shortfall = replace(shortfall, blocks=math.prod(launch.grid), block_size=launch.block_size)
    if shortfall.threads >= guard.size:
        return Finding("short-grid.short-index", launch.where, shortfall)
    is_2d = any(other.axes > 1 for other in launch.guards + launch.fixed_guards)
    return Finding("short-grid.2d" if is_2d else "short-grid", launch.where, shortfall)


def _ran_out_unguarded(launch: Launched, furthest: dict[int, int], state: RunState) -> Finding | None:
    """With no comparison to watch, arguments count as a size when they multiply to a buffer's length."""
    if launch.guards or launch.global_writes != launch.thread_count:
        return None
    told = sizes.given(launch, 3)
    for argument in launch.arguments:
        length = capacity(argument)
        if capacity(argument, furthest) == launch.thread_count < length and (bound := told.get(length)):
            evidence = replace(_shortfall(launch, argument, state), bound=bound, wanted=length)
            evidence = replace(evidence, blocks=math.prod(launch.grid), block_size=launch.block_size)
            cause = "short-grid.unguarded-2d" if "*" in bound else "short-grid.unguarded"
            return Finding(cause, launch.where, evidence)
    return None


def _has_rest(argument: Argument, furthest: dict[int, int]) -> bool:
    rows = (entry.buffer for entry in argument.entries if entry.buffer)
    if any(0 < furthest.get(row.number, 0) < row.size for row in rows):
        return True
    return 0 < capacity(argument, furthest) < capacity(argument)
