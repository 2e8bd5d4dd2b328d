// A struct that is passed or returned by value lies on the stack, where nothing has a shadow. So the latest few that
// went there with unset members are remembered, and POISON on the stack is judged by them. That holds until a
// real value that looks the same has gone there too.
#include "support.h"

enum { REMEMBERED_STRUCTS = 8, REMEMBERED_BYTES = 64 };

typedef struct {
    uint8_t bytes[REMEMBERED_BYTES];
    u64 size, unset_bytes;  // a bit for each
    int origin;
} ByValue;
static _Thread_local ByValue structs[REMEMBERED_STRUCTS];
static _Thread_local unsigned struct_count;
bool pf_has_by_value;  // whether any thread has remembered one

bool is_on_stack(u64 address) {
    if (address - first_stack.start < first_stack.length) return true;
    return address - (u64)__builtin_frame_address(0) < STACK_BYTES && !is_in_our_memory(address) && !pf_find(address);
}

static bool has_real_byte, has_real_word;

// So many bytes in a row hold POISON and are set.
void note_real_poison(u64 size) { has_real_byte = true, has_real_word |= size >= 4; }

// After a store of POISON, whose value is real unless it has an origin. Single bytes may add up to a word.
void pf_stored_poison(u64 address, u64 size, int origin) {
    if (origin || !is_on_stack(address)) return;
    note_real_poison(*(uint32_t *)(address & -4) == POISON * 0x01010101 ? 4 : size);
}

// Of a member that seems to be unset. The run then says that it was not checked.
bool is_in_doubt(u64 size) {
    bool is_doubtful = size >= 4 ? has_real_word : has_real_byte;
    if (is_doubtful) pf_leave_unchecked(GAP_REAL_POISON, 0);
    return is_doubtful;
}

void remember_by_value(u64 address, u64 size, u64 unset_bytes, int origin) {
    ByValue *latest = &structs[struct_count++ % REMEMBERED_STRUCTS];
    latest->size = size < REMEMBERED_BYTES ? size : REMEMBERED_BYTES, latest->unset_bytes = unset_bytes, latest->origin = origin;
    memcpy(latest->bytes, (void *)address, latest->size), pf_has_by_value = true;
}

static ByValue *aged(unsigned age) {
    return age < REMEMBERED_STRUCTS && age < struct_count ? &structs[(struct_count - 1 - age) % REMEMBERED_STRUCTS] : NULL;
}

// Of bytes that hold POISON. A `char` or a `short` may well have that value, so it must be in a struct that is as it was.
int origin_by_value(u64 address, u64 size) {
    ByValue *one;
    for (unsigned age = 0; (one = aged(age)); age++)
        for (u64 rest = one->unset_bytes; rest; rest &= rest - 1)
            if (!memcmp((uint8_t *)address - __builtin_ctzll(rest), one->bytes, one->size)) return one->origin;
    return size >= 4 && (one = aged(0)) ? one->origin : 0;
}

// Which of a whole struct's first bytes are unset, if it is as it was. Otherwise `origin` is the latest struct's.
u64 unset_by_value(u64 address, u64 size, int *origin) {
    ByValue *one;
    for (unsigned age = 0; (one = aged(age)); age++) {
        if (!age) *origin = one->origin;
        if (one->size == (size < REMEMBERED_BYTES ? size : REMEMBERED_BYTES) && !memcmp((void *)address, one->bytes, one->size))
            return *origin = one->origin, one->unset_bytes;
    }
    return 0;
}
