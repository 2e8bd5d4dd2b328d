"""The worker process itself.

It reads a line of standard input for each job, finds the job in its folder, and writes events and the
ending to what was its standard output. The job's own output goes to files, which the parent watches.
A script named on its command line is its only job.
"""

import builtins
import contextlib
import ctypes
import gc
import importlib
import json
import linecache
import os
import pickle
import queue
import shutil
import sys
import threading
import traceback
from pathlib import Path
from typing import Any, BinaryIO, NoReturn, cast

from checker import backend
from checker.emulator import device, faults
from checker.emulator.events import HostSegfault
from checker.emulator.pycuda._install import forget_context
from checker.emulator.recording.recorder import Recorder
from checker.emulator.recording.records import Request
from checker.source.calls import current_call, is_students
from checker.source.loops import stuck_at
from checker.source.texts import locate
from checker.worker import other_libraries
from checker.worker.following import following
from checker.worker.jobs import Begun, Finished, Job, Raised, RunScript, Whereabouts
from checker.worker.programs import RunProgram, running_program
from checker.worker.spawning import C_SUFFIXES, announce

_LONGEST_MESSAGE = 4000
# Collecting after every job would slow each check. Even an empty device counts 2 MiB.
_MOST_HELD_BYTES = 16 << 20


class Child:
    def __init__(self, folder: Path, backend_name: str) -> None:
        self.folder, self.backend_name = folder, backend_name
        self.is_emulated = backend_name == "emulator"
        self._channel = os.fdopen(os.dup(1), "wb")
        self._sending = threading.RLock()
        self._held_bytes, self._may_build = 0, False
        for number, name in ((1, "stdout"), (2, "stderr")):
            with open(folder / name, "ab") as file:
                os.dup2(file.fileno(), number)
        if self.is_emulated:
            faults.watch(self._report_fault)

    def send(self, message: object) -> None:
        data = pickle.dumps(message)
        with self._sending:
            self._channel.write(data)
            self._channel.flush()

    def _report_fault(self, fault: faults.Fault) -> bool:
        device.current().release_collected()
        if program := running_program():
            program.report_fault(fault.address)
        else:
            self.send(HostSegfault(current_call().where, device.current().memory.describe(fault.address)))
        return False

    def serve(self) -> NoReturn:
        requests: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        orders = os.fdopen(os.dup(0), "rb")
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        builtins.input = _refuse_input
        threading.Thread(target=self._listen, args=(orders, requests), daemon=True).start()
        load(self.backend_name)
        while True:
            requests.get()
            self.send(Begun())
            self.run_job(self._posted_job())
            _forget_student_modules()
            linecache.clearcache()
            if self.is_emulated:
                self._release_devices()

    def run_only(
        self, files: list[str], options: list[str], arguments: list[str], detailed: bool, steps: dict[str, Any] | None
    ) -> None:
        request = None if steps is None else Request(**steps)
        if Path(files[0]).suffix.lower() in C_SUFFIXES:
            self._may_build = True
            self.run_job(
                RunProgram(tuple(map(Path, files)), tuple(options), tuple(arguments), detailed=detailed, steps=request)
            )
        else:
            load(self.backend_name)
            if self.is_emulated:
                other_libraries.watch()
            self.run_job(
                RunScript(
                    files[0], tuple(arguments), is_last_job=True, detailed=detailed, needs_context=False, steps=request
                )
            )

    def _release_devices(self) -> None:
        """Cycles hold the devices of past jobs, whose memory would count against the next job's limit."""
        self._held_bytes += device.current().memory.heap.high_water
        if self._held_bytes > _MOST_HELD_BYTES:
            self._held_bytes = 0
            device.switch_to(device.Device(self.send))
            forget_context()
            gc.collect()

    def _listen(self, orders: BinaryIO, requests: "queue.SimpleQueue[bytes]") -> None:
        for order in orders:
            if order.strip() == b"run":
                requests.put(order)
                continue
            program, frame = running_program(), sys._current_frames()[threading.main_thread().ident or 0]
            self.send(Whereabouts(program.whereabouts if program else stuck_at(frame)))
        # The parent has gone, perhaps killed by a restart of its notebook.
        shutil.rmtree(self.folder, ignore_errors=True)
        os._exit(0)

    def _posted_job(self) -> Job:
        working_folder, path, environment, job = pickle.loads((self.folder / "job").read_bytes())
        os.chdir(working_folder)
        os.environ.update(environment)
        sys.path += [entry for entry in path if entry not in sys.path]
        return cast(Job, job)

    def run_job(self, job: Job) -> None:
        try:
            ending = self._run_program(job) if isinstance(job, RunProgram) else Finished(0, self._perform(job))
        except SystemExit as request:
            if not isinstance(request.code, int | None):
                print(request.code, file=sys.stderr)
            ending = Finished(request.code or 0 if isinstance(request.code, int | None) else 1, is_spoilt=True)
        except BaseException as error:
            ending = Finished(
                1, raised=_describe(error), is_spoilt=not self.is_emulated or running_program() is not None
            )
        sys.stdout, sys.stderr = sys.__stdout__, sys.__stderr__
        if self.is_emulated:
            device.current().wait()
        elif sys.platform != "win32":
            ctypes.CDLL(None).fflush(None)  # The driver prints through C's own buffer.
        self.send(ending)

    def _switch_device(self, job: Job) -> Recorder | None:
        fresh = device.switch_to(device.Device(self.send, job.detailed or bool(job.steps), job.scramble))
        fresh.is_checking = job.is_check
        fresh.most_detailed_threads = None if job.steps else job.most_detailed_threads
        return Recorder(fresh, job.steps) if job.steps else None

    def _run_program(self, job: RunProgram) -> Finished:
        if self.is_emulated:
            self._switch_device(job)
        return job.run(self.is_emulated, announce if self._may_build else None)

    def _perform(self, job: Job) -> object:
        backend.activate(self.backend_name)
        recorder = None
        if self.is_emulated:
            recorder = self._switch_device(job)
            forget_context()
        context = importlib.import_module("pycuda.autoinit").context if job.needs_context else None
        with following(recorder) if recorder else contextlib.nullcontext():
            value = job.perform()
        if context and not self.is_emulated:
            context.synchronize()  # A late error belongs to this job, not to the next.
        return value


