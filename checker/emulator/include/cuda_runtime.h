// The runtime API, as far as the emulator has it. Each call hands its arguments to a function of that name in
// cuda_c/api, or is put in terms of other calls. C files include it too, so what only C++ has is kept apart.
#pragma once
#pragma clang system_header
#include "runtime_types.h"

#ifdef __cplusplus
struct pf_word {
    long long value;
    pf_word(long long number) : value(number) {}
    pf_word(const volatile void *address) : value((long long)address) {}
};
extern "C" int pf_api(const char *name, const pf_word *arguments);
#define PF_FUNCTION extern "C" inline
#define PF_DEFAULT(value) = value
#else
typedef long long pf_word;
int pf_api(const char *name, const pf_word *arguments);
#define PF_FUNCTION static inline
#define PF_DEFAULT(value)
#endif
// The suffix is NVIDIA's for a call whose default stream is the host thread's own.
#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
#define PF_SUFFIX "_ptsz"
#else
#define PF_SUFFIX
#endif
#define PF_CALL(name, ...) ({ pf_word pf_words[] = {1, __VA_ARGS__}; (cudaError_t)pf_api(#name PF_SUFFIX, pf_words + 1); })
#define PF_TRY(call) { cudaError_t error = call; if (error) return error; }
#define PF_API PF_FUNCTION cudaError_t
#define PF_STREAM cudaStream_t stream PF_DEFAULT(0)
// For hints about speed, which change nothing here but fail as any call does.
#define PF_HINT { return PF_CALL(hint); }

// Errors.
PF_API cudaGetLastError() { return PF_CALL(take_error); }
PF_API cudaPeekAtLastError() { return PF_CALL(peek_error); }
#define PF_ERROR(number, name, text) case number: return wants_name ? "cudaError" #name : text;
PF_FUNCTION const char *pf_describe(cudaError_t error, int wants_name) {
    switch ((int)error) {
        case 0: return wants_name ? "cudaSuccess" : "no error";
#include "recorded/runtime_errors.h"
    }
    return "unrecognized error code";
}
#undef PF_ERROR
PF_FUNCTION const char *cudaGetErrorName(cudaError_t error) { return pf_describe(error, 1); }
PF_FUNCTION const char *cudaGetErrorString(cudaError_t error) { return pf_describe(error, 0); }

// The device.
PF_API cudaGetDeviceCount(int *count) { return PF_CALL(constant, count, 1); }
PF_API cudaGetDevice(int *device) { return PF_CALL(constant, device, 0LL); }
PF_API cudaSetDevice(int device) { return PF_CALL(choose_device, device); }
PF_API cudaChooseDevice(int *device, const cudaDeviceProp *) { return cudaGetDevice(device); }
PF_API cudaDriverGetVersion(int *version) { *version = CUDART_VERSION; return cudaSuccess; }
PF_API cudaRuntimeGetVersion(int *version) { return cudaDriverGetVersion(version); }
PF_API cudaDeviceGetAttribute(int *value, cudaDeviceAttr which, int device) { return PF_CALL(attribute, value, which, device); }
#include "device_properties.h"
PF_API cudaDeviceCanAccessPeer(int *can, int device, int peer) { *can = 0; return cudaSetDevice(device | peer); }
PF_API cudaDeviceEnablePeerAccess(int peer, unsigned) { return PF_CALL(enable_peer, peer); }
PF_API cudaDeviceGetLimit(size_t *value, cudaLimit which) { return PF_CALL(get_limit, value, which); }
PF_API cudaDeviceSetLimit(cudaLimit which, size_t value) { return PF_CALL(set_limit, which, value); }
PF_API cudaDeviceSynchronize() { return PF_CALL(wait_for_device); }
PF_API cudaDeviceReset() { return PF_CALL(reset); }
PF_API cudaSetDeviceFlags(unsigned flags) { return PF_CALL(set_flags, flags); }
PF_API cudaDeviceSetCacheConfig(cudaFuncCache) PF_HINT
PF_API cudaDeviceGetCacheConfig(cudaFuncCache *config) { *config = cudaFuncCachePreferNone; PF_HINT }
PF_API cudaDeviceSetSharedMemConfig(cudaSharedMemConfig) PF_HINT
PF_API cudaDeviceGetSharedMemConfig(cudaSharedMemConfig *config) { *config = cudaSharedMemBankSizeFourByte; PF_HINT }
PF_API cudaProfilerStart() PF_HINT
PF_API cudaProfilerStop() PF_HINT

