// Function objects, and the placeholders from which `2 * _1 + _2` makes one.
#pragma once

namespace thrust {

#define PF_BINARY_FUNCTOR(name, Result, expression)                                                       \
    template <class T = void> struct name {                                                               \
        using first_argument_type = T; using second_argument_type = T; using result_type = Result;        \
        constexpr Result operator()(T a, T b) const { return expression; }                                \
    };                                                                                                    \
    template <> struct name<void> {                                                                       \
        template <class T, class U> constexpr auto operator()(T a, U b) const { return expression; }      \
    };                                                                                                    \
    template <class T> constexpr bool pf::is_plain<name<T>> = pf::is_plain<T>;
#define PF_UNARY_FUNCTOR(name, Result, expression)                                                        \
    template <class T = void> struct name {                                                               \
        using argument_type = T; using result_type = Result;                                              \
        constexpr Result operator()(T a) const { return expression; }                                     \
    };                                                                                                    \
    template <> struct name<void> {                                                                       \
        template <class T> constexpr auto operator()(T a) const { return expression; }                    \
    };
PF_BINARY_FUNCTOR(plus, T, a + b) PF_BINARY_FUNCTOR(minus, T, a - b) PF_BINARY_FUNCTOR(multiplies, T, a * b)
PF_BINARY_FUNCTOR(divides, T, a / b) PF_BINARY_FUNCTOR(modulus, T, a % b)
PF_BINARY_FUNCTOR(bit_and, T, a & b) PF_BINARY_FUNCTOR(bit_or, T, a | b) PF_BINARY_FUNCTOR(bit_xor, T, a ^ b)
PF_BINARY_FUNCTOR(equal_to, bool, a == b) PF_BINARY_FUNCTOR(not_equal_to, bool, a != b)
PF_BINARY_FUNCTOR(less, bool, a < b) PF_BINARY_FUNCTOR(less_equal, bool, a <= b)
PF_BINARY_FUNCTOR(greater, bool, a > b) PF_BINARY_FUNCTOR(greater_equal, bool, a >= b)
PF_BINARY_FUNCTOR(logical_and, bool, a && b) PF_BINARY_FUNCTOR(logical_or, bool, a || b)
PF_BINARY_FUNCTOR(maximum, T, a < b ? b : a) PF_BINARY_FUNCTOR(minimum, T, a < b ? a : b)
PF_UNARY_FUNCTOR(negate, T, -a) PF_UNARY_FUNCTOR(square, T, a * a) PF_UNARY_FUNCTOR(logical_not, bool, !a)
template <class T = void, class U = void> struct project1st {
    template <class V, class W> constexpr V operator()(V first, const W &) const { return first; }
};
template <class T = void, class U = void> struct project2nd {
    template <class V, class W> constexpr W operator()(const V &, W second) const { return second; }
};

namespace pf {
PF_UNARY_FUNCTOR(same, T, a)
template <class Test> struct negation {
    mutable Test test;
    template <class... T> bool operator()(T &&...values) const { return !test(values...); }
};
template <class Test> constexpr bool is_plain<negation<Test>> = is_plain<Test>;
}
template <class Test> constexpr pf::negation<Test> not_fn(Test test) { return {test}; }

// Courses that were written for CUDA 11 and 12 use these.
template <class T = void> struct PF_REMOVED("`thrust::identity`", "`cuda::std::identity`") identity : pf::same<T> {};
template <class T, class Result> struct PF_REMOVED("`thrust::unary_function`", "a struct with no base") unary_function {
    using argument_type = T;
    using result_type = Result;
};
template <class T, class U, class Result> struct PF_REMOVED("`thrust::binary_function`", "a struct with no base") binary_function {
    using first_argument_type = T;
    using second_argument_type = U;
    using result_type = Result;
};
template <class Test> PF_REMOVED("`thrust::not1`", "`thrust::not_fn`") pf::negation<Test> not1(Test test) { return {test}; }
template <class Test> PF_REMOVED("`thrust::not2`", "`thrust::not_fn`") pf::negation<Test> not2(Test test) { return {test}; }

template <class Function> class zip_function {
    mutable Function function;
    template <class Tuple, size_t... place> decltype(auto) spread(Tuple &values, std::index_sequence<place...>) const {
        return function(thrust::get<place>(values)...);
    }
public:
    zip_function() = default;
    zip_function(Function function) : function(function) {}
    template <class Tuple> decltype(auto) operator()(Tuple &&values) const {
        return spread(values, std::make_index_sequence<tuple_size<std::decay_t<Tuple>>::value>());
    }
};
template <class Function> zip_function<Function> make_zip_function(Function function) { return function; }

namespace placeholders {
struct pf_expression {};
template <class T> constexpr bool pf_is_expression = std::is_base_of_v<pf_expression, T>;

template <class Left, class Right> struct pf_assignment;
template <size_t place> struct pf_argument : pf_expression {
    template <class Right> constexpr pf_assignment<pf_argument, Right> operator=(Right right) const { return {{}, *this, right}; }
    template <class T, class... Rest> auto &operator()(T &&first, Rest &&...rest) const {
        if constexpr (place == 0) return first;
        else return pf_argument<place - 1>()(rest...);
    }
};
template <class Operand, class... T> decltype(auto) pf_value(const Operand &operand, T &...values) {
    if constexpr (pf_is_expression<Operand>) return operand(values...);
    else return operand;
}
#define PF_BINARY_NODE(name, sign)                                                                                 \
    template <class Left, class Right> struct pf_##name : pf_expression {                                          \
        Left left;                                                                                                 \
        Right right;                                                                                               \
        template <class... T> auto operator()(T &&...values) const {                                               \
            return placeholders::pf_value(left, values...) sign placeholders::pf_value(right, values...);          \
        }                                                                                                          \
    };
#define PF_BINARY_EXPRESSION(name, sign)                                                                           \
    PF_BINARY_NODE(name, sign)                                                                                     \
    template <class Left, class Right, class = std::enable_if_t<pf_is_expression<Left> || pf_is_expression<Right>>> \
    constexpr pf_##name<Left, Right> operator sign(Left left, Right right) { return {{}, left, right}; }
#define PF_UNARY_OPERATOR(name, sign, result, ...)                                                                 \
    template <class Operand> struct pf_##name : pf_expression {                                                    \
        Operand operand;                                                                                           \
        template <class... T> auto operator()(T &&...values) const { return result; }                              \
    };                                                                                                             \
    template <class Operand, class = std::enable_if_t<pf_is_expression<Operand>>>                                  \
    constexpr pf_##name<Operand> operator sign(Operand operand, ##__VA_ARGS__) { return {{}, operand}; }
