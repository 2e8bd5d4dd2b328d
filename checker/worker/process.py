"""The caller's side of a warm worker: starts it, watches each job's limits, and replaces it when it is spent."""

import contextlib
import os
import pickle
import queue
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import IO

import psutil

from checker import errors, limits
from checker.source.texts import Location
from checker.worker import channel, trees
from checker.worker.clock import Clock
from checker.worker.confinement import LIMIT, Confinement
from checker.worker.jobs import Job
from checker.worker.log import log
from checker.worker.messages import Built, CurrentLine, Finished, NeedsCppLibrary, ProgramRequest, Raised, Started
from checker.worker.programs import Announce, RunProgram
from checker.worker.progress import Progress, announce
from checker.worker.run import Run, Stopped
from checker.worker.spawning import Spawned

_POLL_SECONDS = 0.02
# Waits are counted in polls, so that being suspended does not use them up.
_LAST_MESSAGE_POLLS = 100
_CURRENT_LINE_POLLS = 50
_STARTING_SECONDS = 120
# We give up on a machine that stretches a job's time by more than this.
_MOST_STRETCH = 50
_MOST_TRIES = 3
# A job is not charged for these, so it must make any more itself.
_MOST_INSTRUMENT_REQUESTS, _MOST_OWN_KERNELS = 16, 128
# The system sends these for what a process did itself. Any other signal was somebody's decision.
_FAULTS = ("SIGSEGV", "SIGBUS", "SIGILL", "SIGFPE", "SIGABRT", "SIGTRAP")


class Disturbed(errors.UsageError):
    """The machine did not let a job run, so nothing is known about its code. No `Run` can be mistaken for this."""

    def __init__(self, cause: str) -> None:
        self.cause = cause.rstrip(".")
        super().__init__(f"The code could not be run, which says nothing against it: {self.cause}. Try again.")


class RunInterrupted(KeyboardInterrupt):
    """Carries what the run had produced by then."""

    def __init__(self, run: Run) -> None:
        self.run = run


class Worker:
    """Kept warm between jobs."""

    def __init__(self, backend: str) -> None:
        self.backend = backend
        # A grader gives each submission a folder and variables of its own.
        self.working_folder: Path | None = None
        self.environment: dict[str, str] = {}
        self.temporary_folder: Path | None = None  # for files that the caller and the worker both use
        self.confinement: Confinement | None = None
        self.shows_progress = True  # of a long launch
        self.announce: Announce = announce  # the progress of a one-time build
        self.instrument: Callable[[bytes], bytes] | None = None  # answers a `ProgramRequest` for an answer's kernels
        self._spawned: Spawned | None = None

    def start(self) -> Spawned:
        if not (self._spawned and self._spawned.process.poll() is None):
            self.close()
            limits.require_address_space()
            with _as_disturbance():
                self._spawned = Spawned(self.backend, self.environment, self.temporary_folder, self.confinement)
            self._messages: queue.SimpleQueue[object] = queue.SimpleQueue()
            threading.Thread(target=_enqueue, args=(self._spawned.process.stdout, self._messages), daemon=True).start()
        return self._spawned

    def close(self) -> None:
        if self._spawned:
            self._spawned.end()
            self._spawned = None

    def run(self, job: Job) -> Run:
        """A run that was cut short from outside is made again. If that keeps happening, it raises `Disturbed`."""
        sudden_exits: list[int | str] = []
        for _ in range(_MOST_TRIES):
            attempt = self._run_job(job)
            if isinstance(attempt.ending, NeedsCppLibrary):
                from checker.emulator.cuda_c import cpp_library  # A caller seldom needs the compiler.

                cpp_library.build(self.announce)
                attempt = self._run_job(job)
            run, cause = attempt.run, attempt.disturbance()
            if not cause and attempt.has_died and run.exit not in (*_FAULTS, *sudden_exits):
                # Windows ends a process with a plain status, as `os._exit` does, so we believe one that repeats.
                cause = f"its process ended with status {run.exit}"
                sudden_exits.append(run.exit)
            if not cause:
                return run
            log.info("the run does not count: %s", cause)
            self.close()
        raise Disturbed(cause)

    def _run_job(self, job: Job) -> "_Attempt":
        spawned = self.start()
        run = Run(self.backend, language="cuda-c" if isinstance(job, RunProgram) else "pycuda", job=job)
        attempt = _Attempt(spawned, self._messages, job, run, self.confinement, self.instrument)
        log.info("process %d gets a %s", spawned.process.pid, type(job).__name__)
        try:
            with _as_disturbance():
                posted = self.working_folder or os.getcwd(), sys.path, attempt.limits, job, bool(self.instrument)
                spawned.job.replace(pickle.dumps(posted))
            if self.confinement:
                self.confinement.share()
            attempt.follow(Progress(self.announce, is_on_terminal=False) if self.shows_progress else None)
        except BaseException:
            self.close()
            raise
        if run.stopped or not (attempt.ending and attempt.ending.is_reusable):
            self.close()
        if self.confinement and run.stopped and run.stopped.limit == LIMIT:
            self.confinement.clear()
        return attempt


