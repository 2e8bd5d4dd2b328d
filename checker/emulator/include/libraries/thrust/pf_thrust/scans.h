// Prefix sums and differences. The output may be the input itself.
#pragma once

namespace thrust::pf {

// A GPU adds within a tile first, which rounds far less than one long sum does.
template <class T, bool is_tiled> struct running_total : carried<T> {
    template <class Op> void add(Op &op, T &next) {
        T before = this->get();
        this->put(op(before, next));
    }
};
template <class T> class running_total<T, true> {
    T value = 0, before_tile = 0, in_tile = 0;
    Index added = 0;
public:
    T get() const { return value; }
    void put(T first) { value = first, added = 0; }
    template <class Op> void add(Op &op, T &next) {
        if (added++ % 1024) in_tile = op(in_tile, next);
        else before_tile = value, in_tile = next;
        value = op(before_tile, in_tile);
    }
};

struct no_start {};
struct no_keys {};

template <class Key, class T, class System, class Op> struct scanned_so_far {
    run_finder<Key> keys;
    running_total<T, is_device<System> && std::is_floating_point_v<T>> total;
    grouping_trial<T, System, Op> trial;
};

// An exclusive scan reads its last element, but has no use for it, so that is often left unset. It is read here only if
// that may call a function, or leaves its memory.
template <class In> bool must_read(In, Index) { return true; }
template <class T> bool must_read(T *in, Index i) {
#ifdef __CUDA_ARCH__
    return false;
#else
    bool is_inside = true;
    return PF_CALL(thrust.is_allocated, &is_inside, in + i, sizeof(T)), !is_inside;
#endif
}

// Each run of equal keys is scanned by itself.
template <class T, bool is_inclusive, class System, class Keys, class In, class Out, class Start, class Equal, class Op>
Out scan_by_key(System system, Keys first, Keys last, In in, Out out, Start start, Equal equal, Op op) {
    Index count = thrust::distance(first, last);
    const bool reads_last = !is_inclusive && pf::is_parallel(system) && pf::must_read(pf::raw(in), count - 1);
    scanned_so_far<value_of<Keys>, T, System, Op> scanned;
    pf::in_turns<writes_range>(system, count, scanned, [](Index begin, Index end, auto &scanned, Index count, bool reads_last, auto keys,
                                                          auto in, auto out, auto &start, auto &equal, auto &op) {
        for (Index i = begin; i < end; i++) {
            bool is_within = i;
            if constexpr (!std::is_same_v<Equal, no_keys>) is_within = scanned.keys.goes_on(i, keys[i], equal);
            if constexpr (!std::is_same_v<Start, no_start>)
                if (!is_within) scanned.total.put(start[0]);
            if (!is_inclusive && i + 1 == count) {
                if (reads_last) [[maybe_unused]] T unused = in[i];
                out[i] = scanned.total.get();
                break;
            }
            T value = in[i];
            scanned.trial.show(i, count, value, op, is_within);
            if constexpr (!is_inclusive) out[i] = scanned.total.get();
            if (std::is_same_v<Start, no_start> && !is_within) scanned.total.put(value);
            else scanned.total.add(op, value);
            if constexpr (is_inclusive) out[i] = scanned.total.get();
        }
    }, count, reads_last, first, in, out, start, equal, op);
    return pf::written(out, count);
}
template <class T, bool is_inclusive, class System, class In, class Out, class Start, class Op>
Out scan(System system, In first, In last, Out out, Start start, Op op) {
    discard_iterator<> keys;
    return pf::scan_by_key<T, is_inclusive>(system, keys, keys + thrust::distance(first, last), first, out, start, no_keys(), op);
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
    carried<T> earlier;
    pf::in_turns<writes_range>(system, count, earlier, [](Index begin, Index end, auto &earlier, auto in, auto out, auto &op) {
        for (Index i = begin; i < end; i++) {
            T value = in[i], before = i ? earlier.get() : value;
            earlier.put(value);
            if (i) out[i] = op(value, before);
            else out[i] = value;
        }
    }, first, out, op);
    return pf::written(out, count);
}

}
