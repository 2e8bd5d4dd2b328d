// Follows which bytes of the program's memory were never given a value.
//
// Such a byte holds POISON, and has a zero in its block's shadow. So a load needs to look at the shadow only when it
// gets POISON, and what a library stores without our knowing counts as set. A block with no shadow is all set.
#include "support.h"

// A byte of bit fields may be set in part. All else takes it for set, as its shadow is SET in the bits that kernels
// know. The bits above those hold the number of its mask of unset bits.
enum { MASK_SHIFT = 2, MOST_MASKS = 256 >> MASK_SHIFT };
static uint8_t masks[MOST_MASKS], mask_numbers[256], mask_count = 1;
bool pf_has_marked_bits;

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

// A large variable is declared in a loop. Beyond a page at each turn, only so much is spent on making it unset again.
void pf_declare_again(u64 address, u64 size) {
    enum { FREE_BYTES = 4096, MOST_BYTES = 1 << 30 };
    static u64 spent;
    Block *block = holder(address);
    if (!block) return;
    if (size <= FREE_BYTES || (spent += size) <= MOST_BYTES) {
        memset(shadow_at(block, address), 0, size), memset((void *)address, POISON, size);
        block->origin = block->site;
    } else {
        pf_leave_unchecked(GAP_LOOP_VARIABLE, block->site);
    }
}

// A container nearly always fills what it allocates, so one that is too large to follow is not worth a word.
void pf_library_allocated(void *start, u64 size) {
    if (size <= LARGEST_FOLLOWED) as_unset(start);
}

// After a vector's `reserve`. It holds where its elements start and end, and where its room ends.
void pf_reserved(const u64 *vector) {
    u64 end = vector[1], size = vector[2] - end;
    Block *block = heap_block_at(end);
    if (!block || block->size > LARGEST_FOLLOWED || block->shadow_offset || end + size != block->address + block->size) return;
    memset((void *)end, POISON, size), pf_mark_unset(end, size, block->site);
}

// How many of the bytes are set, up to the first that is not.
static u64 set_length(Block *block, u64 address, u64 size) {
    uint8_t *shadow = shadow_at(block, address), *unset = memchr(shadow, 0, size);
    return unset ? unset - shadow : size;
}

// Where a library may have stored, a byte may hold POISON by chance. A whole word does not.
static bool is_unset(Block *block, u64 address, u64 size) {
    u64 word = block->is_trusted ? 4 : 1, start = address & -word, end = (address + size + word - 1) & -word;
    if (start < block->address || end > block->address + block->size) return false;
    for (u64 byte = start; byte < end; byte++)
        if (*shadow_at(block, byte) || *(uint8_t *)byte != POISON) return false;
    return true;
}

// Brings the shadow up to date with what libraries have stored, for those who go by it alone.
static void settle(Block *block, u64 address, u64 size) {
    for (u64 end = address + size; block->is_trusted && (address += set_length(block, address, end - address)) < end;)
        for (; address < end && !*shadow_at(block, address); address++)
            if (!is_unset(block, address, 1)) *shadow_at(block, address) = SET;
}

// For Python. Null if the range is not all in one block, or has no shadow and is not to be given one.
FOR_PYTHON Block *pf_shadowed(u64 address, u64 size, int must_have) {
    Block *block = holder(address);
    if (!block || clipped(block, address, size) < size) return NULL;
    if (must_have) add_shadow(block);
    settle(block, address, size);
    return block->shadow_offset ? block : NULL;
}

FOR_PYTHON void pf_mark_set(u64 address, u64 size) {
    Block *block = holder(address);
    if (block && block->shadow_offset) memset(shadow_at(block, address), SET, clipped(block, address, size));
}

static Block *unsettled[16];
static unsigned unsettled_count;

void settle_shared(void) {
    lock();
    while (unsettled_count) {
        Block *block = unsettled[--unsettled_count];
        if (!block->is_gone) settle(block, block->address, block->size), block->is_trusted = false;
    }
    unlock();
}

// A library function that we have no model of may store anywhere in a block that it is given.
void pf_trust(u64 address, u64 function) {
    Block *block = holder(address);
    if (!block || !block->shadow_offset || block->is_trusted) return;
    Block *callee = pf_find(function);
    if (callee && callee->address == function) return;  // It is in another of the program's files, and is checked.
    block->is_trusted = true;
    if (!is_devices(address) && !is_shared(block)) return;
    lock();
    if (unsettled_count < sizeof unsettled / sizeof *unsettled) unsettled[unsettled_count++] = block;
    else memset(shadow_at(block, block->address), SET, block->size);
    unlock();
}

// Of bytes that go to the stack. `used_bytes` has a bit for each of the first that is no padding.
static void look_for_real_poison(Block *block, u64 address, u64 size, u64 used_bytes) {
    uint8_t *bytes = (uint8_t *)address, *first = memchr(bytes, POISON, size);
    for (u64 at = first ? first - bytes : size, run = 0; at < size; at++) {
        bool is_used = at >= 63 || used_bytes >> at & 1;
        if (bytes[at] != POISON || !is_used || (block && block->shadow_offset && is_unset(block, address + at, 1))) run = 0;
        else note_real_poison(++run);
    }
}

// Follows a `memmove`.
__attribute__((flatten)) void pf_copy_shadow(u64 to, u64 from, u64 size) {
    Block *target = holder(to);
    if (!target) return is_on_stack(to) && !is_on_stack(from) ? look_for_real_poison(holder(from), from, size, -1) : (void)0;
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
    settle(source, from, size);
    if (!target->shadow_offset || size == target->size || !*shadow_at(source, from)) target->origin = source->origin;
    add_shadow(target);
    if (target->shadow_offset) memmove(shadow_at(target, to), shadow_at(source, from), size);
}

