#include <cstdio>
#include <cstring>
#include <fstream>
#include <iostream>
#include <vector>

struct Trade { char side; double price; short lots; };
#pragma pack(push, 1)
struct FileHeader { char magic[3]; int count; };
#pragma pack(pop)

__global__ void notional(const Trade* t, int n, long long* cents) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) atomicAdd((unsigned long long*)cents, (unsigned long long)(llrint(t[i].price * 100) * (t[i].side == 'B' ? t[i].lots : -t[i].lots)));
}

int main() {
    long long want = 0, got = 0, *cents;
    std::ofstream out("trades.bin", std::ios::binary);
    FileHeader header = {{'T', 'R', 'D'}, 70};
    out.write(reinterpret_cast<char*>(&header), sizeof header);
    for (int i = 0; i < header.count; ++i) {
        Trade t;
        t.side = i % 3 ? 'S' : 'B'; t.price = 10 + i * 0.25; t.lots = i % 6;
        want += (1000 + 25 * i) * (i % 3 ? -t.lots : t.lots);
        out.write(reinterpret_cast<char*>(&t), sizeof t);
    }
    out.close();

    std::ifstream in("trades.bin", std::ios::binary);
    FileHeader read;
    if (!in.read(reinterpret_cast<char*>(&read), sizeof read) || std::memcmp(read.magic, "TRD", 3)) return 2;
    Trade *trades = new Trade[read.count], *d;
    in.read(reinterpret_cast<char*>(trades), read.count * sizeof(Trade));
    std::remove("trades.bin");
    cudaMalloc(&d, read.count * sizeof(Trade));
    cudaMalloc(&cents, 8);
    cudaMemcpy(d, trades, read.count * sizeof(Trade), cudaMemcpyHostToDevice);
    delete[] trades;
    cudaMemcpy(cents, &got, 8, cudaMemcpyHostToDevice);
    notional<<<3, 32>>>(d, read.count, cents);
    cudaMemcpy(&got, cents, 8, cudaMemcpyDeviceToHost);
    cudaFree(d); cudaFree(cents);
    std::cout << got << " cents\n";
    return got != want;
}
