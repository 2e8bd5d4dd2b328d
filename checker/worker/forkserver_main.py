"""The fork server's own process. See forkserver.py."""

import importlib
import json
import os
import signal
import socket
import sys
import tempfile
import traceback
from typing import Any, NoReturn

from checker.worker import child, restricting

assert sys.platform == "linux"

_LONGEST_REQUEST = 1 << 20
_PRELOADED = (
    "landlock",
    "pyseccomp",
    "checker.exercises",
    "checker.worker.audits",
    "checker.emulator.audit.logging_device",
    "checker.emulator.audit.replay",
)


def serve() -> NoReturn:
    for name in _PRELOADED:
        importlib.import_module(name)
    child.load("emulator")
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # Nobody waits for a monitor.
    requests = socket.socket(fileno=os.dup(0))
    while True:
        request, descriptors, _, _ = socket.recv_fds(requests, _LONGEST_REQUEST, 3)
        if not request:
            os._exit(0)
        if not os.fork():
            requests.close()
            _monitor(json.loads(request), *descriptors)
        for descriptor in descriptors:
            os.close(descriptor)


def _monitor(request: Any, orders: int, messages: int, status: int) -> NoReturn:
    """Only a parent can learn how a process ended, so each worker has one that passes it on."""
    try:
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
        os.close(0)
        if pid := os.fork():
            os.close(orders)
            os.close(messages)
            os.write(status, b"%d\n" % pid)
            os.write(status, b"%d\n" % os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]))
        else:
            os.close(status)
            _become_worker(orders, messages, *request)
    except BrokenPipeError:
        pass  # The caller has gone.
    except BaseException:
        traceback.print_exc()
    finally:
        os._exit(1)


def _become_worker(
    orders: int, messages: int, folder: str, backend: str, environment: dict[str, str], restrictions: str
) -> None:
    os.setsid()
    for number, descriptor in enumerate((orders, messages)):
        os.dup2(descriptor, number)
        os.close(descriptor)
    os.chdir(folder)
    os.environ.update(environment)
    tempfile.tempdir = None
    restricting.apply(restrictions)
    child.serve(folder, backend)
