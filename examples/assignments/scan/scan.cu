#include "scan.h"

constexpr int BLOCK = 256;

__global__ void scan_blocks(int *values, int *block_totals, int n) {
    // TODO: scan this block's part of `values` in place, and store its total.
}

__global__ void add_earlier_blocks(int *values, const int *block_totals, int n) {
    // TODO
}

void scan(const int *in, int *out, int n) {
    // TODO
}
