// We do not have CUB. Its classes and functions are declared, so that it stops only a program that calls one.
#pragma once
#pragma clang system_header
#include <pf_thrust/all.h>

#define CUB_VERSION 300001
#define CubDebug(status) ((cudaError_t)(status))
#define CubDebugExit(status) if (status) exit(1);

namespace cub {

#define PF_ON_HOST(owner, name) \
    template <class... Args> static cudaError_t name(Args &&...) { return PF_CALL(lack, "cub::" #owner "::" #name); }
struct CachingDeviceAllocator {
    template <class... Args> CachingDeviceAllocator(Args...) {}
    PF_ON_HOST(CachingDeviceAllocator, DeviceAllocate) PF_ON_HOST(CachingDeviceAllocator, DeviceFree)
};
template <class T> struct DoubleBuffer {
    T *d_buffers[2];
    int selector = 0;
    DoubleBuffer(T *current = nullptr, T *alternate = nullptr) : d_buffers{current, alternate} {}
    T *Current() { return d_buffers[selector]; }
    T *Alternate() { return d_buffers[!selector]; }
};
struct NullType {};
template <class Key, class Value> struct KeyValuePair {
    Key key;
    Value value;
};
struct ArgMin {};
struct ArgMax {};

// The classes of a block or a warp, whose functions take any arguments.
#define PF_IN_KERNEL(owner, name) \
    template <auto... sizes, class... Args> PF_INLINE Result name(Args &&...) { return pf_lacks_##owner(), Result(); }
#define PF_COLLECTIVE(owner, head, Value, ...)                  \
    PF_STOPS(pf_lacks_##owner, "cub::" #owner)                  \
    template <PF_UNWRAP head> struct owner {                    \
        using Result = Value;                                   \
        struct TempStorage { char unused; };                    \
        template <class... Args> PF_INLINE owner(Args &&...) {} \
        __VA_ARGS__                                             \
    };
#define PF_CUB_FUNCTION(name)                 \
    PF_STOPS(pf_lacks_##name, "cub::" #name)  \
    template <auto... sizes, class... Args> __host__ __device__ thrust::pf::any_result name(Args &&...) { return pf_lacks_##name(), thrust::pf::any_result(); }

#include <cub_recorded.h>

}
