"""The runtime's fast path must report exactly what its slow path does, which a detailed run always takes."""

import pytest

from checker.emulator.events import Launched

# One kernel that obeys a script, so that every case shares one build.
PROGRAM = '''
kernel = SourceModule("""
__global__ void obey(const int *script, int length, int *data) {
    __shared__ __align__(8) int tile[63];
    int t = threadIdx.x, sum = 0;
    if (t < 63 && t != script[2] - 1) tile[t] = t;
    __syncthreads();
    for (const int *step = script; step < script + 4 * length; step += 4) {
        int *from = step[1] ? tile : data, i = (t * step[2] + step[3] + blockIdx.x) %% 64;
        switch (step[0]) {
        case 0: case 1: case 2: case 3: sum += from[i]; break;
        case 4: case 5: from[i] = step[3] & 1 ? sum : 7; break;
        case 6: case 7: __syncthreads(); break;
        case 8: __syncwarp(); break;
        case 9: __threadfence(); break;
        case 10: atomicAdd(from + i, 1); break;
        case 11: sum += ((long long *)from)[i / 2]; break;
        case 12: ((long long *)from)[i / 2] = sum; break;
        case 13: sum += ((volatile int *)from)[i]; break;
        case 14: if (t == step[3]) from[i] = sum; break;
        default: if (t == step[3]) ((char *)from)[i] = sum;
        }
    }
    data[64 + blockIdx.x * 64 + t] = sum;
}""").get_function("obey")
random = np.random.default_rng(%d)
for case in range(150):
    script, data = random.integers([16, 2, 3, 4], size=(8, 4), dtype=np.int32), np.zeros(192, np.int32)
    kernel(cuda.In(script), np.int32(8), cuda.InOut(data), block=(64, 1, 1), grid=(2, 1))
    print(data.sum())
'''


def observations(run):
    return [
        (
            [
                (
                    fault.problem,
                    fault.operation.where.line,
                    fault.low,
                    fault.high,
                    fault.thread,
                    fault.threads,
                    fault.other_thread,
                )
                for fault in launch.faults
            ],
            [(use.read_end, use.write_end) for use in launch.uses],
            (launch.global_reads, launch.global_writes, launch.last_storing),
        )
        for launch in run.of(Launched)
    ]


@pytest.mark.parametrize("seed", [0, 1])
def test_random_accesses_give_the_same_faults_either_way(run_program, seed):
    quick, full = (run_program(PROGRAM % seed, detailed) for detailed in (False, True))
    assert quick.has_returned
    assert len({fault[0] for faults, _, _ in observations(full) for fault in faults}) >= 3
    assert (observations(quick), quick.stdout) == (observations(full), full.stdout)


# Each is one step away from a kernel whose arguments need no race history.
BODIES = [
    "a[i] = b[i] + a[i];",
    "a[i] = b[i + 1];",
    "a[i] = a[i + 1];",
    "a[threadIdx.x] = i;",
    "a[(unsigned char)i] = i;",
    "if (i & 1) i--; a[i] += 1;",
    "a += i & 1; a[i] = i;",
    "a[i] = i; ((long long *)a)[i] = i;",
    "int *p = b; if (i & 1) p = a; p[i / 4] = i;",
    "int *p = i & 1 ? a : b; p[0] = i;",
    "set(b, 0, i); a[i] = b[0];",
    "a[i] = i; b[i] = get(a, 0);",
    "deep(b, 2, i);",
    "a[i] = table[0][0] + 1;",
    "table[0][0] = i; a[i] = b[0];",
    "named[0] = b[0] + i;",
    "a[i] = named[1] + i;",
    "atomicAdd(a, b[0]);",
    "int *p = b + (a - b); p[i / 2] = i;",
    "memcpy(a + i, b + i + 1, 4);",
    "memcpy(b + i, table[0], 4); a[i] = i;",
    "a[blockIdx.x * blockDim.x + threadIdx.y] = i;",
    "a[blockIdx.x * 63 + threadIdx.y * 32 + threadIdx.x] = i;",
    "a[blockIdx.x * 64 + threadIdx.y * 31 + threadIdx.x] = i;",
    "a[320 - blockIdx.x * 63 + threadIdx.x] = i;",
    "a[threadIdx.x * (blockIdx.x + 1)] = i;",
    "for (int j = i; j < 999; j += gridDim.x * blockDim.x) a[j] += 1;",
    "for (int j = i; j < 999; j += 319) a[j] = i;",
    "int j = i; for (; j < 600; j += 320) a[j] = i; j -= 7; a[j] = i;",
    "for (int j = i; j < 520; j += 320) for (int k = 0; k < 600; k += 400) a[j + k] = i;",
    "int j = i; for (int k = 0; k < 2; k++) a[j] = i, j += j;",
]
SHARING = '''
module = SourceModule("""
__device__ int named[1024];
__device__ void set(int *p, int at, int value) { p[at] = value; }
__device__ int get(int *p, int at) { return p[at]; }
__device__ void deep(int *p, int depth, int value) { if (depth) deep(p, depth - 1, value); else *p = value; }
%s""")
x, y = (cuda.to_device(np.arange(1024, dtype=np.int32)) for _ in range(2))
named, table = np.uintp(module.get_global("named")[0]), cuda.to_device(np.array([int(x)], np.uintp))
for number in range(%d):
    for a, b in [(x, y), (x, x), (y, x), (x, named), (named, x)]:
        for block in [(64, 1, 1), (32, 2, 1)]:
            module.get_function(f"k{number}")(a, b, table, block=block, grid=(5, 1))
'''


