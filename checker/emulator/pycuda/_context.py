"""Devices and contexts."""

from enum import IntEnum
from typing import Any

from checker.emulator import device, hardware
from checker.emulator.exceptions import LogicError
from checker.emulator.pycuda._strict import missing_names

# Name: the driver's number for it, and its value. The H100's figures, less the features that we lack.
_ATTRIBUTES = {
    "MAX_THREADS_PER_BLOCK": (1, hardware.MAX_THREADS),
    **{f"MAX_BLOCK_DIM_{axis}": (2 + index, hardware.MAX_BLOCK[index]) for index, axis in enumerate("XYZ")},
    **{f"MAX_GRID_DIM_{axis}": (5 + index, hardware.MAX_GRID[index]) for index, axis in enumerate("XYZ")},
    "MAX_SHARED_MEMORY_PER_BLOCK": (8, hardware.SHARED_BYTES),
    "TOTAL_CONSTANT_MEMORY": (9, hardware.CONSTANT_BYTES),
    "WARP_SIZE": (10, hardware.WARP_SIZE),
    "MAX_PITCH": (11, 2**31 - 1),
    "MAX_REGISTERS_PER_BLOCK": (12, 65536),
    "CLOCK_RATE": (13, 1_980_000),
    "TEXTURE_ALIGNMENT": (14, 512),
    "GPU_OVERLAP": (15, 1),
    "MULTIPROCESSOR_COUNT": (16, 132),
    "KERNEL_EXEC_TIMEOUT": (17, 0),
    "INTEGRATED": (18, 0),
    "CAN_MAP_HOST_MEMORY": (19, 0),
    "COMPUTE_MODE": (20, 0),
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
    "COMPUTE_CAPABILITY_MAJOR": (75, 9),
    "COMPUTE_CAPABILITY_MINOR": (76, 0),
    "MAX_SHARED_MEMORY_PER_MULTIPROCESSOR": (81, 233_472),
    "MAX_REGISTERS_PER_MULTIPROCESSOR": (82, 65536),
    "MANAGED_MEMORY": (83, 0),
    "MAX_SHARED_MEMORY_PER_BLOCK_OPTIN": (97, hardware.SHARED_BYTES_OPT_IN),
    "MAX_BLOCKS_PER_MULTIPROCESSOR": (106, 32),
}


class _Named(IntEnum):
    def __str__(self) -> str:
        return self.name


def enumeration(name: str, members: dict[str, int]) -> Any:
    return _Named(name, members)  # type: ignore[call-arg, arg-type]


device_attribute = enumeration("device_attribute", {name: number for name, (number, _) in _ATTRIBUTES.items()})
limit = enumeration("limit", {"STACK_SIZE": 0, "PRINTF_FIFO_SIZE": 1, "MALLOC_HEAP_SIZE": 2})
ctx_flags = enumeration("ctx_flags", {"SCHED_AUTO": 0, "SCHED_SPIN": 1, "SCHED_YIELD": 2, "SCHED_BLOCKING_SYNC": 4})
event_flags = enumeration("event_flags", {"DEFAULT": 0, "BLOCKING_SYNC": 1, "DISABLE_TIMING": 2})
func_cache = enumeration("func_cache", {"PREFER_NONE": 0, "PREFER_SHARED": 1, "PREFER_L1": 2, "PREFER_EQUAL": 3})


def init(flags: int = 0) -> None:
    device.current().is_initialised = True


def get_version() -> tuple[int, int, int]:
    return 13, 0, 0


def get_driver_version() -> int:
    return 13000


def _require_init(call: str) -> None:
    if not device.current().is_initialised:
        device.current().refuse(LogicError(f"{call} failed: initialization error"), "no-context")


class Device:
    def __init__(self, number: int) -> None:
        _require_init("cuDeviceGet")
        if number != 0:
            raise LogicError("cuDeviceGet failed: invalid device ordinal")

    @staticmethod
    def count() -> int:
        _require_init("cuDeviceGetCount")
        return 1

    def name(self) -> str:
        return "cuda-pitfalls emulator"

    def pci_bus_id(self) -> str:
        return "0000:00:00.0"

    def compute_capability(self) -> tuple[int, int]:
        return self.compute_capability_major, self.compute_capability_minor

    def total_memory(self) -> int:
        return device.current().memory.heap.capacity

    def get_attribute(self, attribute: int) -> int:
        return _ATTRIBUTES[device_attribute(attribute).name][1]

    def get_attributes(self) -> dict[Any, int]:
        return {attribute: self.get_attribute(attribute) for attribute in device_attribute}

    def make_context(self, flags: int = 0) -> "Context":
        if device.current().abort:
            device.current().contexts.append(None)
            try:
                device.current().enter("cuCtxCreate", waits=True)
            finally:
                device.current().contexts.pop()
        context = Context()
        context.push()
        return context

    def retain_primary_context(self) -> "Context":
        return _PRIMARY

    def __getattr__(self, name: str) -> int:
        if name.upper() not in _ATTRIBUTES:
            raise AttributeError(f"'Device' object has no attribute '{name}'")
        return _ATTRIBUTES[name.upper()][1]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Device)

    def __hash__(self) -> int:
        return 0


class Context:
    """Every context shares the one emulated device's memory."""

    __getattr__ = missing_names("Context", "handle get_api_version enable_peer_access disable_peer_access")

    def push(self) -> None:
        device.current().contexts.append(self)

    @staticmethod
    def pop() -> None:
        if not device.current().contexts:
            raise LogicError("context::pop failed: invalid device context - cannot pop non-current context")
        device.current().contexts.pop()

    def detach(self) -> None:
        gpu = device.current()
        gpu.wait()
        gpu.contexts = [context for context in gpu.contexts if context is not self]

    @staticmethod
    def get_current() -> "Context | None":
        return next(reversed(device.current().contexts), None)

    @staticmethod
    def get_device() -> Device:
        device.current().enter("cuCtxGetDevice")
        return Device(0)

    @staticmethod
    def synchronize() -> None:
        device.current().synchronize("cuCtxSynchronize")

    @staticmethod
    def set_cache_config(preference: int) -> None:
        """A hint about speed, so it changes nothing here."""

    @staticmethod
    def get_limit(which: int) -> int:
        if which != limit.MALLOC_HEAP_SIZE:
            device.current().unsupported(f"reading the limit {limit(which)}")
        return device.current().kernel_heap_bytes

    @staticmethod
    def set_limit(which: int, value: int) -> None:
        # The emulator's stacks and printf buffer have limits of their own.
        if which == limit.MALLOC_HEAP_SIZE:
            device.current().kernel_heap_bytes = value


_PRIMARY = Context()
