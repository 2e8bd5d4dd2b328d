// The observer of a detailed run. See samples.c.
#pragma once
#include "state.h"

extern u64 sampler;
void sample_access(Buffer *buffer, i64 offset, i64 size, i64 site);
