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
    "if (t < 2) s = 1; if (t == 1) a[t] = s;": False,
    "if (t < 2) s = 1; if (t == 2 || t == 40) a[5] = 1; if (t == 40) a[t] = s;": True,
    "s += 1;": True,
    "if (t < 32) { a[t] = s; __syncwarp(); } s = 0;": True,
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


def outcomes(run_program, start, bodies, shape="block=(64, 1, 1)", above=""):
    """For each body: the cause of its first finding, "unchecked", or nothing. Each kernel has a line of its own."""
    kernels = "\n".join(f"__global__ void k{number}(int *a) {{ {start % body} }}" for number, body in enumerate(bodies))
    run = run_program(f'''module = SourceModule("""{above}\n{kernels}""")
for number in range({len(bodies)}):
    module.get_function(f"k{{number}}")(cuda.InOut(np.arange(256, dtype=np.int32) // 16 % 5), {shape})
''')
    assert run.has_returned
    found = [finding for finding in run.findings if finding.severity == "error" or finding.kind == "race"]
    said = {gap.where.line: "unchecked" for gap in run.not_checked}
    said |= {finding.where.line: finding.cause for finding in reversed(found)}
    return {body: said.get(line, "") for line, body in enumerate(bodies, 2)}


def raced(*arguments, **options):
    return {body: outcome != "" for body, outcome in outcomes(*arguments, **options).items()}


SHORT = "__device__ void D() { __threadfence(); } __device__ void B() { __threadfence_block(); }"
SET, WAIT = "atomicExch(a, 1);", "while (!atomicAdd(a, 0)) {}"
# What the first thread does after it has stored the data, what the second does before it reads it, and the outcome.
HANDOVERS = {
    (f"D(); {SET}", f"{WAIT} D();"): "",
    ("D(); *flag = 1;", "while (!*flag); D();"): "",
    ("D(); *flag = 1;", f"{WAIT} D();"): "",
    (f"D(); {SET}", "if (!*flag) return; D();"): "",
    (SET, f"{WAIT} D();"): "race.no-fence-before",
    (f"D(); a[8] = 6; {SET}", f"{WAIT} D();"): "race.no-fence-before",
    (f"D(); {SET}", WAIT): "race.no-fence-after",
    (f"D(); {SET}", f"{WAIT} a[9] = flag[8]; return;"): "",
    (f"B(); {SET}", f"{WAIT} D();"): "race.block-fence",
    (f"D(); {SET}", f"{WAIT} B();"): "race.block-fence",
    ("D(); atomicExch_block(a, 1);", f"{WAIT} D();"): "race.block-atomic",
    (f"D(); {SET}", "a[9] = atomicAdd(a + 1, 0); D();"): "race.between-blocks",
    (f"D(); {SET}", "atomicAdd(a, 1); D();"): "race.between-blocks",
    ("D(); atomicAdd(a, 1);", "if (atomicAdd(a, 1) != 1) return; D(); *a = 0;"): "",
    ("D(); atomicAdd(a, 1);", "if (atomicAdd(a, 1) != 1) return;"): "unfenced-count",
}


def test_a_flag_orders_two_blocks_only_with_fences_of_the_devices_scope(run_program):
    start = "volatile int *flag = a; if (!blockIdx.x) { a[8] = 5; %s } else { %s a[10] = a[8]; }"
    assert outcomes(run_program, start, HANDOVERS, "block=(1, 1, 1), grid=(2, 1)", SHORT) == HANDOVERS


