"""Moving code into a `__device__` function, or renaming that function, changes no finding."""

from random import Random

import pytest

from checker.emulator.events import Launched

# Each uses `a` and `out`, of 128 ints each, `n`, and the thread's index `i`. Some are right, and some are not.
STATEMENTS = [
    "if (a[0] == 0) a[0] = 1;",
    "if (a[i / 2] == 0) a[i / 2] = 7;",
    "a[0] += 1;",
    "if (i < n) out[i] = a[i];",
    "if (i <= n + 27) out[i + 40] = 1;",
    "out[i] = min(out[i], out[0] + 1);",
    "int unset; if (i % 2) unset = 1; out[i] = unset;",
    "int height[2] = {1, 2}; out[i] = height[i % 3];",
    "if (i % 64 < 16) __syncthreads(); out[i] = 2;",
    "if (i < 20) { int other = __shfl_down_sync(0xfffff, i, 8); out[i] = other; }",
    "if (i < 20) { int other = __shfl_down_sync(0xfffff, i, 8); if (i < 12) out[i] = other; }",
    "for (int j = i; j < n; j += 96) out[j] = j / (n - 100 + j % 2);",
]
PROGRAM = '''
kernel = SourceModule("""%s
__global__ void k(int *a, int *out, int n) { int i = blockIdx.x * blockDim.x + threadIdx.x; %s }""").get_function("k")
a, out = (cuda.to_device(np.zeros(128, np.int32)) for _ in range(2))
kernel(a, out, np.int32(100), block=(32, 1, 1), grid=(3, 1))
print(cuda.from_device(out, 128, np.int32).sum(), cuda.from_device(a, 128, np.int32).sum())
'''


def moved(statement, random):
    """The statement at the end of a chain of helpers, whose parameters come in any order, and the call of the first."""
    helpers = ""
    for _ in range(random.randint(1, 3)):
        name = "".join(random.choices("abcdefgh_", k=8))
        parameters = random.sample(["int *a", "int *out", random.choice(["int n", "const int &n"]), "int i"], 4)
        qualifier = random.choice(["", "static", "inline", "__forceinline__", "__noinline__"])
        helpers += f"{qualifier} __device__ void {name}({', '.join(parameters)}) {{ {statement} }} "
        statement = f"{name}({', '.join(parameter.split()[-1].lstrip('*&') for parameter in parameters)});"
    return helpers, statement


@pytest.mark.parametrize("statement", STATEMENTS)
def test_a_statement_is_judged_alike_in_a_helper(run_program, statement):
    def outcome(helpers, body):
        run = run_program(PROGRAM % (helpers, body))
        return run.stdout, [(finding.kind, finding.severity, finding.cause) for finding in run.findings]

    assert outcome(*moved(statement, Random(statement))) == outcome("", statement)


def test_a_test_and_its_mark_may_be_in_different_helpers(run_program):
    helpers = "__device__ bool is_clear(const int *p) { return *p == 0; } __device__ void set(int &cell) { cell = 1; }"
    assert run_program(PROGRAM % (helpers, "if (is_clear(a)) set(*a);")).findings == []


def test_a_short_grid_is_seen_behind_helpers(run_program, found):
    helpers = "__device__ int index_of() { return blockIdx.x * blockDim.x + threadIdx.x; } "
    helpers += "__device__ bool is_inside(int at, int size) { return at < size; }"
    run = run_program(PROGRAM % (helpers, "if (is_inside(index_of(), n)) out[index_of()] = 1;"))
    assert [kind for kind, _ in found(run)] == ["untouched"]


def test_a_finding_in_a_helper_has_the_helpers_line_and_names(run_program, found):
    run = run_program(PROGRAM % ("__device__ void put(int *row, int at) { row[at] = 1; }", "put(out + 64, i);"))
    assert found(run) == [("out-of-bounds", 2)]
    assert [fault.operation.name for launch in run.of(Launched) for fault in launch.faults] == ["row"]


def test_a_helpers_variables_still_die_when_it_returns(run_program, found):
    helpers = "__device__ int *lost(int value) { int kept = value, *address = &kept; return address; }"
    assert found(run_program(PROGRAM % (helpers, "out[i] = *lost(i);"))) == [("use-after-free", 3)]
