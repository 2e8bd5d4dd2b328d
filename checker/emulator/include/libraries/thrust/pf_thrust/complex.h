// `thrust::complex`, for host and device. It is laid out as `std::complex` and `cuComplex` are.
#pragma once
#pragma clang system_header
#include <complex>
#include "all.h"

#pragma clang force_cuda_host_device begin
namespace thrust {

template <class T> struct alignas(2 * sizeof(T)) complex {
    using value_type = T;

    complex() = default;
    constexpr complex(const T &real, const T &imaginary = T()) : re(real), im(imaginary) {}
    template <class U> constexpr complex(const complex<U> &other) : re(other.real()), im(other.imag()) {}
    template <class U> complex(const std::complex<U> &other) : re(((const U *)&other)[0]), im(((const U *)&other)[1]) {}
    operator std::complex<T>() const { return {re, im}; }

    constexpr T real() const { return re; }
    constexpr T imag() const { return im; }
    void real(T value) { re = value; }
    void imag(T value) { im = value; }
    template <class U> complex &operator+=(const U &other) { return *this = *this + other; }
    template <class U> complex &operator-=(const U &other) { return *this = *this - other; }
    template <class U> complex &operator*=(const U &other) { return *this = *this * other; }
    template <class U> complex &operator/=(const U &other) { return *this = *this / other; }

private:
    T re, im;
};

#define PF_MIXED(name, both, real_second, real_first)                                                                   \
    template <class T, class U, class Real = std::common_type_t<T, U>>                                                  \
    complex<Real> name(complex<T> z, complex<U> w) { return both; }                                                     \
    template <class T, class U, class = std::enable_if_t<std::is_arithmetic_v<U>>, class Real = std::common_type_t<T, U>> \
    complex<Real> name(complex<T> z, U x) { return real_second; }                                                       \
    template <class T, class U, class = std::enable_if_t<std::is_arithmetic_v<T>>, class Real = std::common_type_t<T, U>> \
    complex<Real> name(T x, complex<U> z) { return real_first; }

namespace pf {
// Scaled first, so that the divisor's square does not overflow.
template <class T> complex<T> quotient(complex<T> z, complex<T> w) {
    T scale = 1 / (::fabs(w.real()) + ::fabs(w.imag()));
    T a = z.real() * scale, b = z.imag() * scale, c = w.real() * scale, d = w.imag() * scale, square = c * c + d * d;
    return {(a * c + b * d) / square, (b * c - a * d) / square};
}
template <class T> complex<T> times_i(complex<T> z) { return {-z.imag(), z.real()}; }
template <class T> complex<T> over_i(complex<T> z) { return {z.imag(), -z.real()}; }
}
PF_MIXED(operator+, complex<Real>(z.real() + w.real(), z.imag() + w.imag()), complex<Real>(z.real() + x, z.imag()),
         complex<Real>(x + z.real(), z.imag()))
PF_MIXED(operator-, complex<Real>(z.real() - w.real(), z.imag() - w.imag()), complex<Real>(z.real() - x, z.imag()),
         complex<Real>(x - z.real(), -z.imag()))
PF_MIXED(operator*, complex<Real>(z.real() * w.real() - z.imag() * w.imag(), z.real() * w.imag() + z.imag() * w.real()),
         complex<Real>(z.real() * x, z.imag() * x), complex<Real>(x * z.real(), x * z.imag()))
PF_MIXED(operator/, pf::quotient<Real>(z, w), complex<Real>(z.real() / x, z.imag() / x), pf::quotient<Real>(Real(x), z))
template <class T> complex<T> operator+(complex<T> z) { return z; }
template <class T> complex<T> operator-(complex<T> z) { return {-z.real(), -z.imag()}; }

template <class T, class U> bool operator==(const complex<T> &z, const complex<U> &w) { return z.real() == w.real() && z.imag() == w.imag(); }
template <class T, class U> auto operator==(const complex<T> &z, const U &other) -> decltype(complex<T>(other), true) { return z == complex<T>(other); }
template <class T, class U> auto operator==(const U &other, const complex<T> &z) -> decltype(complex<T>(other), true) { return z == complex<T>(other); }
template <class T, class U> bool operator!=(const complex<T> &z, const complex<U> &w) { return !(z == w); }
template <class T, class U> auto operator!=(const complex<T> &z, const U &other) -> decltype(complex<T>(other), true) { return !(z == other); }
template <class T, class U> auto operator!=(const U &other, const complex<T> &z) -> decltype(complex<T>(other), true) { return !(z == other); }

template <class T> T abs(complex<T> z) { return ::hypot(z.real(), z.imag()); }
template <class T> T arg(complex<T> z) { return ::atan2(z.imag(), z.real()); }
template <class T> T norm(complex<T> z) { return z.real() * z.real() + z.imag() * z.imag(); }
template <class T> complex<T> conj(complex<T> z) { return {z.real(), -z.imag()}; }
template <class T> complex<T> proj(complex<T> z) {
    return __builtin_isinf(z.real()) || __builtin_isinf(z.imag()) ? complex<T>(INFINITY, ::copysign(T(0), z.imag())) : z;
}
template <class T, class U = T, class Real = std::common_type_t<T, U>> complex<Real> polar(T length, U angle = 0) {
    return {length * ::cos(Real(angle)), length * ::sin(Real(angle))};
}

template <class T> complex<T> exp(complex<T> z) { return z.imag() ? thrust::polar(::exp(z.real()), z.imag()) : complex<T>(::exp(z.real()), z.imag()); }
template <class T> complex<T> log(complex<T> z) { return {::log(thrust::abs(z)), thrust::arg(z)}; }
template <class T> complex<T> log10(complex<T> z) { return thrust::log(z) / T(M_LN10); }
template <class T> complex<T> sqrt(complex<T> z) {
    if (z == T(0)) return {0, z.imag()};
    T larger = ::sqrt((thrust::abs(z) + ::fabs(z.real())) / 2), smaller = ::fabs(z.imag()) / (2 * larger);
    return z.real() >= 0 ? complex<T>(larger, ::copysign(smaller, z.imag())) : complex<T>(smaller, ::copysign(larger, z.imag()));
}
PF_MIXED(pow, thrust::exp(thrust::log(complex<Real>(z)) * w), thrust::exp(thrust::log(complex<Real>(z)) * Real(x)),
         thrust::exp(::log(Real(x)) * z))

template <class T> complex<T> sinh(complex<T> z) { return {::sinh(z.real()) * ::cos(z.imag()), ::cosh(z.real()) * ::sin(z.imag())}; }
template <class T> complex<T> cosh(complex<T> z) { return {::cosh(z.real()) * ::cos(z.imag()), ::sinh(z.real()) * ::sin(z.imag())}; }
template <class T> complex<T> tanh(complex<T> z) {
    T real = ::tanh(z.real()), imaginary = ::tan(z.imag());
    return complex<T>(real, imaginary) / complex<T>(1, real * imaginary);
}
template <class T> complex<T> sin(complex<T> z) { return pf::over_i(thrust::sinh(pf::times_i(z))); }
template <class T> complex<T> cos(complex<T> z) { return thrust::cosh(pf::times_i(z)); }
template <class T> complex<T> tan(complex<T> z) { return pf::over_i(thrust::tanh(pf::times_i(z))); }

// Kahan's forms, which keep the sign of a zero on a branch cut.
template <class T> complex<T> asin(complex<T> z) {
    complex<T> below = thrust::sqrt(T(1) - z), above = thrust::sqrt(T(1) + z);
    return {::atan2(z.real(), (below * above).real()), ::asinh((thrust::conj(below) * above).imag())};
}
template <class T> complex<T> acos(complex<T> z) {
    complex<T> below = thrust::sqrt(T(1) - z), above = thrust::sqrt(T(1) + z);
    return {2 * ::atan2(below.real(), above.real()), ::asinh((thrust::conj(above) * below).imag())};
}
template <class T> complex<T> acosh(complex<T> z) {
    complex<T> below = thrust::sqrt(z - T(1)), above = thrust::sqrt(z + T(1));
    return {::asinh((thrust::conj(below) * above).real()), 2 * ::atan2(below.imag(), above.real())};
}
template <class T> complex<T> asinh(complex<T> z) { return pf::over_i(thrust::asin(pf::times_i(z))); }
template <class T> complex<T> atanh(complex<T> z) {
    T x = z.real(), y = z.imag();
    return {::log1p(4 * x / ((1 - x) * (1 - x) + y * y)) / 4, ::atan2(2 * y, (1 - x) * (1 + x) - y * y) / 2};
}
template <class T> complex<T> atan(complex<T> z) { return pf::over_i(thrust::atanh(pf::times_i(z))); }

template <class T> std::ostream &operator<<(std::ostream &stream, const complex<T> &z) { return stream << '(' << z.real() << ',' << z.imag() << ')'; }
template <class T> std::istream &operator>>(std::istream &stream, complex<T> &z) {
    std::complex<T> read;
    return stream >> read, z = read, stream;
}

}
#pragma clang force_cuda_host_device end