def test_a_fence_publishes_only_what_is_ordered_before_it(run_program):
    """Each thread of the second block stores a word. The first block waits for it, and reads some of them."""
    bodies = {
        (f"__syncthreads(); if (!t) D(), {SET}", 63): False,
        (f"D(); __syncthreads(); if (!t) {SET}", 63): False,
        (f"if (!t) D(), {SET}", 0): False,
        (f"if (t == 63) D(), {SET}", 1): True,
        (f"__syncwarp(); if (!t) D(), {SET}", 31): False,
        (f"__syncwarp(); if (t == 63) D(), {SET}", 31): True,
        (f"if (t < 2) __syncwarp(3); if (t == 1 || t == 2) __syncwarp(6); if (t == 2) D(), {SET}", 0): False,
        (f"if (t == 1 || t == 2) __syncwarp(6); if (t < 2) __syncwarp(3); if (t == 2) D(), {SET}", 0): True,
        (f"__any_sync(~0u, t); if (!t) D(), {SET}", 31): True,
    }
    start = "int t = threadIdx.x; if (blockIdx.x) { a[64 + t] = t; %s } "
    start += f"else {{ if (!t) {{ {WAIT} D(); }} __syncthreads(); a[128 + t] = a[64 + %d]; }}"
    assert raced(run_program, start, bodies, "block=(64, 1, 1), grid=(2, 1)", SHORT) == bodies


def test_a_lock_needs_both_fences_and_orders_only_those_who_take_it(run_program):
    take, give = "while (atomicCAS(a, 0, 1)) {}", "atomicExch(a, 0);"
    locks = {
        f"{take} D(); a[8]++; D(); {give}": "",
        "while (atomicExch(a, 1)) {} D(); a[8]++; D(); atomicSub(a, 1);": "",
        "do while (*v) {} while (atomicCAS(a, 0, 1)); D(); a[8]++; D(); *v = 0;": "",
        "int mine = atomicAdd(a, 1); while (v[1] != mine) {} D(); a[8]++; D(); v[1] = mine + 1;": "",
        f"for (bool done = false; !done;) if (!atomicCAS(a, 0, 1)) {{ D(); a[8]++; D(); {give} done = true; }}": "",
        f"{take} atomicAdd(a + 8, 1); {give}": "",
        f"{take} a[8]++; {give}": "race.lock-fences",
        f"{take} D(); v[8] += 1; {give}": "race.lock-fences",
        f"{take} v[8] += 1; D(); {give}": "race.lock-fences",
        f"{take} if (blockIdx.x || threadIdx.x) D(); v[8] += 1; D(); {give}": "race.lock-fences",
        f"{take} B(); a[8]++; B(); {give}": "race.block-fence",
        f"a += blockIdx.x; {take} D(); v[8] += 1; D(); {give}": "race.between-blocks",
    }
    assert outcomes(run_program, "volatile int *v = a; %s", locks, "block=(3, 1, 1), grid=(3, 1)", SHORT) == locks


# A flag of its own puts every thread after the first one's store to a[12].
READY = "if (!i) a[12] = 5, D(), atomicExch(a + 4, 1); while (!atomicAdd(a + 4, 0)); D();"

SECOND_TELLS_THIRD = "if (i == 1) D(), atomicExch(a + 4, 1); if (i < 2) return; while (!atomicAdd(a + 4, 0)); D();"


