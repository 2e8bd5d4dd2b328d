// Atomic operations on a word of 1, 2, 4 or 8 bytes. In a kernel, a memory order is a fence on that side of an
// atomic, which serves that atomic alone.
#pragma once
#pragma clang system_header
#include <cuda_runtime.h>
#include <stdint.h>

namespace cuda {

enum thread_scope { thread_scope_system = 0, thread_scope_device = 1, thread_scope_block = 2, thread_scope_thread = 10 };
enum memory_order {
    memory_order_relaxed = __ATOMIC_RELAXED,
    memory_order_consume = __ATOMIC_CONSUME,
    memory_order_acquire = __ATOMIC_ACQUIRE,
    memory_order_release = __ATOMIC_RELEASE,
    memory_order_acq_rel = __ATOMIC_ACQ_REL,
    memory_order_seq_cst = __ATOMIC_SEQ_CST,
};

namespace pf {

template <int size> struct word_of {
    static_assert(size < 0, "the emulator's atomics have 1, 2, 4 or 8 bytes");
    using type = unsigned char;
};
template <> struct word_of<1> { using type = unsigned char; };
template <> struct word_of<2> { using type = unsigned short; };
template <> struct word_of<4> { using type = unsigned; };
template <> struct word_of<8> { using type = unsigned long long; };
template <class T> using word = typename word_of<sizeof(T)>::type;

template <class To, class From> __host__ __device__ To same_bits(From value) {
    if constexpr (__is_scalar(To) && __is_scalar(From) && !__is_floating_point(To) && !__is_floating_point(From)) {
        return (To)value;
    } else {
        From copy = value;
        return __builtin_bit_cast(To, copy);
    }
}

// Each has the name of a member of Atomic in runtime/abi.py. The last five need a word of 4 or 8 bytes.
#define PF_OPERATIONS(EACH, ...)                                                                   \
    EACH(ADD, __VA_ARGS__) EACH(SUB, __VA_ARGS__) EACH(AND, __VA_ARGS__) EACH(OR, __VA_ARGS__)     \
    EACH(XOR, __VA_ARGS__) EACH(EXCH, __VA_ARGS__) EACH(MIN, __VA_ARGS__) EACH(MAX, __VA_ARGS__)   \
    EACH(UMIN, __VA_ARGS__) EACH(UMAX, __VA_ARGS__) EACH(FADD, __VA_ARGS__)
#define PF_LISTED(name, ...) name,
enum operation { PF_OPERATIONS(PF_LISTED) };

#ifdef __CUDA_ARCH__
constexpr bool is_on_device = true;

template <class W, bool is_in_block> struct primitives;
#define PF_PRIMITIVE(name, W, label) static __device__ W do_##name(W *, W) PF_RUNTIME("atomic." #name "." label);
#define PF_SCOPED(W, is_in_block, label)                                      \
    template <> struct primitives<W, is_in_block> {                           \
        PF_OPERATIONS(PF_PRIMITIVE, W, label)                                 \
        static __device__ W do_CAS(W *, W, W) PF_RUNTIME("atomic.CAS." label); \
    };
#define PF_PRIMITIVES(size) \
    PF_SCOPED(word_of<size>::type, false, "w" #size) PF_SCOPED(word_of<size>::type, true, "w" #size ".BLOCK")
PF_PRIMITIVES(1) PF_PRIMITIVES(2) PF_PRIMITIVES(4) PF_PRIMITIVES(8)

// See runtime/ordering.c and flags.c.
__device__ void set_aside(bool hides_seen) PF_RUNTIME("set_aside");
__device__ void see_again(void *address) PF_RUNTIME("see_again");
__device__ void take_back(bool ends_release) PF_RUNTIME("take_back");

template <class = void> __host__ __device__ void fence(memory_order order, thread_scope scope) {
    set_aside(order == memory_order_release);
    if (scope < thread_scope_block) __threadfence();
    else if (scope == thread_scope_block) __threadfence_block();
    take_back(order < memory_order_release);
}

template <thread_scope scope> struct words {
    template <class W> using of = primitives<W, scope >= thread_scope_block>;

    static __host__ __device__ void fence_in_scope() {
        if constexpr (scope < thread_scope_block) __threadfence();
        else if constexpr (scope == thread_scope_block) __threadfence_block();
    }
    static __host__ __device__ void begin(memory_order order) {
        set_aside(order != memory_order_relaxed);
        if (order >= memory_order_release) fence_in_scope();
    }
    // The result is handed on and never stored, so that the checks can see when nothing looks at it.
    template <class W> static __host__ __device__ W ended(W result, W *address, memory_order order) {
        if (order != memory_order_relaxed && order != memory_order_release) see_again(address), fence_in_scope();
        return take_back(true), result;
    }

    template <operation chosen, class W> static __host__ __device__ W apply(W *address, W value, memory_order order) {
        begin(order);
#define PF_IF_CHOSEN(name, ...) if constexpr (chosen == name) return ended(of<W>::do_##name(address, value), address, order);
        PF_OPERATIONS(PF_IF_CHOSEN)
    }
    template <class W> static __host__ __device__ W load(W *address, memory_order order) {
        set_aside(order != memory_order_relaxed);
        return ended(of<W>::do_OR(address, 0), address, order);
    }
    template <class W> static __host__ __device__ void store(W *address, W value, memory_order order) {
        begin(order), of<W>::do_EXCH(address, value), take_back(true);
    }
    // Returns what was there.
    template <class W>
    static __host__ __device__ W swap_if(W *address, W expected, W desired, memory_order success, memory_order failure) {
        begin(success);
        W old = of<W>::do_CAS(address, expected, desired);
        return ended(old, address, old == expected ? success : failure);
    }
};
#else
constexpr bool is_on_device = false;

__host__ __device__ inline void fence(memory_order, thread_scope) { __atomic_thread_fence(__ATOMIC_SEQ_CST); }

// The strongest order is right for every other.
template <thread_scope scope> struct words {
    template <class W> static __host__ __device__ W *reached(W *address) {
        if constexpr (scope == thread_scope_system) PF_CALL(atomics.use_on_host, address, (long long)sizeof(W));
        return address;
    }
    template <operation chosen, class W> static __host__ __device__ W apply(W *address, W value, memory_order) {
        if constexpr (chosen == ADD) return __atomic_fetch_add(reached(address), value, __ATOMIC_SEQ_CST);
        if constexpr (chosen == SUB) return __atomic_fetch_sub(reached(address), value, __ATOMIC_SEQ_CST);
        if constexpr (chosen == AND) return __atomic_fetch_and(reached(address), value, __ATOMIC_SEQ_CST);
        if constexpr (chosen == OR) return __atomic_fetch_or(reached(address), value, __ATOMIC_SEQ_CST);
        if constexpr (chosen == XOR) return __atomic_fetch_xor(reached(address), value, __ATOMIC_SEQ_CST);
        if constexpr (chosen == EXCH) return __atomic_exchange_n(reached(address), value, __ATOMIC_SEQ_CST);
    }
    template <class W> static __host__ __device__ W load(W *address, memory_order) {
        return __atomic_load_n(reached(address), __ATOMIC_SEQ_CST);
    }
    template <class W> static __host__ __device__ void store(W *address, W value, memory_order) {
        __atomic_store_n(reached(address), value, __ATOMIC_SEQ_CST);
    }
    template <class W> static __host__ __device__ W swap_if(W *address, W expected, W desired, memory_order, memory_order) {
        return __sync_val_compare_and_swap(reached(address), expected, desired);
    }
};
#endif

}
}
