"""Inputs that leave a wrong index nowhere to hide, and a way to find the arrays among them."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from checker.emulator.events import Array

# No block holds more than 1,024 threads, so these catch a launch that gives a whole axis to one block.
LONG_SHAPES = ((1031, 2), (2, 1031))


def distinct(rng: np.random.Generator, shape: int | tuple[int, ...], dtype: Any = np.float32) -> np.ndarray[Any, Any]:
    """Positive values, no two alike, in random order. Floats are odd eighths, so they are exact and never whole."""
    count = int(np.prod(shape))
    numbers = rng.choice(4 * count + 64, count, replace=False) + 1
    values = numbers / 4 + 0.125 if np.dtype(dtype).kind == "f" else numbers
    return np.asarray(values, dtype).reshape(shape)


def arrays_in(value: Any) -> Iterator[Array]:
    """Every array of numbers in a nest of lists, dicts and records."""
    if isinstance(value, dict | list | tuple):
        for item in value.values() if isinstance(value, dict) else value:
            yield from arrays_in(item)
    elif isinstance(value, np.ndarray) and (value.dtype.names or value.dtype.hasobject):
        yield from arrays_in([value[name] for name in value.dtype.names] if value.dtype.names else list(value.flat))
    elif isinstance(value, np.ndarray):
        yield value


def holds_array(value: Any) -> bool:
    return next(arrays_in(value), None) is not None


def joined(arrays: Iterable[Array], dtype: Any = float) -> Array:
    """The numbers in these arrays, end to end."""
    numbers = (array.ravel() for array in arrays if array.dtype.kind in "biufc")
    parts = (array if np.dtype(dtype).kind == "c" else array.real for array in numbers)
    with np.errstate(all="ignore"):
        return np.concatenate([np.zeros(0, dtype), *(array.astype(dtype) for array in parts)])
