// Where an algorithm runs, and the two ways to run one: all elements at once, or each in its turn.
//
// An algorithm is written once, as a lambda over indices. The host calls it in a loop, and the device in a kernel.
#pragma once

namespace thrust {

namespace pf {
template <class System> constexpr bool is_device = std::is_same_v<System, on_device>;

struct policy {};
struct host_policy : policy {
    on_host pf_system() const { return {}; }
};
struct stream_policy : policy {
    on_device system;
    on_device pf_system() const { return system; }
};
template <bool waits> struct device_policy : policy {
    on_device pf_system() const { return {0, waits}; }
    stream_policy on(cudaStream_t stream) const { return {{}, {stream, waits}}; }
    // Scratch memory is always our own.
    template <class Allocator> device_policy operator()(Allocator &&) const { return {}; }
};
}
constexpr pf::host_policy host, seq;
constexpr pf::device_policy<true> device;
namespace cuda {
constexpr pf::device_policy<true> par;
constexpr pf::device_policy<false> par_nosync;
}
namespace cpp { constexpr pf::host_policy par; }
namespace system { namespace cuda = thrust::cuda; namespace cpp = thrust::cpp; }

using std::iterator_traits, std::input_iterator_tag, std::output_iterator_tag, std::forward_iterator_tag;
using std::bidirectional_iterator_tag, std::random_access_iterator_tag;
template <class It> struct iterator_value { using type = std::remove_cv_t<typename iterator_traits<It>::value_type>; };
template <class It> struct iterator_reference { using type = typename iterator_traits<It>::reference; };
template <class It> struct iterator_difference { using type = typename iterator_traits<It>::difference_type; };
template <class It> using iterator_value_t = typename iterator_value<It>::type;
template <class It> using iterator_reference_t = typename iterator_reference<It>::type;
template <class It> using iterator_difference_t = typename iterator_difference<It>::type;

namespace pf {
template <class It> using value_of = iterator_value_t<It>;

template <class It, class Tag, class = void> constexpr bool is_a = false;
template <class It, class Tag>
constexpr bool is_a<It, Tag, std::void_t<typename iterator_traits<It>::iterator_category>> =
    std::is_base_of_v<Tag, typename iterator_traits<It>::iterator_category>;
template <class It> constexpr bool is_iterator = is_a<It, input_iterator_tag> || is_a<It, output_iterator_tag>;
template <class It> constexpr bool is_random_access = is_a<It, random_access_iterator_tag>;

template <class It, class = void> constexpr int side_of = is_iterator<It> ? host_side : either_side;
template <class It> constexpr int side_of<It, std::void_t<decltype(It::pf_side)>> = It::pf_side;
}

struct any_system_tag {};
struct host_system_tag : pf::host_policy {};
struct device_system_tag : pf::device_policy<true> {};
template <class It> struct iterator_system {
    using type = std::conditional_t<pf::side_of<It> == pf::either_side, any_system_tag,
                                    std::conditional_t<pf::side_of<It> == pf::host_side, host_system_tag, device_system_tag>>;
};
template <class It> using iterator_system_t = typename iterator_system<It>::type;
using single_pass_traversal_tag = input_iterator_tag;
using forward_traversal_tag = forward_iterator_tag;
using bidirectional_traversal_tag = bidirectional_iterator_tag;
using random_access_traversal_tag = random_access_iterator_tag;
template <class It> struct iterator_pointer { using type = typename iterator_traits<It>::pointer; };
template <class It> struct iterator_traversal { using type = typename iterator_traits<It>::iterator_category; };
template <class It> using iterator_pointer_t = typename iterator_pointer<It>::type;
template <class It> using iterator_traversal_t = typename iterator_traversal<It>::type;
#define PF_CATEGORY(name) using name##_host_iterator_tag = name##_iterator_tag; using name##_device_iterator_tag = name##_iterator_tag;
PF_CATEGORY(input) PF_CATEGORY(output) PF_CATEGORY(forward) PF_CATEGORY(bidirectional) PF_CATEGORY(random_access)
namespace cuda { using tag = device_system_tag; }
namespace cpp { using tag = host_system_tag; }
template <class T> using is_trivially_relocatable = std::is_trivially_copyable<T>;
template <class T> constexpr bool is_trivially_relocatable_v = is_trivially_relocatable<T>::value;
using std::true_type, std::false_type, std::integer_sequence;

template <class It> pf::Index distance(It first, It last) {
    if constexpr (pf::is_random_access<It>) return last - first;
    else return std::distance(first, last);
}
template <class It> It next(It it, pf::Index distance = 1) {
    if constexpr (pf::is_random_access<It>) return it + distance;
    else if constexpr (pf::is_a<It, forward_iterator_tag>) return std::next(it, distance);
    else return it;
}
template <class It> It prev(It it, pf::Index distance = 1) { return thrust::next(it, -distance); }
template <class It, class Distance> void advance(It &it, Distance distance) { it = thrust::next(it, distance); }

namespace pf {

// Lets a list's iterator or a stream's be indexed. Each algorithm writes its output once, and in order.
template <class It> struct indexed : iterator_traits<It> {
    mutable It it;
    decltype(auto) operator[](Index i) const {
        if constexpr (is_a<It, forward_iterator_tag>) return *std::next(it, i);
        else return *it;
    }
};

// The same iterator over plain pointers, so that a function is given real references. Anything else stays as it is.
template <class T, class = void> constexpr bool has_raw = false;
template <class T> constexpr bool has_raw<T, std::void_t<decltype(&T::pf_raw)>> = true;
template <class T> T *raw(std::__wrap_iter<T *> it) { return it.base(); }
template <class T> auto raw(T given) {
    if constexpr (has_raw<T>) return given.pf_raw();
    else if constexpr (is_iterator<T> && !is_random_access<T>) return indexed<T>{{}, given};
    else return given;
}
template <class It> using raw_of = decltype(pf::raw(std::declval<It>()));

template <class T> T &&fetched(T &&value) { return std::forward<T>(value); }
template <class T> std::remove_cv_t<T> fetched(device_reference<T> element) { return element; }

// A number is read here and not in the user's function, so that a bad range is found at the call that gave it.
template <class It> decltype(auto) read(const It &it, Index i) { return it[i]; }
template <class T> std::conditional_t<std::is_arithmetic_v<T>, std::remove_cv_t<T>, T &> read(T *it, Index i) { return it[i]; }

// The end of an output of which `count` elements are written.
template <class It> It written(It first, Index count) { return thrust::next(first, count); }
template <class T, bool is_managed> device_ptr<T, is_managed> written(device_ptr<T, is_managed> first, Index count) {
#ifndef __CUDA_ARCH__
    check_size(first.get(), count, sizeof(T));
#endif
    return first + count;
}

template <class Step, class... Args> void loop(Index count, Step step, Args... args) {
    for (Index i = 0; i < count; i++) step(i, args...);
}

// Within a kernel, the calling thread does the work. The device's pass must still meet the kernels that the host launches.
template <class System, class Step, class... Args> void each(System system, Index count, Step step, Args... args) {
#ifdef __CUDA_ARCH__
    if constexpr (is_device<System>) using Launch = decltype(pf::launch_each(system, count, step, pf::raw(args)...));
#else
    if constexpr (is_device<System>) pf::launch_each(system, count, step, pf::raw(args)...);
    else
#endif
        pf::loop(count, step, pf::raw(args)...);
}

template <class State, class Work, class... Args> void call(Index count, State &state, Work work, Args... args) { work(0, count, state, args...); }

// `work(begin, end, state, args...)` takes some elements, and leaves the state for the next. That starts as zeros. On the
// device each element has a thread, if any two could race. On the host, and within a kernel, one call takes them all.
template <int effects, class System, class State, class Work, class... Args>
void in_turns(System system, Index count, State &state, Work work, Args... args) {
    if (count <= 0) return;
#ifdef __CUDA_ARCH__
    if constexpr (is_device<System>) using Launch = decltype(pf::launch_turns<effects>(system, count, state, work, pf::raw(args)...));
#else
    if constexpr (is_device<System>) pf::launch_turns<effects>(system, count, state, work, pf::raw(args)...);
    else
#endif
        pf::call(count, state, work, pf::raw(args)...);
}
// Whether a GPU would give the elements to many threads.
template <class System> bool is_parallel(System) {
#ifdef __CUDA_ARCH__
    return false;
#else
    return is_device<System>;
#endif
}

// A part of such a state, of a type that may have no default.
template <class T> class carried {
    union { T value; };
    bool needs_ending = false;
    void end() {
        if constexpr (!std::is_trivially_destructible_v<T>)
            if (needs_ending) value.~T();
    }
public:
    carried() {}
    carried(const carried &) = delete;
    ~carried() { end(); }
    T get() const { return value; }
    void put(const T &given) {
        end(), ::new ((void *)__builtin_addressof(value)) T(given);
        if constexpr (!std::is_trivially_destructible_v<T>) needs_ending = true;
    }
};

template <class T, class System> struct scratch {
    static constexpr bool holds_objects = !is_device<System> && !std::is_trivially_copyable_v<T> && std::is_default_constructible_v<T>;
    T *start;

    explicit scratch(Index count) {
#ifndef __CUDA_ARCH__
        if constexpr (is_device<System>) start = (T *)allocate(count * sizeof(T), for_scratch);
        else
#endif
        if constexpr (holds_objects) start = new T[count];
        else start = (T *)::malloc(count * sizeof(T));
    }
    scratch(const scratch &) = delete;
    ~scratch() {
#ifndef __CUDA_ARCH__
        if constexpr (is_device<System>) (void)(start && PF_FREE(start));
        else
#endif
        if constexpr (holds_objects) delete[] start;
        else ::free(start);
    }
};

}
}
