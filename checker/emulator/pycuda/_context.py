"""Devices and contexts."""

from typing import Any

from checker.emulator import device, driver, hardware
from checker.emulator.events import NotChecked
from checker.emulator.pycuda._calls import check, perform, refuse, session
from checker.emulator.pycuda._enumerations import compute_mode, enumeration, func_cache
from checker.emulator.pycuda._exceptions import LogicError
from checker.emulator.pycuda._strict import missing_function, missing_names, unsigned, wrong_types
from checker.source.calls import current_call

_PCI_BUS_ID = "0000:00:00.0"


device_attribute = enumeration(
    "device_attribute",
    {name: number for name, (number, _) in hardware.ATTRIBUTES.items()},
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
        return hardware.NAME

    def pci_bus_id(self) -> str:
        return _PCI_BUS_ID

    def can_access_peer(self, other: "Device", /) -> bool:
        return False

    def compute_capability(self) -> tuple[int, int]:
        return self.compute_capability_major, self.compute_capability_minor

    def total_memory(self) -> int:
        return device.current().memory.heap.capacity

    def get_attribute(self, attribute: Any, /) -> Any:
        if not isinstance(attribute, device_attribute):
            wrong_types("get_attribute", "the argument", attribute, "a member of `device_attribute`")
        return compute_mode.DEFAULT if attribute.name == "COMPUTE_MODE" else hardware.attribute(attribute.name)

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
        value: int = self.get_attribute(getattr(device_attribute, name.upper()))
        return value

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
        gpu, where = device.current(), current_call().where
        gpu.wait(where)
        if any(context is not self for context in session.contexts):
            gpu.record(NotChecked(where, "whether memory that was allocated in this context is used after it has gone"))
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
        session.cache_preference = preference

    @staticmethod
    def get_cache_config() -> Any:
        return func_cache(session.cache_preference)

    @staticmethod
    def get_limit(which: Any, /) -> int:
        return device.current().settings[which.name]

    @staticmethod
    def set_limit(which: Any, value: int, /) -> None:
        perform("cuCtxSetLimit", driver.set_limit, which.name, unsigned("set_limit", "the value", value))


_PRIMARY = Context()