// Memory.
PF_FUNCTION cudaExtent make_cudaExtent(size_t width, size_t height, size_t depth) { return PF_MAKE(cudaExtent){width, height, depth}; }
PF_FUNCTION cudaPos make_cudaPos(size_t x, size_t y, size_t z) { return PF_MAKE(cudaPos){x, y, z}; }
PF_FUNCTION cudaPitchedPtr make_cudaPitchedPtr(void *p, size_t pitch, size_t width, size_t height) {
    return PF_MAKE(cudaPitchedPtr){p, pitch, width, height};
}
PF_API cudaMalloc(void **result, size_t size) { return PF_CALL(allocate, result, size); }
PF_API cudaMallocAsync(void **result, size_t size, cudaStream_t stream) { return PF_CALL(allocate_async, result, size, stream); }
PF_API cudaMallocPitch(void **result, size_t *pitch, size_t width, size_t height) {
    return PF_CALL(allocate_pitched, result, pitch, width, height);
}
PF_API cudaMalloc3D(cudaPitchedPtr *result, cudaExtent size) {
    result->xsize = size.width, result->ysize = size.height;
    return cudaMallocPitch(&result->ptr, &result->pitch, size.width, size.height * size.depth);
}
PF_API cudaMallocManaged(void **result, size_t size, unsigned flags PF_DEFAULT(cudaMemAttachGlobal)) {
    return PF_CALL(allocate_managed, result, size, flags);
}
PF_API cudaHostAlloc(void **result, size_t size, unsigned flags) { return PF_CALL(allocate_pagelocked, result, size, flags); }
PF_API cudaMallocHost(void **result, size_t size) { return cudaHostAlloc(result, size, 0); }
PF_API cudaHostRegister(void *start, size_t size, unsigned flags) { return PF_CALL(register_host, start, size, flags); }
PF_API cudaHostGetDevicePointer(void **result, void *host, unsigned flags) { return PF_CALL(device_pointer, result, host, flags); }
PF_API cudaFree(void *start) { return PF_CALL(free, start); }
PF_API cudaFreeAsync(void *start, cudaStream_t stream) { return PF_CALL(free_async, start, stream); }
PF_API cudaFreeHost(void *start) { return PF_CALL(free_pagelocked, start); }
PF_API cudaHostUnregister(void *start) { return PF_CALL(unregister_host, start); }
PF_API cudaMemGetInfo(size_t *free, size_t *total) { return PF_CALL(memory_info, free, total); }
PF_API cudaPointerGetAttributes(cudaPointerAttributes *result, const void *p) { return PF_CALL(pointer_attributes, result, p); }
PF_API cudaMemPrefetchAsync(const void *start, size_t size, cudaMemLocation, unsigned, PF_STREAM) {
    return PF_CALL(advise, start, size, stream);
}
PF_API cudaMemAdvise(const void *start, size_t size, cudaMemoryAdvise, cudaMemLocation place) {
    return cudaMemPrefetchAsync(start, size, place, 0, 0);
}
PF_API cudaStreamAttachMemAsync(cudaStream_t stream, void *start, size_t size PF_DEFAULT(0), unsigned PF_DEFAULT(cudaMemAttachSingle)) {
    return PF_CALL(advise, start, size, stream);
}
#ifdef __cplusplus
template <class T> cudaError_t cudaMalloc(T **result, size_t size) { return cudaMalloc((void **)result, size); }
template <class T> cudaError_t cudaMallocAsync(T **result, size_t size, cudaStream_t stream) {
    return cudaMallocAsync((void **)result, size, stream);
}
template <class T> cudaError_t cudaMallocPitch(T **result, size_t *pitch, size_t width, size_t height) {
    return cudaMallocPitch((void **)result, pitch, width, height);
}
template <class T> cudaError_t cudaMallocManaged(T **result, size_t size, unsigned flags = cudaMemAttachGlobal) {
    return cudaMallocManaged((void **)result, size, flags);
}
template <class T> cudaError_t cudaHostAlloc(T **result, size_t size, unsigned flags) {
    return cudaHostAlloc((void **)result, size, flags);
}
template <class T> cudaError_t cudaMallocHost(T **result, size_t size, unsigned flags = 0) {
    return cudaHostAlloc((void **)result, size, flags);
}
template <class T> cudaError_t cudaHostGetDevicePointer(T **result, void *host, unsigned flags) {
    return cudaHostGetDevicePointer((void **)result, host, flags);
}
#endif

