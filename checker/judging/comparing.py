"""Compares a result with the reference, and says where they differ."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from checker.diagnosis.wording import count
from checker.emulator.events import Array
from checker.exercises.inputs import arrays_in, joined
from checker.worker.jobs import Opaque


class Element(NamedTuple):
    name: str
    array: Array  # that holds it
    place: tuple[int, ...]
    expected: str


@dataclass(frozen=True)
class Difference:
    message: str
    cells: tuple[Array, Array, Array] | None = None  # expected, actual, and which are wrong
    element: Element | None = None  # the first that is wrong


def as_numbers(value: Any) -> Array | None:
    try:
        array = np.asarray(value)
    except ValueError:
        return None
    return array if array.dtype.kind in "biuf" else None


def flat_numbers(result: Any) -> Array:
    """All the numbers in a result, in order."""
    if (array := as_numbers(result)) is not None:
        return joined([array])
    return joined(map(flat_numbers, result) if isinstance(result, list | tuple) else arrays_in(result))


def matches(expected: Array, actual: Array, tolerance: float) -> Array:
    with np.errstate(all="ignore"):
        if expected.dtype.kind != "f":
            return np.asarray(expected == actual)
        return np.asarray(np.isclose(actual, expected, rtol=tolerance, atol=tolerance / 10, equal_nan=True))


def _describe(value: object) -> str:
    if isinstance(value, np.ndarray):
        return f"an array with shape {value.shape}"
    if isinstance(value, list | tuple):
        return f"a {type(value).__name__} of {count(len(value), 'item')}"
    return repr(value)[:80] if value is None or isinstance(value, Opaque | int | float | str) else str(value)[:80]


def difference(expected: Any, actual: Any, tolerance: float, name: str = "result") -> Difference | None:
    wrong_form = Difference(
        f"`{name}` should be {_describe(expected) if np.iterable(expected) else 'a single value'}, but is "
        f"{_describe(actual)}.{' Is a `return` missing?' if actual is None else ''}"
    )
    if isinstance(expected, np.ndarray) and expected.dtype.names:
        if not isinstance(actual, np.ndarray) or actual.dtype.names != expected.dtype.names:
            return wrong_form
        return _first_difference(expected, actual, expected.dtype.names, tolerance, name)
    if isinstance(expected, list) and (rows := as_numbers(expected)) is not None and rows.ndim == 2:
        # Equally long rows are counted and drawn as one table.
        table = as_numbers(actual)
        if table is not None and table.shape == rows.shape:
            return _cell_difference(rows, table, ~matches(rows, table, tolerance), name)
    if isinstance(expected, list | tuple):
        is_sequence = isinstance(actual, list | tuple) or (isinstance(actual, np.ndarray) and actual.ndim)
        if not is_sequence or len(actual) != len(expected):
            return wrong_form
        return _first_difference(expected, actual, range(len(expected)), tolerance, name)
    wanted, got = as_numbers(expected), as_numbers(actual)
    if wanted is None:
        is_same = type(expected) is type(actual) and expected == actual
        return None if is_same else Difference(f"`{name}` should be {expected!r}, but is {_describe(actual)}.")
    if got is not None and wanted.ndim == 0 and got.size == 1:
        got = got.reshape(())
    if got is None or got.shape != wanted.shape:
        return wrong_form
    return _cell_difference(wanted, got, ~matches(wanted, got, tolerance), name)


def _first_difference(
    expected: Any, actual: Any, keys: Iterable[Any], tolerance: float, name: str
) -> Difference | None:
    parts = (difference(expected[key], actual[key], tolerance, f"{name}[{key!r}]") for key in keys)
    return next(filter(None, parts), None)


def _cell_difference(wanted: Array, got: Array, wrong: Array, name: str) -> Difference | None:
    if not wrong.any():
        return None
    if wanted.ndim == 0:
        return Difference(
            f"`{name}` should be {wanted!s}, but is {got!s}.", element=Element(name, got, (), str(wanted))
        )
    first = tuple(np.argwhere(wrong)[0].tolist())
    message = (
        f"{int(wrong.sum()):,} of {count(wrong.size, 'element')} differ{'s' if wrong.sum() == 1 else ''}. The first is "
        f"`{name}[{', '.join(map(str, first))}]`, which should be {wanted[first]!s} but is {got[first]!s}."
    )
    element = Element(f"{name}[{', '.join(map(str, first))}]", got, first, str(wanted[first]))
    return Difference(message, (wanted, got, wrong), element)
