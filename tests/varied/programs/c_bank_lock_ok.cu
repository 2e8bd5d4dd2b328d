// Each block moves money between accounts while it holds one lock.
#include <stdio.h>

struct Bank { int lock; int balance[8]; int transfers; };

__global__ void transfer(Bank *bank) {
  if (threadIdx.x != 0) return;
  volatile Bank *b = bank;
  while (atomicCAS(&bank->lock, 0, 1) != 0) {}
  __threadfence();
  b->balance[blockIdx.x % 8] = b->balance[blockIdx.x % 8] - (int)blockIdx.x;
  b->balance[blockIdx.x * 3 % 8] = b->balance[blockIdx.x * 3 % 8] + (int)blockIdx.x;
  b->transfers = b->transfers + 1;
  __threadfence();
  atomicExch(&bank->lock, 0);
}

int main() {
  Bank bank = {0}, *d;
  for (int i = 0; i < 8; i++) bank.balance[i] = 100;
  cudaMalloc(&d, sizeof(Bank));
  cudaMemcpy(d, &bank, sizeof(Bank), cudaMemcpyHostToDevice);
  transfer<<<20, 32>>>(d);
  cudaMemcpy(&bank, d, sizeof(Bank), cudaMemcpyDeviceToHost);
  cudaFree(d);
  int total = 0;
  for (int i = 0; i < 8; i++) { printf("%d ", bank.balance[i]); total += bank.balance[i]; }
  printf("| %d transfers\n", bank.transfers);
  return total == 800 && bank.transfers == 20 ? 0 : 1;
}
