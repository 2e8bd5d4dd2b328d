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

// Each run of neighbours that `goes_on` is scanned by itself. That is asked before an element is stored, as it may be a key.
template <class System, class T, bool is_inclusive, class In, class Out, class Start, class Op, class GoesOn>
void scan_runs(In in, Index count, Out out, Start &start, Op &op, GoesOn goes_on) {
    constexpr bool has_start = !std::is_same_v<Start, no_start>;
    pf::check_grouping<System, T>(in, count, op, goes_on);
    for (Index i = 0; i < count;) {
        bool is_more = i + 1 < count && goes_on(i + 1);
        T first = in[i];
        if constexpr (has_start) {
            T given = start[0];
            if constexpr (!is_inclusive) out[i] = given;
            if (is_inclusive || is_more) first = op(given, first);
        }
        if constexpr (is_inclusive) out[i] = first;
        running_total<T, is_device<System> && std::is_floating_point_v<T>> total{first};
        for (i++; is_more; i++) {
            is_more = i + 1 < count && goes_on(i + 1);
            // An exclusive scan has no use for its last element, which is often left unset.
            if (!is_inclusive && !is_more) out[i] = total.value;
            else {
                T value = in[i];
                if constexpr (!is_inclusive) out[i] = total.value;
                total.add(op, value);
                if constexpr (is_inclusive) out[i] = total.value;
            }
        }
    }
}

template <class T, bool is_inclusive, class System, class In, class Out, class Start, class Op>
Out scan(System system, In first, In last, Out out, Start start, Op op) {
    Index count = thrust::distance(first, last);
    pf::each(system, count > 0, [](Index, auto in, Index count, auto out, auto &start, auto &op) {
        pf::scan_runs<System, T, is_inclusive>(in, count, out, start, op, always());
    }, first, count, out, start, op);
    return pf::written(out, count);
}
template <class T, bool is_inclusive, class System, class Keys, class In, class Out, class Start, class Equal, class Op>
Out scan_by_key(System system, Keys first, Keys last, In in, Out out, Start start, Equal equal, Op op) {
    Index count = thrust::distance(first, last);
    pf::each(system, count > 0, [](Index, auto keys, auto in, Index count, auto out, auto &start, auto &equal, auto &op) {
        pf::scan_runs<System, T, is_inclusive>(in, count, out, start, op, same_key<decltype(keys), Equal>{keys, equal});
    }, first, in, count, out, start, equal, op);
    return pf::written(out, count);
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
    pf::each(system, count > 0, [](Index, auto in, Index count, auto out, auto &op) {
        value_of<In> before = in[0];
        out[0] = before;
        for (Index i = 1; i < count; i++) {
            value_of<In> value = in[i];
            out[i] = op(value, before), before = value;
        }
    }, first, count, out, op);
    return pf::written(out, count);
}

}
