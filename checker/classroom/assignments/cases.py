"""Builds one set of submitted files, runs a case, and reaches its verdict."""

import contextlib
import json
import posixpath
import re
from collections.abc import Callable, Collection, Iterator, MutableMapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple

from checker import limits
from checker.classroom.assignments import outputs
from checker.classroom.assignments.folder import File, Folder, Tree
from checker.classroom.assignments.manifest import Case
from checker.classroom.assignments.workspace import Workspace
from checker.classroom.submission import barriers
from checker.classroom.submission.outcomes import HARMLESS_TO_RESULT
from checker.diagnosis.findings import Finding
from checker.emulator.recording.records import Request
from checker.exercises import rules, speed
from checker.judging import auditing, provenance
from checker.judging.comparing import Difference
from checker.judging.endings import verdict_on_ending
from checker.judging.verdict import Verdict
from checker.source.texts import Cell, Location
from checker.steps import locating
from checker.steps.replaying import is_worth_recording
from checker.toolchain import executables, statuses
from checker.worker.process import Disturbed, Worker
from checker.worker.programs import RunProgram
from checker.worker.run import Run

COMPILE_ERROR = "compile-error"
NO_PROGRAM = "no-program"
_COMMAND_NOT_FOUND = (statuses.NOT_FOUND, 9009)  # from sh, and from cmd
# Not a command that `make` echoes, nor a warning or its quoted line, though each may hold the word.
_ERROR_LINE = re.compile(r"^(?:\S(?:(?!: warning: ).)*: )?(?:(?:fatal )?error:|CMake Error).*", re.MULTILINE)
_UNSUPPORTED_LINE = re.compile(r"^\S.*: unsupported: .*", re.MULTILINE)
_LONGEST_LINE = 300
Keys = MutableMapping[str, bytes]  # the solution's output, by the name of each case that has no other key; its times


class _Build(NamedTuple):
    products: Tree
    programs: list[str]  # those of the products that the emulator can run
    failure: Verdict | None = None


