"""Runs an answer on an exercise's cases and reaches a verdict."""

import ast
import os
import secrets
import zlib
from dataclasses import replace
from functools import partial

import numpy as np

from checker.backend import Backend
from checker.diagnosis.findings import Finding
from checker.diagnosis.wording import count
from checker.emulator.runtime.abi import ByteState
from checker.exercises.inputs import arrays_in, holds_array
from checker.exercises.model import Case, Complaint, Task
from checker.judging import provenance
from checker.judging.comparing import difference
from checker.judging.verdict import Status, Verdict
from checker.portable import Parcel, pack
from checker.source.texts import parse
from checker.worker.jobs import CallAnswer
from checker.worker.process import Worker
from checker.worker.run import Run


def _size(case: Case) -> int:
    return sum(array.size for array in arrays_in(case)) + sum(abs(it) for it in case.values() if isinstance(it, int))


def _show(value: object) -> str:
    if isinstance(value, np.ndarray):
        is_small = value.size <= 6 and value.ndim == 1 and not value.dtype.hasobject
        return f"{value.dtype}{value.tolist()}" if is_small else f"<{value.dtype} array, shape {value.shape}>"
    if isinstance(value, list | tuple) and holds_array(value):
        return f"<{type(value).__name__} of {count(len(value), 'array')}>"
    return repr(value) if len(repr(value)) < 60 else f"<{type(value).__name__}>"


def is_starter(text: str, starter: str) -> bool:
    """Comments and blank lines aside."""
    return ast.dump(parse(text)) == ast.dump(parse(starter))


class Judge:
    """Holds the warm workers. With `outputs_only` it ignores findings, as a grader on a bare GPU must."""

    def __init__(self, backend: Backend, seed: str | None = None, outputs_only: bool = False) -> None:
        self.backend, self.seed = backend, seed
        self.outputs_only = outputs_only or backend.judge == "gpu"
        self.worker = Worker(backend.judge)
        self._second_opinion = Worker("gpu") if backend.gpu and backend.judge == "emulator" else None

    def start(self) -> None:
        for worker in filter(None, (self.worker, self._second_opinion)):
            worker.start()

    def close(self) -> None:
        for worker in filter(None, (self.worker, self._second_opinion)):
            worker.close()

    def judge(self, task: Task, answer: Parcel, starter: str) -> Verdict:
        # Fresh inputs for each check, unless a grader has fixed the seed.
        seed = zlib.crc32(f"{self.seed or os.environ.get('PITFALLS_SEED') or secrets.token_hex()} {task.id}".encode())
        cases, twins = (task.cases(np.random.default_rng([seed, draw])) for draw in range(2))
        pairs = sorted(zip(cases, twins, strict=True), key=lambda pair: _size(pair[0]))
        verdict = self._judge_cases(task, answer, pairs)
        # The newest of its cells is the one that the student last touched.
        is_untouched = bool(answer.cells) and is_starter(answer.cells[-1].text, starter)
        if verdict.status == "failed" and is_untouched:
            return replace(verdict, status="not-attempted")
        if verdict.status == "passed" and self._second_opinion:
            verdict = replace(verdict, note=self._confirm(self._second_opinion, task, answer, [it for it, _ in pairs]))
        by = f"{self.backend.gpu}, on outputs only" if self.backend.judge == "gpu" else "the emulator"
        return replace(verdict, judged_by=by)

    def _run(self, worker: Worker, task: Task, answer: Parcel, case: Case, scramble: ByteState | None = None) -> Run:
        harness = pack(task.harness, is_students=False)
        return worker.run(CallAnswer(answer, harness, tuple(case.values()), scramble=scramble))

    def _judge_cases(self, task: Task, answer: Parcel, pairs: list[tuple[Case, Case]]) -> Verdict:
        run_on = partial(self._run, self.worker, task, answer)
        runs = []
        for case, _ in pairs:
            runs.append(run := run_on(case))
            if verdict := self._fault(task, case, run):
                return _advised(replace(verdict, case=_arguments(case), run=run), task)
        if not self.outputs_only:
            if message := provenance.objection(task, *pairs[-1], runs[-1], run_on):
                return Verdict(task.id, "failed", "not-on-device", message)
            for (case, _), run in zip(pairs, runs, strict=True):
                if message := next(filter(None, (rule(run, case) for rule in task.rules)), None):
                    return Verdict(task.id, "failed", "technique", message, _arguments(case), run=run)
        warnings = () if self.outputs_only else tuple(runs[-1].findings)
        return Verdict(
            task.id, "passed", message=f"Right on {count(len(runs), 'case')}.", findings=warnings, run=runs[-1]
        )

    def _fault(self, task: Task, case: Case, run: Run) -> Verdict | None:
        findings = () if self.outputs_only else tuple(run.findings)
        wrong = difference(task.reference(*case.values()), run.value, task.tolerance) if run.has_returned else None
        verdict = verdict_on_ending(task.id, run, findings, task.forbids)
        if wrong:
            verdict = verdict or Verdict(task.id, "failed", "wrong-result", findings=findings)
            return replace(verdict, message=wrong.message, difference=wrong)
        if verdict and run.has_returned:
            return replace(verdict, message="The result is right, but the way to it is not safe.")
        return verdict

    def _confirm(self, gpu: Worker, task: Task, answer: Parcel, cases: list[Case]) -> str:
        for case in cases:
            run = self._run(gpu, task, answer, case)
            wrong = difference(task.reference(*case.values()), run.value, task.tolerance)
            if wrong or not run.has_returned:
                what = wrong.message if wrong and run.has_returned else run.ending
                return f"The emulator's verdict stands, but {self.backend.gpu} disagreed on {_arguments(case)}. {what}"
        return f"Confirmed on {self.backend.gpu}."


def _advised(verdict: Verdict, task: Task) -> Verdict:
    findings = tuple(
        replace(it, next_step=task.advice[it.kind], lesson=None) if it.kind in task.advice else it
        for it in verdict.findings
    )
    is_said = verdict.cause not in task.advice or any(it.kind == verdict.cause for it in findings)
    message = verdict.message if is_said else f"{verdict.message} Next: {task.advice[verdict.cause]}"
    return replace(verdict, findings=findings, message=message)


def _arguments(case: Case) -> str:
    return ", ".join(f"{name}={_show(value)}" for name, value in case.items()) or "the only one"


def verdict_on_ending(
    exercise: str, run: Run, findings: tuple[Finding, ...], forbids: tuple[str, ...] = ()
) -> Verdict | None:
    """The verdict that a run earns whatever its result, if any."""
    failing = [it for it in findings if it.severity != "warning" or it.kind in forbids]
    raised = run.raised.type if run.raised else None
    if failing:
        status: Status = "unsupported" if failing[0].severity == "unsupported" else "failed"
        return Verdict(exercise, status, failing[0].kind, run.ending, findings=findings, run=run)
    if run.has_returned:
        return None
    if raised == "NotImplementedError":
        return Verdict(exercise, "not-attempted", "exception")
    if run.raised and raised == Complaint.__name__:
        return Verdict(exercise, "failed", "complaint", run.raised.message, findings=findings, run=run)
    cause = run.stopped.cause if run.stopped else "exception" if raised else "crash"
    return Verdict(exercise, "failed", cause, run.ending, findings=findings, run=run)
