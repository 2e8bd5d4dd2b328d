// We do not have CUB. Its usual classes are declared, so that it stops only a program that calls one.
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
#define PF_REDUCER(owner)                                                                                \
    struct owner {                                                                                       \
        PF_ON_HOST(owner, Reduce) PF_ON_HOST(owner, Sum) PF_ON_HOST(owner, Min) PF_ON_HOST(owner, Max)   \
        PF_ON_HOST(owner, ArgMin) PF_ON_HOST(owner, ArgMax) PF_ON_HOST(owner, ReduceByKey) PF_ON_HOST(owner, TransformReduce) \
    };
PF_REDUCER(DeviceReduce) PF_REDUCER(DeviceSegmentedReduce)
#define PF_SORTER(owner)                                                                                              \
    struct owner {                                                                                                    \
        PF_ON_HOST(owner, SortKeys) PF_ON_HOST(owner, SortKeysDescending) PF_ON_HOST(owner, StableSortKeys)           \
        PF_ON_HOST(owner, SortPairs) PF_ON_HOST(owner, SortPairsDescending) PF_ON_HOST(owner, StableSortPairs)        \
    };
PF_SORTER(DeviceRadixSort) PF_SORTER(DeviceSegmentedRadixSort) PF_SORTER(DeviceSegmentedSort) PF_SORTER(DeviceMergeSort)
struct DeviceScan {
    PF_ON_HOST(DeviceScan, InclusiveSum) PF_ON_HOST(DeviceScan, InclusiveScan) PF_ON_HOST(DeviceScan, InclusiveSumByKey)
    PF_ON_HOST(DeviceScan, ExclusiveSum) PF_ON_HOST(DeviceScan, ExclusiveScan) PF_ON_HOST(DeviceScan, ExclusiveSumByKey)
};
struct DeviceSelect { PF_ON_HOST(DeviceSelect, If) PF_ON_HOST(DeviceSelect, Flagged) PF_ON_HOST(DeviceSelect, Unique) };
struct DevicePartition { PF_ON_HOST(DevicePartition, If) PF_ON_HOST(DevicePartition, Flagged) };
struct DeviceHistogram { PF_ON_HOST(DeviceHistogram, HistogramEven) PF_ON_HOST(DeviceHistogram, HistogramRange) };
struct DeviceRunLengthEncode { PF_ON_HOST(DeviceRunLengthEncode, Encode) PF_ON_HOST(DeviceRunLengthEncode, NonTrivialRuns) };

#ifdef __CUDACC__
enum BlockReduceAlgorithm { BLOCK_REDUCE_RAKING_COMMUTATIVE_ONLY, BLOCK_REDUCE_RAKING, BLOCK_REDUCE_WARP_REDUCTIONS };
enum BlockScanAlgorithm { BLOCK_SCAN_RAKING, BLOCK_SCAN_RAKING_MEMOIZE, BLOCK_SCAN_WARP_SCANS };
#define PF_IN_KERNEL(owner, name) \
    template <class... Args> PF_INLINE T name(Args &&...) { return pf_##owner(), T(); }
#define PF_COLLECTIVE(owner, members)                                     \
    __device__ void pf_##owner() PF_RUNTIME("missing.`cub::" #owner "`"); \
    template <class T, auto... sizes> struct owner {                      \
        struct TempStorage { char unused; };                              \
        template <class... Args> PF_INLINE owner(Args &&...) {}           \
        members(owner)                                                    \
    };
#define PF_REDUCTIONS_OF(owner) PF_IN_KERNEL(owner, Reduce) PF_IN_KERNEL(owner, Sum)
#define PF_SCANS_OF(owner) \
    PF_IN_KERNEL(owner, InclusiveSum) PF_IN_KERNEL(owner, InclusiveScan) PF_IN_KERNEL(owner, ExclusiveSum) PF_IN_KERNEL(owner, ExclusiveScan)
PF_COLLECTIVE(BlockReduce, PF_REDUCTIONS_OF) PF_COLLECTIVE(WarpReduce, PF_REDUCTIONS_OF)
PF_COLLECTIVE(BlockScan, PF_SCANS_OF) PF_COLLECTIVE(WarpScan, PF_SCANS_OF)
#endif

}
