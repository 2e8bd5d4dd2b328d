// Checks the host's accesses. A stray one is reported and then does nothing, so the program can go on.
#include "support.h"

// So far from its block, a real access would have met an unmapped page.
enum { FATAL_DISTANCE = 1 << 20, UNKNOWN_SPAN = 1 << 16, MOST_SPANS = 1 << 14 };

// Each site's span: accesses that start there need no check. Rewritten code knows this record.
typedef struct { u64 start, length; int64_t shadow_offset; } SiteSpan;
static SiteSpan *remembered[MOST_SPANS];
static u64 remembered_count;
// Python's latest answers about memory that the device shares, for reads and for writes.
static Span reachable[2][RECENT];
static bool has_answers;
// The variables that pointers have lately led to. A heap block needs no such note, as its address tells its record.
static Block *variables[RECENT];
static struct { Block *block; int site; } reported[RECENT];
static _Thread_local _Alignas(64) char scratch[2][SCRATCH_BYTES];

void pf_forget_spans(void) {
    lock();
    while (remembered_count) remembered[--remembered_count]->length = 0;
    if (has_answers) memset(reachable, 0, sizeof reachable), has_answers = false;
    unlock();
}

static bool holds(Span span, u64 address, u64 size) {
    return address - span.start <= span.length && size <= span.length - (address - span.start);
}
static Span span_of(Block *block) { return (Span){block->address, block->size}; }

static int site_of(Access *access) { return access->site ? access->site : pf_enter()->site; }

static Span ask_python(Access *access) {
    Span *known = &reachable[access->action != ACTION_READ][(access->origin / WINDOW_BYTES) % RECENT], answer = *known;
    if (holds(answer, access->address, access->size)) return answer;
    if (ask(REQUEST_REACH, site_of(access), (u64)access, (u64)&answer) == STOP) die(SIGSEGV);
    has_answers = true;
    return *known = answer;
}

bool is_shared(Block *block) {
    for (Span *shared = process->shared; shared < (Span *)process->shared + process->shared_count; shared++)
        if (shared->start < block->address + block->size && block->address < shared->start + shared->length) return true;
    return false;
}

static void report(Access *access, Block *block) {
    int site = site_of(access);
    typeof(*reported) *last = reported + site % RECENT;
    if (last->block != block || last->site != site) ask(REQUEST_STRAY, site, (u64)access, (u64)block);
    last->block = block, last->site = site;
}

// Memory that is not the program's to overrun: the C library's, or the compiler's temporaries.
static Span elsewhere(Access *access) {
    if (!is_mappable(access->address)) ask(REQUEST_FAULT, site_of(access), (u64)access, 0), die(SIGSEGV);
    Block *statics = process->statics;
    Span around = {access->address & -UNKNOWN_SPAN, UNKNOWN_SPAN + access->size};
    bool is_beside_ours = process->static_count && around.start + around.length > statics->address &&
                          around.start < statics[process->static_count - 1].address + statics[process->static_count - 1].size + GAP_BYTES;
    // If it faults after all, the fault is this site's.
    pf_enter()->site = site_of(access);
    return is_beside_ours || is_in_our_memory(access->address) ? (Span){access->address, access->size} : around;
}

// The span around the access in which this site may work. It holds the whole access unless that strays.
static Span examine(Access *access) {
    // Nothing that could be overrun is left on the stack.
    if (holds(first_stack, access->address, access->size) && holds(first_stack, access->origin, 0)) return first_stack;
    if (is_devices(access->address) || is_devices(access->origin)) return ask_python(access);
    Block *block = pf_find(access->address), *origin = access->origin == access->address ? block : pf_find(access->origin);
    if (origin && holds(span_of(origin), access->origin, 0)) block = origin;
    if (!block) return elsewhere(access);
    Span span = span_of(block);
    if (block->is_gone || !holds(span, access->address, access->size)) {
        report(access, block);
        if (access->address + FATAL_DISTANCE - span.start > span.length + 2 * FATAL_DISTANCE) die(SIGSEGV);
        return block->is_gone ? (Span){0, 0} : span;
    }
    if (block->kind == KIND_SYMBOL) report(access, block);
    if (block->kind == KIND_LITERAL) pf_enter()->site = site_of(access);
    if (block->kind == KIND_LOCAL || block->kind == KIND_STATIC) variables[access->origin / 16 % RECENT] = block;
    block->is_remembered = true;
    if (!is_shared(block)) return span;
    Span safe = ask_python(access);
    u64 start = safe.start > span.start ? safe.start : span.start, end = safe.start + safe.length;
    return (Span){start, (end < span.start + span.length ? end : span.start + span.length) - start};
}

