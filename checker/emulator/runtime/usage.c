// Records how far a launch reached into each buffer and, for comparing it with other streams, exactly which bytes.
#include "usage.h"

static COLD void begin_use(Buffer *buffer) {
    buffer->last_launch = launch_number;
    buffer->set_end = buffer->read_end = buffer->write_end = buffer->readers_end = buffer->writers_end = 0;
    buffer->more_readers = buffer->more_writers = 0;
    if (launch->touched_count < WINDOW_COUNT && !buffer->is_literal)
        launch->touched[launch->touched_count++] = buffer - launch->buffers;
}

// The system provides only the pages of a footprint that are written, so a chunk of a large buffer is cheap.
INLINE void add_to_footprint(Buffer *buffer, i64 offset, i64 size, i64 action) {
    if (buffer->space == SPACE_SHARED || buffer->is_literal) return;
    if (!buffer->footprint) buffer->footprint = zeroed(buffer->size, 1), buffer->footprint_start = offset;
    if (!buffer->footprint) return;
    if (offset < buffer->footprint_start) buffer->footprint_start = offset;
    for (u8 *byte = buffer->footprint + offset; size--;) *byte++ |= 1 << action;
}

INLINED void record_use(Buffer *buffer, i64 offset, i64 size, i64 site, int writes) {
    if (UNLIKELY(buffer->last_launch != launch_number)) begin_use(buffer);
    extend(writes ? &buffer->write_end : &buffer->read_end, offset + size);
    if (buffer->space == SPACE_GLOBAL && !writes) launch->global_reads++;
    if (UNLIKELY(launch->is_exact)) add_to_footprint(buffer, offset, size, sites[site].action);
}

void pf_forget_footprint(Buffer *buffer) {
    free(buffer->footprint);
    buffer->footprint = 0;
}
