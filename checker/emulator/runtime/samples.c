// Keeps a random sample of the accesses of a detailed run, for pictures and rules.
#include "samples.h"

u64 sampler;

// A fixed pseudo-random sequence: taking every n-th access would line up with the kernel's own pattern.
static u64 next_sample(void) {
    sampler = sampler * 6364136223846793005ull + 1442695040888963407ull;
    return sampler >> 33;
}

NOINLINE void sample_access(Buffer *buffer, i64 offset, i64 size, i64 site) {
    Access *accesses = launch->accesses;
    if (buffer->is_literal || next_sample() & (launch->access_stride - 1)) return;
    accesses[launch->access_count++] = (Access){thread_in_grid(), site, buffer - launch->buffers, offset, size};
    if (launch->access_count < SAMPLED_ACCESSES) return;
    launch->access_stride *= 2;
    launch->access_count = 0;
    for (i64 i = 0; i < SAMPLED_ACCESSES; i++)
        if (next_sample() & 1) accesses[launch->access_count++] = accesses[i];
}
