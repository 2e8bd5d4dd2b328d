// Maths and integer intrinsics. A label `maths.NAME` stands for the C library's double-precision NAME.

#define INFINITY __builtin_inff()
#define NAN __builtin_nanf("")
#define MAXFLOAT __FLT_MAX__
#define HUGE_VALF __builtin_inff()
#define HUGE_VAL __builtin_inf()
#define M_E 2.718281828459045
#define M_LOG2E 1.4426950408889634
#define M_LOG10E 0.4342944819032518
#define M_LN2 0.6931471805599453
#define M_LN10 2.302585092994046
#define M_PI 3.141592653589793
#define M_PI_2 (M_PI / 2)
#define M_PI_4 (M_PI / 4)
#define M_1_PI 0.3183098861837907
#define M_2_PI 0.6366197723675814
#define M_2_SQRTPI 1.1283791670955126
#define M_SQRT2 1.4142135623730951
#define M_SQRT1_2 0.7071067811865476

#define PF_MATHS(name, floats, doubles)                              \
    __host__ __device__ float name##f floats PF_RUNTIME("maths." #name ".f"); \
    __host__ __device__ float name floats PF_RUNTIME("maths." #name ".f");    \
    __host__ __device__ double name doubles PF_RUNTIME("maths." #name ".d");  \
    namespace std { using ::name; using ::name##f; }
// C++ promotes integer and mixed arguments to double. nvcc does so only when constexpr functions are relaxed.
#ifdef __CUDACC_RELAXED_CONSTEXPR__
#define PF_PROMOTING PF_ANYWHERE
#else
#define PF_PROMOTING PF_ANYWHERE __attribute__((unavailable("in a kernel, its arguments must be all float or all double")))
#endif
template <bool> struct pf_if_numbers {};
template <> struct pf_if_numbers<true> { typedef double type; };
template <class... T> using pf_promoted = typename pf_if_numbers<(__is_arithmetic(T) && ...)>::type;
#define PF_UNARY(name)                                                                     \
    template <class A> PF_PROMOTING pf_promoted<A> name(A);                                \
    PF_MATHS(name, (float), (double))                                                      \
    template <class A> PF_ANYWHERE pf_promoted<A> name(A a) { return name((double)a); }
#define PF_MIXED(name, qualifiers)                                                         \
    template <class A, class B> qualifiers pf_promoted<A, B> name(A, B);                   \
    PF_MATHS(name, (float, float), (double, double))                                       \
    template <class A, class B> PF_ANYWHERE pf_promoted<A, B> name(A a, B b) { return name((double)a, (double)b); }
#define PF_BINARY(name) PF_MIXED(name, PF_PROMOTING)
PF_UNARY(sqrt) PF_UNARY(cbrt) PF_UNARY(fabs) PF_UNARY(floor) PF_UNARY(ceil) PF_UNARY(trunc) PF_UNARY(round)
PF_UNARY(rint) PF_UNARY(nearbyint) PF_UNARY(exp) PF_UNARY(exp2) PF_UNARY(expm1) PF_UNARY(log) PF_UNARY(log2)
PF_UNARY(log10) PF_UNARY(log1p) PF_UNARY(logb) PF_UNARY(sin) PF_UNARY(cos) PF_UNARY(tan) PF_UNARY(asin) PF_UNARY(acos)
PF_UNARY(atan) PF_UNARY(sinh) PF_UNARY(cosh) PF_UNARY(tanh) PF_UNARY(asinh) PF_UNARY(acosh) PF_UNARY(atanh)
PF_UNARY(erf) PF_UNARY(erfc) PF_UNARY(tgamma) PF_UNARY(lgamma)
PF_MIXED(pow, PF_ANYWHERE) PF_BINARY(atan2) PF_BINARY(hypot) PF_BINARY(fmod) PF_BINARY(remainder) PF_BINARY(fdim)
PF_BINARY(fmin) PF_BINARY(fmax) PF_MIXED(copysign, PF_ANYWHERE)
PF_MATHS(fma, (float, float, float), (double, double, double))
PF_MATHS(ldexp, (float, int), (double, int)) PF_MATHS(scalbn, (float, int), (double, int))

// These two magnify the rounding of an inner product, so `fma` recovers what was lost.
PF_ANYWHERE double pf_erfcx(double x) {
    double square = x * x, series = 1;
    if (x < 25) return x < -27 ? HUGE_VAL : exp(square) * erfc(x) * (1 + fma(x, x, -square));
    for (int odd = 13; odd > 0; odd -= 2) series = 1 - odd * series / (2 * square);
    return M_2_SQRTPI / 2 * series / x;
}
PF_ANYWHERE double pf_normcdf(double x) {
    const double excess = 4.833646656726457e-17;  // of M_SQRT1_2 over the true value
    double z = -x * M_SQRT1_2, lost = fabs(x) < 40 ? fma(-x, M_SQRT1_2, -z) + x * excess : 0;
    return (erfc(z) - lost * M_2_SQRTPI * exp(-z * z)) / 2;
}
// Newton's method on the logarithm, which is concave, so it converges from any start.
PF_ANYWHERE double pf_solve_erfc(double y) {
    if (!(y > 0 && y < 2)) return y == 0 ? HUGE_VAL : y == 2 ? -HUGE_VAL : NAN;
    double tail = y > 1 ? 2 - y : y, x = sqrt(-log(tail));
    for (int turn = 0; turn < 8; turn++) x += (log(pf_erfcx(x)) - fma(x, x, log(tail))) * pf_erfcx(x) / M_2_SQRTPI;
    return y > 1 ? -x : x;
}
PF_ANYWHERE double pf_erfinv(double y) {
    double x = copysign(pf_solve_erfc(1 - fabs(y)), y);
    // Near zero, 1 - y has lost digits, and one more step restores them.
    return fabs(y) < 0.5 ? x - (erf(x) - y) / (M_2_SQRTPI * exp(-x * x)) : x;
}
PF_ANYWHERE double pf_erfcinv(double y) { return fabs(1 - y) < 0.5 ? pf_erfinv(1 - y) : pf_solve_erfc(y); }
// Folding the angle before it meets pi keeps the digits near each zero.
PF_ANYWHERE double pf_sinpi(double x) {
    double turn = remainder(x, 2.0);
    return x == rint(x) ? 0 * x : sin(M_PI * (fabs(turn) > 0.5 ? copysign(1.0, turn) - turn : turn));
}
PF_ANYWHERE double pf_norm(double x, double y, double z, double w) { return hypot(hypot(x, y), hypot(z, w)); }
// A length may overflow where its reciprocal does not vanish.
PF_ANYWHERE double pf_rnorm(double x, double y, double z, double w) {
    double length = pf_norm(x, y, z, w);
    return length == HUGE_VAL ? 0.25 / pf_norm(x / 4, y / 4, z / 4, w / 4) : 1 / length;
}
#define PF_NEXT_AFTER(T, I, name)                                                              \
    PF_ANYWHERE T name(T x, T y) {                                                               \
        if (!(x < y || x > y)) return x == y ? y : x + y;                                      \
        if (x == 0) return copysign(__builtin_bit_cast(T, (I)1), y);                           \
        return __builtin_bit_cast(T, __builtin_bit_cast(I, x) + ((x < y) == (x > 0) ? 1 : -1)); \
    }
PF_NEXT_AFTER(float, int, nextafterf) PF_NEXT_AFTER(float, int, nextafter) PF_NEXT_AFTER(double, long, nextafter)
PF_ANYWHERE float nanf(const char *) { return NAN; }
PF_ANYWHERE double nan(const char *) { return NAN; }

#define PF_DERIVED_FOR(T, f)                                                                        \
    PF_ANYWHERE T rsqrt##f(T x) { return 1 / sqrt((double)x); }                                       \
    PF_ANYWHERE T rcbrt##f(T x) { return 1 / cbrt((double)x); }                                       \
    PF_ANYWHERE T exp10##f(T x) { return pow(10.0, (double)x); }                                      \
    PF_ANYWHERE T sinpi##f(T x) { return pf_sinpi(x); }                                               \
    PF_ANYWHERE T cospi##f(T x) { return pf_sinpi(0.5 - fabs(remainder((double)x, 2.0))); }           \
    PF_ANYWHERE T normcdf##f(T x) { return pf_normcdf(x); }                                           \
    PF_ANYWHERE T norm3d##f(T x, T y, T z) { return pf_norm(x, y, z, 0); }                            \
    PF_ANYWHERE T norm4d##f(T x, T y, T z, T w) { return pf_norm(x, y, z, w); }                       \
    PF_ANYWHERE T rnorm3d##f(T x, T y, T z) { return pf_rnorm(x, y, z, 0); }                          \
    PF_ANYWHERE T rnorm4d##f(T x, T y, T z, T w) { return pf_rnorm(x, y, z, w); }                     \
    PF_ANYWHERE T rhypot##f(T x, T y) { return pf_rnorm(x, y, 0, 0); }                                \
    PF_ANYWHERE T erfinv##f(T x) { return pf_erfinv(x); }                                             \
    PF_ANYWHERE T erfcinv##f(T x) { return pf_erfcinv(x); }                                           \
    PF_ANYWHERE T erfcx##f(T x) { return pf_erfcx(x); }                                               \
    PF_ANYWHERE T normcdfinv##f(T x) { return -M_SQRT2 * pf_erfcinv(2.0 * x); }                       \
    PF_ANYWHERE int ilogb##f(T x) { return x != x ? INT_MIN : (int)logb(x); }                         \
    PF_ANYWHERE T modf##f(T x, T *whole) { return *whole = trunc(x), copysign(x == *whole ? 0 : x - *whole, x); } \
    PF_ANYWHERE T frexp##f(T x, int *power) { return ldexp(x, -(*power = x == 0 || x - x != 0 ? 0 : (int)logb(x) + 1)); } \
    PF_ANYWHERE void sincos##f(T x, T *s, T *c) { *s = sin(x), *c = cos(x); }                         \
    PF_ANYWHERE void sincospi##f(T x, T *s, T *c) { *s = sinpi##f(x), *c = cospi##f(x); }             \
    PF_ANYWHERE long lround##f(T x) { return round(x); }                                              \
    PF_ANYWHERE long lrint##f(T x) { return rint(x); }                                                \
    PF_ANYWHERE long long llround##f(T x) { return round(x); }                                        \
    PF_ANYWHERE long long llrint##f(T x) { return rint(x); }
PF_DERIVED_FOR(float, f) PF_DERIVED_FOR(float, ) PF_DERIVED_FOR(double, )

#define PF_FLOAT_TESTS(T)                                              \
    PF_ANYWHERE bool isnan(T x) { return x != x; }                       \
    PF_ANYWHERE bool isinf(T x) { return fabs(x) == INFINITY; }          \
    PF_ANYWHERE bool isfinite(T x) { return fabs(x) < INFINITY; }        \
    PF_ANYWHERE bool signbit(T x) { return copysign((T)1, x) < 0; }      \
    PF_ANYWHERE T abs(T x) { return fabs(x); }                           \
    PF_ANYWHERE T pow(T x, int n) { return pow((double)x, (double)n); }
PF_FLOAT_TESTS(float) PF_FLOAT_TESTS(double)
#define PF_RAW_TESTS(T, f)                                     \
    PF_ANYWHERE int __isnan##f(T x) { return isnan(x); }         \
    PF_ANYWHERE int __isinf##f(T x) { return isinf(x); }         \
    PF_ANYWHERE int __finite##f(T x) { return isfinite(x); }     \
    PF_ANYWHERE int __signbit##f(T x) { return signbit(x); }
PF_RAW_TESTS(float, f) PF_RAW_TESTS(double, )

// Templates, so that a program may define its own integer `min`, `max` or `abs`, as nvcc allows.
#define PF_INTEGER_ORDER(R, A, B)                                             \
    template <class = void> PF_ANYWHERE R min(A a, B b) { return __builtin_elementwise_min((R)a, (R)b); } \
    template <class = void> PF_ANYWHERE R max(A a, B b) { return __builtin_elementwise_max((R)a, (R)b); }
#define PF_INTEGERS(T)                                                                               \
    PF_INTEGER_ORDER(T, T, T) PF_INTEGER_ORDER(unsigned T, unsigned T, unsigned T)                   \
    PF_INTEGER_ORDER(unsigned T, T, unsigned T) PF_INTEGER_ORDER(unsigned T, unsigned T, T)          \
    template <class = void> PF_ANYWHERE T abs(T x) { return x < 0 ? -x : x; }
PF_INTEGERS(int) PF_INTEGERS(long) PF_INTEGERS(long long)
#define PF_FLOAT_ORDER(R, A, B)                            \
    PF_ANYWHERE R min(A a, B b) { return fmin((R)a, (R)b); } \
    PF_ANYWHERE R max(A a, B b) { return fmax((R)a, (R)b); }
PF_FLOAT_ORDER(float, float, float) PF_FLOAT_ORDER(double, double, double)
PF_FLOAT_ORDER(double, float, double) PF_FLOAT_ORDER(double, double, float)
PF_ANYWHERE unsigned umin(unsigned a, unsigned b) { return min(a, b); }
PF_ANYWHERE unsigned umax(unsigned a, unsigned b) { return max(a, b); }
PF_ANYWHERE long long llmin(long long a, long long b) { return min(a, b); }
PF_ANYWHERE long long llmax(long long a, long long b) { return max(a, b); }
PF_ANYWHERE unsigned long long ullmin(unsigned long long a, unsigned long long b) { return min(a, b); }
PF_ANYWHERE unsigned long long ullmax(unsigned long long a, unsigned long long b) { return max(a, b); }
PF_ANYWHERE long labs(long x) { return abs(x); }
PF_ANYWHERE long long llabs(long long x) { return abs(x); }
namespace std {
using ::abs; using ::pow; using ::isnan; using ::isinf; using ::isfinite; using ::signbit; using ::size_t;
using ::ptrdiff_t; using ::printf; using ::memcpy; using ::memset; using ::malloc; using ::free;
}

// A GPU's fast forms are less exact than these, by a few units in the last place.
#define PF_FAST(name) PF_ANYWHERE float __##name(float x) { return name(x); }
PF_FAST(expf) PF_FAST(exp10f) PF_FAST(logf) PF_FAST(log2f) PF_FAST(log10f) PF_FAST(sinf) PF_FAST(cosf) PF_FAST(tanf)
// They keep its special cases: a negative base gives NaN, and a huge divisor gives zero.
PF_ANYWHERE float __powf(float x, float y) { return exp2(y * log2((double)x)); }
PF_ANYWHERE float __fdividef(float x, float y) { return fabsf(y) > 0x1p126f ? x * copysignf(0, y) : x / y; }
PF_ANYWHERE void __sincosf(float x, float *s, float *c) { sincosf(x, s, c); }
PF_ANYWHERE float fdividef(float x, float y) { return x / y; }
PF_ANYWHERE float __saturatef(float x) { return fminf(fmaxf(x, 0.0f), 1.0f); }
PF_ANYWHERE float __frsqrt_rn(float x) { return rsqrtf(x); }
PF_ANYWHERE float __fmaf_rn(float x, float y, float z) { return fma(x, y, z); }
PF_ANYWHERE double __fma_rn(double x, double y, double z) { return fma(x, y, z); }
#define PF_ROUNDED(T, p)                                   \
    PF_ANYWHERE T __##p##add_rn(T x, T y) { return x + y; }  \
    PF_ANYWHERE T __##p##sub_rn(T x, T y) { return x - y; }  \
    PF_ANYWHERE T __##p##mul_rn(T x, T y) { return x * y; }  \
    PF_ANYWHERE T __##p##div_rn(T x, T y) { return x / y; }  \
    PF_ANYWHERE T __##p##rcp_rn(T x) { return 1 / x; }       \
    PF_ANYWHERE T __##p##sqrt_rn(T x) { return sqrt(x); }
PF_ROUNDED(float, f) PF_ROUNDED(double, d)

#define PF_CONVERT(F, I, name)                            \
    PF_ANYWHERE I __##F##2##name##_rn(F x) { return rint(x); }  \
    PF_ANYWHERE I __##F##2##name##_rz(F x) { return x; }        \
    PF_ANYWHERE I __##F##2##name##_rd(F x) { return floor(x); } \
    PF_ANYWHERE I __##F##2##name##_ru(F x) { return ceil(x); }  \
    PF_ANYWHERE F __##name##2##F##_rn(I x) { return x; }
PF_CONVERT(float, int, int) PF_CONVERT(float, unsigned, uint) PF_CONVERT(float, long long, ll)
PF_CONVERT(double, int, int) PF_CONVERT(double, unsigned, uint) PF_CONVERT(double, long long, ll)
PF_CONVERT(float, unsigned long long, ull) PF_CONVERT(double, unsigned long long, ull)
PF_ANYWHERE float __double2float_rn(double x) { return x; }
#define PF_REINTERPRET(F, I, name)                                          \
    PF_ANYWHERE I __##F##_as_##name(F x) { return __builtin_bit_cast(I, x); } \
    PF_ANYWHERE F __##name##_as_##F(I x) { return __builtin_bit_cast(F, x); }
PF_REINTERPRET(float, int, int) PF_REINTERPRET(float, unsigned, uint) PF_REINTERPRET(double, long long, longlong)
PF_ANYWHERE int __double2hiint(double x) { return __double_as_longlong(x) >> 32; }
PF_ANYWHERE int __double2loint(double x) { return __double_as_longlong(x); }
PF_ANYWHERE double __hiloint2double(int high, int low) { return __longlong_as_double((long long)high << 32 | (unsigned)low); }

PF_ANYWHERE int __popc(unsigned x) { return __builtin_popcount(x); }
PF_ANYWHERE int __popcll(unsigned long long x) { return __builtin_popcountll(x); }
PF_ANYWHERE int __clz(int x) { return x ? __builtin_clz(x) : 32; }
PF_ANYWHERE int __clzll(long long x) { return x ? __builtin_clzll(x) : 64; }
PF_ANYWHERE int __ffs(int x) { return x ? __builtin_ctz(x) + 1 : 0; }
PF_ANYWHERE int __ffsll(long long x) { return x ? __builtin_ctzll(x) + 1 : 0; }
PF_ANYWHERE unsigned __brev(unsigned x) { return __builtin_bitreverse32(x); }
PF_ANYWHERE unsigned long long __brevll(unsigned long long x) { return __builtin_bitreverse64(x); }
PF_ANYWHERE int __mul24(int a, int b) { return (a << 8 >> 8) * (b << 8 >> 8); }
PF_ANYWHERE unsigned __umul24(unsigned a, unsigned b) { return (a & 0xffffff) * (b & 0xffffff); }
PF_ANYWHERE int __mulhi(int a, int b) { return (long long)a * b >> 32; }
PF_ANYWHERE unsigned __umulhi(unsigned a, unsigned b) { return (unsigned long long)a * b >> 32; }
PF_ANYWHERE unsigned long long __umul64hi(unsigned long long a, unsigned long long b) {
    unsigned long long a0 = (unsigned)a, a1 = a >> 32, b0 = (unsigned)b, b1 = b >> 32;
    unsigned long long middle = a1 * b0 + (a0 * b0 >> 32);
    return a1 * b1 + (middle >> 32) + ((a0 * b1 + (unsigned)middle) >> 32);
}
PF_ANYWHERE long long __mul64hi(long long a, long long b) { return __umul64hi(a, b) - (a < 0 ? b : 0) - (b < 0 ? a : 0); }
PF_ANYWHERE int __hadd(int a, int b) { return ((long long)a + b) >> 1; }
PF_ANYWHERE int __rhadd(int a, int b) { return ((long long)a + b + 1) >> 1; }
PF_ANYWHERE unsigned __uhadd(unsigned a, unsigned b) { return ((long long)a + b) >> 1; }
PF_ANYWHERE unsigned __urhadd(unsigned a, unsigned b) { return ((long long)a + b + 1) >> 1; }
#define PF_DOT_OF_BYTES(T, Byte)                                                       \
    PF_ANYWHERE T __dp4a(T a, T b, T sum) {                                              \
        for (int bit = 0; bit < 32; bit += 8) sum += (Byte)(a >> bit) * (Byte)(b >> bit); \
        return sum;                                                                    \
    }
PF_DOT_OF_BYTES(int, signed char) PF_DOT_OF_BYTES(unsigned, unsigned char)
PF_ANYWHERE unsigned __sad(int a, int b, unsigned sum) { return (a < b ? b - a : a - b) + sum; }
PF_ANYWHERE unsigned __usad(unsigned a, unsigned b, unsigned sum) { return (a < b ? b - a : a - b) + sum; }
PF_ANYWHERE unsigned __funnelshift_l(unsigned low, unsigned high, unsigned by) {
    return ((unsigned long long)high << 32 | low) << (by & 31) >> 32;
}
PF_ANYWHERE unsigned __funnelshift_r(unsigned low, unsigned high, unsigned by) {
    return ((unsigned long long)high << 32 | low) >> (by & 31);
}
PF_ANYWHERE unsigned __funnelshift_lc(unsigned low, unsigned high, unsigned by) { return by < 32 ? __funnelshift_l(low, high, by) : low; }
PF_ANYWHERE unsigned __funnelshift_rc(unsigned low, unsigned high, unsigned by) { return by < 32 ? __funnelshift_r(low, high, by) : high; }
PF_ANYWHERE unsigned __byte_perm(unsigned low, unsigned high, unsigned selector) {
    unsigned long long bytes = (unsigned long long)high << 32 | low;
    unsigned result = 0;
    for (int i = 0; i < 4; i++) result |= (bytes >> 8 * (selector >> 4 * i & 7) & 255) << 8 * i;
    return result;
}
