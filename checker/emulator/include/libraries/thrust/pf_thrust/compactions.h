// Algorithms that keep some elements, in their order.
#pragma once

namespace thrust::pf {

// The output of an algorithm that works in place. On the device it goes by way of scratch memory, or its threads would race.
template <class It, class System> struct in_place {
    It start;
    in_place(System, It first, Index) : start(first) {}
    It finish(It end) { return end; }
};
template <class It> struct in_place<It, on_device> : scratch<value_of<It>, on_device> {
    on_device system;
    It first;
    in_place(on_device system, It first, Index count) : in_place::scratch(count), system(system), first(first) {}
    It finish(value_of<It> *end) { return pf::copy(system, this->start, end, first); }
};

struct passing {
    template <class In, class Test> static bool at(Index i, const In &in, Test &test) {
        PF_READ(value, in, i);
        return bool(test(value));
    }
};
// Stands for the stencil of an algorithm that tests the elements themselves. To read one twice may call a function twice.
struct no_stencil {};

template <class System, class In, class Stencil, class Yes, class No, class Test>
pair<Yes, No> partition_copy(System system, In first, In last, Stencil stencil, Yes yes, No no, Test test) {
    Index count = thrust::distance(first, last), passed = 0;
    pf::in_turns<gives_state | writes_range>(system, count, passed, [](Index begin, Index end, Index &passed, auto in, auto stencil,
                                                                       auto yes, auto no, auto &test) {
        for (Index i = begin; i < end; i++) {
            auto &&value = in[i];
            bool passes;
            if constexpr (std::is_same_v<Stencil, no_stencil>) passes = passing::at(0, __builtin_addressof(value), test);
            else passes = passing::at(i, stencil, test);
            if (passes) yes[passed++] = value;
            else no[i - passed] = value;
        }
    }, first, stencil, yes, no, test);
    return {pf::written(yes, passed), pf::written(no, count - passed)};
}
template <class System, class In, class Yes, class No, class Test>
pair<Yes, No> partition_copy(System system, In first, In last, Yes yes, No no, Test test) {
    return pf::partition_copy(system, first, last, no_stencil(), yes, no, test);
}

template <class System, class In, class Stencil, class Out, class Test>
Out copy_if(System system, In first, In last, Stencil stencil, Out out, Test test) {
    return pf::partition_copy(system, first, last, stencil, out, discard_iterator<>(), test).first;
}
template <class System, class In, class Out, class Test> Out copy_if(System system, In first, In last, Out out, Test test) {
    return pf::copy_if(system, first, last, no_stencil(), out, test);
}
template <class System, class In, class Stencil, class Out, class Test>
Out remove_copy_if(System system, In first, In last, Stencil stencil, Out out, Test test) {
    return pf::copy_if(system, first, last, stencil, out, thrust::not_fn(test));
}
template <class System, class In, class Out, class Test> Out remove_copy_if(System system, In first, In last, Out out, Test test) {
    return pf::remove_copy_if(system, first, last, no_stencil(), out, test);
}
template <class System, class In, class Out, class T> Out remove_copy(System system, In first, In last, Out out, T value) {
    return pf::remove_copy_if(system, first, last, out, equals<T>{value});
}
template <class System, class It, class Stencil, class Test> It remove_if(System system, It first, It last, Stencil stencil, Test test) {
    in_place<It, System> kept(system, first, thrust::distance(first, last));
    return kept.finish(pf::remove_copy_if(system, first, last, stencil, kept.start, test));
}
template <class System, class It, class Test> It remove_if(System system, It first, It last, Test test) {
    return pf::remove_if(system, first, last, no_stencil(), test);
}
template <class System, class It, class T> It remove(System system, It first, It last, T value) {
    return pf::remove_if(system, first, last, equals<T>{value});
}

template <class Key> struct unique_so_far {
    Index count = 0;
    run_finder<Key> keys;
};
template <class System, class Keys, class In, class KeysOut, class Out, class Equal = equal_to<>>
pair<KeysOut, Out> unique_by_key_copy(System system, Keys first, Keys last, In in, KeysOut keys_out, Out out, Equal equal = {}) {
    unique_so_far<value_of<Keys>> kept;
    pf::in_turns<gives_state | writes_range>(system, thrust::distance(first, last), kept, [](Index begin, Index end, auto &kept, auto keys, auto in,
                                                                                             auto keys_out, auto out, auto &equal) {
        for (Index i = begin; i < end; i++) {
            value_of<Keys> key = keys[i];
            auto &&value = in[i];
            if (!kept.keys.goes_on(i, key, equal)) keys_out[kept.count] = key, out[kept.count++] = value;
        }
    }, first, in, keys_out, out, equal);
    return {pf::written(keys_out, kept.count), pf::written(out, kept.count)};
}
template <class System, class Keys, class It, class Equal = equal_to<>>
pair<Keys, It> unique_by_key(System system, Keys first, Keys last, It values, Equal equal = {}) {
    in_place<Keys, System> keys(system, first, thrust::distance(first, last));
    in_place<It, System> kept(system, values, thrust::distance(first, last));
    auto ends = pf::unique_by_key_copy(system, first, last, values, keys.start, kept.start, equal);
    return {keys.finish(ends.first), kept.finish(ends.second)};
}
template <class System, class In, class Out, class Equal = equal_to<>> Out unique_copy(System system, In first, In last, Out out, Equal equal = {}) {
    return pf::unique_by_key_copy(system, first, last, discard_iterator<>(), out, discard_iterator<>(), equal).first;
}
template <class System, class It, class Equal = equal_to<>> It unique(System system, It first, It last, Equal equal = {}) {
    in_place<It, System> kept(system, first, thrust::distance(first, last));
    return kept.finish(pf::unique_copy(system, first, last, kept.start, equal));
}
template <class System, class In, class Equal = equal_to<>> Index unique_count(System system, In first, In last, Equal equal = {}) {
    return pf::unique_copy(system, first, last, discard_iterator<>(), equal).base();
}

template <class System, class It, class Stencil, class Test> It partition(System system, It first, It last, Stencil stencil, Test test) {
    scratch<value_of<It>, System> failed(thrust::distance(first, last));
    in_place<It, System> passed(system, first, thrust::distance(first, last));
    auto ends = pf::partition_copy(system, first, last, stencil, passed.start, failed.start, test);
    It middle = passed.finish(ends.first);
    pf::copy(system, failed.start, ends.second, middle);
    return middle;
}
template <class System, class It, class Test> It partition(System system, It first, It last, Test test) {
    return pf::partition(system, first, last, no_stencil(), test);
}

}