#define PF_UNARY_EXPRESSION(name, sign) PF_UNARY_OPERATOR(name, sign, sign operand(values...))
#define PF_ARITHMETIC_EXPRESSION(name, sign) PF_BINARY_EXPRESSION(name, sign) PF_BINARY_EXPRESSION(assign_##name, sign##=)
PF_ARITHMETIC_EXPRESSION(sum, +) PF_ARITHMETIC_EXPRESSION(difference, -) PF_ARITHMETIC_EXPRESSION(product, *)
PF_ARITHMETIC_EXPRESSION(quotient, /) PF_ARITHMETIC_EXPRESSION(remainder, %) PF_ARITHMETIC_EXPRESSION(bit_and, &)
PF_ARITHMETIC_EXPRESSION(bit_or, |) PF_ARITHMETIC_EXPRESSION(bit_xor, ^)
PF_ARITHMETIC_EXPRESSION(left_shift, <<) PF_ARITHMETIC_EXPRESSION(right_shift, >>)
PF_BINARY_EXPRESSION(equal, ==) PF_BINARY_EXPRESSION(unequal, !=) PF_BINARY_EXPRESSION(less, <) PF_BINARY_EXPRESSION(greater, >)
PF_BINARY_EXPRESSION(at_most, <=) PF_BINARY_EXPRESSION(at_least, >=) PF_BINARY_EXPRESSION(both, &&) PF_BINARY_EXPRESSION(either, ||)
PF_UNARY_EXPRESSION(positive, +) PF_UNARY_EXPRESSION(negative, -) PF_UNARY_EXPRESSION(untrue, !) PF_UNARY_EXPRESSION(complement, ~)
PF_UNARY_EXPRESSION(increment, ++) PF_UNARY_EXPRESSION(decrement, --) PF_BINARY_NODE(assignment, =)
PF_UNARY_OPERATOR(late_increment, ++, operand(values...)++, int) PF_UNARY_OPERATOR(late_decrement, --, operand(values...)--, int)

constexpr pf_argument<0> _1;
constexpr pf_argument<1> _2;
constexpr pf_argument<2> _3;
constexpr pf_argument<3> _4;
}

}

// Thrust's own headers bring these names in, and newer courses prefer them.
namespace cuda {
using thrust::maximum, thrust::minimum;
template <class Result, class Function> constexpr Function proclaim_return_type(Function function) { return function; }
namespace std {
using thrust::plus, thrust::minus, thrust::multiplies, thrust::divides, thrust::modulus, thrust::negate, thrust::not_fn;
using thrust::equal_to, thrust::not_equal_to, thrust::less, thrust::less_equal, thrust::greater, thrust::greater_equal;
using thrust::logical_and, thrust::logical_or, thrust::logical_not, thrust::bit_and, thrust::bit_or, thrust::bit_xor;
using thrust::pair, thrust::make_pair, thrust::tuple, thrust::make_tuple, thrust::tie, thrust::get;
using thrust::min, thrust::max, thrust::swap;
using namespace ::std;
using identity = thrust::pf::same<>;
}
}
