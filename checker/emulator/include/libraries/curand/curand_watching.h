// Notices a state that was never seeded, or whose number is drawn twice because a copy was not stored back.
//
// A watched state gets a new serial number at each draw, so one that is met twice was copied. That takes a call of
// Python's, so only the states that a launch's first two threads seed are watched, and only so many draws.
#pragma once
#pragma clang system_header

#define PF_SEEDED 0x5e000000u
#define PF_SERIAL 0x00ffffffu
#define PF_MOST_WATCHED_DRAWS 20000

// How many times the program has given this key, this time included.
__device__ unsigned long long pf_count(unsigned long long key) PF_RUNTIME("count");
__device__ void pf_unseeded(double, double) PF_RUNTIME("report.unseeded-state");
__device__ void pf_repeated(double, double) PF_RUNTIME("report.repeated-numbers");

PF_INLINE unsigned pf_new_serial(unsigned most) {
    unsigned long long serial = pf_count(0);
    return serial > most ? 0 : serial;
}

PF_INLINE void pf_note_seeding(pf_random_extras &extras) {
    bool is_watched = !(threadIdx.x >> 1 | threadIdx.y | threadIdx.z | blockIdx.x | blockIdx.y | blockIdx.z);
    extras.stamp = PF_SEEDED | (is_watched ? pf_new_serial(PF_SERIAL) : 0);
    extras.spare_double = extras.spare_float = extras.double_kind = extras.float_kind = 0;
}

// Copies that skip ahead are meant to part ways.
PF_INLINE void pf_note_skip(pf_random_extras &extras) { extras.stamp &= ~PF_SERIAL; }

PF_INLINE void pf_check_draw(pf_random_extras &extras) {
    unsigned stamp = extras.stamp;
    if (stamp == PF_SEEDED) return;
    unsigned next = 0;
    if ((stamp & ~PF_SERIAL) != PF_SEEDED) pf_unseeded(0, 0);
    else if (pf_count(stamp & PF_SERIAL) > 1) pf_repeated(0, 0);
    else next = pf_new_serial(PF_MOST_WATCHED_DRAWS);
    extras.stamp = PF_SEEDED | next;
}
