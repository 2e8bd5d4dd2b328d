// Runs a grid: one block at a time, a warp at a time, each thread a coroutine.
#include "counters.h"
#include "endless.h"
#include "faults.h"
#include "races.h"
#include "spans.h"

enum { ROUNDS_PER_TURN = 1 << 14, FAIR_ROUND = 64, THREADS_IN_STEP = 4096 };

void pf_missing_lane(i64 taint, i64 site) {
    Fault *fault = launch->abort ? 0 : report(PROBLEM_MISSING_LANE, (taint - 1) / WARP, -1, -1, 0, 0, site);
    if (fault) fault->index = (taint - 1) % WARP;
}

static i64 source_lane(const Thread *thread, i64 lane) {
    i64 width = thread->width > 0 && thread->width <= WARP ? thread->width : WARP;
    i64 first = lane & ~(width - 1), last = first + width - 1, step = thread->lane_argument & (WARP - 1);
    switch (thread->operation) {
    case SYNC_SHUFFLE: return first | (step & (width - 1));
    case SYNC_SHUFFLE_UP: return lane - step >= first ? lane - step : lane;
    case SYNC_SHUFFLE_DOWN: return lane + step <= last ? lane + step : lane;
    default: return (lane ^ step) <= last ? lane ^ step : lane;
    }
}

// Threads that wait for each other pool what orders them. `members` has a bit for each lane, and repeats in a block.
static void pool_order(Thread *first, i64 count, u32 status, u32 members) {
    u64 agreed = 0, acquired = 0, fenced = 0;
    for (int pass = 0; pass < 2; pass++)
        for (Thread *thread = first; thread < first + count; thread++) {
            if (thread->status != status || !(members >> thread->number % WARP & 1)) continue;
            thread->agreed = agreed |= thread->agreed;
            thread->acquired = acquired = later(acquired, thread->acquired);
            thread->fenced = fenced = later(fenced, thread->fenced);
        }
}

static void finish_warp_call(Thread *lanes, u32 group) {
    u32 ballot = 0;
    if (any_ordered && lanes[__builtin_ctz(group)].operation != SYNC_ACTIVE)
        pool_order(lanes, 32 - __builtin_clz(group), AT_WARP_SYNC, group);
    clock_now++;
    for (u32 rest = group; rest; rest &= rest - 1)
        if (lanes[__builtin_ctz(rest)].value) ballot |= rest & -rest;
    for (u32 rest = group; rest; rest &= rest - 1) {
        i64 lane = __builtin_ctz(rest), source;
        Thread *thread = &lanes[lane];
        thread->status = READY;
        if (thread->operation != SYNC_ACTIVE) thread->warp_clock = clock_now;
        switch (thread->operation) {
        case SYNC_BALLOT: thread->result = ballot; break;
        case SYNC_ALL: thread->result = ballot == group; break;
        case SYNC_ANY: thread->result = ballot != 0; break;
        case SYNC_ACTIVE: thread->result = group; break;
        case SYNC_MATCH:
            thread->result = 0;
            for (i64 other = 0; other < WARP; other++)
                if (group >> other & 1 && lanes[other].value == thread->value) thread->result |= 1LL << other;
            break;
        default:
            source = source_lane(thread, lane);
            thread->result = group >> source & 1 ? lanes[source].value : 0;
            thread->result_taint = group >> source & 1 ? lanes[source].taint : 1 + thread->site * WARP + source;
        }
    }
}

// Completes the warp calls whose lanes have all arrived. With `is_stuck`, nobody else is coming.
static int finish_warp_calls(Thread *lanes, int count, int is_stuck) {
    u32 alive = 0, seen = 0;
    int finished = 0;
    pf_fuel -= 2 * WARP;
    for (int lane = 0; lane < count; lane++) alive |= (u32)(lanes[lane].status && lanes[lane].status < DEAD) << lane;
    for (int lane = 0; lane < count; lane++) {
        Thread *thread = &lanes[lane];
        if (thread->status != AT_WARP_SYNC || seen >> lane & 1) continue;
        u32 group = 0;
        for (int other = lane; other < count; other++)
            if (lanes[other].status == AT_WARP_SYNC && lanes[other].operation == thread->operation &&
                lanes[other].mask == thread->mask && (thread->operation != SYNC_ACTIVE || lanes[other].site == thread->site))
                group |= 1u << other;
        seen |= group;
        if (thread->mask & alive & ~group) {
            if (!is_stuck) continue;
            current = thread;
            if (!launch->abort) report_here(PROBLEM_SPLIT_WARP, thread->site);
        }
        finish_warp_call(lanes, group);
        finished = 1;
    }
    return finished;
}

