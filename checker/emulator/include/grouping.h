// For a library's reductions and scans: whether the user's operator gives the same result however values are grouped.
#pragma once
#pragma clang system_header

__device__ void pf_order_dependent(double one, double other) PF_RUNTIME("report.order-dependent");

// An infinity, such as the neutral value of `min`, says nothing of rounding. After a NaN, nothing counts as different.
PF_INLINE double pf_size(double x) { return __builtin_fabs(x) == __builtin_inf() ? 0 : __builtin_fabs(x); }
// How large the numbers must be, for rounding to explain the gap between two results.
template <class T> PF_INLINE double pf_size_to_explain(T one, T other) {
    if constexpr (__is_integral(T)) return one == other ? 0 : __builtin_inf();
    else if constexpr (__is_arithmetic(T)) return pf_size((double)one - other) * 1e4;
    else return pf_size((float)one - (float)other) * 50;  // a half
}
template <class T> PF_INLINE double pf_as_double(T x) {
    if constexpr (__is_arithmetic(T)) return x;
    else return (float)x;
}
template <class T> constexpr bool pf_is_number = __is_convertible(T, float) && !__is_enum(T);

// Compares two structs member by member. Rounding in one member may come from the size of another.
template <class T> struct pf_comparison {
    const T *values[5];  // the two results, then their operands
    double size = 0, needed = 0, one = 0, other = 0;

    template <class M> PF_INLINE void compare(const M &member) {
        size_t offset = (const char *)&member - (const char *)values[0];
        if constexpr (pf_is_number<M>) {
            if (offset >= sizeof(T)) return;  // a bit field's copy
            M twin = *(const M *)((const char *)values[1] + offset);
            if (double own = pf_size_to_explain(member, twin); own > needed)
                needed = own, one = pf_as_double(member), other = pf_as_double(twin);
            if constexpr (!__is_integral(M))
                for (const T *value : values) size += pf_size(pf_as_double(*(const M *)((const char *)value + offset)));
        }
    }
    // The compiler gives each member after its format, indent, type and name. For an array, it gives the address.
    typedef const char *Label;
    template <class... Labels> static PF_INLINE void visit(pf_comparison *, Labels...) {}
    template <class M> static PF_INLINE void visit(pf_comparison *all, Label, Label, Label, Label, const M &member) {
        if constexpr (__is_pointer(M) && __is_bounded_array(__remove_pointer(M)))
            for (const auto &element : *member) all->compare(element);
        else all->compare(member);
    }
};

// Reports if two groupings of `a`, `b` and `c` gave results that differ by more than rounding, and returns whether.
template <class T> PF_INLINE bool pf_groupings_differ(T one, T other, T a, T b, T c) {
    if constexpr (pf_is_number<T>) {
        double left = pf_as_double(one), right = pf_as_double(other);
        double size = pf_size(left) + pf_size(right) + pf_size(pf_as_double(a)) + pf_size(pf_as_double(b)) + pf_size(pf_as_double(c));
        if (pf_size_to_explain(one, other) > size) return pf_order_dependent(left, right), true;
    } else if constexpr (__is_class(T)) {
        pf_comparison<T> all{{&one, &other, &a, &b, &c}};
        __builtin_dump_struct(&one, pf_comparison<T>::visit, &all);
        if (all.needed > all.size) return pf_order_dependent(all.one, all.other), true;
    }
    return false;
}

template <class T, class F> PF_INLINE bool pf_is_order_dependent(F &combine, T a, T b, T c) {
    T first = combine(a, b), last = combine(b, c);
    return pf_groupings_differ<T>(combine(first, c), combine(a, last), a, b, c);
}
