"""The caller's side of a worker: starts it, watches each job's limits, and replaces it when it is spent."""

import contextlib
import errno
import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import IO, Any

import psutil

from checker import limits
from checker.emulator.events import Event, LaunchProgress, NotSupported
from checker.errors import UsageError
from checker.source.texts import Location
from checker.worker.clock import Clock
from checker.worker.confinement import LIMIT, Confinement
from checker.worker.jobs import Begun, Finished, Job, Whereabouts
from checker.worker.programs import Exited, NeedsCppLibrary, RunProgram
from checker.worker.progress import Progress
from checker.worker.run import Run, Stopped
from checker.worker.spawning import Process, Spawned, announce, limit_settings

_POLL_SECONDS = 0.02
# Waits are counted in polls, so that being suspended does not use them up.
_LAST_WORDS_POLLS = 100
_WHEREABOUTS_POLLS = 50
_STARTING_SECONDS = 120
# We give up on a machine that stretches a job's time by more than this.
_MOST_STRETCH = 50
_MOST_TRIES = 3
# The system sends these for what a process did itself. Any other signal was somebody's decision.
_FAULTS = ("SIGSEGV", "SIGBUS", "SIGILL", "SIGFPE", "SIGABRT", "SIGTRAP")
_SHORTAGES = tuple(f"[Errno {code}]" for code in (errno.ENOSPC, errno.EDQUOT, errno.ENOMEM, errno.ENFILE, errno.EIO))
_WINDOWS_ACCESS_VIOLATION = 0xC0000005
_DATA_MODULES = {
    "checker.emulator.compiler.trace_points",
    "checker.emulator.datatypes",
    "checker.emulator.events",
    "checker.emulator.recording.records",
    "checker.emulator.runtime.abi",
    "checker.portable",
    "checker.source.texts",
    "checker.worker.jobs",
    "checker.worker.programs",
}
_NUMPY_NAMES = {"dtype", "ndarray", "_reconstruct", "_frombuffer", "scalar"}


class Disturbed(UsageError):
    """The machine did not let a job run, so nothing is known about its code. No `Run` can be mistaken for this."""

    def __init__(self, cause: str) -> None:
        super().__init__(f"The code could not be run, which says nothing against it: {cause}. Try again.")
        self.cause = cause


