// The maths library. A label `maths.NAME` stands for the C library's double-precision NAME.

#define PF_MATHS(name, floats, doubles)                                       \
    __device__ float name##f floats PF_RUNTIME("maths." #name ".f"); \
    __device__ float name floats PF_RUNTIME("maths." #name ".f");    \
    __device__ double name doubles PF_RUNTIME("maths." #name ".d");
// `std` gets only the overloads that are declared by then.
#define PF_STANDARD(name) namespace std { using ::name; using ::name##f; }
// C++ promotes integer and mixed arguments to double. nvcc does so only when constexpr functions are relaxed.
#ifdef __CUDACC_RELAXED_CONSTEXPR__
#define PF_PROMOTING PF_INLINE
#else
#define PF_PROMOTING PF_INLINE __attribute__((unavailable("in a kernel, its arguments must be all float or all double")))
#endif
template <bool> struct pf_if_numbers {};
template <> struct pf_if_numbers<true> { typedef double type; };
template <class... T> using pf_promoted = typename pf_if_numbers<(__is_arithmetic(T) && ...)>::type;
#define PF_UNARY(name)                                                                  \
    PF_MATHS(name, (float), (double))                                                   \
    template <class A> PF_PROMOTING pf_promoted<A> name(A);                             \
    template <class A> PF_INLINE pf_promoted<A> name(A a) { return name((double)a); } \
    PF_STANDARD(name)
#define PF_MIXED(name, qualifiers)                                                                                  \
    template <class A, class B> qualifiers pf_promoted<A, B> name(A, B);                                            \
    template <class A, class B> PF_INLINE pf_promoted<A, B> name(A a, B b) { return name((double)a, (double)b); } \
    PF_STANDARD(name)
#define PF_BINARY(name) PF_MATHS(name, (float, float), (double, double)) PF_MIXED(name, PF_PROMOTING)
#define PF_FOR_UNARY(F)                                                                                               \
    F(sqrt) F(cbrt) F(fabs) F(floor) F(ceil) F(trunc) F(round) F(rint) F(nearbyint) F(exp) F(exp2) F(expm1) F(log)    \
    F(log2) F(log10) F(log1p) F(logb) F(sin) F(cos) F(tan) F(asin) F(acos) F(atan) F(sinh) F(cosh) F(tanh) F(asinh)   \
    F(acosh) F(atanh) F(erf) F(erfc) F(tgamma) F(lgamma)
#define PF_FOR_BINARY(F) F(atan2) F(hypot) F(fmod) F(remainder) F(fdim) F(fmin) F(fmax) F(copysign)
PF_FOR_UNARY(PF_UNARY) PF_FOR_BINARY(PF_BINARY)
// nvcc has these mixed forms of its own. So `pow(x, 2)` is a double even when x is a float.
PF_MATHS(pow, (float, float), (double, double)) PF_MIXED(pow, PF_INLINE)
PF_INLINE double copysign(float x, double y) { return copysign((double)x, y); }
PF_INLINE double copysign(double x, float y) { return copysign(x, (double)y); }
PF_MATHS(fma, (float, float, float), (double, double, double))
template <class A, class B, class C> PF_PROMOTING pf_promoted<A, B, C> fma(A, B, C);
template <class A, class B, class C> PF_INLINE pf_promoted<A, B, C> fma(A a, B b, C c) {
    return fma((double)a, (double)b, (double)c);
}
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
#define PF_NEXT_AFTER(T, I, name)                                                               \
    PF_INLINE T name(T x, T y) {                                                              \
        if (!(x < y || x > y)) return x == y ? y : x + y;                                       \
        if (x == 0) return copysign(__builtin_bit_cast(T, (I)1), y);                            \
        return __builtin_bit_cast(T, __builtin_bit_cast(I, x) + ((x < y) == (x > 0) ? 1 : -1)); \
    }
PF_NEXT_AFTER(float, int, nextafterf) PF_NEXT_AFTER(float, int, nextafter) PF_NEXT_AFTER(double, long long, nextafter)
PF_MIXED(nextafter, PF_PROMOTING)
PF_INLINE float nanf(const char *) { return NAN; }
PF_INLINE double nan(const char *) { return NAN; }

// CUDA's own additions, which the host has too.
#define PF_EXTRAS(QUALIFIED, T, f)                                                        \
    QUALIFIED T rsqrt##f(T x) { return 1 / sqrt((double)x); }                             \
    QUALIFIED T rcbrt##f(T x) { return 1 / cbrt((double)x); }                             \
    QUALIFIED T exp10##f(T x) { return pow(10.0, (double)x); }                            \
    QUALIFIED T sinpi##f(T x) { return pf_sinpi(x); }                                     \
    QUALIFIED T cospi##f(T x) { return pf_sinpi(0.5 - fabs(remainder((double)x, 2.0))); } \
    QUALIFIED T normcdf##f(T x) { return pf_normcdf(x); }                                 \
    QUALIFIED T erfinv##f(T x) { return pf_erfinv(x); }                                   \
    QUALIFIED T erfcinv##f(T x) { return pf_erfcinv(x); }                                 \
    QUALIFIED T erfcx##f(T x) { return pf_erfcx(x); }                                     \
    QUALIFIED T normcdfinv##f(T x) { return -M_SQRT2 * pf_erfcinv(2.0 * x); }             \
    QUALIFIED void sincos##f(T x, T *s, T *c) { *s = sin(x), *c = cos(x); }               \
    QUALIFIED void sincospi##f(T x, T *s, T *c) { *s = sinpi##f(x), *c = cospi##f(x); }
#define PF_DERIVED_FOR(T, f)                                                                                            \
    PF_EXTRAS(PF_INLINE, T, f)                                                                                          \
    PF_INLINE T norm3d##f(T x, T y, T z) { return pf_norm(x, y, z, 0); }                                                \
    PF_INLINE T norm4d##f(T x, T y, T z, T w) { return pf_norm(x, y, z, w); }                                           \
    PF_INLINE T rnorm3d##f(T x, T y, T z) { return pf_rnorm(x, y, z, 0); }                                              \
    PF_INLINE T rnorm4d##f(T x, T y, T z, T w) { return pf_rnorm(x, y, z, w); }                                         \
    PF_INLINE T rhypot##f(T x, T y) { return pf_rnorm(x, y, 0, 0); }                                                    \
    PF_INLINE int ilogb##f(T x) { return x != x ? INT_MIN : (int)logb(x); }                                             \
    PF_INLINE T modf##f(T x, T *whole) { return *whole = trunc(x), copysign(x == *whole ? 0 : x - *whole, x); }         \
    PF_INLINE T frexp##f(T x, int *power) { return ldexp(x, -(*power = x == 0 || x - x != 0 ? 0 : (int)logb(x) + 1)); } \
    PF_INLINE long lround##f(T x) { return round(x); }                                                                  \
    PF_INLINE long lrint##f(T x) { return rint(x); }                                                                    \
    PF_INLINE long long llround##f(T x) { return round(x); }                                                            \
    PF_INLINE long long llrint##f(T x) { return rint(x); }
PF_DERIVED_FOR(float, f) PF_DERIVED_FOR(float, ) PF_DERIVED_FOR(double, )

#define PF_FLOAT_TESTS(T)                                           \
    PF_INLINE bool isnan(T x) { return x != x; }                  \
    PF_INLINE bool isinf(T x) { return fabs(x) == INFINITY; }     \
    PF_INLINE bool isfinite(T x) { return fabs(x) < INFINITY; }   \
    PF_INLINE bool signbit(T x) { return copysign((T)1, x) < 0; } \
    PF_INLINE T abs(T x) { return fabs(x); }
PF_FLOAT_TESTS(float) PF_FLOAT_TESTS(double)
#define PF_RAW_TESTS(T, f)                                   \
    PF_INLINE int __isnan##f(T x) { return isnan(x); }     \
    PF_INLINE int __isinf##f(T x) { return isinf(x); }     \
    PF_INLINE int __finite##f(T x) { return isfinite(x); } \
    PF_INLINE int __signbit##f(T x) { return signbit(x); }
PF_RAW_TESTS(float, f) PF_RAW_TESTS(double, )

// Templates, so that a program may define its own integer `min`, `max` or `abs`, as nvcc allows.
#define PF_INTEGER_ORDER(R, A, B)                                                                         \
    template <class = void> PF_ANYWHERE R min(A a, B b) { return __builtin_elementwise_min((R)a, (R)b); } \
    template <class = void> PF_ANYWHERE R max(A a, B b) { return __builtin_elementwise_max((R)a, (R)b); }
#define PF_INTEGERS(T)                                                                      \
    PF_INTEGER_ORDER(T, T, T) PF_INTEGER_ORDER(unsigned T, unsigned T, unsigned T)          \
    PF_INTEGER_ORDER(unsigned T, T, unsigned T) PF_INTEGER_ORDER(unsigned T, unsigned T, T) \
    template <class = void> PF_INLINE T abs(T x) { return x < 0 ? -x : x; }
PF_INTEGERS(int) PF_INTEGERS(long) PF_INTEGERS(long long)
#define PF_FLOAT_ORDER(R, A, B)                              \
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
PF_INLINE long labs(long x) { return abs(x); }
PF_INLINE long long llabs(long long x) { return abs(x); }

PF_STANDARD(fma) PF_STANDARD(ldexp) PF_STANDARD(scalbn) PF_STANDARD(ilogb) PF_STANDARD(modf) PF_STANDARD(frexp)
PF_STANDARD(lround) PF_STANDARD(lrint) PF_STANDARD(llround) PF_STANDARD(llrint) PF_STANDARD(nan)
namespace std { using ::abs; using ::labs; using ::llabs; using ::isnan; using ::isinf; using ::isfinite; using ::signbit; }
