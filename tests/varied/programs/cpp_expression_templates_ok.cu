#include <cstdio>
#include <vector>

template <class Self> struct Expr { __host__ __device__ const Self& self() const { return static_cast<const Self&>(*this); } };

struct Array : Expr<Array> {
    int* p;
    explicit Array(int* p) : p(p) {}
    __device__ int operator[](int i) const { return p[i]; }
};
struct Index : Expr<Index> { __device__ int operator[](int i) const { return i; } };

template <class L, class R, char Op> struct Binary : Expr<Binary<L, R, Op>> {
    L l; R r;
    Binary(L l, R r) : l(l), r(r) {}
    __device__ int operator[](int i) const { return Op == '+' ? l[i] + r[i] : l[i] * r[i]; }
};
template <class L, class R> Binary<L, R, '+'> operator+(const Expr<L>& l, const Expr<R>& r) { return {l.self(), r.self()}; }
template <class L, class R> Binary<L, R, '*'> operator*(const Expr<L>& l, const Expr<R>& r) { return {l.self(), r.self()}; }

template <class E> __global__ void assign(Array to, E e) { to.p[threadIdx.x] = e[threadIdx.x]; }

int main() {
    int* d;
    cudaMalloc(&d, 2 * 40 * sizeof(int));
    Array a(d), b(d + 40);
    Index i;
    assign<<<1, 40>>>(a, i + i);
    assign<<<1, 40>>>(b, a * a + i * a);
    assign<<<1, 40>>>(b, b + i);
    std::vector<int> h(40);
    cudaMemcpy(h.data(), b.p, 40 * sizeof(int), cudaMemcpyDeviceToHost);
    cudaFree(d);
    for (int k = 0; k < 40; k++) if (h[k] != 6 * k * k + k) return 1;
    printf("%d\n", h.back());
}
