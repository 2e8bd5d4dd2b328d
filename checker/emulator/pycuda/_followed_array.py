"""A numpy array that tells a `Tracker` when Python uses its values. In all else it behaves as a plain one.

What takes the array's memory directly, as `np.asarray` and C extensions do, is not seen.
"""

import functools
import sys
from collections.abc import Callable, Iterator
from types import FrameType
from typing import Any

import numpy as np

from checker.emulator.events import Array
from checker.source.calls import is_ours, is_students

# What uses values, and not through a ufunc. A function may use its first two arguments.
_USING_METHODS = """__bool__ __complex__ __float__ __format__ __index__ __int__ __repr__ __str__ argmax argmin
    argpartition argsort dot nonzero partition sort tofile tolist""".split()
_USING_FUNCTIONS = """array_equal array_equiv bincount convolve correlate count_nonzero cross dot histogram inner norm
    outer save savetxt tensordot unique vdot""".split()
_CALL = compile("function(*arguments, **options)", "", "eval")


class Tracker:
    """Knows which values are unset, of an array and of its views. It is given plain arrays."""

    is_active = False

    def unset(self, values: Array) -> Array:
        """For each of them, whether it is."""
        return np.zeros(values.shape, bool)

    def use(self, values: Array) -> None:
        pass

    def select(self, array: Array, key: Any, item: Any) -> None:
        """`item` is `array[key]`. To take out a number is to use it."""

    def of_copy(self, size: int) -> "Tracker":
        """For a new array of so many bytes that holds some of these values."""
        return IDLE

    def follow_conversion(self, result: "Followed", unset: Array) -> None:
        """`result` holds these values in another type."""

    def end(self, array: "Unwatched") -> None:
        """At the end of the life of any array that has it, which may be in the middle of anything."""


IDLE = Tracker()


class _AsNdarray(type):
    """For programs that print or compare an array's type."""

    def __new__(cls, name: str, bases: tuple[type, ...], members: dict[str, Any]) -> "_AsNdarray":
        return super().__new__(cls, "ndarray", bases, members | {"__module__": "numpy", "__qualname__": "ndarray"})

    def __eq__(cls, other: object) -> bool:
        return other is cls or other is np.ndarray

    def __hash__(cls) -> int:
        return hash(np.ndarray)


class Unwatched(np.ndarray[Any, Any], metaclass=_AsNdarray):
    """What a `Followed` array becomes once there is nothing left to see. It cannot become a plain one."""

    tracker = IDLE

    def __array_wrap__(self, result: Any, context: Any = None, return_scalar: Any = None) -> Any:
        """Results are plain, and a reduction's is a number."""
        is_scalar = not result.ndim if return_scalar is None else return_scalar
        return result[()] if is_scalar else result

    def __reduce_ex__(self, protocol: Any) -> Any:
        return plain(self).__reduce_ex__(protocol)

    def __repr__(self) -> str:
        return repr(plain(self))

    def __del__(self) -> None:
        self.tracker.end(self)

    @property
    def base(self) -> Any:
        """Leaves out the plain array that this one stands for."""
        base = super().base
        return base.base if type(base) is np.ndarray else base


class Followed(Unwatched):
    def __array_finalize__(self, parent: Any) -> None:
        tracker = parent.tracker if isinstance(parent, Unwatched) else IDLE
        self.tracker = tracker.of_copy(self.nbytes) if tracker.is_active and self.flags.owndata else tracker

    def __getitem__(self, key: Any) -> Any:
        item = super().__getitem__(key)
        if self._is_watched():
            self.tracker.select(plain(self), key, item)
        return item

    def __iter__(self) -> Iterator[Any]:
        return self._elements() if self.ndim == 1 and self.tracker.is_active else super().__iter__()

    def _elements(self) -> Iterator[Any]:
        """Each is judged after its turn, since `for i, _ in enumerate(a)` may set it."""
        elements = iter(plain(self))
        for index, element in enumerate(elements):
            yield element
            self[index]
            if not self.tracker.is_active:
                yield from elements

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        if method == "at":
            _use(inputs[0], inputs[1])
        elif method != "reduceat" and options.get("where", True) is True:
            for operand in inputs:
                _use(operand)
        given = options.get("out", ())
        options = {name: tuple(map(plain, given)) if name == "out" else plain(one) for name, one in options.items()}
        results = _call_from(sys._getframe(1), getattr(ufunc, method), tuple(map(plain, inputs)), options)
        if len(given) > 1:
            return tuple(result if out is None else out for result, out in zip(results, given, strict=True))
        return given[0] if given else results

    def __array_function__(self, function: Any, types: Any, arguments: Any, options: Any) -> Any:
        if function.__name__ in _USING_FUNCTIONS:
            for argument in arguments[:2]:
                _use(argument)
        result = np.ndarray.__array_function__(self, function, types, arguments, options)
        # As from `concatenate`.
        is_new = type(result) is np.ndarray and result.flags.owndata and result.dtype == self.dtype
        if is_new and self.tracker.is_active and self.tracker.unset(result).any():
            result = result.view(Followed)
            result.tracker = self.tracker.of_copy(result.nbytes)
        return result

    def astype(self, *arguments: Any, **options: Any) -> Any:
        if not (self.tracker.is_active and self.dtype.kind != "V" and (unset := self.tracker.unset(plain(self))).any()):
            return super().astype(*arguments, **options)
        with np.errstate(all="ignore"):  # What the unset values come to is no matter for a warning.
            result = super().astype(*arguments, **options)
        if isinstance(result, Followed) and result is not self:
            self.tracker.follow_conversion(result, unset)
        return result

    def _is_watched(self) -> bool:
        """Our own code may look at the values too."""
        if not self.tracker.is_active:
            self.__class__ = Unwatched  # type: ignore[assignment]
            return False
        frame: FrameType | None = sys._getframe(1)
        while frame and not is_students(file := frame.f_code.co_filename):
            if file != __file__ and is_ours(file):
                return False
            frame = frame.f_back
        return frame is not None


def plain(value: Any) -> Any:
    return value.view(np.ndarray) if isinstance(value, Unwatched) else value


def _call_from(caller: FrameType, function: Callable[..., Any], arguments: Any, options: Any) -> Any:
    """As if from that line, since numpy's warnings name the line that called it."""
    code = _CALL.replace(co_filename=caller.f_code.co_filename, co_firstlineno=caller.f_lineno or 1)
    try:
        return eval(code, caller.f_globals, {"function": function, "arguments": arguments, "options": options})
    except Exception as error:
        raise error.with_traceback(None)  # noqa: B904  It would show that line twice.


def _use(value: object, key: Any = ...) -> None:
    if isinstance(value, Followed) and value._is_watched():
        value.tracker.use(np.asarray(plain(value)[key]))


def _using(name: str) -> Callable[..., Any]:
    method = getattr(np.ndarray, name)

    @functools.wraps(method)
    def using(array: Followed, *arguments: Any, **options: Any) -> Any:
        _use(array)
        return method(plain(array), *map(plain, arguments), **options)

    return using


for _name in _USING_METHODS:
    setattr(Followed, _name, _using(_name))
