// Algorithms that make one value of many.
#pragma once

namespace thrust::pf {

template <class Op> constexpr bool is_associative = false;
template <class T> constexpr bool is_associative<plus<T>> = true;
template <class T> constexpr bool is_associative<multiplies<T>> = true;
template <class T> constexpr bool is_associative<maximum<T>> = true;
template <class T> constexpr bool is_associative<minimum<T>> = true;

// Whether key `i` goes on the run of the one before it.
template <class Keys, class Equal> bool goes_on(Keys &keys, Index i, Equal &equal) {
    PF_READ(before, keys, i - 1);
    PF_READ(key, keys, i);
    return equal(before, key);
}
// For an algorithm without keys, whose elements are all one run.
struct always {
    bool operator()(discarded, discarded) const { return true; }
};

// Tries the operator in both groupings, on a few sets of three neighbours within a run.
template <class T, class System, class In, class Op, class Keys = discard_iterator<>, class Equal = always>
void check_grouping(System system, In first, Index count, Op op, Keys keys = {}, Equal equal = {}) {
    if constexpr (is_device<System> && !is_associative<Op>)
        pf::each(system, count > 2, [](Index, auto in, Index count, auto &op, auto keys, auto &equal) {
#ifdef __CUDA_ARCH__
            constexpr Index tries = 64;
            for (Index i = 0; i + 2 < count; i += 1 + count / tries)
                if (pf::goes_on(keys, i + 1, equal) && pf::goes_on(keys, i + 2, equal) && pf_is_order_dependent<T>(op, in[i], in[i + 1], in[i + 2]))
                    return;
#endif
        }, first, count, op, keys, equal);
}

// What the device keeps partial results in. The host keeps them in the type of the first value.
template <class System, class T, class In, class Op>
using partial_of = std::conditional_t<
    is_device<System>, std::decay_t<decltype(std::declval<Op &>()(std::declval<T &>(), std::declval<value_of<In> &>()))>, T>;

// By halves, so that floats are rounded about as much as on a GPU.
template <class T, class In, class Op> T reduce_by_halves(In in, Index start, Index end, Op &op) {
    constexpr Index shortest = 32;
    if (end - start > shortest) {
        Index middle = start + (end - start) / 2;
        T left = pf::reduce_by_halves<T>(in, start, middle, op), right = pf::reduce_by_halves<T>(in, middle, end, op);
        return op(left, right);
    }
    T total = in[start];
    for (Index i = start + 1; i < end; i++) {
        PF_READ(value, in, i);
        total = op(total, value);
    }
    return total;
}

template <class System, class In, class T = value_of<In>, class Op = plus<T>> T reduce(System system, In first, In last, T start = T(), Op op = {}) {
    using Partial = partial_of<System, T, In, Op>;
    Index count = thrust::distance(first, last);
    if (count <= 0) return start;
    if constexpr (is_device<System>) {
        pf::check_grouping<Partial>(system, first, count, op);
        return pf::slices(system, count, carried<Partial>(), [](Index begin, Index end, auto earlier, auto in, Index count, auto &start, auto &op) {
            Partial total = pf::reduce_by_halves<Partial>(in, begin, end, op);
            if (begin) {
                Partial before = earlier.get();
                total = op(before, total);
            }
            if (end == count) {
                Partial given = start[0];
                total = op(given, total);
            }
            return earlier.put(total), earlier;
        }, first, count, constant_iterator<T>(start), op).get();
    } else {
        auto in = pf::raw(first);
        for (Index i = 0; i < count; i++) {
            PF_READ(value, in, i);
            start = op(start, value);
        }
        return start;
    }
}
template <class System, class In, class Function, class T, class Op>
T transform_reduce(System system, In first, In last, Function function, T start, Op op) {
    return pf::reduce(system, thrust::make_transform_iterator(first, function), thrust::make_transform_iterator(last, function), start, op);
}
template <class System, class In, class In2, class T, class Op = plus<T>, class Product = multiplies<T>>
T inner_product(System system, In first, In last, In2 second, T start, Op op = {}, Product product = {}) {
    auto both = thrust::make_zip_iterator(first, second);
    return pf::transform_reduce(system, both, both + (last - first), thrust::make_zip_function(product), start, op);
}

template <class System, class In, class Test> Index count_if(System system, In first, In last, Test test) {
    return pf::slices(system, thrust::distance(first, last), Index(0), [](Index begin, Index end, Index found, auto in, auto &test) {
        for (Index i = begin; i < end; i++) {
            PF_READ(value, in, i);
            if (test(value)) found++;
        }
        return found;
    }, first, test);
}
template <class System, class In, class T> Index count(System system, In first, In last, T value) {
    return pf::count_if(system, first, last, equals<T>{value});
}

// The first of the least, and the first of the greatest.
template <class System, class In, class Less = less<>> pair<In, In> minmax_element(System system, In first, In last, Less less = {}) {
    auto places = pf::slices(system, thrust::distance(first, last), pair<Index, Index>(), [](Index begin, Index end, auto places, auto in, auto &less) {
        Index least = places.first, greatest = places.second;
        for (Index i = begin ? begin : 1; i < end; i++) {
            value_of<In> value = in[i], low = in[least], high = in[greatest];
            if (less(value, low)) least = i;
            if (less(high, value)) greatest = i;
        }
        return pair<Index, Index>(least, greatest);
    }, first, less);
    return {thrust::next(first, places.first), thrust::next(first, places.second)};
}
template <class System, class In, class Less = less<>> In min_element(System system, In first, In last, Less less = {}) {
    return pf::minmax_element(system, first, last, less).first;
}
template <class System, class In, class Less = less<>> In max_element(System system, In first, In last, Less less = {}) {
    return pf::minmax_element(system, first, last, less).second;
}

template <class T> struct runs_so_far {
    Index count;
    bool is_open;  // whether the last goes on in the next slice
    carried<T> total;
};
template <class System, class Keys, class In, class KeysOut, class Out, class Equal = equal_to<>, class Op = plus<>>
pair<KeysOut, Out> reduce_by_key(System system, Keys first, Keys last, In in, KeysOut keys_out, Out out, Equal equal = {}, Op op = {}) {
    using T = value_of<In>;
    Index count = thrust::distance(first, last);
    pf::check_grouping<T>(system, in, count, op, first, equal);
    Index runs = pf::slices(system, count, runs_so_far<T>(), [](Index begin, Index end, auto runs, Index count, auto keys, auto in,
                                                                 auto keys_out, auto out, auto &equal, auto &op) {
        for (Index i = begin; i < end;) {
            T total = in[i];
            if (runs.is_open) {
                T before = runs.total.get();
                total = op(before, total);
            } else keys_out[runs.count++] = keys[i];
            for (i++; (runs.is_open = i < count && pf::goes_on(keys, i, equal)) && i < end; i++) {
                PF_READ(value, in, i);
                total = op(total, value);
            }
            if (runs.is_open) runs.total.put(total);
            else out[runs.count - 1] = total;
        }
        return runs;
    }, count, first, in, keys_out, out, equal, op).count;
    return {pf::written(keys_out, runs), pf::written(out, runs)};
}

}
