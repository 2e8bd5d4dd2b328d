// Half precision, in software: each operation works in double and rounds once.
#pragma once
#pragma clang system_header
#ifndef __CUDACC__
#include <limits.h>
#include <math.h>
#include "vector_types.h"
#endif

// Like the real header, this one cannot stand inside extern "C".
template <class> struct pf_needs_cpp_linkage;

PF_ANYWHERE unsigned short pf_half_bits(double x) {
    if (x != x) return 0x7fff;
    double size = fabs(x);
    int power = size < 0x1p-14 ? -14 : (int)logb(size);
    // A fraction that rounds up carries into the exponent, which is right.
    int bits = size >= 65520 ? 0x7c00 : (power + 14 << 10) + (int)rint(ldexp(size, 10 - power));
    return signbit(x) << 15 | bits;
}

PF_ANYWHERE float pf_half_value(unsigned short bits) {
    int exponent = bits >> 10 & 31, fraction = bits & 1023;
    float size = exponent == 31 ? (fraction ? NAN : INFINITY)
                 : exponent     ? ldexpf(1024 + fraction, exponent - 25)
                                : fraction * 0x1p-24f;
    return bits >> 15 ? -size : size;
}

// Unlike a float, a half saturates even when it becomes a narrow integer.
#define PF_HALF_TO(T, low, high) \
    PF_ANYWHERE operator T() const { return (T)fminf(fmaxf(isnan((float)*this) ? 0 : (float)*this, low), high); }
struct __half {
    unsigned short pf_bits;
    __half() = default;
    PF_ANYWHERE __half(double x) : pf_bits(pf_half_bits(x)) {}
    PF_ANYWHERE operator float() const { return pf_half_value(pf_bits); }
    PF_ANYWHERE operator bool() const { return pf_bits & 0x7fff; }
    PF_ANYWHERE operator int() const { return (float)*this; }
    PF_ANYWHERE operator unsigned() const { return (float)*this; }
    PF_ANYWHERE operator long() const { return (float)*this; }
    PF_ANYWHERE operator unsigned long() const { return (float)*this; }
    PF_ANYWHERE operator long long() const { return (float)*this; }
    PF_ANYWHERE operator unsigned long long() const { return (float)*this; }
    PF_HALF_TO(char, CHAR_MIN, CHAR_MAX) PF_HALF_TO(signed char, SCHAR_MIN, SCHAR_MAX) PF_HALF_TO(unsigned char, 0, UCHAR_MAX)
    PF_HALF_TO(short, SHRT_MIN, SHRT_MAX) PF_HALF_TO(unsigned short, 0, USHRT_MAX)
};
struct __align__(4) __half2 {
    __half x, y;
    __half2() = default;
    PF_ANYWHERE __half2(__half low, __half high) : x(low), y(high) {}
};
typedef __half half;
typedef __half2 half2;

PF_ANYWHERE half __float2half(float x) { return x; }
PF_ANYWHERE half __float2half_rn(float x) { return x; }
PF_ANYWHERE half __double2half(double x) { return x; }
PF_ANYWHERE half __int2half_rn(int x) { return x; }
PF_ANYWHERE float __half2float(half x) { return x; }
PF_ANYWHERE int __half2int_rn(half x) { return rintf(x); }
PF_ANYWHERE int __half2int_rz(half x) { return x; }
PF_ANYWHERE unsigned short __half_as_ushort(half x) { return x.pf_bits; }
PF_ANYWHERE half __ushort_as_half(unsigned short bits) { half x; x.pf_bits = bits; return x; }
PF_ANYWHERE half2 make_half2(half low, half high) { return {low, high}; }
PF_ANYWHERE half2 __halves2half2(half low, half high) { return {low, high}; }
PF_ANYWHERE half2 __floats2half2_rn(float low, float high) { return {low, high}; }
PF_ANYWHERE half2 __float2half2_rn(float x) { return {x, x}; }
PF_ANYWHERE float2 __half22float2(half2 x) { return {x.x, x.y}; }
PF_ANYWHERE half2 __float22half2_rn(float2 x) { return {x.x, x.y}; }
PF_ANYWHERE half2 __half2half2(half x) { return {x, x}; }
PF_ANYWHERE half __low2half(half2 x) { return x.x; }
PF_ANYWHERE half __high2half(half2 x) { return x.y; }
PF_ANYWHERE float __low2float(half2 x) { return x.x; }
PF_ANYWHERE float __high2float(half2 x) { return x.y; }

#define PF_HALF_ARITHMETIC(name, pair_name, op)                                              \
    PF_ANYWHERE half name(half a, half b) { return (double)(float)a op (float)b; }             \
    PF_ANYWHERE half2 pair_name(half2 a, half2 b) { return {name(a.x, b.x), name(a.y, b.y)}; } \
    PF_ANYWHERE half operator op(half a, half b) { return name(a, b); }                        \
    PF_ANYWHERE half2 operator op(half2 a, half2 b) { return pair_name(a, b); }                \
    PF_ANYWHERE half &operator op##=(half &a, half b) { return a = name(a, b); }               \
    PF_ANYWHERE half2 &operator op##=(half2 &a, half2 b) { return a = pair_name(a, b); }
PF_HALF_ARITHMETIC(__hadd, __hadd2, +) PF_HALF_ARITHMETIC(__hsub, __hsub2, -)
PF_HALF_ARITHMETIC(__hmul, __hmul2, *) PF_HALF_ARITHMETIC(__hdiv, __h2div, /)

