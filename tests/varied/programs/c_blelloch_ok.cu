#include <stdio.h>
#include <assert.h>

#define N 256
#define PAD(i) ((i) + ((i) >> 5))

__global__ void prescan(unsigned *out, const unsigned *in, unsigned *sums)
{
	__shared__ unsigned t[PAD(N)];
	int me = threadIdx.x, base = blockIdx.x * N, stride = 1;
	t[PAD(me)] = in[base + me];
	t[PAD(me + N / 2)] = in[base + me + N / 2];
	for (int active = N >> 1; active; active >>= 1, stride <<= 1) {
		__syncthreads();
		if (me < active) t[PAD(stride * (2 * me + 2) - 1)] += t[PAD(stride * (2 * me + 1) - 1)];
	}
	if (!me) { sums[blockIdx.x] = t[PAD(N - 1)]; t[PAD(N - 1)] = 0; }
	for (int active = 1; active < N; active <<= 1) {
		stride >>= 1;
		__syncthreads();
		if (me < active) {
			int l = PAD(stride * (2 * me + 1) - 1), r = PAD(stride * (2 * me + 2) - 1);
			unsigned left = t[l];
			t[l] = t[r];
			t[r] += left;
		}
	}
	__syncthreads();
	out[base + me] = t[PAD(me)];
	out[base + me + N / 2] = t[PAD(me + N / 2)];
}

__global__ void carry(unsigned *out, const unsigned *sums)
{
	for (unsigned b = 0; b < blockIdx.x; b++) out[blockIdx.x * N + threadIdx.x] += sums[b];
}

static unsigned in[4 * N], out[4 * N];

int main()
{
	unsigned *d, run = 0;
	for (int i = 0; i < 4 * N; i++) in[i] = i % 13;
	cudaMalloc(&d, sizeof in + 4 * sizeof *d);
	cudaMemcpy(d, in, sizeof in, cudaMemcpyHostToDevice);
	prescan<<<4, N / 2>>>(d, d, d + 4 * N);
	carry<<<4, N>>>(d, d + 4 * N);
	cudaMemcpy(out, d, sizeof out, cudaMemcpyDeviceToHost);
	for (int i = 0; i < 4 * N; run += in[i++]) assert(out[i] == run);
	printf("total %u\n", run);
	return cudaFree(d);
}
