"""Carries what is unset between Python's arrays and the device."""

import functools
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from checker.emulator import device
from checker.emulator.driver import HostSide
from checker.emulator.events import Array, Buffer, NotChecked, UnsetAvoided, UnsetOrigin
from checker.emulator.pycuda import _empty_arrays
from checker.emulator.pycuda._empty_arrays import Pattern
from checker.emulator.pycuda._followed_array import Followed, Tracker, Unwatched, plain
from checker.emulator.unset_arrays import matching_words
from checker.source.calls import current_line
from checker.source.texts import Location

_WORD = 4


def as_source(side: HostSide, owner: object) -> HostSide:
    """Of a copy. `owner` has the bytes. The driver itself sees to memory that the device can reach."""
    _empty_arrays.remark_on_constructors()
    if not _empty_arrays.origins or device.current().memory.seen_by_device(side.rows.ctypes.data):
        return side
    if isinstance(owner, Unwatched) and isinstance(pattern := owner.tracker, Pattern):
        pattern.is_explained = True
        if owner.nbytes < _WORD and owner.tobytes() == pattern.word[: owner.nbytes]:
            what = f"whether this array is set before a kernel reads it, as it has fewer than {_WORD} bytes"
            device.current().record(NotChecked(pattern.origin.where, what))
        return replace(side, unset=(pattern.word, replace(pattern.origin, name=side.name)))
    for word, lines in _words_in(side.array.dtype).items():
        if _holds_twice(side.rows, word):
            return replace(side, unset=(word, UnsetOrigin(side.name, next(iter(lines)) if len(lines) == 1 else None)))
    return side


def as_destination(side: HostSide, array: object) -> HostSide:
    pattern = array.tracker if isinstance(array, Unwatched) else None
    return replace(side, unset=(pattern.word, pattern.origin)) if isinstance(pattern, Pattern) else side


def _words_in(dtype: np.dtype[Any]) -> dict[bytes, set[Location | None]]:
    """What numpy makes of each pattern where it gives a plain array of this type, and the lines that have it."""
    words: dict[bytes, set[Location | None]] = {}
    for (made, word), lines in _empty_arrays.origins.items():
        if converted := word if made == dtype else _converted(word, made, dtype):
            words.setdefault(converted, set()).update(lines)
    return words


@functools.lru_cache(maxsize=256)
def _converted(word: bytes, made: np.dtype[Any], dtype: np.dtype[Any]) -> bytes | None:
    """None if it does not fit, since it would then become an ordinary value."""
    if not all(one.kind in "iuf" and one.itemsize in (4, 8) for one in (made, dtype)):
        return None
    value = np.frombuffer(2 * word, made)[:1]
    with np.errstate(all="ignore"):
        result = value.astype(dtype)
    return result.tobytes() if abs(result.item() / value.item() - 1) < 1e-6 else None


def _holds_twice(rows: Array, word: bytes) -> bool:
    """In a row, unless it has room for only one. Any array may hold it once by chance."""
    matches = matching_words(rows, word)
    return bool(matches.any() and (matches.size == 1 or (matches[..., 1:] & matches[..., :-1]).any()))


@dataclass(eq=False)
class _Download(Tracker):
    """Some bytes of a copy were unset. That gets a warning, unless Python goes on to pick out just the others."""

    buffer: Buffer
    copied_at: Location | None
    array_id: int
    address: int
    unset_bytes: Array
    left_to_pick: int  # of the set bytes
    is_avoided: bool = False
    is_active: bool = True

    def bytes_of(self, values: Array) -> Array:
        """A view of `unset_bytes`, with one more axis for an element's bytes."""
        offset, shape = values.ctypes.data - self.address, (*values.shape, values.itemsize)
        if offset >= 0:
            with suppress(TypeError, ValueError):  # They lie elsewhere, as a copy's do.
                return np.ndarray(shape, bool, self.unset_bytes, offset, (*values.strides, 1))
        return np.zeros(shape, bool)

    def unset(self, values: Array) -> Array:
        return np.asarray(self.bytes_of(values).any(axis=-1))

    def part(self, array: Array, key: Any) -> tuple[Array, Any]:
        """The view and the key that give the bytes of `array[key]`."""
        if array.dtype.names and isinstance(key, str | list) and np.may_share_memory(array[key], array):
            return self.bytes_of(array[key]), ...
        return self.bytes_of(array), (*(key if isinstance(key, tuple) else (key,)), slice(None))

    def use(self, values: Array) -> None:
        if self.bytes_of(values).any():
            self._note_use()

    def select(self, array: Array, key: Any, item: Any) -> None:
        unset, key = self.part(array, key)
        if unset[key].any():
            # A view is still followed, and so is a record.
            if not np.may_share_memory(plain(item), array):
                self._note_use()
        elif array.nbytes == self.unset_bytes.size:
            self.left_to_pick -= item.nbytes
            if self.left_to_pick <= 0:
                self.avoid()

    def avoid(self) -> None:
        if not self.is_avoided:
            self.is_avoided = True
            device.current().record(UnsetAvoided(self.copied_at, self.buffer))

    def _note_use(self) -> None:
        if self.is_avoided:
            _empty_arrays.report_use(UnsetOrigin(self.buffer.name, self.buffer.where))
        else:
            self.is_active = False  # The copy's warning stands.

    def end(self, array: Unwatched) -> None:
        """Another array may get its address."""
        self.is_active &= id(array) != self.array_id

    def follow_conversion(self, result: Followed, unset: Array) -> None:
        if result.flags.c_contiguous:
            left = int(np.count_nonzero(~unset)) * result.itemsize
            unset_bytes = unset.ravel().repeat(result.itemsize)
            result.tracker = replace(
                self, array_id=id(result), address=result.ctypes.data, unset_bytes=unset_bytes, left_to_pick=left
            )


class _Downloaded(Followed):
    def __setitem__(self, key: Any, value: Any) -> None:
        super().__setitem__(key, value)
        if isinstance(download := self.tracker, _Download) and download.is_active:
            unset, key = download.part(plain(self), key)
            if unset[key].any():
                unset[key] = False
                if not download.unset_bytes.any():
                    download.avoid()


def after_download(array: object) -> None:
    """Only an array of ours can be followed."""
    arrays = device.current().unset_arrays
    if not isinstance(array, Unwatched):
        if isinstance(array, np.ndarray) and arrays.latest_download:
            buffer, unset_bytes, _ = arrays.latest_download
            if (first := int(unset_bytes.argmax())) and unset_bytes[first:].all():
                arrays.set_lengths[buffer, current_line()] = first // array.itemsize
        return
    if isinstance(array.tracker, _Download) and array.tracker.is_active:
        array.tracker.bytes_of(plain(array))[...] = False
    if arrays.latest_download:
        buffer, unset_bytes, set_count = arrays.latest_download
        arrays.set_lengths.pop((buffer, current_line()), None)
        array.tracker = _Download(buffer, current_line(), id(array), array.ctypes.data, unset_bytes, set_count)
        array.__class__ = _Downloaded
    elif isinstance(array.tracker, Pattern):
        array.tracker.after_download(plain(array), arrays.has_sent_unset)
        array.__class__ = Followed if array.tracker.is_active else Unwatched


def as_result(array: Array) -> Array:
    """In place of a new array that a download has just filled."""
    has_unset = device.current().unset_arrays.latest_download is not None
    if not (has_unset and array.flags.forc and _empty_arrays.can_follow(current_line())):
        return array
    result = array.view(Unwatched)
    after_download(result)
    return result
