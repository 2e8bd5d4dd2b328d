// cuFFT under FFTW's names is declared too.
#pragma once
#pragma clang system_header
#include <stddef.h>
#include <stdio.h>

#include "cufft.h"

#define FFTW_FORWARD (-1)
#define FFTW_BACKWARD 1
#define FFTW_INVERSE 1
#define FFTW_ESTIMATE 1
#define FFTW_MEASURE 2
#define FFTW_PATIENT 3
#define FFTW_EXHAUSTIVE 4
#define FFTW_WISDOM_ONLY 5
#define FFTW_DESTROY_INPUT 8
#define FFTW_PRESERVE_INPUT 12
#define FFTW_UNALIGNED 16

#if !defined(FFTW_NO_Complex) && defined(_Complex_I) && defined(complex)
#define PF_FFTW_COMPLEX(Real, name) typedef Real _Complex name;
#else
#define PF_FFTW_COMPLEX(Real, name) typedef Real name[2];
#endif
typedef struct { int n, is, os; } fftw_iodim, fftwf_iodim;
typedef struct { ptrdiff_t n, is, os; } fftw_iodim64, fftwf_iodim64;

#define PF_FFTW_KINDS(Result, start, end) PF_LACKS(Result, start##end) PF_LACKS(Result, start##_r2c##end) PF_LACKS(Result, start##_c2r##end)
#define PF_FFTW(Real, fftw)                                                                                                   \
    PF_FFTW_COMPLEX(Real, fftw##_complex)                                                                                     \
    typedef void *fftw##_plan;                                                                                                \
    PF_FFTW_KINDS(void *, fftw##_plan_dft, ) PF_FFTW_KINDS(void *, fftw##_plan_dft, _1d)                                      \
    PF_FFTW_KINDS(void *, fftw##_plan_dft, _2d) PF_FFTW_KINDS(void *, fftw##_plan_dft, _3d)                                   \
    PF_FFTW_KINDS(void *, fftw##_plan_many_dft, ) PF_FFTW_KINDS(void *, fftw##_plan_guru_dft, )                               \
    PF_FFTW_KINDS(void *, fftw##_plan_guru64_dft, ) PF_FFTW_KINDS(void, fftw##_execute_dft, )                                 \
    PF_LACKS(void, fftw##_execute) PF_LACKS(void, fftw##_destroy_plan) PF_LACKS(void, fftw##_cleanup)                         \
    PF_LACKS(void, fftw##_print_plan) PF_LACKS(void, fftw##_set_timelimit) PF_LACKS(double, fftw##_cost)                      \
    PF_LACKS(void, fftw##_flops) PF_LACKS(void, fftw##_export_wisdom_to_file) PF_LACKS(void, fftw##_import_wisdom_from_file)  \
    PF_LACKS(void *, fftw##_malloc) PF_LACKS(void, fftw##_free)
PF_FFTW(double, fftw) PF_FFTW(float, fftwf)
