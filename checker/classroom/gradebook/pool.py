"""Marks submissions in parallel. Each grader is a process of its own, so losing one loses only its submission."""

import json
import multiprocessing
import os
import signal
import threading
from collections.abc import Generator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from dataclasses import dataclass
from pathlib import Path

from checker.classroom.submission import marking, restoring
from checker.classroom.submission.assignment import Assignment
from checker.classroom.submission.marking import Marked
from checker.classroom.submission.reading import Written
from checker.worker import trees

# What nbgrader itself shows for a check that earned nothing.
_FAILED = {"output_type": "error", "ename": "CheckFailed", "evalue": "", "traceback": ["No points for this check."]}


@dataclass(frozen=True)
class Order:
    student: str
    folder: Path
    source: Path  # the instructor's notebook
    seed: str


@dataclass(frozen=True)
class Graded:
    marked: Marked
    answers: dict[str, str]
    notebook: str  # for Formgrader: the student's cells, with our verdicts as outputs


def _graded(assignment: Assignment, placed: Sequence[restoring.Placed], marked: Marked) -> Graded:
    notebook = restoring.as_notebook(assignment, placed)
    for it, cell in zip(placed, notebook["cells"], strict=True):
        if it.slot and (outcome := marked.outcomes.get(it.slot.id)):
            shown = {"text/plain": outcome.text, "text/html": outcome.html}
            cell["outputs"] = [{"output_type": "display_data", "metadata": {}, "data": shown}]
            if outcome.status != "passed":
                cell["outputs"].append(_FAILED)
    if remarks := marked.remarks:
        text = "\n".join(["**This submission needs a look.**\n", *(f"    {' '.join(it.split())}" for it in remarks)])
        notebook["cells"].insert(0, {"cell_type": "markdown", "id": "remarks", "metadata": {}, "source": text})
    return Graded(marked, restoring.attempted(placed), json.dumps(notebook, indent=1))


def _grade(order: Order) -> Graded:
    assignment = Assignment.load(order.source)
    return _graded(assignment, *marking.mark_folder(assignment, order.folder, order.seed, order.source.parent))


def _failed(order: Order, error: BaseException) -> Graded:
    assignment = Assignment.load(order.source)
    outcomes = dict.fromkeys(assignment.answers, marking.failure(error))
    return _graded(assignment, restoring.restore(assignment, Written("", ())), Marked(outcomes))


def _die_with_parent() -> None:
    def watch() -> None:
        parent = multiprocessing.parent_process()
        assert parent
        parent.join()
        trees.end(os.getpid())
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent decides what Ctrl+C means.
    threading.Thread(target=watch, daemon=True).start()


class _Grader:
    def __init__(self) -> None:
        self._executor = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), _die_with_parent)
        self._pid = self._executor.submit(os.getpid)

    def submit(self, order: Order) -> "Future[Graded]":
        return self._executor.submit(_grade, order)

    def close(self, is_busy: bool) -> None:
        if is_busy and not self._pid.exception():
            trees.end(self._pid.result())
        self._executor.shutdown(cancel_futures=True)


def grade_all(orders: Sequence[Order], jobs: int) -> Generator[tuple[Order, Graded], None, None]:
    """In the order in which they finish. Only `jobs` results are held at a time."""
    waiting = list(reversed(orders))
    idle = [_Grader() for _ in range(min(jobs, len(orders)))]
    running: dict[Future[Graded], tuple[Order, _Grader]] = {}

    def hand_out() -> None:
        while idle and waiting:
            order, grader = waiting.pop(), idle.pop()
            running[grader.submit(order)] = order, grader

    try:
        hand_out()
        while running:
            finished = next(iter(wait(running, return_when=FIRST_COMPLETED).done))
            order, grader = running.pop(finished)
            if error := finished.exception():
                grader.close(is_busy=False)
            idle.append(_Grader() if error else grader)
            hand_out()
            yield order, _failed(order, error) if error else finished.result()
    finally:
        for _, grader in running.values():
            grader.close(is_busy=True)
        for grader in idle:
            grader.close(is_busy=False)
