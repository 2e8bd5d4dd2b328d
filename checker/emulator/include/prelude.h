// What nvcc declares before a kernel's first line, apart from the C library, which must come first.
// Where the library has a function of the same name, the one here is its overload for the device.
//
// A declaration labelled PF_RUNTIME has no body: the instrumenter replaces each call of it. Functions with
// bodies are inlined without debug information, so that a finding names the caller's line.
#pragma clang system_header

#define __CUDACC_VER_MAJOR__ 13
#define __CUDACC_VER_MINOR__ 0
#define __CUDACC_VER_BUILD__ 88
#define __CUDA_API_VER_MAJOR__ 13
#define __CUDA_API_VER_MINOR__ 0
#define __CUDA_ARCH_LIST__ 900
#include "vector_types.h"

#define PF_RUNTIME(name) __asm("pf." name)
#define PF_INLINE inline __attribute__((device, always_inline, nodebug))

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
PF_INLINE void *operator new[](size_t, void *place) noexcept { return place; }
PF_INLINE void operator delete(void *, void *) noexcept {}
PF_INLINE void operator delete[](void *, void *) noexcept {}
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
// They also show a parameter that is declared `__shared__`, which clang ignores without a word.
#ifdef __CUDA_ARCH__
#ifdef __CUDACC_EXTENDED_LAMBDA__
extern "C" PF_INLINE __attribute__((used)) void pf_extended_lambda() {}
#endif
#if __SIZEOF_LONG__ == 4  // as on Windows, which decides what `%ld` takes
__device__ void pf_narrow_long() PF_RUNTIME("narrow_long");
PF_INLINE __attribute__((used)) void pf_declare_narrow_long() { pf_narrow_long(); }
#endif
#undef __device__
#undef __constant__
#undef __shared__
#define __shared__ __attribute__((shared, annotate("shared")))
#define __device__ __attribute__((device, annotate("device")))
#define __constant__ __attribute__((constant, annotate("device")))
#endif
