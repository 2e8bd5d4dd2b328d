"""The device's adjustable limits."""

from checker.emulator import hardware
from checker.emulator.datatypes import round_up
from checker.emulator.driver.calls import Call, Status, logged
from checker.emulator.runtime.abi import Service

_STACK_GRANULE = 16
# Once a kernel that could use the buffer has been launched, it keeps its size.
_FIXED_BY = {"PRINTF_FIFO_SIZE": Service.PRINTF, "MALLOC_HEAP_SIZE": Service.MALLOC}


@logged
def set_limit(call: Call, name: str, value: int) -> Status:
    if status := call.begin():
        return status
    if _FIXED_BY.get(name) in call.device.used_services or (name == "STACK_SIZE" and value >= hardware.LOCAL_BYTES):
        return Status.INVALID_VALUE
    call.device.settings[name] = round_up(value, _STACK_GRANULE) if name == "STACK_SIZE" else value
    return Status.SUCCESS
