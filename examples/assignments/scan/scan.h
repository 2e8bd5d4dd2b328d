#pragma once

// out[i] = in[0] + ... + in[i]. Both arrays are in the host's memory.
void scan(const int *in, int *out, int n);
