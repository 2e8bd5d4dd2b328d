// Counts instructions and memory requests as a warp makes them, in every block or in a sample of them.
//
// Lanes do not run in step here. So each leaves a trace (see compiler/visit_counting.py), and when its block's turn ends
// the traces are merged as a GPU would run them: the lanes that are earliest in the source go next, together. Only a
// thread's first visits to each point are traced. The rest are counted, and taken to be like those.
#include "counters.h"
#include "address.h"
#include "requests.h"

typedef struct {
    i64 address;  // or, at the start of a stretch, whether the later visits go untraced
    u32 order, size;
} Record;

typedef struct {
    Record *records;
    i64 count, capacity;
} Trace;

typedef enum { UNSEEN, OPEN, CLOSING, CLOSED } Phase;

// What is known of one point in the block and the warp that are being merged.
typedef struct {
    Counts seen;
    Phase phase;
    int is_in_block;
    double scale, lanes, most_visits, critical_issues, critical_misses;
} Progress;

enum { POINT_BITS = 22, MOST_PIECES = 1 << 12 };
u32 (*pf_visits)[VISITS_PITCH];
u32 pf_most_traced;
static Trace traces[MAX_THREADS];
static Progress *progress;
static i64 *in_warp, *in_block, warp_points, block_points;
static Lanes *ordinary_start, *ordinary_resume;
static double weight;  // how many blocks the running one stands for

NOINLINE void pf_trace_visit(i64 point, i64 address, i64 size) {
    Trace *trace = &traces[current->number];
    if (trace->count == trace->capacity && !grow(&trace->records, &trace->capacity, sizeof(Record), 1LL << 32))
        return (void)(launch->out_of_memory = launch->interrupted = 1);
    // A lane that is in a call goes before those that are not.
    trace->records[trace->count++] = (Record){address, (u32)(2 * MAX_CALL_DEPTH - current->depth) << POINT_BITS | point, size};
}

// Block 0 often has work of its own. Of each run of the others, one is picked at random.
static double weight_of(i64 block) {
    i64 others = launch->grid_x * launch->grid_y * launch->grid_z - 1, stride = launch->block_stride;
    if (!block || stride == 1) return 1;
    i64 first = (block - 1) / stride * stride, size = others - first < stride ? others - first : stride;
    return block - 1 == first + (i64)((first + 1) * 0x9E3779B97F4A7C15ull >> 33) % size ? size : 0;
}

static void open_point(i64 point, i64 first, int count) {
    Progress *here = &progress[point];
    const u32 *visits = pf_visits[launch->points[point].owner] + first;
    double most = 0;
    for (int lane = 0; lane < count; lane++) most = most > visits[lane] ? most : visits[lane];
    here->seen = (Counts){0}, here->phase = OPEN, here->scale = most > pf_most_traced ? most / pf_most_traced : 1;
    in_warp[warp_points++] = point;
    if (!here->is_in_block) here->is_in_block = 1, in_block[block_points++] = point;
}

// Once one lane's trace of a loop has ended, the others' no longer show who runs with whom.
static void close_loop(const Point *point) {
    for (i64 inner = point->loop_start; inner < point->loop_end; inner++)
        if (progress[inner].phase == OPEN) progress[inner].phase = CLOSING;
}

static void issue(i64 number, u32 lanes, Record *const *records, int count) {
    const Point *point = &launch->points[number];
    Progress *here = &progress[number], *owner = &progress[point->owner];
    if (here == owner && here->phase == CLOSING) here->phase = CLOSED;
    if (owner->phase == CLOSED) return;
    here->seen.issues++, here->seen.lanes += __builtin_popcount(lanes), here->seen.present += count;
    i64 addresses[WARP], size = 0, is_last = 0;
    FOR_LANES(lane, lanes) is_last |= addresses[lane] = records[lane]->address, extend(&size, records[lane]->size);
    if (here == owner && is_last) here->phase = CLOSING, close_loop(point);
    // A struct moves in pieces as wide as its alignment.
    for (i64 done = 0; here != owner && done < size && done < MOST_PIECES * point->align; done += point->align)
        count_request(number, &here->seen, addresses, lanes, done, weight, here->scale);
}

