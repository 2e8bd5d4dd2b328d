// Function pointers and virtual functions, made on the device.
#include <stdio.h>

typedef float (*Operation)(float, float);
__device__ float add(float a, float b) { return a + b; }
__device__ float larger(float a, float b) { return a > b ? a : b; }
__device__ Operation operations[] = {add, larger};

__device__ void rotate(float *ring) {
    float next = ring[(threadIdx.x + 1) % blockDim.x];
    __syncthreads();
    ring[threadIdx.x] = next;
    __syncthreads();
}

struct Box { float low, high; };
struct Shape {
    __device__ virtual float area() const = 0;
    __device__ virtual Box bounds(Box start) const { return start; }
    __device__ virtual ~Shape() {}
    __device__ float twice() const { return 2 * area(); }
};
struct Named { int id = 7; __device__ virtual int name() { return id; } };
struct Square : Named, Shape {
    float side;
    __device__ Square(float side) : side(side) {}
    __device__ float area() const override { return side * side; }
    __device__ Box bounds(Box start) const override { return {start.low - side, start.high + side}; }
};
struct Both : Shape {
    Shape *first, *second;
    __device__ Both(Shape *first, Shape *second) : first(first), second(second) {}
    __device__ float area() const override { return first->area() + second->area(); }
    __device__ ~Both() { delete first, delete second; }
};

__global__ void combine(Operation given, float *out) {
    __shared__ float ring[64];
    void (*step)(float *) = rotate;
    ring[threadIdx.x] = operations[threadIdx.x % 2](threadIdx.x, 10);
    __syncthreads();
    step(ring);
    out[threadIdx.x] = given(ring[threadIdx.x], 20);
}
__global__ void make(Shape **shape) { *shape = new Both(new Square(2), new Square(3)); }
__global__ void measure(Shape **shape, float *out) {
    Square own(threadIdx.x);
    Shape *chosen = threadIdx.x % 2 ? *shape : &own;
    float (Shape::*method)() const = threadIdx.x < 2 ? &Shape::area : &Shape::twice;
    int (*offset)(int) = [](int x) { return 100 * x; };
    out[threadIdx.x] = (chosen->*method)() + chosen->bounds({0, 1}).high + offset(((Named *)&own)->name());
}
__global__ void destroy(Shape **shape) { delete *shape; }

int main() {
    float *d_out, out[64];
    Shape **d_shape;
    Operation second;
    cudaMalloc(&d_out, sizeof out), cudaMalloc(&d_shape, sizeof *d_shape);
    cudaMemcpyFromSymbol(&second, operations, sizeof second, sizeof second);
    combine<<<1, 64>>>(second, d_out);
    cudaMemcpy(out, d_out, sizeof out, cudaMemcpyDeviceToHost);
    printf("%g %g %g %g\n", out[0], out[31], out[32], out[63]);
    make<<<1, 1>>>(d_shape);
    measure<<<1, 4>>>(d_shape, d_out);
    destroy<<<1, 1>>>(d_shape);
    cudaMemcpy(out, d_out, sizeof out, cudaMemcpyDeviceToHost);
    printf("%g %g %g %g\n", out[0], out[1], out[2], out[3]);
    cudaFree(d_out), cudaFree(d_shape);
}
