"""Undoes what student code does to our own functions and classes. It stops the casual patch; it is no sandbox."""

import operator
import sys
from collections.abc import Iterator
from types import FunctionType, ModuleType

from checker import frozen

# PyCUDA's stand-ins are the student's to wrap, as the real ones would be.
_OPEN_TO_ALL = "checker.emulator.pycuda"


# By module: each namespace in it, with the names of its functions and classes, and those. Looking takes milliseconds.
_snapshots: dict[ModuleType, list[tuple[ModuleType | type, list[str], list[object]]]] = {}


def _snapshot(module: ModuleType) -> Iterator[tuple[ModuleType | type, list[str], list[object]]]:
    classes = [kind for kind in vars(module).values() if isinstance(kind, type) and kind.__module__ == module.__name__]
    for kind in classes:
        frozen.complete(kind)
    owners: list[ModuleType | type] = [module, *classes]
    for owner in owners:
        held = {name: value for name, value in vars(owner).items() if isinstance(value, FunctionType | type | property)}
        if held:
            yield owner, list(held), list(held.values())


class Originals:
    """What our modules and classes held when the first of these was made after each was imported."""

    def __init__(self) -> None:
        for name, module in list(sys.modules.items()):
            if name.startswith("checker.") and module not in _snapshots and not name.startswith(_OPEN_TO_ALL):
                _snapshots[module] = list(_snapshot(module))

    def restore(self) -> list[str]:
        """Returns the names that had been replaced."""
        changed = [
            (owner, name, value)
            for snapshot in _snapshots.values()
            for owner, names, values in snapshot
            # This runs for every owner after every job, so it leaves the loop to C.
            if not all(map(operator.is_, map(vars(owner).get, names), values))
            for name, value in zip(names, values, strict=True)
            if vars(owner).get(name) is not value
        ]
        for owner, name, value in changed:
            setattr(owner, name, value)
        return [f"{owner.__name__}.{name}" for owner, name, _ in changed]
