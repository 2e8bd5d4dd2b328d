// Prefix sums and differences. The output may be the input itself.
#pragma once

namespace thrust::pf {

// A GPU adds within a tile first, which rounds far less than one long sum does.
template <class T, bool is_tiled> struct running_total {
    T value;
    template <class Op> void add(Op &op, T &next) { value = op(value, next); }
};
template <class T> struct running_total<T, true> {
    T value, before_tile = 0, in_tile = 0;
    Index added = 0;
    template <class Op> void add(Op &op, T &next) {
        if (added++ % 1024) in_tile = op(in_tile, next);
        else before_tile = value, in_tile = next;
        value = op(before_tile, in_tile);
    }
};

struct no_start {};

// The first result of the run that begins at `i`.
template <class T, bool is_inclusive, class In, class Start, class Op> T opening(In &in, Index i, Start &start, Op &op) {
    if constexpr (std::is_same_v<Start, no_start>) return in[i];
    else if constexpr (!is_inclusive) return start[0];
    else {
        T given = start[0], first = in[i];
        return op(given, first);
    }
}

// The key is carried too, as the output may have replaced it.
template <class Key, class Total> struct scanned_so_far {
    carried<Key> key;
    carried<Total> total;
};

// Each run of equal keys is scanned by itself.
template <class T, bool is_inclusive, class System, class Keys, class In, class Out, class Start, class Equal, class Op>
Out scan_by_key(System system, Keys first, Keys last, In in, Out out, Start start, Equal equal, Op op) {
    using Key = value_of<Keys>;
    using Total = running_total<T, is_device<System> && std::is_floating_point_v<T>>;
    Index count = thrust::distance(first, last);
    pf::check_grouping<T>(system, in, count, op, first, equal);
    pf::slices<false>(system, count, scanned_so_far<Key, Total>(), [](Index begin, Index end, auto earlier, Index count, auto keys,
                                                                      auto in, auto out, auto &start, auto &equal, auto &op) {
        Total total = begin ? earlier.total.get() : Total{pf::opening<T, is_inclusive>(in, 0, start, op)};
        Key before = begin ? earlier.key.get() : static_cast<Key>(keys[0]);
        for (Index i = begin; i < end; i++) {
            Key key = keys[i];
            bool is_within = i && equal(before, key);
            if (i && !is_within) total = Total{pf::opening<T, is_inclusive>(in, i, start, op)};
            before = key;
            // An exclusive scan has no use for its last element, which is often left unset.
            if (is_inclusive ? is_within : i + 1 < count) {
                T value = in[i];
                if constexpr (!is_inclusive) out[i] = total.value;
                total.add(op, value);
                if constexpr (is_inclusive) out[i] = total.value;
            } else out[i] = total.value;
        }
        if (end < count) earlier.key.put(before), earlier.total.put(total);
        return earlier;
    }, count, first, in, out, start, equal, op);
    return pf::written(out, count);
}
template <class T, bool is_inclusive, class System, class In, class Out, class Start, class Op>
Out scan(System system, In first, In last, Out out, Start start, Op op) {
    discard_iterator<> keys;
    return pf::scan_by_key<T, is_inclusive>(system, keys, keys + thrust::distance(first, last), first, out, start, always(), op);
}

template <class System, class In, class Out, class Op = plus<>> Out inclusive_scan(System system, In first, In last, Out out, Op op = {}) {
    return pf::scan<value_of<In>, true>(system, first, last, out, no_start(), op);
}
template <class System, class In, class Out, class T, class Op> Out inclusive_scan(System system, In first, In last, Out out, T start, Op op) {
    return pf::scan<partial_of<on_device, T, In, Op>, true>(system, first, last, out, constant_iterator<T>(start), op);
}
template <class System, class In, class Out, class T = value_of<In>, class Op = plus<>>
Out exclusive_scan(System system, In first, In last, Out out, T start = T(), Op op = {}) {
    return pf::scan<T, false>(system, first, last, out, constant_iterator<T>(start), op);
}
template <class System, class In, class Out, class Function, class... Rest>
Out transform_inclusive_scan(System system, In first, In last, Out out, Function function, Rest... rest) {
    return pf::inclusive_scan(system, thrust::make_transform_iterator(first, function), thrust::make_transform_iterator(last, function), out, rest...);
}
template <class System, class In, class Out, class Function, class T, class Op>
Out transform_exclusive_scan(System system, In first, In last, Out out, Function function, T start, Op op) {
    return pf::exclusive_scan(system, thrust::make_transform_iterator(first, function), thrust::make_transform_iterator(last, function), out, start, op);
}
template <class System, class Keys, class In, class Out, class Equal = equal_to<>, class Op = plus<>>
Out inclusive_scan_by_key(System system, Keys first, Keys last, In in, Out out, Equal equal = {}, Op op = {}) {
    return pf::scan_by_key<value_of<In>, true>(system, first, last, in, out, no_start(), equal, op);
}
template <class System, class Keys, class In, class Out, class T = value_of<In>, class Equal = equal_to<>, class Op = plus<>>
Out exclusive_scan_by_key(System system, Keys first, Keys last, In in, Out out, T start = T(), Equal equal = {}, Op op = {}) {
    return pf::scan_by_key<T, false>(system, first, last, in, out, constant_iterator<T>(start), equal, op);
}

template <class System, class In, class Out, class Op = minus<value_of<In>>>
Out adjacent_difference(System system, In first, In last, Out out, Op op = {}) {
    Index count = thrust::distance(first, last);
    using T = value_of<In>;
    pf::slices<false>(system, count, carried<T>(), [](Index begin, Index end, auto earlier, Index count, auto in, auto out, auto &op) {
        T before = begin ? earlier.get() : static_cast<T>(in[0]);
        if (!begin) out[begin++] = before;
        for (Index i = begin; i < end; i++) {
            T value = in[i];
            out[i] = op(value, before), before = value;
        }
        if (end < count) earlier.put(before);
        return earlier;
    }, count, first, out, op);
    return pf::written(out, count);
}

}