// A struct goes to the stack. `used_bytes` has a bit for each of its first bytes that is no padding.
void pf_pass_by_value(u64 address, u64 size, u64 used_bytes) {
    Block *block = holder(address);
    if (block) size = clipped(block, address, size);
    if (block || !is_on_stack(address)) look_for_real_poison(block, address, size, used_bytes);
    if (!block || !block->shadow_offset) return;
    for (u64 at = 0; pf_has_marked_bits && at < size; at++)
        if (*shadow_at(block, address + at) >> MASK_SHIFT) pf_leave_unchecked(GAP_PASSED_BIT_FIELDS, 0);
    u64 unset_bytes = 0, byte = set_length(block, address, size);
    for (; byte < size && byte < 64; byte++) unset_bytes |= (u64)(used_bytes >> byte & 1 && is_unset(block, address + byte, 1)) << byte;
    if (unset_bytes || (byte < size && set_length(block, address + byte, size - byte) < size - byte))
        remember_by_value(address, size, unset_bytes, block->origin);
}

// A struct has come from the stack.
void pf_receive_by_value(u64 address, u64 size) {
    if (!memchr((void *)address, POISON, size) || !holder(address)) return;
    int origin = 0;
    u64 unset_bytes = unset_by_value(address, size, &origin);
    u64 words = unset_bytes & unset_bytes >> 1 & unset_bytes >> 2 & unset_bytes >> 3;
    if (unset_bytes && is_in_doubt((words | words << 1 | words << 2 | words << 3) == unset_bytes ? 4 : 1)) return;
    for (u64 rest = unset_bytes; rest; rest &= rest - 1) pf_mark_unset(address + __builtin_ctzll(rest), 1, origin);
    for (u64 word = address + (unset_bytes ? 64 : 0); origin && word + 4 <= address + size; word += 4)
        if (!memcmp((void *)word, (uint8_t[]){POISON, POISON, POISON, POISON}, 4) && !is_in_doubt(4)) pf_mark_unset(word, 4, origin);
}

// Follows the assignment of a struct, either side of which may be on the stack.
void pf_copy_struct(u64 to, u64 from, u64 size, u64 used_bytes) {
    if (is_on_stack(to)) pf_pass_by_value(from, size, used_bytes);
    else if (is_on_stack(from)) pf_receive_by_value(to, size);
    else pf_copy_shadow(to, from, size);
}

// After a load that got POISON: where its value comes from if it is unset, and otherwise 0.
FOR_PYTHON int pf_origin(u64 address, u64 size) {
    if (is_on_stack(address)) {
        int origin = origin_by_value(address, size);
        return origin && !is_in_doubt(size) ? origin : 0;
    }
    Block *block = holder(address);
    return block && block->shadow_offset && is_unset(block, address, clipped(block, address, size)) ? block->origin : 0;
}

// After a store of a value that has an origin.
void pf_mark_unset(u64 address, u64 size, int origin) {
    Block *block = holder(address);
    if (is_on_stack(address) && size >= 4) remember_by_value(address, 0, 0, origin);
    if (!block) return;
    add_shadow(block), block->origin = origin;
    if (block->shadow_offset) memset(shadow_at(block, address), 0, clipped(block, address, size));
}

u64 pf_unset_bits(u64 address, u64 size) {
    Block *block = holder(address);
    if (!block || !block->shadow_offset || block->is_trusted) return 0;
    u64 bits = 0;
    for (u64 at = clipped(block, address, size); at--;) {
        uint8_t mark = *shadow_at(block, address + at), mask = mark ? masks[mark >> MASK_SHIFT] : 0xFF;
        bits = bits << 8 | ((((uint8_t *)address)[at] ^ POISON) & mask ? 0 : mask);
    }
    return bits;
}

// Whether any byte may be.
FOR_PYTHON bool pf_may_be_partly_set(void) { return pf_has_marked_bits; }

int pf_origin_of_bits(u64 address, u64 size, u64 used) {
    return (pf_unset_bits(address, size) & used) == used ? holder(address)->origin : 0;
}

// Of one place's accesses. It is enough to say once that the last has come.
void pf_count_bit_field(int turn, int site) {
    static bool has_said;
    if (turn == BIT_FIELD_TURNS - 1 && !has_said) has_said = true, pf_leave_unchecked(GAP_MANY_BIT_FIELDS, site);
}

// After the assignment of a bit field, which has marked its whole word as set.
void pf_mark_bits(u64 address, u64 unset, int site) {
    Block *block = holder(address);
    if (!block || !block->shadow_offset) return;
    if (is_devices(address) || is_shared(block)) return pf_leave_unchecked(GAP_SHARED_BIT_FIELDS, site);
    for (uint8_t *shadow = shadow_at(block, address); unset; unset >>= 8, shadow++) {
        uint8_t mask = unset;
        if (mask && !mask_numbers[mask]) {
            lock();
            if (mask_count < MOST_MASKS) masks[mask_count] = mask, mask_numbers[mask] = mask_count++;
            pf_has_marked_bits = true, unlock();
            if (!mask_numbers[mask]) pf_leave_unchecked(GAP_MANY_BIT_FIELDS, site);
        }
        *shadow = SET | mask_numbers[mask] << MASK_SHIFT;
    }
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