class _Attempt:
    """One job in one process."""

    def __init__(
        self,
        spawned: Spawned,
        messages: "queue.SimpleQueue[object]",
        job: Job,
        run: Run,
        confinement: Confinement | None,
        instrument: Callable[[bytes], bytes] | None,
    ) -> None:
        self._reply, self._instrument = spawned.program, instrument
        self._instrument_requests = self._own_kernels = 0
        # An answer that has run in this process may have stayed, and could pass its work off as our start or build.
        self._may_stall, spawned.has_run = bool(confinement) and spawned.has_run, True
        self._uncharged, self._is_doubted = 0.0, False
        self._process, self._outputs, self._messages = spawned.process, spawned.outputs, messages
        self.run, self._confinement = run, confinement
        self.limits = limits.settings(job.follows_machine)
        # A notebook has to hold the output, however large the machine is.
        self._most_output = limits.OUTPUT.fixed
        self._seconds = job.seconds or limits.CHECK_TIME.value
        self._time_limit = f"the limit of {job.seconds:g} seconds" if job.seconds else str(limits.CHECK_TIME)
        self.has_started = self.has_died = False
        self._is_building = isinstance(job, RunProgram)
        self.ending: Finished | None = None

    def follow(self, progress: Progress | None) -> None:
        run = self.run
        self._order(b"run")
        try:
            stopped = self._receive(progress) or self._output_flood() or self._file_flood()
        except KeyboardInterrupt:
            self._interrupt()
            raise RunInterrupted(run) from None
        finally:
            run.set_output(*(output.read((self._most_output << 10) + 1) for output in self._outputs))
        if stopped:
            log.info("stopped at %s", stopped.limit)
            run.stop(stopped)

    def _interrupt(self) -> None:
        """Gives a launch that is under way a moment to report what it has found."""
        run, where = self.run, None
        self._order(b"where")
        self._order(b"interrupt")
        for message in self._arrivals(_CURRENT_LINE_POLLS):
            channel.receive(message, run, None)
            if isinstance(message, CurrentLine):
                where = message.where
            elif message is None or isinstance(message, Finished):
                break
        run.exit, run.raised, run.has_returned = "SIGINT", Raised("KeyboardInterrupt", "", where, ""), False

    def disturbance(self) -> str:
        """What ended the run, if the job's own code did not."""
        run = self.run
        if not self.has_started:
            return " ".join(["its process did not start.", run.ending, *run.stderr.splitlines()[-1:]])
        if run.exit == "SIGINT" or (self.has_died and isinstance(run.exit, str) and run.exit not in _FAULTS):
            return f"its process was killed from outside, by {run.exit}"
        if self._is_doubted:
            return "it needed its time for starting, in a process that had run other code"
        return self.ending.machine_failure if self.ending else ""

    def _order(self, order: bytes) -> None:
        with contextlib.suppress(OSError):
            if self._process.stdin:
                self._process.stdin.write(order + b"\n")
                self._process.stdin.flush()

    def _receive(self, progress: Progress | None) -> Stopped | None:
        """Fills in the run until it ends, or passes a limit."""
        process = self._process
        clock, checked = Clock(process.pid), time.monotonic()
        while True:
            try:
                message = self._messages.get(timeout=_POLL_SECONDS)
            except queue.Empty:
                # A dead worker's messages may still be on their way; but something it started may hold the pipe open.
                message = False if process.poll() is None else next(self._arrivals(_LAST_MESSAGE_POLLS), None)
            channel.receive(message, self.run, progress)
            if isinstance(message, Started) and not self.has_started:
                # Until now the time was not the answer's: a first start compiles the runtime, on a cold disk.
                clock, self.has_started = self._restarted(clock), True
            elif isinstance(message, Built) and self._is_building:
                # Much of a build is our own code: the headers, the libraries' templates, and the checks.
                clock, self._is_building = self._restarted(clock), False
            elif isinstance(message, ProgramRequest):
                with clock.paused(), _as_disturbance():
                    self._reply.replace(self._program(message.origin))
                self._order(b"answered")
                checked = 0  # The job may have worked on.
            elif isinstance(message, Finished):
                self.ending = message
                is_late = self._uncharged + clock.charged >= self._seconds
                self._is_doubted = self._may_stall and is_late
                return None
            elif message is None:
                self.run.exit, self.has_died = "SIGKILL", True
                with contextlib.suppress(subprocess.TimeoutExpired):
                    self.run.exit = channel.exit_status(process.wait(timeout=5))
                log.info("process %d died with status %s", process.pid, self.run.exit)
                return None
            if time.monotonic() - checked >= _POLL_SECONDS:
                checked = time.monotonic()
                if stopped := self._passed_limit(clock):
                    return stopped

    def _restarted(self, clock: Clock) -> Clock:
        self._uncharged += clock.charged
        return Clock(self._process.pid)

    def _program(self, origin: bytes) -> bytes:
        """Pickled, or nothing if the job must make it itself."""
        from checker.emulator.own_kernels import recipes  # A caller seldom needs the compiler.

        # An answer may have sent anything. If its words make no kernel, it meets that error when it tries them itself.
        with contextlib.suppress(errors.Unsupported, LookupError, TypeError, ValueError):
            if recipe := recipes.Recipe.of(origin):
                self._own_kernels += 1
                return pickle.dumps(recipes.compiled(recipe)) if self._own_kernels <= _MOST_OWN_KERNELS else b""
        self._instrument_requests += 1
        is_served = self._instrument_requests <= _MOST_INSTRUMENT_REQUESTS
        return self._instrument(origin) if self._instrument and is_served else b""

    def _arrivals(self, polls: int) -> Iterator[object]:
        """The messages that come within so many polls."""
        for _ in range(polls):
            end = time.monotonic() + _POLL_SECONDS
            with contextlib.suppress(queue.Empty):
                while (left := end - time.monotonic()) > 0:
                    yield self._messages.get(timeout=left)

    def _output_flood(self) -> Stopped | None:
        is_flood = any(output.unread > self._most_output << 10 for output in self._outputs)
        return Stopped("output-limit", limits.OUTPUT.describe(self._most_output), None) if is_flood else None

    def _file_flood(self) -> Stopped | None:
        return Stopped("output-limit", LIMIT, None) if self._confinement and self._confinement.is_overfull() else None

    def _passed_limit(self, clock: Clock) -> Stopped | None:
        if flood := self._output_flood():
            return replace(flood, where=self._current_line())
        most_memory = int(self.limits[limits.HOST_MEMORY.variable])
        is_sample = clock.tick()
        with contextlib.suppress(psutil.Error):
            # What it has started, such as a build's compilers, takes longer to find.
            processes = trees.members(self._process.pid) if is_sample else [psutil.Process(self._process.pid)]
            if any(process.memory_info().rss > most_memory << 20 for process in processes):
                return Stopped("memory-limit", limits.HOST_MEMORY.describe(most_memory), self._current_line())
        if is_sample and (flood := self._file_flood()):
            return flood
        allowed, limit = self._seconds, self._time_limit
        if not self.has_started:
            allowed = _STARTING_SECONDS
        elif self._is_building:
            allowed = limits.build_seconds()
            limit = f"the limit of {allowed:g} seconds for a build (set {limits.COMPILE_TIME.variable} to change it)"
        if clock.charged >= allowed:
            if not self.has_started:
                raise Disturbed(f"its process did not start within {allowed} seconds")
            return Stopped("time-limit", limit, self._current_line())
        if clock.watched > max(self._seconds * _MOST_STRETCH, allowed):
            raise Disturbed(f"the machine gave it only {clock.charged:.1f} of {clock.watched:.0f} seconds")
        return None

    def _current_line(self) -> Location | None:
        self._order(b"where")
        replies = self._arrivals(_CURRENT_LINE_POLLS)
        return next((reply.where for reply in replies if isinstance(reply, CurrentLine)), None)


def _enqueue(pipe: IO[bytes], messages: "queue.SimpleQueue[object]") -> None:
    for message in channel.read(pipe):
        messages.put(message)
    messages.put(None)


@contextlib.contextmanager
def _as_disturbance() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise Disturbed(errors.machine_failure(error) or str(error)) from None
