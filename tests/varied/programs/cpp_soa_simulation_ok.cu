#include <iostream>
#include <memory>
#include <optional>
#include <vector>

struct Params { float gravity = -8; float dt = 0.125f; bool bounce = true; };
struct Balls { float *y, *v; int *bounces; int n; };
__constant__ struct { float gravity, dt; int bounce; } settings;

namespace {
__global__ void advance(Balls b) {
    const int i = threadIdx.x + blockIdx.x * blockDim.x;
    if (i >= b.n) return;
    float &y = b.y[i], &v = b.v[i];
    v += settings.gravity * settings.dt;
    y += v * settings.dt;
    if (settings.bounce && y < 0) { y = -y; v = -v / 2; ++b.bounces[i]; }
}
}

class Simulation {
    Balls balls_;
    std::shared_ptr<void> storage_;
public:
    Simulation(const std::vector<float>& heights, const Params& p) {
        const int n = heights.size();
        void* raw;
        cudaMalloc(&raw, 12 * n);
        storage_.reset(raw, cudaFree);
        cudaMemset(raw, 0, 12 * n);
        balls_ = {static_cast<float*>(raw), static_cast<float*>(raw) + n, static_cast<int*>(raw) + 2 * n, n};
        cudaMemcpy(balls_.y, heights.data(), 4 * n, cudaMemcpyHostToDevice);
        decltype(settings) s{p.gravity, p.dt, p.bounce};
        cudaMemcpyToSymbol(settings, &s, sizeof s);
    }
    void step() { advance<<<(balls_.n + 31) / 32, 32>>>(balls_); }
    std::optional<int> bounces(int i) const {
        int b;
        if (i >= balls_.n || cudaMemcpy(&b, balls_.bounces + i, 4, cudaMemcpyDeviceToHost)) return std::nullopt;
        return b;
    }
};

int main() {
    Simulation sim({1, 2, 4, 8, 1000}, Params{});
    Simulation alias = sim;
    for (int t = 0; t < 10; ++t) { sim.step(); alias.step(); }
    for (int i = 0; auto b = sim.bounces(i); ++i) std::cout << *b << ' ';
    std::cout << std::boolalpha << sim.bounces(5).has_value() << '\n';
    return *sim.bounces(4) != 0 || *sim.bounces(3) != 1;
}
