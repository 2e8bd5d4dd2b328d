import numpy as np
import pycuda.autoinit
import pycuda.driver as cuda
from pycuda.compiler import SourceModule

calls = """__popc(a); __popcll(w); __clz(b); __clz(zero); __clzll(w); __ffs(a); __ffs(zero); __ffsll(w); __brev(a); __brevll(w);
__mul24(a, b); __umul24(a, b); __mulhi(a, a); __umulhi(a, b); __mul64hi(w, -w); __umul64hi(w, -w); __sad(a, b, 1); __usad(a, b, 1);
__hadd(a, b); __rhadd(a, b); __uhadd(a, b); __urhadd(a, b); __byte_perm(a, b, 0x4321); __funnelshift_l(a, b, 7);
__funnelshift_r(a, b, 39); __funnelshift_lc(a, b, 39); __funnelshift_rc(a, b, 39); __dp4a(a, b, 1); __dp4a((unsigned)a, (unsigned)b, 1u);
a / b; a % b; a >> 3; (unsigned)a >> 3; b << (zero + 33); a >> (zero + 40); w >> (zero + 70); (char)a; (unsigned short)a;
llabs(-w); llmin(w, 3); llmax(w, 3); ullmin(w, 3); ullmax(w, 3); umin(a, b); min(a, b);
(int)nan; (unsigned)nan; (long long)nan; (unsigned long long)nan; (short)nan; (unsigned char)nan;
(int)(double)nan; (unsigned)dnan; (int)dnan; (long long)dnan; (unsigned long long)dnan; (short)dnan;
(int)huge; (int)-huge; (unsigned)huge; (unsigned)-huge; (long long)huge; (short)huge; (unsigned char)(b * 1.5f);
(unsigned char)(b * -1.5f); __float2int_rn(nan); __float_as_int(huge); __double2hiint(huge)""".replace("\n", " ").split("; ")
calls.remove("(int)(double)nan")
body = "".join(f"    out[{index}] = {call};\n" for index, call in enumerate(calls))
evaluate = SourceModule("""
__global__ void evaluate(long long *out, long long w, double dnan, int a, int b, int zero, float nan, float huge) {
%s}""" % body).get_function("evaluate")
out = np.empty(len(calls), np.int64)
numbers = np.int64(0x123456789ABC00), np.float64("nan"), *np.int32([-123456792, 1001, 0]), *np.float32(["nan", 1e30])
evaluate(cuda.Out(out), *numbers, block=(1, 1, 1))
for call, value in zip(calls, out):
    print(call, value)
