"""A warm worker's own process.

It reads a line of standard input for each job, finds the job in its folder, and writes its messages to what was its
standard output. The job's own output goes to files, which the caller watches.
"""

import builtins
import contextlib
import gc
import linecache
import os
import pickle
import shutil
import signal
import sys
import threading
from pathlib import Path
from typing import BinaryIO, NoReturn, cast

from checker import backend
from checker.emulator import device
from checker.emulator.compiler import build, native
from checker.emulator.compiler.program import Program
from checker.emulator.own_kernels import recipes
from checker.emulator.pycuda._install import forget_context
from checker.source.calls import is_students
from checker.source.loops import stuck_at
from checker.worker import trees
from checker.worker.executing import Executor, resume_collecting
from checker.worker.jobs import Job
from checker.worker.messages import CurrentLine, ProgramRequest, Started
from checker.worker.patches import Originals

# Collecting after every job would slow each check. Even an empty device counts 2 MiB.
_MOST_HELD_BYTES = 16 << 20


def serve(folder_name: str, backend_name: str) -> NoReturn:
    folder, orders = Path(folder_name), os.fdopen(os.dup(0), "rb")
    executor = Executor(os.fdopen(os.dup(1), "wb"), backend_name)
    for number, name, mode in ((0, os.devnull, "rb"), (1, folder / "stdout", "ab"), (2, folder / "stderr", "ab")):
        with open(name, mode) as file:
            os.dup2(file.fileno(), number)
    builtins.input = _refuse_input
    trees.bind_descendants()
    posted, answered = threading.Semaphore(0), threading.Semaphore(0)
    threading.Thread(target=_listen, args=(orders, posted, answered, executor, folder), daemon=True).start()
    load(backend_name)
    asking, pid = threading.Lock(), os.getpid()

    def ask_caller(origin: bytes) -> Program | None:
        if os.getpid() != pid:  # The job has forked, and nobody listens for this process.
            return None
        with asking:
            executor.send(ProgramRequest(origin))
            answered.acquire()
            return pickle.loads(reply) if (reply := (folder / "program").read_bytes()) else None

    recipes.delegate_to(ask_caller)
    held_bytes = 0
    while True:
        posted.acquire()
        executor.send(Started())
        job, caller_instruments = _posted_job(folder)
        build.delegate_to(ask_caller if caller_instruments else None)
        executor.run(job)
        _forget_student_modules()
        linecache.clearcache()
        if executor.is_emulated:
            held_bytes += device.current().memory.heap.high_water
        if held_bytes > _MOST_HELD_BYTES:
            # Cycles hold the devices of past jobs, whose memory would count against the next job's limit.
            held_bytes = 0
            device.switch_to(device.Device(executor.send))
            forget_context()
            gc.collect()


def load(backend_name: str) -> None:
    with contextlib.suppress(Exception):  # The first job meets the same error, and reports it.
        backend.activate(backend_name)
        if backend_name == "emulator":
            native.runtime()
    Originals()  # so that forked workers need not each take the snapshot
    resume_collecting()


def _listen(
    orders: BinaryIO, posted: threading.Semaphore, answered: threading.Semaphore, executor: Executor, folder: Path
) -> None:
    if sys.platform != "win32":
        signal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals())  # They are the job's.
    for order in orders:
        if order.strip() == b"run":
            posted.release()
        elif order.strip() == b"answered":
            answered.release()
        elif order.strip() == b"interrupt":
            if executor.is_emulated:
                device.current().is_interrupted = True
        elif executor.is_emulated and (program := device.current().program):
            executor.send(CurrentLine(program.current_line))
        else:
            executor.send(CurrentLine(stuck_at(sys._current_frames()[threading.main_thread().ident or 0])))
    # The caller has gone, perhaps killed by a restart of its notebook.
    try:
        shutil.rmtree(folder, ignore_errors=True)
        trees.end(os.getpid())
    finally:
        os._exit(0)


def _posted_job(folder: Path) -> tuple[Job, bool]:
    working_folder, path, environment, job, caller_instruments = pickle.loads((folder / "job").read_bytes())
    os.chdir(working_folder)
    os.environ.update(environment)
    sys.path += [entry for entry in path if entry not in sys.path]
    return cast(Job, job), caller_instruments


def _refuse_input(prompt: object = "") -> NoReturn:
    raise EOFError("input() was called, but nobody can type here")


def _forget_student_modules() -> None:
    """They may be edited before the next job, and their kernels belong to this job's device."""
    for name, module in list(sys.modules.items()):
        file = getattr(module, "__dict__", {}).get("__file__")
        if file and is_students(file) and Path(file).is_relative_to(Path.cwd()):
            del sys.modules[name]