def test_leaving_out_the_history_of_an_argument_hides_no_race(run_program):
    start = "(int *a, int *b, int **table) { int i = blockIdx.x * blockDim.x + threadIdx.x;"
    kernels = "\n".join(f"__global__ void k{number}{start} {body} }}" for number, body in enumerate(BODIES))
    quick, full = (run_program(SHARING % (kernels, len(BODIES)), detailed) for detailed in (False, True))
    assert quick.has_returned
    assert observations(quick) == observations(full)
    racing = {launch.kernel for launch in quick.of(Launched) if launch.faults}
    assert [body for number, body in enumerate(BODIES) if f"k{number}" not in racing] == []


@pytest.mark.parametrize("kind", ["int", "long long", "char"])
def test_a_race_far_into_a_long_launch_is_found_either_way(run_kernel, found, kind):
    body = f"{kind} *p = ({kind} *)a; p[i] += 1; if (i == 99000) p[40000] = 5;"
    quick, full = (run_kernel(body, block=250, grid=400, size=200_000, detailed=detailed) for detailed in (False, True))
    assert found(quick) == [("race", 3)]
    assert observations(quick) == observations(full)


def test_updates_are_lost_in_a_race_that_starts_late(run_kernel):
    run = run_kernel("if (blockIdx.x >= 200) a[0] += 1;", block=32, grid=300)
    # A GPU keeps one update from each warp at the most. The first two threads run before the race is known.
    assert run.stdout == "[101, 0, 0, 0]\n"


def test_a_pointer_that_nvcc_fills_in_is_a_warning_and_any_other_an_error(run_kernel):
    body = "__shared__ int s; int *p; if (!t) p = %s, s = 0; __syncthreads(); a[t] = *p;"
    severities = [
        [(finding.kind, finding.severity) for finding in run_kernel(body % to).findings] for to in ("&s", "a + 99")
    ]
    assert severities[0] == [("uninitialized", "warning")]
    assert severities[1][0] == ("uninitialized", "error")


# Each is near to a kernel whose shared loads need no history, or whose tile is known to be set.
TILE_BODIES = [
    "s[t] = t; __syncthreads(); a[i] = s[63 - t];",
    "s[t] = t; __syncthreads(); a[i] = s[63 - t]; s[t] = 1;",
    "s[t] = t; __syncthreads(); a[i] = s[63 - t]; int *p = n ? s : a; p[t] = 1;",
    "for (int j = 0; j < 3; j++) { s[t] = j; __syncthreads(); a[i] += s[63 - t]; }",
    "for (int j = 0; j < 3; j++) { s[t] = j; __syncthreads(); a[i] += s[63 - t]; if (j != n) __syncthreads(); }",
    "if (blockIdx.x < 2 || t != 9) s[t] = t; __syncthreads(); a[i] = s[63 - t];",
    "s[t] = t; __syncthreads(); if (t < 32) { __syncthreads(); s[t + 32] = 0; __syncthreads(); }"
    " else { __syncthreads(); a[i] = s[t - 1]; __syncthreads(); }",
    "s[t] = t; __syncthreads(); a[i] = s[63 - t]; atomicAdd(s + t, 1);",
    "s[t] = t; __syncthreads(); a[i] = s[t + blockIdx.x / 3];",
]