#define PF_HALF_TEST(name, op)                                           \
    PF_ANYWHERE bool name(half a, half b) { return (float)a op (float)b; } \
    PF_ANYWHERE bool operator op(half a, half b) { return name(a, b); }
PF_HALF_TEST(__heq, ==) PF_HALF_TEST(__hlt, <) PF_HALF_TEST(__hle, <=) PF_HALF_TEST(__hgt, >) PF_HALF_TEST(__hge, >=)
PF_ANYWHERE bool __hne(half a, half b) { return a < b || a > b; }
PF_ANYWHERE bool operator!=(half a, half b) { return !(a == b); }
#define PF_PAIR_TEST(op) PF_ANYWHERE bool operator op(half2 a, half2 b) { return a.x op b.x && a.y op b.y; }
PF_PAIR_TEST(==) PF_PAIR_TEST(!=) PF_PAIR_TEST(<) PF_PAIR_TEST(<=) PF_PAIR_TEST(>) PF_PAIR_TEST(>=)

PF_ANYWHERE half __hfma(half a, half b, half c) { return (double)(float)a * (float)b + (float)c; }
PF_ANYWHERE half2 __hfma2(half2 a, half2 b, half2 c) { return {__hfma(a.x, b.x, c.x), __hfma(a.y, b.y, c.y)}; }
PF_ANYWHERE half __hneg(half x) { return -(float)x; }
PF_ANYWHERE half operator-(half x) { return __hneg(x); }
PF_ANYWHERE half2 operator-(half2 x) { return {-x.x, -x.y}; }
PF_ANYWHERE half operator+(half x) { return x; }
#define PF_HALF_STEP(op, by)                                       \
    PF_ANYWHERE half &operator op(half &x) { return x += half(by); } \
    PF_ANYWHERE half operator op(half &x, int) { half old = x; op x; return old; }
PF_HALF_STEP(++, 1) PF_HALF_STEP(--, -1)
PF_ANYWHERE half __habs(half x) { return fabsf(x); }
PF_ANYWHERE half __hmin(half a, half b) { return fminf(a, b); }
PF_ANYWHERE half __hmax(half a, half b) { return fmaxf(a, b); }
PF_ANYWHERE bool __hisnan(half x) { return x != x; }
PF_ANYWHERE int __hisinf(half x) { return isinf((float)x) ? (signbit((float)x) ? -1 : 1) : 0; }
PF_ANYWHERE half2 __hneg2(half2 x) { return -x; }
PF_ANYWHERE half2 __habs2(half2 x) { return {__habs(x.x), __habs(x.y)}; }
PF_ANYWHERE half2 __hmin2(half2 a, half2 b) { return {__hmin(a.x, b.x), __hmin(a.y, b.y)}; }
PF_ANYWHERE half2 __hmax2(half2 a, half2 b) { return {__hmax(a.x, b.x), __hmax(a.y, b.y)}; }

#ifdef __CUDACC__
// nvcc cannot choose among the library's forms for a half. As templates, these give way to a program's own.
template <class... T> using pf_if_halves = typename pf_if_numbers<(__is_same(T, half) && ...)>::type;
#define PF_AMBIGUOUS(name)                                                                   \
    template <class... T, pf_if_halves<T...> * = nullptr>                                    \
    PF_INLINE PF_REFUSED("`" #name "` of a `half`; convert it to `float` first") float name(T... x) { return name((float)x...); }
PF_FOR_UNARY(PF_AMBIGUOUS) PF_FOR_BINARY(PF_AMBIGUOUS) PF_AMBIGUOUS(pow) PF_AMBIGUOUS(fma)
PF_AMBIGUOUS(isnan) PF_AMBIGUOUS(isinf) PF_AMBIGUOUS(isfinite) PF_AMBIGUOUS(signbit)

#define PF_HALF_MATHS(name)                                  \
    PF_INLINE half h##name(half x) { return name##f(x); } \
    PF_INLINE half2 h2##name(half2 x) { return {h##name(x.x), h##name(x.y)}; }
PF_HALF_MATHS(sqrt) PF_HALF_MATHS(rsqrt) PF_HALF_MATHS(exp) PF_HALF_MATHS(exp2) PF_HALF_MATHS(log) PF_HALF_MATHS(log2)
PF_HALF_MATHS(sin) PF_HALF_MATHS(cos) PF_HALF_MATHS(tanh) PF_HALF_MATHS(ceil) PF_HALF_MATHS(floor) PF_HALF_MATHS(rint)

PF_INLINE half atomicAdd(half *address, half value) {
    unsigned short seen = 0, old;
    while ((old = atomicCAS(&address->pf_bits, seen, (__ushort_as_half(seen) + value).pf_bits)) != seen) seen = old;
    return __ushort_as_half(old);
}
PF_INLINE half2 atomicAdd(half2 *to, half2 v) { return {atomicAdd(&to->x, v.x), atomicAdd(&to->y, v.y)}; }

#define PF_HALF_SHUFFLE(name, Lane)                                           \
    PF_INLINE half name(unsigned mask, half x, Lane lane, int width = 32) {   \
        return __ushort_as_half(name(mask, x.pf_bits, lane, width));          \
    }                                                                         \
    PF_INLINE half2 name(unsigned mask, half2 x, Lane lane, int width = 32) { \
        return {name(mask, x.x, lane, width), name(mask, x.y, lane, width)};  \
    }
PF_HALF_SHUFFLE(__shfl_sync, int) PF_HALF_SHUFFLE(__shfl_xor_sync, int)
PF_HALF_SHUFFLE(__shfl_up_sync, unsigned) PF_HALF_SHUFFLE(__shfl_down_sync, unsigned)
#endif
