// What is copied into each module, for its kernels to inline. All else in the runtime is a call away.
#include "barriers.h"
#include "counters.h"
#include "fast_path.h"
#include "history.h"
#include "spans.h"
#include "usage.h"

// A direct access is for a site that needs no race history, and reads only bytes known to be set. See spans.c.
// With `is_fixed`, the compiler knows that the site always has the same base.
INLINE int is_direct(const Site *here, i64 base, i64 offset, i64 size, int is_fixed) {
    if (UNLIKELY(element_number(offset, size) >= here->direct_length)) return 0;
    return is_fixed || is_from_span(here, base);
}

// As element_number, but free where the compiler knows that the offset is aligned, as it does of most subscripts.
// It is a macro since a function would lose the odds, which keep the slow path out of the way.
#define IS_OUTSIDE(offset, size, length) (UNLIKELY(offset & (size - 1)) || UNLIKELY((u64)(offset >> __builtin_ctz(size)) >= length))

INLINE void count_direct(Site *here, i64 address) {
    here->direct_count++;
    here->direct_highest = __builtin_elementwise_max(here->direct_highest, address);
}

// The way to a variable of the function's own, which has `room` bytes. No place if there is any doubt.
INLINE Place own_local(i64 base, i64 address, i64 size, i64 room) {
    i64 offset = address - base;
    Local *local = local_of(base);
    if (UNLIKELY(element_number(offset, size) >= (u64)room / size) || UNLIKELY(!local) || UNLIKELY(current->bad_bound))
        return (Place){.problem = PROBLEM_INVALID_POINTER};
    return (Place){(u8 *)(local + 1) + offset, (u8 *)(local + 1) + room + offset};
}

// A variable that is declared in a loop is unset at each turn.
void pf_declare_again(i64 base, i64 room) {
    Local *local = local_of(base);
    if (local) __builtin_memset((u8 *)(local + 1) + room, 0, room), pf_fuel -= room / 64;
}

// An undisturbed load need not be counted, as its direct span ends where the reads of its array have so far.
#define SIZED(size)                                                                                                   \
    u64 pf_load##size(i64 base, i64 address, i64 site, i64 is_fixed) {                                                \
        Site *here = &sites[site];                                                                                    \
        i64 offset = address - here->span_start;                                                                      \
        if (UNLIKELY(!is_direct(here, base, offset, size, is_fixed))) return pf_load_fast##size(base, address, site); \
        count_direct(here, address);                                                                                  \
        return bytes_at(here->span_data + offset, size);                                                              \
    }                                                                                                                 \
    u64 pf_load_undisturbed##size(i64 base, i64 address, i64 site, i64 offset) {                                      \
        if (IS_OUTSIDE(offset, size, sites[site].direct_length))                                                      \
            return pf_load_fast##size(base, address, site);                                                           \
        return bytes_at(sites[site].span_data + offset, size);                                                        \
    }                                                                                                                 \
    u64 pf_load_local##size(i64 base, i64 address, i64 site, i64 room) {                                              \
        Place place = own_local(base, address, size, room);                                                           \
        if (place.problem || UNLIKELY(!is_set(place, size))) return pf_load_fast##size(base, address, site);          \
        return bytes_at(place.data, size);                                                                            \
    }                                                                                                                 \
    void pf_store_local##size(i64 base, i64 address, i64 site, u64 value, i64 room) {                                 \
        Place place = own_local(base, address, size, room);                                                           \
        place.problem ? pf_store_fast##size(base, address, site, value) : put(place, value, size);                    \
    }                                                                                                                 \
    void pf_store##size(i64 base, i64 address, i64 site, u64 value, i64 is_fixed) {                                   \
        Site *here = &sites[site];                                                                                    \
        if (UNLIKELY(!is_direct(here, base, address - here->span_start, size, is_fixed)))                             \
            return pf_store_fast##size(base, address, site, value);                                                   \
        Place place = place_in_span(here, address);                                                                   \
        count_direct(here, address), record_storing_thread(), put(place, value, size);                                \
    }
SIZED(1) SIZED(2) SIZED(4) SIZED(8)

