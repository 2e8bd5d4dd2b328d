// cuda::atomic, cuda::atomic_ref, and their forms in cuda::std, whose scope is the system.
#pragma once
#pragma clang system_header
#include "atomic_words.h"

#ifndef ATOMIC_FLAG_INIT
#define ATOMIC_FLAG_INIT {false}
#endif
#define PF_ORDER memory_order order = memory_order_seq_cst

namespace cuda {
namespace pf {

// What is added to a T, and its size in the T's own units.
template <class T> struct step {
    using type = T;
    static constexpr int size = 1;
};
template <class T> struct step<T *> {
    using type = ptrdiff_t;
    static constexpr long long size = sizeof(T);
};

// All that an atomic and a reference have in common. `Holder` says where the value is.
template <class Holder, class T, thread_scope scope> class operations {
    using W = word<T>;
    using on = words<scope>;
    using Step = typename step<T>::type;
    static constexpr bool is_wide_on_device = is_on_device && sizeof(T) >= 4;

    __host__ __device__ W *address() const volatile { return (W *)((const Holder *)this)->pf_address(); }
    template <operation chosen> __host__ __device__ T apply(W value, memory_order order) const volatile {
        return same_bits<T>(on::template apply<chosen>(address(), value, order));
    }
    // For what has no operation of its own.
    template <class Change> __host__ __device__ T update(Change change, memory_order order) const volatile {
        T old = load(memory_order_relaxed);
        while (!compare_exchange_strong(old, change(old), order, memory_order_relaxed)) {}
        return old;
    }

public:
    using value_type = T;
    static constexpr bool is_always_lock_free = true;
    __host__ __device__ bool is_lock_free() const volatile { return true; }

    __host__ __device__ T load(PF_ORDER) const volatile { return same_bits<T>(on::load(address(), order)); }
    __host__ __device__ operator T() const volatile { return load(); }
    __host__ __device__ void store(T value, PF_ORDER) const volatile { on::store(address(), same_bits<W>(value), order); }
    __host__ __device__ T exchange(T value, PF_ORDER) const volatile { return apply<EXCH>(same_bits<W>(value), order); }

    __host__ __device__ bool compare_exchange_strong(T &expected, T desired, memory_order success, memory_order failure) const volatile {
        W wanted = same_bits<W>(expected), old = on::swap_if(address(), wanted, same_bits<W>(desired), success, failure);
        if (old != wanted) expected = same_bits<T>(old);
        return old == wanted;
    }
    __host__ __device__ bool compare_exchange_strong(T &expected, T desired, PF_ORDER) const volatile {
        return compare_exchange_strong(expected, desired, order, order);
    }
    template <class... Orders> __host__ __device__ bool compare_exchange_weak(T &expected, T desired, Orders... orders) const volatile {
        return compare_exchange_strong(expected, desired, orders...);
    }

    __host__ __device__ void wait(T old, PF_ORDER) const volatile {
        while (on::load(address(), order) == same_bits<W>(old)) {}
    }
    __host__ __device__ void notify_one() const volatile {}
    __host__ __device__ void notify_all() const volatile {}

#define PF_SUM(name, chosen, sign)                                                                               \
    __host__ __device__ T name(Step value, PF_ORDER) const volatile {                                            \
        if constexpr (__is_integral(Step)) return apply<chosen>((W)value * step<T>::size, order);                \
        else if constexpr (__is_floating_point(T) && is_wide_on_device) return apply<FADD>(same_bits<W>(sign value), order); \
        else return update([=](T old) { return old sign value; }, order);                                        \
    }                                                                                                            \
    __host__ __device__ T operator sign##=(Step value) const volatile {                                          \
        if constexpr (__is_integral(T)) return (T)((W)name(value) sign(W) value);                                \
        else return name(value) sign value;                                                                      \
    }                                                                                                            \
    __host__ __device__ T operator sign##sign() const volatile { return *this sign## = 1; }                      \
    __host__ __device__ T operator sign##sign(int) const volatile { return name(1); }
    PF_SUM(fetch_add, ADD, +) PF_SUM(fetch_sub, SUB, -)

#define PF_BITWISE(name, chosen, sign)                                                               \
    __host__ __device__ T name(T value, PF_ORDER) const volatile { return apply<chosen>(value, order); } \
    __host__ __device__ T operator sign##=(T value) const volatile { return name(value) sign value; }
    PF_BITWISE(fetch_and, AND, &) PF_BITWISE(fetch_or, OR, |) PF_BITWISE(fetch_xor, XOR, ^)

#define PF_EXTREME(name, chosen, beats)                                                                          \
    __host__ __device__ T name(T value, PF_ORDER) const volatile {                                               \
        if constexpr (__is_integral(T) && is_wide_on_device) return apply<__is_signed(T) ? chosen : U##chosen>(value, order); \
        else return update([=](T old) { return value beats old ? value : old; }, order);                         \
    }
    PF_EXTREME(fetch_min, MIN, <) PF_EXTREME(fetch_max, MAX, >)
};

}

template <class T, thread_scope scope = thread_scope_system> class atomic : public pf::operations<atomic<T, scope>, T, scope> {
    alignas(T) alignas(pf::word<T>) T value;

public:
    atomic() = default;
    __host__ __device__ constexpr atomic(T initial) : value(initial) {}
    atomic(const atomic &) = delete;
    atomic &operator=(const atomic &) = delete;
    __host__ __device__ T operator=(T desired) { return this->store(desired), desired; }
    __host__ __device__ T operator=(T desired) volatile { return this->store(desired), desired; }
    __host__ __device__ const T *pf_address() const { return &value; }
};

