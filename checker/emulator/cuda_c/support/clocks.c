// Shifts what the program's clocks say: they leave out the emulator's time, and show the device's in its place.
#include <sys/time.h>
#include <time.h>

#include "support.h"

enum { WALL, CPU };
#define GIGA 1000000000LL
static int64_t paused_at[2], hidden[2], resumed_at;
static int pauses;  // one for each thread that is in the emulator
static bool is_cpu_read;  // That clock is slow to read, so it is followed only for a program that does.

static int64_t now(int kind) {
    struct timespec wall;
    if (kind == CPU) return is_cpu_read ? clock() * (GIGA / CLOCKS_PER_SEC) : 0;
    return timespec_get(&wall, TIME_UTC), wall.tv_sec * GIGA + wall.tv_nsec;
}

void pause_clocks(void) {
    if (__atomic_fetch_add(&pauses, 1, __ATOMIC_ACQ_REL) || !resumed_at) return;
    paused_at[WALL] = now(WALL), paused_at[CPU] = now(CPU);
    if (paused_at[WALL] > resumed_at) process->worked_ns += paused_at[WALL] - resumed_at;
}

void resume_clocks(void) {
    if (__atomic_sub_fetch(&pauses, 1, __ATOMIC_ACQ_REL) || !process->is_timed) return;
    if (paused_at[CPU]) hidden[CPU] += now(CPU) - paused_at[CPU];
    resumed_at = now(WALL);
    if (paused_at[WALL]) hidden[WALL] += resumed_at - paused_at[WALL];
}

static int64_t shift(int kind) {
    is_cpu_read |= kind == CPU;
    int64_t paused = pauses && paused_at[kind] ? now(kind) - paused_at[kind] : 0;
    return process->added_ns - hidden[kind] - paused;
}

// Each of these follows a call that has read a clock. See host/clocks.py.
int64_t pf_shift_ticks(int64_t ticks, int64_t per_second) { return ticks + shift(WALL) / (GIGA / per_second); }
clock_t pf_shift_clock(clock_t ticks) { return ticks + shift(CPU) / (GIGA / CLOCKS_PER_SEC); }
double pf_shift_seconds(double seconds) { return seconds + (double)shift(WALL) / GIGA; }

void pf_shift_timeval(struct timeval *time) {
    if (!time) return;
    int64_t micros = pf_shift_ticks(time->tv_sec * 1000000LL + time->tv_usec, 1000000);
    time->tv_sec = micros / 1000000, time->tv_usec = micros % 1000000;
}

void pf_shift_timespec(struct timespec *time, int id) {
    int64_t nanos = time->tv_sec * GIGA + time->tv_nsec + shift(WALL);
    if (id == CLOCK_PROCESS_CPUTIME_ID || id == CLOCK_THREAD_CPUTIME_ID) nanos = shift(CPU), nanos += now(CPU);
    time->tv_sec = nanos / GIGA, time->tv_nsec = nanos % GIGA;
}

#ifdef _WIN32
int QueryPerformanceFrequency(int64_t *);

void pf_shift_counter(int64_t *ticks) {
    int64_t per_second;
    QueryPerformanceFrequency(&per_second);
    *ticks += (double)shift(WALL) * per_second / GIGA;
}
#endif