INLINE int is_own_or_old(u64 stamp, u64 barrier) { return stamp < barrier || stamp_thread(stamp) == current->number; }

// Only kernels write shared memory, so one comparison tells.
INLINE int is_set_by_kernel(const u8 *state, i64 size) { return bytes_at(state, size) == every_byte(BYTE_WRITTEN | BYTE_FROM_KERNEL, size); }

// The usual access to a shared array: nobody has written the word since the barrier, and no other thread has read it.
// Of a thread's own element, the compiler has proved as much.
#define SHARED(size)                                                                                                         \
    INLINE u64 load_unusual##size(i64 variable, i64 offset, i64 site) {                                                      \
        return pf_load_fast##size(pf_variables[variable], pf_variables[variable] + offset, site);                            \
    }                                                                                                                        \
    INLINE void store_unusual##size(i64 variable, i64 offset, i64 site, u64 value) {                                         \
        pf_store_fast##size(pf_variables[variable], pf_variables[variable] + offset, site, value);                           \
    }                                                                                                                        \
    u64 pf_load_shared##size(i64 variable, i64 offset, i64 site) {                                                           \
        const Site *here = &sites[site];                                                                                     \
        u64 barrier = pf_barrier_stamp, first = offset >> 2;                                                                 \
        if (IS_OUTSIDE(offset, size, here->shared_length)) return load_unusual##size(variable, offset, site);                \
        u64 *writers = here->span_writers, *readers = here->span_readers;                                                    \
        for (u64 word = first; word < first + size / 4; word++)                                                              \
            if (UNLIKELY(writers[word] >= barrier) || UNLIKELY(!is_own_or_old(readers[word], barrier)))                      \
                return load_unusual##size(variable, offset, site);                                                           \
        if (UNLIKELY(!is_set_by_kernel(here->span_state + offset, size))) return load_unusual##size(variable, offset, site); \
        u64 value = bytes_at(here->span_data + offset, size);                                                                \
        readers[first] = readers[first + size / 4 - 1] = barrier + (site << SITE_SHIFT) + current->number;                   \
        return value;                                                                                                        \
    }                                                                                                                        \
    void pf_store_shared##size(i64 variable, i64 offset, i64 site, u64 value) {                                              \
        const Site *here = &sites[site];                                                                                     \
        u64 barrier = pf_barrier_stamp, first = offset >> 2, number = current->number, revision = IN_THIS_LAUNCH;            \
        if (IS_OUTSIDE(offset, size, here->shared_length)) return store_unusual##size(variable, offset, site, value);        \
        u64 *writers = here->span_writers, *readers = here->span_readers;                                                    \
        for (u64 word = first; word < first + size / 4; word++) {                                                            \
            if (UNLIKELY(writers[word] >= barrier)) return store_unusual##size(variable, offset, site, value);               \
            if (readers[word] < barrier) continue;                                                                           \
            if (UNLIKELY(stamp_thread(readers[word]) != number) || UNLIKELY(readers[word + (readers - writers)] >= barrier)) \
                return store_unusual##size(variable, offset, site, value);                                                   \
            revision = IN_THIS_TICK;                                                                                         \
        }                                                                                                                    \
        Place place = {here->span_data + offset, here->span_state + offset};                                                 \
        u64 stamp = barrier + (site << SITE_SHIFT) + number;                                                                 \
        stamp += bytes_at(place.data, size) == value ? UNREVISED : revision << REVISION_SHIFT;                               \
        writers[first] = writers[first + size / 4 - 1] = stamp, put(place, value, size);                                     \
    }                                                                                                                        \
    u64 pf_load_own##size(i64 variable, i64 offset, i64 site) {                                                              \
        const Site *here = &sites[site];                                                                                     \
        if (IS_OUTSIDE(offset, size, here->shared_length) || UNLIKELY(!is_set_by_kernel(here->span_state + offset, size)))   \
            return load_unusual##size(variable, offset, site);                                                               \
        return bytes_at(here->span_data + offset, size);                                                                     \
    }                                                                                                                        \
    void pf_store_own##size(i64 variable, i64 offset, i64 site, u64 value) {                                                 \
        const Site *here = &sites[site];                                                                                     \
        if (IS_OUTSIDE(offset, size, here->shared_length)) return store_unusual##size(variable, offset, site, value);        \
        put((Place){here->span_data + offset, here->span_state + offset}, value, size);                                      \
    }
