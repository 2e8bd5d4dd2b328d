#include <stdio.h>
#include <cuda_runtime.h>

__global__ void crc32_rows(const unsigned char *data, int length, unsigned *crc)
{
    __shared__ unsigned table[256];
    unsigned c = threadIdx.x;
    for (int k = 0; k < 8; k++) c = c >> 1 ^ (0xEDB88320u & -(c & 1));
    table[threadIdx.x] = c;
    __syncthreads();
    if (threadIdx.x > (unsigned)length) return;
    c = ~0u;
    for (unsigned i = 0; i < threadIdx.x; i++) c = table[(c ^ data[i]) & 0xFF] ^ c >> 8;
    crc[threadIdx.x] = ~c;
}

cudaError_t prefix_crcs(const char *text, int length, unsigned *crcs)
{
    unsigned char *dev_text = 0;
    unsigned *dev_crc = 0;
    cudaError_t status;

    if ((status = cudaMalloc((void**)&dev_text, length)) != cudaSuccess) goto done;
    if ((status = cudaMalloc((void**)&dev_crc, (length + 1) * sizeof(unsigned))) != cudaSuccess) goto done;
    if ((status = cudaMemcpy(dev_text, text, length, cudaMemcpyHostToDevice)) != cudaSuccess) goto done;
    crc32_rows<<<1, 256>>>(dev_text, length, dev_crc);
    if ((status = cudaPeekAtLastError()) != cudaSuccess) goto done;
    status = cudaMemcpy(crcs, dev_crc, (length + 1) * sizeof(unsigned), cudaMemcpyDeviceToHost);
done:
    cudaFree(dev_crc);
    cudaFree(dev_text);
    return status;
}

int main()
{
    unsigned crcs[10];
    cudaError_t status = prefix_crcs("123456789", 9, crcs);
    if (status != cudaSuccess) { fprintf(stderr, "%s\n", cudaGetErrorName(status)); return 2; }
    printf("%08X %08X\n", crcs[0], crcs[9]);
    cudaDeviceReset();
    return crcs[9] != 0xCBF43926;
}