@dataclass
class Submission:
    folder: Folder
    files: Tree  # in place of the skeleton's
    workspace: Workspace
    keys: Keys
    is_solution: bool = False  # If so, it supplies the `keys`.
    build_seconds: float = field(default_factory=limits.build_seconds)
    withheld: Collection[str] = ()  # from each run, to find out whether it needs them
    withheld_from_build: Collection[str] = ()
    _builds: dict[object, _Build] = field(default_factory=dict)
    _cache: Tree = field(default_factory=dict)
    _variants: dict[tuple[Cell, ...], "Submission"] = field(default_factory=dict)

    def verdict(self, case: Case) -> Verdict:
        verdict = self._verdict(case)
        if not case.shares or verdict.status != "failed":
            return verdict
        # As in a lesson, a kernel that only lacks a barrier gets the result that a GPU might have given it.
        texts = ((name, outputs.as_text(file.content)) for name, file in self.files.items())
        cells = [Cell(str(self.workspace.folder / name), name, text) for name, text in texts if text]
        return barriers.parts_when_mended(verdict, cells, lambda mended: self._variant(mended)._verdict(case))

    def traceable(self, case: Case, verdict: Verdict) -> Verdict:
        """With its first wrong element, if the host read that in place. Finding it there takes a recorded run."""
        run, wrong = verdict.run, verdict.difference
        if not (run and wrong) or wrong.element or case.judge or case.contains:
            return verdict
        if locating.shares_memory(run) and is_worth_recording(run):
            with contextlib.suppress(Disturbed):  # The verdict is whole without this.
                again = self._difference(case, self._run(case, steps=Request()))
                if again and again.message == wrong.message:
                    return replace(verdict, difference=again)
        return verdict

    def difference_on_rerun(self, case: Case) -> Difference | None:
        """Its clocks are made to jump, or a time that it prints would come out the same."""
        return self._difference(case, self._run(case, slows_clocks=True))

    def is_right_without(self, case: Case, names: Collection[str], rebuilds: bool) -> bool:
        other = replace(self, withheld=names, withheld_from_build=names if rebuilds else ())
        if not other._program(case):
            return False
        return (run := other._run(case)).has_returned and not other._difference(case, run)

    def _is_submitted(self, where: Location) -> bool:
        return any(Path(where.file) == self.workspace.folder / name for name in self.files)

    def worker_for(self, case: Case) -> Worker:
        """With the case's files in place, to run it again."""
        self._lay_out(self.folder.for_run(case) | self.files | self.build(case).products)
        self.workspace.enter(case.directory)
        return self.workspace.judge.worker

    def build(self, case: Case) -> _Build:
        """Cases with the same command and files share one."""
        given = self.folder.for_build(case) | self.files
        files = {name: file for name, file in given.items() if name not in self.withheld_from_build}
        if (key := (case.build, *files)) not in self._builds:
            self.workspace.reset(files)
            run = self.workspace.shell(case.build, self.build_seconds)
            failure = None if run.has_returned else _build_failure(case, run)
            products = {} if failure else self.workspace.made()
            programs = [name for name in products if executables.is_executable(self.workspace.folder / name)]
            self._builds[key] = _Build(products, programs, failure)
        return self._builds[key]

    def _lay_out(self, files: Tree) -> None:
        self.workspace.reset({name: file for name, file in files.items() if name not in self.withheld}, self._cache)

    def _variant(self, cells: Sequence[Cell]) -> "Submission":
        if (key := tuple(cells)) not in self._variants:
            files = self.files | {cell.label: File(cell.text.encode()) for cell in cells}
            self._variants[key] = Submission(self.folder, files, self.workspace, self.keys)
        return self._variants[key]

    def _verdict(self, case: Case) -> Verdict:
        if failure := self.build(case).failure:
            return replace(failure, exercise=case.id)
        if not self._program(case):
            return Verdict(case.id, "failed", NO_PROGRAM, f"`{case.build}` did not make the program `{case.program}`.")
        run = self._run(case, logs_calls=bool(self.workspace.judge.auditor))
        if not case.is_hidden:
            self._cache = self.workspace.cache()  # It has the kernels' machine code by now.
        if self.is_solution and case.uses_solutions_output and run.has_returned and isinstance(run.value, bytes):
            self.keys.setdefault(case.name, run.value)
        if self.is_solution and case.times_key and run.has_returned and run.profile:
            self.keys.setdefault(case.times_key, json.dumps(speed.times_of(run)).encode())
        wrong = self._difference(case, run) if isinstance(run.exit, int) and not run.raised else None
        findings = self._findings(case, run)
        verdict = verdict_on_ending(case.id, run, findings, case.forbids)
        printed = run.stderr if outputs.as_text(run.stdout_bytes) is None else run.stdout + run.stderr
        run.stdout = ""  # It may be an image.
        shown = Verdict(case.id, "failed", findings=findings, run=run, printed=(("", printed),) if printed else ())
        if verdict:
            shown = replace(shown, status=verdict.status, cause=verdict.cause, message=verdict.message)
        if not run.has_returned:
            if not isinstance(run.exit, int) or run.raised:
                return shown
            ending = f"It ended with status {run.exit}, where {case.status} was expected."
            cause = "wrong-result" if wrong and shown.cause == "crash" else shown.cause
            return replace(shown, cause=cause, message=f"{ending} {wrong.message if wrong else ''}".strip())
        if wrong:
            return replace(shown, cause=shown.cause or "wrong-result", message=wrong.message, difference=wrong)
        shown, rerun = replace(shown, printed=()), cache(partial(self._run, case))
        return self._audited(case, run, self._on_right_output(case, run, shown, rerun), rerun)

    def _audited(self, case: Case, run: Run, claimed: Verdict, rerun: Callable[..., Run]) -> Verdict:
        if not ((auditor := self.workspace.judge.auditor) and auditing.earns_marks(claimed)):
            return claimed
        run = auditor.replayed(run)
        audited = verdict_on_ending(case.id, run, self._findings(case, run), case.forbids) or Verdict(case.id, "failed")
        return auditing.confirmed(
            claimed, self._on_right_output(case, run, audited, rerun) if run.has_returned else audited
        )

    def _findings(self, case: Case, run: Run) -> tuple[Finding, ...]:
        """Errors first, and without the warnings about the course's own files that the student can do nothing about."""

        def is_courses(finding: Finding) -> bool:
            is_elsewhere = finding.where is not None and not self._is_submitted(finding.where)
            return is_elsewhere and finding.kind in HARMLESS_TO_RESULT and finding.kind not in case.forbids

        relevant = (finding for finding in run.findings if not is_courses(finding))
        return tuple(sorted(relevant, key=lambda finding: finding.severity == "warning"))

    def _on_right_output(self, case: Case, run: Run, verdict: Verdict, rerun: Callable[..., Run]) -> Verdict:
        if not (is_safe := not verdict.cause):
            if verdict.status == "unsupported":
                return verdict
            verdict = replace(verdict, message="The output is right, but the way to it is not safe.")
            if not case.shares:
                return verdict
        if case.needs_device and (objection := self._device_objection(case, run, rerun)):
            return replace(verdict, cause=verdict.cause or "not-on-device", message=objection)
        run.solution_times = json.loads(self.keys[case.times_key]) if case.times_key else case.solution_times
        broken_rule = next(filter(None, (rule(run, {}) for rule in case.rules)), None)
        earned = {"result": True, "safety": is_safe, "technique": not broken_rule}
        verdict = replace(verdict, parts=frozenset(part for part in case.shares if earned[part]))
        if not is_safe:
            return replace(verdict, message=f"{verdict.message} {_besides(broken_rule)}") if broken_rule else verdict
        if broken_rule:
            return replace(verdict, cause="technique", message=broken_rule)
        return replace(verdict, status="passed", message=run.checked)

    def _device_objection(self, case: Case, run: Run, rerun: Callable[..., Run]) -> str | None:
        return provenance.program_objection(run, rerun, lambda other: not self._difference(case, other))

    def _program(self, case: Case) -> str | None:
        return next((name for name in (case.program, f"{case.program}.exe") if name in self.build(case).programs), None)

    def _run(self, case: Case, **job_fields: Any) -> Run:
        """Its value is the output that counts, or None if there is no such file."""
        job = RunProgram(
            (self.workspace.folder / str(self._program(case)),),
            arguments=case.arguments,
            stdin=self.folder.files[case.stdin].content if case.stdin in self.folder.files else b"",
            name=f"./{posixpath.relpath(case.program, case.directory or '.')}",
            seconds=case.seconds,
            is_check=True,
            **rules.job_fields(rules.needs_of(case.rules)),
            **job_fields,
        )
        run = self.worker_for(case).run(job)
        run.has_returned = run.exit == case.status and not run.raised
        if case.output and case.output != case.stdout:
            run.value = file.content if (file := self.workspace.read(case.output)) else None
        else:
            run.value = run.stdout_bytes
        return run

    def _difference(self, case: Case, run: Run) -> Difference | None:
        if not isinstance(run.value, bytes):
            return Difference(f"It did not write `{case.output}`.")
        return next(filter(None, self._differences(case, run, run.value)), None)

    def _differences(self, case: Case, run: Run, output: bytes) -> Iterator[Difference | None]:
        yield outputs.missing_text(case, output)
        if case.judge:
            yield self._ask_script(case, run, output)
        elif case.expect:
            yield outputs.difference(case, self.folder.files[case.expect].content, output, run)
        elif case.uses_solutions_output and (case.name in self.keys or not self.is_solution):
            yield outputs.difference(case, self.keys[case.name], output, run)

    def _ask_script(self, case: Case, run: Run, output: bytes) -> Difference | None:
        """Of all that the program wrote, the script finds only its output. Beside a key, it cannot run the program."""
        written = {case.stdout: File(run.stdout_bytes), case.output: File(output)}
        written.pop("", None)
        has_key = len(self.folder.keys(case)) > 1 or case.expect
        built = {} if has_key else self.files | self.build(case).products
        # A student's own Makefile can make a file of any name, but not in place of the script or an input.
        ours = self.folder.for_judge(case)
        named = {
            name: ours[name] for name in self.folder.named_by(case) - {*self.folder.manifest.submit} if name in ours
        }
        self._lay_out(ours | built | named | written)
        done = self.workspace.shell(case.judge, case.seconds, run.stdout_bytes)
        if done.has_returned:
            return None
        said = done.ending if done.stopped else " ".join(done.stdout.strip().splitlines()[-3:])[-_LONGEST_LINE:]
        return Difference(f"The course's script, `{case.judge}`, does not accept the output. {said}".strip())


def _besides(broken_rule: str) -> str:
    return broken_rule.replace("The result is right, but", "Also,", 1)


def _build_failure(case: Case, run: Run) -> Verdict:
    failed = Verdict(case.id, "failed", COMPILE_ERROR, printed=(("", run.stdout),))
    if run.stopped:
        return replace(failed, cause=run.stopped.cause, message=f"The build was stopped, at {run.stopped.limit}.")
    if found := _UNSUPPORTED_LINE.search(run.stdout):
        return replace(failed, status="unsupported", cause="unsupported", message=found[0][:_LONGEST_LINE])
    if run.exit in _COMMAND_NOT_FOUND:
        message = f"`{case.build}` needs a program that is not installed here: {run.stdout.strip()[-_LONGEST_LINE:]}"
        return replace(failed, status="unsupported", cause="not-installed", message=message)
    if found := _ERROR_LINE.search(run.stdout):
        # The commands that `make` echoed before it would push the error out of sight.
        failed = replace(failed, printed=(("", run.stdout[found.start() :]),))
        return replace(failed, message=f"It does not compile: {found[0].strip()[:_LONGEST_LINE]}")
    return replace(failed, message=f"`{case.build}` failed.")
