// What the support files share. Rewritten host code calls the functions that begin with `pf_`.
#pragma once
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "records.h"

#ifdef _WIN32
#define FOR_PYTHON __declspec(dllexport)
#else
#define FOR_PYTHON __attribute__((visibility("default")))
#endif

typedef uint64_t u64;
typedef struct Zone Zone;

// The size of each small cache. And the size from which a new block's pages come from the system, as zeros.
enum { RECENT = 256, FRESH_BYTES = 1 << 20 };

// Rewritten code knows the first three fields.
typedef struct {
    int32_t site;
    uint32_t loop_turns;  // of the program's own loops, since its last call of CUDA's
    void *indexed;  // the array of the library's `operator[]` that returned last
    u64 stack_floor;
    Zone *zone;
} Thread;

// process.c
extern Process *process;
extern Span first_stack;  // of the thread that runs `main`
Thread *pf_enter(void);
int64_t ask(int request, int site, u64 first, u64 second);
// Has the run say so, at that site or else at the thread's latest call.
void pf_leave_unchecked(int gap, int site);
_Noreturn void die(int signal_number);
void lock(void);
void unlock(void);

// clocks.c
// The time between these is the emulator's.
void pause_clocks(void);
void resume_clocks(void);

// random.c
void pf_srand(unsigned seed);

// blocks.c
// Where the heap and the locals are reserved, and how large that is. Python gives it back after unloading.
FOR_PYTHON Span *pf_memory(void);
bool is_in_our_memory(u64 address);
// The block that an address is in or beside, if any.
FOR_PYTHON Block *pf_find(u64 address);
// Walks the heap's blocks that are still allocated. Null comes before the first and after the last.
FOR_PYTHON Block *pf_next_allocated(Block *after);
Block *heap_block_at(u64 address);
Block *allocate(u64 size, u64 alignment, int kind);
void retire(Block *block);

// checks.c
FOR_PYTHON void pf_forget_spans(void);
// How many of the items may be used.
FOR_PYTHON u64 pf_check_range(u64 address, u64 count, u64 item_size, int action);
// How many bytes there are from an address to the end of its memory, without a report. Very many if that is not known.
u64 room_at(u64 address);
bool is_shared(Block *block);  // with the device, as registered memory is

// by_value.c
void remember_by_value(u64 address, u64 size, u64 unset_bytes, int origin);
int origin_by_value(u64 address, u64 size);
u64 unset_by_value(u64 address, u64 size, int *origin);
bool is_on_stack(u64 address);
void note_real_poison(u64 size);
bool is_in_doubt(u64 size);

// unset.c
int64_t shadow_offset_at(u64 address);
// For what the program's own code has just allocated.
void *as_unset(void *start);
FOR_PYTHON void pf_mark_set(u64 address, u64 size);
void pf_mark_unset(u64 address, u64 size, int origin);
void pf_copy_shadow(u64 to, u64 from, u64 size);
// Before anything reads the shadow of memory that kernels share.
void settle_shared(void);
void pf_use_range(u64 address, u64 size, u64 item_size);

// The first window of the device's buffer that an address belongs to, or 0.
static inline int window_of(u64 address) {
    u64 window = (address - FIRST_ADDRESS) / WINDOW_BYTES;
    return window < WINDOW_COUNT && process->windows ? ((int32_t *)process->windows)[window] : 0;
}
static inline bool is_devices(u64 address) { return window_of(address); }

// Whether any system could have mapped it: x86-64 gives a process 47 bits, and arm64 48.
static inline bool is_mappable(u64 address) { return address >> 16 && !(address >> 48); }
