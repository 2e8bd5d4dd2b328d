"""Makes the student's `np.empty` arrays and their kin start as a pattern, which shows what is still unset."""

import ast
import functools
import gc
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from checker.emulator import datatypes, device, unset_arrays
from checker.emulator.events import Array, HostUnsetUse, NotChecked, UnsetOrigin
from checker.emulator.pycuda._clocks import Watched, emulated
from checker.emulator.pycuda._followed_array import Followed, Tracker, Unwatched, plain
from checker.source.calls import current_call, current_line
from checker.source.texts import Location, locate, parse, text_of

_MOST_BYTES = 256 << 20
_QUICK_BYTES = 1 << 16
_MOST_ARRAYS = 1_000
# About -19,089,993.3. `np.array(np.empty(n), np.int32)` would warn of a huge float.
_DOUBLE_WORD = bytes.fromhex("a7b51c95a43472c1")

# The lines that have made arrays of each type and word. A plain array may have been given their values.
origins: dict[tuple[np.dtype[Any], bytes], set[Location | None]] = {}
_remarks: dict[Location | None, str] = {}
_reported: set[UnsetOrigin] = set()


@dataclass
class _Allowance:
    """What is left for the arrays of one line. Python's own loops would otherwise run at a fraction of their speed."""

    arrays: int = _MOST_ARRAYS
    elements: int = 5_000  # uses of one
    operations: int = 500  # uses of many


_allowances: defaultdict[tuple[str, int], _Allowance] = defaultdict(_Allowance)


@dataclass(eq=False)
class Pattern(Tracker):
    """Each whole word that still holds it is unset."""

    word: bytes
    origin: UnsetOrigin
    size: int  # of the whole array
    left: _Allowance
    is_explained: bool = False  # whether it is known what became of its unset values
    is_active: bool = True
    looks: int = 0

    def unset(self, values: Array) -> Array:
        unset = np.zeros_like(values, bool)
        if (found := self._find(values)) is not None:
            unset.ravel("K")[:] = found[:: values.itemsize]
        return unset

    def _find(self, values: Array) -> Array | None:
        if values.dtype.hasobject:
            return None
        flat = np.ascontiguousarray(values.ravel("K")).view(np.uint8)
        found = unset_arrays.matching_bytes(flat, self.word)
        return None if found is None else unset_arrays.without_padding(found, datatypes.from_numpy(values.dtype))

    @emulated
    def use(self, values: Array) -> None:
        if self._find(values) is not None:
            self._report()
        else:
            self._note_set(values)
        self.left.operations -= 1
        self._count_look(values)

    def after_download(self, values: Array, may_be_unset: bool) -> None:
        if may_be_unset:
            self.is_active, self.looks = True, 0
        else:
            self._note_set(values)

    def _note_set(self, values: Array) -> None:
        if values.nbytes == self.size and values.flags.forc:
            self.is_active, self.is_explained = False, True

    def select(self, array: Array, key: Any, item: Any) -> None:
        if isinstance(item, np.number) and item.itemsize >= 4:
            # A number may be half of a word.
            if item.tobytes()[:4] == self.word[:4] and self._find(array) is not None:
                self._report()
            self.left.elements -= 1
            self._count_look(array)

    def _count_look(self, part: Array) -> None:
        """A program may only ever use parts, so the whole is looked at now and then."""
        self.looks += 1
        self.is_active &= self.left.elements > 0 and self.left.operations > 0
        if self.is_active and self.looks.bit_count() == 1:
            while isinstance(part.base, np.ndarray):
                part = part.base
            if part.flags.owndata and self._find(plain(part)) is None:
                self._note_set(part)

    def _report(self) -> None:
        self.is_explained = True
        report_use(self.origin)

    def of_copy(self, size: int) -> "Pattern":
        return replace(self, size=size)

    def follow_conversion(self, result: Followed, unset: Array) -> None:
        if _can_hold_pattern(result):
            pattern = np.empty_like(plain(result))
            result.tracker = _pattern_in(pattern, _fill(pattern), self.origin, self.left)
            np.copyto(plain(result), pattern, where=unset)

    def end(self, array: Unwatched) -> None:
        # One that ends on the line that made it was only a step on the way to another.
        is_whole = array.base is None and array.nbytes == self.size
        if self.is_explained or not is_whole or current_line() == self.origin.where:
            return
        if (found := self._find(plain(array))) is not None:
            _remarks[self.origin.where] = unset_arrays.never_set(self.origin.name, found, array.nbytes)
            self.is_explained = True


def report_use(origin: UnsetOrigin) -> None:
    """Once in a program, or in each run of a cell."""
    if origin not in _reported:
        _reported.add(origin)
        device.current().record(HostUnsetUse(current_line(), origin, None, None))


