// The C and C++ allocation functions, over our own heap.
#include <errno.h>

#include "support.h"

static void *start_of(Block *block) { return block ? (void *)block->address : (errno = ENOMEM, NULL); }

// The block that may now be retired, if the pointer is one of ours.
static Block *to_release(void *pointer, int kind) {
    u64 address = (u64)pointer;
    Block *block = pf_find(address);
    bool is_start = block && block->address == address && block->kind <= KIND_NEW_ARRAY && !block->is_gone;
    if (is_start && block->kind == kind) return block;
    // The C library allocated it, as `strdup` does.
    if (!block && !is_devices(address) && !is_in_our_memory(address) && is_mappable(address)) return NULL;
    ask(REQUEST_MISFREE, pf_enter()->site, address, kind * 2 + !is_start);
    if (!is_start) die(block ? SIGABRT : SIGSEGV);
    return block;
}

static void release(void *pointer, int kind) {
    Block *block = pointer ? to_release(pointer, kind) : NULL;
    if (block) retire(block);
    else free(pointer);
}

void *pf_malloc(size_t size) { return as_unset(start_of(allocate(size, 0, KIND_MALLOC))); }
void *pf_aligned_alloc(size_t alignment, size_t size) { return as_unset(start_of(allocate(size, alignment, KIND_MALLOC))); }
int pf_posix_memalign(void **result, size_t alignment, size_t size) {
    return (*result = pf_aligned_alloc(alignment, size)) ? 0 : ENOMEM;
}
void pf_free(void *pointer) { release(pointer, KIND_MALLOC); }

void *pf_calloc(size_t count, size_t size) {
    void *start = __builtin_mul_overflow(count, size, &size) ? start_of(NULL) : start_of(allocate(size, 0, KIND_MALLOC));
    return start && size < FRESH_BYTES ? memset(start, 0, size) : start;
}

void *pf_realloc(void *pointer, size_t size) {
    if (!pointer) return pf_malloc(size);
    Block *old = to_release(pointer, KIND_MALLOC);
    if (!old) return realloc(pointer, size);
    void *start = pf_malloc(size);
    u64 kept = size < old->size ? size : old->size;
    if (start) memcpy(start, pointer, kept), pf_copy_shadow((u64)start, (u64)pointer, kept), retire(old);
    return start;
}

// The C library would pass our buffer to its own `realloc`.
ssize_t pf_getdelim(char **line, size_t *room, int delimiter, FILE *file) {
    char *text = NULL;
    size_t unused = 0;
    ssize_t length = getdelim(&text, &unused, delimiter, file);
    if (length >= 0 && (!*line || *room <= (size_t)length)) *line = pf_realloc(*line, *room = 2 * length + 2);
    if (length >= 0) memcpy(*line, text, length + 1), pf_mark_set((u64)*line, length + 1);
    pf_mark_set((u64)line, sizeof *line), pf_mark_set((u64)room, sizeof *room);
    free(text);
    return length;
}
ssize_t pf_getline(char **line, size_t *room, FILE *file) { return pf_getdelim(line, room, '\n', file); }

// `operator new` and `operator delete`, by their mangled names, for the C++ library too. The program's own `new` calls
// those that begin with `pf_`. For a container's, see host/library.py.
#ifdef PF_CPP_LIBRARY
_Noreturn void _ZSt17__throw_bad_allocv(void);
#else
#define _ZSt17__throw_bad_allocv abort
#endif
static void *or_throw(void *start) { return start ? start : (_ZSt17__throw_bad_allocv(), NULL); }
#define OPERATORS(new, delete, size, kind)                                                                           \
    void *new##size(size_t bytes) { return or_throw(start_of(allocate(bytes, 0, kind))); }                           \
    void *new##size##RKSt9nothrow_t(size_t bytes, void *tag) { return start_of(allocate(bytes, 0, kind)); }          \
    void *new##size##St11align_val_t(size_t bytes, size_t to) { return or_throw(start_of(allocate(bytes, to, kind))); } \
    void *pf_##new##size(size_t bytes) { return as_unset(new##size(bytes)); }                                        \
    void *pf_##new##size##RKSt9nothrow_t(size_t bytes, void *tag) { return as_unset(new##size##RKSt9nothrow_t(bytes, tag)); } \
    void *pf_##new##size##St11align_val_t(size_t bytes, size_t to) { return as_unset(new##size##St11align_val_t(bytes, to)); } \
    void delete(void *pointer) { release(pointer, kind); }                                                           \
    void delete##size(void *pointer, size_t bytes) { release(pointer, kind); }                                       \
    void delete##St11align_val_t(void *pointer, size_t to) { release(pointer, kind); }                               \
    void delete##size##St11align_val_t(void *pointer, size_t bytes, size_t to) { release(pointer, kind); }
#ifdef _WIN32
OPERATORS(_Znw, _ZdlPv, y, KIND_NEW) OPERATORS(_Zna, _ZdaPv, y, KIND_NEW_ARRAY)
#else
OPERATORS(_Znw, _ZdlPv, m, KIND_NEW) OPERATORS(_Zna, _ZdaPv, m, KIND_NEW_ARRAY)
#endif
