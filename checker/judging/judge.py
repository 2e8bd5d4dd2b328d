"""Runs an answer on an exercise's cases and reaches a verdict."""

import ast
import os
import secrets
import zlib
from dataclasses import replace

import numpy as np

from checker.backend import Backend
from checker.diagnosis.wording import count
from checker.emulator.events import Allocated
from checker.exercises.model import Case, CFunction, Task
from checker.judging import auditing, budgets, parts, provenance, side_effects
from checker.judging.cases import describe, is_degenerate, size
from checker.judging.endings import is_unfinished, suspect_a_loop, verdict_on_ending
from checker.judging.trials import Answer, Trial, Trials
from checker.judging.verdict import Verdict
from checker.source.texts import parse
from checker.worker.process import Worker
from checker.worker.run import Run

_LARGEST_TELLING = 2000


def is_starter(text: str, starter: str) -> bool:
    """Comments and blank lines aside. A cell that is not Python is compared word for word."""
    trees = parse(text), parse(starter)
    if all(tree.body for tree in trees):
        return ast.dump(trees[0]) == ast.dump(trees[1])
    return text.split() == starter.split()


class Judge:
    """Holds the warm workers. With `outputs_only` it ignores findings, as a grader on a bare GPU must."""

    def __init__(self, backend: Backend, seed: str | None = None, outputs_only: bool = False) -> None:
        self.backend, self.seed = backend, seed
        self.outputs_only = outputs_only or backend.judge == "gpu"
        self.weighs_parts = False
        self.illustrates = False  # whether a failure is worth more runs, to find a case that shows it well
        self.auditor: auditing.Auditor | None = None  # must bear out any verdict that earns marks
        self.worker = Worker(backend.judge)
        self._counted: set[str] = set()  # the tasks with a rule that has been seen to read the counts
        self._second_opinion = Worker("gpu") if backend.gpu and backend.judge == "emulator" else None

    def start(self) -> None:
        for worker in filter(None, (self.worker, self._second_opinion)):
            worker.start()

    def close(self) -> None:
        for worker in filter(None, (self.worker, self._second_opinion)):
            worker.close()

    def judge(self, task: Task, answer: Answer, starter: str) -> Verdict:
        try:
            return self._judge(task, answer, starter)
        except budgets.CountsNeeded:
            # From the start, so that the runs which are counted are those whose results are judged.
            self._counted.add(task.id)
            return self._judge(task, answer, starter)

    def _judge(self, task: Task, answer: Answer, starter: str) -> Verdict:
        # Fresh inputs for each check, unless a grader has fixed the seed.
        seed = zlib.crc32(f"{self.seed or os.environ.get('PITFALLS_SEED') or secrets.token_hex()} {task.id}".encode())
        generators = (np.random.default_rng([seed, draw]) for draw in range(2))
        cases, twins = ([*task.cases(rng), *task.hidden_cases(rng)] for rng in generators)
        pairs = sorted(zip(cases, twins, strict=True), key=lambda pair: size(pair[0]))
        trials = Trials(self.worker, task, answer, self.auditor, counts=task.id in self._counted)
        verdict = suspect_a_loop(self._judge_cases(trials, pairs), answer.cells)
        if verdict.status == "failed" and _is_untouched(answer, starter, verdict):
            if task.form == "write":
                return Verdict(task.id, "not-attempted", verdict.cause)
            verdict = replace(verdict, status="not-attempted")  # What is wrong with this starter is the lesson.
        verdict = self._with_parts(verdict, trials, pairs)
        if self.illustrates:
            verdict = self._on_a_telling_case(verdict, trials, pairs)
        if self.auditor and auditing.earns_marks(verdict):
            audited = replace(trials, is_replayed=True)
            verdict = auditing.confirmed(verdict, self._with_parts(self._judge_cases(audited, pairs), audited, pairs))
        if verdict.status == "passed" and self._second_opinion and not _uses_managed_memory(verdict):
            note = self._confirm(replace(trials, worker=self._second_opinion), [case for case, _ in pairs])
            verdict = replace(verdict, note=note)
        by = f"{self.backend.gpu}, on outputs only" if self.backend.judge == "gpu" else "the emulator"
        return replace(verdict, judged_by=by)

    def _with_parts(self, verdict: Verdict, trials: Trials, pairs: list[tuple[Case, Case]]) -> Verdict:
        has_result = verdict.run and verdict.run.has_returned and not verdict.difference
        if self.weighs_parts and verdict.status == "failed" and has_result:
            return replace(verdict, parts=parts.earned(trials, pairs))
        return verdict

    def _on_a_telling_case(self, verdict: Verdict, trials: Trials, pairs: list[tuple[Case, Case]]) -> Verdict:
        """The failure on the smallest case that is not degenerate, if a small one fails.

        One mistake may fail in several ways. The same cause is best, then any finding, then a wrong number alone.
        """
        if verdict.status not in ("failed", "not-attempted") or not _can_be_drawn(verdict):
            return verdict
        others: list[Verdict] = []
        for case, twin in pairs:
            if is_degenerate(case) or size(case) > _LARGEST_TELLING:
                continue
            if not (other := self._failure(trials, Trial(case, twin, trials.run(case)))):
                continue
            if other.status != "failed" or not _can_be_drawn(other):
                break
            if other.cause == verdict.cause or not verdict.findings:
                others = [other]
                break
            others.append(other)
        best = max(others, key=lambda other: bool(other.findings), default=verdict)
        return replace(best, status=verdict.status, parts=verdict.parts)

    def _failure(self, trials: Trials, trial: Trial) -> Verdict | None:
        if not (verdict := self._fault(trials, trial.case, trial.run)):
            return None
        return _advised(replace(verdict, case=describe(trial.case), run=trial.run, printed=trial.printed), trials.task)

    def _judge_cases(self, trials: Trials, pairs: list[tuple[Case, Case]]) -> Verdict:
        task, done = trials.task, []
        for case, twin in pairs:
            done.append(trial := Trial(case, twin, trials.run(case)))
            if verdict := self._failure(trials, trial):
                return verdict
        printed, last = tuple(output for trial in done for output in trial.printed), done[-1].run
        if not self.outputs_only:
            if message := provenance.objection(trials, done):
                return Verdict(task.id, "failed", "not-on-device", message, printed=printed)
            for trial in done:
                if message := trials.objection(trial.case, trial.run):
                    return trial.failing(task, "technique", message)
            if verdict := side_effects.verdict_on(trials, done):
                return verdict
        warnings = () if self.outputs_only else tuple(last.findings)
        message = f"Right on {count(len(done), 'case')}."
        return Verdict(task.id, "passed", message=message, findings=warnings, run=last, printed=printed)

    def _fault(self, trials: Trials, case: Case, run: Run) -> Verdict | None:
        task, findings = trials.task, () if self.outputs_only else tuple(run.findings)
        wrong = trials.difference(case, run) if run.has_returned else None
        verdict = verdict_on_ending(task.id, run, findings, task.forbids)
        if wrong:
            verdict = verdict or Verdict(task.id, "failed", "wrong-result", findings=findings)
            return replace(verdict, message=wrong.message, difference=wrong)
        if verdict and isinstance(task, CFunction) and not run.has_compiled and _blames_the_harness(run):
            call = task.call.strip()
            shown = f", which is `{call}`" if "\n" not in call else " that uses it"
            message = (
                f"Your cell compiles, but not with the checker's code{shown}. "
                "Keep the names and the parameters that the exercise gives."
            )
            return replace(verdict, message=message)
        if verdict and run.has_returned:
            return replace(verdict, message="The result is right, but the way to it is not safe.")
        return verdict

    def _confirm(self, on_gpu: Trials, cases: list[Case]) -> str:
        for case in cases:
            run = on_gpu.run(case)
            wrong = on_gpu.difference(case, run)
            if wrong or not run.has_returned:
                what = wrong.message if wrong and run.has_returned else run.ending
                return f"The emulator's verdict stands, but {self.backend.gpu} disagreed on {describe(case)}. {what}"
        return f"Confirmed on {self.backend.gpu}."


