"""A library's reduction or scan warns of an operator that is not associative, and of no other."""

IMPORTS = """from pycuda import gpuarray
from pycuda.reduction import ReductionKernel
from pycuda.scan import InclusiveScanKernel
from pycuda.tools import get_or_register_dtype
random = np.random.default_rng(5)
wide = (random.normal(size=3000) * 10.0 ** random.integers(-6, 6, 3000)).astype(np.float32)
def reduce(neutral, operator, values, **options):
    kind = {"f": "float", "i": "int", "V": "Turn"}[values.dtype.kind]
    ReductionKernel(values.dtype, neutral, operator, "x[i]", f"{kind} *x", **options)(gpuarray.to_gpu(values)).get()
def scan(operator, values):
    InclusiveScanKernel(values.dtype, operator)(gpuarray.to_gpu(values)).get()
turn = get_or_register_dtype("Turn", np.dtype([("re", np.float32), ("im", np.float32)]))
turns = np.exp(1j * random.random(999)).astype(np.complex64).view(turn)
TURN = "struct Turn { float re, im; };"
"""


def lines_warned(run):
    assert run.exit == 0 and {finding.kind for finding in run.findings} <= {"order-dependent"}, run.findings
    return sorted(one.where.line for finding in run.findings for one in finding.ungrouped)


def test_rounding_and_what_the_neutral_value_absorbs_are_no_finding(run_program):
    run = run_program(f"""{IMPORTS}reduce("0", "a + b", wide)
reduce("0", "fmaxf(a, fabsf(b))", wide)
reduce("-INFINITY", "b > a ? b : a", np.where(wide > 1, np.nan, wide))
reduce("Turn{{1, 0}}", "Turn{{a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re}}", turns, preamble=TURN)
scan("a + b", wide)""")
    assert lines_warned(run) == []


def test_each_operator_that_is_not_associative_gets_a_warning(run_program):
    run = run_program(f"""{IMPORTS}reduce("0", "a + b * b", np.full(5000, 1e-3, np.float32))
reduce("1", "a+b", np.arange(2, dtype=np.int32))
reduce("Turn{{0, 0}}", "Turn{{a.re + b.re, (a.im + b.im) / 2}}", turns, preamble=TURN)
scan("a - b", np.arange(9, dtype=np.int32))""")
    assert len(lines_warned(run)) == 4


def test_the_operators_of_cooperative_groups(run_program):
    run = run_program('''source = """#include <cooperative_groups/reduce.h>
extern "C" __global__ void k(float *a) { namespace cg = cooperative_groups;
    auto tile = cg::tiled_partition<16>(cg::this_thread_block()); float x = 1.0f / (1 + threadIdx.x);
    x = cg::reduce(tile, x, [](float p, float q) { return p + q; }) + x;
    x = cg::inclusive_scan(tile, x, [](float p, float q) { return p + 2 * q; });
    a[threadIdx.x] = cg::reduce(tile, x, [](float p, float q) { return p - q; }); }"""
SourceModule(source, no_extern_c=True).get_function("k")(cuda.Out(np.zeros(32, np.float32)), block=(32, 1, 1))''')
    assert lines_warned(run) == [5, 6]
