#include <iostream>
#include <stdio.h>
#include <thrust/complex.h>
#include <thrust/device_vector.h>
#include <thrust/host_vector.h>
#include <thrust/random.h>
#include <thrust/reduce.h>
using Complex = thrust::complex<double>;

struct Drawn { unsigned raw[3]; int whole[3]; float real; double wide, normal; };
__host__ __device__ Drawn draw(unsigned seed) {
    thrust::default_random_engine engine(seed);
    thrust::minstd_rand0 older(seed);
    thrust::taus88 shifting(seed + 341);
    engine.discard(seed * 1000003ull), shifting.discard(3);
    Drawn drawn = {{engine(), older(), shifting()}};
    drawn.whole[0] = thrust::uniform_int_distribution<int>(10, 99)(engine);
    drawn.whole[1] = thrust::uniform_int_distribution<int>(-50, 5)(engine);
    drawn.whole[2] = thrust::uniform_int_distribution<int>()(shifting);
    drawn.real = thrust::uniform_real_distribution<float>(-1, 1)(engine);
    drawn.wide = thrust::uniform_real_distribution<double>()(shifting);
    drawn.normal = thrust::normal_distribution<double>(1, 2)(engine);
    return drawn;
}
__global__ void draw_each(Drawn *out) { out[threadIdx.x] = draw(threadIdx.x * 7919); }
void show(Drawn d) {
    printf("%u %u %u %d %d %d %a %a %.8f\n", d.raw[0], d.raw[1], d.raw[2], d.whole[0], d.whole[1], d.whole[2], d.real, d.wide, d.normal);
}

__global__ void work_out(Complex *out, Complex z, Complex w) {
    Complex results[] = {z + w, 2 - z, z * w, z / w, 1.5 / z, thrust::polar(abs(z), arg(w)), conj(z) * norm(w), exp(z), log(z), log10(z), sqrt(z),
                         pow(z, w), pow(z, 3), sin(z), cos(z), tan(z), sinh(z), cosh(z), tanh(z), asin(z), acos(z), atan(z), asinh(z),
                         acosh(z), atanh(z)};
    for (int i = 0; i < 25; i++) out[i] = results[i];
}

int main() {
    thrust::device_vector<Drawn> drawn(8);
    draw_each<<<1, 8>>>(drawn.data().get());
    for (Drawn one : thrust::host_vector<Drawn>(drawn)) show(one);
    show(draw(5));
    thrust::default_random_engine engine;
    thrust::taus88 shifting;
    unsigned first = engine();
    printf("%u %u\n", first, shifting());

    thrust::device_vector<Complex> results(25);
    for (Complex z : {Complex(0.3, -1.2), Complex(-2.5, 0.7), Complex(-0.4, -0.1), Complex(3, 4)}) {
        work_out<<<1, 1>>>(results.data().get(), z, Complex(1.25, -0.5));
        for (Complex result : thrust::host_vector<Complex>(results)) printf("%.6g%+.6gi ", result.real(), result.imag());
        std::cout << thrust::reduce(results.begin(), results.end()) << "\n";
    }
    thrust::complex<float> narrow = std::complex<double>(1, 2);
    narrow *= narrow, narrow += 1;
    std::cout << narrow << (narrow == thrust::complex<float>(-2, 4)) << (narrow != 1.0f) << alignof(Complex) << "\n";
}