def _can_be_drawn(verdict: Verdict) -> bool:
    run = verdict.run
    return bool((verdict.findings or verdict.difference) and run and run.has_compiled and not run.stopped)


def _is_untouched(answer: Answer, starter: str, verdict: Verdict) -> bool:
    if not answer.cells:  # It comes from a file, so there is no cell to compare.
        return bool(verdict.run and is_unfinished(verdict.run))
    # The newest of its cells is the one that the student last touched.
    return is_starter(answer.cells[-1].text, starter)


def _uses_managed_memory(verdict: Verdict) -> bool:
    """Not every GPU and driver supports it, so a GPU's failure would say nothing about the answer."""
    return verdict.run is not None and any(made.buffer.owner == "managed" for made in verdict.run.of(Allocated))


def _blames_the_harness(run: Run) -> bool:
    return any(finding.kind == "compile-error" and not finding.where for finding in run.findings[:1])


def _advised(verdict: Verdict, task: Task) -> Verdict:
    findings = tuple(
        finding.asking(task.advice[finding.kind]) if finding.kind in task.advice and not finding.may_follow else finding
        for finding in verdict.findings
    )
    is_said = verdict.cause not in task.advice or any(finding.kind == verdict.cause for finding in findings)
    message = verdict.message if is_said else f"{verdict.message} Next: {task.advice[verdict.cause]}"
    return replace(verdict, findings=findings, message=message)
