import codecs

import numpy as np
import pycuda.autoinit
import pycuda.driver as cuda
from pycuda.compiler import SourceModule

text = b"Sphinx of black quartz, judge my vow! " * 5
rot13 = SourceModule(r"""
__global__ void rot13(char *s, unsigned n) {
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    char c = s[i];
    switch (c & 0x60) {
    case 0x40: if (c >= 'A' && c <= 'Z') c = 'A' + (c - 'A' + 13) % 26; break;
    case 0x60: if (c >= 'a' && c <= 'z') c = 'a' + (c - 'a' + 13) % 26; break;
    default: return;
    }
    s[i] = c;
}""").get_function("rot13")
d = cuda.mem_alloc(len(text))
cuda.memcpy_htod(d, text)
rot13(d, np.uint32(len(text)), block=(50, 1, 1), grid=(4, 1))
back = bytearray(len(text))
cuda.memcpy_dtoh(back, d)
assert back.decode() == codecs.encode(text.decode(), "rot13")
print(back[:37].decode())
