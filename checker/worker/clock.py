"""Measures the time that a job has had, which is not the time that has passed.

A job is charged for its work on a core, and for waiting of its own accord, as in `sleep` or a deadlock. It is not
charged while it is suspended or queues for a core or the disk, nor for a stretch in which nobody was watching it.
"""

import contextlib
import time
from collections.abc import Iterator

import psutil

from checker.worker import trees

_SAMPLE_SECONDS = 0.5


class Clock:
    def __init__(self, pid: int) -> None:
        self.charged = 0.0
        self.watched = 0.0  # the time that has passed, less any for which we were suspended ourselves
        self._pid, self._sampled = pid, time.monotonic()
        self._worked = 0.0
        with contextlib.suppress(psutil.Error):
            self._worked = _seconds_worked([psutil.Process(pid)])

    @contextlib.contextmanager
    def paused(self) -> Iterator[None]:
        """While the job should be waiting for us. Any work that it does meanwhile is charged all the same."""
        began = time.monotonic()
        yield
        now, work = time.monotonic(), self._new_work(trees.members(self._pid))
        self.charged += work
        # The next sample must not take the time of that work for waiting.
        self._sampled = min(now, self._sampled + now - began + work)

    def _new_work(self, processes: list[psutil.Process]) -> float:
        worked = _seconds_worked(processes)
        work = max(worked - self._worked, 0)
        # Only Linux still counts the work of a child that has ended.
        self._worked = max(worked, self._worked) if psutil.LINUX else worked
        return work

    def tick(self) -> bool:
        """Whether it was time for a sample."""
        now = time.monotonic()
        if now - self._sampled < _SAMPLE_SECONDS:
            return False
        # A longer gap means Ctrl-Z, or a laptop's closed lid.
        passed, self._sampled = min(now - self._sampled, 2 * _SAMPLE_SECONDS), now
        processes = trees.members(self._pid)
        work = self._new_work(processes)
        self.watched += passed
        self.charged += max(work, passed) if _is_waiting(processes, work) else work
        return True


def _seconds_worked(processes: list[psutil.Process]) -> float:
    seconds = 0.0
    for process in processes:
        with contextlib.suppress(psutil.Error):
            seconds += sum(process.cpu_times()[:4])
    return seconds


def _is_waiting(processes: list[psutil.Process], work: float) -> bool:
    try:
        if not psutil.LINUX:
            # Other systems call a sleeping process "running", so only doing no work at all shows that it waits.
            return not work and all(process.status() != psutil.STATUS_STOPPED for process in processes)
        threads = (psutil.Process(thread.id) for process in processes for thread in process.threads())
        return all(thread.status() in (psutil.STATUS_SLEEPING, psutil.STATUS_ZOMBIE) for thread in threads)
    except psutil.Error:  # One of them has just ended, so something is going on.
        return False
