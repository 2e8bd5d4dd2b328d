"""The driver's named constants."""

import re
from enum import EnumType, IntEnum
from typing import Any

from checker.emulator.pycuda._calls import unsupported


class _WithGaps(EnumType):
    def __getattr__(cls, name: str) -> Any:
        if name in ("names", "values"):
            members: dict[str, Any] = dict(cls.__members__)
            return members if name == "names" else {int(member): member for member in members.values()}
        if not name.startswith("_") and name in cls.__members__:
            return cls.__members__[name]
        if re.fullmatch(vars(cls).get("_missing_pattern", ""), name):
            unsupported(f"`{cls.__name__}.{name}`")
        raise AttributeError(f"type object '{cls.__name__}' has no attribute '{name}'")


class _Named(IntEnum, metaclass=_WithGaps):
    def __str__(self) -> str:
        return self.name

    def __repr__(self) -> str:
        return f"pycuda._driver.{type(self).__name__}.{self.name}"

    def __format__(self, spec: str) -> str:
        return format(int(self), spec) if spec else self.name


def enumeration(name: str, members: dict[str, int], missing: str = "") -> Any:
    """`missing` is a pattern for the names that PyCUDA has and we do not."""
    made: Any = _Named(name, members)  # type: ignore[call-arg, arg-type]
    made._missing_pattern = missing
    return made


def _counted(names: str) -> dict[str, int]:
    return {name: number for number, name in enumerate(names.split())}


limit = enumeration("limit", _counted("STACK_SIZE PRINTF_FIFO_SIZE MALLOC_HEAP_SIZE"), "DEV_RUNTIME_.*")
func_cache = enumeration("func_cache", _counted("PREFER_NONE PREFER_SHARED PREFER_L1 PREFER_EQUAL"))
shared_config = enumeration("shared_config", _counted("DEFAULT_BANK_SIZE FOUR_BYTE_BANK_SIZE EIGHT_BYTE_BANK_SIZE"))
compute_mode = enumeration("compute_mode", {"DEFAULT": 0, "PROHIBITED": 2, "EXCLUSIVE_PROCESS": 3})
event_flags = enumeration("event_flags", {**_counted("DEFAULT BLOCKING_SYNC DISABLE_TIMING"), "INTERPROCESS": 4})
host_alloc_flags = enumeration("host_alloc_flags", {"PORTABLE": 1, "DEVICEMAP": 2, "WRITECOMBINED": 4})
mem_attach_flags = enumeration("mem_attach_flags", {"GLOBAL": 1, "HOST": 2, "SINGLE": 4})
ctx_flags = enumeration(
    "ctx_flags",
    _counted("SCHED_AUTO SCHED_SPIN SCHED_YIELD")
    | {"SCHED_BLOCKING_SYNC": 4, "BLOCKING_SYNC": 4, "MAP_HOST": 8, "LMEM_RESIZE_TO_MAX": 16},
    ".*_MASK",
)
function_attribute = enumeration(
    "function_attribute",
    _counted(
        "MAX_THREADS_PER_BLOCK SHARED_SIZE_BYTES CONST_SIZE_BYTES LOCAL_SIZE_BYTES NUM_REGS PTX_VERSION "
        "BINARY_VERSION CACHE_MODE_CA MAX_DYNAMIC_SHARED_SIZE_BYTES PREFERRED_SHARED_MEMORY_CARVEOUT"
    ),
    "MAX",
)
