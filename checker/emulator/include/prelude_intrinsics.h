// The functions that stand for one GPU instruction or a few: fast maths, conversions and work on bits.

// A GPU's fast forms are less exact than these, by a few units in the last place.
#define PF_FAST(name)                                                  \
    __device__ float pf_fast_##name(float) PF_RUNTIME("maths." #name ".fast"); \
    PF_INLINE float __##name##f(float x) { return pf_fast_##name(x); }
PF_FAST(exp) PF_FAST(log) PF_FAST(log2) PF_FAST(log10) PF_FAST(sin) PF_FAST(cos) PF_FAST(tan) PF_FAST(tanh)
PF_INLINE float __exp10f(float x) { return exp10f(x); }
// They keep its special cases: a negative base gives NaN, and a huge divisor gives zero.
PF_INLINE float __powf(float x, float y) { return exp2(y * log2((double)x)); }
PF_INLINE float __fdividef(float x, float y) { return fabsf(y) > 0x1p126f ? x * copysignf(0, y) : x / y; }
PF_INLINE void __sincosf(float x, float *s, float *c) { *s = __sinf(x), *c = __cosf(x); }
PF_INLINE float fdividef(float x, float y) { return x / y; }
PF_INLINE float __saturatef(float x) { return fminf(fmaxf(x, 0.0f), 1.0f); }
PF_INLINE float __frsqrt_rn(float x) { return rsqrtf(x); }
PF_INLINE float __fmaf_rn(float x, float y, float z) { return fma(x, y, z); }
PF_INLINE double __fma_rn(double x, double y, double z) { return fma(x, y, z); }
#define PF_ROUNDED(T, p)                                    \
    PF_INLINE T __##p##add_rn(T x, T y) { return x + y; } \
    PF_INLINE T __##p##sub_rn(T x, T y) { return x - y; } \
    PF_INLINE T __##p##mul_rn(T x, T y) { return x * y; } \
    PF_INLINE T __##p##div_rn(T x, T y) { return x / y; } \
    PF_INLINE T __##p##rcp_rn(T x) { return 1 / x; }      \
    PF_INLINE T __##p##sqrt_rn(T x) { return sqrt(x); }
PF_ROUNDED(float, f) PF_ROUNDED(double, d)

#define PF_CONVERT(F, I, name)                                  \
    PF_INLINE I __##F##2##name##_rn(F x) { return rint(x); }  \
    PF_INLINE I __##F##2##name##_rz(F x) { return x; }        \
    PF_INLINE I __##F##2##name##_rd(F x) { return floor(x); } \
    PF_INLINE I __##F##2##name##_ru(F x) { return ceil(x); }  \
    PF_INLINE F __##name##2##F##_rn(I x) { return x; }
PF_CONVERT(float, int, int) PF_CONVERT(float, unsigned, uint) PF_CONVERT(float, long long, ll)
PF_CONVERT(double, int, int) PF_CONVERT(double, unsigned, uint) PF_CONVERT(double, long long, ll)
PF_CONVERT(float, unsigned long long, ull) PF_CONVERT(double, unsigned long long, ull)
PF_INLINE float __double2float_rn(double x) { return x; }
#define PF_REINTERPRET(F, I, name)                                            \
    PF_INLINE I __##F##_as_##name(F x) { return __builtin_bit_cast(I, x); } \
    PF_INLINE F __##name##_as_##F(I x) { return __builtin_bit_cast(F, x); }
PF_REINTERPRET(float, int, int) PF_REINTERPRET(float, unsigned, uint) PF_REINTERPRET(double, long long, longlong)
PF_INLINE int __double2hiint(double x) { return __double_as_longlong(x) >> 32; }
PF_INLINE int __double2loint(double x) { return __double_as_longlong(x); }
PF_INLINE double __hiloint2double(int high, int low) { return __longlong_as_double((long long)high << 32 | (unsigned)low); }