SHARED(4) SHARED(8)

// Keeps the two highest indices that a guard saw: their difference is the stride between threads.
void pf_guard(i64 index, i64 bound, i64 site) {
    Site *guard = &sites[site];
    if (index > guard->highest) guard->second_highest = guard->highest, guard->highest = index;
    else if (UNLIKELY(index > guard->second_highest && index < guard->highest)) guard->second_highest = index;
    if (UNLIKELY(index < guard->lowest)) guard->lowest = index;
    guard->bound = bound;
}

// In a counted build, at the start of a stretch. Returns whether this visit is traced.
i64 pf_visit(i64 point) {
    u32 visits = ++pf_visits[point][current->number];
    if (__builtin_expect(visits > pf_most_traced, 1)) return 0;
    return pf_trace_visit(point, visits == pf_most_traced, 0), 1;
}

void pf_yield(i64 site) { current->status |= READY, current->site = site; }

// The thread has passed `ahead` barriers that its block has yet to.
INLINED void pf_barrier(i64 site, i64 ahead) {
    if (UNLIKELY(pf_barriers.sites[ahead] != site)) return pf_barrier_slowly(site, ahead);
    wait_at(site, ahead + 1);
}
i64 pf_may_pass(i64 site, i64 ahead) { return pf_barriers.passable[ahead] == site; }
void pf_catch_up(i64 ahead) { wait_at(pf_barriers.sites[ahead - 1], ahead); }
void pf_end_ahead(i64 ahead) {
    Thread *thread = current;
    thread->is_excused = 0, pf_barriers_left[thread->number] = ahead;
}

void pf_early_return(void) { current->is_excused = 1; }
i64 pf_sync_result(void) { return pf_shuffle_taint = current->result_taint, current->result; }

void pf_sync(i64 site, i64 operation, i64 mask, i64 value, i64 lane_argument, i64 width) {
    Thread *thread = current;
    if (operation < SYNC_WARP) pf_barrier(site, 0), pf_barriers.is_vote = 1;
    else thread->status |= AT_WARP_SYNC, thread->site = site;
    thread->operation = operation, thread->mask = mask, thread->taint = pf_shuffle_taint;
    thread->value = value, thread->lane_argument = lane_argument, thread->width = width;
}

// Each kernel gets its own copy of these two. They run each lane once, and return all the states that the lanes end in.
// A kernel reads `running` in place of `current`, and so finds it in a register.
void *pf_kernel(const u8 *arguments, void *frame, Thread **running);
void pf_kernel_resume(void *frame, Thread **running);

i64 pf_start_lanes(Thread *lanes, i64 count) {
    const u8 *arguments = launch->arguments;
    u8 *stack = pf_free_stack, *frame = pf_free_frame;
    i64 stack_bytes = launch->stack_bytes, frame_bytes = frame_stride();
    u8 states = 0;
    for (Thread *thread = lanes; thread != lanes + count; thread++) {
        current = thread, thread->status = DONE;
        thread->is_excused = thread->stack_top = thread->generation = thread->depth = thread->bad_bound = 0;
        thread->stack = stack;
        pf_kernel(arguments, frame, &(Thread *){thread});
        // One that ends without being suspended leaves its stack and frame to the next, still in this CPU's cache.
        if (UNLIKELY(thread->status)) states |= thread->status, thread->frame = frame, stack += stack_bytes, frame += frame_bytes;
    }
    pf_free_stack = stack, pf_free_frame = frame;
    return states;
}

i64 pf_resume_lanes(Thread *lanes, i64 count) {
    u8 states = 0;
    for (Thread *thread = lanes; thread != lanes + count; thread++) {
        current = thread, thread->status = DONE;
        pf_kernel_resume(thread->frame, &(Thread *){thread});
        states |= thread->status;
    }
    return states;
}
