"""A process together with all that it has started: how to find them, and the one way in which we end them."""

import contextlib
import ctypes
import os
import signal
import sys

import psutil


def members(pid: int) -> list[psutil.Process]:
    """The process first, then its descendants. Finding those takes a scan of all processes."""
    try:
        root = psutil.Process(pid)
        return [root, *root.children(recursive=True)]
    except psutil.Error:
        return []


def end(pid: int) -> None:
    """Kills the process and its descendants. Given our own pid, it spares only us."""
    if pid != os.getpid():
        with contextlib.suppress(psutil.Error):
            psutil.Process(pid).suspend()  # or it would replace each child that we end
    for process in reversed(members(pid)):
        if process.pid != os.getpid():
            with contextlib.suppress(psutil.Error):
                process.kill()
            end_group(process.pid)


def end_with(other: int) -> None:
    """Waits for another process to end, and then ends this one and its descendants."""
    with contextlib.suppress(psutil.Error):
        psutil.Process(other).wait()
    end(os.getpid())
    os._exit(1)


def end_group(leader: int) -> None:
    """Reaches what a process started even when it has died first and left them orphans, if it led their group."""
    if sys.platform != "win32":
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(leader, signal.SIGKILL)


def bind_descendants() -> None:
    """Windows has no groups to kill. There, all that this process starts from now on will end when it does."""
    if sys.platform == "win32":
        extended_limits, flags_word, kill_on_close, this_process = 9, 4, 0x2000, ctypes.c_void_p(-1)
        kernel, limits = ctypes.WinDLL("kernel32"), (ctypes.c_uint32 * 36)()
        kernel.CreateJobObjectW.restype = ctypes.c_void_p
        limits[flags_word] = kill_on_close
        job = ctypes.c_void_p(kernel.CreateJobObjectW(None, None))  # The system closes it as we end.
        kernel.SetInformationJobObject(job, extended_limits, limits, ctypes.sizeof(limits))
        kernel.AssignProcessToJobObject(job, this_process)


def end_marked(variable: str, value: str, since: float) -> None:
    """A process that has left both its tree and its group still carries the environment that it was given."""
    for process in psutil.process_iter():
        with contextlib.suppress(psutil.Error, OSError):
            # The system rounds the time at which a process began.
            if process.create_time() >= since - 5 and process.environ().get(variable) == value:
                process.kill()
