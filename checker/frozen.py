"""`@frozen` is `@dataclass(frozen=True)` at a small part of its cost to load.

A dataclass compiles six methods as it is defined. Every run defines about a hundred such classes and uses few of those
methods, so here each is compiled when it is first used.
"""

import dataclasses
from collections.abc import Callable
from typing import Any, NoReturn, TypeVar, dataclass_transform, overload

T = TypeVar("T")
# Each method, and the option of `dataclass` that makes it.
_OPTIONS = {"__init__": "init", "__repr__": "repr", "__eq__": "eq", "__hash__": "unsafe_hash"}


class _Deferred:
    """Puts the real method in its own place."""

    def __init__(self, owner: Any, name: str) -> None:
        self._owner, self._name = owner, name

    def __get__(self, instance: object, kind: type | None = None) -> Any:
        _compile(self._owner, [self._name])
        return vars(self._owner)[self._name].__get__(instance, kind)


def _compile(kind: Any, names: list[str]) -> None:
    """The methods only name the fields, so those of another class with the same fields serve."""
    fields = [(field.name, field.type, field) for field in dataclasses.fields(kind)]
    options: dict[str, Any] = {option: name in names for name, option in _OPTIONS.items()}
    twin = dataclasses.make_dataclass(
        kind.__name__, fields, namespace={"__doc__": kind.__doc__}, frozen="__init__" in names, **options
    )
    for name in names:
        setattr(kind, name, vars(twin)[name])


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
    if hasattr(kind, "__post_init__"):
        raise TypeError(f"{kind.__name__}.__post_init__ needs a plain dataclass")
    kind.__doc__ = kind.__doc__ or kind.__name__  # Else one is made from the signature, slowly.
    dataclasses.dataclass(kind, init=False, repr=False, eq=False, kw_only=kw_only)
    kind.__setattr__ = kind.__delattr__ = _refuse
    for name in _OPTIONS:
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
    if names := [name for name in _OPTIONS if isinstance(vars(kind).get(name), _Deferred)]:
        _compile(kind, names)
