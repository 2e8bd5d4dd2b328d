"""Runs a failed check's case again, with a recorder."""

import contextlib
from dataclasses import replace
from typing import NamedTuple

from checker.emulator.events import Copied, Launched
from checker.emulator.recording.records import Request
from checker.emulator.runtime.abi import Abort
from checker.judging.comparing import Element
from checker.judging.verdict import Verdict
from checker.steps import locating, origins
from checker.steps.origins import Origin
from checker.steps.recording import Recording
from checker.worker.process import Disturbed, Worker
from checker.worker.run import Run

# Recording more than this would keep the student waiting for over a second.
_MOST_WORK = 2_000_000
_MOST_EVENTS = 10_000
_DIAGNOSED = ("failed", "not-attempted")


class Replayed(NamedTuple):
    verdict: Verdict  # with its `origin`
    recording: Recording | None = None
    origin: Origin | None = None


def with_origin(verdict: Verdict, worker: Worker) -> Verdict:
    """For a grader, where no trouble with an explanation may touch a score."""
    with contextlib.suppress(Exception):
        return replay(verdict, worker, only_for_origin=True).verdict
    return verdict


def replay(verdict: Verdict, worker: Worker, only_for_origin: bool = False) -> Replayed:
    run, element = verdict.run, verdict.difference.element if verdict.difference else None
    # A starter that is to be repaired is diagnosed too, but a grader has nothing to say about it.
    is_wanted = verdict.status == "failed" and element if only_for_origin else verdict.status in _DIAGNOSED
    if not (is_wanted and run and is_worth_recording(run)):
        return Replayed(verdict)
    try:
        return _replay(verdict, run, element, worker, only_for_origin)
    except Disturbed:
        return Replayed(verdict)  # The verdict is whole without this.


def is_worth_recording(run: Run) -> bool:
    launches = run.of(Launched)
    work = sum(launch.thread_count + launch.global_reads + launch.global_writes for launch in launches)
    is_slow = run.stopped or work > _MOST_WORK or any(launch.abort == Abort.STOPPED for launch in launches)
    has_steps = any(isinstance(event, Launched | Copied) for event in run.events) or run.findings
    has_compiled = run.has_compiled and not any(finding.kind == "compile-error" for finding in run.findings)
    is_short = not is_slow and len(run.events) <= _MOST_EVENTS
    return bool(run.job and run.backend == "emulator" and has_steps and has_compiled and is_short)


def _replay(verdict: Verdict, run: Run, element: Element | None, worker: Worker, only_for_origin: bool) -> Replayed:
    def again(request: Request) -> Run:
        assert run.job
        return worker.run(replace(run.job, steps=request))

    found = element and locating.locate(run, element)
    if element and not found and locating.shares_memory(run):
        found = locating.locate(again(Request()), element)
    if element and not found and locating.is_hosts_own(run, element):
        text = f"`{element.name}` did not come from the device: no copy to the host held that value."
        verdict = replace(verdict, origin=text)
    if only_for_origin and not found:
        return Replayed(verdict)
    recorded = again(Request(watch=found[1] if found else None))
    # An answer that draws random numbers, say, does something else the second time.
    if _outline(recorded) != _outline(run) or (element and found and locating.locate(recorded, element) != found):
        return Replayed(verdict)
    recording = Recording(recorded)
    origin = origins.trace(recording, element, *found) if element and found else None
    launch = recording.launch_of(origin.event) if origin else None
    hit = launch.trace.hit if launch else None
    if origin and launch and hit and element and found and (hit.block not in launch.blocks or launch.is_cut(hit.block)):
        alone = Recording(again(Request(launch.number, hit.block, found[1], hit.thread)))
        origin = origin._replace(text=(origins.trace(alone, element, *found) or origin).text)
    return Replayed(replace(verdict, origin=origin.text) if origin else verdict, recording, origin)


def _outline(run: Run) -> object:
    launches = [(launch.kernel, launch.grid, launch.block, launch.global_writes) for launch in run.of(Launched)]
    return run.exit, launches, len(run.of(Copied))
