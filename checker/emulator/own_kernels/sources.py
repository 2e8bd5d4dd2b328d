"""Writes the text of our own kernels, each from a recipe's words."""

from checker.emulator.compiler import clang

COMPARISONS = ("==", "!=", "<", "<=", ">", ">=")
MATHS_FUNCTIONS = "fabs ceil floor exp log log10 sqrt sin cos tan asin acos atan sinh cosh tanh".split()
# `x`, `y` and `z` are the operands' elements. `R` is the result's type, which the factors `a` and `b` have too.
FAMILIES = {
    "arithmetic": {
        "ax+b": "a * x + b",
        "ax+by": "a * (R)x + b * (R)y",
        "a/x": "a / x",
        **{sign: f"(R)x {sign} (R)y" for sign in ("*", "/", "&&", "||", *COMPARISONS)},
        **{f"{sign} number": f"x {sign} y" for sign in COMPARISONS},
        "power": "pow((double)x, (double)y)",
        "abs": "x > 0 ? x : 0 - x",
        "not": "x == 0",
        "convert": "x",
        "maximum": "x > y || y != y ? x : y",
        "minimum": "x < y || y != y ? x : y",
    },
    "selection": {"if_positive": "x > 0 ? y : z", "where": "x != 0 ? y : z", "reverse": "ys[count - 1 - i]"},
    "maths": {
        **{name: f"{name}((double)x)" for name in MATHS_FUNCTIONS},
        "fmod": "fmod((double)x, (double)y)",
        "ldexp": "ldexp((double)x, (int)y)",
        "whole part": "trunc((double)x)",
        "fraction": "modf((double)x, &spare)",
        "significand": "frexp((double)x, &exponent)",
        "exponent": "(frexp((double)x, &exponent), exponent)",
    },
    # `Z` is the widest complex type among the operands and the result.
    "complex": {
        "ax+b": "Z(a) * Z(x) + Z(b)",
        "ax+by": "Z(a) * Z(x) + Z(b) * Z(y)",
        "a/x": "Z(a) / Z(x)",
        **{sign: f"Z(x) {sign} Z(y)" for sign in ("*", "/", "==", "!=")},
        **{f"{sign} number": f"Z(x) {sign} Z(y)" for sign in ("==", "!=")},
        "convert": "x",
        "conj": "conj(Z(x))",
    },
    "complex_maths": {
        "power": "pow(Z(x), Z(y))",
        **{name: f"{name}(Z(x))" for name in "exp log log10 sqrt sin cos tan sinh cosh tanh".split()},
    },
    "complex_parts": {name: f"{name}(Z(x))" for name in ("abs", "real", "imag")},
}
WITH_FACTORS = ("arithmetic", "complex")
_FOLD_STEPS = {"any": "a || b", "all": "a && b", "max": "b > a ? b : a", "min": "b < a ? b : a"}


def from_file(name: str, macros: str) -> str:
    """`name` is a file of include/libraries, less its `.cu`. Spaces separate the macros."""
    folder = clang.INCLUDE / "libraries"
    files = {f"{file.parent.name}/{file.stem}": file for file in folder.glob("*/*.cu")}
    # As options, these would reach the prelude too.
    definitions = "".join(f"#define {macro.replace('=', ' ')}\n" for macro in macros.split())
    return definitions + clang.read_text(files[name])


def _headers(*words: str) -> str:
    """It takes time to read, so only complex numbers get it."""
    return "#include <pycuda-complex.hpp>" if any("complex" in word for word in words) else ""


def of_formulas(family: str, result: str, *operands: str) -> str:
    """An operand comes as an address and a step, or as a number beside a null address."""
    named = list(zip("xyz", operands, strict=False))
    parameters = (f"const {kind} *{name}s, long {name}_step, {kind} {name}" for name, kind in named)
    loads = (f"if ({name}s) {name} = {name}s[i * {name}_step];" for name, _ in named)
    cases = (
        f"case {number}: result[i] = {formula}; break;" for number, formula in enumerate(FAMILIES[family].values())
    )
    factors = "R a, R b, " if family in WITH_FACTORS else ""
    widest = "double" if any("double" in kind for kind in (result, *operands)) else "float"
    complex_type = f"typedef pycuda::complex<{widest}> Z;" if family.startswith("complex") else ""
    return f"""{_headers(family, result, *operands)}
        typedef {result} R; {complex_type}
        extern "C" __global__ void gpuarray_{family}(R *result, long count, long formula,
                {factors}{", ".join(parameters)}) {{
            long i = blockIdx.x * (long)blockDim.x + threadIdx.x;
            if (i >= count) return;
            double spare; int exponent;
            {" ".join(loads)}
            switch (formula) {{ {" ".join(cases)} }}
        }}"""


def of_fold(name: str, result: str, neutral: str, subset: str, *factors: str) -> str:
    """One pass of `gpuarray.sum` or its kin, launched as a `ReductionKernel` is. `subset` is a type too, or empty."""
    arrays = dict(zip(("left", "right") if len(factors) > 1 else ("array",), factors, strict=True))
    # A complex number is multiplied only by its own kind.
    cast = "(R)" if any("complex" in kind for kind in factors) else ""
    product = " * ".join(f"{cast}{array}[{'subset[i]' if subset else 'i'}]" for array in arrays)
    if subset:
        arrays = {"subset": subset, **arrays}
    parameters = ", ".join(f"const {kind} *{array}" for array, kind in arrays.items())
    return f"""{_headers(result, subset, *factors)}
        typedef {result} R;
        extern "C" __global__ void gpuarray_{name}(R *totals, const R *earlier, {parameters}, size_t n, size_t count) {{
            size_t own = blockIdx.x * (size_t)blockDim.x + threadIdx.x;
            if (own >= count) return;
            R a = {neutral};
            for (size_t i = own; i < n; i += count) {{
                R b = {neutral};
                if (earlier) b = earlier[i];
                else b = {product};
                a = {_FOLD_STEPS.get(name, "a + b")};
            }}
            totals[own] = a;
        }}"""
