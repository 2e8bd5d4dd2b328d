"""A kernel as Python calls it, with PyCUDA's rules for each argument of a launch."""

from collections.abc import Callable, Sequence
from typing import Any, Self

from checker.emulator import device, driver
from checker.emulator.events import ArgumentsPassed, Dimensions
from checker.emulator.pycuda._arguments import ArgumentHandler, Packed, format_code, pack_by_format, pack_values
from checker.emulator.pycuda._calls import call_of, check, check_context, check_stream, perform, refuse, unsupported
from checker.emulator.pycuda._clocks import emulated
from checker.emulator.pycuda._enumerations import function_attribute
from checker.emulator.pycuda._exceptions import ArgumentError, LaunchError, LogicError
from checker.emulator.pycuda._streams import Event
from checker.emulator.pycuda._strict import missing_names, unsigned
from checker.source.calls import current_call


def _seconds_since(start: Event) -> Callable[[], float]:
    end = Event().record()
    return lambda: end.synchronize().time_since(start) / 1000


class Function:
    __getattr__ = missing_names(
        "Function",
        "num_regs local_size_bytes const_size_bytes ptx_version binary_version cache_mode_ca param_set_texref "
        "set_block_shape set_shared_size param_set param_set_size param_seti param_setf param_setv "
        "launch launch_grid launch_grid_async",
    )

    def __init__(self, function: driver.Function, context: object = None) -> None:
        """With no `context`, it runs in any, as the kernels that PyCUDA generates seem to."""
        self._context = context
        self._function, self._kernel = function, function.kernel
        self._parameters = tuple((one.name, one.type, one.offset) for one in function.kernel.parameters)
        self.max_threads_per_block, self.shared_size_bytes = function.kernel.max_threads, function.static_shared_bytes
        self.max_dynamic_shared_size_bytes = function.most_dynamic_shared
        self._passed: ArgumentsPassed | None = None  # to its latest launch
        self.preferred_shared_memory_carveout = -1

    def get_attribute(self, attribute: int) -> int:
        return int(getattr(self, function_attribute(attribute).name.lower()))

    def set_attribute(self, attribute: int, value: int) -> None:
        if attribute == function_attribute.MAX_DYNAMIC_SHARED_SIZE_BYTES:
            check("cuFuncSetAttribute", self._function.allow_dynamic_shared(value))
        elif attribute != function_attribute.PREFERRED_SHARED_MEMORY_CARVEOUT or not -1 <= value <= 100:
            check("cuFuncSetAttribute", driver.Status.INVALID_VALUE)
        setattr(self, function_attribute(attribute).name.lower(), value)

    def set_cache_config(self, preference: int) -> None:
        """A hint about speed, so it changes nothing here."""

    @emulated
    def __call__(
        self,
        *args: Any,
        block: Any = None,
        grid: Any = (1, 1),
        shared: Any = 0,
        stream: object = None,
        texrefs: Any = (),
        time_kernel: bool = False,
        **unknown: Any,
    ) -> float | None:
        if unknown:
            raise ValueError(f"extra keyword arguments: {','.join(unknown)}")
        check_stream("a launch", stream)
        if texrefs:
            unsupported("textures")
        if block is None:
            refuse(ValueError("must specify block size"), "block-form", block=block)
        threads = self._block(block)
        packed = pack_values(args, current_call().arguments)
        self._record_arguments(packed)
        handlers = [argument for argument in args if isinstance(argument, ArgumentHandler)]
        for handler in handlers:
            handler.pre_call(stream)
        if time_kernel and stream is not None:
            raise AssertionError("Can't time the kernel on an asynchronous invocation")
        start = Event().record() if time_kernel else None
        self._launch(grid, threads, shared, packed, stream)
        seconds = _seconds_since(start)() if start else None
        if stream is None and (time_kernel or any(handler.copies_down for handler in handlers)):
            perform("cuCtxSynchronize", driver.wait)
        for handler in handlers:
            handler.post_call(stream)
        return seconds

    def prepare(self, arg_types: Any, texrefs: Any = ()) -> Self:
        if texrefs:
            unsupported("textures")
        self.arg_format = "".join(map(format_code, arg_types))
        return self

    def prepared_call(self, grid: Any, block: Any, *args: Any, shared_size: int = 0) -> None:
        self.prepared_async_call(grid, block, None, *args, shared_size=shared_size)

    def prepared_async_call(self, grid: Any, block: Any, stream: object, *args: Any, shared_size: int = 0) -> None:
        check_stream("prepared_async_call", stream)
        self._launch_prepared(grid, block, shared_size, args, stream)

    def prepared_timed_call(self, grid: Any, block: Any, *args: Any, shared_size: int = 0) -> Callable[[], float]:
        start = Event().record()
        self._launch_prepared(grid, block, shared_size, args)
        return _seconds_since(start)

    @emulated
    def _launch_prepared(self, grid: Any, block: Any, shared: int, args: Sequence[Any], stream: object = None) -> None:
        threads = self._block(block)
        packed = pack_by_format(self.arg_format, args)
        self._record_arguments(packed, is_prepared=True)
        self._launch(grid, threads, shared, packed, stream)

    def _record_arguments(self, packed: Packed, is_prepared: bool = False) -> None:
        where, given = current_call().where, tuple(packed.given)
        if not (self._passed and (self._passed.where, self._passed.given) == (where, given)):
            self._passed = ArgumentsPassed(where, self._kernel.name, self._parameters, given, is_prepared)
        device.current().record(self._passed)
        for index, argument in enumerate(given):
            if argument.form == "invalid":
                raise TypeError(f"invalid type on parameter #{index} (0-based)")

    def _block(self, block: Any) -> Dimensions:
        if not hasattr(block, "__iter__"):
            error = TypeError(f"argument after * must be an iterable, not {type(block).__name__}")
            refuse(error, "block-form", block=repr(block))
        if not isinstance(block, tuple) or len(block) != 3 or not all(isinstance(size, int) for size in block):
            error = ArgumentError(
                "Python argument types in\n    Function._set_block_shape\ndid not match C++ signature"
            )
            refuse(error, "block-form", block=repr(block))
        call = call_of("cuFuncSetBlockShape")
        if self._context:
            check_context(call.name, "kernel", self._context)
        check(call.name, call.begin() or driver.check_block(call, self._function, block))
        return block

    def _grid(self, grid: Any) -> Dimensions:
        if not isinstance(grid, tuple):
            error = ArgumentError("Python argument types in\n    Function._launch_kernel\ndid not match C++ signature")
            refuse(error, "grid-form", grid=repr(grid))
        if len(grid) > 3:
            text = "function::launch_kernel failed: invalid resource handle - too many grid dimensions in kernel launch"
            refuse(LogicError(text), "grid-form", grid=repr(grid))
        for size in grid:
            if not isinstance(size, int):
                text = "No registered converter was able to produce a C++ rvalue of type unsigned int from this Python"
                refuse(TypeError(f"{text} object of type {type(size).__name__}"), "grid-form", grid=repr(grid))
            unsigned("a launch", "the grid", size, 32)
        x, y, z = (*grid, 1, 1, 1)[:3]
        return x, y, z

    def _launch(self, grid: Any, block: Dimensions, shared: Any, packed: Packed, stream: object) -> None:
        sizes, kernel = (self._grid(grid), block, unsigned("a launch", "`shared`", shared, 32)), self._kernel
        if len(packed.bytes) > kernel.argument_bytes:
            raise LaunchError("cuLaunchKernel failed: too many resources requested for launch")
        if kernel.argument_bytes and not packed.bytes:
            check("cuLaunchKernel", driver.Status.INVALID_VALUE)
        perform("cuLaunchKernel", driver.launch, self._function, *sizes, packed.bytes, stream=stream)
