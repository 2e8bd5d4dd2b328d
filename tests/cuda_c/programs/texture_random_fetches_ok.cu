// Seeded random textures and coordinates. A line holds one texture's settings, and a digest of the bits of its fetches.
#include <stdio.h>

enum Memory { LINEAR, PITCHED, ROW, PLANE, VOLUME, ROWS, PLANES, MEMORIES };
const int COUNT = 64;
unsigned state = 88172645;
unsigned below(unsigned limit) {
    state ^= state << 13, state ^= state >> 17, state ^= state << 5;
    return state % limit;
}

template <class T> __global__ void fetch(T *out, const float3 *at, cudaTextureObject_t texture, Memory memory) {
    float3 p = at[threadIdx.x];
    T *result = out + threadIdx.x;
    if (memory == LINEAR) *result = tex1Dfetch<T>(texture, p.x);
    else if (memory == ROW) *result = tex1D<T>(texture, p.x);
    else if (memory == VOLUME) tex3D(result, texture, p.x, p.y, p.z);
    else if (memory == ROWS) *result = tex1DLayered<T>(texture, p.x, threadIdx.x % 5);
    else if (memory == PLANES) *result = tex2DLayered<T>(texture, p.x, p.y, threadIdx.x % 5);
    else *result = tex2D<T>(texture, p.x, p.y);
}

template <class T> void trial(const char *name, cudaChannelFormatDesc format, bool is_normalised, bool may_filter, Memory memory) {
    size_t width = 1 + below(19), height = memory == LINEAR || memory == ROW || memory == ROWS ? 0 : 1 + below(7);
    size_t depth = memory >= VOLUME ? 1 + below(4) : 0, rows = height ? height : 1, planes = depth ? depth : 1;
    size_t row_bytes = width * (format.x + format.y + format.z + format.w) / 8, pitch;
    static union { unsigned char bytes[16384]; unsigned short halves[8192]; float floats[4096]; } texels;
    for (size_t i = 0; i < row_bytes * rows * planes; i++) {
        if (format.f != cudaChannelFormatKindFloat) texels.bytes[i] = below(256);
        else if (format.x == 16 && i % 2 == 0) texels.halves[i / 2] = below(0x7c00);
        else if (format.x == 32 && i % 4 == 0) texels.floats[i / 4] = (100000 + below(900000)) / 997.0f;
    }
    cudaResourceDesc resource = {};
    cudaArray_t array = 0;
    void *plain = 0;
    if (memory <= PITCHED) {
        cudaMallocPitch(&plain, &pitch, row_bytes, rows);
        cudaMemcpy2D(plain, pitch, &texels, row_bytes, row_bytes, rows, cudaMemcpyHostToDevice);
        resource.resType = memory == LINEAR ? cudaResourceTypeLinear : cudaResourceTypePitch2D;
        if (memory == LINEAR) resource.res.linear = {plain, format, row_bytes};
        else resource.res.pitch2D = {plain, format, width, height, pitch};
    } else {
        cudaMalloc3DArray(&array, &format, make_cudaExtent(width, height, depth), memory >= ROWS ? cudaArrayLayered : 0);
        cudaMemcpy3DParms copy = {};
        copy.srcPtr = make_cudaPitchedPtr(&texels, row_bytes, width, rows), copy.dstArray = array;
        copy.extent = make_cudaExtent(width, rows, planes), copy.kind = cudaMemcpyHostToDevice;
        cudaMemcpy3D(&copy);
        resource.res.array.array = array;
    }
    cudaTextureDesc how = {};
    for (cudaTextureAddressMode &mode : how.addressMode) mode = (cudaTextureAddressMode)below(4);
    how.filterMode = (cudaTextureFilterMode)(may_filter && below(3)), how.normalizedCoords = memory != LINEAR && below(2);
    how.readMode = (cudaTextureReadMode)is_normalised;
    if (may_filter) how.borderColor[0] = 1, how.borderColor[1] = 0.25f;
    cudaTextureObject_t texture;
    cudaCreateTextureObject(&texture, &resource, &how, NULL);

    float places[COUNT][3], sizes[3] = {(float)width, (float)rows, (float)planes};
    for (auto &place : places)
        for (int axis = 0; axis < 3; axis++) {
            float fraction = below(4) ? below(250000) / 100000.0f - 0.75f : (below(40) - 10.0f) / (2 * sizes[axis]);
            place[axis] = how.normalizedCoords ? fraction : fraction * sizes[axis];
        }
    float3 *at;
    T *out;
    unsigned char seen[COUNT * sizeof(T)];
    cudaMalloc(&at, sizeof places), cudaMalloc(&out, sizeof seen);
    cudaMemcpy(at, places, sizeof places, cudaMemcpyHostToDevice);
    fetch<<<1, COUNT>>>(out, at, texture, memory);
    cudaMemcpy(seen, out, sizeof seen, cudaMemcpyDeviceToHost);
    unsigned digest = 0;
    for (unsigned char byte : seen) digest = digest * 33 + byte;
    printf("%s memory=%d %zux%zux%zu modes=%d%d%d filter=%d normalised=%d: %08x %d\n", name, memory, width, height, depth, how.addressMode[0],
           how.addressMode[1], how.addressMode[2], how.filterMode, how.normalizedCoords, digest, cudaGetLastError());
    cudaDestroyTextureObject(texture), cudaFreeArray(array), cudaFree(plain), cudaFree(at), cudaFree(out);
}

int main() {
    for (int round = 0; round < 5 * MEMORIES; round++) {
        Memory memory = (Memory)(round % MEMORIES);
        trial<float>("float", cudaCreateChannelDesc<float>(), false, true, memory);
        trial<float4>("float4", cudaCreateChannelDesc<float4>(), false, true, memory);
        trial<float4>("uchar4", cudaCreateChannelDesc<uchar4>(), true, true, memory);
        trial<float4>("short2", cudaCreateChannelDesc<short2>(), true, true, memory);
        trial<float>("char", cudaCreateChannelDesc<signed char>(), true, false, memory);
        trial<float>("half", cudaCreateChannelDescHalf(), false, false, memory);
        trial<int2>("int2", cudaCreateChannelDesc<int2>(), false, false, memory);
        trial<int2>("char2", cudaCreateChannelDesc<char2>(), false, false, memory);
    }
}
