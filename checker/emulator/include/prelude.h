// What nvcc declares before a kernel's first line, apart from the C library, which must come first.
// Where the library has a function of the same name, the one here is its overload for the device.
//
// A declaration labelled PF_RUNTIME has no body: the instrumenter replaces each call of it. Functions with
// bodies are inlined without debug information, so that a finding names the caller's line.
#pragma clang system_header

#define __CUDACC_VER_MAJOR__ 13
#define __CUDACC_VER_MINOR__ 0
#define CUDART_VERSION 13000
#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
#define __host__ __attribute__((host))
#define __shared__ __attribute__((shared))
#define __constant__ __attribute__((constant))
#define __managed__ __attribute__((device, annotate("managed")))
#define __forceinline__ inline
#define __grid_constant__
#define __maxnreg__(n)
#define __align__(n) __attribute__((aligned(n)))
#define __builtin_align__(n) __align__(n)
#define __inline_hint__
#define __launch_bounds__(...) __attribute__((launch_bounds(__VA_ARGS__)))

#define PF_RUNTIME(name) __asm("pf." name)
#define PF_INLINE inline __attribute__((device, always_inline, nodebug))
#define PF_ANYWHERE __host__ PF_INLINE

#define PF_VECTORS(name, T, align2, align4)                                 \
    struct name##1 { T x; };                                                \
    struct __align__(align2) name##2 { T x, y; };                           \
    struct name##3 { T x, y, z; };                                          \
    struct __align__(align4) name##4 { T x, y, z, w; };                     \
    PF_ANYWHERE name##1 make_##name##1(T x) { return {x}; }                 \
    PF_ANYWHERE name##2 make_##name##2(T x, T y) { return {x, y}; }         \
    PF_ANYWHERE name##3 make_##name##3(T x, T y, T z) { return {x, y, z}; } \
    PF_ANYWHERE name##4 make_##name##4(T x, T y, T z, T w) { return {x, y, z, w}; }
PF_VECTORS(char, signed char, 2, 4)
PF_VECTORS(uchar, unsigned char, 2, 4)
PF_VECTORS(short, short, 4, 8)
PF_VECTORS(ushort, unsigned short, 4, 8)
PF_VECTORS(int, int, 8, 16)
PF_VECTORS(uint, unsigned, 8, 16)
PF_VECTORS(long, long, 2 * sizeof(long), 16)
PF_VECTORS(ulong, unsigned long, 2 * sizeof(long), 16)
PF_VECTORS(longlong, long long, 16, 16)
PF_VECTORS(ulonglong, unsigned long long, 16, 16)
PF_VECTORS(float, float, 8, 16)
PF_VECTORS(double, double, 16, 16)

struct dim3 {
    unsigned x, y, z;
    PF_ANYWHERE constexpr dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {}
    PF_ANYWHERE constexpr dim3(uint3 v) : x(v.x), y(v.y), z(v.z) {}
    PF_ANYWHERE constexpr operator uint3() const { return {x, y, z}; }
};

// Properties make `threadIdx.x` a call, so that it needs no memory and no check.
#define PF_AXIS(name, axis)                                                         \
    static __device__ unsigned get_##axis() PF_RUNTIME("builtin." #name "." #axis); \
    __declspec(property(get = get_##axis)) unsigned axis;
#define PF_BUILTIN(name)                                       \
    struct pf_##name {                                         \
        PF_AXIS(name, x) PF_AXIS(name, y) PF_AXIS(name, z)     \
        PF_INLINE operator uint3() const { return {x, y, z}; } \
        PF_INLINE operator dim3() const { return {x, y, z}; }  \
    };                                                         \
    extern const __device__ pf_##name name;
PF_BUILTIN(threadIdx) PF_BUILTIN(blockIdx) PF_BUILTIN(blockDim) PF_BUILTIN(gridDim)
// The casts keep it from sizing an array, which nvcc refuses.
const int warpSize = (size_t)(char *)32;

extern "C" {
__device__ int printf(const char *, ...) __attribute__((format(printf, 1, 2)));
__device__ void *malloc(size_t) PF_RUNTIME("malloc");
__device__ void free(void *) PF_RUNTIME("free");
PF_INLINE void *memcpy(void *to, const void *from, size_t size) { return __builtin_memcpy(to, from, size); }
PF_INLINE void *memset(void *to, int value, size_t size) { return __builtin_memset(to, value, size); }
}
__device__ void *operator new(size_t) PF_RUNTIME("malloc");
__device__ void *operator new[](size_t) PF_RUNTIME("malloc");
__device__ void operator delete(void *) noexcept PF_RUNTIME("free");
__device__ void operator delete[](void *) noexcept PF_RUNTIME("free");
PF_INLINE void *operator new(size_t, void *place) noexcept { return place; }
namespace std { using ::printf; using ::memcpy; using ::memset; using ::malloc; using ::free; }

#ifndef PF_CPP_LIBRARY
// The parts of the C++ library that a kernel may use without including anything.
namespace std {
using ::size_t; using ::ptrdiff_t;
typedef decltype(nullptr) nullptr_t;
template <class T> PF_ANYWHERE constexpr __remove_reference_t(T) &&move(T &&x) { return (__remove_reference_t(T) &&)x; }
template <class T> struct pf_same { typedef T type; };
template <class T> PF_ANYWHERE constexpr T &&forward(typename pf_same<T>::type &x) { return (T &&)x; }
template <class T> class initializer_list {
    const T *first;
    size_t count;
public:
    PF_ANYWHERE constexpr const T *begin() const { return first; }
    PF_ANYWHERE constexpr const T *end() const { return first + count; }
    PF_ANYWHERE constexpr size_t size() const { return count; }
};
}
#endif

__device__ void pf_assert_failed() PF_RUNTIME("assert");
__device__ void __trap() PF_RUNTIME("trap");
__device__ long long clock64() PF_RUNTIME("clock");
PF_INLINE clock_t clock() { return clock64(); }
PF_INLINE void __nanosleep(unsigned) {}

#include "prelude_threads.h"
// These two take most of the time that a small module needs to compile.
#ifndef PF_WITHOUT_MATHS
// The library's results do not depend on `--fmad`.
#pragma STDC FP_CONTRACT OFF
#include "prelude_maths.h"
#include "prelude_intrinsics.h"
#pragma STDC FP_CONTRACT DEFAULT
#endif

// clang gives kernels a copy of a host's constant, and its IR does not say which those are. These marks do.
#ifdef __CUDA_ARCH__
#undef __device__
#undef __constant__
#define __device__ __attribute__((device, annotate("device")))
#define __constant__ __attribute__((constant, annotate("device")))
#endif