def _can_hold_pattern(array: Array) -> bool:
    return array.dtype.kind in "biufcV" and not array.dtype.hasobject and array.nbytes > 0


def _fill(array: Array) -> bytes:
    is_double = array.dtype in (np.float64, np.complex128)
    word = _DOUBLE_WORD if is_double else unset_arrays.word_for(datatypes.from_numpy(array.dtype), array.nbytes)
    # A long fill is not the program's time, and a short one is no call of PyCUDA's.
    fill = unset_arrays.fill if array.nbytes <= _QUICK_BYTES else emulated(unset_arrays.fill)
    fill(array.ravel("K").view(np.uint8), word)
    return word


def _pattern_in(array: Array, word: bytes, origin: UnsetOrigin, left: _Allowance) -> Pattern:
    origins.setdefault((array.dtype, word), set()).add(origin.where)
    return Pattern(word, origin, array.nbytes, left)


@functools.lru_cache(maxsize=64)
def _tells_subclasses_apart(file: str) -> bool:
    """Whether it might, as `type(a) is np.ndarray` does."""
    names = set(map(_name_of, ast.walk(parse(text_of(file)))))
    return "ndarray" in names and not names.isdisjoint(("type", "__class__"))


def _name_of(node: ast.AST) -> str | None:
    return node.id if isinstance(node, ast.Name) else node.attr if isinstance(node, ast.Attribute) else None


def remark_on_constructors() -> None:
    """`np.ndarray(shape)` is as unset as `np.empty(shape)`. But it is a class, which nothing can stand in for."""
    if where := current_line():
        _remark_on_constructors(where.file)


@functools.cache
def _remark_on_constructors(file: str) -> None:
    for call in (node for node in ast.walk(parse(text_of(file))) if isinstance(node, ast.Call)):
        has_buffer = len(call.args) > 2 or any(option.arg == "buffer" for option in call.keywords)
        if _name_of(call.func) == "ndarray" and not has_buffer:
            _remarks[locate(file, call.lineno)] = (
                "whether this array is set before it is used. `np.ndarray` does not set it"
            )


def can_follow(where: Location | None) -> bool:
    return not (where and _tells_subclasses_apart(where.file))


def following(array: Array, word: bytes | None = None, left: _Allowance | None = None) -> Array:
    """In place of a new array, which is given a `word` here unless it holds one."""
    call = current_call()
    if not _can_hold_pattern(array):
        return array
    if array.nbytes > _MOST_BYTES and not word:
        what = f"whether this array is set before it is used, as it is larger than {_MOST_BYTES >> 20} MiB"
        _remarks[call.where] = what
        return array
    if not can_follow(call.where):
        _remarks[call.where] = "whether Python uses this array before it is set, as the program needs plain arrays"
    elif array.flags.owndata:  # A view could not be resized.
        array = Followed(array.shape, array.dtype, strides=array.strides)
    else:
        array = array.view(Followed)
    origin = UnsetOrigin(call.assigned_to, call.where)
    pattern = _pattern_in(array, word or _fill(plain(array)), origin, left or _Allowance())
    if isinstance(array, Followed):
        array.tracker = pattern
    return array


def _make(real: Callable[..., Any], *arguments: Any, **options: Any) -> Any:
    array, caller = real(*map(plain, arguments), **options), sys._getframe(2)
    left = _allowances[caller.f_code.co_filename, caller.f_lineno]
    left.arrays -= 1
    if left.arrays == -1:
        _remarks[current_line()] = (
            f"whether the arrays after this line's first {_MOST_ARRAYS:,} are set before their use"
        )
    return following(array, left=left) if left.arrays >= 0 and type(array) is np.ndarray else array


@functools.cache
def watch() -> None:
    for name in ("empty", "empty_like"):
        setattr(np, name, Watched(getattr(np, name), _make))


def record_remarks() -> None:
    """At the end of a program or a cell. They wait until then, since a finalizer must not record."""
    device.current().unset_arrays.excuse_counted()
    _allowances.clear()
    _reported.clear()
    while _remarks:
        where = next(iter(_remarks))
        device.current().record(NotChecked(where, _remarks.pop(where)))


@contextmanager
def watching() -> Iterator[None]:
    """For one whole program."""
    watch()
    try:
        yield
        _end_all()
        record_remarks()
    finally:
        _end_all()
        for leftovers in (origins, _remarks, _allowances, _reported):
            leftovers.clear()
        _tells_subclasses_apart.cache_clear()
        _remark_on_constructors.cache_clear()


def _end_all() -> None:
    for array in [one for one in gc.get_objects() if isinstance(one, Unwatched)] if origins else ():
        array.tracker.end(array)
