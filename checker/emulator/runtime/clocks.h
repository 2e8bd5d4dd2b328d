// Vector clocks: a time for each of many keys. See clocks.c.
#pragma once
#include "state.h"

typedef u32 Clock;
// The second stands for any clock for which there was no room, and can only excuse a race.
enum { NO_TIMES, ALL_TIMES };

void reset_clocks(i64 key_count);
u64 time_in(Clock clock, i64 key);
Clock joined(Clock one, Clock other);
Clock advanced(Clock clock, i64 first_key, i64 count, const u64 *times);
