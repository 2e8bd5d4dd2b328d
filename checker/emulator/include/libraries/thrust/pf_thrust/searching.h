// Algorithms that find a place in a range.
#pragma once

namespace thrust::pf {

// The first place `i` where `Wanted::at(i, args...)`, or else `count`. A GPU tests those after it too.
template <class Wanted, class System, class... Args> Index first_where(System system, Index count, Args... args) {
    Index from_end = 0;
    pf::in_turns<gives_state>(system, count, from_end, [](Index begin, Index end, Index &from_end, Index count, bool tests_all, auto &...args) {
        for (Index i = begin; i < end && (tests_all || !from_end); i++)
            if (Wanted::at(i, args...) && !from_end) from_end = count - i;
    }, count, pf::is_parallel(system), args...);
    return count - from_end;
}
struct differing {
    template <class In, class Other, class Equal> static bool at(Index i, In &in, Other &other, Equal &equal) {
        PF_READ(value, in, i);
        PF_READ(twin, other, i);
        return !equal(value, twin);
    }
};

template <class System, class In, class Test> In find_if(System system, In first, In last, Test test) {
    return thrust::next(first, pf::first_where<passing>(system, thrust::distance(first, last), first, test));
}
template <class System, class In, class Test> In find_if_not(System system, In first, In last, Test test) {
    return pf::find_if(system, first, last, thrust::not_fn(test));
}
template <class System, class In, class T> In find(System system, In first, In last, T value) {
    return pf::find_if(system, first, last, equals<T>{value});
}
template <class System, class In, class Test> bool none_of(System system, In first, In last, Test test) {
    return pf::find_if(system, first, last, test) == last;
}
template <class System, class In, class Test> bool any_of(System system, In first, In last, Test test) {
    return !pf::none_of(system, first, last, test);
}
template <class System, class In, class Test> bool all_of(System system, In first, In last, Test test) {
    return pf::find_if_not(system, first, last, test) == last;
}
template <class System, class In, class Test> bool is_partitioned(System system, In first, In last, Test test) {
    return pf::none_of(system, pf::find_if_not(system, first, last, test), last, test);
}

template <class System, class In, class Other, class Equal = equal_to<>>
pair<In, Other> mismatch(System system, In first, In last, Other second, Equal equal = {}) {
    Index place = pf::first_where<differing>(system, thrust::distance(first, last), first, second, equal);
    return {thrust::next(first, place), thrust::next(second, place)};
}
template <class System, class In, class Other, class Equal = equal_to<>> bool equal(System system, In first, In last, Other second, Equal equal = {}) {
    return pf::mismatch(system, first, last, second, equal).first == last;
}
template <class System, class In, class Less = less<>> In is_sorted_until(System system, In first, In last, Less less = {}) {
    if (first == last) return last;
    return pf::mismatch(system, thrust::next(first), last, first, thrust::not_fn(less)).first;
}
template <class System, class In, class Less = less<>> bool is_sorted(System system, In first, In last, Less less = {}) {
    return pf::is_sorted_until(system, first, last, less) == last;
}

enum Search { first_place, last_place, presence };

template <Search search, class In, class T, class Less> Index bisect(In in, Index count, T &wanted, Less &less) {
    Index low = 0;
    for (Index high = count; low < high;) {
        Index middle = low + (high - low) / 2;
        PF_READ(value, in, middle);
        bool is_later;
        if constexpr (search == last_place) is_later = !less(wanted, value);
        else is_later = less(value, wanted);
        if (is_later) low = middle + 1;
        else high = middle;
    }
    if constexpr (search == presence) {
        if (low == count) return false;
        PF_READ(value, in, low);
        return !less(wanted, value);
    } else return low;
}
template <Search search, class System, class In, class T, class Less> Index search_one(System system, In first, In last, T wanted, Less less) {
    Index place = 0;
    pf::in_turns<gives_state>(system, 1, place, [](Index, Index, Index &place, auto in, Index count, auto &given, auto &less) {
        T wanted = given[0];
        place = pf::bisect<search>(in, count, wanted, less);
    }, first, thrust::distance(first, last), constant_iterator<T>(wanted), less);
    return place;
}
template <class System, class In, class T, class Less = less<>> In lower_bound(System system, In first, In last, T wanted, Less less = {}) {
    return thrust::next(first, pf::search_one<first_place>(system, first, last, wanted, less));
}
template <class System, class In, class T, class Less = less<>> In upper_bound(System system, In first, In last, T wanted, Less less = {}) {
    return thrust::next(first, pf::search_one<last_place>(system, first, last, wanted, less));
}
template <class System, class In, class T, class Less = less<>> bool binary_search(System system, In first, In last, T wanted, Less less = {}) {
    return pf::search_one<presence>(system, first, last, wanted, less);
}
template <class System, class In, class T, class Less = less<>>
pair<In, In> equal_range(System system, In first, In last, T wanted, Less less = {}) {
    return {pf::lower_bound(system, first, last, wanted, less), pf::upper_bound(system, first, last, wanted, less)};
}

#define PF_SEARCH_FOR_MANY(name, search)                                                                        \
    template <class System, class In, class Wanted, class Out, class Less = less<>>                             \
    Out name(System system, In first, In last, Wanted wanted, Wanted wanted_last, Out out, Less less = {}) {    \
        Index searches = thrust::distance(wanted, wanted_last);                                                 \
        pf::each(system, searches, [](Index i, auto in, Index count, auto wanted, auto out, auto &less) {       \
            PF_READ(value, wanted, i);                                                                          \
            out[i] = pf::bisect<search>(in, count, value, less);                                                \
        }, first, thrust::distance(first, last), wanted, out, less);                                            \
        return pf::written(out, searches);                                                                      \
    }
PF_SEARCH_FOR_MANY(lower_bound, first_place) PF_SEARCH_FOR_MANY(upper_bound, last_place) PF_SEARCH_FOR_MANY(binary_search, presence)

}
