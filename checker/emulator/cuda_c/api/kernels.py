"""Launches, and questions about a kernel."""

import ctypes
import math
from ctypes import c_int, c_size_t
from dataclasses import replace

from checker.emulator import driver, hardware
from checker.emulator.cuda_c.api.runtime import ApiCall, provided, require, signed
from checker.emulator.datatypes import round_up
from checker.emulator.driver import Status
from checker.emulator.events import PrintfLost
from checker.emulator.runtime.abi import POISON, ByteState

_MOST_DYNAMIC_SHARED, _CARVEOUT = 8, 9
_OF_CLUSTERS = range(10, 16)
_REGISTERS = "whether the kernel's registers, which only nvcc can count, allow fewer blocks or threads"


class _Attributes(ctypes.Structure):
    _fields_ = (("static_shared", c_size_t), ("most_threads", c_int), ("most_dynamic_shared", c_int))


def _function(api: ApiCall, stub: int) -> driver.Function:
    api.begin()
    if stub in api.runtime.refused:
        feature, where = api.runtime.refused[stub]
        api.runtime.device.unsupported(feature, where or api.unchecked.where)
    require(stub in api.runtime.kernels, Status.INVALID_HANDLE)
    function = api.runtime.kernels[stub]
    return _named_after_call(api, function) if function.is_library_kernel else function


class _Renamed(dict[tuple[driver.Function, str], driver.Function]):
    pass


def _named_after_call(api: ApiCall, function: driver.Function) -> driver.Function:
    """The names of a library's kernel and of its pointers mean nothing to the student."""
    renamed, name = api.runtime.kept(_Renamed), api.unchecked.name or "a library"
    if (function, name) not in renamed:
        parameters = tuple(replace(one, name="") if one.type.target else one for one in function.kernel.parameters)
        kernel = replace(function.kernel, name=name, parameters=parameters)
        renamed[function, name] = driver.Function(function.module, kernel, is_library_kernel=True)
    return renamed[function, name]


def pack_arguments(api: ApiCall, function: driver.Function, table: int) -> bytes:
    kernel, memory = function.kernel, api.runtime.device.memory
    packed = bytearray(kernel.argument_bytes)
    require(table or not kernel.parameters)
    for number, parameter in enumerate(kernel.parameters):
        size = min(parameter.type.size, len(packed) - parameter.offset)
        address = c_size_t.from_address(table + 8 * number).value
        packed[parameter.offset : parameter.offset + size] = ctypes.string_at(address, size)
        # Registered memory also has an address in a window, by which a launch knows its arguments' buffers.
        for scalar in parameter.type.scalars if memory.shared_with_host else ():
            if scalar.kind == "pointer":
                pointer = c_size_t.from_buffer(packed, parameter.offset + scalar.offset)
                pointer.value = memory.seen_by_device(pointer.value) or pointer.value
    return bytes(packed)


def _argument_state(api: ApiCall, function: driver.Function, table: int) -> bytes:
    """A struct may go to a kernel with unset members, for as long as no thread reads them."""
    state = bytearray([ByteState.WRITTEN]) * function.kernel.argument_bytes
    for number, parameter in enumerate(function.kernel.parameters):
        address = c_size_t.from_address(table + 8 * number).value
        for member in api.runtime.host.unset.unset_members(address, parameter.type):
            state[parameter.offset + member.offset : parameter.offset + member.offset + member.size] = bytes(
                member.size
            )
    return bytes(state) if 0 in state else b""


@provided
def launch(api: ApiCall, stub: int, grid_at: int, block_at: int, table: int, shared: int, stream: int) -> Status:
    return _launch(api, stub, grid_at, block_at, table, shared, stream, is_cooperative=False)


@provided
def launch_cooperative(
    api: ApiCall, stub: int, grid_at: int, block_at: int, table: int, shared: int, stream: int
) -> Status:
    return _launch(api, stub, grid_at, block_at, table, shared, stream, is_cooperative=True)


def _launch(
    api: ApiCall, stub: int, grid_at: int, block_at: int, table: int, shared: int, stream: int, is_cooperative: bool
) -> Status:
    function, runtime = _function(api, stub), api.runtime
    (x, y, z), (width, height, depth) = ((ctypes.c_uint * 3).from_address(at) for at in (grid_at, block_at))
    values = pack_arguments(api, function, table)
    state = _argument_state(api, function, table) if POISON in values else b""

    def work(api: ApiCall) -> Status:
        call = api.on(stream)
        status = driver.launch(call, function, (x, y, z), (width, height, depth), shared, values, is_cooperative, state)
        if runtime.device.printed and not runtime.unprinted:
            start = runtime.device.printed[0].decode(errors="replace")[:80]
            runtime.unprinted = PrintfLost(call.where, function.kernel.name, start)
        return status

    return api.submit(stream, work)


@provided
def set_attribute(api: ApiCall, stub: int, which: int, value: int) -> Status:
    function = _function(api, stub)
    if which in _OF_CLUSTERS:
        api.unchecked.unsupported("a cluster of blocks")
    require(which == _MOST_DYNAMIC_SHARED or (which == _CARVEOUT and -1 <= signed(value) <= 100))
    return function.allow_dynamic_shared(signed(value)) if which == _MOST_DYNAMIC_SHARED else Status.SUCCESS


@provided
def kernel_attributes(api: ApiCall, result: int, stub: int) -> Status:
    function = _function(api, stub)
    api.store(
        result, _Attributes(function.static_shared_bytes, function.kernel.max_threads, function.most_dynamic_shared)
    )
    return Status.SUCCESS


def _resident_blocks(function: driver.Function, threads: int, shared: int) -> int:
    """On one multiprocessor."""
    if threads > function.kernel.max_threads or shared > function.most_dynamic_shared:
        return 0
    return hardware.resident_blocks(threads, function.static_shared_bytes + shared)


@provided
def resident_blocks(api: ApiCall, result: int, stub: int, threads: int, shared: int) -> Status:
    require(signed(threads) > 0)
    api.unchecked.not_checked(_REGISTERS)
    api.store(result, c_int(_resident_blocks(_function(api, stub), threads, shared)))
    return Status.SUCCESS


@provided
def best_block(api: ApiCall, blocks_result: int, threads_result: int, stub: int, shared: int, most: int) -> Status:
    function = _function(api, stub)
    api.unchecked.not_checked(_REGISTERS)
    most = min(most or hardware.MAX_THREADS, function.kernel.max_threads)
    sizes = [min(size, most) for size in range(round_up(most, hardware.WARP_SIZE), 0, -hardware.WARP_SIZE)]
    blocks, threads = max(((_resident_blocks(function, size, shared), size) for size in sizes), key=math.prod)
    api.store(blocks_result, c_int(blocks * hardware.attribute("MULTIPROCESSOR_COUNT")))
    api.store(threads_result, c_int(threads))
    return Status.SUCCESS
