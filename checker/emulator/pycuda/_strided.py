"""Copies between arrays of one shape, of which at least one is a GPUArray and either may have gaps."""

import math
from typing import Any, NamedTuple

import numpy as np

from checker.emulator import driver
from checker.emulator.driver import HostSide, Pitched
from checker.emulator.pycuda._calls import check_stream, perform, refuse
from checker.emulator.pycuda._host import owner_of
from checker.emulator.pycuda._memory import copy_down, copy_up, memcpy_dtod, memcpy_dtod_async
from checker.emulator.pycuda._strict import unsigned
from checker.emulator.pycuda._unset_copies import as_source


class _Run(NamedTuple):
    """Steps of equal length through both arrays, in bytes."""

    length: int
    to_step: int
    source_step: int


def packed_strides(shape: tuple[int, ...], itemsize: int, slowest_first: list[int]) -> tuple[int, ...]:
    inner = (slowest_first[slowest_first.index(axis) + 1 :] for axis in range(len(shape)))
    return tuple(itemsize * math.prod(max(shape[axis], 1) for axis in axes) for axes in inner)


def axes_by_stride(array: Any) -> list[int]:
    return sorted(range(array.ndim), key=lambda axis: -abs(array.strides[axis]))


def _runs(to: Any, source: Any) -> list[_Run]:
    """Innermost first, starting from the bytes of one element, and joined wherever neither side has a gap."""
    runs = [_Run(source.itemsize, 1, 1)]
    for axis in reversed(axes_by_stride(source)):
        last, run = runs[-1], _Run(source.shape[axis], to.strides[axis], source.strides[axis])
        if run.length == 1:
            continue
        for step in run[1:]:
            unsigned("a copy", "the stride", step)
        if run.to_step < last.to_step:
            raise ValueError("src and dst must have same order")
        if run[1:] == (last.length * last.to_step, last.length * last.source_step):
            runs[-1] = last._replace(length=last.length * run.length)
        else:
            runs.append(run)
    if len(runs) > 3:
        error: Exception = ValueError("more than 2 discontiguous axes not supported")
        if runs[0].length == source.itemsize:
            # PyCUDA then trips while it words that message.
            error = TypeError("'<' not supported between instances of 'int' and 'NoneType'")
        refuse(error, "too-many-gaps")
    return runs + [_Run(1, 0, 0)] * (3 - len(runs))


def transfer(to: Any, source: Any, name: str | None, is_async: bool, stream: object) -> None:
    check_stream("a copy", stream)
    if not (to.flags.forc and source.flags.forc):
        _transfer_rows(to, source, name, is_async, stream)
    elif isinstance(source, np.ndarray):
        copy_up(to.ptr, source, name, is_async, stream)
    elif isinstance(to, np.ndarray):
        copy_down(to, source.ptr, name, is_async, stream)
    elif is_async:
        memcpy_dtod_async(to.ptr, source.ptr, source.nbytes, stream)
    else:
        memcpy_dtod(to.ptr, source.ptr, source.nbytes)


def _transfer_rows(to: Any, source: Any, name: str | None, is_async: bool, stream: object) -> None:
    (width, _, _), rows, planes = _runs(to, source)
    if planes.length > 1:
        for side, plane_step, row_step in zip(("dst", "src"), planes[1:], rows[1:], strict=True):
            if plane_step % row_step:
                raise RuntimeError(f"{side}'s major stride must be a multiple of middle stride")

    def plane(array: Any, number: int, step: int, pitch: int) -> Pitched | HostSide:
        if not isinstance(array, np.ndarray):
            return Pitched(array.ptr + number * step, pitch)
        shape = planes.length, rows.length, width // array.itemsize
        part = np.lib.stride_tricks.as_strided(array, shape, (step, pitch, array.itemsize))[number]
        side = HostSide(part, part.view(np.uint8), name)
        return as_source(side, owner_of(array)) if array is source else side

    for number in range(planes.length):
        sides = (
            plane(to, number, planes.to_step, rows.to_step),
            plane(source, number, planes.source_step, rows.source_step),
        )
        perform(
            "cuMemcpy2DAsync" if is_async else "cuMemcpy2D",
            driver.copy,
            *sides,
            width,
            rows.length,
            is_async,
            stream=stream,
        )
