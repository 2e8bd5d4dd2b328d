// The short ways for a load or store that raises no doubt, as nearly all do.
//
// Once a site has made a sound access, it remembers that buffer as its span. If the site needs no race history there,
// its later accesses are direct: inlined.c makes them with no call. Otherwise they come here, and at the first doubt go
// on to access.c, having changed nothing.
#include "access.h"

static int remembers;  // whether spans may be remembered at all
static Site *shared_spans[MAX_SITES];
static i64 shared_span_count;

static void forget_span(Site *here) {
    Buffer *buffer = here->span_buffer;
    int writes = here->action == ACTION_WRITE;
    if (here->direct_count) {
        extend(writes ? &buffer->write_end : &buffer->read_end, here->direct_highest - buffer->start + here->size);
        if (buffer->space == SPACE_GLOBAL) *(writes ? &launch->global_writes : &launch->global_reads) += here->direct_count;
    }
    here->span_length = here->direct_length = here->direct_count = here->direct_highest = 0;
}

void forget_spans(void) {
    for (i64 site = 0; site < launch->site_count; site++) forget_span(&sites[site]);
}

void allow_spans(int is_allowed) {
    if (remembers && !is_allowed) forget_shared_spans(), forget_spans();
    remembers = is_allowed;
}

void pf_bad_index(i64 index, i64 bound, i64 site) {
    current->bad_index = index, current->bad_bound = bound;
    forget_span(&sites[site]);
}

// Looking only a little further at each access keeps a small launch on a large buffer quick.
static i64 find_set_end(Buffer *buffer) {
    enum { LOOK_AHEAD = 4096, AT_ONCE = 64 };
    i64 end = buffer->set_end, last = end + LOOK_AHEAD < buffer->size ? end + LOOK_AHEAD : buffer->size;
    for (; end + AT_ONCE <= last && buffer->state[end] & BYTE_WRITTEN; end += AT_ONCE) {
        u8 common = BYTE_WRITTEN;
        for (int byte = 0; byte < AT_ONCE; byte++) common &= buffer->state[end + byte];
        if (!common) break;
    }
    while (end < last && buffer->state[end] & BYTE_WRITTEN) end++;
    return buffer->set_end = end;
}

// Each block has shared memory of its own, with nothing set.
void forget_shared_spans(void) {
    while (shared_span_count) {
        Site *here = shared_spans[--shared_span_count];
        here->span_buffer->set_end = here->direct_length = here->is_listed = 0;
    }
}

INLINE i64 direct_end(Site *here, Buffer *buffer) {
    if (here->action == ACTION_WRITE) return buffer->size;
    i64 end = find_set_end(buffer);
    if (!(here->flags & SITE_UNDISTURBED)) return end;
    if (!here->is_listed) here->is_listed = 1, shared_spans[shared_span_count++] = here;
    return end < buffer->read_end ? end : buffer->read_end;
}

INLINE void remember_span(Place place, i64 base, i64 site, i64 size) {
    Buffer *buffer = place.buffer;
    Site *here = &sites[site];
    if (!buffer || !remembers || buffer->pitch || place.offset & (size - 1) || here->flags & SITE_VOLATILE) return;
    int is_direct = !needs_history(buffer) || here->flags & SITE_UNDISTURBED;
    if (!is_direct && (here->flags & SITE_MAY_KEEP || size < 4 || !buffer->cells || !buffer->cell_shift)) return;
    forget_span(here);
    here->span_buffer = buffer, here->span_base = base, here->span_start = buffer->start;
    here->span_data = buffer->data, here->span_state = buffer->state;
    if (is_direct) here->direct_length = direct_end(here, buffer) / size;
    else here->span_length = buffer->size / size;
}

// A thread is calm while it has acquired nothing, and the clock has not ticked since the last barrier.
INLINE int is_calm(void) { return clock_now == barrier_clock && !current->acquired; }

// What is_concurrent comes to for a calm thread: the stamp is another thread's since the barrier, or an earlier block's.
INLINE int is_anothers(u64 stamp, u64 now, int is_shared) {
    if (stamp >= stamp_time(now) << TIME_SHIFT) return stamp_thread(stamp ^ now) != 0;
    return !is_shared && stamp_time(stamp) - launch_clock < block_clock - launch_clock;
}

