// Notices a state that was never seeded, or whose number is drawn twice because a copy was not stored back.
//
// Each seeding gets a serial number, and a state counts its draws. runtime/generators.c knows how far any copy has come.
#pragma once
#pragma clang system_header

#define PF_SEEDED 0x5eed

__device__ unsigned long long pf_new_generator() PF_RUNTIME("generator.new");
__device__ unsigned long long pf_was_drawn(unsigned long long serial, unsigned long long draws) PF_RUNTIME("generator.draw");
__device__ void pf_unseeded(double, double) PF_RUNTIME("report.unseeded-state");
__device__ void pf_repeated(double, double) PF_RUNTIME("report.repeated-numbers");

// Copies that skip ahead are meant to part ways.
PF_INLINE void pf_note_skip(pf_random_extras &extras) { extras.serial = pf_new_generator(), extras.draws = 0; }

PF_INLINE void pf_note_seeding(pf_random_extras &extras) {
    pf_note_skip(extras);
    extras.mark = PF_SEEDED;
    extras.spare_double = extras.spare_float = extras.double_kind = extras.float_kind = 0;
}

PF_INLINE void pf_check_draw(pf_random_extras &extras) {
    if (extras.mark != PF_SEEDED) pf_unseeded(0, 0), pf_note_seeding(extras);
    else if (pf_was_drawn(extras.serial, extras.draws++)) pf_repeated(0, 0), pf_note_skip(extras);
}
