// A GPU holds many blocks at once, and they may wait for each other. Here every block runs at the same addresses, so
// one that waits is copied out of the way, and later back.
#include "parking.h"
#include "barriers.h"
#include "faults.h"
#include "history.h"
#include "spans.h"

typedef struct {
    i64 window;
    Buffer record;
} SharedArray;

struct Parked {
    Parked *next;
    i64 fault_count, array_count;
    SharedArray *arrays;
    u8 bytes[];
};

// One walk over a block's state serves to measure, save and restore it.
typedef struct {
    enum { MEASURING, SAVING, RESTORING } way;
    u8 *bytes;
    i64 size;
} Walk;

static void visit(Walk *walk, void *live, i64 size) {
    if (size && walk->way == SAVING) __builtin_memcpy(walk->bytes + walk->size, live, size);
    if (size && walk->way == RESTORING) __builtin_memcpy(live, walk->bytes + walk->size, size);
    walk->size += size;
}
#define VISIT(variable) visit(&walk, &(variable), sizeof(variable))

static i64 walk_block(Walk walk, i64 fault_count) {
    VISIT(block_number), VISIT(pf_builtins[0]), VISIT(pf_free_frame), VISIT(pf_barriers), VISIT(exited_before_barrier);
    VISIT(pf_barriers_left), VISIT(barrier_clock), VISIT(block_order);
    visit(&walk, threads, block_size * sizeof *threads);
    visit(&walk, orders, block_size * sizeof *orders), visit(&walk, asides, block_size * sizeof *asides);
    if (launch->orders_partly) visit(&walk, lane_clocks, block_size * sizeof *lane_clocks);
    visit(&walk, frames, pf_free_frame - frames);
    for (Thread *thread = threads; thread < threads + block_size; thread++)
        if (thread->status) visit(&walk, thread->stack, thread->stack_top);
    // Shared memory's bytes lie just before their states.
    visit(&walk, launch->shared_state - launch->shared_bytes, 2 * launch->shared_bytes);
    visit(&walk, tallies, fault_count * sizeof *tallies), visit(&walk, site_tallies, fault_count * sizeof *tallies);
    if (walk.way != MEASURING) pf_fuel -= walk.size / 16;
    return walk.size;
}

static Buffer *shared_array(i64 use) {
    Buffer *buffer = &launch->buffers[launch->touched[use]];
    return buffer->space == SPACE_SHARED ? buffer : 0;
}

static void leave_shared_arrays(void) {
    forget_shared_spans(), forget_spans();
    for (i64 use = 0; use < launch->touched_count; use++)
        if (shared_array(use)) shared_array(use)->set_end = 0;
}

void park(Queue *queue) {
    i64 arrays = 0, size = walk_block((Walk){MEASURING}, launch->fault_count);
    for (i64 use = 0; use < launch->touched_count; use++) arrays += shared_array(use) != 0;
    size = (size + 7) / 8 * 8;
    Parked *parked = zeroed(1, sizeof(Parked) + size + arrays * sizeof(SharedArray));
    if (!parked) return;
    launch->has_parked = 1;
    parked->fault_count = launch->fault_count, parked->arrays = (SharedArray *)(parked->bytes + size);
    walk_block((Walk){SAVING, parked->bytes}, parked->fault_count);
    leave_shared_arrays();
    for (i64 use = 0; use < launch->touched_count; use++) {
        Buffer *buffer = shared_array(use);
        if (buffer) parked->arrays[parked->array_count++] = (SharedArray){window_of(buffer), *buffer}, buffer->cells = 0;
    }
    *(queue->count++ ? &queue->last->next : &queue->first) = parked;
    queue->last = parked;
}

static Parked *take_first(Queue *queue) {
    Parked *parked = queue->first;
    queue->first = parked->next, queue->count--;
    return parked;
}

void unpark(Queue *queue) {
    Parked *parked = take_first(queue);
    leave_shared_arrays();
    for (i64 use = 0; use < launch->touched_count; use++)
        if (shared_array(use)) pf_forget(shared_array(use));
    for (const SharedArray *saved = parked->arrays; saved < parked->arrays + parked->array_count; saved++) {
        Buffer *buffer = &launch->buffers[saved->window];
        buffer->cells = saved->record.cells;
        buffer->cell_shift = saved->record.cell_shift, buffer->cell_count = saved->record.cell_count;
    }
    walk_block((Walk){RESTORING, parked->bytes}, parked->fault_count);
    free(parked);
}

void discard(Queue *queue) {
    while (queue->count) {
        Parked *parked = take_first(queue);
        for (i64 array = 0; array < parked->array_count; array++) free(parked->arrays[array].record.cells);
        free(parked);
    }
}
