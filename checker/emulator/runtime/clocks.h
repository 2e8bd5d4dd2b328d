// Vector clocks: a time for each of many keys. See clocks.c.
#pragma once
#include "state.h"

typedef u64 Clock;
// The second stands for any clock for which there was no room, and can only excuse a race.
enum { NO_TIMES, ALL_TIMES };

// No clock holds a time before `start`.
void reset_clocks(i64 key_count, u64 start);
u64 time_in(Clock clock, i64 key);
Clock join_different(Clock one, Clock other);
INLINE Clock joined(Clock one, Clock other) { return one == other || !one || !other ? one | other : join_different(one, other); }
Clock advanced(Clock clock, i64 first_key, i64 count, const u64 *times);
// The same for one key, and quicker if that is advanced again and again.
Clock advanced_often(Clock clock, i64 key, u64 time);
