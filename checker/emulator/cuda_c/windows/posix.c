// What programs from Linux expect of a C library, where neither Windows nor MinGW has it or behaves the same.
#include <io.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// A program may bring its own.
#define REPLACEABLE __attribute__((weak))

// The system's own may open a dialogue box.
void _assert(const char *condition, const char *file, unsigned line) {
    fprintf(stderr, "%s:%u: Assertion `%s' failed.\n", file, line, condition);
    abort();
}

static unsigned at_once(size_t size) { return size < INT32_MAX ? size : INT32_MAX; }
REPLACEABLE ssize_t read(int file, void *to, size_t size) { return _read(file, to, at_once(size)); }
REPLACEABLE ssize_t write(int file, const void *from, size_t size) { return _write(file, from, at_once(size)); }

REPLACEABLE ssize_t getdelim(char **line, size_t *room, int delimiter, FILE *file) {
    size_t length = 0;
    for (int letter = 0; (!length || letter != delimiter) && (letter = getc(file)) != EOF; (*line)[length] = 0) {
        if (!*line || length + 2 > *room) *line = realloc(*line, *room = 2 * length + 120);
        (*line)[length++] = letter;
    }
    return length ? length : -1;
}

REPLACEABLE char *strndup(const char *text, size_t most) {
    size_t length = strnlen(text, most);
    char *copy = calloc(length + 1, 1);
    return copy ? memcpy(copy, text, length) : NULL;
}

// POSIX gives these numbers.
static uint64_t state48 = 0;
static uint64_t next48(void) { return state48 = (0x5DEECE66D * state48 + 0xB) & ((1ull << 48) - 1); }
REPLACEABLE void srand48(long seed) { state48 = (uint64_t)(uint32_t)seed << 16 | 0x330E; }
REPLACEABLE double drand48(void) { return next48() * 0x1p-48; }
REPLACEABLE long lrand48(void) { return next48() >> 17; }

REPLACEABLE void sincos(double x, double *sine, double *cosine) { *sine = sin(x), *cosine = cos(x); }
REPLACEABLE void sincosf(float x, float *sine, float *cosine) { *sine = sinf(x), *cosine = cosf(x); }
REPLACEABLE float fabsf(float x) { return __builtin_fabsf(x); }
REPLACEABLE long double fabsl(long double x) { return __builtin_fabsl(x); }
REPLACEABLE float frexpf(float x, int *power) { return frexp(x, power); }
REPLACEABLE float ldexpf(float x, int power) { return ldexp(x, power); }

// clang calls these for C's complex numbers.
#pragma STDC CX_LIMITED_RANGE ON
#define COMPLEX(T, name, sign) \
    _Complex T name(T a, T b, T c, T d) { return __builtin_complex(a, b) sign __builtin_complex(c, d); }
COMPLEX(float, __mulsc3, *) COMPLEX(float, __divsc3, /) COMPLEX(double, __muldc3, *) COMPLEX(double, __divdc3, /)

// MinGW's threads need these, and ziglang has them only in Zig. A lock is -1 while it is free.
REPLACEABLE int pthread_spin_init(intptr_t *lock, int is_shared) { return *lock = -1, 0; }
REPLACEABLE int pthread_spin_destroy(intptr_t *lock) { return 0; }
REPLACEABLE int pthread_spin_unlock(intptr_t *lock) { return __atomic_store_n(lock, -1, __ATOMIC_RELEASE), 0; }
REPLACEABLE int pthread_spin_lock(intptr_t *lock) {
    while (!__atomic_exchange_n(lock, 0, __ATOMIC_ACQUIRE)) {}
    return 0;
}
