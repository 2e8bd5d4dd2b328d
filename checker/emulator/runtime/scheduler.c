// Runs a grid: one block at a time, a warp at a time, each thread a coroutine.
#include "access.h"
#include "counters.h"

enum { PORTION = 1 << 20, ROUNDS_PER_TURN = 1 << 14, FAIR_ROUND = 64, THREADS_IN_STEP = 4096 };
static u8 *free_stack;
static i64 block_steps_start, endless_site, endless_depth;

static int should_stop(void) { return launch->abort == ABORT_STOPPED || *(volatile i64 *)&launch->interrupted; }

static COLD void stop(i64 problem, i64 site) {
    // A thread that faulted may have left others waiting for ever; the fault is the cause.
    if (!launch->abort) report_here(problem, site);
    else launch->interrupted = 1;
    kill_thread(ABORT_STOPPED);
}

// Called from a loop or a call that has run out of fuel. Returns whether the thread must give up.
i64 pf_refuel(i64 site) {
    refill(0);
    if (current->status == DEAD) return 1;
    if (should_stop()) return current->status = DEAD, calm_stamp = 0, 1;
    i64 excess = launch->steps - block_steps_start - launch->block_steps;
    if (excess < 0) return refill(-excess < PORTION ? -excess : PORTION), 0;
    // Watch a little longer: the loop that never ends is the outermost one still turning.
    if (current->depth < endless_depth || (current->depth == endless_depth && site > endless_site))
        if (sites[site].action == ACTION_LOOP || endless_site < 0)
            endless_site = site, endless_depth = sites[site].action == ACTION_LOOP ? current->depth : MAX_CALL_DEPTH;
    if (excess < launch->block_steps / 32) return 0;
    stop(PROBLEM_ENDLESS, endless_site);
    return 1;
}

// Brackets a call of a device function. Returns the stack's height for pf_leave, or -1 to give up.
i64 pf_enter(i64 site, i64 cost) {
    if ((pf_fuel -= cost) < 0 && pf_refuel(site)) return -1;
    if (current->depth == MAX_CALL_DEPTH) {
        report_here(PROBLEM_STACK_OVERFLOW, site);
        kill_thread(ABORT_ILLEGAL_ADDRESS);
        return -1;
    }
    current->depth++;
    return current->stack_top;
}

void pf_leave(i64 height) { current->depth--, current->stack_top = height; }

// A coroutine needs its frame even when the stack is full. That thread is dead, so a spare one will do.
void *pf_frame(i64 size, i64 site) {
    static void *spare;
    u8 *frame = push(size, site);
    if (UNLIKELY(!frame)) return spare = realloc(spare, size);
    // Through the header of a dead variable, a stale pointer could write the frame.
    for (i64 start = 0; start < size; start += STACK_UNIT) ((volatile Local *)(frame + start))->tag = 0;
    return frame;
}

void pf_early_return(void) { current->is_excused = 1; }

void pf_yield(i64 site) { current->site = site; }

void pf_sync(i64 site, i64 operation, i64 mask, i64 value, i64 lane_argument, i64 width) {
    if (current->status == DEAD) return;
    current->status = operation < SYNC_WARP ? AT_BARRIER : AT_WARP_SYNC;
    any_at_barrier |= operation < SYNC_WARP;
    current->site = site, current->operation = operation, current->mask = (u32)mask;
    current->doubt = pf_doubt;
    current->value = value, current->lane_argument = (int)lane_argument, current->width = (int)width;
}

void pf_missing_lane(i64 doubt, i64 site) {
    Fault *fault = launch->abort ? 0 : report(PROBLEM_MISSING_LANE, (doubt - 1) / WARP, -1, -1, 0, 0, site);
    if (fault) fault->index = (doubt - 1) % WARP;
}

i64 pf_sync_result(void) { return pf_doubt = current->result_doubt, current->result; }
i64 pf_clock(void) { return launch->steps + portion - pf_fuel; }

INLINE void run_thread(Thread *thread) {
    current = thread;
    calm_stamp = clock_now == barrier_clock && !(thread->bad_bound | thread->acquired) ? stamp_now(0) : 0;
    pf_builtins[0] = thread->index;
    pf_fuel -= SWITCH_COST;
    if (thread->status == NEW) {
        thread->status = READY, thread->stack = free_stack;
        thread->coroutine = launch->entry(launch->arguments);
        // One that ends without waiting leaves its stack to the next, still in this CPU's cache.
        if (!pf_returned) free_stack += launch->stack_bytes;
    } else {
        launch->resume(thread->coroutine);
    }
    if (pf_returned && thread->status != DEAD) thread->status = DONE;
    pf_returned = 0;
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
            thread->result_doubt = group >> source & 1 ? lanes[source].doubt : 1 + thread->site * WARP + source;
        }
    }
}

