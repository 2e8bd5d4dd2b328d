// Sorts, which are all stable, and the algorithms that walk along two sorted ranges.
#pragma once

namespace thrust::pf {

// Stands for the values of a sort that has only keys.
struct no_values {};
template <> inline constexpr bool is_plain<no_values> = true;

// Pass `p` merges runs of 2^p elements from one half of `keys` into the other. A step moves one element, and there are
// `count` to a pass. Between two calls, `next_left` is how far the first of two runs has been used.
template <class Key, class Value, class Less>
void merge_steps(Index step, Index last_step, Index &next_left, Key *keys, Value *values, Index count, Less &less) {
    while (step < last_step) {
        const Index pass = step / count, width = Index(1) << pass, from = pass % 2 * count, to = count - from;
        Index i = step % count;
        const Index start = i & -(2 * width), middle = start + width < count ? start + width : count, end = middle + width < count ? middle + width : count;
        Index left = i == start ? start : next_left, right = middle + i - left;
        for (; i < end && step < last_step; i++, step++) {
            bool takes_right = left == middle || (right < end && less(keys[from + right], keys[from + left]));
            Index taken = from + (takes_right ? right++ : left++);
            keys[to + i] = keys[taken];
            if constexpr (!std::is_same_v<Value, no_values>) values[to + i] = values[taken];
        }
        next_left = left;
    }
}

template <class Key, class Value, class Keys, class Values, class Less>
void insertion_sort(Keys keys, Values values, Index count, Less &less) {
    for (Index i = 1; i < count; i++)
        for (Index place = i; place; place--) {
            Key key = keys[place], before = keys[place - 1];
            if (!less(key, before)) break;
            keys[place] = before, keys[place - 1] = key;
            if constexpr (!std::is_same_v<Value, no_values>) {
                Value value = values[place];
                values[place] = values[place - 1], values[place - 1] = value;
            }
        }
}

template <class Value, class System, class Keys, class Values, class Less>
void merge_sort(System system, Keys first, Index count, Values values, Less less) {
    using Key = value_of<Keys>;
    constexpr bool has_values = !std::is_same_v<Value, no_values>;
#ifdef __CUDA_ARCH__
    // A kernel's heap is too small to give each of its threads scratch memory.
    return pf::insertion_sort<Key, Value>(pf::raw(first), pf::raw(values), count, less);
#endif
    if (count < 2) return;
    scratch<Key, System> key_room(2 * count);
    scratch<Value, System> value_room(has_values ? 2 * count : 0);
    pf::copy_n(system, first, count, key_room.start);
    if constexpr (has_values) pf::copy_n(system, values, count, value_room.start);
    Index passes = 64 - __builtin_clzll(count - 1), next_left = 0;
    pf::in_turns<0>(system, passes * count, next_left, [](Index begin, Index end, Index &next_left, Key *keys, Value *values, Index count, auto &less) {
        pf::merge_steps(begin, end, next_left, keys, values, count, less);
    }, key_room.start, value_room.start, count, less);
    pf::copy_n(system, key_room.start + passes % 2 * count, count, first);
    if constexpr (has_values) pf::copy_n(system, value_room.start + passes % 2 * count, count, values);
}
template <class System, class Keys, class Less = less<value_of<Keys>>> void sort(System system, Keys first, Keys last, Less less = {}) {
    pf::merge_sort<no_values>(system, first, last - first, no_values(), less);
}
template <class System, class Keys, class Values, class Less = less<value_of<Keys>>>
void sort_by_key(System system, Keys first, Keys last, Values values, Less less = {}) {
    pf::merge_sort<value_of<Values>>(system, first, last - first, values, less);
}

// What to keep of two sorted ranges. A merge keeps both of two equal elements, and a set operation at most the first.
enum Keep { only_in_first = 1, only_in_second = 2, in_both = 4, everything = 8 };
struct places_reached { Index left, right, kept; };

template <int keep, class System, class One, class Other, class Values, class OtherValues, class KeysOut, class Out, class Less>
pair<KeysOut, Out> combine(System system, One first, One last, Other second, Other second_last, Values values, OtherValues other_values,
                           KeysOut keys_out, Out out, Less less) {
    Index count = thrust::distance(first, last), other_count = thrust::distance(second, second_last);
    places_reached reached = {};
    pf::in_turns<gives_state | writes_range>(system, count + other_count, reached, [](Index, Index end, places_reached &reached, auto one, Index count,
                                             auto other, Index other_count, auto values, auto other_values, auto keys_out, auto out, auto &less) {
        Index left = reached.left, right = reached.right, kept = reached.kept;
        while (left + right < end) {
            Keep found = left < count ? only_in_first : only_in_second;
            if (left < count && right < other_count) {
                PF_READ(key, one, left);
                PF_READ(other_key, other, right);
                if (less(other_key, key)) found = only_in_second;
                else if (keep != everything && !less(key, other_key)) found = in_both;
            }
            if (keep & (found | everything)) {
                if (found == only_in_second) keys_out[kept] = other[right], out[kept] = other_values[right];
                else keys_out[kept] = one[left], out[kept] = values[left];
                kept++;
            }
            if (found != only_in_second) left++;
            if (found != only_in_first) right++;
        }
        reached = {left, right, kept};
    }, first, count, second, other_count, values, other_values, keys_out, out, less);
    return {pf::written(keys_out, reached.kept), pf::written(out, reached.kept)};
}
#define PF_COMBINATION(name, keep)                                                                                          \
    template <class System, class One, class Other, class Out, class Less = less<>>                                         \
    Out name(System system, One first, One last, Other second, Other second_last, Out out, Less less = {}) {                \
        discard_iterator<> none;                                                                                            \
        return pf::combine<keep>(system, first, last, second, second_last, none, none, out, none, less).first;              \
    }
#define PF_COMBINATIONS(name, keep)                                                                                         \
    PF_COMBINATION(name, keep)                                                                                              \
    template <class System, class One, class Other, class Values, class OtherValues, class KeysOut, class Out, class Less = less<>> \
    pair<KeysOut, Out> name##_by_key(System system, One first, One last, Other second, Other second_last, Values values,    \
                                     OtherValues other_values, KeysOut keys_out, Out out, Less less = {}) {                 \
        return pf::combine<keep>(system, first, last, second, second_last, values, other_values, keys_out, out, less);      \
    }
PF_COMBINATIONS(merge, everything)
PF_COMBINATIONS(set_union, only_in_first | only_in_second | in_both)
PF_COMBINATIONS(set_difference, only_in_first)
PF_COMBINATIONS(set_symmetric_difference, only_in_first | only_in_second)
PF_COMBINATION(set_intersection, in_both)
template <class System, class One, class Other, class Values, class KeysOut, class Out, class Less = less<>>
pair<KeysOut, Out> set_intersection_by_key(System system, One first, One last, Other second, Other second_last, Values values,
                                           KeysOut keys_out, Out out, Less less = {}) {
    return pf::combine<in_both>(system, first, last, second, second_last, values, values, keys_out, out, less);
}

}