PF_INLINE int __popc(unsigned x) { return __builtin_popcount(x); }
PF_INLINE int __popcll(unsigned long long x) { return __builtin_popcountll(x); }
PF_INLINE int __clz(int x) { return x ? __builtin_clz(x) : 32; }
PF_INLINE int __clzll(long long x) { return x ? __builtin_clzll(x) : 64; }
PF_INLINE int __ffs(int x) { return x ? __builtin_ctz(x) + 1 : 0; }
PF_INLINE int __ffsll(long long x) { return x ? __builtin_ctzll(x) + 1 : 0; }
PF_INLINE unsigned __brev(unsigned x) { return __builtin_bitreverse32(x); }
PF_INLINE unsigned long long __brevll(unsigned long long x) { return __builtin_bitreverse64(x); }
// These wrap round by definition, so they work in unsigned arithmetic, which is not checked for overflow.
PF_INLINE int __mul24(int a, int b) { return (unsigned)(a << 8 >> 8) * (b << 8 >> 8); }
PF_INLINE unsigned __umul24(unsigned a, unsigned b) { return (a & 0xffffff) * (b & 0xffffff); }
PF_INLINE int __mulhi(int a, int b) { return (long long)a * b >> 32; }
PF_INLINE unsigned __umulhi(unsigned a, unsigned b) { return (unsigned long long)a * b >> 32; }
PF_INLINE unsigned long long __umul64hi(unsigned long long a, unsigned long long b) {
    unsigned long long a0 = (unsigned)a, a1 = a >> 32, b0 = (unsigned)b, b1 = b >> 32;
    unsigned long long middle = a1 * b0 + (a0 * b0 >> 32);
    return a1 * b1 + (middle >> 32) + ((a0 * b1 + (unsigned)middle) >> 32);
}
PF_INLINE long long __mul64hi(long long a, long long b) { return __umul64hi(a, b) - (a < 0 ? b : 0) - (b < 0 ? a : 0); }
PF_INLINE int __hadd(int a, int b) { return ((long long)a + b) >> 1; }
PF_INLINE int __rhadd(int a, int b) { return ((long long)a + b + 1) >> 1; }
PF_INLINE unsigned __uhadd(unsigned a, unsigned b) { return ((long long)a + b) >> 1; }
PF_INLINE unsigned __urhadd(unsigned a, unsigned b) { return ((long long)a + b + 1) >> 1; }
#define PF_DOT_OF_BYTES(T, Byte, Four)                                                    \
    PF_INLINE T __dp4a(T a, T b, T sum) {                                               \
        for (int bit = 0; bit < 32; bit += 8) sum += 1u * (Byte)(a >> bit) * (Byte)(b >> bit); \
        return sum;                                                                       \
    }                                                                                     \
    PF_INLINE T __dp4a(Four a, Four b, T sum) { return (unsigned)sum + a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w; }
PF_DOT_OF_BYTES(int, signed char, char4) PF_DOT_OF_BYTES(unsigned, unsigned char, uchar4)
PF_INLINE unsigned __sad(int a, int b, unsigned sum) { return (a < b ? (unsigned)b - a : (unsigned)a - b) + sum; }
PF_INLINE unsigned __usad(unsigned a, unsigned b, unsigned sum) { return (a < b ? b - a : a - b) + sum; }
PF_INLINE unsigned __funnelshift_l(unsigned low, unsigned high, unsigned by) {
    return ((unsigned long long)high << 32 | low) << (by & 31) >> 32;
}
PF_INLINE unsigned __funnelshift_r(unsigned low, unsigned high, unsigned by) {
    return ((unsigned long long)high << 32 | low) >> (by & 31);
}
PF_INLINE unsigned __funnelshift_lc(unsigned low, unsigned high, unsigned by) { return by < 32 ? __funnelshift_l(low, high, by) : low; }
PF_INLINE unsigned __funnelshift_rc(unsigned low, unsigned high, unsigned by) { return by < 32 ? __funnelshift_r(low, high, by) : high; }
PF_INLINE unsigned __byte_perm(unsigned low, unsigned high, unsigned selector) {
    unsigned long long bytes = (unsigned long long)high << 32 | low;
    unsigned result = 0;
    for (int i = 0; i < 4; i++) result |= (bytes >> 8 * (selector >> 4 * i & 7) & 255) << 8 * i;
    return result;
}
