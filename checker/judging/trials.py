"""Runs an answer on one case and compares its result, for each way in which a task can be answered."""

from dataclasses import replace
from typing import Any

from checker.emulator.runtime.abi import ByteState
from checker.exercises.model import Case, CFunction, CProgram, Task
from checker.judging import c_functions, comparing, transcripts
from checker.portable import Parcel, pack
from checker.source.cuda_cells import CudaCell
from checker.worker.jobs import MOST_DETAILED_THREADS, CallAnswer
from checker.worker.process import Worker
from checker.worker.programs import RunProgram, Typed, compile_only
from checker.worker.run import Run

Answer = Parcel | CudaCell


def run(worker: Worker, task: Task, answer: Answer, case: Case, scramble: ByteState | None = None) -> Run:
    inputs = tuple(case.values())
    # A rule may read a launch's counts, and a launch that takes the quick way has none.
    options: dict[str, Any] = {
        "is_check": True,
        "scramble": scramble,
        "most_detailed_threads": None if task.rules else MOST_DETAILED_THREADS,
    }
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


def difference(task: Task, case: Case, done: Run) -> comparing.Difference | None:
    expected = task.reference(*case.values())
    if isinstance(task, CProgram):
        return transcripts.difference(str(expected), done.stdout, task.tolerance)
    return comparing.difference(expected, done.value, task.tolerance)
