"""A student's own run of the visible cases. It works on a copy, and takes the files that the grader would."""

import contextlib
import hashlib
import os
import shlex
import shutil
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import filelock

from checker.classroom.assignments import marking
from checker.classroom.assignments.cases import Keys, Submission
from checker.classroom.assignments.folder import DOCUMENTS, Folder
from checker.classroom.assignments.manifest import Case
from checker.classroom.assignments.workspace import TRUSTED_BUILD_SECONDS, Workspace
from checker.classroom.submission import outcomes
from checker.course import teaching
from checker.diagnosis.wording import listed
from checker.emulator import cache
from checker.emulator.recording.records import Request
from checker.errors import UsageError
from checker.judging.verdict import Verdict
from checker.steps import page
from checker.steps.replaying import replay
from checker.steps.story import Story

_MOST_VIEWERS = 2  # Each takes a recorded run.
_SOURCES = (".c", ".cc", ".cpp", ".cu", ".cuh", ".h", ".hpp")


class Checked(NamedTuple):
    case: Case
    verdict: Verdict
    same_as: Case | None = None  # an earlier case that failed in the same way
    viewer: str = ""  # HTML

    @property
    def earned(self) -> float:
        outcome = outcomes.Outcome(self.verdict.status, shares=self.case.shares, parts=list(self.verdict.parts))
        return outcome.earned(self.case.points)


def cautions(folder: Folder, root: Path) -> Iterator[str]:
    """Where the student's folder differs from what the grader will have."""
    stated = folder.manifest
    if absent := [name for name in stated.submit if name not in folder.files]:
        yield f"Not found, though it is to be handed in: {listed(absent)}."
    if not stated.release:
        return
    taken = f"The grader takes only {listed(stated.submit)}"
    used = {name for case in stated.cases for name in folder.named_by(case)}
    changed = [
        name
        for name, digest in stated.release.files.items()
        if name not in stated.submit
        and (name in used or not name.lower().endswith((*DOCUMENTS, ".gitkeep", ".gitignore", ".gitattributes")))
        and (name not in folder.files or folder.files[name].digest != digest)
    ]
    if changed:
        yield f"You have changed or removed {listed(changed)}. {taken}, so its verdict may differ from this one."
    beside = {file for name in stated.submit for file in (root / name).parent.glob("*") if file.suffix in _SOURCES}
    if added := sorted({file.relative_to(root).as_posix() for file in beside} - folder.files.keys()):
        yield f"{taken}, so this check leaves out {listed(added)}."


def check(folder: Folder, root: Path) -> Iterator[Checked]:
    keys: Keys = {}
    first: dict[object, Case] = {}
    viewers = 0
    with _workspace(root) as workspace:
        submission = Submission(folder, folder.skeleton, workspace, keys, build_seconds=TRUSTED_BUILD_SECONDS)
        solution = Submission(
            folder, folder.solution, workspace, keys, is_solution=True, build_seconds=TRUSTED_BUILD_SECONDS
        )
        for case in folder.manifest.visible_cases:
            if case.expect and case.expect not in folder.files:
                raise UsageError(f"{case.expect} is missing. Take it from a fresh copy of the assignment.")
            if case.solutions_keys and solution.verdict(case).status != "passed":
                raise UsageError(f"The case {case.name!r} has no key, as the solution fails it. See `pitfalls verify`.")
            verdict = submission.verdict(case)
            verdict = replace(verdict, findings=teaching.with_lessons(verdict.findings))
            if verdict.status == "passed":
                yield Checked(case, verdict)
            elif (earlier := first.setdefault(marking.sameness(verdict), case)) is not case:
                yield Checked(case, verdict, earlier)
            elif verdict.run and (viewers := viewers + 1) <= _MOST_VIEWERS:
                yield _replayed(submission, case, verdict)
            else:
                yield Checked(case, verdict)


@contextlib.contextmanager
def _workspace(root: Path) -> Iterator[Workspace]:
    """At the same path each time, so that only the files that have changed are compiled again."""
    place = cache.folder() / f"check-{hashlib.sha256(os.fsencode(root.resolve())).hexdigest()[:12]}"
    place.parent.mkdir(parents=True, exist_ok=True)
    with filelock.FileLock(place.with_suffix(".lock")):
        try:
            with Workspace(place, None) as workspace:
                yield workspace
        finally:
            shutil.rmtree(place, ignore_errors=True)


def _replayed(submission: Submission, case: Case, verdict: Verdict) -> Checked:
    with contextlib.suppress(Exception):  # The verdict matters more than its illustration.
        verdict, recording, origin = replay(submission.traceable(case, verdict), submission.worker_for(case))
        if recording:
            command = f"pitfalls run --steps steps.html --block N ./{case.program} -- {shlex.join(case.arguments)}"
            asking = f"For another, build with `pitfalls exec {case.build}` and run `{command.removesuffix(' -- ')}`."
            return Checked(case, verdict, viewer=page.embedded(Story(recording, Request(), origin), asking))
    return Checked(case, verdict)
