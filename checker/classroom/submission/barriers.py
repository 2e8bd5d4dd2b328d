"""Finds out whether all that is wrong with an answer's result is a missing barrier.

A GPU often gives such a kernel the right result. The emulator runs one thread after another, so it seldom does. We
therefore put barriers in, near the lines that clashed, and judge that instead.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from checker.emulator.events import Fault, Launched
from checker.emulator.runtime.abi import Problem
from checker.judging.verdict import Verdict
from checker.source.texts import Cell

_MOST_TRIES = 16
_LINES_AFTER = 2  # as far as the end of the loop that the later line is in
_UNORDERED = (Problem.RACE, Problem.UNSET_BUT_FILLED)


def parts_when_mended(verdict: Verdict, cells: Sequence[Cell], judge: Callable[[Sequence[Cell]], Verdict]) -> Verdict:
    """`verdict`, with the parts other than safety that it would earn with its barriers."""
    latest, tries = verdict, 0
    while not latest.parts and latest.status == "failed" and (clashes := _clashes(latest)):
        for candidate in _with_a_barrier(cells, latest):
            if (tries := tries + 1) > _MOST_TRIES:
                return verdict
            tried = judge(candidate)
            is_progress = tried.cause == latest.cause and (tried.case != latest.case or not clashes <= _clashes(tried))
            if tried.status == "passed" or tried.parts or is_progress:
                latest, cells = tried, candidate
                break
        else:
            return verdict
    if latest is verdict:
        return verdict
    parts = frozenset({"result", "technique"}) if latest.status == "passed" else latest.parts - {"safety"}
    return replace(verdict, parts=parts)


def _faults(verdict: Verdict) -> list[Fault]:
    launches = verdict.run.of(Launched) if verdict.run else []
    return [fault for launch in launches for fault in launch.faults if fault.problem in _UNORDERED]


def _clashes(verdict: Verdict) -> set[tuple[tuple[str, int], ...]]:
    """The lines of each, as a file and a number."""
    pairs = ((fault.operation.where, fault.other and fault.other.where) for fault in _faults(verdict))
    return {tuple(sorted((place.file, place.line) for place in pair if place)) for pair in pairs} - {()}


def _with_a_barrier(cells: Sequence[Cell], verdict: Verdict) -> Iterator[list[Cell]]:
    """It goes at the end of a line, so that the lines keep their numbers."""
    places = {
        (file, line)
        for (file, first), *others in _clashes(verdict)
        for line in range(first, (others[-1][1] if others else first) + _LINES_AFTER + 1)
    }
    for file, line in sorted(places):
        for position, cell in enumerate(cells):
            lines = cell.text.split("\n")
            code = lines[line - 1].partition("//")[0].rstrip() if cell.file == file and line <= len(lines) else ""
            if code.endswith((";", "}")) and not code.endswith("__syncthreads();"):
                lines[line - 1] = f"{code} __syncthreads();"
                yield [*cells[:position], replace(cell, text="\n".join(lines)), *cells[position + 1 :]]
