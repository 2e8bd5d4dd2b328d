"""The limits on a run. Each is read from an environment variable, so workers inherit them."""

import os
from dataclasses import dataclass

from checker.errors import UsageError

_LARGEST = 10**18  # The runtime counts in 64 bits.


@dataclass(frozen=True)
class Limit:
    variable: str
    default: int
    unit: str

    @property
    def value(self) -> int:
        text = os.environ.get(self.variable, str(self.default))
        if not text.isdecimal() or not 0 < int(text) <= _LARGEST:
            raise UsageError(f"{self.variable} must be a whole number from 1 to {_LARGEST:.0e}, not {text!r}.")
        return int(text)

    def __str__(self) -> str:
        return f"the limit of {self.value:,} {self.unit} (set {self.variable} to change it)"


DEVICE_MEMORY = Limit("PITFALLS_DEVICE_MB", 1536, "MiB of device memory")
BLOCK_STEPS = Limit("PITFALLS_BLOCK_STEPS", 100_000_000, "steps in one block")
LAUNCH_STEPS = Limit("PITFALLS_LAUNCH_STEPS", 150_000_000_000, "steps in one launch")
TRACE = Limit("PITFALLS_TRACE_EVENTS", 200_000, "traced calls")
OUTPUT = Limit("PITFALLS_OUTPUT_KB", 4096, "KiB of output")
COMPILE_TIME = Limit("PITFALLS_COMPILE_SECONDS", 20, "seconds to compile a module")
CHECK_TIME = Limit("PITFALLS_CHECK_SECONDS", 10, "seconds for one run of an answer")
HOST_MEMORY = Limit("PITFALLS_HOST_MB", 2048, "MiB of host memory for an answer")

ALL = (DEVICE_MEMORY, BLOCK_STEPS, LAUNCH_STEPS, TRACE, OUTPUT, COMPILE_TIME, CHECK_TIME, HOST_MEMORY)
