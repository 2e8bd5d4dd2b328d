"""Marks submissions in parallel. Each grader is a process of its own, so losing one loses only its submission."""

import contextlib
import multiprocessing
import os
import shutil
import signal
import tempfile
import threading
from collections import Counter
from collections.abc import Generator, Sequence
from multiprocessing.connection import Connection, wait
from pathlib import Path

import psutil

from checker.classroom.gradebook.jobs import Graded, Grader, GradingJob
from checker.worker import spawning, trees

_MOST_TRIES = 2
_MOST_CLEARINGS = 20
_FOLDER_PREFIX = "pitfalls-grading-"


def _serve(grader: Grader, connection: Connection, folder: Path) -> None:
    def clear_up_after_parent() -> None:
        parent = multiprocessing.parent_process()
        assert parent
        parent.join()
        for _ in range(_MOST_CLEARINGS):  # Until the folder has gone, the other thread can start a new worker in it.
            trees.end(os.getpid())
            shutil.rmtree(folder, ignore_errors=True)
            if not folder.exists():
                break
        os._exit(1)

    # A terminal sends these to us too, but the parent decides what they mean. Ignoring them would pass to workers.
    for name in ("SIGINT", "SIGTERM", "SIGHUP"):
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), lambda *details: None)
    watcher = threading.Thread(target=clear_up_after_parent)
    watcher.start()
    os.environ.update(spawning.temporary_files_in(folder))
    tempfile.tempdir = str(folder)
    with contextlib.suppress(EOFError, OSError):
        while True:
            connection.send(grader.grade(connection.recv()))
    watcher.join()


class _GraderProcess:
    def __init__(self, grader: Grader, folder: Path) -> None:
        context = multiprocessing.get_context("spawn")
        self.connection, theirs = context.Pipe()
        self._process = context.Process(target=_serve, args=(grader, theirs, folder))
        self._process.start()
        theirs.close()

    def close(self) -> None:
        if self._process.pid and self._process.is_alive():
            trees.end(self._process.pid)
        self._process.join()
        self.connection.close()


def _new_folder() -> Path:
    """For every temporary file of a run. One that was killed outright could not remove its own, so we do."""
    for folder in Path(tempfile.gettempdir()).glob(f"{_FOLDER_PREFIX}*-*"):
        owner = folder.name.removeprefix(_FOLDER_PREFIX).partition("-")[0]
        if owner.isdecimal() and not psutil.pid_exists(int(owner)):
            shutil.rmtree(folder, ignore_errors=True)
    return Path(tempfile.mkdtemp(prefix=f"{_FOLDER_PREFIX}{os.getpid()}-"))


def grade_all(
    grader: Grader, jobs: Sequence[GradingJob], processes: int
) -> Generator[tuple[GradingJob, Graded], None, None]:
    """In the order in which they finish. Only one result for each process is held at a time."""
    waiting, folder = list(reversed(jobs)), _new_folder()
    idle: list[_GraderProcess] = []
    running: dict[_GraderProcess, GradingJob] = {}
    losses: Counter[str] = Counter()

    def hand_out() -> None:
        while waiting and len(running) < processes:
            running[process := idle.pop() if idle else _GraderProcess(grader, folder)] = waiting.pop()
            with contextlib.suppress(OSError):  # If it has died, waiting for its answer will show that.
                process.connection.send(running[process])

    try:
        hand_out()
        while running:
            ready = wait([process.connection for process in running])
            process = next(process for process in running if process.connection in ready)
            job, graded = running[process], None
            try:
                graded = process.connection.recv()
                idle.append(process)
            except (EOFError, OSError):
                process.close()
                losses[job.student] += 1
                if losses[job.student] < _MOST_TRIES:
                    waiting.append(job)
                else:
                    graded = grader.failed(job, "its process was killed each time")
            del running[process]
            hand_out()
            if graded:
                yield job, graded
    finally:
        for process in (*running, *idle):
            process.close()
        shutil.rmtree(folder, ignore_errors=True)
