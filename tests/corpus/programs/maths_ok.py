import numpy as np
import pycuda.autoinit
import pycuda.driver as cuda
from pycuda.compiler import SourceModule

UNARY = """sqrt rsqrt cbrt rcbrt exp exp2 exp10 expm1 log log2 log10 log1p logb sin cos tan asin acos atan sinh cosh tanh
asinh atanh sinpi cospi erf erfc erfinv erfcinv erfcx normcdf normcdfinv tgamma lgamma floor ceil trunc round rint
nearbyint fabs lround llrint ilogb""".split()
BINARY = "pow atan2 hypot rhypot fmod remainder fdim fmin fmax copysign nextafter".split()
calls = [f"{name}f(x)" for name in UNARY] + [f"{name}(d)" for name in UNARY]
calls += [f"{name}f(x, 2.5f)" for name in BINARY] + [f"{name}(d, 2.5)" for name in BINARY]
calls += """__expf(x); __logf(x); __sinf(x); __cosf(x); __powf(x, 2); __fdividef(x, 3); __saturatef(4 * x); fmaf(x, x, 1);
ldexpf(x, 3); pow(x, 2); pow(d, n); pow(x, d); pow(2.0, x); abs(-x); abs(-n); min(x, 2.0); max(n, 2u); fmax(x, 1.0f);
sqrtf(n); sqrt((double)n); norm3df(x, x, x); norm4df(x, x, x, x); rnorm3df(x, x, x); isnan(nanf("")); isinf(x / 0);
isfinite(d); signbit(-x) != 0; __fadd_rn(x, x); __fmul_rn(x, 2); __fdiv_rn(x, 2); __frcp_rn(x); __fsqrt_rn(x);
__float2int_rn(2.5f * n); __float2int_rd(-x); __float2uint_rz(x * 9); __int2float_rn(n); __double2int_rn(d * 9);
__ull2float_rn(n); __float2ull_rn(x * 9); M_PI * x""".replace("\n", " ").split("; ")
body = "".join(f"    out[{index}] = {call};\n" for index, call in enumerate(calls))
evaluate = SourceModule("#include <math.h>\n__global__ void evaluate(double *out, float x, double d, int n) {\n" + body + "}")
out = np.empty(len(calls))
evaluate.get_function("evaluate")(cuda.Out(out), np.float32(0.3), np.float64(0.7), np.int32(3), block=(1, 1, 1))
for call, value in zip(calls, out):
    print(call, f"{value:.4g}")
