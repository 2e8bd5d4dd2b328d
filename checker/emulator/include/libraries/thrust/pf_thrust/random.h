// Random numbers. The engines and the uniform distributions give the very values that NVIDIA's do.
#pragma once
#pragma clang system_header
#include "all.h"

#pragma clang force_cuda_host_device begin
namespace thrust {
namespace random {

// A modulus of 0 stands for the type's whole range.
template <class T, T factor, T addend, T divisor> class linear_congruential_engine {
    using Wide = unsigned long long;
    T state;

    static T sum(T a, T b) { return divisor && a >= divisor - b ? a - (divisor - b) : a + b; }
    static T product(T a, T b) {
        if constexpr (!divisor) return a * b;
        else if constexpr (divisor <= 1ull << 32) return (Wide)a * b % divisor;
        else {
            T total = 0;
            for (; b; b /= 2, a = sum(a, a)) total = b % 2 ? sum(total, a) : total;
            return total;
        }
    }
public:
    using result_type = T;
    static constexpr T multiplier = factor, increment = addend, modulus = divisor, default_seed = 1;
    static constexpr T min = addend ? 0 : 1, max = divisor - 1;

    explicit linear_congruential_engine(T value = default_seed) { seed(value); }
    void seed(T value = default_seed) {
        if constexpr (divisor != 0) value %= divisor;
        state = value || addend ? value : 1;
    }
    T operator()() { return state = sum(product(factor, state), addend); }
    void discard(Wide count) {
        // A step is a linear map, so it can be squared.
        for (T times = factor, plus = addend; count; count /= 2) {
            if (count % 2) state = sum(product(times, state), plus);
            plus = sum(product(times, plus), plus), times = product(times, times);
        }
    }
    friend std::ostream &operator<<(std::ostream &stream, linear_congruential_engine engine) { return stream << engine.state; }
    friend bool operator==(linear_congruential_engine one, linear_congruential_engine other) { return one.state == other.state; }
    friend bool operator!=(linear_congruential_engine one, linear_congruential_engine other) { return one.state != other.state; }
};
using minstd_rand0 = linear_congruential_engine<std::uint32_t, 16807, 0, 2147483647>;
using minstd_rand = linear_congruential_engine<std::uint32_t, 48271, 0, 2147483647>;
using default_random_engine = minstd_rand;

// L'Ecuyer's combination of three shift registers.
class taus88 {
    std::uint32_t first, second, third;

    static std::uint32_t step(std::uint32_t &state, int bits, int tap, int shift) {
        return state = (state & ~0u << (32 - bits)) << shift ^ (state << tap ^ state) >> (bits - shift);
    }
public:
    using result_type = std::uint32_t;
    static constexpr result_type min = 0, max = ~0u;

