"""`pycuda.tools`: contexts, caches that go with them, pools, occupancy and type names."""

# ruff: noqa: F401

import functools
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from checker.emulator import device, driver
from checker.emulator.pycuda._calls import call_of, check, check_stream, perform, refuse, session, unsupported
from checker.emulator.pycuda._context import Context, Device, init
from checker.emulator.pycuda._occupancy import DeviceData, OccupancyRecord
from checker.emulator.pycuda._pools import DeviceMemoryPool, PageLockedAllocator, PageLockedMemoryPool, bitlog2
from checker.emulator.pycuda._strict import missing_names
from checker.emulator.pycuda._type_names import (
    Argument,
    ScalarArg,
    VectorArg,
    dtype_to_ctype,
    get_or_register_dtype,
    parse_c_arg,
    register_dtype,
)

__getattr__ = missing_names("pycuda.tools", "DebugMemoryPool get_arg_type")


def get_default_device(default: int = 0) -> Device:
    return Device(default)


def make_default_context(ctx_maker: Callable[[Device], Context] | None = None) -> Context:
    Device.count()
    return (ctx_maker or Device.make_context)(Device(0))


def context_dependent_memoize(func: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(func)
    def remembering(*args: Any, **named: Any) -> Any:
        memos, key = session.memos, (func, Context.get_current(), args, frozenset(named.items()))
        if key not in memos:
            memos[key] = func(*args, **named)
        return memos[key]

    return remembering


def clear_context_caches() -> None:
    session.memos.clear()


def init_cuda_context_fixture() -> Iterator[None]:
    """Gives a test a context of its own."""
    init()
    make_default_context()
    try:
        yield
    finally:
        Context.pop()
        clear_context_caches()


def mark_cuda_test(inner_f: Callable[..., Any]) -> Callable[..., Any]:
    return contextmanager(init_cuda_context_fixture)()(inner_f)
