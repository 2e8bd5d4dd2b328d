"""Tells which bytes of Python's page-locked, managed and `np.empty` arrays are unset.

Python's stores are not seen. So such an array starts as a pattern, and each word that still holds it is unset.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import numpy as np

from checker.emulator.datatypes import DataType, round_up
from checker.emulator.events import Array, Buffer, Event, NotChecked, UnsetAvoided
from checker.emulator.memory import Allocation, Memory
from checker.emulator.runtime.abi import ByteState
from checker.source.texts import Location

# A huge float, of bytes that differ, so that no image's flat patch has it.
_PATTERN = bytes.fromhex("a7b5dcfe" * 2)
# Among so many random 4-byte words, one in 250,000 arrays has the pattern by chance. A larger one goes by 8 bytes.
_MOST_NARROW_BYTES = 1 << 16


def word_for(kind: DataType | None, size: int) -> bytes:
    """What must be found whole, in an array of that many bytes."""
    scalars = {(scalar.kind, scalar.size) for scalar in kind.scalars} if kind else set()
    return _PATTERN[: 4 if scalars == {("float", 4)} or size <= _MOST_NARROW_BYTES else 8]


def fill(data: Array, word: bytes) -> None:
    whole = data.size - data.size % len(word)
    data[:whole].view(f"u{len(word)}").fill(int.from_bytes(word, "little"))
    data[whole:] = tuple(word[: data.size - whole])


def matching_words(rows: Array, word: bytes) -> Array:
    """For each whole word, whether it is that one. Each row starts with a word."""
    whole = rows.shape[-1] - rows.shape[-1] % len(word)
    matches: Array = rows[..., :whole].view(f"u{len(word)}") == int.from_bytes(word, "little")
    return matches


def matching_bytes(rows: Array, word: bytes) -> Array | None:
    """For each byte, whether it lies in that word. None if none does."""
    if not (matches := matching_words(rows, word)).any():
        return None
    unset = np.zeros(rows.shape, bool)
    unset[..., : matches.shape[-1] * len(word)] = matches.repeat(len(word), axis=-1)
    return unset


def without_padding(unset: Array, kind: DataType | None, start: int = 0) -> Array | None:
    """Each row begins at that byte of an array. None if nothing is left."""
    if kind and kind.size and not (used := kind.used_bytes()).all():
        unset &= np.resize(np.roll(used, -start), unset.shape[-1])
    return unset if unset.any() else None


def unset_bytes(allocation: Allocation, start: int, end: int) -> Array | None:
    """For each byte of that range, or None if all are set. Padding is."""
    kind = allocation.buffer.type
    word = word_for(kind, allocation.buffer.size)
    first = start - start % len(word)
    unset = matching_bytes(allocation.data[first : round_up(end, len(word))], word)
    return None if unset is None else without_padding(unset[start - first : end - first], kind, start)


def never_set(name: str | None, unset: Array, size: int) -> str:
    """What was not checked of an array that ends its life with unset bytes."""
    count, subject = np.count_nonzero(unset), f"`{name}`" if name else "this array"
    return f"whether a library read the {count:,} of {size:,} bytes of {subject} that nothing ever set"


class UnsetArrays:
    def __init__(self, memory: Memory, record: Callable[[Event], None]) -> None:
        self._memory, self._record = memory, record
        self.followed: list[Allocation] = []  # those that may still have unset bytes
        self.has_sent_unset = False  # whether the latest copy took any unset bytes to the host, its own included
        # If the latest copy brought unset bytes to the host in one piece: from where, which, and how many were set.
        self.latest_download: tuple[Buffer, Array, int] | None = None
        self.fetched_counts: set[int] = set()  # lone integers that a kernel has made and the host has copied
        # Of copies into plain arrays that were set only up to some element: how many that makes, by buffer and line.
        self.set_lengths: dict[tuple[Buffer, Location | None], int] = {}

    def follow(self, allocation: Allocation) -> None:
        fill(allocation.data, _PATTERN)
        self.followed.append(allocation)

    @contextmanager
    def marked(self, arguments: bytes, reads_pointers: bool) -> Iterator[None]:
        """While a kernel runs, the arrays that it can reach have their true state. Then Python may store again."""
        words = (int.from_bytes(arguments[start : start + 8], "little") for start in range(0, len(arguments), 8))
        given, marked = set(map(self._memory.owner_of, words)), []
        for allocation in [one for one in self.followed if reads_pointers or one in given]:
            if (unset := unset_bytes(allocation, 0, allocation.buffer.size)) is None:
                self.followed.remove(allocation)
            else:
                np.putmask(allocation.state, unset, 0)
                marked.append(allocation.state)
        try:
            yield
        finally:
            for state in marked:
                np.maximum(state, ByteState.WRITTEN.value, out=state)

    def excuse_counted(self) -> None:
        """A script that fetches how many elements were written, as after a compaction, means to use only those."""
        for (buffer, where), length in self.set_lengths.items():
            if length in self.fetched_counts:
                self._record(UnsetAvoided(where, buffer))
                what = f"whether Python uses more than the first {length:,} elements, which are all that was written"
                self._record(NotChecked(where, what))
        self.set_lengths.clear()

    def forget(self, allocation: Allocation) -> None:
        """When an array's life ends."""
        self.followed.remove(allocation)
        buffer = allocation.buffer
        if (unset := unset_bytes(allocation, 0, buffer.size)) is not None:
            self._record(NotChecked(buffer.where, never_set(buffer.name, unset, buffer.size)))