class _DataOnly(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        if (module, name) == ("builtins", "getattr"):
            # The first releases of Python 3.11 pickle an enum's member this way. Nothing else may use it.
            return lambda enum, member: enum.__members__[member]
        if module in _DATA_MODULES or (module.partition(".")[0] == "numpy" and name in _NUMPY_NAMES):
            found = super().find_class(module, name)
            if module not in _DATA_MODULES or (isinstance(found, type) and found.__module__ == module):
                return found
        raise pickle.UnpicklingError(f"{module}.{name} is not data")


def _read_messages(channel: IO[bytes], messages: "queue.SimpleQueue[object]") -> None:
    with contextlib.suppress(Exception), channel:  # A dying worker may leave half a message.
        while True:
            messages.put(_DataOnly(channel).load())
    messages.put(None)


class Worker:
    """Kept warm between jobs."""

    def __init__(self, backend: str) -> None:
        self.backend, self.attached = backend, False
        # A grader gives each submission a folder and variables of its own.
        self.working_folder: Path | None = None
        self.environment: dict[str, str] = {}
        self.temporary_folder: Path | None = None  # for files that the caller and the worker both use
        self.confinement: Confinement | None = None
        self.shows_progress = True  # of a long launch
        self.announce: Callable[[str], None] = announce  # the progress of a one-time build
        self._spawned: Spawned | None = None
        # Of the latest job: whether the process got as far as taking it, and whether it then ended without a word.
        self._has_begun = self._has_died = self._needs_cpp_library = False

    def start(self) -> Spawned:
        if self._spawned and self._spawned.process.poll() is None:
            return self._spawned
        return self._adopt(Spawned(self.backend, self.environment, (), self.temporary_folder, self.confinement))

    def _adopt(self, spawned: Spawned) -> Spawned:
        self.close()
        self._spawned, self._outputs = spawned, spawned.outputs
        self._messages: queue.SimpleQueue[object] = queue.SimpleQueue()
        threading.Thread(target=_read_messages, args=(spawned.process.stdout, self._messages), daemon=True).start()
        return spawned

    def close(self) -> None:
        if self._spawned:
            self._spawned.end()
            self._spawned = None

    def run(self, job: Job) -> Run:
        """A run that was cut short from outside is made again. If that keeps happening, it raises `Disturbed`."""
        self.attached = False
        sudden_exits: list[int | str] = []
        for _ in range(_MOST_TRIES):
            run = self._see_through(self.start(), job)
            if self._needs_cpp_library:
                from checker.emulator.cuda_c import cpp_library  # A caller seldom needs the compiler.

                cpp_library.build(self.announce)
                run = self._see_through(self.start(), job)
            cause = self._disturbance(run)
            if not cause and self._has_died and run.exit not in (*_FAULTS, *sudden_exits):
                # Windows ends a process with a plain status, as `os._exit` does, so we believe one that repeats.
                cause = f"its process ended with status {run.exit}"
                sudden_exits.append(run.exit)
            if not cause:
                return run
            self.close()
        raise Disturbed(cause)

    def _disturbance(self, run: Run) -> str:
        """What ended the run, if the job's own code did not."""
        if not self._has_begun:
            return " ".join(["its process did not start.", run.ending, *run.stderr.splitlines()[-1:]]).rstrip(".")
        if self._has_died and isinstance(run.exit, str) and run.exit not in _FAULTS:
            return f"its process was killed from outside, by {run.exit}"
        if run.raised and run.raised.type == "KeyboardInterrupt":
            return "its process was interrupted from outside"
        if run.raised and run.raised.type == "OSError" and run.raised.message.startswith(_SHORTAGES):
            return f"the machine failed it ({run.raised.message})"
        return ""

    def attend(self, script: Spawned) -> Run:
        """Follows a script that has been started, showing its output as it comes, with no time limit."""
        self.attached = True
        return self._see_through(self._adopt(script), None)

    def _see_through(self, spawned: Spawned, job: Job | None) -> Run:
        process = spawned.process
        for output, terminal in zip(self._outputs, (sys.stdout, sys.stderr), strict=True):
            output.begin(terminal if self.attached else None)
        run = Run(self.backend, language="cuda-c" if isinstance(job, RunProgram) or spawned.runs_program else "pycuda")
        run.job = job
        try:
            if job:
                posted = self.working_folder or os.getcwd(), sys.path, limit_settings(), job
                (spawned.folder / "job").write_bytes(pickle.dumps(posted))
                if self.confinement:
                    self.confinement.share()
                self._order(process, b"run")
            self._progress = Progress(self.announce, self.attached and sys.stderr.isatty())
            is_reusable = self._follow(process, run)
            self._progress.clear()
            for output in self._outputs:
                output.catch_up()
            run.stopped = run.stopped or self._output_flood() or self._file_flood()
            run.stdout, run.stderr = (output.text for output in self._outputs)
        except BaseException:
            self.close()
            raise
        if run.stopped:
            run.exit, run.has_returned = "SIGKILL", False
            if self.attached:
                run.events.append(NotSupported(run.stopped.where, f"a program that passes {run.stopped.limit}"))
        if run.stopped or not is_reusable:
            self.close()
        if self.confinement and run.stopped and run.stopped.limit == LIMIT:
            self.confinement.clear()
        return run

    def _order(self, process: Process, order: bytes) -> None:
        with contextlib.suppress(OSError):
            if process.stdin:
                process.stdin.write(order + b"\n")
                process.stdin.flush()

    def _follow(self, process: Process, run: Run) -> bool:
        """Fills in the run as its messages arrive. Returns whether the process can take another job."""
        clock, checked = Clock(process.pid), time.monotonic()
        self._has_begun = self._has_died = self._needs_cpp_library = False
        while True:
            try:
                message = self._messages.get(timeout=_POLL_SECONDS)
            except queue.Empty:
                # A dead worker's messages may still be on their way; but something it started may hold the pipe open.
                message = False if process.poll() is None else next(self._arrivals(_LAST_WORDS_POLLS), None)
            if isinstance(message, LaunchProgress):
                if self.shows_progress:
                    self._progress.show(message)
            elif isinstance(message, Event):
                run.events.append(message)
            elif isinstance(message, Begun) and not self._has_begun:
                # Until now the time was not the answer's: a first start compiles the runtime, on a cold disk.
                clock, self._has_begun = Clock(process.pid), True
            elif isinstance(message, Finished):
                run.exit, run.value, run.raised = message.exit, message.value, message.raised
                run.has_returned = not (message.raised or message.is_spoilt)
                if isinstance(message, Exited):
                    run.exit, run.has_returned = _named(message.exit), message.exit == 0
                    run.has_compiled = message.has_compiled
                    self._needs_cpp_library = isinstance(message, NeedsCppLibrary)
                if self.attached:
                    process.wait()  # for the program's atexit functions and threads
                return not (message.is_spoilt or self.attached)
            elif message is None:
                run.exit, self._has_died = _exit_status(process), True
                return False
            if time.monotonic() - checked >= _POLL_SECONDS:
                checked = time.monotonic()
                run.stopped = self._passed_limit(process, clock)
                if run.stopped:
                    return False

    def _arrivals(self, polls: int) -> Iterator[object]:
        """The messages that come within so many polls."""
        for _ in range(polls):
            end = time.monotonic() + _POLL_SECONDS
            with contextlib.suppress(queue.Empty):
                while (left := end - time.monotonic()) > 0:
                    yield self._messages.get(timeout=left)

    def _output_flood(self) -> Stopped | None:
        is_flood = any(output.size > limits.OUTPUT.value << 10 for output in self._outputs)
        return Stopped("output-limit", str(limits.OUTPUT), None) if is_flood else None

    def _file_flood(self) -> Stopped | None:
        return Stopped("output-limit", LIMIT, None) if self.confinement and self.confinement.is_overfull() else None

    def _passed_limit(self, process: Process, clock: Clock) -> Stopped | None:
        for output in self._outputs:
            output.catch_up()
        if flood := self._output_flood():
            return replace(flood, where=None if self.attached else self._whereabouts(process))
        if self.attached:
            return None
        with contextlib.suppress(psutil.Error):
            if psutil.Process(process.pid).memory_info().rss > limits.HOST_MEMORY.value << 20:
                return Stopped("memory-limit", str(limits.HOST_MEMORY), self._whereabouts(process))
        if clock.tick() and (flood := self._file_flood()):
            return flood
        allowed = limits.CHECK_TIME.value if self._has_begun else _STARTING_SECONDS
        if clock.charged >= allowed:
            if not self._has_begun:
                raise Disturbed(f"its process did not start within {allowed} seconds")
            return Stopped("time-limit", str(limits.CHECK_TIME), self._whereabouts(process))
        if clock.watched > max(limits.CHECK_TIME.value * _MOST_STRETCH, allowed):
            raise Disturbed(f"the machine gave it only {clock.charged:.1f} of {clock.watched:.0f} seconds")
        return None

    def _whereabouts(self, process: Process) -> Location | None:
        self._order(process, b"where")
        replies = self._arrivals(_WHEREABOUTS_POLLS)
        return next((reply.where for reply in replies if isinstance(reply, Whereabouts)), None)


def _exit_status(process: Process) -> int | str:
    try:
        status = process.wait(timeout=5)
    except subprocess.TimeoutExpired:
        return "SIGKILL"
    return _named(status)


def _named(status: int) -> int | str:
    if status == _WINDOWS_ACCESS_VIOLATION:
        return "SIGSEGV"
    names = {-number: number.name for number in signal.Signals}
    return names.get(status, f"signal {-status}") if status < 0 else status
