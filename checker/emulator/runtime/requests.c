// Works out the sectors, cache lines and passes that one warp's request takes, and which sectors atomics crowd on.
#include "requests.h"
#include "address.h"

enum { SECTOR_BYTES = 32, LINE_BYTES = 128, BANKS = 32, SLICE_BYTES = 512, TABLE_BITS = 16, TABLE_SIZE = 1 << TABLE_BITS };

// A set of numbers that fills up to half and then takes no more, so what it holds does not depend on where they hash to.
typedef struct {
    struct { i64 key, stamp; } *slots;
    i64 stamp, count;
} Table;

typedef struct {
    double in_block, in_grid;  // if only one block used the sector, and if the blocks that were not counted do too
    i64 point, requests, blocks, last_block, is_slice;
} Crowd;

static Table cached, crowded;  // the sectors that the block has loaded, and those that atomics have used
static Crowd *crowds;
static i64 *crowd_slots, counted_blocks;

// Returns its slot, or -1 if there is no room.
static i64 slot_of(Table *table, i64 key, int *is_new) {
    if (!table->slots && !(table->slots = zeroed(TABLE_SIZE, sizeof *table->slots))) return *is_new = 1, -1;
    u64 slot = key * 0x9E3779B97F4A7C15ull >> (64 - TABLE_BITS);
    while (!(*is_new = table->slots[slot].stamp <= table->stamp) && table->slots[slot].key != key) slot = (slot + 1) % TABLE_SIZE;
    if (*is_new && table->count == TABLE_SIZE / 2) return -1;
    table->count += *is_new, table->slots[slot].key = key, table->slots[slot].stamp = table->stamp + 1;
    return slot;
}

static void empty(Table *table) { table->stamp++, table->count = 0; }

// Sorts the lanes' addresses, which are mostly in order already.
static int sorted(const i64 *addresses, u32 lanes, i64 *order) {
    int count = 0;
    FOR_LANES(lane, lanes) {
        int at = count++;
        for (; at && order[at - 1] > addresses[lane]; at--) order[at] = order[at - 1];
        order[at] = addresses[lane];
    }
    return count;
}

INLINE int begins(const i64 *order, int at, int shift) { return !at || order[at] >> shift != order[at - 1] >> shift; }

static int distinct(const i64 *order, int count, int shift) {
    int found = 0;
    for (int at = 0; at < count; at++) found += begins(order, at, shift);
    return found;
}

// Wide accesses are served half or a quarter of a warp at a time, and only conflict within that part.
static int bank_conflicts(const i64 *addresses, u32 lanes, i64 size) {
    int shift = size < 4 ? 2 : __builtin_ctz(size), part = BANKS * 4 >> shift, conflicts = 0;
    for (int first = 0; first < WARP; first += part) {
        i64 order[WARP];
        int per_bank[BANKS] = {0}, worst = 1, count = sorted(addresses, lanes & (u32)(((1ull << part) - 1) << first), order);
        for (int at = 0; at < count; at++)
            if (begins(order, at, shift) && ++per_bank[order[at] >> shift & (part - 1)] > worst) worst++;
        conflicts += worst - 1;
    }
    return conflicts;
}

// The most lanes that have one address.
static int turns(const i64 *order, int count) {
    int most = 0;
    for (int at = 0, run = 0; at < count; at++) run = begins(order, at, 0) ? 1 : run + 1, most = run > most ? run : most;
    return most;
}

// The distance from one lane's address to the next's, if most agree on it.
static i64 usual_stride(const i64 *addresses, u32 lanes) {
    u32 pairs = lanes & lanes >> 1;
    if (!pairs) return 0;
    i64 stride = addresses[__builtin_ctz(pairs) + 1] - addresses[__builtin_ctz(pairs)], agreeing = 0;
    FOR_LANES(lane, pairs) agreeing += addresses[lane + 1] - addresses[lane] == stride;
    return 2 * agreeing > __builtin_popcount(pairs) ? stride : 0;
}

// Atomics wait for each other at a sector, and less so within a slice, which one part of the L2 cache serves.
static void add_to_crowd(i64 point, i64 place, int is_slice, double turns, double weight) {
    int is_new;
    if (!crowds) crowds = zeroed(TABLE_SIZE, sizeof *crowds), crowd_slots = zeroed(TABLE_SIZE, sizeof *crowd_slots);
    i64 slot = crowds && crowd_slots ? slot_of(&crowded, 2 * place + is_slice, &is_new) : -1;
    if (slot < 0) return;
    Crowd *crowd = &crowds[slot];
    if (is_new) *crowd = (Crowd){.last_block = -1, .is_slice = is_slice}, crowd_slots[crowded.count - 1] = slot;
    crowd->blocks += crowd->last_block != block_number, crowd->last_block = block_number;
    crowd->in_block += turns, crowd->in_grid += weight * turns, crowd->point = point, crowd->requests++;
}

