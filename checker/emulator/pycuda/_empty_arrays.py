"""Makes the student's `np.empty` and `np.empty_like` arrays start as a pattern, so an upload shows what is unset."""

import functools
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from checker.emulator import datatypes, device, unset_arrays
from checker.emulator.driver import HostSide
from checker.emulator.events import Array, NotChecked, UnsetOrigin
from checker.emulator.pycuda._clocks import Watched, emulated
from checker.source.calls import current_line
from checker.source.texts import Location

_MOST_BYTES = 256 << 20
_QUICK_BYTES = 1 << 16
# About -19,089,993.3. `np.empty(n).astype(np.int32)` is common, and would warn of a huge float.
_DOUBLE_WORD = bytes.fromhex("a7b51c95a43472c1")
# By each array's id: its size, its word and its line. Even a weak reference would keep it from being resized. A later
# array that gets the same id and size is only searched in vain.
_made: dict[int, tuple[int, bytes | None, Location | None]] = {}


def _make(real: Callable[..., Any], *arguments: Any, **options: Any) -> Any:
    array = real(*arguments, **options)
    if type(array) is np.ndarray and array.dtype.kind in "biufcV" and not array.dtype.hasobject and array.nbytes:
        _made[id(array)] = array.nbytes, _fill(array) if array.nbytes <= _MOST_BYTES else None, current_line()
    return array


def _fill(array: Array) -> bytes:
    is_double = array.dtype in (np.float64, np.complex128)
    word = _DOUBLE_WORD if is_double else unset_arrays.word_for(datatypes.from_numpy(array.dtype), array.nbytes)
    # A long fill is not the program's time, and a short one is no call of PyCUDA's.
    fill = unset_arrays.fill if array.nbytes <= _QUICK_BYTES else emulated(unset_arrays.fill)
    fill(array.ravel("K").view(np.uint8), word)
    return word


def as_source(side: HostSide, owner: object) -> HostSide:
    """Of a copy. `owner` has the bytes."""
    size, word, where = _made.get(id(owner), (0, None, None))
    if not (isinstance(owner, np.ndarray) and size and size == owner.nbytes):
        return side
    if not word:
        del _made[id(owner)]
        what = f"whether this array is set before a kernel reads it, as it is larger than {_MOST_BYTES >> 20} MiB"
        device.current().record(NotChecked(where, what))
    elif unset_arrays.matching_bytes(side.rows, word) is not None:
        return replace(side, unset=(word, UnsetOrigin(side.name, where)))
    elif side.rows.size == size:
        del _made[id(owner)]
    return side


@functools.cache
def watch() -> None:
    for name in ("empty", "empty_like"):
        setattr(np, name, Watched(getattr(np, name), _make))
