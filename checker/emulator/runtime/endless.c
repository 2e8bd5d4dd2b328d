// Hands out fuel, and stops a block that makes no progress or a launch that passes its limit.
//
// A block that has run for long is watched for a while, and again each time that its age doubles. Its loops then report
// their state at each turn: the values on which their exit depends. See compiler/loops.py.
#include "endless.h"
#include "barriers.h"
#include "faults.h"
#include "polls.h"

enum { PORTION = 1 << 20, STEPS_IN_STEP = 1 << 24, SURE_TURNS = 4 };

// Of the outermost loop that a thread has been seen in. The loop that never ends is the outermost one still turning.
typedef struct {
    i64 site, depth, turns, has_progressed;
    u64 state;
} Watch;
static Watch watches[MAX_THREADS];
static i64 block_start, watch_start, watch_end, first_round, first_pass, stuck_turns;
i64 other_blocks;
int is_stuck;

void stop(i64 problem, i64 site) {
    // A thread that faulted may have left others waiting for ever; the fault is the cause.
    Fault *fault = launch->abort ? 0 : report_here(problem, site);
    if (launch->abort) launch->interrupted = 1;
    // The blocks that have not started would not have on a GPU either.
    int is_full = stuck_turns > 1 && launch->blocks_run + launch->resident_blocks < launch->end_block;
    if (fault && is_full) fault->bound = launch->resident_blocks;
    kill_thread(ABORT_STOPPED);
}

void begin_block_fuel(void) {
    refill(0);
    block_start = launch->steps, watch_start = block_start + launch->block_steps, is_watching = stuck_turns = 0;
}

// Blocks that wait for each other grow old together, from when one last started or finished.
void end_turn_fuel(int has_finished) {
    refill(0);
    if (has_finished) begin_block_fuel();
    else if (is_watching && !is_stuck) watch_start = 2 * launch->steps - block_start, stuck_turns = 0;
    is_watching = is_stuck = 0;
}

static void begin_watch(void) {
    for (i64 number = 0; number < block_size; number++) watches[number] = (Watch){.site = -1, .depth = MAX_CALL_DEPTH + 1};
    watch_end = launch->steps + (launch->steps - block_start) / 64 / (other_blocks + 1);
    first_round = rounds, first_pass = passes, is_watching = 1;
    hold_at_barriers();
}

static void watch_turn(i64 site, u64 state) {
    Watch *watch = &watches[current->number];
    if (sites[site].action != ACTION_LOOP) {
        watch->has_progressed |= watch->site < 0;
    } else if (current->depth < watch->depth || (current->depth == watch->depth && site > watch->site)) {
        *watch = (Watch){site, current->depth, 1, 0, state};
    } else if (site == watch->site && current->depth == watch->depth) {
        if (state != watch->state) watch->has_progressed = 1;
        // Nothing outside a sealed loop can change its course, so a state that comes back will do so for ever.
        else if (sites[site].flags & SITE_SEALED) return stop(PROBLEM_ENDLESS, site);
        // Keeping the state of turns 2, 4, 8 and so on finds a cycle of any length.
        if (watch->turns++, !(watch->turns & (watch->turns - 1))) watch->state = state;
    }
}

// Any other loop may be waiting for another thread. It is endless only if they all stand still.
static void end_watch(void) {
    Thread *stuck = 0;
    int has_progressed = 0;
    for (i64 number = block_size - 1; number >= 0; number--) {
        const Watch *watch = &watches[number];
        has_progressed |= watch->has_progressed || (watch->site >= 0 && watch->turns < SURE_TURNS);
        if (watch->site >= 0) stuck = &threads[number];
    }
    if (is_anybody_ahead()) first_pass = passes;
    int has_seen_all = rounds == first_round || passes > first_pass + SURE_TURNS;
    if (!has_seen_all && !has_progressed) return (void)(watch_end += PORTION / (other_blocks + 1));
    is_watching = 0, watch_start = 2 * launch->steps - block_start;
    if (has_progressed || !stuck) return (void)(stuck_turns = 0);
    // It may be waiting for another block, so each of those is watched in its turn, twice over.
    if (last_global_poll > first_round && stuck_turns++ < 2 * other_blocks) return (void)(is_stuck = 1, watch_start = launch->steps);
    Thread *running = current;
    current = stuck, stop(PROBLEM_ENDLESS, watches[stuck->number].site);
    current = running, kill_thread(ABORT_STOPPED);
}

// Called from a loop or a call that has run out of fuel. Returns whether the thread must give up.
i64 pf_refuel(i64 site, u64 state) {
    refill(0);
    if (should_stop()) kill_thread(ABORT_STOPPED);
    if (current->status & DEAD) return 1;
    if (launch->steps > STEPS_IN_STEP && !launch->fault_count) pf_in_step = 0;
    if (launch->steps > launch->launch_steps) return stop(PROBLEM_TOO_LONG, site), 1;
    if (!is_watching && launch->steps >= watch_start) begin_watch();
    if (!is_watching) return refill(watch_start - launch->steps < PORTION ? watch_start - launch->steps : PORTION), 0;
    watch_turn(site, state);
    if (launch->steps >= watch_end && !should_stop()) end_watch();
    return current->status & DEAD;
}

// Brackets a call of a device function. Returns the stack's height for pf_leave, or -1 to give up.
i64 pf_enter(i64 site, i64 cost) {
    if ((pf_fuel -= cost) < 0 && pf_refuel(site, 0)) return -1;
    if (current->depth == MAX_CALL_DEPTH) {
        report_here(PROBLEM_STACK_OVERFLOW, site);
        kill_thread(ABORT_ILLEGAL_ADDRESS);
        return -1;
    }
    current->depth++;
    return current->stack_top;
}

void pf_leave(i64 height) {
    current->depth--, current->stack_top = height;
    if (UNLIKELY(is_watching) && watches[current->number].depth > current->depth && watches[current->number].site >= 0)
        watches[current->number] = (Watch){.site = -1, .depth = MAX_CALL_DEPTH + 1, .has_progressed = 1};
}

i64 pf_clock(void) { return launch->steps + portion - (pf_fuel -= 8); }
