// Sorts, which are all stable, and the algorithms that walk along two sorted ranges.
#pragma once

namespace thrust::pf {

// Stands for the values of a sort that has only keys.
struct no_values {};

template <class Key, class Value, class Less>
void merge_pass(Key *from, Key *to, Value *values_from, Value *values_to, Index count, Index width, Less &less) {
    for (Index start = 0; start < count; start += 2 * width) {
        Index middle = start + width < count ? start + width : count, end = middle + width < count ? middle + width : count;
        for (Index left = start, right = middle, i = start; i < end; i++) {
            bool takes_right = left == middle || (right < end && less(from[right], from[left]));
            Index taken = takes_right ? right++ : left++;
            to[i] = from[taken];
            if constexpr (!std::is_same_v<Value, no_values>) values_to[i] = values_from[taken];
        }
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
    pf::each(system, 1, [](Index, auto keys, auto values, Index count, Key *key_room, Value *value_room, auto &less) {
        for (Index i = 0; i < count; i++) {
            key_room[i] = keys[i];
            if constexpr (has_values) value_room[i] = values[i];
        }
        Index from = 0;
        for (Index width = 1; width < count; width *= 2, from = count - from)
            pf::merge_pass(key_room + from, key_room + (count - from), value_room + from, value_room + (count - from), count, width, less);
        for (Index i = 0; i < count; i++) {
            keys[i] = key_room[from + i];
            if constexpr (has_values) values[i] = value_room[from + i];
        }
    }, first, values, count, key_room.start, value_room.start, less);
    pf::written(first, count);
}
template <class System, class Keys, class Less = less<value_of<Keys>>> void sort(System system, Keys first, Keys last, Less less = {}) {
    pf::merge_sort<no_values>(system, first, last - first, no_values(), less);
}
template <class System, class Keys, class Values, class Less = less<value_of<Keys>>>
void sort_by_key(System system, Keys first, Keys last, Values values, Less less = {}) {
    pf::merge_sort<value_of<Values>>(system, first, last - first, values, less);
    pf::written(values, last - first);
}

// What to keep of two sorted ranges. A merge keeps both of two equal elements, and a set operation at most the first.
enum Keep { only_in_first = 1, only_in_second = 2, in_both = 4, everything = 8 };

template <int keep, class System, class One, class Other, class Values, class OtherValues, class KeysOut, class Out, class Less>
pair<KeysOut, Out> combine(System system, One first, One last, Other second, Other second_last, Values values, OtherValues other_values,
                           KeysOut keys_out, Out out, Less less) {
    Index kept = pf::single<Index>(system, [](auto one, Index count, auto other, Index other_count, auto values, auto other_values,
                                              auto keys_out, auto out, auto &less) {
        Index kept = 0;
        for (Index left = 0, right = 0; left < count || right < other_count;) {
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
        return kept;
    }, first, thrust::distance(first, last), second, thrust::distance(second, second_last), values, other_values, keys_out, out, less);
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
