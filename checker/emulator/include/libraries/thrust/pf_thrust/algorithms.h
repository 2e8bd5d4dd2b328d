// The algorithms' public names. Each takes an execution policy first, or else goes by its iterators' types.
#pragma once

namespace thrust {

namespace pf {
template <class T> constexpr bool is_policy = std::is_base_of_v<policy, T>;

// A range of pointers may be filled with one, or searched for one.
template <class First, class T, class = void> constexpr int side_beside = side_of<T>;
template <class First, class T> constexpr int side_beside<First, T, std::enable_if_t<std::is_same_v<typename iterator_traits<First>::value_type, T>>> = either_side;
template <class First, class Result, class... Args> constexpr int side_beside<First, Result (*)(Args...), void> = either_side;
template <class First, class Result, class... Args> constexpr int side_beside<First, Result (*)(Args...) noexcept, void> = either_side;
template <class First, class... Rest> constexpr int sides = is_policy<First> ? either_side : (side_of<First> | ... | side_beside<First, Rest>);

template <int sides> using system_of = std::conditional_t<sides == host_side, on_host, std::conditional_t<sides == both_sides, across, on_device>>;
}

#define PF_FORWARD(name, work, condition)                                                              \
    template <class First, class... Rest, std::enable_if_t<condition, int> = 0>                        \
    auto name(First first, Rest... rest) {                                                             \
        if constexpr (pf::is_policy<First>) return pf::work(first.pf_system(), pf::fetched(rest)...);  \
        else return pf::work(pf::system_of<pf::sides<First, Rest...>>(), first, pf::fetched(rest)...); \
    }
#define PF_IS_ITERATOR_OR_POLICY (pf::is_policy<First> || pf::is_iterator<First>)
#define PF_IS_MIXED (pf::sides<First, Rest...> == pf::both_sides)
#define PF_COPY(name, work) PF_FORWARD(name, work, PF_IS_ITERATOR_OR_POLICY)
#define PF_ALIAS(name, work)                                                                                              \
    PF_FORWARD(name, work, (PF_IS_ITERATOR_OR_POLICY && !PF_IS_MIXED))                                                    \
    template <class First, class... Rest, std::enable_if_t<PF_IS_MIXED, int> = 0> First name(First, Rest...) __attribute__(( \
        unavailable("it was given both host and device iterators, and only `thrust::copy` goes between the two. A plain " \
                    "pointer counts as the host's; wrap one to device memory in `thrust::device_pointer_cast`")));
#define PF_ALGORITHM(name) PF_ALIAS(name, name)

PF_COPY(copy, copy) PF_COPY(copy_n, copy_n) PF_COPY(uninitialized_copy, copy) PF_COPY(uninitialized_copy_n, copy_n)
PF_ALGORITHM(for_each) PF_ALGORITHM(for_each_n) PF_ALGORITHM(transform) PF_ALGORITHM(transform_if)
PF_ALGORITHM(fill) PF_ALGORITHM(fill_n) PF_ALIAS(uninitialized_fill, fill) PF_ALIAS(uninitialized_fill_n, fill_n)
PF_ALGORITHM(generate) PF_ALGORITHM(generate_n) PF_ALGORITHM(tabulate) PF_ALGORITHM(sequence)
PF_ALGORITHM(replace) PF_ALGORITHM(replace_if) PF_ALGORITHM(replace_copy) PF_ALGORITHM(replace_copy_if)
PF_ALGORITHM(gather) PF_ALGORITHM(gather_if) PF_ALGORITHM(scatter) PF_ALGORITHM(scatter_if)
PF_ALGORITHM(swap_ranges) PF_ALGORITHM(reverse) PF_ALGORITHM(reverse_copy)

PF_ALGORITHM(reduce) PF_ALGORITHM(transform_reduce) PF_ALGORITHM(inner_product) PF_ALGORITHM(reduce_by_key)
PF_ALGORITHM(count) PF_ALGORITHM(count_if) PF_ALGORITHM(min_element) PF_ALGORITHM(max_element) PF_ALGORITHM(minmax_element)

PF_ALGORITHM(inclusive_scan) PF_ALGORITHM(exclusive_scan) PF_ALGORITHM(inclusive_scan_by_key) PF_ALGORITHM(exclusive_scan_by_key)
PF_ALGORITHM(transform_inclusive_scan) PF_ALGORITHM(transform_exclusive_scan) PF_ALGORITHM(adjacent_difference)

PF_ALGORITHM(copy_if) PF_ALGORITHM(remove) PF_ALGORITHM(remove_if) PF_ALGORITHM(remove_copy) PF_ALGORITHM(remove_copy_if)
PF_ALGORITHM(unique) PF_ALGORITHM(unique_copy) PF_ALGORITHM(unique_count) PF_ALGORITHM(unique_by_key) PF_ALGORITHM(unique_by_key_copy)
PF_ALGORITHM(partition) PF_ALGORITHM(partition_copy) PF_ALIAS(stable_partition, partition) PF_ALIAS(stable_partition_copy, partition_copy)

PF_ALGORITHM(sort) PF_ALGORITHM(sort_by_key) PF_ALIAS(stable_sort, sort) PF_ALIAS(stable_sort_by_key, sort_by_key)
PF_ALGORITHM(merge) PF_ALGORITHM(merge_by_key) PF_ALGORITHM(set_union) PF_ALGORITHM(set_union_by_key)
PF_ALGORITHM(set_intersection) PF_ALGORITHM(set_intersection_by_key) PF_ALGORITHM(set_difference) PF_ALGORITHM(set_difference_by_key)
PF_ALGORITHM(set_symmetric_difference) PF_ALGORITHM(set_symmetric_difference_by_key)

PF_ALGORITHM(find) PF_ALGORITHM(find_if) PF_ALGORITHM(find_if_not) PF_ALGORITHM(all_of) PF_ALGORITHM(any_of) PF_ALGORITHM(none_of)
PF_ALGORITHM(mismatch) PF_ALGORITHM(equal) PF_ALGORITHM(is_sorted) PF_ALGORITHM(is_sorted_until)
PF_ALGORITHM(is_partitioned) PF_ALIAS(partition_point, find_if_not)
PF_ALGORITHM(lower_bound) PF_ALGORITHM(upper_bound) PF_ALGORITHM(binary_search) PF_ALGORITHM(equal_range)

}

namespace cuda::std { using thrust::distance, thrust::advance, thrust::next, thrust::prev; }
