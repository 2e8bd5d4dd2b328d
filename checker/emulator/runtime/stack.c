// Puts local variables and coroutine frames on a thread's stack.
#include "address.h"
#include "faults.h"

static u8 *push(i64 size, i64 site) {
    size = (size + STACK_UNIT - 1) / STACK_UNIT * STACK_UNIT;
    if (current->stack_top + size > launch->stack_bytes) {
        if (!(current->status & DEAD)) report_here(PROBLEM_STACK_OVERFLOW, site);
        kill_thread(ABORT_ILLEGAL_ADDRESS);
        return 0;
    }
    current->stack_top += size;
    return current->stack + current->stack_top - size;
}

// `initial` holds a kernel's by-value argument; every other variable starts unset.
i64 pf_local(i64 site, const u8 *initial) {
    i64 size = sites[site].size, position = current->stack_top;
    Local *local = (Local *)push(sizeof(Local) + 2 * size, site);
    if (!local) return 0;
    i64 tag = local_tag(current->generation++, position);
    *local = (Local){tag ^ (i64)local, size, site, 0};
    u8 *data = (u8 *)(local + 1);
    __builtin_memset(data, 0, 2 * size);
    if (initial) __builtin_memcpy(data, initial, size), __builtin_memset(data + size, BYTE_WRITTEN, size);
    if (initial && UNLIKELY(launch->argument_state))
        __builtin_memcpy(data + size, launch->argument_state + (initial - launch->arguments), size);
    pf_fuel -= ACCESS_COST + size / 8;
    return tag + LOCAL_MIDDLE;
}

// A device function that waits needs its frame even when the stack is full. That thread is dead, so a spare one will do.
void *pf_frame(i64 size, i64 site) {
    static void *spare;
    u8 *frame = push(size, site);
    if (UNLIKELY(!frame)) return spare = realloc(spare, size);
    // Through the header of a dead variable, a stale pointer could write the frame.
    for (i64 start = 0; start < size; start += STACK_UNIT) ((volatile Local *)(frame + start))->tag = 0;
    return frame;
}
