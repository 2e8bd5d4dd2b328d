"""`@frozen` is `@dataclass(frozen=True)` at a small part of its cost to load.

A dataclass compiles six methods as it is defined. Every run defines about a hundred such classes and uses few of those
methods, so here each is compiled when it is first used.
"""

import dataclasses
from collections.abc import Callable, Sequence
from dataclasses import MISSING
from typing import Any, NoReturn, TypeVar, dataclass_transform, overload

T = TypeVar("T")
_COMPILED = ("__init__", "__eq__", "__hash__")


class _Deferred:
    """Puts the real method in its own place."""

    def __init__(self, owner: Any, name: str) -> None:
        self._owner, self._name = owner, name

    def __get__(self, instance: object, kind: type | None = None) -> Any:
        return _compile(self._owner, self._name).__get__(instance, kind)


def _compile(kind: Any, name: str) -> Any:
    fields = dataclasses.fields(kind)
    names: dict[str, Any] = {"MISSING": MISSING, **{f"_{field.name}_field": field for field in fields}}
    ours, theirs = ("".join(f"{one}.{field.name}, " for field in fields if field.compare) for one in ("self", "other"))
    if name == "__init__":
        source = _initialiser(fields)
        if hasattr(kind, "__post_init__"):
            source += "; self.__post_init__()"
    elif name == "__eq__":
        source = f"(self, other): return ({ours}) == ({theirs}) if type(other) is type(self) else NotImplemented"
    else:
        source = f"(self): return hash(({ours}))"
    exec(f"def {name}{source}", names)
    names[name].__qualname__ = f"{kind.__qualname__}.{name}"
    setattr(kind, name, names[name])
    return names[name]


def _initialiser(fields: Sequence["dataclasses.Field[Any]"]) -> str:
    """The source of its parameters and its body."""
    positional, by_keyword, body = ["self"], list[str](), ["_values = self.__dict__"]
    for field in fields:
        parameter = value = field.name
        if field.default_factory is not MISSING:
            parameter, value = (
                f"{value}=MISSING",
                f"_{value}_field.default_factory() if {value} is MISSING else {value}",
            )
        elif field.default is not MISSING:
            parameter = f"{value}=_{value}_field.default"
        (by_keyword if field.kw_only else positional).append(parameter)
        body.append(f"_values[{field.name!r}] = {value}")
    parameters = [*positional, "*", *by_keyword] if by_keyword else positional
    return f"({', '.join(parameters)}): {'; '.join(body)}"


def _show(self: Any) -> str:
    shown = (f"{field.name}={getattr(self, field.name)!r}" for field in dataclasses.fields(self) if field.repr)
    return f"{type(self).__qualname__}({', '.join(shown)})"


def _refuse(self: object, name: str, *value: object) -> NoReturn:
    raise dataclasses.FrozenInstanceError(f"cannot change field {name!r}")


@overload
def frozen(kind: type[T], /) -> type[T]: ...
@overload
def frozen(*, kw_only: bool) -> Callable[[type[T]], type[T]]: ...
@dataclass_transform(frozen_default=True, field_specifiers=(dataclasses.field,))
def frozen(kind: Any = None, /, *, kw_only: bool = False) -> Any:
    """A subclass that adds fields must use it too."""
    if kind is None:
        return lambda kind: _define(kind, kw_only)
    return _define(kind, kw_only)


def _define(kind: Any, kw_only: bool) -> Any:
    kind.__doc__ = kind.__doc__ or kind.__name__  # Else one is made from the signature, slowly.
    dataclasses.dataclass(kind, init=False, repr=False, eq=False, kw_only=kw_only)
    kind.__setattr__ = kind.__delattr__ = _refuse
    if "__repr__" not in vars(kind):
        kind.__repr__ = _show
    for name in _COMPILED:
        if vars(kind).get(name) is None:
            setattr(kind, name, _Deferred(kind, name))
    return kind


def copy_with(original: T, **changes: object) -> T:
    """`dataclasses.replace`, without setting the fields one by one."""
    copy = object.__new__(type(original))
    vars(copy).update(vars(original), **changes)
    return copy


def complete(kind: type) -> None:
    """Afterwards, using the class no longer changes it."""
    for name in _COMPILED:
        if isinstance(vars(kind).get(name), _Deferred):
            _compile(kind, name)
