"""A launch's counts are of the program's own memory, and of the loads that nvcc would make."""

import pytest

from checker.emulator.events import Launched

# Each body, and how many load requests one warp makes in it.
LOADS = {
    "a[i] += a[i];": 1,
    "a[i] = a[i] * a[i] + a[(int)(blockIdx.x * blockDim.x + t)];": 1,
    "int j = i; if (a[i] >= 0) a[i] = a[j] + 1;": 1,
    "__shared__ int s[32]; s[t] = a[i]; a[i] += s[t];": 1,
    'if (a[i] > 0) printf("%d", n); a[i]++;': 1,
    'int v = a[i + 32]; printf("%d %f", v, 0.5f * a[a[i + 1]]); printf("%d", a[i]); a[i + 64] = a[i];': 1,
    'int v = a[i + 32]; printf("%d", v); a[i + 64] = v;': 1,
    "for (int j = 0; j < 3; j++) n += a[i + j] * a[i + j]; a[i + 64] = n;": 3,
    "a[i + 64] = a[i] + a[i + 1];": 2,
    "int j = i; n = a[j]; j += 32; a[i + 64] = n + a[j];": 2,
    "a[i + 32 * n] = a[i]; a[i + 64] = a[i];": 2,
    "n = a[i]; __syncthreads(); a[i] += n;": 2,
    "volatile int *v = a; a[i] = v[i] + v[i];": 2,
    "int j = i; if (n) j += 32; else n = a[j]; a[i + 64] = a[j] + a[i] + n;": 2,
}


def test_a_value_is_loaded_once_until_something_may_have_changed_it(run_program):
    start = "(int *a, int n) { int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;"
    kernels = "\n".join(f"__global__ void k{number}{start} {body} }}" for number, body in enumerate(LOADS))
    run = run_program(
        f'''module = SourceModule("""{kernels}""")
for number in range({len(LOADS)}):
    module.get_function(f"k{{number}}")(cuda.InOut(np.zeros(96, np.int32)), np.int32(1), block=(32, 1, 1))
''',
        counts=True,
    )
    loads = [sum(line.load_requests for line in launch.counts) for launch in run.of(Launched)]
    assert dict(zip(LOADS, loads, strict=True)) == LOADS


@pytest.mark.parametrize("extra", ['printf("a long format, %s\\n", "and a word");', "int v[] = {1, 2, 3}; n = v[n];"])
def test_a_literal_is_not_the_programs_memory(run_kernel, extra):
    def figures(body):
        (launch,) = run_kernel(body + " a[i] += 1;", detailed=True, counts=True).of(Launched)
        uses = [(use.buffer.size, use.read_end, use.write_end) for use in launch.uses]
        return uses, len(launch.accesses), [line.load_sectors for line in launch.counts], launch.global_reads

    assert figures(extra) == figures("")
