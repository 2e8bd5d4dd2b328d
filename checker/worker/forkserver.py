"""Forks a grader's confined workers from a process that has already loaded the emulator. It is for Linux only.

Loading takes a third of a worker's time. The fork server runs no student's code and is told no secret, so each worker
still starts clean. It is itself spawned, and has one thread.
"""

import contextlib
import json
import os
import select
import socket
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import IO

from checker.worker import interpreter

_KILLED = -9
_connection: socket.socket | None = None


class Forked:
    """As much of `subprocess.Popen` as a worker's caller uses. `reports` gives the pid, and later the exit status."""

    def __init__(self, stdin: IO[bytes], stdout: IO[bytes], reports: IO[bytes]) -> None:
        self.stdin, self.stdout, self._reports = stdin, stdout, reports
        self.pid = int(reports.readline())
        self._status: int | None = None

    def poll(self) -> int | None:
        with contextlib.suppress(subprocess.TimeoutExpired):
            return self.wait(0)
        return None

    def wait(self, timeout: float | None = None) -> int:
        if self._status is None:
            if not select.select([self._reports], [], [], timeout)[0]:
                raise subprocess.TimeoutExpired("a worker", timeout or 0)
            with self._reports:
                self._status = int(self._reports.readline() or _KILLED)
        return self._status


def start(environment: Mapping[str, str]) -> None:
    """It lasts as long as this process. `environment` may hold nothing that confined workers must not see."""
    global _connection
    _connection, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
    command = interpreter.command("forkserver_main", "serve")
    variables = {**environment, **interpreter.ONE_BLAS_THREAD, **interpreter.SETTINGS}
    with theirs:
        subprocess.Popen(command, stdin=theirs.fileno(), env=variables, cwd=os.sep, start_new_session=True)


def fork(folder: Path, backend: str, environment: Mapping[str, str], restrictions: str) -> Forked | None:
    """None if there is no fork server, or no longer."""
    if sys.platform != "linux" or not _connection:
        return None
    (orders, to_worker), (from_worker, messages), (from_monitor, reports) = os.pipe(), os.pipe(), os.pipe()
    with contextlib.ExitStack() as ours:
        # `reports` is not buffered, so that reading the pid leaves the status for `select` to see.
        ends = open(to_worker, "wb"), open(from_worker, "rb"), open(from_monitor, "rb", buffering=0)  # noqa: SIM115
        for end in ends:
            ours.enter_context(end)
        with contextlib.suppress(OSError):
            request = json.dumps([str(folder), backend, dict(environment), restrictions]).encode()
            socket.send_fds(_connection, [request], [orders, messages, reports])
        for descriptor in (orders, messages, reports):
            os.close(descriptor)
        with contextlib.suppress(ValueError):
            forked = Forked(*ends)
            ours.pop_all()
            return forked
    return None
