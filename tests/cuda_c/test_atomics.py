"""cuda::atomic and cuda::atomic_ref: their values, and the order that their scopes and memory orders give."""

import itertools

from checker.emulator.events import Launched

HEADER = "#include <cuda/atomic>\n#include <cuda/std/atomic>\nusing namespace cuda;"
VALUES = """
struct Pair { short x, y; };
template <class T> __host__ __device__ void numbers(atomic<T> &a) {
    a = 5;
    assert(a.fetch_add(3) == 5 && a.fetch_sub(1) == 8 && (a += 2) == 9 && (a -= 3) == 6);
    assert(a.fetch_min(4) == 6 && a.fetch_max(9) == 4 && a.exchange(1) == 9 && a.fetch_min(T(-1)) == 1);
    T least = T(-1) < 1 ? T(-1) : 1, expected = 7;
    assert(!a.compare_exchange_strong(expected, 2) && expected == least && a.compare_exchange_weak(expected, 6));
    if constexpr (__is_integral(T)) assert(a++ == 6 && --a == 6 && (a |= 1) == 7 && (a &= 5) == 5 && (a ^= 3) == 6);
    assert(a == 6 && cuda::std::atomic_load_explicit(&a, memory_order_relaxed) == 6);
}
template <class... T> __host__ __device__ void all(void *room) { (numbers(*new (room) atomic<T>(0)), ...); }
__host__ __device__ void work(long long *room) {
    all<signed char, unsigned short, int, unsigned, long, unsigned long long, float, double>(room);
    auto &pointer = *new (room) atomic<long long *>(room);
    assert(++pointer == room + 1 && pointer.fetch_sub(1) == room + 1 && pointer.load() == room);
    auto &pair = *new (room) atomic<Pair>(Pair{1, 2});
    assert(pair.exchange({3, 4}).y == 2 && pair.load().x == 3);
    auto &flag = *new (room) cuda::std::atomic_flag(false);
    assert(!flag.test_and_set() && flag.test());
}
__global__ void alone(long long *room) { work(room); }
__device__ atomic<int, thread_scope_device> total{0};
__global__ void together(float *most, int *seen) {
    __shared__ atomic<short, thread_scope_block> count;
    if (!threadIdx.x) count.store(0, memory_order_relaxed);
    __syncthreads();
    count++, atomic_ref<float>(*most).fetch_max(threadIdx.x + blockIdx.x, memory_order_relaxed);
    seen[blockIdx.x * 64 + threadIdx.x] = total.load(memory_order_relaxed);
    __syncthreads();
    if (!threadIdx.x && (total += count) == 256) printf("all\\n");
}"""


def test_each_operation_gives_the_same_values_on_both_sides(run_c):
    run = run_c(
        """long long own, *room; float *most, got; int *seen;
        cudaMalloc(&room, 8), cudaMalloc(&most, 4), cudaMalloc(&seen, 1024), cudaMemset(most, 0, 4);
        work(&own), alone<<<1, 1>>>(room), together<<<4, 64>>>(most, seen);
        cudaMemcpy(&got, most, 4, cudaMemcpyDefault), printf("%g\\n", got);
        cudaFree(room), cudaFree(most), cudaFree(seen);""",
        HEADER + VALUES,
    )
    assert (run.findings, run.exit, run.stdout) == ([], 0, "all\n66\n")


# Block 1 passes a value to block 0; and each of 128 threads adds to a value in a lock.
PROTOCOLS = {
    "message": "if (threadIdx.x) return; if (blockIdx.x) v[1] = 7, flag.store(1, GIVE); "
    "else { flag.wait(0, TAKE); v[2] = v[1]; }",
    "lock": "while (flag.exchange(1, TAKE)) {} v[1]++; flag.store(0, GIVE);",
    "swap": "for (int free = 0; !flag.compare_exchange_weak(free, 1, TAKE); free = 0) {} v[1]++; flag.store(0, GIVE);",
    "ticket": "int mine = atomic_ref<int>(v[3]).fetch_add(1, memory_order_relaxed); "
    "while (flag.load(TAKE) != mine) {} v[1]++; flag.fetch_add(1, GIVE);",
}
ORDERS = [
    ("device", "release", "acquire", False),
    ("system", "seq_cst", "seq_cst", False),
    ("block", "release", "acquire", True),
    ("device", "relaxed", "acquire", True),
    ("device", "release", "relaxed", True),
]


