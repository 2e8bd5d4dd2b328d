// Interleaves a warp's lanes, and completes their shuffles, votes and `__syncwarp`s.
#include "warps.h"
#include "endless.h"
#include "faults.h"
#include "polls.h"
#include "sections.h"

enum { ROUNDS_PER_TURN = 1 << 14, FAIR_ROUND = 64 };

// A tainted value has been stored at `site`. See compiler/missing_lanes.py.
void pf_missing_lane(i64 taint, i64 site) {
    i64 origin = (taint - 1) / WARP;
    if (launch->abort) return;
    if (sites[origin].action == ACTION_READ) return (void)report_here(PROBLEM_UNSET_VARIABLE, origin);
    Fault *fault = report(PROBLEM_MISSING_LANE, origin, -1, -1, 0, 0, site);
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

// Of all the warp calls, only `__syncwarp` orders memory.
static void finish_warp_call(Thread *lanes, int count, u32 group, u32 alive) {
    const Thread *first = &lanes[__builtin_ctz(group)];
    u32 ballot = 0;
    if (first->operation == SYNC_WARP) pass_warp_barrier(lanes, count, group | (first->mask & ~alive), group);
    else block_order.last_shuffle = clock_now;
    if (UNLIKELY(block_order.locks_held) && first->operation == SYNC_WARP) share_sections(lanes->number, count);
    FOR_LANES(lane, first->operation == SYNC_ACTIVE || launch->abort ? 0 : group & ~first->mask)
        current = &lanes[lane], report_here(PROBLEM_OUTSIDE_MASK, current->site);
    FOR_LANES(lane, group) ballot |= (u32)(lanes[lane].value != 0) << lane;
    FOR_LANES(lane, group) {
        i64 source;
        Thread *thread = &lanes[lane];
        thread->status = READY;
        switch (thread->operation) {
        case SYNC_WARP: break;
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

// Completes the warp calls whose lanes have all arrived. With `is_last_call`, nobody else is coming.
static int finish_warp_calls(Thread *lanes, int count, int is_last_call) {
    u32 alive = 0, seen = 0;
    int finished = 0;
    pf_fuel -= 2 * WARP;
    for (int lane = 0; lane < count; lane++) alive |= (u32)(status_of(lanes + lane) && lanes[lane].status < DEAD) << lane;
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
            if (!is_last_call) continue;
            current = thread;
            if (!launch->abort) report_here(PROBLEM_SPLIT_WARP, thread->site);
        }
        finish_warp_call(lanes, count, group, alive);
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

static int is_stalled(const Thread *lanes, int count) {
    int spinning = 0;
    for (const Thread *lane = lanes; lane < lanes + count; lane++) {
        if (lane->status != READY) continue;
        if (lane->last_spin <= rounds - FAIR_ROUND) return 0;
        spinning++;
    }
    return spinning && last_signal <= rounds - FAIR_ROUND;
}

// Runs the lanes that are earliest in the source, which brings a diverged warp back together as a GPU does. Now and
// then, and whenever a lane spins, every lane runs, so that one holding a lock gets to release it.
NOINLINE Progress run_warp(Thread *lanes, int count) {
    Survey next = survey(lanes, count);
    for (int round = 1; round <= (is_watching || is_stuck ? FAIR_ROUND : ROUNDS_PER_TURN) && !should_stop(); round++) {
        int is_fair = round % FAIR_ROUND == 0 || last_spin == rounds;
        pf_fuel -= WARP, rounds++;
        i64 earliest = next.earliest;
        if (next.waiting && (earliest == MAX_SITES || is_fair) && finish_warp_calls(lanes, count, 0)) {
            next = survey(lanes, count);
            continue;
        }
        if (earliest == MAX_SITES && !(next.waiting && finish_warp_calls(lanes, count, 1))) return SETTLED;
        for (int lane = 0, first = 0; lane <= count; lane++) {
            if (lane < count && lanes[lane].status == READY && (lanes[lane].site == earliest || is_fair)) continue;
            if (lane > first) pf_fuel -= (lane - first) * SWITCH_COST, launch->resume(lanes + first, lane - first);
            first = lane + 1;
        }
        next = survey(lanes, count);
        if (round >= FAIR_ROUND && last_spin == rounds && is_stalled(lanes, count)) return STALLED;
    }
    return RUNNING;
}
