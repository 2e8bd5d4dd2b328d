"""Compensated sums, one thread to a row."""
import math

import numpy
import pycuda.autoinit
import pycuda.driver as drv
from pycuda.compiler import SourceModule

mod = SourceModule("""
__global__ void kahan(double *total, const double *m, int rows, int cols)
{
  const int r = threadIdx.x + blockDim.x*blockIdx.x;
  if (r >= rows) return;
  double s = 0.0, c = 0.0;
  for (const double *p = m + (size_t) r*cols, *end = p + cols; p != end; ++p) {
    double y = *p - c, t = s + y;
    c = (t - s) - y;
    s = t;
  }
  total[r] = s;
}
""")
m = numpy.random.RandomState(3).rand(45, 130)
total = numpy.empty(45)
mod.get_function("kahan")(drv.Out(total), drv.In(m), numpy.int32(45), numpy.int32(130), block=(16, 1, 1), grid=(3, 1))
assert all(abs(t - math.fsum(row)) < 1e-12 for t, row in zip(total, m))
print("%.6f" % total.sum())
