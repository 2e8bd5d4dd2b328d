import numpy as np
import pycuda.autoinit
import pycuda.driver as cuda
from pycuda.compiler import SourceModule

divide = SourceModule("""
__global__ void divide(long long *out, int a, int zero) {
    long long wide = a;
    out[0] = a / zero; out[1] = a % zero; out[2] = -a / zero; out[3] = -a % zero;
    out[4] = (unsigned)a / zero; out[5] = (unsigned)a % zero; out[6] = (wide << 33) / zero; out[7] = (wide << 33) % zero;
    out[8] = (INT_MIN + zero) / (zero - 1); out[9] = (INT_MIN + zero) % (zero - 1);
}
""").get_function("divide")
out = np.empty(10, np.int64)
divide(cuda.Out(out), np.int32(12), np.int32(0), block=(1, 1, 1))
print(out.tolist())
