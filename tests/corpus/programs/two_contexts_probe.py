"""What belongs to one context, when another is current."""

import numpy as np
import pycuda.autoinit
import pycuda.driver as cuda
from pycuda.compiler import SourceModule


def show(name, action):
    try:
        action()
        print(name, "works")
    except Exception as error:
        print(name, type(error).__name__, error)


module = SourceModule("__global__ void nothing() {}")
kernel, memory, stream, event = module.get_function("nothing"), cuda.mem_alloc(4), cuda.Stream(), cuda.Event()
other = cuda.Device(0).make_context()
show("launch", lambda: kernel(block=(1, 1, 1)))
show("copy", lambda: cuda.memcpy_htod(memory, np.int32(1)))
show("record", event.record)
show("wait", stream.synchronize)
other.pop()
other.detach()
show("launch at home", lambda: kernel(block=(1, 1, 1)))
show("unrecorded event", lambda: cuda.Event().time_till(cuda.Event()))
show("stream flags", lambda: cuda.Stream(2))
show("event flags", lambda: cuda.Event(4))
show("host flags", lambda: cuda.pagelocked_empty(4, np.int32, mem_flags=64))
show("stack", lambda: cuda.Context.set_limit(cuda.limit.STACK_SIZE, 1 << 20))
SourceModule("__global__ void heap(int n) { free(malloc(n)); }").get_function("heap")(np.int32(4), block=(1, 1, 1))
show("late heap", lambda: cuda.Context.set_limit(cuda.limit.MALLOC_HEAP_SIZE, 1 << 25))
