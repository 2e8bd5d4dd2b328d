import numpy as np
import pycuda.autoinit
import pycuda.driver as cuda
from pycuda.compiler import SourceModule

module = SourceModule("""
#include <stdint.h>
#include <cfloat>
namespace shapes {
template <typename T, int N> class Stack {
    T items[N];
    int size;
  public:
    __device__ Stack() : size(0) {}
    __device__ void push(T v) { items[size++] = v; }
    __device__ T pop() { return items[--size]; }
    __device__ explicit operator bool() const { return size > 0; }
};
struct Vec { float x, y; __host__ __device__ Vec operator+(const Vec &o) const { return {x + o.x, y + o.y}; } };
}
template <class F> __device__ int fold(int n, F f) { int sum = 0; for (int i = 0; i < n; i++) sum += f(i); return sum; }
__device__ int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
__device__ void divide(int a, int b, int *quotient, int &rest) { *quotient = a / b; rest = a % b; }
constexpr int SIZE = 5;
static const int PRIMES_BELOW = 12;
__device__ const int primes[SIZE] = {2, 3, 5, 7, 11};
template <int K> __device__ int power(int v) { if constexpr (K == 0) return 1; else return v * power<K - 1>(v); }
extern "C" __global__ void features(int64_t *out) {
    const int t = threadIdx.x;
    out += 8 * t;
    shapes::Stack<uint8_t, SIZE> stack;
    for (int p : primes) stack.push(p + t);
    int digits = 0;
    while (stack) digits = digits * 10 + stack.pop() % 10;
    *out++ = digits;
    *out++ = fold(4, [&](int i) { return i * t + PRIMES_BELOW; });
    *out++ = fibonacci(8 + t);
    int quotient, rest, counts[3][2] = {};
    divide(-17, t + 2, &quotient, rest);
    counts[t][1] = rest;
    *out++ = quotient * 100 + counts[1][1];
    auto [x, y] = shapes::Vec{1, 2} + shapes::Vec{float(t), 3};
    *out++ = x * y;
    *out++ = power<3>(t + 1);
    const char *word = t ? "one" : "zero";
    int length = 0;
again:
    if (word[length]) { length++; goto again; }
    *out++ = length;
    static_assert(FLT_MAX > 1e38f, "floats are IEEE");
    *out++ = (uint64_t)1 << (40 + t);
}
template <typename T> __global__ void fill(T *out, T value) { out[threadIdx.x] = value; }
template __global__ void fill<short>(short *, short);
""", no_extern_c=True)
out, shorts = np.empty((3, 8), np.int64), np.empty(3, np.int16)
module.get_function("features")(cuda.Out(out), block=(3, 1, 1))
module.get_function("_Z4fillIsEvPT_S0_")(cuda.Out(shorts), np.int16(-7), block=(3, 1, 1))
print(out.tolist(), shorts)
