import threading

import numpy as np
import pycuda.driver as cuda
from pycuda.compiler import SourceModule

cuda.init()
totals = {}


class Job(threading.Thread):
    def __init__(self, factor):
        super().__init__()
        self.factor = factor

    def work(self):
        scale = SourceModule("__global__ void scale(int *a, int f) { a[threadIdx.x] *= f; }").get_function("scale")
        a = np.arange(100, dtype=np.int32)
        scale(cuda.InOut(a), np.int32(self.factor), block=(100, 1, 1))
        totals[self.factor] = int(a.sum())

    def run(self):
        context = cuda.Device(0).retain_primary_context()
        context.push()
        try:
            self.work()
        finally:
            context.pop()


jobs = [Job(f) for f in (2, 3, 5)]
for job in jobs:
    job.start()
for job in jobs:
    job.join()
assert totals == {f: 4950 * f for f in (2, 3, 5)}
print(sorted(totals.items()))