// Copies and memsets. One that waits is given no stream.
#define PF_WAITS -1
PF_API cudaMemcpy(void *to, const void *from, size_t size, cudaMemcpyKind kind) {
    return PF_CALL(copy, to, from, size, kind, PF_WAITS);
}
PF_API cudaMemcpyAsync(void *to, const void *from, size_t size, cudaMemcpyKind kind, PF_STREAM) {
    return PF_CALL(copy, to, from, size, kind, stream);
}
PF_API cudaMemcpyPeer(void *to, int to_device, const void *from, int from_device, size_t size) {
    PF_TRY(cudaSetDevice(to_device | from_device))
    return cudaMemcpy(to, from, size, cudaMemcpyDeviceToDevice);
}
#define PF_PLANES void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t width, size_t height, cudaMemcpyKind kind
PF_API cudaMemcpy2DAsync(PF_PLANES, PF_STREAM) { return PF_CALL(copy_2d, to, to_pitch, from, from_pitch, width, height, kind, stream); }
PF_API cudaMemcpy2D(PF_PLANES) { return PF_CALL(copy_2d, to, to_pitch, from, from_pitch, width, height, kind, PF_WAITS); }
PF_API cudaMemcpy3DAsync(const cudaMemcpy3DParms *parameters, PF_STREAM) {
    if (parameters && (parameters->srcArray || parameters->dstArray)) return PF_CALL(textures.copy_3d, parameters, stream);
    return PF_CALL(copy_3d, parameters, stream);
}
PF_API cudaMemcpy3D(const cudaMemcpy3DParms *parameters) { return cudaMemcpy3DAsync(parameters, (cudaStream_t)PF_WAITS); }
PF_API cudaMemset2DAsync(void *to, size_t pitch, int value, size_t width, size_t height, PF_STREAM) {
    return PF_CALL(fill, to, pitch, value, width, height, stream);
}
PF_API cudaMemset2D(void *to, size_t pitch, int value, size_t width, size_t height) {
    return PF_CALL(fill, to, pitch, value, width, height, PF_WAITS);
}
PF_API cudaMemsetAsync(void *to, int value, size_t size, PF_STREAM) { return cudaMemset2DAsync(to, 0, value, size, 1, stream); }
PF_API cudaMemset(void *to, int value, size_t size) { return cudaMemset2D(to, 0, value, size, 1); }
PF_API cudaMemset3DAsync(cudaPitchedPtr to, int value, cudaExtent size, PF_STREAM) {
    for (size_t z = 0; z < size.depth; z++)
        PF_TRY(cudaMemset2DAsync((char *)to.ptr + z * to.ysize * to.pitch, to.pitch, value, size.width, size.height, stream))
    return cudaSuccess;
}
PF_API cudaMemset3D(cudaPitchedPtr to, int value, cudaExtent size) { return cudaMemset3DAsync(to, value, size, (cudaStream_t)PF_WAITS); }

// Symbols. As under nvcc, anything but a `const void *` is taken by reference, so `&variable` names no symbol.
#define PF_UP size_t size, size_t offset PF_DEFAULT(0), cudaMemcpyKind kind PF_DEFAULT(cudaMemcpyHostToDevice)
#define PF_DOWN size_t size, size_t offset PF_DEFAULT(0), cudaMemcpyKind kind PF_DEFAULT(cudaMemcpyDeviceToHost)
#define PF_SYMBOL_CALLS(HEAD, SYMBOL, address)                                                                     \
    HEAD cudaMemcpyToSymbol(SYMBOL, const void *from, PF_UP) {                                                     \
        return PF_CALL(copy_to_symbol, address, from, size, offset, kind, PF_WAITS);                               \
    }                                                                                                              \
    HEAD cudaMemcpyToSymbolAsync(SYMBOL, const void *from, PF_UP, PF_STREAM) {                                     \
        return PF_CALL(copy_to_symbol, address, from, size, offset, kind, stream);                                 \
    }                                                                                                              \
    HEAD cudaMemcpyFromSymbol(void *to, SYMBOL, PF_DOWN) {                                                         \
        return PF_CALL(copy_from_symbol, to, address, size, offset, kind, PF_WAITS);                               \
    }                                                                                                              \
    HEAD cudaMemcpyFromSymbolAsync(void *to, SYMBOL, PF_DOWN, PF_STREAM) {                                         \
        return PF_CALL(copy_from_symbol, to, address, size, offset, kind, stream);                                 \
    }                                                                                                              \
    HEAD cudaGetSymbolAddress(void **result, SYMBOL) { return PF_CALL(symbol_address, result, address); }          \
    HEAD cudaGetSymbolSize(size_t *result, SYMBOL) { return PF_CALL(symbol_size, result, address); }
