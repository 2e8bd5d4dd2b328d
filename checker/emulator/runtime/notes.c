// Collects the marks that a build for stepping leaves; see compiler/noting.py. It only looks, and changes nothing.
//
// Every block is recorded as it runs. Once `easy` marks are held, a block is kept only if it matters.
#include "access.h"

// recording/records.py has the same two records, and the same flags.
typedef struct {
    int note;  // or -1, where a block was cut short
    unsigned short thread;
    u8 size, flags;
    int window;  // for a local variable, -1 - the site that declared it; 0 for no memory at all
    u32 block;
    i64 offset;
    u64 value;
} Mark;
enum { UNSET = 1, STRAY = 2, FATAL = 4, NO_EFFECT = 8 };

typedef struct {
    Mark *marks;
    i64 capacity, easy, block_room, wanted_block, only_thread, watched_window, watched_low, watched_high;
    i64 count, block, block_start, faults_before, hit_start, hit_end;
    i64 hits, hit_block, hit_thread, hit_note;  // the writes of the watched bytes, and the last of them
} Notebook;

Notebook pf_notebook = {0};
static Notebook *const book = &pf_notebook;
static u8 has_died[MAX_THREADS];

static void turn_page(void) {
    int matters = book->block_start < book->easy || book->block == book->wanted_block ||
                  launch->fault_count > book->faults_before;
    if (!matters && book->hits && book->hit_block == book->block) {
        // Of the blocks that wrote the watched bytes, only the last is needed.
        i64 length = book->count - book->block_start;
        if (book->hit_end != book->block_start) book->hit_start = book->block_start;
        __builtin_memmove(book->marks + book->hit_start, book->marks + book->block_start, length * sizeof(Mark));
        book->count = book->hit_end = book->hit_start + length;
    } else if (!matters) {
        book->count = book->block_start;
    }
    book->block = block_number, book->block_start = book->count, book->faults_before = launch->fault_count;
    __builtin_memset(has_died, 0, block_size);
}

// Returns whether the thread was still alive.
static int add(Mark mark) {
    if (book->block != block_number) turn_page();
    if (has_died[current->number]) return 0;
    if (current->status & DEAD) has_died[current->number] = 1, mark.flags |= FATAL;
    if (book->only_thread >= 0 && book->only_thread != current->number) return 1;
    i64 room = book->block_room - (book->count - book->block_start);
    if (room > book->capacity - book->count) room = book->capacity - book->count;
    if (room == 1) mark = (Mark){-1};
    mark.thread = current->number, mark.block = block_number;
    if (room > 0) book->marks[book->count++] = mark;
    return 1;
}

void pf_note(i64 note, u64 value) { add((Mark){note, .value = value}); }

// Fills in where the mark's bytes are, and what they hold now.
static void look(Mark *mark, i64 base, i64 address) {
    Place place = {0};
    u64 window = (u64)(base - FIRST_ADDRESS) / WINDOW_BYTES;
    mark->offset = address, mark->flags = STRAY | NO_EFFECT;
    if (base >> 62 == 1) {
        i64 tag = base >> 30 << 30, position = (base >> 30 & 0xffff) * STACK_UNIT;
        Local *local = (Local *)(current->stack + position);
        if (position >= current->stack_top || local->tag != (tag ^ (i64)local)) return;
        mark->window = -1 - local->site, mark->offset = address - tag - (1 << 29);
        if (mark->offset < 0 || mark->offset > local->size - mark->size) return;
        place.data = (u8 *)(local + 1) + mark->offset, place.state = place.data + local->size;
        mark->flags = 0;
    } else if (window < WINDOW_COUNT && launch->windows[window]) {
        Buffer *buffer = launch->buffers + (mark->window = launch->windows[window]);
        i64 offset = mark->offset = address - buffer->start;
        if (offset < buffer->floor || offset > buffer->ceiling - mark->size) return;
        place.data = buffer->data + offset, place.state = buffer->state + offset;
        int is_padding = buffer->pitch && offset % buffer->pitch >= buffer->width;
        mark->flags = offset < 0 || offset > buffer->size - mark->size || buffer->freed || is_padding ? STRAY : 0;
    }
    if (!place.data) return;
    mark->value = bytes_at(place.data, mark->size);
    if (!is_set(place, mark->size)) mark->flags |= UNSET;
}

// A long access leaves a mark for each 8 bytes.
void pf_note_access(i64 note, i64 base, i64 address, i64 size, i64 writes) {
    for (i64 done = 0; done < size;) {
        Mark mark = {note, .size = size - done < 8 ? size - done : 8};
        look(&mark, base, address + done);
        if (!add(mark) || current->status & DEAD || mark.flags & NO_EFFECT) return;
        if (writes && mark.window == book->watched_window && mark.offset < book->watched_high &&
            mark.offset + mark.size > book->watched_low)
            book->hits++, book->hit_block = block_number, book->hit_thread = current->number, book->hit_note = note;
        done += mark.size;
    }
}
