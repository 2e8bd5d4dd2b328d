"""Runs an answer on one case and compares its result, for each way in which a task can be answered."""

from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from checker.emulator.runtime.abi import ByteState
from checker.exercises import rules, speed
from checker.exercises.model import Case, CFunction, CProgram, Task
from checker.judging import budgets, c_functions, comparing, solutions, transcripts
from checker.judging.auditing import Auditor
from checker.judging.cases import describe
from checker.judging.verdict import Verdict
from checker.portable import Parcel, pack
from checker.source.cuda_cells import CudaCell
from checker.worker.jobs import CallAnswer
from checker.worker.process import Worker
from checker.worker.programs import RunProgram, Typed, compile_only
from checker.worker.run import Run

Answer = Parcel | CudaCell


class Trial(NamedTuple):
    case: Case
    twin: Case  # the same case from another seed
    run: Run

    @property
    def printed(self) -> tuple[tuple[str, str], ...]:
        """For a verdict: the inputs and the output, if there is any."""
        output = self.run.stdout + self.run.stderr
        return ((describe(self.case), output),) if output.strip() else ()

    def failing(self, task: Task, cause: str, message: str) -> Verdict:
        return Verdict(task.id, "failed", cause, message, describe(self.case), run=self.run, printed=self.printed)


@dataclass(frozen=True)
class Trials:
    """One answer to one task, and the worker that runs it."""

    worker: Worker
    task: Task
    answer: Answer
    auditor: Auditor | None = None  # It also runs the solution, which an answer must not see or slow.
    is_replayed: bool = False  # If so, a case's run has the events of the auditor's replay.
    counts: bool = False  # for a rule that reads them, and has not said so
    _solution: list["Trials"] = field(default_factory=list)
    _runs: dict[object, Run] = field(default_factory=dict)  # A copy that `replace` makes shares them.

    def run(self, case: Case, frees_wait: bool = True) -> Run:
        run = self._once(case, frees_wait=frees_wait, logs_calls=bool(self.auditor))
        if not (self.auditor and self.is_replayed and run.has_returned):
            return run
        if (key := ("replay", id(run))) not in self._runs:
            self._runs[key] = self.auditor.replayed(run)
        return self._runs[key]

    def objection(self, case: Case, run: Run) -> str | None:
        """Of the first rule that a run with the right result breaks. It may raise `budgets.CountsNeeded`."""
        if rules.Need.SOLUTION in rules.needs_of(self.task.rules, case):
            run.solution_times = self._solution_times(case)
        asked = list(self.task.rules)
        if not (run.job and run.job.counts):
            run = budgets.guarded(run)
        elif self.task.result_from == "kernel":
            asked.append(budgets.uncounted_work)
        return next(filter(None, (rule(run, case) for rule in asked)), None)

    def times(self, case: Case) -> dict[str, float]:
        """For the trials of a solution."""
        if not (run := self._once(case)).has_returned:
            raise solutions.failure(self.task)
        return speed.times_of(run)

    def _solution_times(self, case: Case) -> dict[str, float]:
        if self.task.solution_times:
            return self.task.solution_times(*case.values())
        worker = self.auditor.worker if self.auditor else self.worker
        if not self._solution:
            self._solution.append(Trials(worker, self.task, solutions.answer_of(worker, self.task)))
        return self._solution[0].times(case)

    def experiment(self, case: Case, scramble: ByteState | None = None) -> Run:
        """It is not audited: an answer that means to mislead an experiment need not touch the emulator."""
        return self._once(case, scramble=scramble)

    def _once(self, case: Case, **fields: Any) -> Run:
        if (key := (self.worker, *map(id, case.values()), *fields.items())) not in self._runs:
            self._runs[key] = self._run(case, fields)
        return self._runs[key]

    def _run(self, case: Case, fields: dict[str, Any]) -> Run:
        worker, task, answer, inputs = self.worker, self.task, self.answer, tuple(case.values())
        needs = rules.needs_of(task.rules, case) | (rules.Need.COUNTS if self.counts else rules.Need.NOTHING)
        options: dict[str, Any] = {"is_check": True, **fields, **rules.job_fields(needs)}
        if isinstance(answer, Parcel):
            return worker.run(CallAnswer(answer, pack(task.harness, is_students=False), inputs, **options))
        if isinstance(task, CProgram):
            arguments, stdin = tuple(map(str, task.arguments(*inputs))), task.stdin(*inputs)
            done = worker.run(RunProgram((Typed.of(answer),), answer.options, arguments, stdin, **options))
            return replace(done, value=transcripts.result_lines(str(task.reference(*inputs)), done.stdout))
        assert isinstance(task, CFunction)
        done = worker.run(replace(c_functions.job(task, answer, case), **options))
        # A brace that the student left open would otherwise be blamed on the lines that we add.
        if not done.has_compiled and not (alone := worker.run(compile_only(answer))).has_compiled:
            return alone
        return c_functions.read_result(done, task.reference(*inputs))

    def difference(self, case: Case, run: Run) -> comparing.Difference | None:
        task, expected = self.task, self.task.reference(*case.values())
        if isinstance(task, CProgram):
            return transcripts.difference(str(expected), run.stdout, task.tolerance)
        return comparing.difference(expected, run.value, task.tolerance)
