// Runs a grid: one block at a time, a warp at a time, each thread a coroutine. A block that waits for another is parked.
#include "barriers.h"
#include "counters.h"
#include "endless.h"
#include "faults.h"
#include "flags.h"
#include "history.h"
#include "parking.h"
#include "polls.h"
#include "samples.h"
#include "spans.h"
#include "warps.h"

enum { THREADS_IN_STEP = 4096 };

// How a block's turn ends.
typedef enum { FINISHED, SPINNING, AT_GRID_BARRIER } Outcome;
static Queue spinning, at_grid_barrier, past_grid_barrier;
static i64 grid_barrier_site, grid_barrier_thread;

// How a pass over a block's warps begins: with new threads, with all let through a barrier, or with each as it is.
enum { STARTING, RELEASED, SCATTERED };

INLINE int resume_after_barrier(Thread *lanes, u64 waking) {
    int states = DONE;
    while (waking) {
        int first = __builtin_ctzll(waking), count = __builtin_ctzll(~(waking >> first));
        states |= launch->resume(lanes + first, count);
        waking &= ~0ull << (first + count);
    }
    return states;
}

// Returns all the states that the threads may be in afterwards, and SPINS if a warp is stalled.
enum { SPINS = 2 * DEAD };
INLINE int run_pass(int kind) {
    int states = 0;
    passes++;
    if (kind != SCATTERED) pf_fuel -= block_size * (SWITCH_COST + (kind == STARTING ? launch->thread_steps : 0));
    for (u64 first = 0, end = block_size; first < end; first += WARP) {
        u32 waking = pf_barriers.waking[first / WARP];
        rounds += kind != SCATTERED;
        if (kind == RELEASED && !waking) continue;
        if (should_stop()) break;
        Thread *lanes = threads + first;
        int count = lanes_from(first);
        int left = kind == STARTING ? launch->start(lanes, count) : kind == RELEASED ? resume_after_barrier(lanes, waking) : READY;
        if (left & (READY | AT_WARP_SYNC)) {
            Progress progress = run_warp(lanes, count);
            left = AT_BARRIER | (progress == RUNNING ? READY : progress == STALLED ? SPINS : DONE);
        }
        states |= left;
    }
    return has_anybody_come() ? states | AT_BARRIER : states;
}

static Outcome run_passes(int kind) {
    i64 began = rounds;
    for (int states = kind == STARTING ? run_pass(STARTING) : READY; states & (READY | AT_BARRIER) && !should_stop();) {
        int waits_for_others = (states & (SPINS | READY)) == SPINS && last_global_poll > began && last_signal <= began;
        if (is_stuck || (waits_for_others && !is_watching)) return SPINNING;
        began = rounds;
        if (states & (READY | SPINS)) {
            states = run_pass(SCATTERED);
        } else if (are_all_at_one_barrier()) {
            pass_regular_barrier(), states = run_pass(RELEASED);
        } else {
            i64 site = finish_barrier();
            if (site >= 0 && sites[site].flags & SITE_WHOLE_GRID) {
                grid_barrier_site = site, grid_barrier_thread = thread_in_grid();
                return AT_GRID_BARRIER;
            }
            states = site >= 0 ? READY : DONE;
        }
    }
    return FINISHED;
}

static Outcome run_turn(int kind) {
    pf_in_step = launch->fault_count || block_number * block_size < THREADS_IN_STEP, pf_storing_end = 0;
    begin_counted_turn();
    Outcome outcome = run_passes(kind);
    end_counted_turn();
    for (int axis = 0; axis < 3 && pf_storing_end.x; axis++)
        extend(&launch->last_storing_x + axis, (i64)pf_builtins[0][axis] * pf_builtins[1][axis] + pf_storing_end[axis] - 1);
    if (outcome == FINISHED) launch->blocks_run++;
    end_turn_fuel(outcome == FINISHED);
    return outcome;
}

INLINE i64 parked_count(void) { return spinning.count + at_grid_barrier.count + past_grid_barrier.count; }

static Outcome start_block(i64 number) {
    i64 row = number / launch->grid_x;
    pf_builtins[0] = (Index){number % launch->grid_x, row % launch->grid_y, row / launch->grid_y, 0};
    block_number = number;
    begin_turn(), begin_block_order(!parked_count());
    pf_free_stack = launch->stacks, pf_free_frame = frames, exited_before_barrier = 0, begin_barriers();
    __builtin_memset(launch->shared_state, 0, launch->shared_bytes);
    forget_shared_spans();
    pf_fuel -= launch->shared_bytes / 16;
    begin_block_fuel();
    return run_turn(STARTING);
}

static Outcome resume_block(Queue *queue) {
    unpark(queue), begin_turn();
    if (queue == &past_grid_barrier) begin_block_order(0);
    else block_order.is_ordering = 1;
    if (block_order.locks_held > 0) count_lock(0);
    return run_turn(SCATTERED);
}

static void start_epoch(void) {
    begin_epoch(), forget_flags(), forget_lists();
    keeps_every_access = launch->orders_partly;
}