PF_SYMBOL_CALLS(PF_API, const void *symbol, symbol)
#ifdef __cplusplus
PF_SYMBOL_CALLS(template <class T> cudaError_t, const T &symbol, (const volatile void *)&symbol)
#endif

// Streams and events.
PF_API cudaStreamCreateWithPriority(cudaStream_t *result, unsigned flags, int priority) { return PF_CALL(new_stream, result, flags, priority); }
PF_API cudaStreamCreateWithFlags(cudaStream_t *result, unsigned flags) { return cudaStreamCreateWithPriority(result, flags, 0); }
PF_API cudaStreamCreate(cudaStream_t *result) { return cudaStreamCreateWithFlags(result, cudaStreamDefault); }
PF_API cudaStreamGetFlags(cudaStream_t stream, unsigned *flags) { int priority; return PF_CALL(stream_settings, stream, flags, &priority); }
PF_API cudaStreamGetPriority(cudaStream_t stream, int *priority) { int flags; return PF_CALL(stream_settings, stream, &flags, priority); }
PF_API cudaDeviceGetStreamPriorityRange(int *least, int *greatest) { if (least) *least = 0; if (greatest) *greatest = -5; PF_HINT }
PF_API cudaStreamDestroy(cudaStream_t stream) { return PF_CALL(destroy_stream, stream); }
PF_API cudaStreamSynchronize(cudaStream_t stream) { return PF_CALL(wait_for_stream, stream); }
PF_API cudaStreamQuery(cudaStream_t stream) { return PF_CALL(poll_stream, stream); }
PF_API cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags PF_DEFAULT(0)) {
    return PF_CALL(stream_wait_event, stream, event, flags);
}
PF_API cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void *data) {
    PF_TRY(PF_CALL(begin_callback, stream, (long long)function, 0LL))
    if (!PF_CALL(earlier_error)) function(data);
    return PF_CALL(end_callback);
}
PF_API cudaStreamAddCallback(cudaStream_t stream, cudaStreamCallback_t function, void *data, unsigned flags) {
    PF_TRY(PF_CALL(begin_callback, stream, (long long)function, flags))
    function(stream, PF_CALL(earlier_error), data);
    return PF_CALL(end_callback);
}
PF_API cudaEventCreateWithFlags(cudaEvent_t *result, unsigned flags) { return PF_CALL(new_event, result, flags); }
PF_API cudaEventCreate(cudaEvent_t *result) { return cudaEventCreateWithFlags(result, cudaEventDefault); }
#ifdef __cplusplus
inline cudaError_t cudaEventCreate(cudaEvent_t *result, unsigned flags) { return cudaEventCreateWithFlags(result, flags); }
#endif
PF_API cudaEventDestroy(cudaEvent_t event) { return PF_CALL(destroy_event, event); }
PF_API cudaEventRecord(cudaEvent_t event, PF_STREAM) { return PF_CALL(record, event, stream, 0LL); }
PF_API cudaEventRecordWithFlags(cudaEvent_t event, PF_STREAM, unsigned flags PF_DEFAULT(0)) {
    return PF_CALL(record, event, stream, flags);
}
PF_API cudaEventSynchronize(cudaEvent_t event) { return PF_CALL(wait_for_event, event); }
PF_API cudaEventQuery(cudaEvent_t event) { return PF_CALL(poll_event, event); }
PF_API cudaEventElapsedTime(float *milliseconds, cudaEvent_t start, cudaEvent_t end) { return PF_CALL(elapsed, milliseconds, start, end); }

