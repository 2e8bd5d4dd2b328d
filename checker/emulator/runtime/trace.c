// The observer that collects the records of a traced build; see compiler/tracing.py. It changes nothing.
//
// Every block is recorded as it runs. Once `routine` records are held, a block is kept only if it matters. Blocks
// that wait for each other come in several turns, and all of those matter.
#include "address.h"

// recording/records.py has the same two records, and the same flags.
typedef struct {
    int point;  // or -1, where a block was cut short
    unsigned short thread;
    u8 size, flags;
    int window;  // for a local variable, -1 - the site that declared it; 0 for no memory at all
    u32 block;
    i64 offset;
    u64 value;
} TraceRecord;
enum { UNSET = 1, STRAY = 2, FATAL = 4, NO_EFFECT = 8 };

typedef struct {
    TraceRecord *records;
    i64 capacity, routine, block_capacity, wanted_block, only_thread, watched_window, watched_low, watched_high;
    i64 count, block, block_start, faults_before, hit_start, hit_end;
    i64 hits, hit_block, hit_thread, hit_point;  // the writes of the watched bytes, and the last of them
} TraceBuffer;

TraceBuffer pf_trace_buffer = {0};
static TraceBuffer *const trace = &pf_trace_buffer;
static u8 has_died[MAX_THREADS];

static void next_block(void) {
    int matters = trace->block_start < trace->routine || trace->block == trace->wanted_block ||
                  launch->fault_count > trace->faults_before || launch->has_parked;
    if (!matters && trace->hits && trace->hit_block == trace->block) {
        // Of the blocks that wrote the watched bytes, only the last is needed.
        i64 length = trace->count - trace->block_start;
        if (trace->hit_end != trace->block_start) trace->hit_start = trace->block_start;
        __builtin_memmove(trace->records + trace->hit_start, trace->records + trace->block_start, length * sizeof(TraceRecord));
        trace->count = trace->hit_end = trace->hit_start + length;
    } else if (!matters) {
        trace->count = trace->block_start;
    }
    trace->block = block_number, trace->block_start = trace->count, trace->faults_before = launch->fault_count;
    __builtin_memset(has_died, 0, block_size);
}

// Returns whether the thread was still alive.
static int add(TraceRecord record) {
    if (trace->block != block_number) next_block();
    if (has_died[current->number]) return 0;
    if (current->status & DEAD) has_died[current->number] = 1, record.flags |= FATAL;
    if (trace->only_thread >= 0 && trace->only_thread != current->number) return 1;
    i64 room = trace->block_capacity - (trace->count - trace->block_start);
    if (room > trace->capacity - trace->count) room = trace->capacity - trace->count;
    if (room == 1) record = (TraceRecord){-1};
    record.thread = current->number, record.block = block_number;
    if (room > 0) trace->records[trace->count++] = record;
    return 1;
}

void pf_trace(i64 point, u64 value) { add((TraceRecord){point, .value = value}); }

// Fills in where the record's bytes are, and what they hold now.
static void fill_in(TraceRecord *record, i64 base, i64 address) {
    Place place = decode(base, address, record->size);
    record->window = place.buffer ? window_of(place.buffer) : place.variable >= 0 ? -1 - place.variable : 0;
    record->offset = record->window ? place.offset : address;
    record->flags = !place.data ? STRAY | NO_EFFECT : place.problem ? STRAY : 0;
    if (!place.data) return;
    record->value = bytes_at(place.data, record->size);
    if (!is_set(place, record->size)) record->flags |= UNSET;
}

// A long access leaves a record for each 8 bytes.
void pf_trace_access(i64 point, i64 base, i64 address, i64 size, i64 writes) {
    for (i64 done = 0; done < size;) {
        TraceRecord record = {point, .size = size - done < 8 ? size - done : 8};
        fill_in(&record, base, address + done);
        if (!add(record) || current->status & DEAD || record.flags & NO_EFFECT) return;
        if (writes && record.window == trace->watched_window && record.offset < trace->watched_high &&
            record.offset + record.size > trace->watched_low)
            trace->hits++, trace->hit_block = block_number, trace->hit_thread = current->number, trace->hit_point = point;
        done += record.size;
    }
}
