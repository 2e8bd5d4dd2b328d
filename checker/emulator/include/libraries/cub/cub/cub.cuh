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
    PF_ON_HOST(CachingDeviceAllocator, FreeAllCached) PF_ON_HOST(CachingDeviceAllocator, SetMaxCachedBytes)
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
    KeyValuePair() = default;
    constexpr KeyValuePair(Key key, Value value) : key(key), value(value) {}
};
struct ArgMin {};
struct ArgMax {};
template <int n> struct Log2 { static constexpr int VALUE = n > 1 ? 32 - __builtin_clz(n - 1) : 0; };
template <int n> struct PowerOfTwo { static constexpr bool VALUE = !(n & (n - 1)); };

// Courses that were written for CUDA 11 and 12 use these.
#define PF_OLD_FUNCTOR(name, today) struct PF_REMOVED("`cub::" #name "`", "`" #today "`") name : ::today<> {};
PF_OLD_FUNCTOR(Sum, cuda::std::plus) PF_OLD_FUNCTOR(Difference, cuda::std::minus) PF_OLD_FUNCTOR(Equality, cuda::std::equal_to)
PF_OLD_FUNCTOR(Min, cuda::minimum) PF_OLD_FUNCTOR(Max, cuda::maximum)
#define PF_OLD_ITERATOR(name, today) using name PF_REMOVED("`cub::" #name "`", "`thrust::" #today "`") = thrust::today
template <class T, class...> PF_OLD_ITERATOR(CountingInputIterator, counting_iterator)<T>;
template <class T, class...> PF_OLD_ITERATOR(ConstantInputIterator, constant_iterator)<T>;
template <class...> PF_OLD_ITERATOR(DiscardOutputIterator, discard_iterator)<>;
template <class T, class Function, class It, class...> PF_OLD_ITERATOR(TransformInputIterator, transform_iterator)<Function, It, T>;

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
    struct pf_from_cub_##name : thrust::pf::any_result {}; \
    template <auto... sizes, class... Args> __host__ __device__ pf_from_cub_##name name(Args &&...) { return pf_lacks_##name(), pf_from_cub_##name(); }
PF_CUB_FUNCTION(Debug) PF_CUB_FUNCTION(CurrentDevice) PF_CUB_FUNCTION(DeviceCount) PF_CUB_FUNCTION(PtxVersion) PF_CUB_FUNCTION(SmVersion)
PF_CUB_FUNCTION(SyncStream) PF_CUB_FUNCTION(MaxSmOccupancy) PF_CUB_FUNCTION(RowMajorTid) PF_CUB_FUNCTION(WarpMask) PF_CUB_FUNCTION(MatchAny)

PF_STOPS(pf_lacks_ArgIndexInputIterator, "cub::ArgIndexInputIterator")
template <class It, class Offset = ptrdiff_t, class T = thrust::iterator_value_t<It>>
struct ArgIndexInputIterator : thrust::pf::lacking_iterator<ArgIndexInputIterator<It, Offset, T>, KeyValuePair<Offset, T>, KeyValuePair<Offset, T>> {
    __host__ __device__ ArgIndexInputIterator(It, Offset = 0) { pf_lacks_ArgIndexInputIterator(); }
};

#include <cub_recorded.h>

}