static void count_global(i64 number, Counts *seen, const i64 *order, int count, double weight, double scale) {
    const Point *point = &launch->points[number];
    int sector_shift = __builtin_ctz(SECTOR_BYTES), line_shift = __builtin_ctz(LINE_BYTES), missed = 0;
    i64 missed_line = -1;
    for (int at = 0, end; at < count; at = end) {
        for (end = at + 1; end < count && !begins(order, end, sector_shift);) end++;
        // Stores and atomics always go on to the L2 cache, which takes the lanes of one address in turns.
        int trips = point->action == ACTION_ATOMIC && !point->is_combined ? turns(order + at, end - at) : 1;
        if (point->action == ACTION_READ) slot_of(&cached, order[at] >> sector_shift, &trips);
        if (point->action == ACTION_ATOMIC)
            for (int is_slice = 0; is_slice < 2; is_slice++)
                add_to_crowd(number, order[at] / (is_slice ? SLICE_BYTES : SECTOR_BYTES), is_slice, trips * scale, weight);
        seen->sectors++, missed += trips;
        if (trips && missed_line != order[at] >> line_shift) missed_line = order[at] >> line_shift, seen->missed_lines++;
    }
    seen->requests++, seen->lines += distinct(order, count, line_shift);
    seen->missed_requests += missed != 0, seen->missed_sectors += missed;
}

void count_request(i64 number, Counts *seen, const i64 *given, u32 lanes, i64 skipped, double weight, double scale) {
    const Point *point = &launch->points[number];
    Counts *total = &launch->counts[number];
    i64 addresses[WARP], order[WARP], size = point->align;
    u32 by_space[SPACE_LOCAL] = {0};
    Buffer *buffer = 0;
    FOR_LANES(lane, lanes) {
        addresses[lane] = given[lane] + skipped;
        if (!buffer || (u64)(addresses[lane] - buffer->start) >= (u64)buffer->size) {
            Place place = is_local_address(addresses[lane]) ? (Place){0} : decode(addresses[lane], addresses[lane], size);
            if (!(buffer = place.data && place.buffer && !place.buffer->is_literal ? place.buffer : 0)) continue;
            addresses[lane] = buffer->start + place.offset;
            total->window = total->window && total->window != window_of(buffer) ? -1 : window_of(buffer);
        }
        by_space[buffer->space] |= 1u << lane;
        if (buffer->space == SPACE_SHARED) addresses[lane] += (i64)buffer->data - buffer->start;
    }
    for (int space = SPACE_GLOBAL; space < SPACE_LOCAL; space++) {
        if (!by_space[space]) continue;
        int count = sorted(addresses, by_space[space], order), different = distinct(order, count, 0);
        if (space == SPACE_CONSTANT) {
            seen->constant_requests++, seen->constant_passes += different;
            continue;
        }
        int is_compact = order[count - 1] - order[0] < LINE_BYTES - 3;
        int conflicts = is_compact ? 0 : bank_conflicts(addresses, by_space[space], size);
        int least_sectors = (different * size + SECTOR_BYTES - 1) / SECTOR_BYTES;
        double sectors = seen->sectors;
        seen->least_passes += (different * size + LINE_BYTES - 1) / LINE_BYTES, seen->conflicts += conflicts;
        if (point->action == ACTION_ATOMIC) seen->turns += point->is_combined ? 1 : turns(order, count);
        if (space == SPACE_SHARED) seen->shared_requests++;
        else seen->least_sectors += least_sectors, count_global(number, seen, order, count, weight, scale);
        if (!total->stride && (conflicts || seen->sectors - sectors > least_sectors)) total->stride = usual_stride(addresses, by_space[space]);
    }
}

void begin_block_requests(void) { empty(&cached), counted_blocks++; }

void end_requests(void) {
    for (i64 *slot = crowd_slots; slot < crowd_slots + crowded.count; slot++) {
        const Crowd *crowd = &crowds[*slot];
        Counts *counts = &launch->counts[crowd->point];
        double turns = crowd->blocks > 1 ? crowd->in_grid : crowd->in_block;
        double *most = crowd->is_slice ? &counts->most_slice_turns : &counts->most_turns;
        // Of many sectors that are equally busy, some look busier in a sample. Two standard errors allow for that.
        if (crowd->blocks > 1 && crowd->blocks < counted_blocks - 1 && launch->block_stride > 1)
            turns /= 1 + 2 / __builtin_sqrt(crowd->requests);
        if (turns > *most) *most = turns;
    }
    empty(&crowded), counted_blocks = 0;
}
