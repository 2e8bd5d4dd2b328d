// CUDA's keywords and vector types. A C or C++ file may include this, and there the keywords mean nothing.
#pragma once
#pragma clang system_header

#define CUDART_VERSION 13000
#ifdef __CUDACC__
#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
#define __host__ __attribute__((host))
#define __shared__ __attribute__((shared))
#define __constant__ __attribute__((constant))
#define __managed__ __attribute__((device, annotate("managed")))
#define __launch_bounds__(...) __attribute__((launch_bounds(__VA_ARGS__)))
#define PF_ANYWHERE inline __attribute__((host, device, always_inline, nodebug))
#else
#define __global__
#define __device__
#define __host__
#define __shared__
#define __constant__
#define __managed__
#define __launch_bounds__(...)
#ifdef __cplusplus
#define PF_ANYWHERE inline __attribute__((always_inline, nodebug))
#else
#define PF_ANYWHERE static inline __attribute__((always_inline, nodebug))
#endif
#endif
#define __forceinline__ inline
#define __grid_constant__
#define __maxnreg__(n)
#define __align__(n) __attribute__((aligned(n)))
#define __builtin_align__(n) __align__(n)
#define __inline_hint__

// For what runs here though nvcc refuses it. compiler/complaints.py passes these warnings on, in these words.
#define PF_REMOVED(what, instead) __attribute__((deprecated("CUDA 13 no longer has " what "; use " instead)))
#define PF_REFUSED(what) __attribute__((deprecated("nvcc refuses " what)))

#ifdef __cplusplus
#define PF_TYPE(kind, name)
#define PF_MAKE(type)
#else
#define PF_TYPE(kind, name) typedef kind name name;
#define PF_MAKE(type) (type)
#endif
#define PF_VECTORS(name, T, align2, align4)                                                             \
    struct name##1 { T x; };                                                                            \
    struct __align__(align2) name##2 { T x, y; };                                                       \
    struct name##3 { T x, y, z; };                                                                      \
    struct __align__(align4) name##4 { T x, y, z, w; };                                                 \
    PF_TYPE(struct, name##1) PF_TYPE(struct, name##2) PF_TYPE(struct, name##3) PF_TYPE(struct, name##4) \
    PF_ANYWHERE name##1 make_##name##1(T x) { return PF_MAKE(name##1){x}; }                             \
    PF_ANYWHERE name##2 make_##name##2(T x, T y) { return PF_MAKE(name##2){x, y}; }                     \
    PF_ANYWHERE name##3 make_##name##3(T x, T y, T z) { return PF_MAKE(name##3){x, y, z}; }             \
    PF_ANYWHERE name##4 make_##name##4(T x, T y, T z, T w) { return PF_MAKE(name##4){x, y, z, w}; }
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
#define PF_WIDE_VECTOR(name, T, align)                \
    struct __align__(align) name { T x, y, z, w; };   \
    PF_TYPE(struct, name)                             \
    PF_ANYWHERE name make_##name(T x, T y, T z, T w) { return PF_MAKE(name){x, y, z, w}; }
#define PF_WIDE_VECTORS(name, T) PF_WIDE_VECTOR(name##4_16a, T, 16) PF_WIDE_VECTOR(name##4_32a, T, 32)
PF_WIDE_VECTORS(long, long) PF_WIDE_VECTORS(ulong, unsigned long) PF_WIDE_VECTORS(double, double)
PF_WIDE_VECTORS(longlong, long long) PF_WIDE_VECTORS(ulonglong, unsigned long long)

struct dim3 {
    unsigned x, y, z;
#ifdef __cplusplus
    PF_ANYWHERE constexpr dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {}
    PF_ANYWHERE constexpr dim3(uint3 v) : x(v.x), y(v.y), z(v.z) {}
    PF_ANYWHERE constexpr operator uint3() const { return {x, y, z}; }
#endif
};
PF_TYPE(struct, dim3)
