"""Forks a grader's confined workers from a process that has already loaded the emulator. It is for Linux only.

Loading takes a third of a worker's time. The nursery runs no student's code and is told no secret, so each worker still
starts clean. It is itself spawned, and has one thread.
"""

import contextlib
import importlib
import json
import os
import select
import signal
import socket
import subprocess
import sys
import tempfile
import traceback
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import IO, Any, NoReturn

_KILLED = -9
_LONGEST_REQUEST = 1 << 20
_NEEDED_BY_ALL = ("landlock", "pyseccomp", "checker.worker.restricting", "checker.exercises")
_connection: socket.socket | None = None


class Forked:
    """As much of `subprocess.Popen` as a worker's caller uses. `news` gives the pid, and later the exit status."""

    def __init__(self, stdin: IO[bytes], stdout: IO[bytes], news: IO[bytes]) -> None:
        self.stdin, self.stdout, self._news = stdin, stdout, news
        self.pid = int(news.readline())
        self._status: int | None = None

    def poll(self) -> int | None:
        with contextlib.suppress(subprocess.TimeoutExpired):
            return self.wait(0)
        return None

    def wait(self, timeout: float | None = None) -> int:
        if self._status is None:
            if not select.select([self._news], [], [], timeout)[0]:
                raise subprocess.TimeoutExpired("a worker", timeout or 0)
            with self._news:
                self._status = int(self._news.readline() or _KILLED)
        return self._status


def start(command: Sequence[str], environment: Mapping[str, str]) -> None:
    """`command` runs `serve`. The nursery lasts as long as this process."""
    global _connection
    _connection, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
    with theirs:
        subprocess.Popen(command, stdin=theirs.fileno(), env=environment, cwd=os.sep, start_new_session=True)


def fork(folder: Path, backend: str, environment: Mapping[str, str], restrictions: str) -> Forked | None:
    """None if there is no nursery, or no longer."""
    if sys.platform != "linux" or not _connection:
        return None
    (orders, to_worker), (from_worker, messages), (from_keeper, news) = os.pipe(), os.pipe(), os.pipe()
    with contextlib.ExitStack() as ours:
        # `news` is not buffered, so that reading the pid leaves the status for `select` to see.
        ends = open(to_worker, "wb"), open(from_worker, "rb"), open(from_keeper, "rb", buffering=0)  # noqa: SIM115
        for end in ends:
            ours.enter_context(end)
        with contextlib.suppress(OSError):
            request = json.dumps([str(folder), backend, dict(environment), restrictions]).encode()
            socket.send_fds(_connection, [request], [orders, messages, news])
        for descriptor in (orders, messages, news):
            os.close(descriptor)
        with contextlib.suppress(ValueError):
            forked = Forked(*ends)
            ours.pop_all()
            return forked
    return None


def serve() -> None:
    if sys.platform != "linux":
        raise NotImplementedError
    for name in _NEEDED_BY_ALL:
        importlib.import_module(name)
    importlib.import_module("checker.worker.child").load("emulator")
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # Nobody waits for a keeper.
    requests = socket.socket(fileno=os.dup(0))
    while True:
        request, descriptors, _, _ = socket.recv_fds(requests, _LONGEST_REQUEST, 3)
        if not request:
            os._exit(0)
        if not os.fork():
            requests.close()
            _keep(json.loads(request), *descriptors)
        for descriptor in descriptors:
            os.close(descriptor)


def _keep(request: Any, orders: int, messages: int, news: int) -> NoReturn:
    """Only a parent can learn how a process ended, so each worker has one that passes it on."""
    if sys.platform != "linux":
        raise NotImplementedError
    try:
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
        os.close(0)
        if pid := os.fork():
            os.close(orders)
            os.close(messages)
            os.write(news, b"%d\n" % pid)
            os.write(news, b"%d\n" % os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]))
        else:
            os.close(news)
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
    if sys.platform != "linux":
        raise NotImplementedError
    os.setsid()
    for number, descriptor in enumerate((orders, messages)):
        os.dup2(descriptor, number)
        os.close(descriptor)
    os.chdir(folder)
    os.environ.update(environment)
    tempfile.tempdir, sys.argv[1:] = None, [folder, backend]
    importlib.import_module("checker.worker.restricting").apply(restrictions)
    importlib.import_module("checker.worker.child").main()
