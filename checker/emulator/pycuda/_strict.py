"""PyCUDA's C++ layer is strict about argument types. These helpers refuse what it refuses."""

from collections.abc import Callable
from typing import Any, NoReturn

from checker.emulator.pycuda._calls import refuse, unsupported
from checker.emulator.pycuda._exceptions import ArgumentError


def wrong_types(function: str, role: str, value: object, wanted: str) -> NoReturn:
    kind = type(value).__name__
    error = ArgumentError(f"Python argument types in\n    {function}\ndid not match C++ signature: {role} is {kind}")
    refuse(error, "python-type", function=function, role=role, type=kind, wanted=wanted)


def unsigned(function: str, role: str, value: object, bits: int = 64) -> int:
    if not isinstance(value, int):
        wrong_types(function, role, value, "a Python int")
    if value < 0:
        raise OverflowError("can't convert negative value to unsigned int")
    if value >> bits:
        raise OverflowError("bad numeric conversion: positive overflow")
    return value


def missing_names(owner: str, names: str) -> Callable[..., Any]:
    """A `__getattr__` for a module or class: PyCUDA has these names, and we do not."""
    real = set(names.split())

    def lookup(*arguments: Any) -> NoReturn:
        name = arguments[-1]
        if name in real:
            unsupported(f"`{owner}.{name}`")
        raise AttributeError(f"module '{owner}' has no attribute '{name}'" if "." in owner else
                             f"'{owner}' object has no attribute '{name}'")  # fmt: skip

    return lookup


def missing_function(feature: str) -> Any:
    """A method that PyCUDA has and we do not. Unlike `missing_names`, it is found on the class too."""
    return staticmethod(lambda *arguments, **named: unsupported(feature))
