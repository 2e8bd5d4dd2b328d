// Pairs and tuples. A tuple of references assigns through them, which is how a zip iterator is written to.
#pragma once

namespace thrust {

template <class T> constexpr const T &min(const T &one, const T &other) { return other < one ? other : one; }
template <class T> constexpr const T &max(const T &one, const T &other) { return one < other ? other : one; }
template <class T, class Less> constexpr const T &min(const T &one, const T &other, Less less) { return less(other, one) ? other : one; }
template <class T, class Less> constexpr const T &max(const T &one, const T &other, Less less) { return less(one, other) ? other : one; }
template <class T, class U> auto swap(T &one, U &other) -> decltype(void(one = other)) {
    T kept = std::move(one);
    one = std::move(other), other = std::move(kept);
}
template <class T> constexpr T *addressof(T &value) { return __builtin_addressof(value); }

// The other comparisons, for a type that has `==` and `<`.
#define PF_COMPARISONS(HEAD, One, Other)                                                       \
    HEAD constexpr bool operator!=(const One &one, const Other &other) { return !(one == other); } \
    HEAD constexpr bool operator>(const One &one, const Other &other) { return other < one; }      \
    HEAD constexpr bool operator<=(const One &one, const Other &other) { return !(other < one); }  \
    HEAD constexpr bool operator>=(const One &one, const Other &other) { return !(one < other); }

template <class T, class U> struct pair {
    using first_type = T;
    using second_type = U;
    T first;
    U second;

    constexpr pair() : first(), second() {}
    constexpr pair(const T &first, const U &second) : first(first), second(second) {}
    template <class V, class W> constexpr pair(const pair<V, W> &other) : first(other.first), second(other.second) {}
    template <class V, class W> constexpr pair(const std::pair<V, W> &other) : first(other.first), second(other.second) {}
    void swap(pair &other) { thrust::swap(*this, other); }
    friend constexpr bool operator==(const pair &one, const pair &other) { return one.first == other.first && one.second == other.second; }
    friend constexpr bool operator<(const pair &one, const pair &other) {
        return one.first < other.first || (!(other.first < one.first) && one.second < other.second);
    }
    PF_COMPARISONS(friend, pair, pair)
};
template <class T, class U> constexpr pair<T, U> make_pair(T first, U second) { return {first, second}; }

namespace pf {
template <size_t place, class T> struct member {
    T value;
    constexpr member() : value() {}
    template <class U> constexpr member(std::in_place_t, U &&given) : value(std::forward<U>(given)) {}
};
template <size_t place, class T> struct member<place, T &> {
    T &value;
    constexpr member(std::in_place_t, T &given) : value(given) {}
    member(const member &) = default;
    member &operator=(const member &other) { return value = other.value, *this; }
};
template <class Places, class... T> struct members;
template <size_t... place, class... T> struct members<std::index_sequence<place...>, T...> : member<place, T>... {
    members() = default;
    template <class... U> constexpr members(std::in_place_t, U &&...given) : member<place, T>(std::in_place_t(), std::forward<U>(given))... {}
    template <class... U> constexpr members(const members<std::index_sequence<place...>, U...> &other)
        : member<place, T>(std::in_place_t(), other.member<place, U>::value)... {}
    template <class... U> void assign(const members<std::index_sequence<place...>, U...> &other) {
        ((member<place, T>::value = other.member<place, U>::value), ...);
    }
    template <class... U> constexpr bool equals(const members<std::index_sequence<place...>, U...> &other) const {
        return ((member<place, T>::value == other.member<place, U>::value) && ...);
    }
    template <class... U> constexpr bool precedes(const members<std::index_sequence<place...>, U...> &other) const {
        bool is_less = false;
        (void)(((is_less = member<place, T>::value < other.member<place, U>::value) ||
                other.member<place, U>::value < member<place, T>::value) || ...);
        return is_less;
    }
};
template <class Tuple, class Given, class = void> constexpr bool is_made_of = false;
template <class... T, class... U>
constexpr bool is_made_of<void(T...), void(U...), std::enable_if_t<sizeof...(T) == sizeof...(U)>> = (std::is_constructible_v<T, U> && ...);
}

template <class... T> struct tuple : pf::members<std::index_sequence_for<T...>, T...> {
    using Members = pf::members<std::index_sequence_for<T...>, T...>;
    tuple() = default;
    template <class = void> constexpr tuple(const T &...given) : Members(std::in_place_t(), given...) {}
    template <class... U, class = std::enable_if_t<sizeof...(U) == sizeof...(T) && pf::is_made_of<void(T...), void(const U &...)>>>
    constexpr tuple(const tuple<U...> &other) : Members(other) {}
    template <class U, class V> constexpr tuple(const pair<U, V> &other) : Members(std::in_place_t(), other.first, other.second) {}
    template <class... U> tuple &operator=(const tuple<U...> &other) { return this->assign(other), *this; }
    template <class U, class V> tuple &operator=(const pair<U, V> &other) { return *this = tuple<U, V>(other); }
    void swap(tuple &other) { thrust::swap(*this, other); }
};
template <class... T> tuple(T...) -> tuple<T...>;
template <class... T> constexpr tuple<T...> make_tuple(T... values) { return {values...}; }
template <class... T> constexpr tuple<T &...> tie(T &...values) { return {values...}; }

#define PF_TWO_TUPLES template <class... T, class... U>
PF_TWO_TUPLES constexpr bool operator==(const tuple<T...> &one, const tuple<U...> &other) { return one.equals(other); }
PF_TWO_TUPLES constexpr bool operator<(const tuple<T...> &one, const tuple<U...> &other) { return one.precedes(other); }
PF_COMPARISONS(PF_TWO_TUPLES, tuple<T...>, tuple<U...>)

template <size_t place, class T> constexpr T &get(pf::member<place, T> &held) { return held.value; }
template <size_t place, class T> constexpr const T &get(const pf::member<place, T> &held) { return held.value; }
template <size_t place, class T> constexpr T &&get(pf::member<place, T> &&held) { return std::forward<T>(held.value); }
template <size_t place, class T, class U> constexpr auto &get(pair<T, U> &both) {
    if constexpr (place == 0) return both.first;
    else return both.second;
}
template <size_t place, class T, class U> constexpr const auto &get(const pair<T, U> &both) {
    return thrust::get<place>(const_cast<pair<T, U> &>(both));
}
using std::tuple_element, std::tuple_size;

}

template <class... T> struct std::tuple_size<thrust::tuple<T...>> : std::integral_constant<size_t, sizeof...(T)> {};
template <size_t place, class... T> struct std::tuple_element<place, thrust::tuple<T...>> {
    using type = __type_pack_element<place, T...>;
};
template <size_t place, class T, class U> struct std::tuple_element<place, thrust::pair<T, U>> : std::tuple_element<place, thrust::tuple<T, U>> {};
