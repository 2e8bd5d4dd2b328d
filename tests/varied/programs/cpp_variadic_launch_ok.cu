#include <cstdio>
#include <tuple>
#include <type_traits>

template <typename... Params, typename... Args>
void launch(void (*kernel)(Params...), int n, Args... args) { kernel<<<(n + 31) / 32, 32>>>(n, args...); }

template <typename T> constexpr __host__ __device__ T power(T b, unsigned e) { return e ? b * power(b, e - 1) : T(1); }

template <typename T, int... Coefficients>
__global__ void polynomial(int n, T* y) {
    static_assert(std::is_arithmetic<T>::value, "numbers only");
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    T acc = 0;
    ((acc = acc * i + Coefficients), ...);
    y[i] = acc;
}

template <typename T> std::tuple<T, bool> last_of(int n) {
    T *d, v;
    cudaMalloc(&d, n * sizeof(T));
    launch(polynomial<T, 1, 3, 3, 1>, n, d);
    cudaMemcpy(&v, d + n - 1, sizeof v, cudaMemcpyDeviceToHost);
    cudaFree(d);
    return {v, v == power<T>(n, 3)};
}

int main() {
    auto [i, i_ok] = last_of<int>(100);
    auto [d, d_ok] = last_of<double>(45);
    auto [u, u_ok] = last_of<unsigned char>(7);
    printf("%d %.1f %u\n", i, d, u);
    return !(i_ok && d_ok && u_ok);
}