typedef struct {
    i64 earliest;  // of the sites where lanes are ready to go on, or MAX_SITES
    int waiting;   // whether a lane is in a warp call
} Survey;

INLINE void add_lane(Survey *survey, const Thread *lane) {
    if (lane->status == READY && lane->site < survey->earliest) survey->earliest = lane->site;
    survey->waiting |= lane->status == AT_WARP_SYNC;
}

static Survey survey(const Thread *lanes, int count) {
    Survey found = {MAX_SITES};
    for (int lane = 0; lane < count; lane++) add_lane(&found, lanes + lane);
    return found;
}

// Runs the lanes that are earliest in the source, which brings a diverged warp back together as a GPU
// does. Now and then every lane runs, so that one holding a lock gets to release it.
// Returns whether the warp could still run when its turn ended.
static NOINLINE int run_warp(Thread *lanes, int count) {
    Survey next = survey(lanes, count);
    for (int round = 1; round <= (is_watching ? FAIR_ROUND : ROUNDS_PER_TURN) && !should_stop(); round++) {
        pf_fuel -= WARP, rounds++;
        i64 earliest = next.earliest;
        int is_fair = round % FAIR_ROUND == 0;
        if (next.waiting && (earliest == MAX_SITES || is_fair) && finish_warp_calls(lanes, count, 0)) {
            next = survey(lanes, count);
            continue;
        }
        if (earliest == MAX_SITES && !(next.waiting && finish_warp_calls(lanes, count, 1))) return 0;
        for (int lane = 0, first = 0; lane <= count; lane++) {
            if (lane < count && lanes[lane].status == READY && (lanes[lane].site == earliest || is_fair)) continue;
            if (lane > first) pf_fuel -= (lane - first) * SWITCH_COST, launch->resume(lanes + first, lane - first);
            first = lane + 1;
        }
        next = survey(lanes, count);
    }
    return 1;
}

// Releases the threads at a barrier, and returns whether there were any.
static int finish_barrier(void) {
    Thread *first = 0;
    i64 arrived = 0, true_votes = 0;
    for (Thread *thread = threads; thread < threads + block_size; thread++) {
        if (thread->status != AT_BARRIER) continue;
        if (!first) first = thread;
        arrived++, true_votes += thread->value != 0;
        if (thread->site == first->site || launch->abort) continue;
        current = thread, allow_spans(0);  // Loads that were sure to be undisturbed no longer are.
        Fault *fault = report(PROBLEM_SPLIT_BARRIER, thread->site, -1, -1, 0, 0, first->site);
        if (fault) fault->other_thread = block_number * block_size + first->number;
    }
    if (!first) return 0;
    exited_before_barrier |= arrived < block_size;
    for (current = threads; arrived < block_size && !launch->abort && current < threads + block_size; current++)
        if (current->status == DONE && !current->is_excused++) report_here(PROBLEM_SKIPPED_BARRIER, first->site);
    current = first;
    barrier_clock = ++clock_now, pf_is_vote = 0;
    for (Thread *thread = first; thread < threads + block_size; thread++) {
        if (thread->status != AT_BARRIER) continue;
        thread->status = READY;
        thread->result = thread->operation == SYNC_BLOCK_AND  ? true_votes == arrived
                         : thread->operation == SYNC_BLOCK_OR ? true_votes > 0
                                                              : true_votes;
    }
    return 1;
}

INLINE int are_all_at_one_barrier(void) {
    int differ = pf_is_vote;
    for (const Thread *thread = threads; thread < threads + block_size; thread++)
        differ |= (thread->status ^ AT_BARRIER) | (thread->site ^ threads->site);
    return !differ;
}

// How a pass over a block's warps begins: with new threads, with all let through a barrier, or with each as it is.
enum { STARTING, RELEASED, SCATTERED };