INLINE int read_span(Buffer *buffer, i64 offset, i64 site, i64 size, int is_shared) {
    u64 *writers = buffer->cells + offset / 4, *readers = writers + buffer->cell_count;
    u64 now = stamp_now(site);
    for (int word = 0; word < size / 4 && (is_shared || offset < buffer->writers_end); word++)
        if (UNLIKELY(is_anothers(writers[word], now, is_shared))) return 0;
    for (int word = 0; word < size / 4; word++) {
        // `volatile` keeps this a branch. As a choice of address, it would hold up the loads that follow.
        if ((is_shared || offset < buffer->readers_end) && is_anothers(readers[word], now, is_shared))
            ((volatile u64 *)readers)[buffer->cell_count + word] = now, buffer->has_second_readers = 1;
        else readers[word] = now;
    }
    launch->global_reads += !is_shared;
    extend(&buffer->read_end, offset + size), extend(&buffer->readers_end, offset + size);
    return 1;
}

INLINE int write_span(Buffer *buffer, i64 offset, i64 site, int changes_nothing, i64 size, int is_shared) {
    u64 *writers = buffer->cells + offset / 4, *readers = writers + buffer->cell_count, stamps[2];
    u64 now = stamp_now(site);
    for (int word = 0; word < size / 4; word++) {
        u64 written = is_shared ? writers[word] : stamp_in(writers + word, offset, buffer->writers_end);
        u64 read = is_shared ? readers[word] : stamp_in(readers + word, offset, buffer->readers_end);
        if (UNLIKELY(written & AGREED || is_anothers(written, now, is_shared))) return 0;
        if (read && UNLIKELY(is_anothers(read, now, is_shared) ||
                             (buffer->has_second_readers && is_anothers(readers[buffer->cell_count + word], now, is_shared))))
            return 0;
        stamps[word] = now | revision(written, read, now, changes_nothing);
    }
    for (int word = 0; word < size / 4; word++) writers[word] = stamps[word];
    extend(&buffer->write_end, offset + size), extend(&buffer->writers_end, offset + size);
    if (!is_shared) launch->global_writes++, note_storing_thread();
    return 1;
}

INLINE int is_in_span(const Site *here, i64 base, i64 address, i64 size) {
    int is_inside = size >= 4 && element_number(address - here->span_start, size) < here->span_length;
    return is_inside && is_calm() && is_from_span(here, base);
}

// Makes the space a constant, so that each gets code of its own.
#define BY_SPACE(action, here, address, ...)                                                       \
    (here->span_buffer->space == SPACE_SHARED                                                      \
         ? action(here->span_buffer, (u64)(address - here->span_start) >> 2 << 2, __VA_ARGS__, 1)  \
         : action(here->span_buffer, (u64)(address - here->span_start) >> 2 << 2, __VA_ARGS__, 0))

#define SIZED(size)                                                                                                         \
    static NOINLINE u64 load_fully##size(i64 base, i64 address, i64 site) {                                                 \
        Place place = load(base, address, site, size);                                                                      \
        remember_span(place, base, site, size);                                                                             \
        return place.data ? bytes_at(place.data, size) : 0;                                                                 \
    }                                                                                                                       \
    u64 pf_load_fast##size(i64 base, i64 address, i64 site) {                                                            \
        const Site *here = &sites[site];                                                                                    \
        Place place = place_in_span(here, address);                                                                         \
        if (is_in_span(here, base, address, size) && is_set(place, size) && BY_SPACE(read_span, here, address, site, size)) \
            return bytes_at(place.data, size);                                                                              \
        return load_fully##size(base, address, site);                                                                       \
    }                                                                                                                       \
    static NOINLINE void store_fully##size(i64 base, i64 address, i64 site, u64 value) {                                    \
        remember_span(store(base, address, site, value, size), base, site, size);                                           \
    }                                                                                                                       \
    void pf_store_fast##size(i64 base, i64 address, i64 site, u64 value) {                                               \
        const Site *here = &sites[site];                                                                                    \
        Place place = place_in_span(here, address);                                                                         \
        if (is_in_span(here, base, address, size) &&                                                                        \
            BY_SPACE(write_span, here, address, site, bytes_at(place.data, size) == value, size))                           \
            return put(place, value, size);                                                                                 \
        store_fully##size(base, address, site, value);                                                                      \
    }
SIZED(1) SIZED(2) SIZED(4) SIZED(8)
