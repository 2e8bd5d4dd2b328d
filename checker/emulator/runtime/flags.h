// How atomics and volatile accesses pass order from thread to thread. See flags.c.
#pragma once
#include "ordering.h"

typedef struct {
    i64 address, is_shared;
} Word;

void forget_flags(void);
void watch_flag(Word word), acquire(Word word, int is_ticket);
int release(Word word, u64 value);  // returns whether it gave a lock back
void take_lock(Word word, u64 free_value), note_locked_access(void);
int has_seen_write(Word word, u64 time);
int was_unfenced_in_lock(i64 block, u32 thread, u64 time);