template <class T, thread_scope scope = thread_scope_system>
class atomic_ref : public pf::operations<atomic_ref<T, scope>, __remove_cv(T), scope> {
    T *target;

public:
    static constexpr size_t required_alignment = sizeof(T);
    __host__ __device__ explicit constexpr atomic_ref(T &referred) : target(&referred) {}
    atomic_ref(const atomic_ref &) = default;
    atomic_ref &operator=(const atomic_ref &) = delete;
    __host__ __device__ __remove_cv(T) operator=(__remove_cv(T) desired) const { return this->store(desired), desired; }
    __host__ __device__ T *pf_address() const { return target; }
};

__host__ __device__ inline void atomic_thread_fence(memory_order order, thread_scope scope = thread_scope_system) {
    if (order != memory_order_relaxed) pf::fence(order, scope);
}
__host__ __device__ inline void atomic_signal_fence(memory_order) {}

namespace std {
using namespace ::std;
using cuda::memory_order, cuda::memory_order_relaxed, cuda::memory_order_consume, cuda::memory_order_acquire;
using cuda::memory_order_release, cuda::memory_order_acq_rel, cuda::memory_order_seq_cst;
using cuda::atomic, cuda::atomic_ref, cuda::atomic_thread_fence, cuda::atomic_signal_fence;
using ::int8_t, ::int16_t, ::int32_t, ::int64_t, ::uint8_t, ::uint16_t, ::uint32_t, ::uint64_t;
#define PF_ATOMIC_ALIAS(name, T) using atomic_##name = atomic<T>;
#define PF_ATOMIC_ALIASES(name, T) PF_ATOMIC_ALIAS(name, T) PF_ATOMIC_ALIAS(u##name, unsigned T)
#define PF_SIZED(name) PF_ATOMIC_ALIAS(name, name) PF_ATOMIC_ALIAS(u##name, u##name)
PF_ATOMIC_ALIAS(bool, bool) PF_ATOMIC_ALIAS(schar, signed char) PF_ATOMIC_ALIAS(size_t, size_t) PF_ATOMIC_ALIAS(ptrdiff_t, ptrdiff_t)
PF_ATOMIC_ALIASES(char, char) PF_ATOMIC_ALIASES(short, short) PF_ATOMIC_ALIASES(int, int) PF_ATOMIC_ALIASES(long, long) PF_ATOMIC_ALIASES(llong, long long)
PF_SIZED(int8_t) PF_SIZED(int16_t) PF_SIZED(int32_t) PF_SIZED(int64_t) PF_SIZED(intptr_t)

class atomic_flag {
    atomic<unsigned> is_set;

public:
    atomic_flag() = default;
    __host__ __device__ constexpr atomic_flag(bool initial) : is_set(initial) {}
    __host__ __device__ bool test(PF_ORDER) const volatile { return is_set.load(order); }
    __host__ __device__ bool test_and_set(PF_ORDER) volatile { return is_set.exchange(1, order); }
    __host__ __device__ void clear(PF_ORDER) volatile { is_set.store(0, order); }
    __host__ __device__ void wait(bool old, PF_ORDER) const volatile { is_set.wait(old, order); }
    __host__ __device__ void notify_one() volatile {}
    __host__ __device__ void notify_all() volatile {}
};

// C's spellings, which take the atomic by its address.
#define PF_FUNCTION_FOR(name, member) \
    template <class A, class... Args> __host__ __device__ auto name(A *a, Args... args) -> decltype(a->member(args...)) { \
        return a->member(args...);    \
    }
#define PF_BOTH_FOR(prefix, member) PF_FUNCTION_FOR(prefix##member, member) PF_FUNCTION_FOR(prefix##member##_explicit, member)
#define PF_SWAP_FOR(name)                                                                                            \
    template <class A, class T, class... Args> __host__ __device__ bool name(A *a, T *expected, Args... args) {      \
        return a->compare_exchange_strong(*expected, args...);                                                       \
    }
PF_BOTH_FOR(atomic_, load) PF_BOTH_FOR(atomic_, store) PF_BOTH_FOR(atomic_, exchange) PF_BOTH_FOR(atomic_, wait)
PF_BOTH_FOR(atomic_, fetch_add) PF_BOTH_FOR(atomic_, fetch_sub) PF_BOTH_FOR(atomic_, fetch_and) PF_BOTH_FOR(atomic_, fetch_or)
PF_BOTH_FOR(atomic_, fetch_xor) PF_BOTH_FOR(atomic_flag_, test) PF_BOTH_FOR(atomic_flag_, test_and_set) PF_BOTH_FOR(atomic_flag_, clear)
PF_FUNCTION_FOR(atomic_init, store) PF_FUNCTION_FOR(atomic_notify_one, notify_one) PF_FUNCTION_FOR(atomic_notify_all, notify_all)
PF_SWAP_FOR(atomic_compare_exchange_weak) PF_SWAP_FOR(atomic_compare_exchange_weak_explicit)
PF_SWAP_FOR(atomic_compare_exchange_strong) PF_SWAP_FOR(atomic_compare_exchange_strong_explicit)
}

}
