"""A Python object as the host's side of a copy, under PyCUDA's conditions."""

from typing import Any

import numpy as np

from checker.emulator import device
from checker.emulator.driver import HostSide
from checker.emulator.events import Array
from checker.emulator.pycuda._calls import refuse
from checker.emulator.pycuda._unset_copies import as_destination, as_source


def owner_of(value: object) -> object:
    """The object whose death frees the bytes that `value` shows."""
    while isinstance(value, memoryview) or (isinstance(value, np.ndarray) and value.base is not None):
        value = value.obj if isinstance(value, memoryview) else value.base
    return value


def host_side(source: Any, name: str | None, writable: bool = False) -> HostSide:
    """All of its bytes, as one row."""
    if isinstance(source, np.ndarray) and source.dtype.kind in "mM":
        source = source.view(np.int64)
    try:
        view = memoryview(source)
    except TypeError:
        kind, is_address = type(source).__name__, device.current().memory.is_address(source)
        error = TypeError(f"a bytes-like object is required, not '{kind}'")
        reason = "not-a-buffer" if isinstance(source, list | tuple) else "not-host-data"
        refuse(error, reason, name=name, type=kind, is_source=not writable, is_address=is_address)
    if not view.contiguous:
        refuse(ValueError("ndarray is not contiguous"), "not-contiguous", name=name)
    if writable and view.readonly:
        is_array = isinstance(source, np.ndarray)
        raise ValueError("buffer source array is read-only") if is_array else BufferError("Object is not writable.")
    array: Array = np.asarray(source if isinstance(source, np.ndarray | np.generic) else view)
    flat = array.reshape(-1, order="A")
    # An object array holds the addresses of Python objects. Those are what get copied up; none come down.
    flat = np.array([id(item) for item in flat], np.uintp) if flat.dtype.hasobject else flat
    side = HostSide(array, flat.view(np.uint8)[None], name)
    return as_destination(side, source) if writable else as_source(side, owner_of(source))
