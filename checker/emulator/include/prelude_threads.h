// Barriers, warp calls and atomics. The labels name members of Sync, Atomic and Scope in runtime/abi.py.

__device__ void pf___syncthreads() PF_RUNTIME("sync.BLOCK");
#define __syncthreads pf___syncthreads
__device__ int __syncthreads_count(int) PF_RUNTIME("sync.BLOCK_COUNT");
__device__ int __syncthreads_and(int) PF_RUNTIME("sync.BLOCK_AND");
__device__ int __syncthreads_or(int) PF_RUNTIME("sync.BLOCK_OR");
__device__ void __threadfence() PF_RUNTIME("fence.DEVICE");
__device__ void __threadfence_block() PF_RUNTIME("fence.BLOCK");
__device__ void __threadfence_system() PF_RUNTIME("fence.DEVICE");

__device__ void __syncwarp(unsigned mask = ~0u) PF_RUNTIME("sync.WARP");
__device__ unsigned __ballot_sync(unsigned mask, int) PF_RUNTIME("sync.BALLOT");
__device__ int __all_sync(unsigned mask, int) PF_RUNTIME("sync.ALL");
__device__ int __any_sync(unsigned mask, int) PF_RUNTIME("sync.ANY");
__device__ unsigned __activemask() PF_RUNTIME("sync.ACTIVE");

// Matches and reductions leave out the lanes that have returned or do not exist.
PF_INLINE unsigned pf_present_lanes(unsigned mask) { return __ballot_sync(mask, 1); }

#define PF_WARP_CALLS(T, tag)                                                                                  \
    __device__ T __shfl_sync(unsigned, T, int, int width = 32) PF_RUNTIME("sync.SHUFFLE." tag);                \
    __device__ T __shfl_up_sync(unsigned, T, unsigned, int width = 32) PF_RUNTIME("sync.SHUFFLE_UP." tag);     \
    __device__ T __shfl_down_sync(unsigned, T, unsigned, int width = 32) PF_RUNTIME("sync.SHUFFLE_DOWN." tag); \
    __device__ T __shfl_xor_sync(unsigned, T, int, int width = 32) PF_RUNTIME("sync.SHUFFLE_XOR." tag);        \
    __device__ unsigned __match_any_sync(unsigned, T) PF_RUNTIME("sync.MATCH." tag);                           \
    PF_INLINE unsigned __match_all_sync(unsigned mask, T value, int *agree) {                                  \
        unsigned lanes = pf_present_lanes(mask);                                                               \
        return (*agree = __match_any_sync(mask, value) == lanes) ? lanes : 0;                                  \
    }
PF_WARP_CALLS(int, "i") PF_WARP_CALLS(unsigned, "u") PF_WARP_CALLS(long, "l") PF_WARP_CALLS(unsigned long, "ul")
PF_WARP_CALLS(long long, "ll") PF_WARP_CALLS(unsigned long long, "ull") PF_WARP_CALLS(float, "f") PF_WARP_CALLS(double, "d")

#define PF_REDUCE(name, T, combined)                             \
    PF_INLINE T __reduce_##name##_sync(unsigned mask, T value) { \
        unsigned rest = pf_present_lanes(mask);                  \
        T a = __shfl_sync(mask, value, __builtin_ctz(rest));     \
        while (rest &= rest - 1) {                               \
            T b = __shfl_sync(mask, value, __builtin_ctz(rest)); \
            a = combined;                                        \
        }                                                        \
        return a;                                                \
    }
#define PF_REDUCTIONS(T) PF_REDUCE(add, T, (unsigned)a + b) PF_REDUCE(min, T, a < b ? a : b) PF_REDUCE(max, T, a < b ? b : a)
PF_REDUCTIONS(int) PF_REDUCTIONS(unsigned)
PF_REDUCE(and, unsigned, a & b) PF_REDUCE(or, unsigned, a | b) PF_REDUCE(xor, unsigned, a ^ b)

#define PF_ATOMIC(name, operation, T, tag)                                               \
    __device__ T name(T *, T) PF_RUNTIME("atomic." #operation "." tag);                  \
    __device__ T name##_block(T *, T) PF_RUNTIME("atomic." #operation "." tag ".BLOCK"); \
    __device__ T name##_system(T *, T) PF_RUNTIME("atomic." #operation "." tag);
#define PF_INTEGER_ATOMICS(T, tag, min, max)                            \
    PF_ATOMIC(atomicMin, min, T, tag) PF_ATOMIC(atomicMax, max, T, tag) \
    PF_ATOMIC(atomicAnd, AND, T, tag) PF_ATOMIC(atomicOr, OR, T, tag) PF_ATOMIC(atomicXor, XOR, T, tag)
#define PF_WORD_ATOMICS(T, tag)                                                     \
    PF_ATOMIC(atomicAdd, ADD, T, tag) PF_ATOMIC(atomicExch, EXCH, T, tag)           \
    __device__ T atomicCAS(T *, T, T) PF_RUNTIME("atomic.CAS." tag);                \
    __device__ T atomicCAS_block(T *, T, T) PF_RUNTIME("atomic.CAS." tag ".BLOCK"); \
    __device__ T atomicCAS_system(T *, T, T) PF_RUNTIME("atomic.CAS." tag);
PF_INTEGER_ATOMICS(int, "i", MIN, MAX) PF_INTEGER_ATOMICS(unsigned, "u", UMIN, UMAX)
PF_INTEGER_ATOMICS(long long, "ll", MIN, MAX) PF_INTEGER_ATOMICS(unsigned long long, "ull", UMIN, UMAX)
PF_WORD_ATOMICS(int, "i") PF_WORD_ATOMICS(unsigned, "u") PF_WORD_ATOMICS(unsigned long long, "ull")
PF_ATOMIC(atomicSub, SUB, int, "i") PF_ATOMIC(atomicSub, SUB, unsigned, "u")
PF_ATOMIC(atomicInc, INC, unsigned, "u") PF_ATOMIC(atomicDec, DEC, unsigned, "u")
PF_ATOMIC(atomicAdd, FADD, float, "f") PF_ATOMIC(atomicAdd, FADD, double, "d") PF_ATOMIC(atomicExch, EXCH, float, "f")
__device__ unsigned short atomicCAS(unsigned short *, unsigned short, unsigned short) PF_RUNTIME("atomic.CAS.us");
// On a GPU too, only each member's sum is atomic.
#define PF_VECTOR_ATOMICS(add)                                                                  \
    PF_INLINE float2 add(float2 *to, float2 v) { return {add(&to->x, v.x), add(&to->y, v.y)}; } \
    PF_INLINE float4 add(float4 *to, float4 v) {                                                \
        return {add(&to->x, v.x), add(&to->y, v.y), add(&to->z, v.z), add(&to->w, v.w)};        \
    }
PF_VECTOR_ATOMICS(atomicAdd) PF_VECTOR_ATOMICS(atomicAdd_block) PF_VECTOR_ATOMICS(atomicAdd_system)

// Cache hints change nothing here.
#define PF_HINTED_LOAD(name) template <class T> PF_INLINE T name(const T *address) { return *address; }
// compiler/sharing.py knows this one by its parameter's name.
template <class T> PF_INLINE T __ldg(const T *pf_cached) { return *pf_cached; }
PF_HINTED_LOAD(__ldcg) PF_HINTED_LOAD(__ldca) PF_HINTED_LOAD(__ldcs)
