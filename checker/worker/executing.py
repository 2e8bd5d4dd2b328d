"""Runs one job in this process, which is a worker, and sends its events and its ending to the caller."""

import contextlib
import ctypes
import gc
import importlib
import os
import signal
import sys
import traceback
from collections.abc import Callable
from typing import BinaryIO

from checker import backend, errors
from checker.emulator import device, faults
from checker.emulator.events import HostSegfault
from checker.source.calls import current_call, is_students
from checker.source.texts import locate
from checker.worker.jobs import Job
from checker.worker.messages import Built, Finished, LoggedCalls, Raised
from checker.worker.programs import Announce, RunProgram
from checker.worker.sending import Sender

_LONGEST_MESSAGE = 4000


class Executor:
    def __init__(self, channel: BinaryIO, backend_name: str, announce: Announce | None = None) -> None:
        """See `RunProgram.run` for `announce`."""
        self.backend_name, self.is_emulated = backend_name, backend_name == "emulator"
        self._sender, self._announce, self._pid = Sender(channel), announce, os.getpid()
        self.send = self._sender.send
        self._end_log: Callable[[], None] | None = None
        if self.is_emulated:
            faults.watch(self._report_fault)

    def _report_fault(self, fault: faults.Fault) -> bool:
        current = device.current()
        current.release_collected()
        if current.program:
            current.program.report_fault(fault.address)
        else:
            self.send(HostSegfault(current_call().where, current.memory.describe(fault.address)))
        return False

    def run(self, job: Job) -> None:
        try:
            ending = self._run(job)
        except SystemExit as request:
            if isinstance(request.code, int | None):
                ending = Finished((request.code or 0) & 0xFF, is_reusable=False)
            else:
                print(request.code, file=sys.stderr)
                ending = Finished(1, is_reusable=False)
        except BaseException as error:
            ending = self._failed(job, error)
        if os.getpid() != self._pid:  # The script forked, and this is its child.
            sys.exit(ending.raised.traceback if ending.raised else ending.exit)
        sys.stdout, sys.stderr = sys.__stdout__, sys.__stderr__
        if not self.is_emulated:
            if sys.platform != "win32":
                ctypes.CDLL(None).fflush(None)  # The driver prints through C's own buffer.
        elif not ending.machine_failure:
            with contextlib.suppress(BrokenPipeError):  # Whoever read its output has had enough.
                device.current().end_job()
            if (clock := device.current().clock) and clock.profiler:
                self.send(clock.profiler.profile(clock.device_seconds))
        if self._end_log:
            self._end_log()
        self._sender.end_job()
        self.send(ending)

    def _failed(self, job: Job, error: BaseException) -> Finished:
        is_program = isinstance(job, RunProgram)
        if isinstance(error, KeyboardInterrupt):
            return Finished(-signal.SIGINT, raised=None if is_program else _describe(error), is_reusable=False)
        # A C program's own failures are no exceptions, so there any that the system raises is ours.
        failure = errors.describe(error) if is_program and isinstance(error, OSError) else errors.machine_failure(error)
        if failure:
            return Finished(1, is_reusable=False, machine_failure=failure)
        if self.is_emulated and not (is_program or job.is_check):  # A check's verdict explains its own exceptions.
            from checker.emulator.pycuda import _uncaught

            _uncaught.record(error)
        return Finished(1, raised=_describe(error), is_reusable=self.is_emulated and not device.current().program)

    def _new_device(self, job: Job) -> device.Device:
        settings = self.send, job.detailed or bool(job.steps), job.scramble
        if not job.logs_calls:
            self._end_log = None
            return device.Device(*settings)
        from checker.emulator.audit.logging_device import LoggingDevice

        logging = LoggingDevice(lambda data: self.send(LoggedCalls(data)), *settings)
        self._end_log = logging.end_log
        return logging

    def _run(self, job: Job) -> Finished:
        recording: contextlib.AbstractContextManager[None] = contextlib.nullcontext()
        watching = recording
        if self.is_emulated:
            fresh = device.switch_to(self._new_device(job))
            fresh.is_checking = job.is_check
            fresh.frees_wait, fresh.runs_kernels = job.frees_wait, job.runs_kernels
            fresh.slows_clocks, fresh.counts = job.slows_clocks, job.counts
            if job.profiles:
                fresh.start_clock(profiles=True)
            fresh.most_detailed_threads = None if job.steps else job.most_detailed_threads
            if job.steps:
                from checker.emulator.recording.recorder import Recorder
                from checker.worker.following import following

                recording = following(Recorder(fresh, job.steps))
        if isinstance(job, RunProgram):
            resume_collecting()
            return job.run(self.is_emulated, self._announce, lambda: self.send(Built()))
        backend.activate(self.backend_name)
        if self.is_emulated:
            from checker.emulator.pycuda import _clocks, _empty_arrays, _install
            from checker.source.loops import counted_loop

            _install.forget_context()
            _clocks.watch()
            watching = _empty_arrays.watching()
            device.current().counted_loop = counted_loop
        context = importlib.import_module("pycuda.autoinit").context if job.needs_context else None
        resume_collecting()
        with watching, recording:
            value = job.perform()
        if context and not self.is_emulated:
            context.synchronize()  # A late error belongs to this job, not to the next.
        return Finished(0, value, has_returned=True)


def resume_collecting() -> None:
    """The garbage collector is off while a worker loads, and need never search what was loaded."""
    if not gc.isenabled():
        gc.freeze()
        gc.enable()


def _describe(error: BaseException) -> Raised:
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if is_students(frame.filename)]
    places = [locate(frame.filename, frame.lineno or 0) for frame in frames]
    if isinstance(error, SyntaxError) and error.filename and error.lineno:
        places.append(locate(error.filename, error.lineno))
    message = str(error)[:_LONGEST_MESSAGE]
    lines = [f"  {place}\n    {place.text}" for place in places[-8:]]
    text = "\n".join(["Traceback (most recent call last):", *lines, f"{type(error).__name__}: {message}"])
    return Raised(type(error).__name__, message, places[-1] if places else None, text)
