"""Kernels for what the random ones leave out, and the smallest forms of the faults that those found in nvcc."""

from random import Random

import numpy as np
from agreement.kernels import random_inputs, read_inputs
from agreement.operations import FLOATS, INTEGERS, TYPES, split_forms
from agreement.probes import THREADS, UNFUSED, Kernel, Probe, assemble

_DEFAULT_BUILD = ((),)

# Each is the body of a function of a, b, c, d and the array v, whose values are all between 0.5 and 2 in size.
_ONE_WAY_TO_FUSE = [
    *(
        f"return {form};"
        for form in split_forms("""
        a * b + c; a * b - c; c + a * b; c - a * b; -a * b + c; -(a * b) - c; a * b * c + d; (a + b) * c + d; a * 3 + b
        a + c * (b - a); ((a * d + b) * d + c) * d + 1; a * 0.1 + b; a * b / c + d; a + b * c + d
        sqrt(a * a + 1); unfused(a, b) + c; fma(a, b, c * d)
        """)
    ),
    "for (int i = 0; i < 8 * turns; i++) a += v[i] * v[i + 16]; return a;",
    "for (int i = 0; i < 16; i++) a -= v[i] * b; return a;",
    "for (int i = 0; i < 8 * turns; i++) { T gap = v[i] - b; a += gap * gap; } return a;",
    "for (int i = 0; i < 4 * turns; i++) a = a * b + v[i]; return a;",
]
_SEVERAL_WAYS_TO_FUSE = [
    *(f"return {form};" for form in ("a * b + c * d", "a * b - c * d", "a * a + b * b", "c * a + fabs(d) * b")),
    "return a * b + 1.0;",
    "T product = a * b; return product + c;",
    "a *= b; a -= c; return a;",
    "return square(a) + b;",
]


def _products() -> Kernel:
    """Built as nvcc builds by default. Each form has a function of its own, so no product is shared."""
    above = [
        "__device__ float unfused(float x, float y) { return __fmul_rn(x, y); }",
        "__device__ double unfused(double x, double y) { return __dmul_rn(x, y); }",
        "template <class T> __device__ T square(T x) { return x * x; }",
    ]
    probes = []
    for number, body in enumerate(_ONE_WAY_TO_FUSE + _SEVERAL_WAYS_TO_FUSE):
        head = f"template <class T> __device__ __noinline__ T form{number}(const T *v, int turns)"
        above.append(f"{head} {{ T a = v[40], b = v[80], c = v[120], d = v[160]; {body} }}")
        tolerance = "products" if body in _SEVERAL_WAYS_TO_FUSE else None
        probes += [
            Probe(kind, f"form{number}({name}s + id, turns) /* {body} */", tolerance=tolerance)
            for kind, name in FLOATS.items()
        ]
    random = Random(0)
    reals = np.array([random.choice((1, -1)) * random.uniform(0.5, 1.99) for _ in range(3 * THREADS)], "<f8")
    inputs = random_inputs(random) | {"floats": reals.astype("<f4"), "doubles": reals}
    return assemble("fused products", above, [], probes, inputs, _DEFAULT_BUILD)


def _on_inputs(name, probes, builds, above=(), opening=()) -> Kernel:
    return assemble(name, above, [*read_inputs(), *opening], probes, random_inputs(Random(name)), builds)


def _halves() -> Kernel:
    floats = split_forms("""
        x; half(f64a); half(i32a); half(u64a); x + y; x - y; x * y; x / y; -x; __habs(x); __hfma(x, y, z); __hmin(x, y)
        __hmax(x, y); hsqrt(x); (p + q).y; (p * q).x; (-p).y; __hfma2(p, q, p).y; __high2float(p); ++z; z--; z += x
        __shfl_xor_sync(~0u, x, 1); __shfl_down_sync(~0u, p, 3, 8).y
    """)
    truths = split_forms("x; x < y; x >= y; x == x; x != x; __hne(x, y); __hisnan(x); p == p; p != q; p < q; p >= q")
    probes = [Probe("f32", f"(float)({form})") for form in floats] + [
        Probe("b1", f"(bool)({truth})") for truth in truths
    ]
    probes += [Probe(kind, f"({name})x") for kind, name in INTEGERS.items()] + [Probe("i32", "__half2int_rn(x)")]
    opening = ["half x = f32a, y = f32b, z = f32c; half2 p(x, y), q(z, y);"]
    return _on_inputs("half precision", probes, UNFUSED[:1], ["#include <cuda_fp16.h>"], opening)


def _overloads() -> Kernel:
    sizes = ("pow(f32a, 2)", "pow(f32a, f32b)", "copysign(f32a, f64a)", "min(f32a, f64a)", "std::abs(i64a)", "+half()")
    probes = [Probe("u64", f"sizeof({form})") for form in sizes]
    probes += [
        Probe("i32", "__dp4a(make_char4(i8a, i8b, i8c, 1), make_char4(i8b, i8c, -1, i8a), 5)"),
        Probe("i64", "std::lround(within(f32a, -9e18, 9e18))"),
        Probe("f32", "std::nextafter(f32a, f32b)"),
        Probe("f32", "fmaxf(f32a, (float)i16a)"),
        Probe("f64", "fmin((double)u8a, f64a)"),
        Probe("u32", "u32v", ["for (int step : {-1, 0, 7}) u32v = std::move(u32v) * 3 + step;"]),
    ]
    return _on_inputs("overloads", probes, _DEFAULT_BUILD, ["#include <cuda_fp16.h>"])


def _undefined() -> Kernel:
    """C++ gives these no meaning, but programs do them, so the emulator follows the GPU's default build."""
    probes = [Probe(kind, f"({name}){real}a") for kind, name in INTEGERS.items() for real in FLOATS]
    for kind in ("i32", "u32", "i64", "u64"):
        forms = (f"{kind}a << u8a", f"{kind}a >> u8a", f"{kind}b << i8a", f"{kind}a * {kind}b", f"{kind}a + {kind}b")
        probes += [Probe(kind, f"({TYPES[kind]})({form})") for form in forms]
    return _on_inputs("undefined arithmetic", probes, _DEFAULT_BUILD)


# nvcc 13.0 gets each of these wrong unless it is given -G.
REDUCED = {
    # The front end works this out as -2**63.
    "ceil of a large constant": [Probe("f64", "ceil(LITERAL(1.8e19))")],
    # ptxas negates in 32 bits and does not wrap the result, so -32768 becomes 32768.
    "negated short": [Probe("i16", "(short)-((const short *)words)[4 * id]")],
    # The optimiser takes the square to be positive, though it is documented to wrap.
    "square by __mul24": [Probe("i32", "__mul24(i32a, i32a) % 7")],
    # After this loop, ptxas drops the conversion and stores the integer 1.
    "vote as a float": [
        Probe("i64", "i64v", ["for (int k = u8a; k >= 0; k -= 2) if (isnan(mantissa(f64a))) i64v = 1;"]),
        Probe("f32", "(float)!!__all_sync(~0u, u32a != 12345)"),
    ],
    # ptxas takes a warp to be whole again after a recursion of uneven depth, and does not gather it for the barrier.
    "barrier after recursion": [
        Probe("u32", "s[63 - t]", ["__shared__ unsigned s[64]; s[t] = descend(u32a, u8b % 5); __syncthreads();"])
    ],
}
FIXED = [_products(), _halves(), _overloads(), _undefined()]
FIXED += [_on_inputs(name, probes, UNFUSED) for name, probes in REDUCED.items()]
