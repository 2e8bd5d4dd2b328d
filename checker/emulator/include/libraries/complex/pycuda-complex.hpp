// PyCUDA's complex numbers, for kernels. Programs use the two members by these names.
#pragma once
#pragma clang system_header

extern "C++" {
namespace pycuda {

template <class T> struct complex {
    typedef T value_type;
    T _M_re, _M_im;

    PF_INLINE complex(T real = 0, T imaginary = 0) : _M_re(real), _M_im(imaginary) {}
    template <class U> PF_INLINE complex(const complex<U> &z) : _M_re(z._M_re), _M_im(z._M_im) {}
    PF_INLINE T real() const { return _M_re; }
    PF_INLINE T imag() const { return _M_im; }
    PF_INLINE void real(T value) { _M_re = value; }
    PF_INLINE void imag(T value) { _M_im = value; }
#define PF_ASSIGNMENT(op)                                                                                       \
    PF_INLINE complex &operator op##=(T x) { return *this = *this op x; }                                       \
    template <class U> PF_INLINE complex &operator op##=(complex<U> z) { return *this = *this op complex(z); }
    PF_ASSIGNMENT(+) PF_ASSIGNMENT(-) PF_ASSIGNMENT(*) PF_ASSIGNMENT(/)
#undef PF_ASSIGNMENT
};

// As in PyCUDA and C++, a number beside a complex one must have the type of its parts.
#define PF_OF_ANY template <class T> PF_INLINE
#define PF_Z complex<T>
PF_OF_ANY T real(PF_Z z) { return z._M_re; }
PF_OF_ANY T imag(PF_Z z) { return z._M_im; }
PF_OF_ANY T norm(PF_Z z) { return z._M_re * z._M_re + z._M_im * z._M_im; }
PF_OF_ANY T abs(PF_Z z) { return ::hypot(z._M_re, z._M_im); }
PF_OF_ANY T arg(PF_Z z) { return ::atan2(z._M_im, z._M_re); }
PF_OF_ANY PF_Z conj(PF_Z z) { return {z._M_re, -z._M_im}; }
PF_OF_ANY PF_Z polar(T length, T angle = 0) { return {length * ::cos(angle), length * ::sin(angle)}; }

PF_OF_ANY PF_Z operator+(PF_Z z) { return z; }
PF_OF_ANY PF_Z operator-(PF_Z z) { return {-z._M_re, -z._M_im}; }
PF_OF_ANY PF_Z operator+(PF_Z a, PF_Z b) { return {a._M_re + b._M_re, a._M_im + b._M_im}; }
PF_OF_ANY PF_Z operator-(PF_Z a, PF_Z b) { return {a._M_re - b._M_re, a._M_im - b._M_im}; }
PF_OF_ANY PF_Z operator*(PF_Z a, PF_Z b) { return {a._M_re * b._M_re - a._M_im * b._M_im, a._M_re * b._M_im + a._M_im * b._M_re}; }
PF_OF_ANY PF_Z operator+(PF_Z z, T x) { return {z._M_re + x, z._M_im}; }
PF_OF_ANY PF_Z operator-(PF_Z z, T x) { return {z._M_re - x, z._M_im}; }
PF_OF_ANY PF_Z operator*(PF_Z z, T x) { return {z._M_re * x, z._M_im * x}; }
PF_OF_ANY PF_Z operator/(PF_Z z, T x) { return {z._M_re / x, z._M_im / x}; }
PF_OF_ANY PF_Z operator+(T x, PF_Z z) { return z + x; }
PF_OF_ANY PF_Z operator-(T x, PF_Z z) { return {x - z._M_re, -z._M_im}; }
PF_OF_ANY PF_Z operator*(T x, PF_Z z) { return z * x; }
// By way of the divisor's direction, so that no square overflows.
PF_OF_ANY PF_Z operator/(PF_Z a, PF_Z b) {
    T size = ::fmax(::fabs(b._M_re), ::fabs(b._M_im)), x = b._M_re / size, y = b._M_im / size;
    T divisor = b._M_re * x + b._M_im * y;
    return {(a._M_re * x + a._M_im * y) / divisor, (a._M_im * x - a._M_re * y) / divisor};
}
PF_OF_ANY PF_Z operator/(T x, PF_Z z) { return PF_Z(x) / z; }
PF_OF_ANY bool operator==(PF_Z a, PF_Z b) { return a._M_re == b._M_re && a._M_im == b._M_im; }
PF_OF_ANY bool operator==(PF_Z z, T x) { return z == PF_Z(x); }
PF_OF_ANY bool operator==(T x, PF_Z z) { return z == x; }
PF_OF_ANY bool operator!=(PF_Z a, PF_Z b) { return !(a == b); }
PF_OF_ANY bool operator!=(PF_Z z, T x) { return !(z == x); }
PF_OF_ANY bool operator!=(T x, PF_Z z) { return !(z == x); }

PF_OF_ANY PF_Z exp(PF_Z z) { return polar(::exp(z._M_re), z._M_im); }
PF_OF_ANY PF_Z log(PF_Z z) { return {::log(abs(z)), arg(z)}; }
PF_OF_ANY PF_Z log10(PF_Z z) { return log(z) * (T)M_LOG10E; }
// The larger part first, as the other would cancel.
PF_OF_ANY PF_Z sqrt(PF_Z z) {
    T larger = ::sqrt(abs(z) / 2 + ::fabs(z._M_re) / 2), smaller = larger ? ::fabs(z._M_im) / (2 * larger) : 0;
    return {z._M_re < 0 ? smaller : larger, ::copysign(z._M_re < 0 ? larger : smaller, z._M_im)};
}
PF_OF_ANY PF_Z sinh(PF_Z z) { return {::sinh(z._M_re) * ::cos(z._M_im), ::cosh(z._M_re) * ::sin(z._M_im)}; }
PF_OF_ANY PF_Z cosh(PF_Z z) { return {::cosh(z._M_re) * ::cos(z._M_im), ::sinh(z._M_re) * ::sin(z._M_im)}; }
PF_OF_ANY PF_Z tanh(PF_Z z) { return PF_Z(::tanh(z._M_re), ::tan(z._M_im)) / PF_Z(1, ::tanh(z._M_re) * ::tan(z._M_im)); }
PF_OF_ANY PF_Z pf_swapped(PF_Z z) { return {z._M_im, z._M_re}; }
PF_OF_ANY PF_Z sin(PF_Z z) { return pf_swapped(sinh(pf_swapped(z))); }
PF_OF_ANY PF_Z cos(PF_Z z) { return conj(cosh(pf_swapped(z))); }
PF_OF_ANY PF_Z tan(PF_Z z) { return pf_swapped(tanh(pf_swapped(z))); }
PF_OF_ANY PF_Z pow(PF_Z z, PF_Z power) { return z == PF_Z() && power._M_re > 0 ? z : exp(power * log(z)); }
PF_OF_ANY PF_Z pow(PF_Z z, typename PF_Z::value_type power) { return polar(::pow(abs(z), power), power * arg(z)); }
PF_OF_ANY PF_Z pow(typename PF_Z::value_type x, PF_Z power) { return pow(PF_Z(x), power); }
#undef PF_Z
#undef PF_OF_ANY

}  // namespace pycuda
}
