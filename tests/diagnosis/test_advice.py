"""A classic mistake gets its advice, and another mistake that leaves much the same evidence does not."""

from dataclasses import replace

import pytest

from checker.worker.programs import RunProgram

ABOVE = """#define KERNEL(name) __global__ void name(float *a, int n, int m)
#define I int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
#define TILE I extern __shared__ float s[];
#define FIXED I __shared__ float s[64];
#define UP cudaMemcpyHostToDevice
#define DOWN cudaMemcpyDeviceToHost
#define STREAMS float *d = unset(8); cudaStream_t p, q; cudaEvent_t e; \\
    cudaStreamCreate(&p), cudaStreamCreate(&q), cudaEventCreate(&e);
float h[1024];
float *unset(int n) { float *p; cudaMalloc(&p, n * sizeof *p); return p; }
float *zeros(int n) { float *p = unset(n); cudaMemset(p, 0, n * sizeof *p); return p; }
"""
# Each has a kernel's body, what the host does with it as `k`, and words of the advice or "" for none. They are one
# program, so none may stop its kernel.
CASES = {
    "no guard": ("I a[i] = 1;", "k<<<1, 32>>>(zeros(20), 20, 0);", "run too"),
    "allocated by the other size": ("I a[i] = 1;", "k<<<1, 32>>>(zeros(20), 20, 32);", ""),
    "no guard in a plane": (
        "a[threadIdx.y * n + threadIdx.x] = 1;",
        "k<<<1, dim3(4, 8)>>>(zeros(20), 4, 5);",
        "run too",
    ),
    "shared size in elements": ("TILE s[t] = 1;", "k<<<1, 16, 16>>>(0, 0, 0);", "counts bytes"),
    "global index into a tile": ("TILE s[i] = 1;", "k<<<4, 4, 16>>>(0, 16, 0);", ""),
    "copy in elements": (
        "I n = a[i];",
        "float *d = unset(32); cudaMemcpy(d, h, 32, UP); k<<<1, 32>>>(d, 0, 0);",
        "one byte for each element",
    ),
    "four chunks to one place": (
        "I n = a[i];",
        "float *d = unset(32); for (int c = 0; c < 4; c++) cudaMemcpy(d, h + 8 * c, 32, UP); k<<<1, 32>>>(d, 0, 0);",
        "",
    ),
    "all of a short array": (
        "I n = a[i];",
        "float *d = unset(32), few[8] = {}; cudaMemcpy(d, few, sizeof few, UP); k<<<1, 32>>>(d, 0, 0);",
        "",
    ),
    "pitched width in elements": (
        "a[threadIdx.y * 128 + threadIdx.x] = 1;",
        "float *d; size_t p; cudaMallocPitch(&d, &p, 16, 3); k<<<1, dim3(16, 3)>>>(d, 16, 3);",
        "the same number",
    ),
    "a height that equals the width's bytes": (
        "a[threadIdx.y * 128 + threadIdx.x] = 1;",
        "float *d; size_t p; cudaMallocPitch(&d, &p, 16, 16); k<<<1, dim3(8, 16)>>>(d, 4, 16);",
        "",
    ),
    "no barrier": ("FIXED s[t] = 1;\nn = s[63 - t];", "k<<<1, 64>>>(0, 0, 0);", "__syncthreads()"),
    "two rows store to one": ("FIXED s[t] = threadIdx.y;\nn = s[31 - t];", "k<<<1, dim3(32, 2)>>>(0, 0, 0);", ""),
    "all lanes store after a shuffle": (
        "FIXED for (int r = 0; r < 2; r++) s[t / 32] = __shfl_xor_sync(~0u, t, 1);",
        "k<<<1, 32>>>(0, 0, 0);",
        "",
    ),
    "the device's pitch for the host": (
        "",
        "float *d; size_t p; cudaMallocPitch(&d, &p, 64, 64); cudaMemcpy2D(d, p, h, p, 64, 64, UP);",
        "the same pitch",
    ),
    "too few rows on the host": ("", "cudaMemcpy2D(unset(2048), 64, h, 64, 64, 128, UP);", ""),
    "address of the pointer": ("", "float *d = unset(8); cudaMemcpy(&d, h, 32, UP);", "one `&` less"),
    "deep copy in the wrong direction": (
        "",
        "float *d = unset(8); cudaMemcpy(unset(2), &d, sizeof d, cudaMemcpyDeviceToDevice);",
        "",
    ),
    "symbol with no qualifier": ("", "cudaMemcpyToSymbol(h, h, 4);", ""),
    "allocated in elements": (
        "I a[i] = 1;",
        "float *d = unset(8); k<<<1, 32>>>(d, 32, 0); cudaMemcpy(h, d, 128, DOWN);",
        "that many bytes",
    ),
    "bytes read as floats": (
        "I n = a[i];",
        "float *d = unset(8); cudaMemcpy(d, (char *)h, 32, UP); k<<<1, 32>>>(d, 32, 0);",
        "",
    ),
    "pointers swapped in the copy back": (
        "I a[i] = 1;",
        "float *d = unset(8); k<<<1, 8>>>(d, 8, 0); cudaMemcpy(d, h, 32, DOWN);",
        "swap the two",
    ),
    "an upload's direction": ("", "cudaMemcpy(unset(8), h, 32, DOWN);", "must be `cudaMemcpyHostToDevice`"),
    "no barrier on the way round": (
        "FIXED for (int r = 0; r < 2; r++) { s[t] = r;\n__syncthreads();\nn = s[63 - t]; }",
        "k<<<1, 64>>>(0, 0, 0);",
        "the end of its body",
    ),
    "a count that the data picks": ("I a[32 + (int)a[i]] += 1;", "k<<<1, 32>>>(zeros(33), 0, 0);", "atomicAdd"),
    "an event recorded too soon": (
        "I a[i] = n;",
        "STREAMS cudaEventRecord(e, p); k<<<1, 8, 0, p>>>(d, 1, 0);"
        "cudaStreamWaitEvent(q, e, 0); cudaMemsetAsync(d, 0, 32, q);",
        "before the wait",
    ),
    "one scratch array for two streams": (
        "I n = a[i];",
        "STREAMS cudaMemset(d, 0, 32); k<<<1, 8, 0, p>>>(d, 1, 0); cudaMemsetAsync(d, 0, 32, q);",
        "",
    ),
    "chunks with one offset": ("I a[i] = n;", "STREAMS k<<<1, 8, 0, p>>>(d, 1, 0); k<<<1, 8, 0, q>>>(d, 2, 0);", ""),
}


