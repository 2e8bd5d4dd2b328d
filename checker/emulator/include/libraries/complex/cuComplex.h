// C's complex numbers for CUDA, on either side.
#pragma once
#pragma clang system_header
#include <vector_types.h>
#ifndef __CUDACC__
#include <math.h>
#endif

typedef float2 cuFloatComplex, cuComplex;
typedef double2 cuDoubleComplex;

#define PF_COMPLEX(Z, T, f)                                                                             \
    PF_ANYWHERE Z make_##Z(T real, T imaginary) { return make_##T##2(real, imaginary); }                \
    PF_ANYWHERE T cuCreal##f(Z z) { return z.x; }                                                       \
    PF_ANYWHERE T cuCimag##f(Z z) { return z.y; }                                                       \
    PF_ANYWHERE T cuCabs##f(Z z) { return hypot##f(z.x, z.y); }                                         \
    PF_ANYWHERE Z cuConj##f(Z z) { return make_##Z(z.x, -z.y); }                                        \
    PF_ANYWHERE Z cuCadd##f(Z a, Z b) { return make_##Z(a.x + b.x, a.y + b.y); }                        \
    PF_ANYWHERE Z cuCsub##f(Z a, Z b) { return make_##Z(a.x - b.x, a.y - b.y); }                        \
    PF_ANYWHERE Z cuCmul##f(Z a, Z b) { return make_##Z(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x); } \
    PF_ANYWHERE Z cuCfma##f(Z a, Z b, Z c) { return cuCadd##f(cuCmul##f(a, b), c); }                    \
    /* By way of the divisor's direction, so that no square overflows. */                               \
    PF_ANYWHERE Z cuCdiv##f(Z a, Z b) {                                                                 \
        T size = fmax##f(fabs##f(b.x), fabs##f(b.y)), x = b.x / size, y = b.y / size;                   \
        T divisor = b.x * x + b.y * y;                                                                  \
        return make_##Z((a.x * x + a.y * y) / divisor, (a.y * x - a.x * y) / divisor);                  \
    }
PF_COMPLEX(cuFloatComplex, float, f)
PF_COMPLEX(cuDoubleComplex, double, )

PF_ANYWHERE cuComplex make_cuComplex(float real, float imaginary) { return make_float2(real, imaginary); }
PF_ANYWHERE cuDoubleComplex cuComplexFloatToDouble(cuFloatComplex z) { return make_double2(z.x, z.y); }
PF_ANYWHERE cuFloatComplex cuComplexDoubleToFloat(cuDoubleComplex z) { return make_float2(z.x, z.y); }
