// What CUDA 11 and 12 had and CUDA 13 has not. Each runs in terms of today's form, which its warning names.
#pragma once
#pragma clang system_header

#define PF_RENAMED(old, now, parameters, ...) \
    PF_API PF_REMOVED("`" #old "`", "`" #now "`") old parameters { return now(__VA_ARGS__); }
PF_RENAMED(cudaThreadSynchronize, cudaDeviceSynchronize, (void))
PF_RENAMED(cudaThreadExit, cudaDeviceReset, (void))
PF_RENAMED(cudaThreadSetLimit, cudaDeviceSetLimit, (cudaLimit which, size_t value), which, value)
PF_RENAMED(cudaThreadGetLimit, cudaDeviceGetLimit, (size_t *value, cudaLimit which), value, which)
PF_RENAMED(cudaThreadSetCacheConfig, cudaDeviceSetCacheConfig, (cudaFuncCache config), config)
PF_RENAMED(cudaThreadGetCacheConfig, cudaDeviceGetCacheConfig, (cudaFuncCache *config), config)
PF_RENAMED(cudaMemAdvise_v2, cudaMemAdvise, (const void *start, size_t size, cudaMemoryAdvise advice, cudaMemLocation place),
           start, size, advice, place)
PF_RENAMED(cudaMemPrefetchAsync_v2, cudaMemPrefetchAsync,
           (const void *start, size_t size, cudaMemLocation place, unsigned flags, PF_STREAM), start, size, place, flags, stream)

static const cudaDeviceAttr cudaDevAttrCooperativeMultiDeviceLaunch
    PF_REMOVED("`cudaDevAttrCooperativeMultiDeviceLaunch`", "`cudaDevAttrCooperativeLaunch`") = cudaDevAttrReserved96;

PF_FUNCTION cudaMemLocation pf_location(int device) {
    cudaMemLocation place = {device == cudaCpuDeviceId ? cudaMemLocationTypeHost : cudaMemLocationTypeDevice, device};
    return place;
}
#define PF_BY_NUMBER(name) \
    static inline cudaError_t __attribute__((overloadable)) PF_REMOVED("`" #name "` with a device's number", "a `cudaMemLocation`") name
PF_BY_NUMBER(cudaMemPrefetchAsync)(const void *start, size_t size, int device, PF_STREAM) {
    if (device != cudaCpuDeviceId) PF_TRY(cudaSetDevice(device))
    return cudaMemPrefetchAsync(start, size, pf_location(device), 0, stream);
}
PF_BY_NUMBER(cudaMemAdvise)(const void *start, size_t size, cudaMemoryAdvise advice, int device) {
    return cudaMemAdvise(start, size, advice, pf_location(device));
}

// nvcc 12 has these when it is given no `-arch`. PyCUDA always gives it one.
#if defined(__CUDACC__) && !defined(PF_MODULE)
#define PF_UNMASKED(name) \
    PF_INLINE PF_REMOVED("`" #name "`", "`" #name "_sync`, with a mask of lanes such as `0xffffffff` as its first argument")
#define PF_OLD_SHUFFLE(name)                                                                   \
    template <class T> PF_UNMASKED(name) auto name(T value, int lane, int width = 32) -> decltype(+value) { \
        return name##_sync(__activemask(), +value, lane, width);                               \
    }
PF_OLD_SHUFFLE(__shfl) PF_OLD_SHUFFLE(__shfl_up) PF_OLD_SHUFFLE(__shfl_down) PF_OLD_SHUFFLE(__shfl_xor)
#define PF_OLD_VOTE(T, name) PF_UNMASKED(name) T name(int vote) { return name##_sync(__activemask(), vote); }
PF_OLD_VOTE(unsigned, __ballot) PF_OLD_VOTE(int, __any) PF_OLD_VOTE(int, __all)
#endif
