// Follows which bytes of the program's memory were never given a value.
//
// Such a byte holds POISON, and has a zero in its block's shadow. So a load needs to look at the shadow only when it
// gets POISON, and what a library stores without our knowing counts as set. A block with no shadow is all set.
#include "support.h"

// The live block that an address is in. Page-locked and managed memory have a block for this purpose alone.
static Block *holder(u64 address) {
    if (address - first_stack.start < first_stack.length) return NULL;
    int window = window_of(address);
    Block *block = window ? (Block *)process->mapped + window : pf_find(address);
    return block && !block->is_gone && address - block->address < block->size ? block : NULL;
}

static u64 clipped(Block *block, u64 address, u64 size) {
    u64 room = block->address + block->size - address;
    return size < room ? size : room;
}

static uint8_t *shadow_at(Block *block, u64 address) { return (uint8_t *)(address + block->shadow_offset); }

int64_t shadow_offset_at(u64 address) {
    Block *block = holder(address);
    return block ? block->shadow_offset : 0;
}

static void add_shadow(Block *block) {
    if (block->shadow_offset) return;
    Block *room = block->kind <= KIND_NEW_ARRAY ? NULL : allocate(block->size, 0, KIND_MALLOC);
    if (room) room->site = 0;
    else if (block->kind > KIND_NEW_ARRAY) return;
    int64_t offset = room ? room->address - block->address : SHADOW_OFFSET;
    memset((void *)(block->address + offset), SET, block->size);
    block->shadow_offset = offset;
    pf_forget_spans();
}

void *as_unset(void *start) {
    Block *block = heap_block_at((u64)start);
    if (!block) return start;
    if (block->size > LARGEST_FOLLOWED) return ask(REQUEST_TOO_LARGE, block->site, (u64)block, 0), start;
    block->shadow_offset = SHADOW_OFFSET, block->origin = block->site;
    if (block->size < FRESH_BYTES) memset(shadow_at(block, block->address), 0, block->size);
    return memset(start, POISON, block->size);
}

// For Python. Null if the range is not all in one block, or has no shadow and is not to be given one.
FOR_PYTHON Block *pf_shadowed(u64 address, u64 size, int must_have) {
    Block *block = holder(address);
    if (!block || clipped(block, address, size) < size) return NULL;
    if (must_have) add_shadow(block), block->is_trusted = false;
    return block->shadow_offset ? block : NULL;
}

FOR_PYTHON void pf_mark_set(u64 address, u64 size) {
    Block *block = holder(address);
    if (block && block->shadow_offset) memset(shadow_at(block, address), SET, clipped(block, address, size));
}

// A library function that we have no model of may write anything that it is given. A `size` of 0 is not known.
void pf_trust(u64 address, u64 size, u64 function) {
    Block *block = holder(address);
    if (!block || !block->shadow_offset || block->is_trusted) return;
    Block *callee = pf_find(function);
    if (callee && callee->address == function) return;  // It is in another of the program's files, and is checked.
    if (size) return pf_mark_set(address, size);
    memset(shadow_at(block, block->address), SET, block->size), block->is_trusted = true;
}

// How many of the bytes are set, up to the first that is not.
static u64 set_length(Block *block, u64 address, u64 size) {
    uint8_t *shadow = shadow_at(block, address), *unset = memchr(shadow, 0, size);
    return unset ? unset - shadow : size;
}

static bool is_unset(Block *block, u64 address, u64 size) {
    for (u64 byte = address; byte < address + size; byte++)
        if (*shadow_at(block, byte) || *(uint8_t *)byte != POISON) return false;
    return true;
}

// Follows a `memmove`.
__attribute__((flatten)) void pf_copy_shadow(u64 to, u64 from, u64 size) {
    Block *target = holder(to);
    if (!target) return;
    // Within one block, as when an array of structs is sorted, the origin stays.
    bool is_within = from - target->address < target->size;
    Block *source = is_within ? target : holder(from);
    size = clipped(target, to, size);
    if (is_within && source->shadow_offset && clipped(source, from, size) == size)
        return (void)memmove(shadow_at(target, to), shadow_at(source, from), size);
    if (!source || !source->shadow_offset || clipped(source, from, size) < size || set_length(source, from, size) == size) {
        if (target->shadow_offset) memset(shadow_at(target, to), SET, size);
        return;
    }
    // A block has one origin, which a struct's padding must not replace.
    if (!target->shadow_offset || size == target->size || !*shadow_at(source, from)) target->origin = source->origin;
    add_shadow(target), target->is_trusted = false;
    if (target->shadow_offset) memmove(shadow_at(target, to), shadow_at(source, from), size);
}

// After a load that got POISON: where its value comes from if it is unset, and otherwise 0.
int pf_origin(u64 address, u64 size) {
    Block *block = holder(address);
    return block && block->shadow_offset && is_unset(block, address, clipped(block, address, size)) ? block->origin : 0;
}

// After a store of a value that has an origin.
void pf_mark_unset(u64 address, u64 size, int origin) {
    Block *block = holder(address);
    if (!block) return;
    add_shadow(block), block->origin = origin, block->is_trusted = false;
    if (block->shadow_offset) memset(shadow_at(block, address), 0, clipped(block, address, size));
}

// `address` is 0 for a variable that has no block.
void pf_use(int origin, u64 address, int site) {
    static int reported[RECENT];
    if (!origin || reported[(unsigned)origin % RECENT] == origin) return;
    reported[(unsigned)origin % RECENT] = origin;
    ask(REQUEST_UNSET, site ? site : pf_enter()->site, (unsigned)origin, address);
}

// A library function uses a run of items. Only one that is wholly unset counts, since padding is in most structs.
void pf_use_range(u64 address, u64 size, u64 item_size) {
    Block *block = holder(address);
    if (!block || !block->shadow_offset) return;
    size = clipped(block, address, size);
    for (u64 at = set_length(block, address, size) / item_size * item_size; at + item_size <= size; at += item_size)
        if (is_unset(block, address + at, item_size)) return pf_use(block->origin, address + at, 0);
}
