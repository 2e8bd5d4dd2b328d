"""The process of a worker that runs one program on its caller's standard streams. See attached.py."""

import base64
import ctypes
import importlib
import io
import os
import pickle
import signal
import sys
import threading
from typing import NoReturn

import llvmlite

from checker.worker.executing import Executor
from checker.worker.jobs import Job
from checker.worker.programs import RunProgram
from checker.worker.progress import announce

_PR_SET_PDEATHSIG = 1


def main(order: str) -> NoReturn:
    """For a process that was spawned, not forked."""
    job, backend_name, caller, channel = pickle.loads(base64.b64decode(order))
    if sys.platform == "win32":
        import msvcrt

        channel = msvcrt.open_osfhandle(channel, os.O_WRONLY)
    os.set_inheritable(channel, False)
    run(job, backend_name, caller, channel)


def run(job: Job, backend_name: str, caller: int, channel: int) -> NoReturn:
    _die_with(caller)
    sys.stdout = sys.__stdout__ = _unbuffered(1, "surrogateescape")  # type: ignore[misc]
    sys.stderr = sys.__stderr__ = _unbuffered(2, "backslashreplace")  # type: ignore[misc]
    executor = Executor(os.fdopen(channel, "wb"), backend_name, announce)
    if isinstance(job, RunProgram):
        if sys.platform != "win32":
            signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # Python ignores it, and `| head` would never end.
            for number in (signal.SIGTERM, signal.SIGHUP):
                if signal.getsignal(number) == signal.SIG_DFL:  # A build then removes its folder.
                    signal.signal(number, signal.default_int_handler)
        if executor.is_emulated:  # It loads sooner before the garbage collector is back.
            _start_loading_llvm()
            importlib.import_module("checker.emulator.cuda_c.running")
        executor.run(job)
        os._exit(0)
    if executor.is_emulated:
        from checker.worker import other_libraries

        other_libraries.watch()
    executor.run(job)
    sys.exit(0)  # Python then calls the script's `atexit` functions, and closes its files.


def _start_loading_llvm() -> None:
    """On another core, while this one imports. `ctypes.CDLL` would hold Python's lock meanwhile."""
    if sys.platform == "linux":
        path = os.path.join(*llvmlite.__path__, "binding", "libllvmlite.so")
        threading.Thread(target=ctypes.CDLL(None).dlopen, args=(os.fsencode(path), os.RTLD_NOW)).start()


def _unbuffered(descriptor: int, errors: str) -> io.TextIOWrapper:
    """So that a crash loses nothing, and a kernel's output stands in its place."""
    return io.TextIOWrapper(open(descriptor, "wb", 0, closefd=False), "utf-8", errors, write_through=True)


def _die_with(caller: int) -> None:
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
        if os.getppid() != caller:
            os._exit(1)
    else:
        from checker.worker import trees

        threading.Thread(target=trees.end_with, args=(caller,), daemon=True).start()
