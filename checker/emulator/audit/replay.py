"""Performs a call log on a fresh device. Kernels are instrumented here, and no host address in the log is followed."""

import gc
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from checker.emulator import driver, events
from checker.emulator.audit import entries
from checker.emulator.compiler import build
from checker.emulator.device import Device
from checker.emulator.driver.calls import LOGGED
from checker.emulator.driver.copies import rows_of
from checker.emulator.events import Array
from checker.emulator.module import LoadedModule
from checker.emulator.own_kernels import recipes
from checker.emulator.runtime.abi import Space
from checker.emulator.timing.records import Profile

_METHODS = ("collect", "free", "deliver_kernel_output", "record", "release_collected", "wait", "wait_to_free")
# A front end records events too, about the host. These say what the device did, so they may only arise here.
_DEVICE_EVENTS = (
    events.Allocated,
    events.Copied,
    events.Launched,
    events.Printed,
    Profile,
    events.RepeatsOmitted,
    events.ValuesPassed,
)


class InvalidLog(Exception):
    """No front end could have made these calls."""


def _require(condition: object) -> None:
    if not condition:
        raise InvalidLog


def replay(device: Device, log: Sequence[object]) -> None:
    *calls, end = log or [None]
    if not isinstance(end, entries.End):
        raise InvalidLog
    # Pointers are logged as numbers, so each buffer must get the window that it had. An earlier replay may hold some.
    if device.memory.has_foreign_mappings():
        gc.collect()
    device.memory.skipped_windows = set(end.skipped_windows)
    replayer = _Replayer(device)
    for entry in calls:
        replayer.perform(entry)


class _Replayer:
    def __init__(self, device: Device) -> None:
        self._device = device
        self._modules: list[LoadedModule] = []
        self._events: dict[int, driver.CudaEvent] = {}
        self._registered: list[Array] = []

    def perform(self, entry: object) -> None:
        match entry:
            case entries.DriverCall():
                self._call_driver(entry)
            case entries.DeviceCall(method, arguments, options) if method in _METHODS:
                if method == "record":
                    (event,) = arguments
                    _require(not isinstance(event, _DEVICE_EVENTS) and not getattr(event, "released", None))
                getattr(self._device, method)(*map(self._resolved, arguments), **options)
            case entries.HostWrite(window, offset, data):
                allocation = self._device.memory.by_window[window]
                _require(allocation.buffer.is_host_accessible)
                allocation.data[offset : offset + data.size] = data
            case _:
                raise InvalidLog

    def _call_driver(self, entry: entries.DriverCall) -> None:
        device, arguments, options = self._device, list(map(self._resolved, entry.arguments)), dict(entry.options)
        _require(not any(isinstance(value, int) and value < 0 for value in (*arguments, *options.values())))
        if not entry.stream.is_blocking:
            device.order.new_stream(None, is_blocking=False)
        if entry.function == "allocate":
            # Its signature refuses any option that a front end cannot give. Two of the others need care.
            if "space" in options:  # Only a library's record, such as a texture's, is not in global memory.
                _require((arguments[1], options["space"]) == ("library", Space.CONSTANT))
            if options.get("home"):
                self._registered.append(np.zeros(arguments[0], np.uint8))
                options["home"] = self._registered[-1].ctypes.data
        elif entry.function == "load":
            _require(isinstance(entry.arguments[0], entries.ProgramRef))
            if arguments[0] is None:
                return  # It did not compile.
            arguments, options = arguments[:2], {}  # Without their homes, managed variables get pages of their own.
        call = driver.Call(device, entry.name, entry.where, entry.stream)
        result = LOGGED[entry.function](call, *arguments, **options)
        if entry.function == "load" and result[1]:
            self._modules.append(result[1])

    def _resolved(self, value: Any) -> Any:
        match value:
            case entries.ProgramRef(origin) if recipe := recipes.Recipe.of(origin):
                return recipes.program(recipe)
            case entries.ProgramRef(origin):
                return replace(build.program_from_origin(origin), origin=origin) if origin else None
            case entries.FunctionRef():
                module = self._modules[value.module]
                function = driver.Function(module, module.program.kernels[value.symbol], value.is_library_kernel)
                function.allow_dynamic_shared(value.most_dynamic_shared)
                function.is_loaded = value.is_loaded
                return function
            case entries.AllocationRef(window):
                return self._device.memory.by_window[window]
            case entries.EventRef(number, name, is_timed):
                return self._events.setdefault(number, driver.CudaEvent(name, is_timed))
            case entries.DeviceRows(address, pitch):
                _require(pitch >= 0)
                return driver.Pitched(address, pitch)
            case entries.HostRows():
                return self._host_side(value)
        return value

    def _host_side(self, logged: entries.HostRows) -> driver.HostSide:
        """Its array shows the very bytes that are copied, so the log cannot send one thing and report another."""
        height, width = logged.shape
        if logged.shared_at is None:
            rows = (
                np.zeros(logged.shape, np.uint8) if logged.data is None else np.array(logged.data, np.uint8, order="C")
            )
        else:
            reached = self._device.memory.reached_by(logged.shared_at)
            assert reached
            _require(reached[0].buffer.is_host_accessible)
            rows = rows_of(reached[0].data, reached[1], width, height, logged.pitch if height > 1 else width)
        fits = logged.dtype.itemsize and width % logged.dtype.itemsize == 0 and not logged.dtype.hasobject
        array = rows.view(logged.dtype) if fits else rows
        if height == 1 and array.size == np.prod(logged.array_shape):
            array = array[0].reshape(logged.array_shape, order="F" if logged.is_by_column else "C")
        return driver.HostSide(array, rows, **logged.details)
