"""Asynchronous copies to and from page-locked arrays, between being queued and being waited for.

The device does its work at once. But the host sees a download only when it waits, and must leave an upload's
array alone until then. Where the rules leave room, a copy ends early, so that a correct program is never blamed.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from checker.emulator.events import Array, Awaited, Event, Queued

# A GPU's queue drains too, and each entry here holds a copy of its data.
_MOST = 256


@dataclass(eq=False)
class HostCopy:
    queued: Queued
    array: Array
    data: Array | None  # what was sent, or is yet to arrive; None once the copy has ended
    behind: set[object]  # the streams and events that come after it. None among them stands for all
    was_disturbed: bool = False

    def end(self) -> None:
        if self.data is None:
            return
        if self.queued.is_upload:
            self.was_disturbed = self.array.tobytes() != self.data.tobytes()
        else:
            self.array[...] = self.data
        self.data = None


class InFlight:
    def __init__(self, record: Callable[[Event], None]) -> None:
        self._record = record
        self._copies: list[HostCopy] = []

    def add(self, copy: HostCopy) -> None:
        self._record(copy.queued)
        self._copies.append(copy)
        self._retire(self._copies[:-_MOST])

    def order(self, first: object, then: object) -> None:
        """Puts a stream or event behind another. None is the default stream, which is ordered with every stream."""
        for copy in self._copies:
            if first is None or first in copy.behind:
                copy.behind.add(then)

    def wait(self, waited_for: object = None) -> None:
        self._retire([copy for copy in self._copies if waited_for is None or copy.behind & {waited_for, None}])

    def end_overlapping(self, array: Array) -> None:
        """Before another copy uses the same host memory, which it must find as the earlier ones leave it."""
        self._retire([copy for copy in self._copies if np.may_share_memory(copy.array, array)])

    def end_by_chance(self) -> None:
        """For calls such as a free, which only happen to wait. It records nothing, so finalizers may call it."""
        for copy in self._copies:
            copy.end()

    def _retire(self, copies: list[HostCopy]) -> None:
        for copy in copies:
            copy.end()
            self._copies.remove(copy)
            self._record(Awaited(copy.queued.where, copy.queued.number, copy.was_disturbed))
