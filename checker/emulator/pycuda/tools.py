"""`pycuda.tools`: contexts, caches that go with them, and type names."""

import functools
from collections.abc import Callable
from typing import Any

from checker.emulator import device
from checker.emulator.pycuda._context import Context, Device, init
from checker.emulator.pycuda._strict import missing_names
from checker.emulator.pycuda._type_names import dtype_to_ctype as dtype_to_ctype
from checker.emulator.pycuda._type_names import get_or_register_dtype as get_or_register_dtype

__getattr__ = missing_names(
    "pycuda.tools",
    "Argument DebugMemoryPool DeviceData DeviceMemoryPool OccupancyRecord PageLockedAllocator PageLockedMemoryPool "
    "ScalarArg VectorArg bitlog2 get_arg_type get_default_device init_cuda_context_fixture parse_c_arg register_dtype",
)


def make_default_context(ctx_maker: Callable[[Device], Context] | None = None) -> Context:
    return (ctx_maker or Device.make_context)(Device(0))


def context_dependent_memoize(func: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(func)
    def remembering(*args: Any, **named: Any) -> Any:
        memos, key = device.current().memos, (func, Context.get_current(), args, frozenset(named.items()))
        if key not in memos:
            memos[key] = func(*args, **named)
        return memos[key]

    return remembering


def clear_context_caches() -> None:
    device.current().memos.clear()


def mark_cuda_test(inner_f: Callable[..., Any]) -> Callable[..., None]:
    """Gives a test a context of its own."""

    @functools.wraps(inner_f)
    def in_new_context(*args: Any, **named: Any) -> None:
        init()
        make_default_context()
        try:
            inner_f(*args, **named)
        finally:
            Context.pop()
            clear_context_caches()

    return in_new_context
