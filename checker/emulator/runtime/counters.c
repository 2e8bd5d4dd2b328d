// Counts memory requests as a warp makes them, and samples accesses for pictures. Both are optional.
//
// Lanes do not run in step here, so the k-th visit of each lane to a site is taken to be one request.
#include "counters.h"

typedef struct {
    i64 address[WARP];
    u32 lanes, shared_lanes, size;
} Request;

typedef struct {
    Request *requests;
    u32 capacity, count, visits[WARP];
} Pending;

enum { SECTOR_BYTES = 32, BANKS = 32, MAX_PENDING = 1 << 16 };
static Pending *pending;
static u32 pending_sites[MAX_SITES], pending_count;
u64 sampler;

static int distinct(i64 *values, int count) {
    int kept = 0;
    for (int i = 0; i < count; i++) {
        int seen = kept - 1;
        while (seen >= 0 && values[seen] != values[i]) seen--;
        if (seen < 0) values[kept++] = values[i];
    }
    return kept;
}

static int units_of(const Request *request, u32 lanes, i64 unit, i64 *units) {
    int count = 0;
    for (; lanes; lanes &= lanes - 1) units[count++] = request->address[__builtin_ctz(lanes)] / unit;
    return distinct(units, count);
}

// Wide accesses are served half or a quarter of a warp at a time, and only conflict within that part.
static i64 bank_conflicts(const Request *request) {
    i64 unit = request->size < 4 ? 4 : request->size, units[WARP], conflicts = 0;
    int part = BANKS * 4 / unit;
    for (int first = 0; first < WARP; first += part) {
        u32 lanes = request->shared_lanes & (u32)(((1ull << part) - 1) << first);
        int per_bank[BANKS] = {0}, worst = 1;
        for (int i = units_of(request, lanes, unit, units) - 1; i >= 0; i--)
            if (++per_bank[units[i] % part] > worst) worst++;
        conflicts += worst - 1;
    }
    return conflicts;
}

void count_requests(void) {
    i64 units[WARP];
    while (pending_count) {
        u32 number = pending_sites[--pending_count];
        Pending *waiting = &pending[number];
        for (Request *request = waiting->requests; request < waiting->requests + waiting->count; request++) {
            sites[number].requests += request->lanes != 0;
            sites[number].sectors += units_of(request, request->lanes, SECTOR_BYTES, units);
            sites[number].shared_requests += request->shared_lanes != 0;
            if (request->shared_lanes) sites[number].bank_conflicts += bank_conflicts(request);
        }
        waiting->count = 0;
        __builtin_memset(waiting->visits, 0, sizeof waiting->visits);
    }
}

static void join_request(i64 site, i64 address, i64 size, int is_shared) {
    if (!pending && !(pending = zeroed(MAX_SITES, sizeof(Pending)))) return;
    Pending *waiting = &pending[site];
    u32 lane = current->number % WARP;
    if (waiting->visits[lane] == MAX_PENDING) count_requests();
    if (waiting->visits[lane] == waiting->count) {
        if (waiting->count == waiting->capacity) {
            Request *grown = realloc(waiting->requests, (2 * waiting->capacity + 4) * sizeof(Request));
            if (!grown) return (void)(launch->out_of_memory = launch->interrupted = 1);
            waiting->requests = grown;
            waiting->capacity = 2 * waiting->capacity + 4;
        }
        if (!waiting->count) pending_sites[pending_count++] = site;
        Request *request = &waiting->requests[waiting->count++];
        request->lanes = request->shared_lanes = 0;
        request->size = size;
    }
    Request *request = &waiting->requests[waiting->visits[lane]++];
    request->address[lane] = address;
    *(is_shared ? &request->shared_lanes : &request->lanes) |= 1u << lane;
}

// A fixed pseudo-random sequence: taking every n-th access would line up with the kernel's own pattern.
static u64 next_sample(void) {
    sampler = sampler * 6364136223846793005ull + 1442695040888963407ull;
    return sampler >> 33;
}

void sample_access(Buffer *buffer, i64 offset, i64 size, i64 site) {
    Access *accesses = launch->accesses;
    if (buffer->is_literal || next_sample() & (launch->access_stride - 1)) return;
    accesses[launch->access_count++] = (Access){thread_in_grid(), site, buffer - launch->buffers, offset, size};
    if (launch->access_count < SAMPLED_ACCESSES) return;
    launch->access_stride *= 2;
    launch->access_count = 0;
    for (i64 i = 0; i < SAMPLED_ACCESSES; i++)
        if (next_sample() & 1) accesses[launch->access_count++] = accesses[i];
}

NOINLINE void count_access(Buffer *buffer, i64 offset, i64 size, i64 site) {
    if (sites[site].flags & SITE_UNCOUNTED) return;
    sample_access(buffer, offset, size, site);
    if (buffer->space == SPACE_CONSTANT) return;
    // A struct moves in pieces as wide as its alignment.
    i64 piece = sites[site].align;
    for (i64 done = 0; done < size; done += piece)
        join_request(site, (i64)buffer->data + offset + done, piece, buffer->space == SPACE_SHARED);
}