def test_leaving_out_the_history_of_a_shared_load_hides_nothing(run_program):
    start = "(int *a, int n) { __shared__ int s[64]; int t = threadIdx.x, i = blockIdx.x * 64 + t;"
    kernels = "\n".join(f"__global__ void k{number}{start} {body} }}" for number, body in enumerate(TILE_BODIES))
    program = f'''module = SourceModule("""{kernels}""")
for number in range({len(TILE_BODIES)}):
    a = np.zeros(256, np.int32)
    module.get_function(f"k{{number}}")(cuda.InOut(a), np.int32(1), block=(64, 1, 1), grid=(4, 1))
    print(a.sum())'''
    quick, full = (run_program(program, detailed) for detailed in (False, True))
    assert (observations(quick), quick.stdout) == (observations(full), full.stdout)
    assert [bool(launch.faults) for launch in quick.of(Launched)] == [False] + [True] * (len(TILE_BODIES) - 1)


# In these, threads run ahead through barriers or use only their own elements. Each, and its problems in a 1D block.
HALVING = "for (int gap = 32; gap; gap /= 2) { %s } if (!t) a[blockIdx.x] = s[0];"
IDLING_BODIES = {
    HALVING % "if (t < gap) s[t] += s[t + gap]; __syncthreads();": set(),
    HALVING % "if (t <= gap && t < 32) s[t] += s[t + gap]; __syncthreads();": {"RACE"},
    HALVING % "if (t < gap) s[t] += s[t + gap]; if (gap != 4) __syncthreads();": {"RACE"},
    HALVING % "if (t < gap) { s[t] += s[t + gap]; __syncthreads(); }": {"SKIPPED_BARRIER"},
    HALVING % "if (t >= gap) return; s[t] += s[t + gap]; __syncthreads();": set(),
    HALVING % "if (t < gap) s[t] += 1; if (t == 50 && gap == 2) __syncthreads(); else __syncthreads();": {
        "SPLIT_BARRIER"
    },
    HALVING
    % "if (t == 63 - gap) s[0] += gap; __syncthreads(); if (gap == 2) a[9] += !t * __syncthreads_count(t & 1);": {
        "RACE"
    },
    "for (int j = 0; j < 99 + (t == 60); j++) { if (t == j % 40) s[0] += j; __syncthreads(); } a[i] = s[0];": {
        "SKIPPED_BARRIER"
    },
    "for (int j = 0; j < 99; j++) { if (t == j % 40) s[0] += j; __syncthreads(); } a[i] = s[0];": set(),
    HALVING % "if (t < gap && gap == 4) s[t] += __shfl_sync(~0u, 1, 0); __syncthreads();": {"SPLIT_WARP"},
    "for (int j = 0; j < 4; j++) { if (!t) s[0] += j; __syncthreads(); } if (t < 2) __syncthreads();": {
        "SKIPPED_BARRIER"
    },
    "s[t] += 1; __syncwarp(); s[t] *= 2; ((char *)s)[t] = 1;": {"RACE"},
}


def test_running_ahead_through_barriers_changes_nothing(run_program):
    start = "(int *a) { __shared__ int s[64]; int t = threadIdx.x, i = blockIdx.x * 64 + t; s[t] = t; __syncthreads();"
    kernels = "\n".join(f"__global__ void k{number}{start} {body} }}" for number, body in enumerate(IDLING_BODIES))
    program = f'''module = SourceModule("""{kernels}""")
for rows in (1, 2):
    for number in range({len(IDLING_BODIES)}):
        a = np.zeros(64 * 70, np.int32)
        module.get_function(f"k{{number}}")(cuda.InOut(a), block=(64, rows, 1), grid=(70, 1))
        print(a.sum())'''
    quick, full = (run_program(program, detailed) for detailed in (False, True))
    assert (observations(quick), quick.stdout) == (observations(full), full.stdout)
    problems = [{fault.problem.name for fault in launch.faults} for launch in quick.of(Launched)]
    assert dict(zip(IDLING_BODIES, problems, strict=False)) == IDLING_BODIES