// Graphs that are captured from streams.
PF_API cudaStreamBeginCapture(cudaStream_t stream, cudaStreamCaptureMode mode) { return PF_CALL(graphs.begin_capture, stream, mode); }
PF_API cudaStreamIsCapturing(cudaStream_t stream, cudaStreamCaptureStatus *status) { return PF_CALL(graphs.capture_status, stream, status); }
PF_API cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t *graph) { return PF_CALL(graphs.end_capture, stream, graph); }
PF_API cudaGraphInstantiate(cudaGraphExec_t *result, cudaGraph_t graph, unsigned long long flags PF_DEFAULT(0)) {
    return PF_CALL(graphs.instantiate, result, graph);
}
PF_API cudaGraphInstantiateWithFlags(cudaGraphExec_t *result, cudaGraph_t graph, unsigned long long flags PF_DEFAULT(0)) {
    return cudaGraphInstantiate(result, graph, flags);
}
#ifdef __cplusplus
inline cudaError_t cudaGraphInstantiate(cudaGraphExec_t *result, cudaGraph_t graph, cudaGraphNode_t *, char *, size_t) {
    return cudaGraphInstantiate(result, graph);
}
#endif
PF_API cudaGraphUpload(cudaGraphExec_t, cudaStream_t) PF_HINT
PF_API cudaGraphLaunch(cudaGraphExec_t graph, cudaStream_t stream) { return PF_CALL(graphs.launch_graph, graph, stream); }
PF_API cudaGraphDestroy(cudaGraph_t graph) { return PF_CALL(graphs.destroy, graph); }
PF_API cudaGraphExecDestroy(cudaGraphExec_t graph) { return PF_CALL(graphs.destroy, graph); }

// Kernels. clang turns `<<<>>>` into calls of the first two.
#ifdef __cplusplus
extern "C" unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared = 0, PF_STREAM);
extern "C" __attribute__((used)) inline cudaError_t
cudaLaunchKernel(const void *kernel, dim3 grid, dim3 block, void **arguments, size_t shared, cudaStream_t stream) {
    return PF_CALL(launch, kernel, &grid, &block, arguments, shared, stream);
}
template <class T> cudaError_t cudaLaunchKernel(T *kernel, dim3 grid, dim3 block, void **arguments, size_t shared = 0, PF_STREAM) {
    return cudaLaunchKernel((const void *)kernel, grid, block, arguments, shared, stream);
}
template <class T>
cudaError_t cudaLaunchCooperativeKernel(T *kernel, dim3 grid, dim3 block, void **arguments, size_t shared = 0, PF_STREAM) {
    return PF_CALL(launch_cooperative, (const void *)kernel, &grid, &block, arguments, shared, stream);
}
template <class T> cudaError_t cudaFuncSetAttribute(T *kernel, cudaFuncAttribute which, int value) {
    return PF_CALL(set_attribute, (const void *)kernel, which, value);
}
template <class T> cudaError_t cudaFuncGetAttributes(cudaFuncAttributes *result, T *kernel) {
    return PF_CALL(kernel_attributes, result, (const void *)kernel);
}
template <class T> cudaError_t cudaFuncSetCacheConfig(T *kernel, cudaFuncCache) {
    return cudaFuncSetAttribute(kernel, cudaFuncAttributePreferredSharedMemoryCarveout, -1);
}
template <class T> cudaError_t cudaFuncSetSharedMemConfig(T *kernel, cudaSharedMemConfig) {
    return cudaFuncSetCacheConfig(kernel, cudaFuncCachePreferNone);
}
template <class T> cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, T kernel, int threads, size_t shared) {
    return PF_CALL(resident_blocks, blocks, (const void *)kernel, threads, shared);
}
template <class T> cudaError_t cudaOccupancyMaxPotentialBlockSize(int *blocks, int *threads, T kernel, size_t shared = 0, int most = 0) {
    return PF_CALL(best_block, blocks, threads, (const void *)kernel, shared, most);
}
#endif

#include "libraries/textures/texture_calls.h"
#include "old_forms.h"

// The other calls are declared whatever their arguments, so that they stop only a program that makes one.
#define PF_LACKS(Status, name) inline Status name(...) { return (Status)PF_CALL(lack, #name); }
#include "recorded/runtime_calls.h"
