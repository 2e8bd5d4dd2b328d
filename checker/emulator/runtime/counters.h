// What a detailed run collects. See counters.c.
#pragma once
#include "state.h"

extern u64 sampler;
void sample(i64 site, i64 window, i64 offset, i64 size);
void observe(Buffer *buffer, i64 offset, i64 size, i64 site);
void count_requests(void);
