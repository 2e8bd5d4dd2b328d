// The program's heap, and the locals that it could overrun. They lie apart from Python's memory, with their records
// apart from them, so that the program can damage neither.
#include "support.h"

// A region for the locals, then two for each size of slot: the slots, and their records. The upper half of a region
// of locals or slots is the shadow of its lower half, and runs a little way into the next region.
enum { REGION_BITS = 35, SMALLEST = 6, REGIONS = 1 + 2 * (REGION_BITS - SMALLEST), CHUNK = FRESH_BYTES };
// A freed slot or a dead local is kept from reuse for a while, so that a stale pointer still names it.
enum { RESTING_BYTES = 1 << 18, RESTING_SLOTS = 4, DEAD_LOCAL_BYTES = 1 << 20, CAREFUL_RETURNS = 1 << 16 };
enum { ZONE_BITS = 26, ZONE_BYTES = 1 << ZONE_BITS, LOCAL_BYTES = ZONE_BYTES / 2, ZONES = (SHADOW_OFFSET >> ZONE_BITS) - 1 };

// One thread's locals, in the order of their addresses.
struct Zone {
    Block *records, *last_live;
    u64 start, top, count, live_bytes, returns;
    bool is_taken;
};
static struct { u64 count, resting; Block *oldest, *newest; } sizes[REGION_BITS];
static Zone zones[ZONES];
static u64 memory;

#ifdef _WIN32
__declspec(dllimport) void *VirtualAlloc(void *, size_t, unsigned long, unsigned long);
__declspec(dllimport) int VirtualFree(void *, size_t, unsigned long);
static u64 reserve(u64 size) { return (u64)VirtualAlloc(0, size, 0x2000, 1); }
static bool commit(u64 start, u64 size) { return VirtualAlloc((void *)start, size, 0x1000, 4); }
static void decommit(u64 start, u64 size) { VirtualFree((void *)start, size, 0x4000); }
#else
#include <sys/mman.h>
static u64 map(u64 start, u64 size, int flags) {
    void *placed = mmap((void *)start, size, PROT_NONE, MAP_PRIVATE | MAP_ANON | MAP_NORESERVE | flags, -1, 0);
    return placed == MAP_FAILED ? 0 : (u64)placed;
}
static u64 reserve(u64 size) { return map(0, size, 0); }
static bool commit(u64 start, u64 size) { return !mprotect((void *)start, size, PROT_READ | PROT_WRITE); }
static void decommit(u64 start, u64 size) { map(start, size, MAP_FIXED); }
#endif

Span *pf_memory(void) {
    static Span whole = {0, (u64)REGIONS << REGION_BITS};
    memory = whole.start = whole.start ? whole.start : reserve(whole.length);
    return &whole;
}

static u64 aligned(u64 address, u64 alignment) { return (address + alignment - 1) & -alignment; }
static u64 slots_of(int bits) { return memory + ((u64)(1 + 2 * (bits - SMALLEST)) << REGION_BITS); }
static Block *records_of(int bits) { return (Block *)(slots_of(bits) + (1ull << REGION_BITS) + CHUNK); }
static int bits_at(u64 address) { return SMALLEST + (((address - memory) >> REGION_BITS) - 1) / 2; }
bool is_in_our_memory(u64 address) { return memory && address - memory < (u64)REGIONS << REGION_BITS; }

static Block *nearest(Block *blocks, u64 count, u64 address) {
    u64 low = 0;
    while (count > low + 1) {
        u64 middle = (low + count) / 2;
        if (blocks[middle].address > address + GAP_BYTES / 2) count = middle;
        else low = middle;
    }
    return count && address + GAP_BYTES / 2 - blocks[low].address < blocks[low].size + GAP_BYTES ? blocks + low : NULL;
}

Block *heap_block_at(u64 address) {
    u64 region = ((address - memory) >> REGION_BITS) - 1, bits = SMALLEST + region / 2;
    if (region >= REGIONS - 1) return NULL;
    u64 slot = (address - slots_of(bits)) >> bits;
    return slot < sizes[bits].count ? records_of(bits) + slot : NULL;
}

Block *pf_find(u64 address) {
    if (!is_in_our_memory(address)) {
        // What lies before a static may be a library's, with no gap between them.
        Block *block = nearest(process->statics, process->static_count, address);
        return block && address >= block->address ? block : NULL;
    }
    if (address - memory < 1ull << REGION_BITS) {
        Zone *zone = zones + ((address - memory) >> ZONE_BITS);
        Block *last = zone->last_live;
        return last && address - last->address < last->size ? last : nearest(zone->records, zone->count, address);
    }
    return heap_block_at(address);
}

Block *pf_next_allocated(Block *after) {
    for (int bits = after ? bits_at(after->address) : SMALLEST; bits < REGION_BITS; bits++, after = NULL)
        for (Block *block = after ? after + 1 : records_of(bits); block < records_of(bits) + sizes[bits].count; block++)
            if (!block->is_gone) return block;
    return NULL;
}

// Makes room for item `index` of a row that grows by one at a time.
static bool grow(u64 start, u64 index, u64 size) {
    u64 usable = aligned(index * size, CHUNK), needed = aligned((index + 1) * size, CHUNK);
    return needed == usable || commit(start + usable, needed - usable);
}

static bool commit_with_shadow(u64 start, u64 size) { return commit(start, size) && commit(start + SHADOW_OFFSET, size); }

