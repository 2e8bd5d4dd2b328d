"""The limits on a run. Each is read from an environment variable, so workers inherit them.

A check has the same limits on every machine. Elsewhere, those on memory and output are what the machine can give.
"""

import contextlib
import os
import sys
from collections.abc import Callable
from functools import cache

from checker.errors import OutOfAddressSpace, UsageError, address_limit
from checker.frozen import frozen

_LARGEST = 10**18  # The runtime counts in 64 bits.
_GPU_MB = 80 << 10
_FILES_IN_A_BUILD = 6  # A whole build has the time of this many of the slowest compilations.
# With fewer addresses, Python's libraries fail to load, each in a way of its own.
_LEAST_ADDRESSES = 1 << 30


@frozen
class Limit:
    variable: str
    default: int
    unit: str
    for_machine: Callable[[int], int] | None = None  # of the machine's MiB of memory

    @property
    def is_set(self) -> bool:
        return self.variable in os.environ

    @property
    def fixed(self) -> int:
        """As in a check."""
        text = os.environ.get(self.variable)
        if text is None:
            return self.default
        if not text.isdecimal() or not 0 < int(text) <= _LARGEST:
            raise UsageError(f"{self.variable} must be a whole number from 1 to {_LARGEST:.0e}, not {text!r}.")
        return int(text)

    @property
    def value(self) -> int:
        if self.for_machine and not self.is_set:
            return max(self.for_machine(_machine_mb()), self.default)
        return self.fixed

    def describe(self, value: int) -> str:
        return f"the limit of {value:,} {self.unit} (set {self.variable} to change it)"

    def __str__(self) -> str:
        return self.describe(self.value)


@cache
def _machine_mb() -> int:
    if sys.platform == "win32":
        import psutil

        sizes = [psutil.virtual_memory().total]
    else:
        sizes = [os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")]
    with contextlib.suppress(OSError, ValueError), open("/sys/fs/cgroup/memory.max") as file:
        sizes.append(int(file.read()))  # A container has only its share.
    return 0 if address_limit() else int(min(sizes)) >> 20


def settings(follow_machine: bool) -> dict[str, str]:
    """The environment that gives a worker its limits."""
    return {limit.variable: str(limit.value if follow_machine else limit.fixed) for limit in ALL}


def build_seconds() -> float:
    return _FILES_IN_A_BUILD * COMPILE_TIME.value


def require_address_space() -> None:
    if (found := address_limit()) and found[1] < _LEAST_ADDRESSES:
        raise OutOfAddressSpace


# A byte of the device's takes at least two of the machine's, and the host usually has a copy.
DEVICE_MEMORY = Limit("PITFALLS_DEVICE_MB", 1536, "MiB of device memory", lambda mb: min(mb // 3, _GPU_MB))
BLOCK_STEPS = Limit("PITFALLS_BLOCK_STEPS", 100_000_000, "steps in one block")
LAUNCH_STEPS = Limit("PITFALLS_LAUNCH_STEPS", 150_000_000_000, "steps in one launch")
TRACE = Limit("PITFALLS_TRACE_EVENTS", 200_000, "traced calls")
OUTPUT = Limit("PITFALLS_OUTPUT_KB", 4096, "KiB of output", lambda mb: (mb << 10) // 16)
COMPILE_TIME = Limit("PITFALLS_COMPILE_SECONDS", 20, "seconds to compile a module")
CHECK_TIME = Limit("PITFALLS_CHECK_SECONDS", 10, "seconds for one run of an answer")
HOST_MEMORY = Limit("PITFALLS_HOST_MB", 2048, "MiB of host memory for an answer", lambda mb: mb * 3 // 4)

ALL = (DEVICE_MEMORY, BLOCK_STEPS, LAUNCH_STEPS, TRACE, OUTPUT, COMPILE_TIME, CHECK_TIME, HOST_MEMORY)
