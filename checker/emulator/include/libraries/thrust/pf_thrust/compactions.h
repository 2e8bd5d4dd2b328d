// Algorithms that keep some elements, in their order.
#pragma once

namespace thrust::pf {

template <class System, class In, class Stencil, class Out, class Test>
Out copy_if(System system, In first, In last, Stencil stencil, Out out, Test test) {
    return pf::written(out, pf::single<Index>(system, [](auto in, Index count, auto stencil, auto out, auto &test) {
        Index kept = 0;
        for (Index i = 0; i < count; i++) {
            PF_READ(flag, stencil, i);
            if (test(flag)) out[kept++] = in[i];
        }
        return kept;
    }, first, thrust::distance(first, last), stencil, out, test));
}
template <class System, class In, class Out, class Test> Out copy_if(System system, In first, In last, Out out, Test test) {
    return pf::copy_if(system, first, last, first, out, test);
}
template <class System, class In, class Stencil, class Out, class Test>
Out remove_copy_if(System system, In first, In last, Stencil stencil, Out out, Test test) {
    return pf::copy_if(system, first, last, stencil, out, thrust::not_fn(test));
}
template <class System, class In, class Out, class Test> Out remove_copy_if(System system, In first, In last, Out out, Test test) {
    return pf::remove_copy_if(system, first, last, first, out, test);
}
template <class System, class In, class Out, class T> Out remove_copy(System system, In first, In last, Out out, T value) {
    return pf::remove_copy_if(system, first, last, out, equals<T>{value});
}
template <class System, class It, class Stencil, class Test> It remove_if(System system, It first, It last, Stencil stencil, Test test) {
    return pf::remove_copy_if(system, first, last, stencil, first, test);
}
template <class System, class It, class Test> It remove_if(System system, It first, It last, Test test) {
    return pf::remove_copy_if(system, first, last, first, test);
}
template <class System, class It, class T> It remove(System system, It first, It last, T value) {
    return pf::remove_copy(system, first, last, first, value);
}

template <class System, class Keys, class In, class KeysOut, class Out, class Equal = equal_to<>>
pair<KeysOut, Out> unique_by_key_copy(System system, Keys first, Keys last, In in, KeysOut keys_out, Out out, Equal equal = {}) {
    Index kept = pf::single<Index>(system, [](auto keys, Index count, auto in, auto keys_out, auto out, auto &equal) {
        Index kept = 0;
        for (Index i = 0; i < count; i++) {
            // In place too, element `i - 1` still has its own value.
            if (i && same_key<decltype(keys), Equal>{keys, equal}(i)) continue;
            keys_out[kept] = keys[i];
            out[kept++] = in[i];
        }
        return kept;
    }, first, thrust::distance(first, last), in, keys_out, out, equal);
    return {pf::written(keys_out, kept), pf::written(out, kept)};
}
template <class System, class Keys, class It, class Equal = equal_to<>>
pair<Keys, It> unique_by_key(System system, Keys first, Keys last, It values, Equal equal = {}) {
    return pf::unique_by_key_copy(system, first, last, values, first, values, equal);
}
template <class System, class In, class Out, class Equal = equal_to<>> Out unique_copy(System system, In first, In last, Out out, Equal equal = {}) {
    return pf::unique_by_key_copy(system, first, last, discard_iterator<>(), out, discard_iterator<>(), equal).first;
}
template <class System, class It, class Equal = equal_to<>> It unique(System system, It first, It last, Equal equal = {}) {
    return pf::unique_copy(system, first, last, first, equal);
}
template <class System, class In, class Equal = equal_to<>> Index unique_count(System system, In first, In last, Equal equal = {}) {
    return pf::unique_copy(system, first, last, discard_iterator<>(), equal).base();
}

template <class System, class In, class Stencil, class Yes, class No, class Test>
pair<Yes, No> partition_copy(System system, In first, In last, Stencil stencil, Yes yes, No no, Test test) {
    Index count = thrust::distance(first, last);
    Index passed = pf::single<Index>(system, [](auto in, Index count, auto stencil, auto yes, auto no, auto &test) {
        Index passed = 0;
        for (Index i = 0; i < count; i++) {
            PF_READ(flag, stencil, i);
            if (test(flag)) yes[passed++] = in[i];
            else no[i - passed] = in[i];
        }
        return passed;
    }, first, count, stencil, yes, no, test);
    return {pf::written(yes, passed), pf::written(no, count - passed)};
}
template <class System, class In, class Yes, class No, class Test>
pair<Yes, No> partition_copy(System system, In first, In last, Yes yes, No no, Test test) {
    return pf::partition_copy(system, first, last, first, yes, no, test);
}
template <class System, class It, class Stencil, class Test> It partition(System system, It first, It last, Stencil stencil, Test test) {
    scratch<value_of<It>, System> failed(thrust::distance(first, last));
    auto ends = pf::partition_copy(system, first, last, stencil, first, failed.start, test);
    pf::copy(system, failed.start, ends.second, ends.first);
    return ends.first;
}
template <class System, class It, class Test> It partition(System system, It first, It last, Test test) {
    return pf::partition(system, first, last, first, test);
}

}
