// What the host's side of a library is built on. Whatever goes wrong in these is placed at the program's own call.
#pragma once
#pragma clang system_header
#include <cuda_runtime.h>
#include <stdlib.h>

// Launches the one kernel of a file in `libraries`, with at least `count` threads along x, in blocks of up to 256.
// The file is compiled with `macros`, which spaces separate, and with `name` for NAME. The arguments go by address.
#define PF_LAUNCH(file, macros, name, count, stream, ...) \
    ({ const void *pf_table[] = {__VA_ARGS__}; PF_CALL(launch_for_library, file, macros, name, count, pf_table, stream); })

// Device memory that the library keeps, and that is no leak of the program's.
#define PF_ALLOCATE(result, size, name) PF_CALL(allocate_for_library, result, size, name)
#define PF_FREE(address) PF_CALL(free_for_library, address)

// A call that we lack, for C. Only an overloadable function may have `...` as its one parameter there.
#ifndef __cplusplus
#undef PF_LACKS
#define PF_LACKS(Status, name) \
    static inline __attribute__((overloadable)) Status name(...) { return (Status)PF_CALL(lack, #name); }
#endif

// Defines a function that stops the program at `name`, which we lack. In a kernel, it stops the launch.
#ifdef __CUDACC__
#define PF_STOPS_KERNEL(function, name) __device__ void function() PF_RUNTIME("missing.`" name "`");
#else
#define PF_STOPS_KERNEL(function, name)
#endif
#define PF_STOPS(function, name) PF_STOPS_KERNEL(function, name) inline void function() { PF_CALL(lack, name); }

// Records a finding with this cause, about one of a call's arguments.
#define PF_REFUSE(cause, function, name, given, least) \
    PF_CALL(refuse_argument, cause, function, name, (long long)(given), (long long)(least))
