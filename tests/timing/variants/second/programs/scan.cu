#include "../../timer.h"

template <int SHIFT> __global__ void up_and_down(int *data) {
    __shared__ int s[1024 + 32];
    auto at = [](int i) { return i + (i >> SHIFT); };
    int t = threadIdx.x, *own = data + blockIdx.x * 1024, step = 1;
    s[at(t)] = own[t]; s[at(t + 512)] = own[t + 512];
    for (int d = 512; d; d >>= 1, step <<= 1) {
        __syncthreads();
        if (t < d) s[at(step * (2 * t + 2) - 1)] += s[at(step * (2 * t + 1) - 1)];
    }
    if (t == 0) s[at(1023)] = 0;
    for (int d = 1; d < 1024; d <<= 1) {
        step >>= 1; __syncthreads();
        if (t < d) { int a = at(step * (2 * t + 1) - 1), b = at(step * (2 * t + 2) - 1), v = s[a]; s[a] = s[b]; s[b] += v; }
    }
    __syncthreads();
    own[t] = s[at(t)]; own[t + 512] = s[at(t + 512)];
}

int main() {
    int n = 1 << 21, *data = zeros<int>(n);
    TIME("conflicting", up_and_down<30><<<n / 1024, 512>>>(data))
    TIME("padded", up_and_down<5><<<n / 1024, 512>>>(data))
    return finish();
}
