// Algorithms that make one value of many.
#pragma once

namespace thrust::pf {

template <class Op> constexpr bool is_associative = false;
template <class T> constexpr bool is_associative<plus<T>> = true;
template <class T> constexpr bool is_associative<multiplies<T>> = true;
template <class T> constexpr bool is_associative<maximum<T>> = true;
template <class T> constexpr bool is_associative<minimum<T>> = true;

// Tries the operator in both groupings, on a few runs of three neighbours that `belong` together.
template <class System, class T, class In, class Op, class Belong> void check_grouping(In in, Index count, Op &op, Belong belong) {
#ifdef __CUDA_ARCH__
    if constexpr (is_device<System> && !is_associative<Op>) {
        constexpr Index tries = 64;
        for (Index i = 0; i + 2 < count; i += 1 + count / tries)
            if (belong(i + 1) && belong(i + 2) && pf_is_order_dependent<T>(op, in[i], in[i + 1], in[i + 2])) return;
    }
#endif
}
struct always {
    bool operator()(Index) const { return true; }
};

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
    return pf::single<T>(system, [](auto in, Index count, auto &start, auto &op) -> T {
        Partial total = start[0];
        if constexpr (is_device<System>) {
            pf::check_grouping<System, Partial>(in, count, op, always());
            Partial rest = pf::reduce_by_halves<Partial>(in, 0, count, op);
            return op(total, rest);
        } else {
            for (Index i = 0; i < count; i++) {
                PF_READ(value, in, i);
                total = op(total, value);
            }
            return total;
        }
    }, first, count, constant_iterator<T>(start), op);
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
    return pf::single<Index>(system, [](auto in, Index count, auto &test) {
        Index found = 0;
        for (Index i = 0; i < count; i++) {
            PF_READ(value, in, i);
            if (test(value)) found++;
        }
        return found;
    }, first, thrust::distance(first, last), test);
}
template <class System, class In, class T> Index count(System system, In first, In last, T value) {
    return pf::count_if(system, first, last, equals<T>{value});
}

// The first of the least, and the first of the greatest.
template <class System, class In, class Less = less<>> pair<In, In> minmax_element(System system, In first, In last, Less less = {}) {
    auto places = pf::single<pair<Index, Index>>(system, [](auto in, Index count, auto &less) {
        Index least = 0, greatest = 0;
        for (Index i = 1; i < count; i++) {
            value_of<In> value = in[i], low = in[least], high = in[greatest];
            if (less(value, low)) least = i;
            if (less(high, value)) greatest = i;
        }
        return pair<Index, Index>(least, greatest);
    }, first, thrust::distance(first, last), less);
    return {thrust::next(first, places.first), thrust::next(first, places.second)};
}
template <class System, class In, class Less = less<>> In min_element(System system, In first, In last, Less less = {}) {
    return pf::minmax_element(system, first, last, less).first;
}
template <class System, class In, class Less = less<>> In max_element(System system, In first, In last, Less less = {}) {
    return pf::minmax_element(system, first, last, less).second;
}

// Whether key `i` goes on the run of the one before it.
template <class Keys, class Equal> struct same_key {
    Keys &keys;
    Equal &equal;
    bool operator()(Index i) const {
        PF_READ(before, keys, i - 1);
        PF_READ(key, keys, i);
        return equal(before, key);
    }
};

template <class System, class Keys, class In, class KeysOut, class Out, class Equal = equal_to<>, class Op = plus<>>
pair<KeysOut, Out> reduce_by_key(System system, Keys first, Keys last, In in, KeysOut keys_out, Out out, Equal equal = {}, Op op = {}) {
    using T = value_of<In>;
    Index runs = pf::single<Index>(system, [](auto keys, Index count, auto in, auto keys_out, auto out, auto &equal, auto &op) {
        same_key<decltype(keys), Equal> goes_on{keys, equal};
        pf::check_grouping<System, T>(in, count, op, goes_on);
        Index runs = 0;
        for (Index start = 0, end; start < count; start = end, runs++) {
            T total = in[start];
            for (end = start + 1; end < count && goes_on(end); end++) {
                PF_READ(value, in, end);
                total = op(total, value);
            }
            keys_out[runs] = keys[start], out[runs] = total;
        }
        return runs;
    }, first, thrust::distance(first, last), in, keys_out, out, equal, op);
    return {pf::written(keys_out, runs), pf::written(out, runs)};
}

}
