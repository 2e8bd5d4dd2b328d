"""Races that one order of the threads would hide. A warp moves in step early in a launch, and not later."""

import pytest

from checker.emulator.events import Launched

# Each body, and whether it has a race. `s` is one word of shared or global memory.
BODIES = {
    "s = 1; a[t] = s;": False,
    "s = 1; a[t] = s; if (t == 0) s = 1; a[t] += s;": False,
    "if (t % 32 == 0) s = 1; __syncwarp(); a[t] = s;": False,
    "if (t > 30) s = 1; __syncthreads(); a[t] = s;": False,
    "if (t < 32) { a[t] = s; __syncwarp(); s = 0; }": False,
    "s = 0; __syncthreads(); if (t == 0) s = 2;": False,
    "if (t < 2) s = 1; else a[t] = s;": True,
    "if (t < 32) s = 1; a[t] = s;": True,
    "s = 1; if (t == 0) s = 2;": True,
    "s = 1; if (t == 63) s = 2;": True,
    "if (t == 0) a[0] = s; s = 0;": True,
    "if (t == 0) s = 2; s = 1;": True,
    "s = 0; if (t == 0) atomicAdd(&s, 1);": True,
}
PROGRAM = '''
module = SourceModule("""%s""")
for number in range(%d):
    for block in (0, 100):
        a = cuda.InOut(np.zeros(65, np.int32))
        module.get_function(f"k{number}")(a, np.int32(block), block=(64, 1, 1), grid=(block + 1, 1))
'''


@pytest.mark.parametrize("word", ["__shared__ int s", "int &s = a[64]"])
def test_storing_the_same_value_excuses_only_the_threads_that_store_it(run_program, word):
    start = f"(int *a, int block) {{ {word}; int t = threadIdx.x; if (blockIdx.x != block) return;"
    start += " if (t == 0) s = 9; __syncthreads();"
    kernels = "\n".join(f"__global__ void k{number}{start} {body} }}" for number, body in enumerate(BODIES))
    raced = [bool(launch.faults) for launch in run_program(PROGRAM % (kernels, len(BODIES))).of(Launched)]
    assert dict(zip(BODIES, raced[0::2], strict=True)) == BODIES
    assert dict(zip(BODIES, raced[1::2], strict=True)) == BODIES


def test_one_buffer_passed_twice_is_one_finding_that_says_so(run_program):
    run = run_program('''
smooth = SourceModule("""__global__ void smooth(const int *old, int *next) { int i = threadIdx.x + 1;
    int left = old[i - 1];
    int right = old[i + 1];
    next[i] = left + right; }""").get_function("smooth")
a = cuda.to_device(np.arange(66, dtype=np.int32))
smooth(a, a, block=(64, 1, 1))
''')
    (finding,) = run.findings
    assert "`old` and `next` were given the same buffer" in finding.advice
    assert finding.repeats == 1


# Thread 0 hands `data` to thread 63, in another warp. Each way, and whether it leaves a race.
HANDOVERS = {
    "atomicCAS(flag, 0, 1);": True,
    "if (atomicCAS(flag, 0, 1) == 7) a[9] = 1;": True,
    "atomicExch(flag, t);": True,
    "__threadfence(); atomicAdd(flag, 1);": True,
    "if (!t) __threadfence(), atomicAdd(flag, 1); if (t == 63) a[9] = atomicAdd(flag + 1, 0);": True,
    "if (!t) atomicAdd(flag, 1); if (t == 63) while (!atomicAdd(flag, 0)) {}": True,
    "if (!t) __threadfence(), atomicAdd(flag, 1); if (t == 63) while (!atomicAdd(flag, 0)) {}": False,
    "if (!t) __threadfence(), data = 6, atomicAdd(flag, 1); if (t == 63) while (!atomicAdd(flag, 0)) {}": True,
    "if (!t) atomicExch(flag, 1); if (t == 63) while (!atomicCAS(flag, 1, 1)) {}": False,
    "if (!t) __threadfence(), atomicAdd(flag, 1); if (t == 63) while (!*(volatile int *)flag) {}": False,
    "if (!t) __threadfence(); __syncwarp(); if (t == 2) atomicOr(a, 1); if (t == 63) while (!atomicOr(a, 0)) {}": False,
}


def raced(run_program, start, bodies, shape="block=(64, 1, 1)"):
    kernels = "\n".join(f"__global__ void k{number}(int *a) {{ {start % body} }}" for number, body in enumerate(bodies))
    run = run_program(f'''module = SourceModule("""{kernels}""")
for number in range({len(bodies)}):
    module.get_function(f"k{{number}}")(cuda.InOut(np.arange(256, dtype=np.int32) // 16 % 5), {shape})
''')
    return dict(zip(bodies, [bool(launch.faults) for launch in run.of(Launched)], strict=True))


def test_only_a_release_and_an_acquire_of_one_address_order_two_threads(run_program):
    start = "__shared__ int data; int t = threadIdx.x, *flag = a; if (!t) data = 5; %s if (t == 63) a[8] = data;"
    assert raced(run_program, start, HANDOVERS) == HANDOVERS


def test_a_lock_orders_only_the_threads_that_take_it(run_program):
    locks = {
        "while (atomicCAS(a, 0, 1)) {} a[8]++; atomicExch(a, 0);": False,
        "while (atomicExch(a, 1)) {} a[8]++; atomicSub(a, 1); ": False,
        "while (atomicCAS(a, 0, 1)) {} a[8]++; __threadfence(); atomicCAS(a, 1, 0);": False,
        "int *own = a + blockIdx.x; while (atomicCAS(own, 0, 1)) {} a[8]++; atomicExch(own, 0);": True,
    }
    assert raced(run_program, "if (!threadIdx.x) { %s }", locks, "block=(32, 1, 1), grid=(4, 1)") == locks


def test_a_store_that_keeps_the_old_value_on_purpose_is_no_race(run_program):
    """As in Floyd-Warshall in place, where row and column 0 are read by all and never change."""
    bodies = {
        "a[at] = min(a[at], through);": False,
        "a[at] = a[at] < through ? a[at] : through;": False,
        "int best = a[at]; if (through < best) best = through; a[at] = best;": False,
        "if (through < a[at]) a[at] = through;": False,
        "a[at] = min(a[at], through - 1);": True,
        "a[at] = through;": True,
    }
    start = "int y = blockIdx.x, x = threadIdx.x, at = y * 16 + x, through = a[y * 16] + a[x]; %s"
    assert raced(run_program, start, bodies, "block=(16, 1, 1), grid=(16, 1)") == bodies


def test_a_missing_lanes_value_is_a_fault_only_where_it_reaches_memory(run_program):
    down = "for (int gap = %d; gap; gap /= 2) v += __shfl_down_sync(%s, v, gap); if (!t) a[0] = v;"
    other = "int other = __shfl_xor_sync(0xfffff, v, 16); "
    bodies = {
        down % (16, "~0u"): True,
        "if (t >= 16) return; " + down % (16, "0xffff"): True,
        "if (t >= 16) return; " + down % (8, "0xffff"): False,
        other + "atomicAdd(a, max(v, other));": True,
        other + "a[t] = (t ^ 16) < 20 ? other : 0;": False,
        other + "a[t] = v + other * ((t ^ 16) < 20);": False,
        other + "if ((t ^ 16) >= 20) other = 0; a[t] = other;": False,
    }
    assert raced(run_program, "int t = threadIdx.x, v = t; %s", bodies, "block=(20, 1, 1)") == bodies
