// The observer that records which bytes a launch used. See usage.c.
#pragma once
#include "state.h"

INLINE void record_storing_thread(void) { pf_storing_end = __builtin_elementwise_max(pf_storing_end, current->index + 1); }

// Of a buffer that the launch has used before, with no footprint.
INLINE void record_use_in_span(Buffer *buffer, i64 offset, i64 size, int writes) {
    extend(writes ? &buffer->write_end : &buffer->read_end, offset + size);
    if (buffer->space != SPACE_GLOBAL) return;
    if (writes) launch->global_writes++, record_storing_thread();
    else launch->global_reads++;
}

void record_use(Buffer *buffer, i64 offset, i64 size, i64 site, int writes);
