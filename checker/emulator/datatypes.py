"""C and numpy element types in one form, so that they can be named and compared."""

import itertools
from collections.abc import Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple

from checker.frozen import frozen

if TYPE_CHECKING:
    import numpy as np

# Enough scalars to compare any record that a course declares, without unrolling huge member arrays.
MAX_SCALARS = 256


class Scalar(NamedTuple):
    offset: int
    size: int
    kind: str  # "int", "float" or "pointer"
    is_unsigned: bool = False
    path: str = ""  # what leads from the whole to it, such as `.corners[1].x`

    @property
    def form(self) -> str:
        """How to print it."""
        return "unsigned" if self.is_unsigned else self.kind


@frozen
class DataType:
    name: str
    size: int
    scalars: tuple[Scalar, ...] = ()  # none for void and unions, whose bytes may hold anything
    target: "DataType | None" = None  # what a pointer points at
    element: "DataType | None" = None  # the innermost element of an array
    is_reference: bool = False  # it has a `target` and is passed as a pointer is

    def __hash__(self) -> int:
        """Caches ask for this at each launch, and a record can have many scalars."""
        return hash((self.name, self.size))

    @property
    def is_raw_bytes(self) -> bool:
        return all(scalar.size == 1 for scalar in self.scalars)

    def used_offsets(self) -> set[int]:
        """As `used_bytes`, for a small type and with no numpy."""
        if not 0 < len(self.scalars) < MAX_SCALARS:
            return set(range(self.size))
        return {scalar.offset + at for scalar in self.scalars for at in range(scalar.size)}

    def used_bytes(self) -> "np.ndarray[Any, Any]":
        """For each byte of one element, whether it belongs to a member rather than to padding."""
        import numpy as np  # A compiler starts without it.

        used = np.full(self.size, not 0 < len(self.scalars) < MAX_SCALARS)
        for scalar in self.scalars:
            used[scalar.offset : scalar.offset + scalar.size] = True
        return used


def round_up(number: int, multiple: int) -> int:
    return -(-number // multiple) * multiple


def shifted(scalars: tuple[Scalar, ...], offset: int, path: str = "") -> list[Scalar]:
    return [scalar._replace(offset=scalar.offset + offset, path=path + scalar.path) for scalar in scalars]


def repeated(element: DataType, shape: Sequence[int]) -> tuple[Scalar, ...]:
    places = itertools.product(*(range(min(extent, MAX_SCALARS)) for extent in shape))
    paths = ("".join(f"[{index}]" for index in place) for place in itertools.islice(places, MAX_SCALARS))
    copies = (shifted(element.scalars, number * element.size, path) for number, path in enumerate(paths))
    return tuple(itertools.islice(itertools.chain.from_iterable(copies), MAX_SCALARS))


@lru_cache(maxsize=256)
def from_numpy(dtype: "np.dtype[Any]") -> DataType:
    scalars: tuple[Scalar, ...] = ()
    if dtype.fields:
        members = (shifted(from_numpy(field[0]).scalars, field[1], f".{key}") for key, field in dtype.fields.items())
        scalars = tuple(scalar for member in members for scalar in member)
        name = "{" + ", ".join(f"{key}: {field[0]}" for key, field in dtype.fields.items()) + "}"
        return DataType(name, dtype.itemsize, scalars)
    if dtype.subdtype:
        scalars = repeated(from_numpy(dtype.base), dtype.shape)
    elif dtype.kind == "c":
        half = dtype.itemsize // 2
        scalars = (Scalar(0, half, "float", path=".real"), Scalar(half, half, "float", path=".imag"))
    elif dtype.kind == "S":
        scalars = repeated(DataType("uint8", 1, (Scalar(0, 1, "int", True),)), [dtype.itemsize])
    elif dtype.kind in "biuf":
        scalars = (Scalar(0, dtype.itemsize, "float" if dtype.kind == "f" else "int", dtype.kind in "bu"),)
    return DataType(str(dtype), dtype.itemsize, scalars)
