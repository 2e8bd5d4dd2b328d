// If each of a million threads added its own time to a flag's clock, each would make a new clock. So a thread logs its
// write instead, and a reader's clock needs only the time at which it saw the flag.
#include "publications.h"

// A question about a thread goes through its log, which therefore takes only a few changes of flag.
enum { MOST_THREADS = 1 << 25, MOST_PUBLICATIONS = 1 << 23, MOST_CHANGES = 3 };

typedef struct {
    u32 older;
    u32 flag_key : 24, changes : 8;
    u32 fenced, written;  // since `log_start`
} Publication;

static Publication *publications;
static u32 *newest;  // of each thread
static i64 publication_count, publication_capacity, logged_threads;
static u64 log_start;

void forget_publications(u64 start) {
    free(publications), free(newest);
    publications = 0, newest = 0, publication_count = 1, publication_capacity = logged_threads = 0, log_start = start;
}

INLINED int log_publication(i64 flag_key, u64 fenced, u64 written) {
    if (UNLIKELY(!newest)) {
        i64 wanted = launch->end_block < MOST_THREADS / block_size ? launch->end_block * block_size : MOST_THREADS;
        if ((newest = zeroed(wanted, sizeof *newest))) logged_threads = wanted;
    }
    if ((u64)thread_in_grid() >= (u64)logged_threads || (written - log_start) >> 32) return 0;
    u32 *head = &newest[thread_in_grid()], changes = 0;
    if (*head) {
        Publication last = publications[*head];
        if (last.flag_key == flag_key && last.fenced == fenced - log_start) return 1;
        if ((changes = last.changes + (last.flag_key != flag_key)) > MOST_CHANGES) return 0;
    }
    if (publication_count >= publication_capacity && !grow(&publications, &publication_capacity, sizeof(Publication), MOST_PUBLICATIONS))
        return 0;
    publications[publication_count] = (Publication){*head, flag_key, changes, fenced - log_start, written - log_start};
    return *head = publication_count++, 1;
}

INLINED int has_seen_publication(Clock clock, i64 thread, u64 time) {
    for (u32 number = (u64)thread < (u64)logged_threads ? newest[thread] : 0; number; pf_fuel -= 2) {
        Publication one = publications[number];
        if (log_start + one.fenced <= time) break;
        if (log_start + one.written <= time_in(clock, one.flag_key)) return 1;
        number = one.older;
    }
    return 0;
}
