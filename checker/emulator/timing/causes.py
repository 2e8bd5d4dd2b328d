"""Why a kernel is slow. Each cause says what the launch's work would be without it, and the model what that saves."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import Any

from checker.emulator import hardware
from checker.emulator.compiler.count_points import Access, CountPoint, Operation
from checker.emulator.compiler.program import SourceLine
from checker.emulator.hardware import WARP_SIZE
from checker.emulator.runtime.abi import Action
from checker.emulator.timing.model import Estimate, h100, instructions_of
from checker.emulator.timing.work import CROWDS, ISSUES, MISSES, MULTIPROCESSORS, SECTOR_BYTES, Row, Work
from checker.frozen import copy_with

_GOOD_BLOCK, _SMALL_BLOCK = 256, 128
_MOST_THREADS = hardware.attribute("MAX_THREADS_PER_MULTIPROCESSOR")
_WASTEFUL = 1.5  # times the ideal
_CROWD, _REUSE, _ELEMENTS_A_THREAD, _UNROLL = 256, 3, 8, 4
_LONG_LOOP = 16
_NEW_POINT, _STEPS_OF_STAGING = -2, 24


@dataclass(frozen=True)
class Remedy:
    id: str
    line: SourceLine | None  # None is the launch's
    figure: float
    ideal: float
    work: Work  # once it is applied
    facts: dict[str, Any] = field(default_factory=dict)


def ranked(work: Work, least_share: float) -> list[tuple[Remedy, float]]:
    """Those that save at least this share of the time, with the seconds that each saves.

    A cause that takes a new design is measured after those before it are removed, as a student would go about it.
    """
    found, fixed = [], h100()["launch.gap.seconds"]
    for tier in _TIERS:
        before = Estimate(work).seconds
        savings = [(finder, one, before - Estimate(one.work).seconds) for finder in tier for one in finder(work)]
        worthwhile = [entry for entry in savings if entry[2] >= least_share * (before + fixed)]
        found += [(remedy, saving) for _, remedy, saving in worthwhile]
        for finder, remedy, _ in worthwhile:
            work = next((again.work for again in finder(work) if again.line == remedy.line), work)
    return sorted(found, key=lambda entry: -entry[1])


def _with(work: Work, rows: dict[int, Row]) -> Work:
    return replace(work, rows=work.rows | rows)


def _accesses(work: Work) -> Iterator[tuple[int, Row, Access]]:
    return ((at, row, row.point.access) for at, row in work.rows.items() if row.point.access and row.point.access.share)


def _changed(row: Row, **changes: object) -> Row:
    return row._replace(point=copy_with(row.point, access=copy_with(row.point.access, **changes)))


def _about(row: Row, **more: Any) -> dict[str, Any]:
    access = row.point.access
    assert access
    facts = {"array": access.name, "is_load": row.is_load, "indices": access.indices}
    return facts | {"stride_bytes": abs(int(row.stride)), "element_bytes": access.align, **more}


def _scattered(work: Work) -> Iterator[Remedy]:
    wasteful = {
        at: row
        for at, row, access in _accesses(work)
        if row.sectors > max(_WASTEFUL * row.least_sectors, row.least_sectors + 2 * row.requests)
        and access.action != Action.ATOMIC
    }
    mended = {}
    for numbers in work.by_buffer().values():
        # What one access fetches in vain, another may use, as with the members of a struct.
        needed = work.total(numbers, "least_sectors") / (work.total(numbers, "missed_sectors") or 1)
        for at in wasteful.keys() & numbers:
            row = wasteful[at].scaled(min(needed, 1), "missed_sectors")
            lines = max(row.least_sectors / 4, row.requests)
            missed_lines = min(row.missed_lines, max(row.missed_sectors / 4, row.missed_requests))
            mended[at] = row._replace(sectors=row.least_sectors, lines=lines, conflicts=0, missed_lines=missed_lines)
    if wasteful:
        worst = max(wasteful.values(), key=lambda row: row.sectors - row.least_sectors)
        figures = worst.sectors / worst.requests, worst.least_sectors / worst.requests
        yield Remedy("scattered", worst.point.line, *figures, _with(work, mended), _about(worst))


def _bank_conflicts(work: Work) -> Iterator[Remedy]:
    rows = {at: row for at, row, _ in _accesses(work) if row.shared_requests and row.conflicts}
    if rows:
        worst = max(rows.values(), key=lambda row: row.conflicts)
        ideal = worst.least_passes / worst.shared_requests
        mended = _with(work, {at: row._replace(conflicts=0) for at, row in rows.items()})
        figure = ideal + worst.conflicts / worst.shared_requests
        yield Remedy("bank-conflicts", worst.point.line, figure, ideal, mended, _about(worst))


def _constant_addresses(work: Work) -> Iterator[Remedy]:
    rows = {at: row for at, row, _ in _accesses(work) if row.constant_passes > _WASTEFUL * row.constant_requests}
    if rows:
        worst = max(rows.values(), key=lambda row: row.constant_passes)
        mended = _with(work, {at: row._replace(constant_passes=row.constant_requests) for at, row in rows.items()})
        figure = worst.constant_passes / worst.constant_requests
        yield Remedy("constant-addresses", worst.point.line, figure, 1, mended, _about(worst))


def _atomics(work: Work) -> Iterator[Remedy]:
    atomics = {at: row for at, row, access in _accesses(work) if access.action == Action.ATOMIC}
    if (worst := max(atomics.values(), key=lambda row: row.most_turns, default=None)) and worst.most_turns >= _CROWD:
        # Each block would add its own total once. If it does so already, there could be fewer blocks.
        is_once_a_block = worst.most_turns <= _WASTEFUL * work.blocks
        share = 1 / _ELEMENTS_A_THREAD if is_once_a_block else work.blocks / worst.most_turns
        mended = {at: row.scaled(share, *CROWDS, *MISSES) for at, row in atomics.items()}
        facts = _about(worst, is_shared=False, is_once_a_block=is_once_a_block)
        ideal = math.ceil(share * worst.most_turns)
        yield Remedy("atomics", worst.point.line, round(worst.most_turns), ideal, _with(work, mended), facts)
    crowded = {at: row for at, row in atomics.items() if row.turns > _WASTEFUL * row.shared_requests > 0}
    if crowded:
        worst = max(crowded.values(), key=lambda row: row.turns)
        mended = {at: row._replace(turns=row.shared_requests) for at, row in crowded.items()}
        figure, facts = worst.turns / worst.shared_requests, _about(worst, is_shared=True)
        yield Remedy("atomics", worst.point.line, figure, 1, _with(work, mended), facts)


def _divergence(work: Work) -> Iterator[Remedy]:
    rows, by_branch = work.rows, defaultdict(list)

    def fullness(at: int) -> float:
        return min(rows[at].packed / rows[at].issues, 1) if at in rows else 1

    for number, row in rows.items():
        if fullness(row.point.owner) < 1:
            # Of the branches that lead here, the one that loses most lanes is to blame.
            path = [row.point.owner]
            while rows[path[-1]].point.parent in rows:
                path.append(rows[path[-1]].point.parent)
            branch = min(path, key=lambda at: fullness(at) / fullness(rows[at].point.parent))
            by_branch[rows[branch].point.line].append(number)
    wasteful = {
        line: numbers
        for line, numbers in by_branch.items()
        if _WASTEFUL * work.total(numbers, "packed") <= work.total(numbers, "issues")
    }
    if not wasteful:
        return

    def waste(line: SourceLine) -> float:
        return sum(
            (rows[at].issues - rows[at].packed) * instructions_of(rows[at].point, h100()) for at in wasteful[line]
        )

    worst, scaled = max(wasteful, key=waste), (*ISSUES, "constant_passes", "critical_issues")
    mended = {at: rows[at].scaled(fullness(rows[at].point.owner), *scaled) for at in chain(*wasteful.values())}
    # A remainder that picks the lanes goes with them.
    dividing = {at: row for at, row in rows.items() if at not in mended and _without_division(row, worst) != row}
    mended |= {at: _without_division(row, worst) for at, row in dividing.items()}
    ideal, share = (
        min(work.threads, WARP_SIZE),
        work.total(wasteful[worst], "lanes") / work.total(wasteful[worst], "present"),
    )
    yield Remedy("divergence", worst, ideal * share, ideal, _with(work, mended), {"divides": bool(dividing)})


def _without_division(row: Row, line: SourceLine) -> Row:
    kept = tuple(one for one in row.point.operations if (one.line, one.kind) != (line, "divide.int"))
    return row._replace(point=copy_with(row.point, operations=kept))


def _double(work: Work) -> Iterator[Remedy]:
    counts: dict[SourceLine, float] = defaultdict(float)
    mended: dict[int, Row] = {}
    for at, row in work.rows.items():
        narrowed = [one for one in row.point.operations if one.narrow_kind is not None]
        for one in narrowed:
            counts[one.line] += row.lanes * one.count
        kept = (
            copy_with(one, kind=one.narrow_kind or one.kind) for one in row.point.operations if one.narrow_kind != ""
        )
        mended |= {at: row._replace(point=copy_with(row.point, operations=tuple(kept)))} if narrowed else {}
    if counts:
        line = max(counts, key=counts.__getitem__)
        yield Remedy("double", line, sum(counts.values()) / (work.blocks * work.threads), 0, _with(work, mended))


def _declared_double(work: Work) -> Iterator[Remedy]:
    counts: dict[SourceLine, float] = defaultdict(float)
    mended = {}
    for at, row in work.rows.items():
        operations = list(row.point.operations)
        for position, one in enumerate(operations):
            if one.kind.endswith("double") and one.narrow_kind is None:
                counts[one.line] += row.lanes * one.count
                operations[position] = copy_with(one, kind=one.kind.removesuffix("double") + "float")
        mended[at] = row._replace(point=copy_with(row.point, operations=tuple(operations)))
    if counts:
        line, figure = max(counts, key=counts.__getitem__), sum(counts.values()) / (work.blocks * work.threads)
        yield Remedy("declared-double", line, figure, 0, _with(work, mended))


def _one_thread(work: Work) -> Iterator[Remedy]:
    """A loop that one thread of a block goes through while the others wait or have left."""
    rows, ways = work.rows, min(work.threads, WARP_SIZE)
    serial = {
        at: row
        for at, row in rows.items()
        if row.lanes <= _WASTEFUL * row.critical_issues and row.critical_issues >= _LONG_LOOP * work.blocks
    }
    if serial and ways > 1:
        worst = max(serial.values(), key=lambda row: row.issues)
        branch = rows[worst.point.owner]
        while (outer := rows.get(branch.point.parent)) and outer.lanes <= _WASTEFUL * outer.critical_issues:
            branch = outer
        mended = {at: row.scaled(1 / ways, *ISSUES, "critical_issues", "critical_misses") for at, row in serial.items()}
        turns = worst.issues / work.blocks
        yield Remedy("one-thread", branch.point.line, turns, math.ceil(turns / work.threads), _with(work, mended))


def _pointer_table(work: Work) -> Iterator[Remedy]:
    rows = {at: row for at, row, access in _accesses(work) if access.is_pointer_fetch and row.requests}
    if rows:
        worst, mended = (
            max(rows.values(), key=lambda row: row.sectors),
            {at: _changed(rows[at], share=0) for at in rows},
        )
        figure = work.total(rows, "lanes") / (work.blocks * work.threads)
        yield Remedy("pointer-table", worst.point.line, figure, 0, _with(work, mended), _about(worst))


def _repeated_store(work: Work) -> Iterator[Remedy]:
    rows = {at: row for at, row, access in _accesses(work) if access.is_repeated_store and row.requests}
    if rows:
        worst, owners = max(rows.values(), key=lambda row: row.sectors), {row.point.owner for row in rows.values()}
        # Without the store between them, the loads of several turns can wait together.
        mended = {
            at: _changed(row, share=0) if at in rows else _changed(row, waits=access.waits / _UNROLL)
            for at, row, access in _accesses(work)
            if row.point.owner in owners
        }
        figure = worst.lanes / (work.blocks * work.threads)
        yield Remedy("repeated-store", worst.point.line, figure, 1, _with(work, mended), _about(worst))


def _regrouped(work: Work, blocks: float) -> Work:
    """The same work, shared evenly among so many good blocks."""
    rows, fill = {}, work.threads / (work.warps * WARP_SIZE)
    for at, row in work.rows.items():
        fuller = row.scaled(fill, *ISSUES, "conflicts", "constant_passes", "missed_lines")
        sectors = row.missed_sectors if row.is_load else min(row.missed_sectors, fuller.issues * 4)
        issues = fuller.issues * WARP_SIZE / _GOOD_BLOCK
        misses = issues if row.missed_requests > fill * row.issues else issues * row.missed_requests / fuller.issues
        rows[at] = fuller._replace(critical_issues=issues, critical_misses=misses, missed_sectors=sectors)
    shared_bytes = min(work.shared_bytes * _GOOD_BLOCK // work.threads, hardware.SHARED_BYTES_OPT_IN)
    return replace(work, rows=rows, blocks=max(blocks, 1), threads=_GOOD_BLOCK, shared_bytes=shared_bytes, imbalance=1)


def _small_blocks(work: Work) -> Iterator[Remedy]:
    if work.threads < _SMALL_BLOCK and work.blocks >= MULTIPROCESSORS:
        mended = _regrouped(work, work.blocks * work.threads / _GOOD_BLOCK)
        yield Remedy("small-blocks", None, work.threads, _GOOD_BLOCK, mended, {"blocks": int(work.blocks)})


def _few_threads(work: Work) -> Iterator[Remedy]:
    full, threads = MULTIPROCESSORS * _MOST_THREADS, work.blocks * work.threads
    if work.blocks < MULTIPROCESSORS or threads <= full / 4:
        # At best, each turn of the busiest loop gets a thread.
        wanted = min(max(row.lanes for row in work.rows.values()), full)
        if wanted > _WASTEFUL * threads or work.threads > _GOOD_BLOCK:
            mended = _regrouped(work, max(wanted, threads) / _GOOD_BLOCK)
            facts = {"blocks": math.ceil(work.blocks), "multiprocessors": MULTIPROCESSORS}
            yield Remedy("few-threads", None, round(threads), full, mended, facts)


def _shared_limit(work: Work) -> Iterator[Remedy]:
    freed = replace(work, shared_bytes=0)
    if _WASTEFUL * work.resident_blocks < freed.resident_blocks:
        figures = (one.resident_blocks * work.warps for one in (work, freed))
        yield Remedy("shared-limit", None, next(figures), next(figures), freed, {"shared_bytes": work.shared_bytes})


def _refetch(work: Work) -> Iterator[Remedy]:
    mended, reuses = {}, {}
    for (_, is_load), numbers in work.by_buffer().items():
        asked = sum(work.rows[at].lanes * access.align for at, _, access in _accesses(work) if at in numbers)
        reuse = asked / (SECTOR_BYTES * work.total(numbers, "missed_sectors") or math.inf)
        for at, row, access in _accesses(work):
            if is_load and reuse >= _REUSE and at in numbers:
                reuses[at] = reuse
                # The misses remain, as the tile must be filled, but a block waits for them together.
                staged = row._replace(shared_requests=row.requests - row.missed_requests, requests=row.missed_requests)
                staged = staged.scaled(access.staged_share / access.share, "shared_requests", "least_passes")
                staged = staged._replace(lines=row.missed_lines, conflicts=0).scaled(1 / reuse, "critical_misses")
                mended[at] = staged.scaled(access.staged_share / access.share, "critical_issues")
    if mended:
        worst = max(reuses, key=lambda at: work.rows[at].sectors)
        row = work.rows[worst]
        mended[_NEW_POINT] = _staging(work, row.point.line, work.total(reuses, "missed_requests"))
        yield Remedy("refetch", row.point.line, reuses[worst], 1, _with(work, mended), _about(row))


def _staging(work: Work, line: SourceLine, fills: float) -> Row:
    """What it takes to fill the tiles: each warp works out its places, stores, and waits."""
    operations = Operation(line, "integer", _STEPS_OF_STAGING, 4), Operation(line, "barrier", 1, 1)
    issues = max(fills, work.blocks * work.warps)
    row = Row(CountPoint(line, _NEW_POINT, (0, 0), operations=operations), *[0] * (len(Row._fields) - 1))
    return row._replace(issues=issues, packed=issues, critical_issues=issues / work.warps)


def _barriers(work: Work) -> Iterator[Remedy]:
    """A reduction whose threads each bring in an element or two, and spend the rest of their time in the tree."""
    threads = work.blocks * work.threads
    barriers = [
        (row.lanes * one.count / threads, one.line)
        for row in work.rows.values()
        for one in row.point.operations
        if one.kind == "barrier"
    ]
    loads = [at for at, row, _ in _accesses(work) if row.requests and row.is_load]
    stores = [at for at, row, _ in _accesses(work) if row.requests and not row.is_load]
    loaded, count = work.total(loads, "lanes"), sum(each for each, _ in barriers)
    if count >= 4 and WARP_SIZE * work.total(stores, "lanes") <= loaded <= 2 * threads:
        tree = (*ISSUES, "conflicts", "critical_issues", "turns", *CROWDS)
        rows = {at: row.scaled(1 / _ELEMENTS_A_THREAD, *tree) for at, row in work.rows.items()}
        rows |= {at: _changed(work.rows[at], waits=1 / _UNROLL) for at in loads}
        mended = replace(work, rows=rows, blocks=max(work.blocks / _ELEMENTS_A_THREAD, 1))
        yield Remedy("barriers", max(barriers)[1], count, 1, mended, {"elements": loaded / threads})


_Finder = Callable[[Work], Iterator[Remedy]]
_TIERS: list[list[_Finder]] = [
    [_small_blocks],
    [
        *(_scattered, _bank_conflicts, _constant_addresses, _atomics, _divergence, _double),
        *(_pointer_table, _repeated_store, _few_threads, _shared_limit, _one_thread),
    ],
    [_refetch, _barriers, _declared_double],
]
