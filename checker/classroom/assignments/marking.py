"""The runner for an assignment that is handed in as source files."""

import contextlib
import hashlib
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path

from checker.classroom.assignments import folder, hand_ins, outputs
from checker.classroom.assignments.cases import Keys, Submission
from checker.classroom.assignments.folder import Folder, Tree
from checker.classroom.assignments.manifest import Case
from checker.classroom.assignments.workspace import Workspace, clear, warm_cache
from checker.classroom.submission import hidden, outcomes
from checker.classroom.submission.assignment import Assignment
from checker.classroom.submission.outcomes import Marked, Outcome
from checker.classroom.submission.reading import WrittenCell
from checker.classroom.submission.restoring import Placed
from checker.classroom.submission.runner import OURS, UNREADABLE, Content, Result, Runner
from checker.classroom.submission.scratch import Sandbox, private_auditor
from checker.diagnosis.wording import listed
from checker.emulator.cuda_c import cpp_library
from checker.judging.auditing import NOT_REPRODUCED
from checker.judging.verdict import Verdict
from checker.steps.replaying import with_origin
from checker.views import panels
from checker.views.blocks import Aside
from checker.worker.progress import announce

_LONGEST_TEXT = 200_000


class SourceRunner(Runner):
    def __init__(self, assignment: Assignment, root: Path) -> None:
        """`root` is the assignment's folder."""
        super().__init__(assignment)
        self._root = root
        self._keys: Keys = {}
        self._solution: dict[str, Outcome] = {}

    @cached_property
    def _folder(self) -> Folder:
        return folder.read(self._root)

    @cached_property
    def _temporary(self) -> tempfile.TemporaryDirectory[str]:
        """One for all submissions, since the cache knows a file by its path."""
        return tempfile.TemporaryDirectory(prefix="pitfalls-scratch-", ignore_cleanup_errors=True)

    @contextlib.contextmanager
    def _submission(self, files: Tree, sandbox: Sandbox | None) -> Iterator[Submission]:
        cpp_library.build(announce)  # or the first build that needs it would be charged for it
        if sandbox and not clear(Path(self._temporary.name)):
            # What one student has left must not fail all who follow.
            with contextlib.suppress(RecursionError):
                vars(self).pop("_temporary").cleanup()
            self.warm_cache()
        with Workspace(Path(self._temporary.name), sandbox) as workspace, private_auditor(sandbox) as auditor:
            workspace.judge.auditor = auditor
            yield Submission(self._folder, files, workspace, self._keys, is_solution=files is self._folder.solution)

    def classify(self, submitted: Path) -> Content:
        if (found := hand_ins.read(self._folder, submitted)).has_named_file:
            return OURS
        return UNREADABLE if found.is_damaged else Content(f"no {' and no '.join(self._folder.manifest.submit[:3])}")

    def read(self, submitted: Path) -> Result:
        return self._result(hand_ins.read(self._folder, submitted), {})

    def mark(self, submitted: Path, sandbox: Sandbox | None, with_pictures: bool = True) -> Result:
        found, cases = hand_ins.read(self._folder, submitted), self._folder.manifest.cases
        if self._folder.is_skeleton(found.files):
            why = "The skeleton is unchanged." if found.files else f"{listed(self._folder.manifest.submit)} not found."
            untouched = outcomes.plain(Verdict("", "not-attempted"), why)
            return self._result(
                found, {case.id: outcomes.with_shares(untouched, case.shares, case.points) for case in cases}
            )
        if any(case.solutions_keys - self._keys.keys() for case in cases):
            self.mark_solution(sandbox)
        with self._submission(found.files, sandbox) as submission:
            return self._result(found, self._outcomes(_Feedback(submission, with_pictures)))

    def mark_solution(self, sandbox: Sandbox | None) -> dict[str, Outcome]:
        if not self._solution or any(one.cause == outcomes.GRADER_ERROR for one in self._solution.values()):
            with self._submission(self._folder.solution, sandbox) as submission:
                self._solution = self._outcomes(_Feedback(submission, with_pictures=False))
        return self._solution

    def warm_cache(self) -> None:
        warm_cache(self._folder, Path(self._temporary.name))

    def _outcomes(self, feedback: "_Feedback") -> dict[str, Outcome]:
        """What feedback shows is all run before the program meets a hidden input."""
        cases, submission, found = self._folder.manifest.cases, feedback.submission, {}
        for case in sorted(cases, key=lambda case: case.is_hidden):
            if case.solutions_keys - self._keys.keys() and not submission.is_solution:
                found[case] = outcomes.solution_fails(self._solution[case.id])
            else:
                found[case] = outcomes.guarded(partial(feedback.on, case), submission.workspace.judge)
        return {case.id: outcomes.with_shares(found[case], case.shares, case.points) for case in cases}

    def _result(self, found: hand_ins.HandIn, by_case: dict[str, Outcome]) -> Result:
        texts = {self.assignment.files[name].id: _shown(file.content) for name, file in found.files.items()}
        # nbgrader's own feedback shows these cells, and a hidden case's arguments are input.
        cells = texts | {
            case.id: "// a hidden case" if case.is_hidden else f"// {case.command}"
            for case in self._folder.manifest.cases
        }
        placed = [
            Placed(slot, WrittenCell(number, slot.kind, cells[slot.id]) if slot.id in cells else None)
            for number, slot in enumerate(self.assignment.slots, 1)
        ]
        digest = hashlib.sha256(repr([(name, file.digest) for name, file in found.files.items()]).encode()).hexdigest()
        # What is graded by hand, or is in doubt, may be in any of the student's files.
        work = {} if found.doubts else dict.fromkeys(self.assignment.answers, digest)
        return Result(Marked(by_case, ", ".join(found.files), doubts=tuple(found.doubts)), placed, texts, work)


