// The observer that records which bytes a launch used. See usage.c.
#pragma once
#include "state.h"

INLINE void record_storing_thread(void) { pf_storing_end = __builtin_elementwise_max(pf_storing_end, current->index + 1); }

void record_use(Buffer *buffer, i64 offset, i64 size, i64 site, int writes);