static void merge(i64 first, int count) {
    Record *next[WARP], *end[WARP];
    for (int lane = 0; lane < count; lane++) {
        Trace *trace = &traces[first + lane];
        next[lane] = trace->records, end[lane] = trace->records + trace->count;
        launch->traced += trace->count, trace->count = 0;
    }
    for (;;) {
        u32 earliest = ~0u, lanes = 0;
        for (int lane = 0; lane < count; lane++) {
            if (next[lane] == end[lane] || next[lane]->order > earliest) continue;
            lanes = (next[lane]->order == earliest ? lanes : 0) | 1u << lane, earliest = next[lane]->order;
        }
        if (!lanes) return;
        i64 point = earliest & ((1 << POINT_BITS) - 1);
        if (progress[point].phase == UNSEEN) open_point(point, first, count);
        issue(point, lanes, next, count);
        FOR_LANES(lane, lanes) next[lane]++;
    }
}

// Scales what was traced to all the warp's visits, and returns roughly how long the warp takes.
static double add_warp(i64 first, int count) {
    double duration = 0;
    for (i64 *point = in_warp; point < in_warp + warp_points; point++) {
        Progress *here = &progress[*point];
        const u32 *visits = pf_visits[launch->points[*point].owner] + first;
        double lanes = 0, most = 0, *seen = (double *)&here->seen, *total = (double *)&launch->counts[*point];
        for (int lane = 0; lane < count; lane++) lanes += visits[lane], most = most > visits[lane] ? most : visits[lane];
        if (!here->seen.issues) continue;
        double scale = lanes / here->seen.lanes;
        if (scale * here->seen.issues < most) scale = most / here->seen.issues;
        for (double *field = seen; field < &here->seen.packed; field++) *field *= scale;
        here->seen.lanes = lanes;
        for (i64 field = 0; seen + field < &here->seen.packed; field++) total[field] += weight * seen[field];
        here->lanes += lanes, here->most_visits = here->most_visits > most ? here->most_visits : most;
        duration += here->seen.issues * launch->points[*point].cycles + here->seen.missed_requests * launch->points[*point].miss_cycles;
    }
    return duration;
}

static void add_block(void) {
    double longest = -1;
    for (i64 first = 0; first < block_size; first += WARP) {
        merge(first, lanes_from(first));
        double duration = add_warp(first, lanes_from(first));
        for (i64 at = 0; at < block_points; at++) {
            Progress *here = &progress[in_block[at]];
            if (duration > longest) {
                here->critical_issues = here->phase ? here->seen.issues : 0;
                here->critical_misses = here->phase ? here->seen.missed_requests : 0;
            }
            here->phase = UNSEEN;
        }
        longest = duration > longest ? duration : longest, warp_points = 0;
    }
    launch->block_cycles += weight * longest, extend(&launch->most_block_cycles, longest);
    while (block_points) {
        i64 point = in_block[--block_points];
        Progress *here = &progress[point];
        Counts *total = &launch->counts[point];
        double packed = (i64)(here->lanes + WARP - 1) / WARP;
        total->packed += weight * (packed > here->most_visits ? packed : here->most_visits);
        total->critical_issues += weight * here->critical_issues, total->critical_misses += weight * here->critical_misses;
        *here = (Progress){0};
        if (launch->points[point].owner == point) __builtin_memset(pf_visits[point], 0, block_size * sizeof(u32));
    }
}

void begin_counting(void) {
    if (!launch->points) return;
    ordinary_start = launch->start, ordinary_resume = launch->resume, pf_most_traced = launch->most_traced;
    pf_visits = zeroed(launch->point_count, sizeof *pf_visits), progress = zeroed(launch->point_count, sizeof *progress);
    in_warp = zeroed(launch->point_count, sizeof(i64)), in_block = zeroed(launch->point_count, sizeof(i64));
}

void begin_counted_turn(void) {
    if (launch->points && (weight = weight_of(block_number)))
        launch->start = launch->counted_start, launch->resume = launch->counted_resume;
}

void end_counted_turn(void) {
    if (!launch->points || !weight) return;
    launch->start = ordinary_start, launch->resume = ordinary_resume;
    begin_block_requests(), add_block();
}

void end_counting(void) {
    if (!launch->points) return;
    end_requests();
    free(pf_visits), free(progress), free(in_warp), free(in_block);
    for (i64 thread = 0; thread < block_size; thread++) free(traces[thread].records), traces[thread] = (Trace){0};
}
