// A thread spins when it keeps finding the same value in a word that decides its course. The scheduler then lets others
// run. Any order of the threads is legal, so a wrong guess costs only time.
#include "polls.h"

enum { SURE_REPEATS = 4, LONGEST_CYCLE = 1024 };
i64 last_spin, last_global_poll, last_signal;

// A loop may look at several words in turn, so one look is kept for twice as long each time that it does not come back.
void note_poll(i64 address, int is_shared, i64 site, u64 value) {
    Thread *thread = current;
    u64 look = (address * MAX_SITES + site) * 0x9e3779b97f4a7c15ull + value;
    if (!is_shared) last_global_poll = rounds;
    if (look == thread->look) {
        thread->cycle = thread->other_looks, thread->other_looks = 0;
        if (thread->repeats < SURE_REPEATS) thread->repeats++;
        else thread->last_spin = last_spin = rounds;
    } else if (thread->other_looks++ >= thread->cycle) {
        thread->look = look, thread->other_looks = thread->repeats = 0;
        if (thread->cycle < LONGEST_CYCLE) thread->cycle = 2 * thread->cycle + 1;
    }
}
