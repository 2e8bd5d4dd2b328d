// The statuses of the calls for arrays and textures, and what a fetch gives when it does not fit its texture.
#include <stdio.h>
#include <string.h>
#define SHOW(...) printf("%s: %s\n", #__VA_ARGS__, cudaGetErrorName(__VA_ARGS__)), fflush(stdout)
typedef cudaChannelFormatDesc F;
cudaError_t array(F f, size_t w, size_t h, size_t d = 0, unsigned flags = 0) { cudaArray_t a; return cudaMalloc3DArray(&a, &f, make_cudaExtent(w, h, d), flags); }
cudaError_t array2(F f, size_t w, size_t h, unsigned flags = 0) { cudaArray_t a = (cudaArray_t)8; cudaError_t e = cudaMallocArray(&a, &f, w, h, flags); printf("[%d] ", a == 0 ? 0 : a == (cudaArray_t)8 ? 1 : 2); return e; }
cudaResourceDesc linear(void *p, F f, size_t n) { cudaResourceDesc r = {}; r.resType = cudaResourceTypeLinear; r.res.linear.devPtr = p; r.res.linear.desc = f; r.res.linear.sizeInBytes = n; return r; }
cudaResourceDesc pitched(void *p, F f, size_t w, size_t h, size_t pitch) { cudaResourceDesc r = {}; r.resType = cudaResourceTypePitch2D; r.res.pitch2D.devPtr = p; r.res.pitch2D.desc = f; r.res.pitch2D.width = w; r.res.pitch2D.height = h; r.res.pitch2D.pitchInBytes = pitch; return r; }
cudaResourceDesc of(cudaArray_t a) { cudaResourceDesc r = {}; r.resType = cudaResourceTypeArray; r.res.array.array = a; return r; }
cudaTextureObject_t t;
cudaError_t make(cudaResourceDesc r, int filter = 0, int read = 0, int norm = 0, int mode = 0) {
    cudaTextureDesc d = {}; d.filterMode = (cudaTextureFilterMode)filter; d.readMode = (cudaTextureReadMode)read; d.normalizedCoords = norm;
    d.addressMode[0] = d.addressMode[1] = d.addressMode[2] = (cudaTextureAddressMode)mode; d.borderColor[0] = 7; d.borderColor[1] = 8; return cudaCreateTextureObject(&t, &r, &d, 0);
}
__device__ uint4 got[8];
template <class T> __global__ void get(cudaTextureObject_t t, int how) {
    int i = threadIdx.x; int at[8] = {-1, 0, 1, 3, 4, 5, 8, 100}; int x = at[i];
    T v = how == 0 ? tex1Dfetch<T>(t, x) : how == 1 ? tex1D<T>(t, x + .25f) : how == 2 ? tex2D<T>(t, x + .25f, 1.5f) : how == 3 ? tex3D<T>(t, x + .25f, 1.5f, 1.5f) : how == 4 ? tex2DLayered<T>(t, 1.5f, 1.5f, x) : tex1DLayered<T>(t, 1.5f, x);
    got[i] = {0, 0, 0, 0}; memcpy(got + i, &v, sizeof v);
}
template <class T> cudaError_t look(int how) {
    get<T><<<1, 8>>>(t, how); uint4 h[8]; cudaError_t e = cudaMemcpyFromSymbol(h, got, sizeof h);
    for (uint4 v : h) sizeof(T) > 4 ? printf("%x,%x,%x,%x ", v.x, v.y, v.z, v.w) : printf("%x ", v.x);
    return e;
}
int main() {
    F f = cudaCreateChannelDesc<float>(), i = cudaCreateChannelDesc<int>(), u8 = cudaCreateChannelDesc<unsigned char>(), s8 = cudaCreateChannelDesc<signed char>(), f2 = cudaCreateChannelDesc<float2>(), none = {};
    for (F c : {cudaCreateChannelDesc<char>(), cudaCreateChannelDesc<double>(), cudaCreateChannelDesc<float3>(), cudaCreateChannelDesc<uchar3>(), cudaCreateChannelDesc<long>(), cudaCreateChannelDesc<bool>(), cudaCreateChannelDescHalf()}) printf("%d %d %d %d %d\n", c.x, c.y, c.z, c.w, c.f);
    SHOW(array2(f, 0, 0));
    SHOW(array2(f, 0, 4));
    SHOW(array2(f, 4, 0));
    SHOW(array2(none, 4, 4));
    SHOW(array2(cudaCreateChannelDesc<double>(), 4, 4));
    SHOW(array2(F{32,32,32,0,cudaChannelFormatKindFloat}, 4, 4));
    SHOW(array2(F{8,0,0,0,cudaChannelFormatKindFloat}, 4, 4));
    SHOW(array2(F{64,0,0,0,cudaChannelFormatKindFloat}, 4, 4));
    SHOW(array2(F{8,16,0,0,cudaChannelFormatKindSigned}, 4, 4));
    SHOW(array2(F{16,0,0,0,cudaChannelFormatKindFloat}, 4, 4));
    SHOW(array2(F{8,0,8,0,cudaChannelFormatKindSigned}, 4, 4));
    SHOW(array2(u8, 131072, 0));
    SHOW(array2(u8, 131073, 0));
    SHOW(array2(u8, 131073, 1));
    SHOW(array2(u8, 1, 65536));
    SHOW(array2(u8, 1, 65537));
    SHOW(array2(f, 4, 4, 1));
    SHOW(array2(f, 4, 4, 2));
    SHOW(array2(f, 4, 4, 4));
    SHOW(array2(f, 4, 4, 8));
    SHOW(array2(f, 4, 4, 4096));
    SHOW(array(f, 0, 0, 0));
    SHOW(array(f, 4, 0, 4));
    SHOW(array(f, 4, 0, 4, 1));
    SHOW(array(f, 4, 4, 0, 1));
    SHOW(array(u8, 16384, 1, 1));
    SHOW(array(u8, 16385, 1, 1));
    SHOW(array(u8, 1, 1, 32769));
    SHOW(array(u8, 1, 1, 2049, 1));
    float h[4096], back[64]; for (int k = 0; k < 4096; k++) h[k] = k + 1.1f;
    char *d, *pinned; cudaMalloc(&d, sizeof h); cudaMemcpy(d, h, sizeof h, cudaMemcpyHostToDevice); cudaMallocHost(&pinned, 4096);
    cudaArray_t a, b, row, vol, lay, lay1, ia, ba, a2; cudaMallocArray(&a, &f, 4, 3); cudaMallocArray(&b, &f, 4, 3); cudaMallocArray(&row, &f, 4); cudaMallocArray(&ia, &i, 4, 3); cudaMallocArray(&ba, &s8, 4, 3); cudaMallocArray(&a2, &f2, 4, 3);
    cudaMalloc3DArray(&vol, &f, make_cudaExtent(4, 3, 2)); cudaMalloc3DArray(&lay, &f, make_cudaExtent(4, 3, 4), cudaArrayLayered); cudaMalloc3DArray(&lay1, &f, make_cudaExtent(4, 0, 4), cudaArrayLayered);
    auto up = cudaMemcpyHostToDevice, down = cudaMemcpyDeviceToHost, across = cudaMemcpyDeviceToDevice;
    SHOW(cudaMemcpy2DToArray(a, 0, 0, h, 16, 16, 3, up));
    SHOW(cudaMemcpy2DToArray(a, 0, 0, h, 16, 16, 4, up));
    SHOW(cudaMemcpy2DToArray(a, 0, 0, h, 20, 20, 2, up));
    SHOW(cudaMemcpy2DToArray(a, 0, 0, h, 4, 16, 3, up));
    SHOW(cudaMemcpy2DToArray(a, 0, 0, h, 4, 16, 1, up));
    SHOW(cudaMemcpy2DToArray(a, 4, 0, h, 16, 16, 1, up));
    SHOW(cudaMemcpy2DToArray(b, 1, 0, h, 16, 4, 1, up));
    SHOW(cudaMemcpy2DToArray(b, 0, 0, h, 16, 3, 1, up));
    SHOW(cudaMemcpy2DToArray(a, 0, 0, h, 16, 16, 3, down));
    SHOW(cudaMemcpy2DToArray(a, 0, 0, h, 16, 16, 3, across));
    SHOW(cudaMemcpy2DToArray(a, 0, 0, d, 16, 16, 3, up));
    SHOW(cudaMemcpy2DToArray(a, 0, 0, h, 16, 16, 3, cudaMemcpyHostToHost));
    SHOW(cudaMemcpy2DToArray(a, 0, 0, h, 16, 0, 3, up));
    SHOW(cudaMemcpy2DToArray(0, 0, 0, h, 16, 16, 3, up));
    SHOW(cudaMemcpy2DToArray(row, 0, 0, h, 16, 16, 1, up));
    SHOW(cudaMemcpy2DToArray(vol, 0, 0, h, 16, 16, 3, up));
    SHOW(cudaMemcpyToArray(a, 0, 0, h, 48, up));
    SHOW(cudaMemcpyToArray(a, 0, 0, h, 52, up));
    SHOW(cudaMemcpyToArray(b, 4, 1, h, 28, up));
    SHOW(cudaMemcpyToArray(b, 20, 0, h, 4, up));
    SHOW(cudaMemcpyFromArray(back, a, 0, 0, 48, down));
    SHOW(cudaMemcpyFromArray(back, a, 0, 0, 48, up));
    SHOW(cudaMemcpy2DFromArray(back, 16, a, 0, 0, 16, 4, down));
    SHOW(cudaMemcpy2DArrayToArray(b, 0, 0, a, 0, 0, 16, 3, across));
    SHOW(cudaMemcpy2DArrayToArray(b, 0, 0, a, 0, 0, 16, 3, up));
    SHOW(cudaMemcpyToArray(ia, 0, 0, h, 48, up));
    SHOW(cudaMemcpyToArray(ba, 0, 0, h, 12, up));
    SHOW(cudaMemcpyToArray(a2, 0, 0, h, 96, up));
    cudaMemcpy3DParms p = {}; p.srcPtr = make_cudaPitchedPtr(h, 16, 4, 3); p.dstArray = vol; p.kind = up;
    p.extent = make_cudaExtent(16, 3, 2);
    SHOW(cudaMemcpy3D(&p)); p.extent = make_cudaExtent(4, 3, 3);
    SHOW(cudaMemcpy3D(&p)); p.extent = make_cudaExtent(4, 3, 2);
    SHOW(cudaMemcpy3D(&p));
    p.dstPtr = make_cudaPitchedPtr(d, 16, 4, 3);
    SHOW(cudaMemcpy3D(&p)); p.dstPtr = {}; p.kind = down; SHOW(cudaMemcpy3D(&p)); p.kind = up;
    p.dstArray = lay; p.extent.depth = 4; SHOW(cudaMemcpy3D(&p)); p.dstArray = lay1; p.extent.height = 1; p.srcPtr.ysize = 1; SHOW(cudaMemcpy3D(&p));
    for (cudaArray_t x : {a, row, vol, lay1}) { F c; cudaExtent e; unsigned flags; cudaArrayGetInfo(&c, &e, &flags, x); printf("%zu %zu %zu %u\n", e.width, e.height, e.depth, flags); }
    SHOW(make(linear(d, f, 16)));
    SHOW(look<float>(0));
    SHOW(look<float4>(0));
    SHOW(look<int>(0));
    SHOW(look<unsigned char>(0));
    SHOW(look<float>(1));
    SHOW(look<float>(2));
    SHOW(make(linear(d, f, 16), 1, 0, 1, 1));
    SHOW(look<float>(0));
    SHOW(make(linear(d, f, 16), 0, 0, 0, 3));
    SHOW(look<float>(0));
    SHOW(make(linear(d, f, 18)));
    SHOW(look<float>(0));
    SHOW(make(linear(d, i, 16)));
    SHOW(look<int4>(0));
    SHOW(look<float>(0));
    SHOW(make(linear(d, s8, 8)));
    SHOW(look<int>(0));
    SHOW(look<float>(0));
    SHOW(make(linear(d, u8, 8), 0, 1));
    SHOW(look<float4>(0));
    SHOW(look<int>(0));
    for (int o : {4, 16, 32, 128, 256, 512}) { printf("%d ", o);
    SHOW(make(linear(d + o, f, 16)));
    SHOW(make(pitched(d + o, f, 4, 3, 512))); }
    SHOW(make(linear(d, f, 0)));
    SHOW(make(linear(d, f, 2)));
    SHOW(make(linear(0, f, 16)));
    SHOW(make(linear(d, f, 16388)));
    SHOW(make(linear(d, f, 1 << 24)));
    SHOW(make(linear((void *)(((size_t)h + 511) & ~511ul), f, 16)));
    SHOW(make(linear(pinned, f, 16)));
    SHOW(make(linear(d, none, 16)));
    SHOW(make(linear(d, cudaCreateChannelDesc<double>(), 16)));
    SHOW(make(linear(d, f, 16), 0, 1));
    SHOW(make(linear(d, i, 16), 0, 1));
    SHOW(make(linear(d, i, 16), 1));
    SHOW(make(linear(d, u8, 16), 1));
    SHOW(make(linear(d, u8, 16), 1, 1));
    for (int o : {0, 4, 16, 32, 48, 64}) { printf("%d ", o);
    SHOW(make(pitched(d, f, 4, 3, o))); }
    SHOW(make(pitched(d, f, 16, 3, 32)));
    SHOW(make(pitched(d, f, 0, 3, 32)));
    SHOW(make(pitched(d, f, 4, 0, 32)));
    SHOW(make(pitched(d, f, 4, 33, 512)));
    SHOW(make(pitched(0, f, 4, 3, 512)));
    SHOW(make(pitched((void *)(((size_t)h + 511) & ~511ul), f, 4, 3, 32)));
    SHOW(make(pitched(d, f, 4, 3, 32)));
    SHOW(look<float>(2));
    SHOW(look<float>(1));
    SHOW(look<float>(0));
    SHOW(make(of(0)));
    SHOW(make(of(a), 0, 1));
    SHOW(make(of(ia), 0, 1));
    SHOW(make(of(ia), 1));
    SHOW(make(of(ba), 1));
    SHOW(make(of(ba), 1, 1));
    SHOW(make(of(a), 2));
    SHOW(make(of(a), 0, 2));
    SHOW(make(of(a), 0, 0, 2));
    SHOW(make(of(a), 0, 0, 0, 4));
    cudaResourceDesc r = of(a); r.resType = (cudaResourceType)9; SHOW(make(r)); r = of(a);
    SHOW(cudaCreateTextureObject(&t, &r, 0, 0)); cudaTextureDesc td = {}; SHOW(cudaCreateTextureObject(&t, 0, &td, 0));
    SHOW(cudaCreateTextureObject(0, &r, &td, 0));
    SHOW(make(of(a), 0, 0, 0, 3));
    SHOW(look<float4>(2));
    SHOW(look<float>(1));
    SHOW(look<float>(0));
    SHOW(look<float>(3));
    SHOW(make(of(a2), 0, 0, 0, 3));
    SHOW(look<float4>(2));
    SHOW(make(of(ia), 0, 0, 0, 3));
    SHOW(look<int4>(2));
    SHOW(make(of(ba), 0, 0, 0, 3));
    SHOW(look<int4>(2));
    SHOW(make(of(row)));
    SHOW(look<float>(1));
    SHOW(look<float>(0));
    SHOW(look<float>(2));
    SHOW(make(of(row), 0, 0, 0, 3));
    SHOW(look<float>(2));
    SHOW(make(of(row), 1, 0, 0, 3));
    SHOW(look<float>(1));
    SHOW(make(of(vol)));
    SHOW(look<float>(3));
    SHOW(look<float>(2));
    SHOW(make(of(lay), 0, 0, 0, 3));
    SHOW(look<float>(4));
    SHOW(make(of(lay1)));
    SHOW(look<float>(5));
    SHOW(cudaGetTextureObjectTextureDesc(&td, t)); printf("%d %d\n", td.addressMode[0], td.readMode);
    SHOW(cudaDestroyTextureObject(t));
    SHOW(cudaDestroyTextureObject(t));
    SHOW(cudaDestroyTextureObject(0));
    SHOW(cudaDestroyTextureObject(12345));
    SHOW(cudaGetTextureObjectTextureDesc(&td, t));
    SHOW(cudaFreeArray(0));
    SHOW(cudaFree(b));
    SHOW(cudaFreeArray(b));
    t = 0; SHOW(look<float>(2));
    SHOW(look<float>(0));
}
