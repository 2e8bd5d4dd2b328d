"""The runtime API over the driver. include/cuda_runtime.h calls each function here by its name."""

from checker.emulator.cuda_c.api import copies, devices, kernels, libraries, memory, streams
from checker.emulator.cuda_c.api.runtime import FUNCTIONS

__all__ = ["FUNCTIONS", "copies", "devices", "kernels", "libraries", "memory", "streams"]
