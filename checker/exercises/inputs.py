"""Inputs that leave a wrong index nowhere to hide."""

from typing import Any

import numpy as np


def distinct(rng: np.random.Generator, shape: int | tuple[int, ...], dtype: Any = np.float32) -> np.ndarray[Any, Any]:
    """Positive values, no two alike, in random order. Floats are odd eighths, so they are exact and never whole."""
    count = int(np.prod(shape))
    numbers = rng.choice(4 * count + 64, count, replace=False) + 1
    values = numbers / 4 + 0.125 if np.dtype(dtype).kind == "f" else numbers
    return np.asarray(values, dtype).reshape(shape)