def _shown(content: bytes) -> str:
    text = outputs.as_text(content)
    return "(This file is not text.)" if text is None else text[:_LONGEST_TEXT].replace("\r\n", "\n")


class _Feedback:
    """Tells each mistake in full once. Tracing a value takes another build, so only the first is traced."""

    def __init__(self, submission: Submission, with_pictures: bool) -> None:
        self.submission, self._with_pictures = submission, with_pictures
        self._told: dict[object, Case] = {}
        self._warned: set[object] = set()
        self._has_traced = False

    def on(self, case: Case) -> Outcome:
        verdict = self.submission.verdict(case)
        if verdict.status == "passed":
            passed = outcomes.plain(verdict, "" if case.is_hidden else verdict.message)
            return passed if case.is_hidden else self._with_warnings(passed, verdict)
        if verdict.cause == NOT_REPRODUCED:
            return outcomes.unjudged(verdict.cause, verdict.message)
        if case.is_hidden and (verdict.run or not self.submission.folder.may_show_build(case)):
            return self._on_hidden_failure(case, verdict)
        if (first := self._told.setdefault(sameness(verdict), case)) is not case:
            brief = replace(verdict, findings=(), run=None, difference=None, printed=())
            cause, summary = outcomes.mistake(verdict)
            again = outcomes.of_failure(brief, False, [Aside(f"The same mistake as in `{first.name}`: {cause}.")])
            return replace(again, cause=cause, summary=summary)
        if self._is_first_to_trace(verdict):
            verdict = with_origin(self.submission.traceable(case, verdict), self.submission.worker_for(case))
        return outcomes.of_failure(verdict, self._with_pictures)

    def _is_first_to_trace(self, verdict: Verdict) -> bool:
        if self._has_traced or not verdict.difference:
            return False
        self._has_traced = True
        return True

    def _with_warnings(self, outcome: Outcome, verdict: Verdict) -> Outcome:
        """And with the checks that could not be made."""
        new = [one for one in verdict.findings if (one.cause, one.where) not in self._warned]
        self._warned.update((one.cause, one.where) for one in new)
        blocks = [*panels.findings(new), *panels.not_checked(verdict.run.not_checked if verdict.run else ())]
        return outcome.showing(blocks) if blocks else outcome

    def _on_hidden_failure(self, case: Case, verdict: Verdict) -> Outcome:
        if verdict.status == "unsupported":
            return outcomes.unjudged(verdict.cause, "the emulator met one of its limits on a hidden input")
        if verdict.cause == "wrong-result" and self._is_first_to_trace(verdict):
            verdict = self.submission.traceable(case, verdict)
        else:
            verdict = replace(verdict, difference=None)
        files = self.submission.folder.for_build(case).keys() & self.submission.folder.released.keys()
        quotable = {name: self.submission.folder.files[name] for name in files} | self.submission.files
        # The longest name first, as a line's file is known by the end of its path.
        readers = {name: partial(bytes, quotable[name].content) for name in sorted(quotable, key=len, reverse=True)}
        blocks = hidden.explain(verdict, (), readers, self.submission.worker_for(case))
        return outcomes.of_hidden_failure(verdict, blocks)


def sameness(verdict: Verdict) -> object:
    """Equal for two failures that one explanation covers."""
    errors = [(one.cause, one.where) for one in verdict.findings if one.severity != "warning"]
    return tuple(errors) or (verdict.cause, verdict.message)
