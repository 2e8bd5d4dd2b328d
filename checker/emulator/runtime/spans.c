// Keeps each site's span. If the site needs no race history there, its accesses are direct: inlined.c makes them with no
// call. Otherwise fast_path.c makes them.
#include "spans.h"

static int are_allowed;
static Site *shared_spans[MAX_SITES];
static i64 shared_span_count;

static void forget_span(Site *here) {
    Buffer *buffer = here->span_buffer;
    int writes = here->action == ACTION_WRITE;
    if (here->direct_count) {
        extend(writes ? &buffer->write_end : &buffer->read_end, here->direct_highest - buffer->start + here->size);
        if (buffer->space == SPACE_GLOBAL) *(writes ? &launch->global_writes : &launch->global_reads) += here->direct_count;
    }
    here->span_length = here->shared_length = here->direct_length = here->direct_count = here->direct_highest = 0;
}

void forget_spans(void) {
    for (i64 site = 0; site < launch->site_count; site++) forget_span(&sites[site]);
}

void allow_spans(int is_allowed) {
    if (are_allowed && !is_allowed) forget_shared_spans(), forget_spans();
    are_allowed = is_allowed;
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

INLINED void remember_span(Place place, i64 base, i64 site, i64 size) {
    Buffer *buffer = place.buffer;
    Site *here = &sites[site];
    if (!buffer || place.problem || !are_allowed || buffer->pitch || place.offset & (size - 1) || here->flags & SITE_VOLATILE) return;
    int is_direct = !needs_history(buffer) || here->flags & SITE_UNDISTURBED;
    if (!is_direct && (size < 4 || !buffer->cells || !buffer->cell_shift)) return;
    forget_span(here);
    here->span_buffer = buffer, here->span_base = base, here->span_start = buffer->start;
    here->span_data = buffer->data, here->span_state = buffer->state;
    if (is_direct) here->direct_length = direct_end(here, buffer) / size;
    else here->span_length = buffer->size / size, here->span_writers = buffer->cells, here->span_readers = buffer->cells + buffer->cell_count;
}