@pytest.fixture(scope="module")
def first_findings(worker, tmp_path_factory):
    source, cases_by_line = ABOVE, {}
    for number, (case, (body, host, _)) in enumerate(CASES.items()):
        start = source.count("\n") + 1
        source += f"KERNEL(k{number}) {{ {body} }}\n"
        source += f"void case{number}() {{ {host.replace('k<<<', f'k{number}<<<')} }}\n"
        cases_by_line |= dict.fromkeys(range(start, source.count("\n") + 1), case)
    source += f"int main() {{ {' '.join(f'case{number}();' for number in range(len(CASES)))} }}\n"
    path = tmp_path_factory.mktemp("advice") / "program.cu"
    path.write_text(source, "utf-8")
    found = [one for finding in worker.run(RunProgram((path,))).findings for one in finding.ungrouped]
    found.sort(key=lambda one: one.family == "copy-overrun")  # The copy back of a short allocation comes second.
    return {cases_by_line.get(one.where.line): one for one in reversed(found) if one.severity == "error"}


@pytest.mark.parametrize("case", CASES)
def test_only_the_classic_mistake_gets_the_advice(first_findings, case):
    remedy, words = replace(first_findings[case], may_follow=False).remedy, CASES[case][2]
    assert words in remedy if words else not remedy
