#include <cuda/atomic>
#include <cstdio>

struct Mailbox { int payload[8]; int arrived; int total; };

// The block that arrives last reads what the others released.
__global__ void gather(Mailbox* box) {
    if (threadIdx.x) return;
    box->payload[blockIdx.x] = (blockIdx.x + 1) * 11;
    cuda::atomic_ref<int, cuda::thread_scope_device> arrived(box->arrived);
    if (arrived.fetch_add(1, cuda::memory_order_acq_rel) == int(gridDim.x) - 1)
        for (int v : box->payload) box->total += v;
}

int main() {
    Mailbox h{}, *d;
    cudaMalloc(&d, sizeof h);
    cudaMemcpy(d, &h, sizeof h, cudaMemcpyHostToDevice);
    gather<<<8, 32>>>(d);
    cudaMemcpy(&h, d, sizeof h, cudaMemcpyDeviceToHost);
    cudaFree(d);
    printf("%d from %d\n", h.total, h.arrived);
    return h.total != 396;
}
