// How atomics and volatile accesses pass order from thread to thread. See flags.c.
#pragma once
#include "ordering.h"

typedef struct {
    i64 address, is_shared;
} Word;

void forget_flags(void);
void watch_flag(Word word), acquire(Word word, int is_ticket);
// Returns whether it gave a lock back. `may_lock` is for a write that could be taking one.
int release(Word word, u64 value, int may_lock);
void take_lock(Word word, u64 free_value), note_locked_access(void);
void draw_ticket(Word counter, u64 number), see_number(Word word, u64 number);
u64 seen_writes_end(Word word);
extern int has_unfenced_locks;  // whether `was_unfenced_in_lock` can hold at all
int was_unfenced_in_lock(i64 block, u32 thread, u64 time);
