// CUDA arrays and texture objects, as the host sees them. The calls named `textures.` are in cuda_c/libraries/textures.py.
#pragma once
#pragma clang system_header

PF_FUNCTION cudaChannelFormatDesc cudaCreateChannelDesc(int x, int y, int z, int w, cudaChannelFormatKind kind) {
    return PF_MAKE(cudaChannelFormatDesc){x, y, z, w, kind};
}

PF_API cudaMalloc3DArray(cudaArray_t *result, const cudaChannelFormatDesc *format, cudaExtent size, unsigned flags PF_DEFAULT(0)) {
    return PF_CALL(textures.new_array, result, format, size.width, size.height, size.depth, flags);
}
PF_API cudaMallocArray(cudaArray_t *result, const cudaChannelFormatDesc *format, size_t width, size_t height PF_DEFAULT(0),
                       unsigned flags PF_DEFAULT(0)) {
    return cudaMalloc3DArray(result, format, make_cudaExtent(width, height, 0), flags);
}
PF_API cudaFreeArray(cudaArray_t array) { return PF_CALL(textures.free_array, array); }
PF_API cudaArrayGetInfo(cudaChannelFormatDesc *format, cudaExtent *size, unsigned *flags, cudaArray_t array) {
    return PF_CALL(textures.describe_array, format, size, flags, array);
}
PF_API cudaGetChannelDesc(cudaChannelFormatDesc *format, cudaArray_const_t array) { return cudaArrayGetInfo(format, 0, 0, (cudaArray_t)array); }

// Each copy has a form that waits and one that takes a stream.
#define PF_PARAMETERS(...) __VA_ARGS__
#define PF_ARRAY_COPY(name, parameters, call, ...)                                                                        \
    PF_API name(PF_PARAMETERS parameters, cudaMemcpyKind kind) { return PF_CALL(call, __VA_ARGS__, kind, PF_WAITS); }           \
    PF_API name##Async(PF_PARAMETERS parameters, cudaMemcpyKind kind, PF_STREAM) { return PF_CALL(call, __VA_ARGS__, kind, stream); }
PF_ARRAY_COPY(cudaMemcpy2DToArray, (cudaArray_t to, size_t x, size_t y, const void *from, size_t pitch, size_t width, size_t height),
              textures.copy_rows, to, x, y, from, pitch, width, height, 1)
PF_ARRAY_COPY(cudaMemcpy2DFromArray, (void *to, size_t pitch, cudaArray_const_t from, size_t x, size_t y, size_t width, size_t height),
              textures.copy_rows, from, x, y, to, pitch, width, height, 0LL)
PF_ARRAY_COPY(cudaMemcpyToArray, (cudaArray_t to, size_t x, size_t y, const void *from, size_t size), textures.copy_bytes, to, x, y, from, size, 1)
PF_ARRAY_COPY(cudaMemcpyFromArray, (void *to, cudaArray_const_t from, size_t x, size_t y, size_t size), textures.copy_bytes, from, x, y, to, size, 0LL)
PF_API cudaMemcpy2DArrayToArray(cudaArray_t to, size_t to_x, size_t to_y, cudaArray_const_t from, size_t x, size_t y, size_t width,
                                size_t height, cudaMemcpyKind kind PF_DEFAULT(cudaMemcpyDeviceToDevice)) {
    return PF_CALL(textures.copy_between_arrays, to, to_x, to_y, from, x, y, width, height, kind);
}

PF_API cudaCreateTextureObject(cudaTextureObject_t *result, const cudaResourceDesc *resource, const cudaTextureDesc *settings,
                               const cudaResourceViewDesc *view) {
    return PF_CALL(textures.new_texture, result, resource, settings, view);
}
PF_API cudaDestroyTextureObject(cudaTextureObject_t texture) { return PF_CALL(textures.destroy_texture, texture); }
PF_API cudaGetTextureObjectResourceDesc(cudaResourceDesc *resource, cudaTextureObject_t texture) {
    return PF_CALL(textures.describe_texture, resource, 0LL, texture);
}
PF_API cudaGetTextureObjectTextureDesc(cudaTextureDesc *settings, cudaTextureObject_t texture) {
    return PF_CALL(textures.describe_texture, 0LL, settings, texture);
}

#ifdef __cplusplus
// The type of one channel: `float`, of `float4`.
template <class T> __host__ __device__ auto pf_channel_of(int) -> decltype(T::x);
template <class T> __host__ __device__ T pf_channel_of(...);

template <class T> cudaChannelFormatDesc cudaCreateChannelDesc() {
    typedef decltype(pf_channel_of<T>(0)) Channel;
    const int bits = 8 * sizeof(Channel), count = sizeof(T) / sizeof(Channel);
    if constexpr (__is_arithmetic(Channel) && !__is_same(Channel, bool) && bits <= 32 && (count <= 2 || count == 4)) {
        cudaChannelFormatKind kind = __is_floating_point(Channel) ? cudaChannelFormatKindFloat
                                     : __is_signed(Channel)       ? cudaChannelFormatKindSigned
                                                                  : cudaChannelFormatKindUnsigned;
        return {bits, count > 1 ? bits : 0, count > 2 ? bits : 0, count > 2 ? bits : 0, kind};
    }
    return {0, 0, 0, 0, cudaChannelFormatKindNone};
}
inline cudaChannelFormatDesc cudaCreateChannelDescHalf() { return {16, 0, 0, 0, cudaChannelFormatKindFloat}; }
inline cudaChannelFormatDesc cudaCreateChannelDescHalf1() { return cudaCreateChannelDescHalf(); }
inline cudaChannelFormatDesc cudaCreateChannelDescHalf2() { return {16, 16, 0, 0, cudaChannelFormatKindFloat}; }
inline cudaChannelFormatDesc cudaCreateChannelDescHalf4() { return {16, 16, 16, 16, cudaChannelFormatKindFloat}; }
#endif
#ifdef __CUDACC__
#include "texture_fetches.h"
#endif
