// Iterators that compute, combine or redirect their elements.
#pragma once

namespace thrust {

struct use_default {};

namespace pf {
template <class Given, class Otherwise> using given_or = std::conditional_t<std::is_same_v<Given, use_default>, Otherwise, Given>;

// `Derived` has `operator[]`. Unless it says otherwise, it moves as its base does.
template <class Derived, class Base, class Value, class Reference, int side> class iterator {
protected:
    Base held;
    Derived &derived() { return static_cast<Derived &>(*this); }
    const Derived &derived() const { return static_cast<const Derived &>(*this); }
public:
    using base_type = Base;
    using value_type = Value;
    using reference = Reference;
    using pointer = void;
    using difference_type = Index;
    using iterator_category = random_access_iterator_tag;
    static constexpr int pf_side = side;

    iterator() : held() {}
    explicit iterator(Base base) : held(base) {}
    const Base &base() const { return held; }
    void pf_move(Index distance) { held += distance; }
    Index pf_distance(const Derived &from) const {
        if constexpr (std::is_arithmetic_v<Base>) return (Index)held - (Index)from.held;
        else return held - from.held;
    }

    Reference operator*() const { return derived()[0]; }
    Derived &operator+=(Index distance) { return derived().pf_move(distance), derived(); }
    Derived &operator-=(Index distance) { return *this += -distance; }
    Derived &operator++() { return *this += 1; }
    Derived &operator--() { return *this += -1; }
    Derived operator++(int) { Derived old = derived(); return ++*this, old; }
    Derived operator--(int) { Derived old = derived(); return --*this, old; }
    Derived operator+(Index distance) const { Derived moved = derived(); return moved += distance; }
    Derived operator-(Index distance) const { return *this + -distance; }
    friend Derived operator+(Index distance, const Derived &start) { return start + distance; }
    friend Index operator-(const Derived &one, const Derived &other) { return one.pf_distance(other); }
    friend bool operator==(const Derived &one, const Derived &other) { return one.pf_distance(other) == 0; }
    friend bool operator<(const Derived &one, const Derived &other) { return one.pf_distance(other) < 0; }
    PF_COMPARISONS(friend, Derived, Derived)
};
}

template <class T, class... Unused> struct counting_iterator : pf::iterator<counting_iterator<T, Unused...>, T, T, T, pf::either_side> {
    counting_iterator() = default;
    explicit counting_iterator(T first) : counting_iterator::iterator(first) {}
    T operator[](pf::Index i) const { return this->held + i; }
};
template <class T> counting_iterator<T> make_counting_iterator(T first) { return counting_iterator<T>(first); }

template <class T, class... Unused> class constant_iterator : public pf::iterator<constant_iterator<T, Unused...>, pf::Index, T, T, pf::either_side> {
    T constant;
public:
    constant_iterator() : constant() {}
    constant_iterator(T value, pf::Index position = 0) : constant_iterator::iterator(position), constant(value) {}
    const T &value() const { return constant; }
    T operator[](pf::Index) const { return constant; }
};
template <class T> constant_iterator<T> make_constant_iterator(T value, pf::Index position = 0) { return {value, position}; }
template <class T> constexpr bool pf::is_plain<constant_iterator<T>> = pf::is_plain<T>;

namespace pf {
struct discarded {
    discarded() = default;
    template <class T> discarded(const T &) {}
};
}
template <class System = use_default>
struct discard_iterator : pf::iterator<discard_iterator<System>, pf::Index, pf::discarded, pf::discarded, pf::either_side> {
    discard_iterator(pf::Index position = 0) : discard_iterator::iterator(position) {}
    pf::discarded operator[](pf::Index) const { return {}; }
};
inline discard_iterator<> make_discard_iterator(pf::Index position = 0) { return position; }

namespace pf {
template <class Function, class It> struct transformed {
    using Element = iterator_reference_t<raw_of<It>>;
    using Result = decltype(std::declval<Function &>()(std::declval<Element &>()));
    // A reference can be kept only if it does not lead into a temporary.
    using type = std::conditional_t<std::is_reference_v<iterator_reference_t<It>>, Result, std::decay_t<Result>>;
};
}
template <class Function, class It, class Reference = use_default, class Value = use_default>
class transform_iterator
    : public pf::iterator<transform_iterator<Function, It, Reference, Value>, It,
                          pf::given_or<Value, std::decay_t<pf::given_or<Reference, typename pf::transformed<Function, It>::type>>>,
                          pf::given_or<Reference, typename pf::transformed<Function, It>::type>, pf::side_of<It>> {
    mutable Function function;
public:
    transform_iterator() = default;
    transform_iterator(It base, Function function) : transform_iterator::iterator(base), function(function) {}
    explicit transform_iterator(It base) : transform_iterator::iterator(base), function() {}
    Function functor() const { return function; }
    auto pf_raw() const { return transform_iterator<Function, pf::raw_of<It>, Reference, Value>(pf::raw(this->held), function); }
    typename transform_iterator::reference operator[](pf::Index i) const {
        if constexpr (std::is_reference_v<typename transform_iterator::reference>) return function(this->held[i]);
        else {
            auto &&element = pf::read(this->held, i);
            if constexpr (std::is_same_v<It, pf::raw_of<It>>) return function(element);
            else {
                auto &&value = pf::fetched(element);
                return function(value);
            }
        }
    }
};
template <class It, class Function> transform_iterator<Function, It> make_transform_iterator(It base, Function function) {
    return {base, function};
}

namespace pf {
template <class Function, class It> struct transforming_reference {
    Function function;
    It target;
    template <class T> void operator=(T &&value) { *target = function(value); }
};
template <class Function> struct tabulating_reference {
    Function function;
    Index position;
    template <class T> void operator=(T &&value) { function(position, value); }
};
}
template <class Function, class It>
class transform_output_iterator
    : public pf::iterator<transform_output_iterator<Function, It>, It, pf::value_of<It>, pf::transforming_reference<Function, It>, pf::side_of<It>> {
    Function function;
public:
    transform_output_iterator(It base, Function function) : transform_output_iterator::iterator(base), function(function) {}
    auto pf_raw() const { return transform_output_iterator<Function, pf::raw_of<It>>(pf::raw(this->held), function); }
    pf::transforming_reference<Function, It> operator[](pf::Index i) const { return {function, this->held + i}; }
};
template <class It, class Function> transform_output_iterator<Function, It> make_transform_output_iterator(It base, Function function) {
    return {base, function};
}

template <class Function>
class tabulate_output_iterator
    : public pf::iterator<tabulate_output_iterator<Function>, pf::Index, pf::discarded, pf::tabulating_reference<Function>, pf::either_side> {
    Function function;
public:
    tabulate_output_iterator(Function function) : function(function) {}
    pf::tabulating_reference<Function> operator[](pf::Index i) const { return {function, this->held + i}; }
};
template <class Function> tabulate_output_iterator<Function> make_tabulate_output_iterator(Function function) { return function; }

template <class Elements, class Indices>
class permutation_iterator
    : public pf::iterator<permutation_iterator<Elements, Indices>, Indices, pf::value_of<Elements>, iterator_reference_t<Elements>,
                          pf::side_of<Elements> | pf::side_of<Indices>> {
    Elements elements;
public:
    permutation_iterator() : elements() {}
    permutation_iterator(Elements elements, Indices indices) : permutation_iterator::iterator(indices), elements(elements) {}
    auto pf_raw() const { return permutation_iterator<pf::raw_of<Elements>, pf::raw_of<Indices>>(pf::raw(elements), pf::raw(this->held)); }
    iterator_reference_t<Elements> operator[](pf::Index i) const { return elements[(pf::value_of<Indices>)this->held[i]]; }
};
template <class Elements, class Indices>
permutation_iterator<Elements, Indices> make_permutation_iterator(Elements elements, Indices indices) { return {elements, indices}; }

template <class It> struct reverse_iterator : pf::iterator<reverse_iterator<It>, It, pf::value_of<It>, iterator_reference_t<It>, pf::side_of<It>> {
    reverse_iterator() = default;
    explicit reverse_iterator(It base) : reverse_iterator::iterator(base) {}
    template <class Other, class = std::enable_if_t<std::is_convertible_v<Other, It>>>
    reverse_iterator(const reverse_iterator<Other> &other) : reverse_iterator::iterator(other.base()) {}
    auto pf_raw() const { return reverse_iterator<pf::raw_of<It>>(pf::raw(this->held)); }
    void pf_move(pf::Index distance) { this->held -= distance; }
    pf::Index pf_distance(const reverse_iterator &from) const { return from.held - this->held; }
    iterator_reference_t<It> operator[](pf::Index i) const { return this->held[-1 - i]; }
};
template <class It> reverse_iterator<It> make_reverse_iterator(It base) { return reverse_iterator<It>(base); }

template <class Iterators> class zip_iterator;
template <class... It>
class zip_iterator<tuple<It...>> : public pf::iterator<zip_iterator<tuple<It...>>, tuple<It...>, tuple<pf::value_of<It>...>,
                                                       tuple<iterator_reference_t<It>...>, (pf::side_of<It> | ...)> {
    using Places = std::index_sequence_for<It...>;
    template <size_t... place> tuple<iterator_reference_t<It>...> at(pf::Index i, std::index_sequence<place...>) const {
        return {this->held.pf::template member<place, It>::value[i]...};
    }
    template <size_t... place> auto raw(std::index_sequence<place...>) const {
        return zip_iterator<tuple<pf::raw_of<It>...>>(pf::raw(thrust::get<place>(this->held))...);
    }
    template <size_t... place> void move(pf::Index distance, std::index_sequence<place...>) {
        ((thrust::get<place>(this->held) += distance), ...);
    }
public:
    zip_iterator() = default;
    zip_iterator(tuple<It...> iterators) : zip_iterator::iterator(iterators) {}
    zip_iterator(It... iterators) : zip_iterator::iterator(tuple<It...>(iterators...)) {}
    template <class... Other, class = std::enable_if_t<std::is_convertible_v<tuple<Other...>, tuple<It...>>>>
    zip_iterator(const zip_iterator<tuple<Other...>> &other) : zip_iterator::iterator(other.base()) {}
    const tuple<It...> &get_iterator_tuple() const { return this->held; }
    auto pf_raw() const { return raw(Places()); }
    void pf_move(pf::Index distance) { move(distance, Places()); }
    pf::Index pf_distance(const zip_iterator &from) const { return thrust::get<0>(this->held) - thrust::get<0>(from.held); }
    tuple<iterator_reference_t<It>...> operator[](pf::Index i) const { return at(i, Places()); }
};
template <class... It> zip_iterator(tuple<It...>) -> zip_iterator<tuple<It...>>;
template <class... It> zip_iterator(It...) -> zip_iterator<tuple<It...>>;
template <class... It> zip_iterator<tuple<It...>> make_zip_iterator(tuple<It...> iterators) { return iterators; }
template <class... It> zip_iterator<tuple<It...>> make_zip_iterator(It... iterators) { return {iterators...}; }

// A user's iterator befriends this, and may replace any of the three functions that it calls.
struct iterator_core_access {
    template <class It> static typename It::reference dereference(const It &it) { return it.dereference(); }
    template <class It> static void advance(It &it, pf::Index distance) { it.advance(distance); }
    template <class It> static pf::Index distance(const It &from, const It &to) { return from.distance_to(to); }
};
template <class Derived, class Base, class Value = use_default, class System = use_default, class Traversal = use_default,
          class Reference = use_default, class Difference = use_default>
class iterator_adaptor : public pf::iterator<Derived, Base, pf::given_or<Value, pf::value_of<Base>>,
                                             pf::given_or<Reference, iterator_reference_t<Base>>, pf::side_of<Base>> {
    friend iterator_core_access;
    typename iterator_adaptor::reference dereference() const { return *this->held; }
    void advance(pf::Index distance) { this->held += distance; }
    pf::Index distance_to(const Derived &to) const { return to.base() - this->held; }
protected:
    Base &base_reference() { return this->held; }
    const Base &base_reference() const { return this->held; }
public:
    iterator_adaptor() = default;
    explicit iterator_adaptor(const Base &base) : iterator_adaptor::iterator(base) {}
    void pf_move(pf::Index distance) { iterator_core_access::advance(this->derived(), distance); }
    pf::Index pf_distance(const Derived &from) const { return iterator_core_access::distance(from, this->derived()); }
    typename iterator_adaptor::reference operator[](pf::Index i) const { return iterator_core_access::dereference(*this + i); }
};

}
