"""Puts an exercise's cases in order, and describes one to the student."""

from collections.abc import Sequence

import numpy as np

from checker.emulator.events import Array
from checker.exercises.inputs import arrays_in
from checker.exercises.model import Case

_MOST_VALUES = 15
_FIRST_VALUES = 6


def size(case: Case) -> int:
    numbers = (abs(value) for value in case.values() if isinstance(value, int))
    lengths = (len(value) for value in case.values() if isinstance(value, list))
    return sum(array.size for array in arrays_in(case)) + sum(numbers) + sum(lengths)


def is_degenerate(case: Case) -> bool:
    """Whether its data is one element long on some axis, where a picture can show no pattern."""
    extents = [extent for value in case.values() for extent in _extents(value)]
    extents = extents or [len(value) for value in case.values() if isinstance(value, list)]
    return min(extents or [value for value in case.values() if type(value) is int], default=2) < 2


def _extents(value: object) -> Sequence[int]:
    if isinstance(value, np.ndarray):
        return list(value.shape)
    sizes = [array.size for array in arrays_in(value)] if isinstance(value, list | tuple) else []
    return (len(sizes), max(sizes)) if sizes else ()


def describe(case: Case) -> str:
    return ", ".join(f"{name}={_show(value)}" for name, value in case.items()) or "the only one"


def _listed(items: Sequence[object] | Array) -> str:
    shown = items if len(items) <= _MOST_VALUES else [*items[:_FIRST_VALUES], "..."]
    return ", ".join(f"[{_listed(item)}]" if isinstance(item, np.ndarray) else str(item) for item in shown)


def _show(value: object) -> str:
    if isinstance(value, np.ndarray) and not value.dtype.hasobject:
        if value.ndim and value.size <= _MOST_VALUES:
            return f"array([{_listed(value)}], dtype={value.dtype})"
        return f"<{value.dtype} array of shape {value.shape}: {_listed(value.ravel())}>"
    if not isinstance(value, list | tuple | np.ndarray):
        return repr(value) if len(repr(value)) < 60 else f"{repr(value)[:56]} ..."
    rows = [item for item in value if isinstance(item, np.ndarray) and item.ndim == 1]
    if len(rows) == len(value) and sum(map(len, rows)) > _MOST_VALUES:
        lengths = [len(row) for row in rows]
        each = f"{lengths[0]:,} values each" if len(set(lengths)) == 1 else f"lengths {_listed(lengths)}"
        return f"<{len(rows):,} {rows[0].dtype} array{'s' if len(rows) > 1 else ''} of {each}>"
    total = f" ({len(value):,} in all)" if len(value) > _MOST_VALUES else ""
    return f"[{_listed([_show(item) for item in value])}{total}]"
