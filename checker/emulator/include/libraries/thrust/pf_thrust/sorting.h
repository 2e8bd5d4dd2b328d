// Sorts, which are all stable, and the algorithms that walk along two sorted ranges.
#pragma once

namespace thrust::pf {

// Stands for the values of a sort that has only keys.
struct no_values {};

// Merges the two sorted runs of `width` elements that begin at `start`.
template <class Key, class Value, class Less>
void merge_runs(Key *from, Key *to, Value *values_from, Value *values_to, Index start, Index count, Index width, Less &less) {
    Index middle = start + width < count ? start + width : count, end = middle + width < count ? middle + width : count;
    for (Index left = start, right = middle, i = start; i < end; i++) {
        bool takes_right = left == middle || (right < end && less(from[right], from[left]));
        Index taken = takes_right ? right++ : left++;
        to[i] = from[taken];
        if constexpr (!std::is_same_v<Value, no_values>) values_to[i] = values_from[taken];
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
    scratch<Key, System> key_room(count), other_key_room(count);
    scratch<Value, System> value_room(has_values ? count : 0), other_value_room(has_values ? count : 0);
    Key *from = key_room.start, *to = other_key_room.start;
    Value *values_from = value_room.start, *values_to = other_value_room.start;
    pf::copy_n(system, first, count, from);
    if constexpr (has_values) pf::copy_n(system, values, count, values_from);
    for (Index width = 1; width < count; width *= 2, thrust::swap(from, to), thrust::swap(values_from, values_to))
        pf::each(system, (count - 1) / (2 * width) + 1, [](Index i, Key *from, Key *to, Value *values_from, Value *values_to, Index count, Index width, auto &less) {
            pf::merge_runs(from, to, values_from, values_to, 2 * width * i, count, width, less);
        }, from, to, values_from, values_to, count, width, less);
    pf::copy_n(system, from, count, first);
    if constexpr (has_values) pf::copy_n(system, values_from, count, values);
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
    Index kept = pf::slices(system, count + other_count, places_reached(), [](Index, Index end, places_reached reached, auto one, Index count, auto other,
                            Index other_count, auto values, auto other_values, auto keys_out, auto out, auto &less) {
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
        return places_reached{left, right, kept};
    }, first, count, second, other_count, values, other_values, keys_out, out, less).kept;
    return {pf::written(keys_out, kept), pf::written(out, kept)};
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
