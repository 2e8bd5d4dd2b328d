"""Devices and contexts."""

from typing import Any

from checker.emulator import device, driver, hardware
from checker.emulator.pycuda._calls import check, perform, refuse, session
from checker.emulator.pycuda._enumerations import compute_mode, enumeration, func_cache, limit
from checker.emulator.pycuda._exceptions import LogicError
from checker.emulator.pycuda._strict import missing_function, missing_names, unsigned, wrong_types
from checker.source.calls import current_call

# Name: the driver's number for it, and its value. The H100's figures, less the features that we lack.
_ATTRIBUTES = {
    "MAX_THREADS_PER_BLOCK": (1, hardware.MAX_THREADS),
    **{f"MAX_BLOCK_DIM_{axis}": (2 + index, hardware.MAX_BLOCK[index]) for index, axis in enumerate("XYZ")},
    **{f"MAX_GRID_DIM_{axis}": (5 + index, hardware.MAX_GRID[index]) for index, axis in enumerate("XYZ")},
    "MAX_SHARED_MEMORY_PER_BLOCK": (8, hardware.SHARED_BYTES),
    "TOTAL_CONSTANT_MEMORY": (9, hardware.CONSTANT_BYTES),
    "SHARED_MEMORY_PER_BLOCK": (8, hardware.SHARED_BYTES),
    "WARP_SIZE": (10, hardware.WARP_SIZE),
    "MAX_PITCH": (11, 2**31 - 1),
    "MAX_REGISTERS_PER_BLOCK": (12, 65536),
    "REGISTERS_PER_BLOCK": (12, 65536),
    "CLOCK_RATE": (13, 1_980_000),
    "TEXTURE_ALIGNMENT": (14, 512),
    "GPU_OVERLAP": (15, 1),
    "MULTIPROCESSOR_COUNT": (16, 132),
    "KERNEL_EXEC_TIMEOUT": (17, 0),
    "INTEGRATED": (18, 0),
    "CAN_MAP_HOST_MEMORY": (19, 0),
    "COMPUTE_MODE": (20, compute_mode.DEFAULT),
    "SURFACE_ALIGNMENT": (30, 512),
    "CONCURRENT_KERNELS": (31, 1),
    "ECC_ENABLED": (32, 1),
    "PCI_BUS_ID": (33, 0),
    "PCI_DEVICE_ID": (34, 0),
    "TCC_DRIVER": (35, 0),
    "MEMORY_CLOCK_RATE": (36, 2_619_000),
    "GLOBAL_MEMORY_BUS_WIDTH": (37, 5120),
    "L2_CACHE_SIZE": (38, 50 << 20),
    "MAX_THREADS_PER_MULTIPROCESSOR": (39, 2048),
    "ASYNC_ENGINE_COUNT": (40, 3),
    "UNIFIED_ADDRESSING": (41, 1),
    "PCI_DOMAIN_ID": (50, 0),
    "TEXTURE_PITCH_ALIGNMENT": (51, 32),
    "COMPUTE_CAPABILITY_MAJOR": (75, 9),
    "COMPUTE_CAPABILITY_MINOR": (76, 0),
    "STREAM_PRIORITIES_SUPPORTED": (78, 1),
    "GLOBAL_L1_CACHE_SUPPORTED": (79, 1),
    "LOCAL_L1_CACHE_SUPPORTED": (80, 1),
    "MAX_SHARED_MEMORY_PER_MULTIPROCESSOR": (81, 233_472),
    "MAX_REGISTERS_PER_MULTIPROCESSOR": (82, 65536),
    "MANAGED_MEMORY": (83, 0),
    "MULTI_GPU_BOARD": (84, 0),
    "MULTI_GPU_BOARD_GROUP_ID": (85, 0),
    "SINGLE_TO_DOUBLE_PRECISION_PERF_RATIO": (87, 2),
    "MAX_SHARED_MEMORY_PER_BLOCK_OPTIN": (97, hardware.SHARED_BYTES_OPT_IN),
    "MAX_BLOCKS_PER_MULTIPROCESSOR": (106, 32),
    "MAX_PERSISTING_L2_CACHE_SIZE": (108, 32_768_000),
    "RESERVED_SHARED_MEMORY_PER_BLOCK": (111, 1024),
}
_PCI_BUS_ID = "0000:00:00.0"


