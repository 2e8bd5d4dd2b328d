#include <cmath>
#include <cstdlib>
#include <iostream>
using namespace std;

__host__ __device__ double call_price(double s, double k, double t, double r, double v)
{
    double d1 = (log(s / k) + (r + v * v / 2) * t) / (v * sqrt(t)), d2 = d1 - v * sqrt(t);
    return s * erfc(-d1 / sqrt(2.0)) / 2 - k * exp(-r * t) * erfc(-d2 / sqrt(2.0)) / 2;
}

__global__ void priceAll(double *price, double *spot, int numOptions)
{
    int tid = threadIdx.x + blockIdx.x * blockDim.x;
    while (tid < numOptions) {
        price[tid] = call_price(spot[tid], 100, 1, 0.05, 0.2);
        tid += blockDim.x * gridDim.x;
    }
}

int main()
{
    int numOptions = 401;
    double *spot = new double[numOptions], *price = new double[numOptions], *dev_spot, *dev_price;
    for (int i = 0; i < numOptions; i++) spot[i] = 50 + i * 0.25;
    cudaMalloc((void **)&dev_spot, sizeof(double) * numOptions);
    cudaMalloc((void **)&dev_price, sizeof(double) * numOptions);
    cudaMemcpy(dev_spot, spot, sizeof(double) * numOptions, cudaMemcpyHostToDevice);
    priceAll<<<ceil(numOptions / 256.0), 128>>>(dev_price, dev_spot, numOptions);
    cudaMemcpy(price, dev_price, sizeof(double) * numOptions, cudaMemcpyDeviceToHost);
    int errors = 0;
#pragma omp parallel for reduction(+ : errors)
    for (int i = 0; i < numOptions; i++)
        if (abs(price[i] - call_price(spot[i], 100, 1, 0.05, 0.2)) > 1e-9) errors++;
    cout << "At the money: " << price[200] << endl << "Errors: " << errors << endl;
    delete[] spot;
    delete[] price;
    cudaFree(dev_spot);
    cudaFree(dev_price);
    return errors ? EXIT_FAILURE : EXIT_SUCCESS;
}
