// OpenMP's library, for a team of one thread. The compiler passes over `#pragma omp`, so each region runs in order.
#pragma once
#pragma clang system_header
#include <time.h>

#define PF_OMP static inline __attribute__((always_inline, nodebug))

PF_OMP int omp_get_thread_num(void) { return 0; }
PF_OMP int omp_get_num_threads(void) { return 1; }
PF_OMP int omp_get_max_threads(void) { return 1; }
PF_OMP int omp_get_thread_limit(void) { return 1; }
PF_OMP int omp_get_num_procs(void) { return 1; }
PF_OMP int omp_in_parallel(void) { return 0; }
PF_OMP int omp_in_final(void) { return 1; }
PF_OMP int omp_get_dynamic(void) { return 0; }
PF_OMP int omp_get_nested(void) { return 0; }
PF_OMP int omp_get_level(void) { return 0; }
PF_OMP int omp_get_active_level(void) { return 0; }
PF_OMP int omp_get_max_active_levels(void) { return 0; }
PF_OMP int omp_get_ancestor_thread_num(int level) { return level ? -1 : 0; }
PF_OMP int omp_get_team_size(int level) { return level ? -1 : 1; }
PF_OMP int omp_get_team_num(void) { return 0; }
PF_OMP int omp_get_num_teams(void) { return 1; }
PF_OMP int omp_get_num_devices(void) { return 0; }
PF_OMP int omp_is_initial_device(void) { return 1; }
PF_OMP void omp_set_num_threads(int count) {}
PF_OMP void omp_set_dynamic(int is_on) {}
PF_OMP void omp_set_nested(int is_on) {}
PF_OMP void omp_set_max_active_levels(int levels) {}

typedef enum omp_sched_t { omp_sched_static = 1, omp_sched_dynamic, omp_sched_guided, omp_sched_auto } omp_sched_t;
PF_OMP void omp_set_schedule(omp_sched_t kind, int chunk) {}
PF_OMP void omp_get_schedule(omp_sched_t *kind, int *chunk) { *kind = omp_sched_static, *chunk = 0; }

typedef struct { int depth; } omp_lock_t;
PF_OMP void omp_init_lock(omp_lock_t *lock) { lock->depth = 0; }
PF_OMP void omp_destroy_lock(omp_lock_t *lock) {}
PF_OMP void omp_set_lock(omp_lock_t *lock) { lock->depth = 1; }
PF_OMP void omp_unset_lock(omp_lock_t *lock) { lock->depth = 0; }
PF_OMP int omp_test_lock(omp_lock_t *lock) { return lock->depth ? 0 : ++lock->depth; }

typedef struct { int depth; } omp_nest_lock_t;
PF_OMP void omp_init_nest_lock(omp_nest_lock_t *lock) { lock->depth = 0; }
PF_OMP void omp_destroy_nest_lock(omp_nest_lock_t *lock) {}
PF_OMP void omp_set_nest_lock(omp_nest_lock_t *lock) { lock->depth++; }
PF_OMP void omp_unset_nest_lock(omp_nest_lock_t *lock) { lock->depth--; }
PF_OMP int omp_test_nest_lock(omp_nest_lock_t *lock) { return ++lock->depth; }

PF_OMP double omp_get_wtick(void) { return 1e-9; }
PF_OMP double omp_get_wtime(void) {
    struct timespec now;
    timespec_get(&now, TIME_UTC);
    return now.tv_sec + now.tv_nsec * omp_get_wtick();
}
