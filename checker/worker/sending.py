"""The worker's end of its messages. Each is a byte that says which memo it uses, and then a pickle.

A loop's events name the same few buffers, types and lines. So events share a pickler's memo, in which each of those is
sent once.
"""

import io
import os
import pickle
import sys
import threading
from time import monotonic  # A script is given a slower one, which is watched.
from typing import BinaryIO

from checker.emulator.events import ArgumentsPassed, Event, Launched, Synchronized

OWN_MEMO, SHARED_MEMO, NEW_SHARED_MEMO = b"o", b"s", b"n"
_MEMO_BYTES = 1 << 18  # The memo keeps alive all that it has seen.
# After so many events, routine ones are sent in batches. A sudden death can then lose the last batch.
_SENT_AT_ONCE, _BATCH_SECONDS = 500, 0.02


class Sender:
    def __init__(self, channel: BinaryIO) -> None:
        self._channel, self._lock = channel, threading.RLock()
        self._batch = io.BytesIO()
        self._pickler: pickle.Pickler | None = None
        self._count = self._memo_bytes = 0
        self._due, self._is_forked = 0.0, False
        if sys.platform != "win32":
            os.register_at_fork(after_in_child=self._leave_memo_to_parent)

    def _leave_memo_to_parent(self) -> None:
        self._batch, self._lock, self._is_forked = io.BytesIO(), threading.RLock(), True

    def send(self, message: object) -> None:
        with self._lock:
            if isinstance(message, Event) and not self._is_forked:
                self._add(message)
                if self._count > _SENT_AT_ONCE and _is_routine(message) and monotonic() < self._due:
                    return
            else:
                self._batch.write(OWN_MEMO + pickle.dumps(message))
            data, self._due = self._batch.getvalue(), monotonic() + _BATCH_SECONDS
            self._batch.truncate(self._batch.seek(0))
            self._channel.write(data)
            self._channel.flush()

    def _add(self, event: Event) -> None:
        start, pickler, self._pickler = self._batch.tell(), self._pickler, None
        try:
            if pickler and self._memo_bytes < _MEMO_BYTES:
                self._batch.write(SHARED_MEMO)
            else:
                self._batch.write(NEW_SHARED_MEMO)
                pickler, self._memo_bytes = pickle.Pickler(self._batch), 0
            pickler.dump(event)
        except BaseException:  # Ctrl-C. The memo now holds what the caller will never see.
            self._batch.truncate(self._batch.seek(start))
            raise
        self._pickler = pickler
        self._count += 1
        self._memo_bytes += self._batch.tell() - start

    def end_job(self) -> None:
        self._pickler, self._count = None, 0


def _is_routine(event: Event) -> bool:
    return isinstance(event, ArgumentsPassed | Synchronized) or (isinstance(event, Launched) and not event.faults)