// Another thread may be between its reads of the span and of the offset, and must not write to a stray shadow.
static bool may_move(SiteSpan *known, int64_t shadow_offset) {
    return !process->has_threads || !known->start || known->shadow_offset == shadow_offset;
}

__attribute__((noinline)) static void *check_fully(SiteSpan *known, u64 address, u64 origin, u64 size, int action, int site) {
    Span span = examine(&(Access){address, origin ? origin : address, size, action, site});
    // One that only hangs over into the gap still does its work on the part inside.
    bool hangs_over = holds(span, address, 1) && holds((Span){span.start, span.length + GAP_BYTES / 2}, address, size) && !is_devices(address);
    if (action == ACTION_WRITE) pf_mark_set(address, size);
    if (!holds(span, address, size)) return size <= SCRATCH_BYTES && !hangs_over ? scratch[action != ACTION_READ] : (void *)address;
    int64_t shadow_offset = action == ACTION_WRITE ? shadow_offset_at(address) : 0;
    lock();
    if (may_move(known, shadow_offset) && (known->length || remembered_count < MOST_SPANS)) {
        if (!known->length) remembered[remembered_count++] = known;
        known->shadow_offset = shadow_offset, known->start = span.start;
        __atomic_store_n(&known->length, span.length - size + 1, __ATOMIC_RELEASE);
    }
    unlock();
    return (void *)address;
}

__attribute__((noinline)) static void *marked_set(u64 address, u64 size, int64_t shadow_offset) {
    void *shadow = (void *)(address + shadow_offset);
    // A fixed size needs no call.
    size == 4 ? memset(shadow, SET, 4) : size == 8 ? memset(shadow, SET, 8) : memset(shadow, SET, size);
    return (void *)address;
}

// A site that walks a list, or serves several arrays, meets another block each time.
__attribute__((noinline)) static void *check_elsewhere(SiteSpan *known, u64 address, u64 origin, u64 size, int action, int site) {
    Block *block = known->length && !process->shared_count ? heap_block_at(origin) ?: variables[origin / 16 % RECENT] : NULL;
    int64_t shadow_offset = block && action == ACTION_WRITE ? block->shadow_offset : 0;
    if (!block || block->is_gone || !holds(span_of(block), address, size) || origin - block->address > block->size ||
        !may_move(known, shadow_offset))
        return check_fully(known, address, origin, size, action, site);
    block->is_remembered = true, *known = (SiteSpan){block->address, block->size - size + 1, shadow_offset};
    return shadow_offset ? marked_set(address, size, shadow_offset) : (void *)address;
}

// A write counts as having set its bytes.
void *pf_check(SiteSpan *known, u64 address, u64 origin, u64 size, int action, int site) {
    if (address - known->start >= known->length) return check_elsewhere(known, address, origin, size, action, site);
    return known->shadow_offset ? marked_set(address, size, known->shadow_offset) : (void *)address;
}

// An access that also leaves the block of its `array` is left to pf_check, which has more to say.
void pf_bad_index(u64 address, u64 array, int64_t index, u64 length, int is_vector, int site) {
    static int last_site;
    if (site == last_site || !room_at(array) || address + room_at(address) != array + room_at(array) || !room_at(address)) return;
    last_site = site;
    ask(is_vector ? REQUEST_BAD_VECTOR_INDEX : REQUEST_BAD_INDEX, site, index, length);
}

u64 room_at(u64 address) {
    int window = window_of(address);
    Block *block = window ? (Block *)process->mapped + window : pf_find(address);
    if (!block) return INT32_MAX;
    return !block->is_gone && holds(span_of(block), address, 0) ? block->address + block->size - address : 0;
}

u64 pf_check_range(u64 address, u64 count, u64 item_size, int action) {
    u64 size;
    if (__builtin_mul_overflow(count, item_size, &size)) size = -1;
    if (!size) return count;
    Span span = examine(&(Access){address, address, size, action, 0});
    if (holds(span, address, size)) return count;
    return holds(span, address, 0) ? (span.start + span.length - address) / item_size : 0;
}