    explicit taus88(result_type value = 341) { seed(value); }
    void seed(result_type value = 341) { first = second = third = value; }
    result_type operator()() { return step(first, 31, 13, 12) ^ step(second, 29, 2, 4) ^ step(third, 28, 3, 17); }
    void discard(unsigned long long count) {
        for (; count; count--) (*this)();
    }
};

template <class T> class pf_distribution {
protected:
    pair<T, T> parameters;
    pf_distribution(T one, T other) : parameters(one, other) {}
public:
    using result_type = T;
    using param_type = pair<T, T>;
    param_type param() const { return parameters; }
    void param(const param_type &given) { parameters = given; }
    void reset() {}
};
#define PF_WITH_PARAMETERS(Distribution)                                                  \
    explicit Distribution(pair<T, T> given) : Distribution(given.first, given.second) {}  \
    template <class Engine> T operator()(Engine &engine, pair<T, T> given) const { return Distribution(given)(engine); }

template <class T = double> struct uniform_real_distribution : pf_distribution<T> {
    explicit uniform_real_distribution(T low = 0, T high = 1) : pf_distribution<T>(low, high) {}
    T a() const { return this->parameters.first; }
    T b() const { return this->parameters.second; }
    T min() const { return a(); }
    T max() const { return b(); }
    template <class Engine> T operator()(Engine &engine) const {
        T fraction = T(engine() - Engine::min) / (1 + T(Engine::max - Engine::min));
        return fraction * (b() - a()) + a();
    }
    PF_WITH_PARAMETERS(uniform_real_distribution)
};

template <class T = int> struct uniform_int_distribution : pf_distribution<T> {
    static constexpr T pf_greatest = std::numeric_limits<T>::max();
    explicit uniform_int_distribution(T low = 0, T high = pf_greatest) : pf_distribution<T>(low, high) {}
    T a() const { return this->parameters.first; }
    T b() const { return this->parameters.second; }
    T min() const { return a(); }
    T max() const { return b(); }
    template <class Engine> T operator()(Engine &engine) const { return uniform_real_distribution<double>(a(), b() + 1.0)(engine); }
    PF_WITH_PARAMETERS(uniform_int_distribution)
};

template <class T = double> struct normal_distribution : pf_distribution<T> {
    explicit normal_distribution(T mean = 0, T deviation = 1) : pf_distribution<T>(mean, deviation) {}
    T mean() const { return this->parameters.first; }
    T stddev() const { return this->parameters.second; }
    T min() const { return std::numeric_limits<T>::lowest(); }
    T max() const { return std::numeric_limits<T>::max(); }
    PF_WITH_PARAMETERS(normal_distribution)
#ifdef __CUDACC__
    // The quantile of a uniform value, worked out from the nearer tail.
    template <class Engine> T operator()(Engine &engine) const {
        constexpr auto range = Engine::max - Engine::min;
        auto drawn = engine() - Engine::min;
        bool is_upper = drawn > range / 2;
        T tail = (T(is_upper ? range - drawn : drawn) + T(0.5)) / T(range);
        return mean() + stddev() * T(is_upper ? M_SQRT2 : -M_SQRT2) * erfcinv(2 * tail);
    }
#else
    template <class Engine> T operator()(Engine &) const { return PF_CALL(lack, "thrust::normal_distribution, outside a .cu file"); }
#endif
};

}
using random::default_random_engine, random::linear_congruential_engine, random::minstd_rand, random::minstd_rand0, random::taus88;
using random::normal_distribution, random::uniform_int_distribution, random::uniform_real_distribution;
}
#pragma clang force_cuda_host_device end

// The other engines stop a program that makes one.
namespace thrust {
namespace pf {
struct lacking_engine {
    using result_type = unsigned;
    static constexpr result_type min = 0, max = 1;
    __host__ __device__ result_type operator()() { return 0; }
    __host__ __device__ void seed(result_type = 0) {}
    __host__ __device__ void discard(unsigned long long) {}
};
}
namespace random {
PF_THRUST_CLASS("", (), ranlux24, pf::lacking_engine) PF_THRUST_CLASS("", (), ranlux24_base, pf::lacking_engine)
PF_THRUST_CLASS("", (), ranlux48, pf::lacking_engine) PF_THRUST_CLASS("", (), ranlux48_base, pf::lacking_engine)
PF_THRUST_CLASS("", (template <class T, size_t...>), discard_block_engine, pf::lacking_engine)
PF_THRUST_CLASS("", (template <class T, size_t...>), linear_feedback_shift_engine, pf::lacking_engine)
PF_THRUST_CLASS("", (template <class T, size_t...>), subtract_with_carry_engine, pf::lacking_engine)
PF_THRUST_CLASS("", (template <class One, size_t, class Other, size_t = 0>), xor_combine_engine, pf::lacking_engine)
}
using random::ranlux24, random::ranlux24_base, random::ranlux48, random::ranlux48_base, random::discard_block_engine;
using random::linear_feedback_shift_engine, random::subtract_with_carry_engine, random::xor_combine_engine;
}