def test_an_access_outside_a_lock_is_not_ordered_by_who_took_it_first(run_program):
    above = f"{SHORT} __device__ void L(int *a) {{ while (atomicCAS(a, 0, 1)); D(); }}"
    above += " __device__ void U(int *a) { D(); atomicExch(a, 0); }"
    bodies = {
        "if (!i) a[8] = 7; L(a); a[8] += i; U(a);": "race.outside-lock",
        "L(a); a[8] += i; U(a); if (i == 2) a[9] = a[8];": "race.outside-lock",
        "a[8 + i] = 7; L(a); a[1]++; U(a); if (i) a[12 + i] = a[7 + i];": "race.outside-lock",
        "a[8 + i] = 7; L(a); int n = ++a[1]; U(a); if (n == 3) a[12] = a[8] + a[9];": "unchecked",
        "a[8 + i] = 7; L(a); a[1] += a[8 + i] + a[20]; U(a); a[8 + i]++;": "",
        "L(a); if (i > a[8]) a[8] = i; U(a);": "",
        "L(a); L(a + 1); a[8]++; U(a + 1); a[9]++; U(a);": "",
        "L(a); a[8] += i; U(a); if (atomicAdd(a + 1, 1) == 2) D(), a[9] = a[8];": "",
        f"{READY} if (!i) a[8] = 7; L(a); a[8] += i; U(a);": "unchecked",
        f"{READY} L(a); a[8] += a[12]; U(a); a[9 + i] = a[12];": "",
        # A holder's flag is sure to cover its own work, and not an earlier holder's.
        f"if (i < 2) L(a), a[8 + i] = 7, U(a); {SECOND_TELLS_THIRD} a[12] = a[9];": "",
        f"if (i < 2) L(a), a[8 + i] = 7, U(a); {SECOND_TELLS_THIRD} a[12] = a[8];": "unchecked",
    }
    for shape in ("block=(1, 1, 1), grid=(3, 1)", "block=(3, 1, 1)"):
        assert outcomes(run_program, "int i = blockIdx.x + threadIdx.x; %s", bodies, shape, above) == bodies
    whole_block = {
        "if (!t) L(a); __syncthreads(); a[64 + t]++; D(); __syncthreads(); if (!t) U(a);": "",
        "if (!t) L(a); __syncthreads(); a[64 + t]++; D(); __syncthreads(); if (!t) U(a); __syncthreads(); "
        "if (blockIdx.x) a[128 + t] = a[64 + t];": "race.outside-lock",
    }
    shape = "block=(64, 1, 1), grid=(2, 1)"
    assert outcomes(run_program, "int t = threadIdx.x; %s", whole_block, shape, above) == whole_block


def test_an_access_outside_a_ticket_lock_is_said_to_be_unchecked(run_program):
    above = (
        f"{SHORT} __device__ void L(int *a) {{ int n = atomicAdd(a, 1); while (((volatile int *)a)[1] != n); D(); }}"
    )
    above += " __device__ void U(int *a) { D(); atomicAdd(a + 1, 1); }"
    barrier = "D(); if (atomicAdd(a, 1) == 2) D(), atomicExch(a + 1, 1); while (!*(volatile int *)(a + 1)); D();"
    bodies = {
        "if (!i) a[8] = 7; L(a); a[8] += i; U(a);": "unchecked",
        "L(a); a[8] += i; U(a); if (i == 2) a[9] = a[8];": "unchecked",
        "a[8 + i] = 7; L(a); a[2] += a[8 + i] + a[20]; U(a); a[8 + i]++;": "",
        "for (int j = 0; j < 3; j++) L(a), a[8]++, U(a);": "",
        "if (!i) a[8] = 7; D(); L(a); a[8] += i; U(a);": "unchecked",
        "D(); L(a); a[8] += i; U(a); if (i == 2) a[9] = a[8];": "unchecked",
        "D(); L(a); a[8] += i; U(a); if (atomicAdd(a + 2, 1) == 2) D(), a[9] = a[8];": "",
        f"{READY} if (!i) a[8] = 7; L(a); a[8] += i; U(a);": "unchecked",
        f"{READY} L(a); a[8] += a[12]; U(a); a[9 + i] = a[12];": "",
        "L(a); a[8] += i; U(a); if (atomicAdd(a + 2, 1) == 2) D(), a[9] = a[8];": "",
        f"a[8 + i] = 7; {barrier} a[12 + i] = a[8 + (i + 1) % 3];": "",
    }
    for shape in ("block=(1, 1, 1), grid=(3, 1)", "block=(3, 1, 1)"):
        assert outcomes(run_program, "int i = blockIdx.x + threadIdx.x; %s", bodies, shape, above) == bodies


def test_a_ticket_publishes_nothing_to_those_who_drew_theirs_before(run_program):
    ticket = "a[64 + i] = 7; D(); int n = atomicAdd(a, 1); D(); if (n == %d) a[1] = a[64 + %d];"
    bodies = {ticket % (127, 5): False, ticket % (5, 4): False, ticket % (40, 41): True, ticket % (70, 127): True}
    start = "int i = blockIdx.x * 64 + threadIdx.x; %s"
    assert raced(run_program, start, bodies, "block=(64, 1, 1), grid=(2, 1)", SHORT) == bodies


