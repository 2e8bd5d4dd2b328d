"""Undoes what student code does to our own functions and classes. It stops the casual patch; it is no sandbox."""

import operator
import sys
from collections.abc import Iterator
from types import FunctionType, ModuleType

# PyCUDA's stand-ins are the student's to wrap, as the real ones would be.
_OPEN_TO_ALL = "checker.emulator.pycuda"


def _owners() -> Iterator[ModuleType | type]:
    for name, module in list(sys.modules.items()):
        if name.startswith("checker.") and not name.startswith(_OPEN_TO_ALL):
            yield module
            yield from (kind for kind in vars(module).values() if isinstance(kind, type) and kind.__module__ == name)


class Originals:
    """What our modules and classes held when this was made."""

    def __init__(self) -> None:
        self._held = [(owner, vars(owner).copy()) for owner in _owners()]

    def restore(self) -> list[str]:
        """Returns the names that had been replaced."""
        changed = [
            (owner, name, value)
            for owner, held in self._held
            if _has_changed(owner, held)
            for name, value in held.items()
            if isinstance(value, FunctionType | type | property) and vars(owner).get(name) is not value
        ]
        for owner, name, value in changed:
            setattr(owner, name, value)
        return [f"{owner.__name__}.{name}" for owner, name, _ in changed]


def _has_changed(owner: ModuleType | type, held: dict[str, object]) -> bool:
    """This runs for every owner after every job, so it leaves the loop to C."""
    return not all(map(operator.is_, map(vars(owner).get, held), held.values()))
