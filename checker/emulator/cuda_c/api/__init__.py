"""The runtime API over the driver. include/cuda_runtime.h calls each function here by its name."""

from checker.emulator.cuda_c.api import copies, devices, kernels, libraries, memory, streams
from checker.emulator.cuda_c.api.runtime import function_named

__all__ = ["copies", "devices", "function_named", "kernels", "libraries", "memory", "streams"]
