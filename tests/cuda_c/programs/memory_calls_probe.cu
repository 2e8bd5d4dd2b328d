#include <cstdlib>
#include "show.h"

__device__ int table[8];
__constant__ float scale = 2;
int plain[8];
__global__ void add_one(int *v) { v[threadIdx.x] += 1; }

const char *kind(const void *p) {
    cudaPointerAttributes a;
    if (cudaPointerGetAttributes(&a, p)) return "refused";
    static char text[64];
    snprintf(text, sizeof text, "type %d, device %d, %d %d", (int)a.type, a.device, a.devicePointer == p, a.hostPointer == p);
    return text;
}

int main() {
    int *dev, *other, *pinned, *alias = (int *)8, *kept = (int *)8, host[64] = {1, 2, 3};
    size_t pitch = 7, size = 0;
    void *address;
    SHOW(cudaMalloc((void **)nullptr, 4));
    SHOW(cudaMalloc(&kept, (size_t)1 << 50));
    printf("after a failure it is %s\n", kept ? "unchanged" : "null");
    SHOW(cudaMalloc(&kept, (size_t)-4));
    SHOW(cudaMallocHost(&kept, 0));
    SHOW(cudaMallocPitch(&kept, &pitch, 0, 4));
    printf("%d %zu\n", kept != nullptr, pitch);
    cudaMalloc(&dev, 256), cudaMalloc(&other, 256), cudaMallocHost(&pinned, 256);
    cudaMemset(dev, 0, 256), cudaMemset(other, 0, 256);
    printf("%s; ", kind(dev + 1)), printf("%s; ", kind(pinned + 1)), printf("%s; ", kind(host)), printf("%s\n", kind(nullptr));

    for (int k = 0; k < 5; k++) {
        void *places[] = {host, pinned, dev}, *others[] = {host + 8, pinned + 8, other};
        printf("kind %d:", k);
        for (void *to : places)
            for (void *from : others) printf(" %d", (int)cudaMemcpy(to, from, 4, (cudaMemcpyKind)k));
        printf("\n");
    }
    cudaGetLastError();
    SHOW(cudaMemcpy(dev, nullptr, 4, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy(nullptr, dev, 4, cudaMemcpyDeviceToHost));
    SHOW(cudaMemcpy(nullptr, nullptr, 0, cudaMemcpyDeviceToHost));
    SHOW(cudaMemcpy(host, dev, 0, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy(pinned + 60, dev, 32, cudaMemcpyDeviceToHost));
    SHOW(cudaMemcpy(dev, pinned + 60, 32, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpyAsync(host, dev, 4, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy2D(host, 16, dev, 16, 16, 2, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy2D(dev, 8, host, 8, 16, 1, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy2D(dev, 16, host, 8, 16, 2, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy2D(dev, 0, host, 0, 0, 2, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy2D(dev, 128, host, 16, 16, 3, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpyPeer(dev, 0, other, 0, 16));
    SHOW(cudaMemset(pinned, 1, 8));
    printf("%x\n", pinned[1]);
    SHOW(cudaMemset(nullptr, 0, 0));
    SHOW(cudaMemset(dev, 0x1234, 4));
    SHOW(cudaMemset2D(dev, 8, 0, 16, 2));
    SHOW(cudaMemset2D(dev, 8, 0, 16, 1));

    SHOW(cudaMemcpyToSymbol(table, host, 8, 24));
    SHOW(cudaMemcpyToSymbol(table, host, 8, 28));
    SHOW(cudaMemcpyToSymbol(table, dev, 8));
    SHOW(cudaMemcpyToSymbol(table, dev, 8, 0, cudaMemcpyDeviceToDevice));
    SHOW(cudaMemcpyToSymbol(table, host, 8, 0, cudaMemcpyDeviceToHost));
    SHOW(cudaMemcpyFromSymbol(host, table, 8, 0, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpyToSymbol(plain, host, 8));
    SHOW(cudaMemcpyToSymbol(&scale, host, 4));
    SHOW(cudaMemcpyToSymbol((const void *)&scale, host, 4));
    SHOW(cudaMemcpyToSymbol(table[2], host, 4));
    SHOW(cudaMemcpyToSymbol(plain, host, 0));
    SHOW(cudaMemcpy(table, host, 8, cudaMemcpyHostToDevice));
    SHOW(cudaMemset(table, 0, 8));
    SHOW(cudaGetSymbolSize(&size, table));
    SHOW(cudaGetSymbolAddress(&address, table));
    printf("%zu %s\n", size, kind(address));
    SHOW(cudaMemcpyToSymbol(address, host, 4));
    SHOW(cudaGetSymbolAddress(&address, plain));
    SHOW(cudaFree(address));

    SHOW(cudaHostGetDevicePointer(&alias, pinned + 2, 0));
    printf("%d\n", alias == pinned + 2);
    SHOW(cudaHostGetDevicePointer(&alias, host, 0));
    int *registered = (int *)calloc(2048, sizeof(int));
    SHOW(cudaHostUnregister(registered));
    SHOW(cudaHostRegister(registered, 4096, cudaHostRegisterMapped));
    SHOW(cudaHostRegister(registered, 4096, cudaHostRegisterDefault));
    SHOW(cudaHostRegister(pinned, 64, cudaHostRegisterDefault));
    SHOW(cudaHostGetDevicePointer(&alias, registered, 0));
    add_one<<<1, 4>>>(alias);
    add_one<<<1, 2>>>(registered);
    SHOW(cudaDeviceSynchronize());
    printf("%d %d\n", registered[1], registered[3]);
    SHOW(cudaFreeHost(registered));
    SHOW(cudaHostUnregister(registered + 1));
    SHOW(cudaHostUnregister(registered));
    SHOW(cudaFreeHost(host));
    SHOW(cudaFreeHost(nullptr));
    SHOW(cudaFreeHost(pinned + 1));
    SHOW(cudaFreeHost(pinned));
    SHOW(cudaFreeHost(pinned));
    SHOW(cudaMallocAsync(&kept, 0, 0));
    SHOW(cudaMallocAsync(&kept, 64, 0));
    SHOW(cudaFree(kept));
    SHOW(cudaFreeAsync(other, 0));
    SHOW(cudaFreeAsync(nullptr, 0));
    SHOW(cudaFreeAsync(dev + 1, 0));

    cudaPitchedPtr volume;
    cudaExtent extent = make_cudaExtent(4 * sizeof(int), 3, 2);
    SHOW(cudaMalloc3D(&volume, extent));
    printf("%zu %zu %zu\n", volume.pitch, volume.xsize, volume.ysize);
    SHOW(cudaMemset3D(volume, 0, extent));
    cudaMemcpy3DParms p = {0};
    SHOW(cudaMemcpy3D(&p));
    p.srcPtr = make_cudaPitchedPtr(host, 16, 4, 3), p.dstPtr = volume, p.extent = extent;
    SHOW(cudaMemcpy3D(&p));
    p.kind = cudaMemcpyHostToDevice;
    SHOW(cudaMemcpy3D(&p));
    p.srcPtr.pitch = 4;
    SHOW(cudaMemcpy3D(&p));
    p.srcPtr.pitch = 16, p.srcPtr.ysize = 2;
    SHOW(cudaMemcpy3D(&p));
    p.srcPtr.ysize = 3, p.dstPos = make_cudaPos(0, 0, 1);
    SHOW(cudaMemcpy3D(&p));

    SHOW(cudaMemcpyToSymbol(table, host, 4));
    SHOW(cudaDeviceReset());
    SHOW(cudaMemcpyFromSymbol(host, table, 4));
    printf("%d\n", host[0]);
    SHOW(cudaFree(dev));
    free(registered);
}