device_attribute = enumeration(
    "device_attribute",
    {name: number for name, (number, _) in _ATTRIBUTES.items()},
    missing="MAXIMUM_(TEXTURE|SURFACE).*|HANDLE_TYPE_.*|.*(MANAGED|PAGEABLE|REGISTERED)_.*|.*_SUPPORTED",
)


def init(flags: int = 0) -> None:
    session.is_initialised = True


def get_version() -> tuple[int, int, int]:
    return 13, 0, 0


def get_driver_version() -> int:
    return 13000


def _require_init(call: str) -> None:
    if not session.is_initialised:
        refuse(LogicError(f"{call} failed: initialization error"), "no-context")


class Device:
    def __init__(self, number: int | str, /) -> None:
        if not isinstance(number, int | str):
            wrong_types("Device", "the number", number, "a Python int")
        _require_init("cuDeviceGet")
        if number not in (0, _PCI_BUS_ID):
            raise LogicError("cuDeviceGet failed: invalid device ordinal")

    @staticmethod
    def count() -> int:
        _require_init("cuDeviceGetCount")
        return 1

    def name(self) -> str:
        return "cuda-pitfalls emulator"

    def pci_bus_id(self) -> str:
        return _PCI_BUS_ID

    def can_access_peer(self, other: "Device", /) -> bool:
        return False

    def compute_capability(self) -> tuple[int, int]:
        return self.compute_capability_major, self.compute_capability_minor

    def total_memory(self) -> int:
        return device.current().memory.heap.capacity

    def get_attribute(self, attribute: Any, /) -> int:
        if not isinstance(attribute, device_attribute):
            wrong_types("get_attribute", "the argument", attribute, "a member of `device_attribute`")
        value: int = _ATTRIBUTES[attribute.name][1]
        return value

    def get_attributes(self) -> dict[Any, int]:
        return {attribute: self.get_attribute(attribute) for attribute in device_attribute}

    def make_context(self, flags: int = 0) -> "Context":
        if device.current().abort:
            check("cuCtxCreate", driver.Call(device.current(), "cuCtxCreate", current_call().where).begin(waits=True))
        context = Context()
        context.push()
        return context

    def retain_primary_context(self) -> "Context":
        return _PRIMARY

    def __getattr__(self, name: str) -> int:
        return self.get_attribute(getattr(device_attribute, name.upper()))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Device)

    def __hash__(self) -> int:
        return 0


class Context:
    """Every context shares the one emulated device's memory."""

    __getattr__ = missing_names("Context", "handle get_api_version")
    attach = missing_function("`Context.attach`")
    enable_peer_access = disable_peer_access = missing_function("access between devices")
    get_shared_config = missing_function("`Context.get_shared_config`")

    def push(self) -> None:
        session.contexts.append(self)

    @staticmethod
    def pop() -> None:
        if not session.contexts:
            raise LogicError("context::pop failed: invalid device context - cannot pop non-current context")
        session.contexts.pop()

    def detach(self) -> None:
        device.current().wait(current_call().where)
        session.contexts[:] = [context for context in session.contexts if context is not self]

    @staticmethod
    def get_current() -> "Context | None":
        return next(reversed(session.contexts), None)

    @staticmethod
    def get_device() -> Device:
        perform("cuCtxGetDevice")
        return Device(0)

    @staticmethod
    def synchronize() -> None:
        perform("cuCtxSynchronize", driver.wait)

    # These two are hints about speed, so they change nothing here.
    @staticmethod
    def set_shared_config(config: int, /) -> None:
        perform("cuCtxSetSharedMemConfig")

    @staticmethod
    def set_cache_config(preference: int, /) -> None:
        device.current().settings["cache"] = preference

    @staticmethod
    def get_cache_config() -> Any:
        return device.current().settings.get("cache", func_cache.PREFER_NONE)

    @staticmethod
    def get_limit(which: Any, /) -> int:
        gpu = device.current()
        if which == limit.MALLOC_HEAP_SIZE:
            return gpu.kernel_heap_bytes
        return gpu.settings.get(which.name, 1024 if which == limit.STACK_SIZE else 8_650_752)

    @staticmethod
    def set_limit(which: Any, value: int, /) -> None:
        # The emulator's stacks and printf buffer have limits of their own, so those values are only kept.
        device.current().settings[which.name] = unsigned("set_limit", "the value", value)
        if which == limit.MALLOC_HEAP_SIZE:
            device.current().kernel_heap_bytes = value


_PRIMARY = Context()
