// What nvcc declares before the first line of a whole program, in both of its passes.
//
// PF_CPP_LIBRARY says that libc++ is on the include path. Without it, this file has the little that C++ adds to C's headers.
#pragma clang system_header

#ifdef PF_CPP_LIBRARY
// nvcc lets kernels use these, though they are not marked for the device.
#pragma clang force_cuda_host_device begin
#include <__utility/forward.h>
#include <__utility/move.h>
#include <initializer_list>
#pragma clang force_cuda_host_device end
// nvcc's own headers bring these in, so programs do not have to.
#include <__algorithm/copy.h>
#include <__algorithm/equal.h>
#include <__algorithm/fill.h>
#include <__algorithm/max.h>
#include <__algorithm/min.h>
#include <cmath>
#include <cstdlib>
#include <limits>
#include <new>
#include <type_traits>
#include <utility>
#endif
#include <assert.h>
#include <ctype.h>
#include <limits.h>
#include <math.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/types.h>
#include <time.h>
#undef isfinite
#undef isinf
#undef isnan
#undef signbit
typedef unsigned short ushort;
typedef unsigned int uint;
typedef unsigned long ulong;

#include "prelude.h"

// What `assert` calls on Linux, macOS and Windows.
template <class... T> PF_INLINE void __assert_fail(T...) { pf_assert_failed(); }
template <class... T> PF_INLINE void __assert_rtn(T...) { pf_assert_failed(); }
template <class... T> PF_INLINE void _assert(T...) { pf_assert_failed(); }
// A kernel may call these under nvcc, so it is no mistake that only the host has them here.
#define PF_MISSING(name, ...)                                              \
    __device__ double name(__VA_ARGS__) PF_RUNTIME("missing.`" #name "`"); \
    __device__ float name##f(__VA_ARGS__) PF_RUNTIME("missing.`" #name "f`");
PF_MISSING(j0, double) PF_MISSING(j1, double) PF_MISSING(jn, int, double) PF_MISSING(remquo, double, double, int *)
PF_MISSING(y0, double) PF_MISSING(y1, double) PF_MISSING(yn, int, double) PF_MISSING(scalbln, double, long)

#define PF_HOST __host__ inline __attribute__((always_inline, nodebug))
#ifndef PF_CPP_LIBRARY
// C++ picks a maths function's precision by its arguments. For all doubles, the C library's own is the better match.
#define PF_OVERLOADED(name)                                                                      \
    template <class... T, class = pf_promoted<T...>>                                             \
    PF_HOST auto name(T... x) -> decltype((pf_at_least_float(x) + ...)) {                        \
        if constexpr ((__is_same(T, float) && ...)) return name##f(x...);                        \
        else if constexpr ((__is_same(T, long double) || ...)) return name##l(x...);             \
        else return name((double)x...);                                                          \
    }
float pf_at_least_float(float);
long double pf_at_least_float(long double);
template <class T> double pf_at_least_float(T);
PF_FOR_UNARY(PF_OVERLOADED) PF_FOR_BINARY(PF_OVERLOADED) PF_OVERLOADED(pow) PF_OVERLOADED(fma) PF_OVERLOADED(nextafter)
#define PF_HOST_TEST(name) \
    template <class T, class = pf_promoted<T>> PF_HOST bool name(T x) { return __builtin_##name(x + 0.0f); }
PF_HOST_TEST(isfinite) PF_HOST_TEST(isinf) PF_HOST_TEST(isnan) PF_HOST_TEST(signbit)
#define PF_HOST_ABS(T, name) PF_HOST T abs(T x) { return name(x); }
PF_HOST_ABS(long, labs) PF_HOST_ABS(long long, llabs)
PF_HOST_ABS(float, fabsf) PF_HOST_ABS(double, fabs) PF_HOST_ABS(long double, fabsl)
PF_HOST float modf(float x, float *whole) { return modff(x, whole); }
PF_HOST void *operator new(size_t, void *place) noexcept { return place; }
PF_HOST void *operator new[](size_t, void *place) noexcept { return place; }
#endif
// A C library may declare some of these, and yet be too old to have them.
extern "C" { PF_EXTRAS(PF_HOST, float, f) PF_EXTRAS(PF_HOST, double, ) }
PF_EXTRAS(PF_HOST, float, )

#include "cuda_runtime.h"