def load(backend_name: str) -> None:
    with contextlib.suppress(Exception):  # The first job meets the same error, and reports it.
        backend.activate(backend_name)
        if backend_name == "emulator":
            importlib.import_module("checker.emulator.compiler.native").runtime()
    # The collector has been off, and need never search what is loaded so far, not even on the way out.
    gc.freeze()
    gc.enable()


def _refuse_input(prompt: object = "") -> NoReturn:
    raise EOFError("input() was called, but nobody can type here")


def _forget_student_modules() -> None:
    """They may be edited before the next job, and their kernels belong to this job's device."""
    for name, module in list(sys.modules.items()):
        file = getattr(module, "__dict__", {}).get("__file__")
        if file and is_students(file) and Path(file).is_relative_to(Path.cwd()):
            del sys.modules[name]


def _describe(error: BaseException) -> Raised:
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if is_students(frame.filename)]
    places = [locate(frame.filename, frame.lineno or 0) for frame in frames]
    if isinstance(error, SyntaxError) and error.filename and error.lineno:
        places.append(locate(error.filename, error.lineno))
    message = str(error)[:_LONGEST_MESSAGE]
    lines = [f"  {place}\n    {place.text}" for place in places[-8:]]
    text = "\n".join(["Traceback (most recent call last):", *lines, f"{type(error).__name__}: {message}"])
    return Raised(type(error).__name__, message, places[-1] if places else None, text)


def main() -> None:
    folder, backend_name, *script = sys.argv[1:]
    child = Child(Path(folder), backend_name)
    if script:
        child.run_only(**json.loads(script[0]))
    else:
        child.serve()