// Completes the warp calls whose lanes have all arrived. With `is_stuck`, nobody else is coming.
static int finish_warp_calls(Thread *lanes, int count, int is_stuck) {
    u32 alive = 0, seen = 0;
    int finished = 0;
    pf_fuel -= 2 * WARP;
    for (int lane = 0; lane < count; lane++) alive |= (u32)(lanes[lane].status < DONE) << lane;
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
    if (lane->status <= READY && lane->site < survey->earliest) survey->earliest = lane->site;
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
static int run_warp(Thread *lanes, int count) {
    Survey next = lanes->status == NEW ? (Survey){-1} : survey(lanes, count);
    for (int round = 1; round < ROUNDS_PER_TURN && !should_stop(); round++) {
        pf_fuel -= WARP;
        i64 earliest = next.earliest;
        int is_fair = round % FAIR_ROUND == 0;
        if (next.waiting && (earliest == MAX_SITES || is_fair) && finish_warp_calls(lanes, count, 0)) {
            next = survey(lanes, count);
            continue;
        }
        if (earliest == MAX_SITES && !(next.waiting && finish_warp_calls(lanes, count, 1))) return 0;
        next = (Survey){MAX_SITES};
        for (Thread *thread = lanes; thread < lanes + count; thread++) {
            if (thread->status <= READY && (thread->site == earliest || is_fair)) run_thread(thread);
            add_lane(&next, thread);
        }
    }
    return 1;
}

// Releases the threads at a barrier, and returns whether there were any.
static int finish_barrier(void) {
    Thread *first = 0;
    i64 arrived = 0, true_votes = 0;
    if (any_ordered) pool_order(threads, block_size, AT_BARRIER, ~0u);
    for (Thread *thread = threads; thread < threads + block_size; thread++) {
        if (thread->status != AT_BARRIER) continue;
        if (!first) first = thread;
        arrived++, true_votes += thread->value != 0;
        if (thread->site == first->site || launch->abort) continue;
        current = thread;
        Fault *fault = report(PROBLEM_SPLIT_BARRIER, thread->site, -1, -1, 0, 0, first->site);
        if (fault) fault->other_thread = block_number * block_size + first->number;
    }
    if (!first) return 0;
    exited_before_barrier |= arrived < block_size;
    for (current = threads; arrived < block_size && !launch->abort && current < threads + block_size; current++)
        if (current->status == DONE && !current->is_excused++) report_here(PROBLEM_SKIPPED_BARRIER, first->site);
    current = first;
    barrier_clock = ++clock_now;
    for (Thread *thread = first; thread < threads + block_size; thread++) {
        if (thread->status != AT_BARRIER) continue;
        thread->status = READY, thread->is_excused = 0;
        thread->result = thread->operation == SYNC_BLOCK_AND  ? true_votes == arrived
                     : thread->operation == SYNC_BLOCK_OR ? true_votes > 0
                                                      : true_votes;
    }
    return 1;
}

static void run_block(void) {
    block_clock = barrier_clock = ++clock_now;
    if (block_number < REMEMBERED_BLOCKS) block_clocks[block_number] = block_clock;
    pf_in_step = launch->fault_count || block_number * block_size < THREADS_IN_STEP;
    free_stack = launch->stacks;
    exited_before_barrier = any_at_barrier = 0, storing_end = 0;
    endless_site = -1, endless_depth = MAX_CALL_DEPTH + 1;
    __builtin_memset(launch->shared_state, 0, launch->shared_bytes);
    pf_fuel -= launch->shared_bytes / 16;
    refill(0);
    block_steps_start = launch->steps;
    for (Thread *thread = threads; thread < threads + block_size; thread++) {
        thread->status = NEW, thread->site = -1;
        thread->is_excused = thread->depth = thread->stack_top = thread->generation = thread->bad_bound = 0;
    }
    for (Thread *thread = threads; any_ordered && thread < threads + block_size; thread++)
        thread->agreed = thread->acquired = thread->fenced = thread->lock = 0;
    any_ordered = 0;
    for (int is_running = 1; is_running && !should_stop();) {
        is_running = 0;
        for (i64 first = 0; first < block_size; first += WARP) {
            is_running |= run_warp(threads + first, block_size - first < WARP ? block_size - first : WARP);
            count_requests();
        }
        if (!is_running && any_at_barrier) is_running = finish_barrier();
    }
    for (int axis = 0; axis < 3 && storing_end.x; axis++)
        extend(&launch->last_storing_x + axis, (i64)pf_builtins[1][axis] * pf_builtins[2][axis] + storing_end[axis] - 1);
}

void pf_launch(Launch *request) {
    enum { STEPS_AFTER_ABORT = 200000000 };
    launch = request, sites = launch->sites, pf_variables = launch->variables;
    launch_number++, launch_clock = ++clock_now;
    portion = pf_fuel = sampler = 0;
    block_size = launch->block_x * launch->block_y * launch->block_z;
    pf_builtins[2] = (Index){launch->block_x, launch->block_y, launch->block_z, 0};
    pf_builtins[3] = (Index){launch->grid_x, launch->grid_y, launch->grid_z, 0};
    for (u32 number = 0; number < block_size; number++) {
        u32 row = number / launch->block_x;
        threads[number] = (Thread){.number = number, .index = {number % launch->block_x, row % launch->block_y, row / launch->block_y, 0}};
    }
    i64 blocks = launch->grid_x * launch->grid_y * launch->grid_z;
    for (block_number = 0; block_number < blocks && !should_stop(); block_number++) {
        i64 row = block_number / launch->grid_x;
        pf_builtins[1] = (Index){block_number % launch->grid_x, row % launch->grid_y, row / launch->grid_y, 0};
        run_block();
        refill(0);
        if (launch->abort && launch->steps > STEPS_AFTER_ABORT) break;
        // Refuse early once the blocks so far show that the rest cannot fit.
        double expected = (double)launch->steps / (block_number + 1) * blocks;
        if (launch->steps > launch->launch_steps / 64 && expected > launch->launch_steps && !should_stop())
            stop(PROBLEM_TOO_LONG, 0);
    }
}
