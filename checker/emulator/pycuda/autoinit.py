"""`pycuda.autoinit`: importing it makes a context."""

from checker.emulator.pycuda._context import Device, init

init()
device = Device(0)
context = device.make_context()
