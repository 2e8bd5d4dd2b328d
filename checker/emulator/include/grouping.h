// For a library's reductions and scans: whether the user's operator gives the same result however values are grouped.
#pragma once
#pragma clang system_header

__device__ void pf_order_dependent(double one, double other) PF_RUNTIME("report.order-dependent");
__device__ void pf_report_operands(double, double) PF_RUNTIME("report.operands");
PF_INLINE bool pf_report_groupings(double one, double other, double a, double b, double c, bool is_member) {
    return pf_report_operands(a, b), pf_report_operands(c, is_member), pf_order_dependent(one, other), true;
}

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
    double size = 0, needed = 0, worst[5] = {};  // of the member that differs most

    template <class M> PF_INLINE void compare(const M &member) {
        size_t offset = (const char *)&member - (const char *)values[0];
        if constexpr (pf_is_number<M>) {
            if (offset >= sizeof(T)) return;  // a bit field's copy
            auto in = [&](int value) { return *(const M *)((const char *)values[value] + offset); };
            if (double own = pf_size_to_explain(member, in(1)); own > needed) {
                needed = own;
                for (int value = 0; value < 5; value++) worst[value] = pf_as_double(in(value));
            }
            if constexpr (!__is_integral(M))
                for (int value = 0; value < 5; value++) size += pf_size(pf_as_double(in(value)));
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
        if (pf_size_to_explain(one, other) > size)
            return pf_report_groupings(left, right, pf_as_double(a), pf_as_double(b), pf_as_double(c), false);
    } else if constexpr (__is_class(T)) {
        pf_comparison<T> all{{&one, &other, &a, &b, &c}};
        __builtin_dump_struct(&one, pf_comparison<T>::visit, &all);
        if (all.needed > all.size) return pf_report_groupings(all.worst[0], all.worst[1], all.worst[2], all.worst[3], all.worst[4], true);
    }
    return false;
}

template <class T, class F> PF_INLINE bool pf_is_order_dependent(F &combine, T a, T b, T c) {
    T first = combine(a, b), last = combine(b, c);
    return pf_groupings_differ<T>(combine(first, c), combine(a, last), a, b, c);
}