static Block *take_slot(int bits) {
    typeof(*sizes) *size = sizes + bits;
    if (size->resting > RESTING_SLOTS && size->resting << bits > RESTING_BYTES) {
        Block *block = size->oldest;
        size->oldest = block->next, size->resting--;
        return 1ull << bits < CHUNK || commit_with_shadow(slots_of(bits) + ((u64)(block - records_of(bits)) << bits), 1ull << bits) ? block : NULL;
    }
    bool fits = size->count < 1ull << (REGION_BITS - 1 - bits) && grow(slots_of(bits), size->count, 1ull << bits) &&
                grow(slots_of(bits) + SHADOW_OFFSET, size->count, 1ull << bits) &&
                grow((u64)records_of(bits), size->count, sizeof(Block));
    return fits ? records_of(bits) + size->count++ : NULL;
}

// Its bytes are zeros if it is large, and otherwise whatever was there.
Block *allocate(u64 size, u64 alignment, int kind) {
    alignment = alignment > 16 ? alignment : 16;
    if ((size | alignment) >> (REGION_BITS - 2) || !(memory || pf_memory()->start)) return NULL;
    // The nodes of a list or a tree get smaller gaps, or they would fall out of the processor's cache.
    u64 gap = size <= GAP_BYTES ? GAP_BYTES / 2 : GAP_BYTES;
    int bits = 64 - __builtin_clzll((size + alignment + 2 * gap - 17) | 1 << (SMALLEST - 1));
    lock();
    Block *block = take_slot(bits);
    if (block) {
        u64 slot = slots_of(bits) + ((u64)(block - records_of(bits)) << bits);
        *block = (Block){.address = aligned(slot + gap, alignment), .size = size, .site = pf_enter()->site, .kind = kind};
    }
    unlock();
    return block;
}

void retire(Block *block) {
    int bits = bits_at(block->address);
    if (block->is_remembered) pf_forget_spans();
    u64 slot = slots_of(bits) + ((u64)(block - records_of(bits)) << bits);
    if (1ull << bits >= CHUNK) decommit(slot, 1ull << bits), decommit(slot + SHADOW_OFFSET, 1ull << bits);
    lock();
    block->is_gone = true, block->freed_site = pf_enter()->site;
    if (sizes[bits].resting++) sizes[bits].newest->next = block;
    else sizes[bits].oldest = block;
    sizes[bits].newest = block;
    unlock();
}

static Zone *take_zone(void) {
    lock();
    Zone *zone = zones;
    while (zone->is_taken && zone < zones + ZONES - 1) zone++;
    zone->is_taken = true;
    unlock();
    if (!zone->start) {
        zone->start = zone->top = memory + ((u64)(zone - zones) << ZONE_BITS);
        zone->records = (Block *)(zone->start + LOCAL_BYTES);
        commit_with_shadow(zone->start, ZONE_BYTES);
    }
    return zone;
}

Block *pf_mark(Thread *thread) { return thread->zone ? thread->zone->last_live : NULL; }

void *pf_local(Thread *thread, u64 size, u64 alignment, int site) {
    Zone *zone = thread->zone ? thread->zone : (thread->zone = take_zone());
    Block *block = zone->records + zone->count;
    u64 address = aligned(zone->top + GAP_BYTES, alignment > 16 ? alignment : 16);
    *block = (Block){.address = address, .size = size, .next = zone->last_live, .shadow_offset = SHADOW_OFFSET,
                     .site = site, .origin = site, .kind = KIND_LOCAL};
    if (size > STACK_BYTES || zone->live_bytes + size > STACK_BYTES || address + size > zone->start + LOCAL_BYTES - CHUNK) {
        bool recurs = false;
        for (Block *other = zone->last_live; other; other = other->next) recurs |= other->site == site;
        ask(REQUEST_DIE, site, recurs ? DEATH_RECURSION : DEATH_LOCALS, (u64)block);
        die(SIGSEGV);
    }
    zone->count++, zone->last_live = block, zone->live_bytes += size, zone->top = address + (size ? size : 1);
    // A fixed size needs no call, and what it covers beyond the variable is a gap.
    void *start = (void *)address, *shadow = (void *)(address + SHADOW_OFFSET);
    if (size <= GAP_BYTES) return memset(shadow, 0, GAP_BYTES), memset(start, POISON, GAP_BYTES);
    return memset(shadow, 0, size), memset(start, POISON, size);
}

// Ends the locals made since `mark`, those of functions that an exception went through included.
void pf_leave(Thread *thread, Block *mark) {
    Zone *zone = thread->zone;
    if (!zone) return;
    // A function that is called very often would spend its time here, so it gets its old addresses back.
    bool is_careful = zone->returns++ < CAREFUL_RETURNS, is_remembered = false;
    for (; zone->last_live && zone->last_live != mark; zone->last_live = zone->last_live->next) {
        zone->last_live->is_gone = true, zone->live_bytes -= zone->last_live->size;
        is_remembered |= zone->last_live->is_remembered;
    }
    if (is_careful && is_remembered) pf_forget_spans();
    if (!is_careful || zone->top - zone->start - zone->live_bytes > DEAD_LOCAL_BYTES)
        zone->count = mark ? mark + 1 - zone->records : 0, zone->top = mark ? mark->address + mark->size + 1 : zone->start;
    if (!mark && !thread->stack_floor) thread->zone = NULL, __atomic_store_n(&zone->is_taken, false, __ATOMIC_RELEASE);
}
