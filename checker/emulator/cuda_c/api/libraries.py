"""What a library's header may ask for, beyond the runtime API. include/library_support.h describes each call."""

import ctypes
from ctypes import c_size_t

from checker.emulator import driver
from checker.emulator.cuda_c.api.kernels import pack_arguments
from checker.emulator.cuda_c.api.runtime import ApiCall, provided, signed, succeed
from checker.emulator.driver import Status

_MOST_THREADS = 256


def _text(address: int) -> str:
    return ctypes.string_at(address).decode()


@provided
def lack(api: ApiCall, name: int) -> Status:
    api.unchecked.unsupported(f"`{_text(name)}`")


@provided
def refuse_argument(api: ApiCall, reason: int, function: int, name: int, given: int, least: int) -> int:
    facts = {"function": _text(function), "name": _text(name), "given": signed(given), "needed": signed(least)}
    api.unchecked.refuse(_text(reason), Status.INVALID_VALUE, **facts)
    return 0  # It is no error of the runtime's.


@provided
def allocate_for_library(api: ApiCall, result: int, size: int, name: int) -> Status:
    status, allocation = driver.allocate(api.on(), size, "library", _text(name))
    api.store(result, c_size_t(allocation.buffer.address if allocation else 0))
    return status


@provided
def free_for_library(api: ApiCall, address: int) -> Status:
    """A reset of the device may have freed it already."""
    is_gone = api.runtime.device.memory.describe(address).kind == "freed"
    return Status.SUCCESS if is_gone else driver.free(api.on(), address, ["library"])


@provided
def launch_for_library(api: ApiCall, file: int, macros: int, name: int, count: int, table: int, stream: int) -> Status:
    key = _text(file), f"{_text(macros)} NAME={_text(name)}"
    if key not in api.runtime.library_kernels:
        api.runtime.library_kernels[key] = _load(api.begin(), *key)
    function, threads = api.runtime.library_kernels[key], min(count, _MOST_THREADS)
    grid, block = (-(-count // threads), 1, 1), (threads, 1, 1)
    values = pack_arguments(api, function, table)
    return api.submit(stream, lambda api: driver.launch(api.on(stream), function, grid, block, 0, values))


def _load(call: driver.Call, file: str, macros: str) -> driver.Function:
    from checker.emulator.own_kernels import recipes  # Few programs need it.

    program = recipes.program(recipes.Recipe("file", (file.removesuffix(".cu"), macros), bool(call.device.recorder)))
    # Nobody typed these lines, so what goes wrong in them is placed at the call.
    status, module = driver.load(call, program, [None], waits=False)
    succeed(status)
    assert module
    (kernel,) = program.kernels.values()
    return driver.Function(module, kernel, is_library_kernel=True)
