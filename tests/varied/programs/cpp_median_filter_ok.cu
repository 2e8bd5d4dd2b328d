#include <algorithm>
#include <iostream>
#include <vector>

constexpr int R = 1, BLOCK = 8;

template <typename T> __device__ void order(T& a, T& b) { if (b < a) { T t = a; a = b; b = t; } }
__host__ __device__ inline int clampi(int v, int n) { return v < 0 ? 0 : v >= n ? n - 1 : v; }

__global__ void median(uchar4* out, const uchar4* in, int w, int h)
{
    __shared__ unsigned char tile[BLOCK + 2 * R][BLOCK + 2 * R];
    const int x0 = blockIdx.x * BLOCK, y0 = blockIdx.y * BLOCK;
    for (int y = threadIdx.y; y < BLOCK + 2 * R; y += BLOCK)
        for (int x = threadIdx.x; x < BLOCK + 2 * R; x += BLOCK)
            tile[y][x] = in[clampi(y0 + y - R, h) * w + clampi(x0 + x - R, w)].y;
    __syncthreads();
    const int x = x0 + threadIdx.x, y = y0 + threadIdx.y;
    if (x >= w || y >= h) return;
    unsigned char window[9], *p = window;
    for (int j = 0; j < 3; ++j) for (int i = 0; i < 3; ++i) *p++ = tile[threadIdx.y + j][threadIdx.x + i];
    for (int i = 0; i < 5; ++i) for (int j = i + 1; j < 9; ++j) order(window[i], window[j]);
    uchar4 pixel = in[y * w + x];
    pixel.y = window[4];
    out[y * w + x] = pixel;
}

int main()
{
    const int w = 21, h = 13;
    std::vector<uchar4> in, out(w * h);
    for (int i = 0; i < w * h; ++i) in.push_back(make_uchar4(i, i * i >> 2, 0, 255));
    uchar4 *d_in, *d_out;
    cudaMalloc(&d_in, 4 * w * h); cudaMalloc(&d_out, 4 * w * h);
    cudaMemcpy(d_in, in.data(), 4 * w * h, cudaMemcpyHostToDevice);
    median<<<dim3(3, 2), dim3(BLOCK, BLOCK)>>>(d_out, d_in, w, h);
    cudaMemcpy(out.data(), d_out, 4 * w * h, cudaMemcpyDeviceToHost);
    cudaFree(d_in); cudaFree(d_out);
    unsigned checksum = 0;
    for (int i = 0; i < w * h; ++i) {
        std::vector<int> v;
        for (int k = 0; k < 9; ++k) v.push_back(in[clampi(i / w + k / 3 - 1, h) * w + clampi(i % w + k % 3 - 1, w)].y);
        std::nth_element(v.begin(), v.begin() + 4, v.end());
        if (v[4] != out[i].y) return 1;
        checksum = checksum * 31 + out[i].y;
    }
    std::cout << "checksum " << checksum << std::endl;
}