def test_a_read_beside_atomics_passes_only_if_a_stale_value_is_harmless(run_program):
    bodies = {
        "int old = *a, was; do was = old, old = atomicCAS(a, was, was + t); while (old != was); a[1 + t] = old;": "",
        "if (t > *a) atomicMax(a, t);": "",
        "int old = *a; atomicMax(a, t); a[1 + t] = old;": "race",
        "if (*a < 9) atomicAdd(a, 1);": "race",
        "atomicAdd(a, 1); a[1 + t] = *(volatile int *)a;": "race",
        "if (*(volatile int *)a) return; if (t == 9) atomicAdd(a, 1);": "unchecked",
        "atomicMin(a + t + 1, a[t] - 1);": "unchecked",
    }
    assert outcomes(run_program, "int t = threadIdx.x; %s", bodies) == bodies


def test_only_syncwarp_orders_a_warp_and_only_the_lanes_of_its_mask(run_program):
    bodies = {
        "__syncwarp(); a[t] = s[t ^ 1];": "",
        "__syncwarp(3 << (t & 30)); a[t] = s[t ^ 1];": "",
        "__syncwarp(3 << (t & 30)); a[t] = s[t ^ 2];": "race",
        "__syncwarp(3 << (t & 30)); __syncwarp(5 << (t & 29)); a[t] = s[t ^ 3];": "",
        "a[t] = __shfl_xor_sync(~0u, t, 1); a[t] = s[t ^ 1];": "race.shuffle-as-barrier",
        "a[t] = __ballot_sync(~0u, t); a[t] = s[t ^ 1];": "race.shuffle-as-barrier",
        "__syncwarp(); a[t] = s[0]; if (t != 7) __syncwarp(~0x80); if (!t) s[0] = 1;": "race",
        "__syncwarp(); volatile int *v = s; for (int by = 16; by; by /= 2) if (t < by) v[t] += v[t + by];": "lockstep",
        "__syncwarp(0xffff);": "split-warp.outside-mask",
        "a[t] = __any_sync(1, t);": "split-warp.outside-mask",
    }
    start = "__shared__ int s[32]; int t = threadIdx.x; s[t] = t; %s"
    assert outcomes(run_program, start, bodies, "block=(32, 1, 1)") == bodies


def test_a_lane_may_offer_an_unset_value_that_nobody_takes(run_program):
    above = "__device__ int from(int v, int lane) { v = __shfl_sync(~0u, v, lane); return v; }"
    bodies = {
        "a[t] = from(v, 0);": "",
        "int copy = v; a[t] = __shfl_sync(~0u, copy, 0);": "",
        "a[t] = __shfl_sync(~0u, s[t], 0);": "",
        "a[t] = from(v, 1);": "unset-variable",
        "a[t] = __shfl_sync(~0u, v, 1);": "unset-variable",
        "a[t] = __shfl_sync(~0u, s[t], 1);": "unset-variable",
    }
    start = "__shared__ int s[32]; int t = threadIdx.x, v; if (!t) s[0] = v = 7; %s"
    assert outcomes(run_program, start, bodies, "block=(32, 1, 1)", above) == bodies


def test_a_store_that_keeps_the_old_value_on_purpose_is_no_race(run_program):
    """As in Floyd-Warshall in place, where row and column 0 are read by all and never change."""
    bodies = {
        "a[at] = min(a[at], through);": False,
        "a[at] = a[at] < through ? a[at] : through;": False,
        "int best = a[at]; if (through < best) best = through; a[at] = best;": False,
        "if (through < a[at]) a[at] = through;": False,
        "a[at] = min(a[at], through - 1);": True,
        "a[at] = through;": True,
        "a[x] = min(a[x], through + 9);": True,
        "a[y] = through < -1 ? through : a[y];": True,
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