// Returns all the states that the threads may be in afterwards.
INLINE int run_pass(int kind) {
    int states = 0;
    passes++;
    for (i64 first = 0; first < block_size && !should_stop(); first += WARP) {
        Thread *lanes = threads + first;
        int count = block_size - first < WARP ? block_size - first : WARP, left = READY;
        if (kind != SCATTERED) {
            pf_fuel -= count * (SWITCH_COST + (kind == STARTING ? launch->thread_steps : 0)), rounds++;
            left = (kind == STARTING ? launch->start : launch->resume)(lanes, count);
        }
        states |= left & (READY | AT_WARP_SYNC) ? AT_BARRIER | (run_warp(lanes, count) ? READY : DONE) : left;
        count_requests();
    }
    return states;
}

static void run_block(i64 number) {
    i64 row = number / launch->grid_x;
    pf_builtins[0] = (Index){number % launch->grid_x, row % launch->grid_y, row / launch->grid_y, 0};
    block_number = number, block_clock = barrier_clock = ++clock_now;
    if (launch->blocks_run < REMEMBERED_BLOCKS)
        block_clocks[launch->blocks_run] = block_clock, block_numbers[launch->blocks_run] = number;
    pf_in_step = launch->fault_count || number * block_size < THREADS_IN_STEP;
    pf_free_stack = launch->stacks, exited_before_barrier = pf_is_vote = 0, pf_storing_end = 0;
    __builtin_memset(launch->shared_state, 0, launch->shared_bytes);
    forget_shared_spans();
    pf_fuel -= launch->shared_bytes / 16;
    begin_block_fuel();
    for (Thread *thread = threads; any_ordered && thread < threads + block_size; thread++)
        thread->agreed = thread->acquired = thread->fenced = thread->lock = 0;
    any_ordered = 0;
    for (int states = run_pass(STARTING); states & (READY | AT_BARRIER) && !should_stop();) {
        if (states & READY) {
            states = run_pass(SCATTERED);
            continue;
        }
        if (any_ordered) pool_order(threads, block_size, AT_BARRIER, ~0u);
        if (are_all_at_one_barrier()) barrier_clock = ++clock_now, states = run_pass(RELEASED);
        else states = finish_barrier() ? READY : DONE;
    }
    for (int axis = 0; axis < 3 && pf_storing_end.x; axis++)
        extend(&launch->last_storing_x + axis, (i64)pf_builtins[0][axis] * pf_builtins[1][axis] + pf_storing_end[axis] - 1);
    launch->blocks_run++;
    refill(0);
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
        if (!is_repeat && number >= first_unrun) run_block(number);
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
    static u8 *frames;
    u64 frame_bytes = launch->frame_bytes / 16 * 16 + 16;
    free(frames);
    if (!(frames = zeroed(block_size, frame_bytes))) return 0;
    for (u32 number = 0; number < block_size; number++) {
        u32 row = number / launch->block_x;
        Index index = {number % launch->block_x, row % launch->block_y, row / launch->block_y, 0};
        threads[number] = (Thread){.number = number, .index = index, .frame = frames + number * frame_bytes};
    }
    return 1;
}

void pf_launch(Launch *request) {
    enum { STEPS_AFTER_ABORT = 200000000 };
    launch = request, pf_variables = launch->variables;
    launch_number++, launch_clock = ++clock_now;
    portion = pf_fuel = sampler = 0;
    block_size = launch->block_x * launch->block_y * launch->block_z;
    pf_builtins[1] = (Index){launch->block_x, launch->block_y, launch->block_z, 0};
    pf_builtins[2] = (Index){launch->grid_x, launch->grid_y, launch->grid_z, 0};
    if (!prepare_threads()) return;
    for (Site *site = sites; site < sites + launch->site_count; site++)
        site->lowest = __LONG_LONG_MAX__, site->highest = site->second_highest = -__LONG_LONG_MAX__ - 1;
    allow_spans(!launch->detailed && !launch->is_exact);
    i64 next = launch->first_block;
    while (next < launch->end_block && !should_stop() && !(launch->abort && launch->steps > STEPS_AFTER_ABORT)) {
        run_block(next++);
        if (!launch->is_split && next < launch->end_block && !should_stop()) look_ahead();
    }
    allow_spans(0);
}
