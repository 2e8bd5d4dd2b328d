// Algorithms that make one value of many.
#pragma once

namespace thrust::pf {

template <class Op> constexpr bool is_associative = false;
template <class T> constexpr bool is_associative<plus<T>> = true;
template <class T> constexpr bool is_associative<multiplies<T>> = true;
template <class T> constexpr bool is_associative<maximum<T>> = true;
template <class T> constexpr bool is_associative<minimum<T>> = true;

// Tells where runs of equal keys begin. It carries the last key, as an output may have replaced that.
template <class Key> struct run_finder {
    carried<Key> last;

    template <class Equal> bool goes_on(Index i, Key key, Equal &equal) {
        Key before = i ? last.get() : key;
        last.put(key);
        return i && equal(before, key);
    }
};

// Tries the operator in both groupings, on a few sets of three neighbours within a run. It is shown each value as that is
// read, since to read one again may call a function again.
template <class T, class System, class Op, bool = is_device<System> && !is_associative<Op>> struct grouping_trial {
    void show(Index, Index, const T &, Op &, bool = true) {}
};
template <class T, class System, class Op> struct grouping_trial<T, System, Op, true> {
    carried<T> first, second;
    int in_run = 0;

    void show(Index i, Index count, const T &value, Op &op, bool is_within = true) {
#ifdef __CUDA_ARCH__
        constexpr Index tries = 64;
        const Index gap = 1 + count / tries;
        in_run = is_within ? thrust::min(in_run + 1, 3) : 1;
        if (i % gap > 2) return;
        if (in_run == 3 && (i - 2) % gap == 0) pf_is_order_dependent<T>(op, first.get(), second.get(), value);
        if (i) first.put(second.get());
        second.put(value);
#endif
    }
};

// What the device keeps partial results in. The host keeps them in the type of the first value.
template <class System, class T, class In, class Op>
using partial_of = std::conditional_t<
    is_device<System>, std::decay_t<decltype(std::declval<Op &>()(std::declval<T &>(), std::declval<value_of<In> &>()))>, T>;

// Neighbours are combined in pairs, then those pairs, and so on, so that floats are rounded about as much as on a GPU.
template <class T, class Trial> struct reduced_so_far {
    carried<T> totals[40];  // of 1, 2, 4 and so on elements: one for each set bit of the count so far
    carried<T> result;
    Trial trial;
};

template <class System, class In, class T = value_of<In>, class Op = plus<T>> T reduce(System system, In first, In last, T start = T(), Op op = {}) {
    using Partial = partial_of<System, T, In, Op>;
    Index count = thrust::distance(first, last);
    if (count <= 0) return start;
    if constexpr (is_device<System>) {
        reduced_so_far<Partial, grouping_trial<Partial, System, Op>> reduced;
        pf::in_turns<gives_state>(system, count, reduced, [](Index begin, Index end, auto &reduced, auto in, Index count, auto &start, auto &op) {
            for (Index i = begin; i < end; i++) {
                Partial total = in[i];
                reduced.trial.show(i, count, total, op);
                const bool is_last = i + 1 == count;
                int level = 0;
                for (Index bits = i; is_last ? bits : bits & 1; bits >>= 1, level++) {
                    if (!(bits & 1)) continue;
                    Partial before = reduced.totals[level].get();
                    total = op(before, total);
                }
                if (is_last) {
                    Partial given = start[0];
                    reduced.result.put(op(given, total));
                } else reduced.totals[level].put(total);
            }
        }, first, count, constant_iterator<T>(start), op);
        return reduced.result.get();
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
    Index found = 0;
    pf::in_turns<gives_state>(system, thrust::distance(first, last), found, [](Index begin, Index end, Index &found, auto in, auto &test) {
        for (Index i = begin; i < end; i++) {
            PF_READ(value, in, i);
            if (test(value)) found++;
        }
    }, first, test);
    return found;
}
template <class System, class In, class T> Index count(System system, In first, In last, T value) {
    return pf::count_if(system, first, last, equals<T>{value});
}

// The first of the least, and the first of the greatest.
template <class T> struct extremes {
    Index least = 0, greatest = 0;
    carried<T> low, high;
};
template <class System, class In, class Less = less<>> pair<In, In> minmax_element(System system, In first, In last, Less less = {}) {
    extremes<value_of<In>> found;
    pf::in_turns<gives_state>(system, thrust::distance(first, last), found, [](Index begin, Index end, auto &found, auto in, auto &less) {
        for (Index i = begin; i < end; i++) {
            value_of<In> value = in[i], low = i ? found.low.get() : value, high = i ? found.high.get() : value;
            if (!i || less(value, low)) found.least = i, found.low.put(value);
            if (!i || less(high, value)) found.greatest = i, found.high.put(value);
        }
    }, first, less);
    return {thrust::next(first, found.least), thrust::next(first, found.greatest)};
}
template <class System, class In, class Less = less<>> In min_element(System system, In first, In last, Less less = {}) {
    return pf::minmax_element(system, first, last, less).first;
}
template <class System, class In, class Less = less<>> In max_element(System system, In first, In last, Less less = {}) {
    return pf::minmax_element(system, first, last, less).second;
}

template <class Key, class T, class Trial> struct runs_so_far {
    Index count = 0;
    run_finder<Key> keys;
    carried<T> total;
    Trial trial;
};
template <class System, class Keys, class In, class KeysOut, class Out, class Equal = equal_to<>, class Op = plus<>>
pair<KeysOut, Out> reduce_by_key(System system, Keys first, Keys last, In in, KeysOut keys_out, Out out, Equal equal = {}, Op op = {}) {
    using T = value_of<In>;
    Index count = thrust::distance(first, last);
    runs_so_far<value_of<Keys>, T, grouping_trial<T, System, Op>> runs;
    pf::in_turns<gives_state | writes_range>(system, count, runs, [](Index begin, Index end, auto &runs, Index count, auto keys, auto in,
                                                                     auto keys_out, auto out, auto &equal, auto &op) {
        for (Index i = begin; i < end; i++) {
            value_of<Keys> key = keys[i];
            T total = in[i];
            bool is_within = runs.keys.goes_on(i, key, equal);
            runs.trial.show(i, count, total, op, is_within);
            if (is_within) {
                T before = runs.total.get();
                total = op(before, total);
            } else {
                if (i) out[runs.count - 1] = runs.total.get();
                keys_out[runs.count++] = key;
            }
            runs.total.put(total);
            if (i + 1 == count) out[runs.count - 1] = total;
        }
    }, count, first, in, keys_out, out, equal, op);
    return {pf::written(keys_out, runs.count), pf::written(out, runs.count)};
}

}