def test_data_is_ordered_only_by_a_release_and_an_acquire_of_enough_scope(run_c):
    kernels, launches, racy = [], [], set()
    for number, (text, (scope, give, take, races)) in enumerate(itertools.product(PROTOCOLS.values(), ORDERS)):
        text = text.replace("GIVE", f"memory_order_{give}").replace("TAKE", f"memory_order_{take}")
        kernels.append(
            f"__global__ void k{number}(int *v) {{ atomic_ref<int, thread_scope_{scope}> flag(*v); {text} }}"
        )
        launches.append(f"cudaMemset(v, 0, 16), k{number}<<<2, 64>>>(v), cudaMemcpy(got, v, 16, cudaMemcpyDefault);")
        launches.append("" if races else "assert(got[1] == 128 || got[2] == 7);")
        racy |= {number + 4} if races else set()
    body = f"int *v, got[4]; cudaMalloc(&v, 16); {''.join(launches)} cudaFree(v);"
    run = run_c(body, "\n".join([HEADER, *kernels]))
    found = {(one.kind, one.where.line) for finding in run.findings for one in finding.ungrouped}
    assert (found, run.exit) == ({("race", line) for line in racy}, 0)


# What block 0 does after it has stored a value, what block 1 does before it reads it, and whether that is a race.
PAIRINGS = [
    ("other.store(1, R); flag.store(1, X);", "flag.wait(0, A);", True),
    ("other.load(A); flag.store(1, X);", "flag.wait(0, A);", True),
    ("atomic_thread_fence(A); flag.store(1, X);", "flag.wait(0, A);", True),
    ("flag.store(1, R);", "flag.wait(0, X); other.load(A);", True),
    ("flag.store(1, R);", "flag.wait(0, X); other.store(1, R);", True),
    ("flag.store(1, R);", "flag.wait(0, X); atomic_thread_fence(R);", True),
    ("flag.store(2, R); flag.store(1, X);", "flag.wait(0, X); flag.load(A);", False),
    ("atomic_thread_fence(R); other++; flag.store(1, X);", "flag.wait(0, X); other++; atomic_thread_fence(A);", False),
]


def test_a_memory_order_serves_only_its_own_operation(run_c):
    lines = [HEADER, "constexpr auto R = memory_order_release, A = memory_order_acquire, X = memory_order_relaxed;"]
    lines += [
        f"__global__ void k{number}(int *v) {{ atomic_ref<int> flag(v[0]), other(v[1 + blockIdx.x]); "
        f"if (blockIdx.x) {{ {takes} v[4] = v[3]; }} else {{ v[3] = 7; {gives} }} }}"
        for number, (gives, takes, _) in enumerate(PAIRINGS)
    ]
    launches = "".join(f"cudaMemset(v, 0, 20), k{number}<<<2, 1>>>(v);" for number in range(len(PAIRINGS)))
    run = run_c(f"int *v; cudaMalloc(&v, 20); {launches} cudaFree(v);", "\n".join(lines))
    assert [bool(launch.faults) for launch in run.of(Launched)] == [races for *_, races in PAIRINGS]


def test_the_host_may_use_an_atomic_after_a_kernel_but_is_refused_beside_one(run_c):
    run = run_c(
        """atomic<int> *a; cudaMallocManaged(&a, 4); a->store(1);
        add<<<1, 2>>>(a), cudaDeviceSynchronize(), printf("%d\\n", a->load());
        add<<<1, 2>>>(a), a->wait(3);""",
        HEADER + "__global__ void add(atomic<int> *a) { ++*a; }",
    )
    assert ([(one.severity, one.where.line) for one in run.findings], run.stdout) == ([("unsupported", 7)], "3\n")


def test_an_atomic_that_is_too_large_is_no_error_of_the_students(run_c):
    run = run_c("atomic<float3> wide; wide.store({1, 2, 3});", HEADER)
    assert {one.severity for one in run.findings} == {"unsupported"}
