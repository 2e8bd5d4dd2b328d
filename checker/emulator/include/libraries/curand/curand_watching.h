// Notices a state that was never seeded, or whose first number is drawn twice because a copy was not stored back.
//
// Only the states that a launch's first thread seeds are watched for that, and only until their first number.
#pragma once
#pragma clang system_header

#define PF_SEEDED 0x5e000000u
#define PF_SEEDINGS 0x00ffffffu

// How many times the program has given this key, this time included.
__device__ unsigned long long pf_count(unsigned long long key) PF_RUNTIME("count");
__device__ void pf_unseeded(double, double) PF_RUNTIME("report.unseeded-state");
__device__ void pf_repeated(double, double) PF_RUNTIME("report.repeated-numbers");

PF_INLINE void pf_note_seeding(pf_random_extras &extras) {
    bool is_first = !(threadIdx.x | threadIdx.y | threadIdx.z | blockIdx.x | blockIdx.y | blockIdx.z);
    unsigned long long number = is_first ? pf_count(0) : 0;
    extras.stamp = PF_SEEDED | (number > PF_SEEDINGS ? 0 : number);
    extras.spare_double = extras.spare_float = extras.double_kind = extras.float_kind = 0;
}

// Copies that skip ahead are meant to part ways.
PF_INLINE void pf_note_skip(pf_random_extras &extras) { extras.stamp &= ~PF_SEEDINGS; }

PF_INLINE void pf_check_draw(pf_random_extras &extras) {
    unsigned stamp = extras.stamp;
    if (stamp == PF_SEEDED) return;
    if ((stamp & ~PF_SEEDINGS) != PF_SEEDED) pf_unseeded(0, 0);
    else if (pf_count(stamp & PF_SEEDINGS) > 1) pf_repeated(0, 0);
    extras.stamp = PF_SEEDED;
}