// Every block has come to the barrier, or has ended.
static void finish_grid_barrier(void) {
    if (launch->blocks_run) {
        block_number = grid_barrier_thread / block_size, current = &threads[grid_barrier_thread % block_size];
        return stop(PROBLEM_SKIPPED_GRID_BARRIER, grid_barrier_site);
    }
    past_grid_barrier = at_grid_barrier, at_grid_barrier = (Queue){0};
    start_epoch();
}

// Mistakes gather at the end of a grid and along its edges, so those blocks are checked even when the rest cannot be.
static void run_edges(void) {
    i64 first_unrun = launch->blocks_run, budget = launch->steps + launch->launch_steps / 16;
    i64 sizes[] = {launch->grid_x, launch->grid_y, launch->grid_z};
    for (int choice = 0; choice < 27 && launch->steps < budget && !should_stop(); choice++) {
        i64 number = 0, is_repeat = 0;
        for (int axis = 2, digit = 9; axis >= 0; axis--, digit /= 3) {
            int part = choice / digit % 3;  // the last, the first or the middle
            number = number * sizes[axis] + (part == 0 ? sizes[axis] - 1 : part == 1 ? 0 : sizes[axis] / 2);
            is_repeat |= part >= sizes[axis];
        }
        if (!is_repeat && number >= first_unrun) start_block(number);
    }
}

// From the blocks so far, decides whether the rest are too much, or enough for two cores.
static void look_ahead(void) {
    enum { SAMPLE_STEPS = 1 << 21, WORTH_SPLITTING = 1 << 26 };
    double expected = (double)launch->steps / launch->blocks_run * launch->end_block;
    if (launch->steps > launch->launch_steps / 64 && expected > launch->launch_steps) {
        launch->expected_steps = expected < 9e18 ? expected : 9e18;
        run_edges();
        if (!should_stop()) stop(PROBLEM_TOO_LONG, 0);
    }
    // Most mistakes show in the first blocks or the first row of them, and a launch with one stays in order.
    int is_sampled = launch->steps > SAMPLE_STEPS && (launch->grid_y == 1 || launch->blocks_run >= launch->grid_x);
    if (!launch->may_split || launch->fault_count || !is_sampled || expected > launch->launch_steps) return;
    if (expected - launch->steps < WORTH_SPLITTING || launch->blocks_run + 2 > launch->end_block) return;
    launch->is_split = launch->must_wait = 1;
    launch->service(SERVICE_SPLIT, 0, 0, 0);
}

static int prepare_threads(void) {
    free(frames);
    if (!(frames = zeroed(block_size, frame_stride()))) return 0;
    for (u32 number = 0; number < block_size; number++) {
        u32 row = number / launch->block_x;
        Index index = {number % launch->block_x, row % launch->block_y, row / launch->block_y, 0};
        threads[number] = (Thread){.number = number, .index = index};
    }
    return 1;
}

static void run_grid(void) {
    enum { STEPS_AFTER_ABORT = 200000000 };
    Outcome outcome = FINISHED;
    for (i64 next = launch->first_block; !should_stop() && !(launch->abort && launch->steps > STEPS_AFTER_ABORT);) {
        int has_room = next < launch->end_block && parked_count() + (outcome != FINISHED) < launch->resident_blocks;
        other_blocks = spinning.count + past_grid_barrier.count + has_room;
        if (outcome == SPINNING && !other_blocks) {
            outcome = run_turn(SCATTERED);
            continue;
        }
        if (outcome == SPINNING) park(&spinning), keeps_every_access = 1;
        if (outcome == AT_GRID_BARRIER) park(&at_grid_barrier);
        if (should_stop()) break;
        other_blocks = spinning.count + past_grid_barrier.count + (next < launch->end_block);
        if (past_grid_barrier.count) outcome = resume_block(&past_grid_barrier);
        // A block that has ended may be the one that another was waiting for.
        else if (spinning.count && (outcome == FINISHED || !has_room)) outcome = resume_block(&spinning);
        else if (has_room) outcome = start_block(next++);
        else if (at_grid_barrier.count) finish_grid_barrier(), outcome = FINISHED;
        else break;
        if (outcome == FINISHED && !parked_count() && !launch->is_split && next < launch->end_block && !should_stop()) look_ahead();
    }
    discard(&spinning), discard(&at_grid_barrier), discard(&past_grid_barrier);
}

void pf_launch(Launch *request) {
    launch = request, pf_variables = launch->variables;
    launch_number++;
    portion = pf_fuel = sampler = 0, last_spin = -1;
    block_size = launch->block_x * launch->block_y * launch->block_z;
    pf_builtins[1] = (Index){launch->block_x, launch->block_y, launch->block_z, 0};
    pf_builtins[2] = (Index){launch->grid_x, launch->grid_y, launch->grid_z, 0};
    if (!prepare_threads()) return;
    for (Site *site = sites; site < sites + launch->site_count; site++)
        site->lowest = __LONG_LONG_MAX__, site->highest = site->second_highest = -__LONG_LONG_MAX__ - 1;
    allow_spans(!launch->detailed && !launch->is_exact);
    begin_counting(), start_epoch(), run_grid(), end_counting();
    start_epoch();  // which frees the last one's memory
    allow_spans(0);
}
