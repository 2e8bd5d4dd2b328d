"""`pycuda.autoprimaryctx`: importing it makes the device's primary context current."""

from checker.emulator.pycuda._context import Device, init

init()
device = Device(0)
context = device.retain_primary_context()
context.push()
