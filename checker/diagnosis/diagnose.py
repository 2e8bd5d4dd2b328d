"""Runs every detector over a run's events, and orders and groups what they find."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import Any

from checker.diagnosis import (
    arguments,
    compiling,
    copying,
    coverage,
    element_types,
    host_code,
    host_copies,
    kernel_faults,
    layouts,
    libraries,
    ordering,
    pointers,
    refusals,
    results,
    statuses,
)
from checker.diagnosis.evidence import (
    Access,
    HostPointerUse,
    LeakedOrUnread,
    Reinterpretation,
    StreamConflict,
    Transfer,
)
from checker.diagnosis.findings import Finding
from checker.diagnosis.state import RunState
from checker.diagnosis.wording import Language
from checker.emulator import events

_DETECTORS: dict[type[events.Event], list[Callable[[Any, RunState], Iterator[Finding]]]] = {
    events.ApiRaised: [refusals.raised],
    events.ClockReadEarly: [ordering.early_clock],
    events.ArgumentsPassed: [arguments.mismatch],
    events.StreamRace: [ordering.stream_race],
    events.CompilerDiagnostic: [compiling.diagnostic],
    events.Copied: [
        copying.bad_range,
        copying.overlap,
        host_copies.bad_host_side,
        copying.wrong_pitch,
        layouts.on_copy,
        element_types.on_copy_back,
        results.unset_result,
    ],
    events.Freed: [pointers.bad_free],
    events.HostSegfault: [host_code.segfault],
    events.HostCrashed: [host_code.crash],
    events.HostBadIndex: [host_code.bad_index],
    events.Conversion: [host_code.conversion],
    events.HostOverflow: [host_code.overflow],
    events.HostUnsetUse: [results.unset_on_host],
    events.HostInvalidFree: [pointers.bad_free],
    events.HostInvalidAccess: [host_code.invalid_access],
    events.CopyDirectionMismatch: [host_copies.wrong_direction],
    events.PrintfLost: [results.lost_printing],
    events.Launched: [element_types.on_launch, layouts.on_launch, kernel_faults.faults],
    events.LibraryReport: [results.reported],
    events.OrderAssumed: [results.reported],
    events.NotSupported: [refusals.not_supported],
    events.Refused: [refusals.refused],
}
# These see the whole run, and yield each finding with its event. The next are only for a program that ended well.
_WHOLE_RUN = (coverage.untouched, ordering.not_ready)
_AT_THE_END = (pointers.leaks, results.unread_result)
# Warnings that say "something was left undone", which is no news once something else has gone wrong.
_SYMPTOMS = {"uninitialized", "untouched", "repeated-numbers", "unread-result", "ignored-error", "integer-overflow"}
# Warnings that change nothing for the rest of the run.
_HARMLESS = {
    *("leak", "unread-result", "lost-printf", "early-clock", "garbled-printf", "lockstep", "unfenced-count"),
    *("compile-warning.format", "compile-warning.removed", "compile-warning.refused"),
}


def diagnose(
    trace: Iterable[events.Event], is_complete: bool, state: RunState | None = None, language: Language = "pycuda"
) -> list[Finding]:
    """The findings, first cause first. Only a program that `is_complete` can be blamed for what it left undone.

    Pass the same `state` again to carry on with a program, as from one notebook cell to the next.
    """
    diagnosis = Diagnosis(language, state)
    diagnosis.add(trace)
    return diagnosis.finish(is_complete)


class Diagnosis:
    """`diagnose` in steps, for events that are still arriving."""

    def __init__(self, language: Language, state: RunState | None = None) -> None:
        self._language, self._state = language, state or RunState()
        self._state.begin(language)
        self._found: list[tuple[int, Finding]] = []

    @property
    def event_count(self) -> int:
        return len(self._state.calls)

    def add(self, trace: Iterable[events.Event]) -> None:
        state = self._state
        for position, event in enumerate(trace, self.event_count):
            for detector in _DETECTORS.get(type(event), ()):
                self._found += [(position, finding) for finding in detector(event, state)]
            state.update(event)

    def finish(self, is_complete: bool) -> list[Finding]:
        state, found = self._state, results.without_avoided(self._found, self._state)
        positions = {id(event): position for position, event in enumerate(state.calls)}
        found += [(positions[id(event)], finding) for detector in _WHOLE_RUN for event, finding in detector(state)]
        if is_complete:
            found += [(len(state.calls), finding) for detector in _AT_THE_END for finding in detector(state)]
        found = statuses.note_ignored([pair for pair in found if not layouts.is_intended(pair[1], state)], state.calls)
        found.sort(key=lambda pair: pair[0])
        in_order = (libraries.refine_cause(replace(finding, language=self._language)) for _, finding in found)
        distinct = list(map(pointers.refine_cause, libraries.without_symptoms(_distinct(in_order))))
        return _grouped(_mark_followers(_crash_first(distinct)))


def _distinct(found: Iterable[Finding]) -> list[Finding]:
    """Counts repeats, and leaves out what only follows from another finding."""
    kept: dict[object, Finding] = {}
    for finding in found:
        key = finding.family, finding.where, finding.headline
        if key in kept:
            if not _follows(finding, kept[key]):
                kept[key] = replace(kept[key], repeats=kept[key].repeats + 1)
        elif not any(_follows(finding, earlier) for earlier in kept.values()):
            kept[key] = finding
    # What the run saw at a line says more than what the compiler suspected there.
    faulty = {found.where for found in kept.values() if isinstance(found.evidence, Access) or _is_unset_on_host(found)}
    return [found for found in kept.values() if not (found.family == "compile-warning" and found.where in faulty)]


def _follows(finding: Finding, earlier: Finding) -> bool:
    if earlier.cause == "compile-error.python-escape":
        return finding.family == "compile-error"
    if finding.family == "raised":
        return earlier.where == finding.where and earlier.severity != "warning"
    if earlier.cause == "unseeded-state" and finding.kind == "uninitialized":
        return finding.where == earlier.where
    if finding.family == "unset" and isinstance(copy := earlier.evidence, Transfer) and copy.copy.refused:
        return isinstance(finding.evidence, Access) and finding.evidence.memory.buffer == copy.memory.buffer
    if finding.family == "leak" and earlier.cause.endswith("lost-address"):
        return True
    if isinstance(finding.evidence, Reinterpretation):
        # The copy back meets the same mismatch that the launch did.
        return not finding.evidence.is_upload and earlier.headline == finding.headline
    if _is_unset_on_host(finding):
        # After a failed copy or launch, the results are of course unset.
        return earlier.severity == "error" and not _is_unset_on_host(earlier)
    if finding.severity != "warning" or finding.kind not in _SYMPTOMS:
        return False
    return earlier.severity == "error" or earlier.kind in {"dtype-mismatch", "untouched"} - {finding.kind}


def _is_unset_on_host(finding: Finding) -> bool:
    return finding.family == "host-unset" or finding.cause == "unset-result.used"


def _mark_followers(found: list[Finding]) -> list[Finding]:
    """After most mistakes, whatever else the run does may be only a result of them."""
    marked, is_spoilt = [], False
    for finding in found:
        marked.append(replace(finding, may_follow=is_spoilt and finding.kind not in ("unsupported", "compile-warning")))
        is_spoilt |= _HARMLESS.isdisjoint((finding.cause, finding.family))
    return marked


def _crash_first(found: list[Finding]) -> list[Finding]:
    """A crash leads, unless an earlier error may have left the null pointer or the zero that it met."""
    has_error = False
    for position, finding in enumerate(found):
        event = finding.evidence.event if isinstance(finding.evidence, HostPointerUse) else finding.evidence
        is_fatal_free = isinstance(event, events.HostInvalidFree) and event.is_fatal
        if is_fatal_free or isinstance(event, events.HostSegfault | events.HostCrashed):
            may_follow = has_error and finding.family in ("host-bad-pointer", "host-division", "free-bad-address")
            return found if may_follow else [finding, *found[:position], *found[position + 1 :]]
        has_error |= finding.severity == "error" or finding.kind == "ignored-error"
    return found


def _grouped(found: list[Finding]) -> list[Finding]:
    groups: dict[object, list[Finding]] = {}
    for finding in found:
        match finding.evidence:
            case Access(launch=launch, fault=fault):
                likeness: object = launch.kernel, fault.problem, fault.target and fault.target.kind
            case Reinterpretation(memory=memory, host=host):
                likeness = memory.element, host.type
            case Transfer() | HostPointerUse() | LeakedOrUnread() | StreamConflict():
                likeness = None
            case _:
                likeness = finding.headline, finding.detail
        groups.setdefault((finding.cause, finding.where and finding.where.file, likeness), []).append(finding)
    return [replace(first, alike=tuple(others)) for first, *others in groups.values()]
