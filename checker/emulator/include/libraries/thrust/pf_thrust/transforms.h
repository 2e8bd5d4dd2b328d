// Algorithms that treat each element by itself. Each has a thread, so a function that races is seen to.
#pragma once

// An element gets a name, since a user's function may take it by plain reference.
#define PF_READ(name, it, i) decltype(auto) name = pf::read(it, i)

namespace thrust::pf {

template <class System, class It, class Function> It for_each_n(System system, It first, Index count, Function function) {
    pf::each(system, count, [](Index i, auto it, auto &function) {
        decltype(auto) element = it[i];
        function(element);
    }, first, function);
    return pf::written(first, count);
}
template <class System, class It, class Function> It for_each(System system, It first, It last, Function function) {
    return pf::for_each_n(system, first, thrust::distance(first, last), function);
}

template <class System, class In, class Out, class Function> Out transform(System system, In first, In last, Out out, Function function) {
    Index count = thrust::distance(first, last);
    pf::each(system, count, [](Index i, auto in, auto out, auto &function) {
        PF_READ(value, in, i);
        out[i] = function(value);
    }, first, out, function);
    return pf::written(out, count);
}
template <class System, class In, class In2, class Out, class Function>
Out transform(System system, In first, In last, In2 second, Out out, Function function) {
    Index count = thrust::distance(first, last);
    pf::each(system, count, [](Index i, auto in, auto in2, auto out, auto &function) {
        PF_READ(one, in, i);
        PF_READ(other, in2, i);
        out[i] = function(one, other);
    }, first, second, out, function);
    return pf::written(out, count);
}
template <class System, class In, class Stencil, class Out, class Function, class Test>
Out transform_if(System system, In first, In last, Stencil stencil, Out out, Function function, Test test) {
    Index count = thrust::distance(first, last);
    pf::each(system, count, [](Index i, auto in, auto stencil, auto out, auto &function, auto &test) {
        PF_READ(flag, stencil, i);
        if (!test(flag)) return;
        PF_READ(value, in, i);
        out[i] = function(value);
    }, first, stencil, out, function, test);
    return pf::written(out, count);
}
template <class System, class In, class Out, class Function, class Test>
Out transform_if(System system, In first, In last, Out out, Function function, Test test) {
    return pf::transform_if(system, first, last, first, out, function, test);
}
template <class System, class In, class In2, class Stencil, class Out, class Function, class Test>
Out transform_if(System system, In first, In last, In2 second, Stencil stencil, Out out, Function function, Test test) {
    auto both = thrust::make_zip_iterator(first, second);
    return pf::transform_if(system, both, both + (last - first), stencil, out, thrust::make_zip_function(function), test);
}

template <class In, class Out> constexpr bool is_bytewise =
    std::is_pointer_v<raw_of<In>> && std::is_pointer_v<raw_of<Out>> && std::is_same_v<value_of<In>, value_of<Out>>;

// Within one side.
template <class System, class In, class Out> Out copy_n(System system, In first, Index count, Out out) {
    if constexpr (is_device<System> && is_bytewise<In, Out> && side_of<In> == device_side && side_of<Out> == device_side) {
#ifndef __CUDA_ARCH__
        transfer(system, out.get(), first.get(), count * sizeof(value_of<In>), cudaMemcpyDeviceToDevice);
#else
        for (Index i = 0; i < count; i++) out[i] = first[i];
#endif
    } else pf::each(system, count, [](Index i, auto in, auto out) { out[i] = in[i]; }, first, out);
    return pf::written(out, count);
}

// Between the two sides. What is not a plain array of the same type goes by way of one.
template <class In, class Out> Out upload(In first, Index count, Out out) {
    using T = value_of<In>;
    if constexpr (!std::is_pointer_v<raw_of<In>>) {
        scratch<T, on_host> staged(count);
        pf::copy_n(on_host(), first, count, staged.start);
        return pf::upload(staged.start, count, out);
    } else if constexpr (is_bytewise<In, Out>) {
        transfer({}, pf::raw(out), pf::raw(first), count * sizeof(T), cudaMemcpyHostToDevice);
        return pf::written(out, count);
    } else if constexpr (std::is_pointer_v<raw_of<Out>>) {
        scratch<value_of<Out>, on_host> converted(count);
        pf::copy_n(on_host(), first, count, converted.start);
        return pf::upload(converted.start, count, out);
    } else {
        scratch<T, on_device> staged(count);
        pf::upload(first, count, staged.start);
        return pf::copy_n(on_device(), staged.start, count, out);
    }
}
template <class In, class Out> Out download(In first, Index count, Out out) {
    using T = value_of<In>;
    if constexpr (!std::is_pointer_v<raw_of<In>>) {
        scratch<T, on_device> staged(count);
        pf::copy_n(on_device(), first, count, staged.start);
        return pf::download(staged.start, count, out);
    } else if constexpr (is_bytewise<In, Out>) {
        transfer({}, pf::raw(out), pf::raw(first), count * sizeof(T), cudaMemcpyDeviceToHost);
        return thrust::next(out, count);
    } else {
        scratch<T, on_host> staged(count);
        pf::download(first, count, staged.start);
        return pf::copy_n(on_host(), staged.start, count, out);
    }
}
struct across {};
template <class In, class Out> Out copy_n(across, In first, Index count, Out out) {
    static_assert(side_of<In> != both_sides && side_of<Out> != both_sides, "one iterator cannot join host and device memory");
    if constexpr (side_of<In> == host_side) return pf::upload(first, count, out);
    else return pf::download(first, count, out);
}
template <class System, class In, class Out> Out copy(System system, In first, In last, Out out) {
    if constexpr (is_a<In, forward_iterator_tag>) return pf::copy_n(system, first, thrust::distance(first, last), out);
    else return std::copy(first, last, out);
}

template <class System, class Out, class T> Out fill_n(System system, Out out, Index count, T value) {
    return pf::copy_n(system, constant_iterator<T>(value), count, out);
}
template <class System, class Out, class T> void fill(System system, Out first, Out last, T value) {
    pf::fill_n(system, first, thrust::distance(first, last), value);
}
template <class System, class Out, class Function> Out generate_n(System system, Out out, Index count, Function function) {
    pf::each(system, count, [](Index i, auto out, auto &function) { out[i] = function(); }, out, function);
    return pf::written(out, count);
}
template <class System, class Out, class Function> void generate(System system, Out first, Out last, Function function) {
    pf::generate_n(system, first, thrust::distance(first, last), function);
}
template <class System, class Out, class Function> void tabulate(System system, Out first, Out last, Function function) {
    Index count = thrust::distance(first, last);
    pf::each(system, count, [](Index i, auto out, auto &function) { out[i] = function(i); }, first, function);
    pf::written(first, count);
}
template <class System, class Out, class T = value_of<Out>> void sequence(System system, Out first, Out last, T start = 0, T step = 1) {
    Index count = thrust::distance(first, last);
    pf::each(system, count, [](Index i, auto out, T start, T step) {
        if constexpr (std::is_arithmetic_v<T>) out[i] = T(start + step * T(i));
        else out[i] = start + step * i;
    }, first, start, step);
    pf::written(first, count);
}

template <class T> struct equals {
    T wanted;
    template <class U> bool operator()(const U &value) const { return value == wanted; }
};
template <class T> constexpr bool is_plain<equals<T>> = is_plain<T>;
template <class System, class In, class Stencil, class Out, class Test, class T>
Out replace_copy_if(System system, In first, In last, Stencil stencil, Out out, Test test, T value) {
    Index count = thrust::distance(first, last);
    pf::each(system, count, [](Index i, auto in, auto stencil, auto out, auto &test, auto &value) {
        PF_READ(flag, stencil, i);
        if (test(flag)) out[i] = value[0];
        else out[i] = in[i];
    }, first, stencil, out, test, constant_iterator<T>(value));
    return pf::written(out, count);
}
template <class System, class In, class Out, class Test, class T> Out replace_copy_if(System system, In first, In last, Out out, Test test, T value) {
    return pf::replace_copy_if(system, first, last, first, out, test, value);
}
template <class System, class In, class Out, class T> Out replace_copy(System system, In first, In last, Out out, T old, T value) {
    return pf::replace_copy_if(system, first, last, out, equals<T>{old}, value);
}
template <class System, class It, class Stencil, class Test, class T>
void replace_if(System system, It first, It last, Stencil stencil, Test test, T value) {
    constant_iterator<T> values(value);
    pf::transform_if(system, values, values + thrust::distance(first, last), stencil, first, same<>(), test);
}
template <class System, class It, class Test, class T> void replace_if(System system, It first, It last, Test test, T value) {
    pf::replace_if(system, first, last, first, test, value);
}
template <class System, class It, class T> void replace(System system, It first, It last, T old, T value) {
    pf::replace_if(system, first, last, equals<T>{old}, value);
}

template <class System, class Map, class In, class Out> Out gather(System system, Map first, Map last, In in, Out out) {
    Index count = thrust::distance(first, last);
    pf::each(system, count, [](Index i, auto map, auto in, auto out) { out[i] = in[map[i]]; }, first, in, out);
    return pf::written(out, count);
}
template <class System, class Map, class Stencil, class In, class Out, class Test = same<>>
Out gather_if(System system, Map first, Map last, Stencil stencil, In in, Out out, Test test = {}) {
    auto chosen = thrust::make_permutation_iterator(in, first);
    return pf::transform_if(system, chosen, chosen + (last - first), stencil, out, same<>(), test);
}
template <class System, class In, class Map, class Out> void scatter(System system, In first, In last, Map map, Out out) {
    pf::each(system, thrust::distance(first, last), [](Index i, auto in, auto map, auto out) { out[map[i]] = in[i]; }, first, map, out);
}
template <class System, class In, class Map, class Stencil, class Out, class Test = same<>>
void scatter_if(System system, In first, In last, Map map, Stencil stencil, Out out, Test test = {}) {
    pf::transform_if(system, first, last, stencil, thrust::make_permutation_iterator(out, map), same<>(), test);
}

template <class System, class It, class Other> Other swap_ranges(System system, It first, It last, Other second) {
    Index count = thrust::distance(first, last);
    pf::each(system, count, [](Index i, auto one, auto other) {
        value_of<It> kept = one[i];
        one[i] = other[i], other[i] = kept;
    }, first, second);
    return pf::written(second, count);
}
template <class System, class It> void reverse(System system, It first, It last) {
    pf::swap_ranges(system, first, first + (last - first) / 2, thrust::make_reverse_iterator(last));
}
template <class System, class In, class Out> Out reverse_copy(System system, In first, In last, Out out) {
    return pf::copy_n(system, thrust::make_reverse_iterator(last), last - first, out);
}

}
