"""Small programs that the corpora lack: the mistakes of C host code, and near misses that must earn no finding."""

import picture_facts
import pytest

from checker import figures
from checker.worker.jobs import RunScript
from checker.worker.programs import RunProgram

C_PROGRAM = """#include <stdio.h>
#include <stdlib.h>
#include <string.h>
__global__ void twice(float *a) { a[threadIdx.x] *= 2; }
%s
int main(void) {
    float h[8] = {0}, *d;
    cudaMalloc(&d, sizeof h);
    cudaMemcpy(d, h, sizeof h, cudaMemcpyHostToDevice);
    %s
    cudaFree(d);
}
"""
BACK = "cudaMemcpy(h, d, sizeof h, cudaMemcpyDeviceToHost);"
# Each has what stands above `main`, what `main` does, and the causes of its findings.
CUT_INTO_ROWS = """int *cells, *rows[8], **table;
    cudaMalloc(&cells, %s), cudaMalloc(&table, sizeof rows);
    for (int y = 0; y < 8; y++) rows[y] = cells + y * 8;
    cudaMemcpy(table, rows, sizeof rows, cudaMemcpyHostToDevice);
    fill<<<1, dim3(8, 8)>>>(table, 8);
    cudaFree(table), cudaFree(cells);"""
FILL_ROWS = "__global__ void fill(int **table, int n) { table[threadIdx.y][threadIdx.x] = n; }"
IN_C = {
    "rows of a buffer counted in elements": (FILL_ROWS, CUT_INTO_ROWS % "8 * 8", ["overrun.units"]),
    "rows of a buffer with too few": (FILL_ROWS, CUT_INTO_ROWS % "5 * 8 * sizeof(int)", ["overrun.short-row"]),
    "freed heap": ("", "int *p = (int *)malloc(8); free(p); p[1] = 1;", ["host-after-free"]),
    "returned local": ("int *f() { int x[2] = {}, *p = x; return p; }", "h[0] = *f();", ["host-after-free"]),
    "stack array": ("", "for (int i = 0; i <= 8; i++) h[i] = i;", ["host-stray.variable"]),
    "long memcpy": ("", "float *p = (float *)malloc(8); memcpy(p, h, 8 * sizeof *p); free(p);", ["host-stray"]),
    "null": ("", "int *volatile p = 0; *p = 1;", ["host-bad-pointer"]),
    "delete for delete[]": ("", "int *p = new int[4], *q = p; delete q;", ["free-wrong-call"]),
    "pinned to cudaFree": ("", "float *p; cudaMallocHost(&p, 8); cudaFree(p);", ["free-wrong-call.shared-memory"]),
    "copy into the pointer": (
        "__global__ void k(float *v) { v[threadIdx.x] = 1; }",
        "float *p = h; k<<<1, 2>>>(d); cudaMemcpy(&p, d, 8, cudaMemcpyDeviceToHost);",
        ["element-type.into-pointer"],
    ),
    "freed in a loop": ("", "float *p; cudaMalloc(&p, 4); for (int i = 0; i < 2; i++) cudaFree(p);", ["double-free"]),
    "filled through a parameter": (
        "void up(float *p, float *h) { cudaMalloc(&p, 32); cudaMemcpy(p, h, 32, cudaMemcpyHostToDevice); }",
        "float *p = 0; up(p, h); twice<<<1, 8>>>(p);",
        ["bad-pointer.lost-address"],
    ),
    "free twice": ("", "void *p = malloc(8); free(p); free(p);", ["double-free"]),
    "address of the pointer": (
        "",
        "cudaMemcpy(&d, h, 8, cudaMemcpyHostToDevice);",
        ["copy-direction.address-of-pointer"],
    ),
    "short pinned array": (
        "",
        "float *p; cudaMallocHost(&p, 8); cudaMemcpy(p, d, 32, cudaMemcpyDeviceToHost); cudaFreeHost(p);",
        ["copy-host-overrun.length"],
    ),
    "rows in a list": (
        "",
        "float *r[2] = {(float *)malloc(16), (float *)malloc(16)}; cudaMemcpy(r[0], d, 32, cudaMemcpyDeviceToHost);",
        ["copy-host-overrun.separate-rows"],
    ),
    "unset pointer": ("", "float *p, **q = &p; cudaMemcpy(*q, h, 8, cudaMemcpyHostToDevice);", ["copy-bad-address"]),
    "reference": ("__global__ void k(int &n) { n++; }", "int n = 0; k<<<1, 1>>>(n);", ["bad-pointer.reference"]),
    "memset of 1": ("", f"cudaMemset(d, 1, sizeof h); {BACK}", ["memset-as-floats"]),
    "destroyed stream": (
        "",
        "cudaStream_t s; cudaStreamCreate(&s); cudaStreamDestroy(s); cudaStreamSynchronize(s);",
        ["handle-destroyed"],
    ),
    "ignored error": ("", "cudaSetDevice(3);", ["ignored-error"]),
    "managed leak": ("", "float *m; cudaMallocManaged(&m, 8);", ["leak"]),
    "managed, no wait": (
        "",
        "float *m; cudaMallocManaged(&m, 32); memset(m, 0, 32); twice<<<1, 8>>>(m); h[0] = m[3]; cudaFree(m);",
        ["unordered.host"],
    ),
    "managed, never set": (
        "",
        "float *m; cudaMallocManaged(&m, 32); twice<<<1, 8>>>(m); cudaDeviceSynchronize(); cudaFree(m);",
        ["unset.no-start-value"],
    ),
    "handled errors and idioms": (
        "",
        'float *p; if (cudaMalloc(&p, (size_t)1 << 50)) puts("no");'
        'cudaSetDevice(3); if (cudaGetLastError()) puts("no");'
        f"cudaMemset(d, 0xFF, sizeof h); twice<<<1, 8>>>(d); {BACK}"
        "float *m; cudaMallocManaged(&m, 32); memset(m, 0, 32); twice<<<1, 8>>>(m);"
        "cudaDeviceSynchronize(); h[0] = m[3]; cudaFree(m);",
        [],
    ),
}


def in_pycuda(body, arguments, block, after="", setup=""):
    return f'''import numpy as np, pycuda.autoinit, pycuda.driver as cuda
from pycuda import gpuarray
from pycuda.compiler import SourceModule
k = SourceModule("""__global__ void k(const float *a, float *out, int w, int h) {{
    __shared__ float s[64]; int x = threadIdx.x, y = threadIdx.y;
    {body} }}""").get_function("k")
a, out = np.ones((8, 10), np.float32), np.empty((8, 10), np.float32)
{setup}
k({arguments}, np.int32(10), np.int32(8), block={block})
{after}
'''


WRAPPED, PLANE = "cuda.In(a), cuda.Out(out)", (10, 8, 1)
INSIDE = "if (x > 0 && x < w - 1 && y > %d && y < h - 1) out[y * w + x] = a[y * w + x - 1];"
LAST_WARP = "s[x] = a[x]; __syncthreads(); if (x < %d) { s[x] += s[x + 1]; } __syncthreads(); out[x] = s[x];"
VIEW = {"arguments": "a[:, :10], out", "block": PLANE, "after": "out.get()"}
VIEW["setup"] = "a, out = gpuarray.zeros((8, 16), np.float32), gpuarray.to_gpu(out)"
COLUMNS = {
    "arguments": "a, cuda.Out(out.ravel())",
    "block": PLANE,
    "setup": "a = gpuarray.to_gpu(np.asfortranarray(a))",
}
SIXTY_FOUR = {"arguments": WRAPPED, "block": (64, 1, 1), "setup": "out = np.empty(64, np.float32)"}
IN_PYCUDA = {
    "an even border": (in_pycuda(INSIDE % 0, WRAPPED, PLANE), []),
    "more than a border": (in_pycuda(INSIDE % 1, WRAPPED, PLANE), ["unset-result.partly-written"]),
    "Fortran order throughout": (
        in_pycuda(
            "out[x * h + y] = a[x * h + y] + y;", WRAPPED, PLANE, setup="a, out = map(np.asfortranarray, (a, out))"
        ),
        [],
    ),
    "Fortran order in, rows out": (
        in_pycuda("out[y * w + x] = a[y * w + x];", WRAPPED, PLANE, setup="a = np.asfortranarray(a)"),
        ["column-order"],
    ),
    "Fortran order in and out, indexed as rows": (
        in_pycuda(
            "out[y * w + x] = a[y * w + x] + y;", WRAPPED, PLANE, setup="a, out = map(np.asfortranarray, (a, out))"
        ),
        ["column-order", "column-order"],
    ),
    "Fortran order in, indexed so": (
        in_pycuda("out[y * w + x] = a[x * h + y];", WRAPPED, PLANE, setup="a = np.asfortranarray(a)"),
        [],
    ),
    "a lone GPUArray in columns, as rows": (
        in_pycuda("const float *row = a + y * w; out[y * w + x] = row[x];", **COLUMNS),
        ["mixed-order.index"],
    ),
    "a lone GPUArray in columns, as columns": (in_pycuda("out[y * w + x] = a[x * h + y];", **COLUMNS), []),
    "a view as one block": (in_pycuda("out[y * w + x] = a[y * w + x];", **VIEW), ["view-as-dense"]),
    "a GPUArray of wider elements": (
        in_pycuda("out[y * w + x] = a[y * w + x];", "a, cuda.Out(out)", PLANE, setup="a = gpuarray.zeros(80, float)"),
        ["element-type.scalar"],
    ),
    "a view by its stride": (in_pycuda("out[y * w + x] = a[y * 16 + x];", **VIEW), []),
    "a race in one warp": (in_pycuda(LAST_WARP % 16, **SIXTY_FOUR), ["race.one-warp"]),
    "a race across two": (in_pycuda(LAST_WARP % 63, **SIXTY_FOUR), ["race"]),
}


def check(run, causes):
    assert [finding.cause for finding in run.findings] == causes, run.ending
    for finding in run.findings:
        assert "None" not in finding.explanation + finding.advice
        assert bool(picture_facts.check_finding(finding)) == bool(figures.illustrate(run))


@pytest.mark.parametrize(("above", "body", "causes"), IN_C.values(), ids=IN_C)
def test_in_c(worker, tmp_path, above, body, causes):
    path = tmp_path / "program.cu"
    path.write_text(C_PROGRAM % (above, body), encoding="utf-8")
    check(worker.run(RunProgram((path,))), causes)


SYMBOLS = "__constant__ float table[8]; __device__ float total; __managed__ float both[8];"
# Each has what the picture shows on the host's side, and on the device's.
WRONG_SIDE = {
    "cudaMemcpy(h, d, 8, cudaMemcpyHostToDevice)": [("`h`", "`d`")],
    "cudaMemcpy(&d, h, 8, cudaMemcpyHostToDevice)": [("`&d`", "no destination here")],
    "cudaMemcpy(table, h, 8, cudaMemcpyHostToDevice)": [("a stand-in for `table`", "no destination here")],
    "cudaMemcpy(d, h, 8, cudaMemcpyDeviceToDevice)": [("`h`", "no source here")],
    "cudaMemcpy(both, h, 8, cudaMemcpyDeviceToDevice)": [("`h`", "no source here")],
    "cudaMemcpy(both, h, 8, cudaMemcpyDeviceToHost)": [("`h`", "no source here")],
    "cudaMemcpy(h, h, 8, cudaMemcpyDeviceToDevice)": [("`h`", "no destination here"), ("`h`", "no source here")],
    'cudaMemcpyToSymbol("table", h, 8)': [('`"table"`', "the device's variables")],
    "cudaMemcpyToSymbol(&total, h, 4)": [("the address of `total`", "the device's variables")],
    "cudaMemcpyToSymbol(table[2], h, 4)": [("an address in `table`", "the device's variables")],
    "cudaMemcpyFromSymbol(h, d, 8)": [("`d`", "the device's variables")],
}


@pytest.mark.parametrize(("call", "shown"), WRONG_SIDE.items(), ids=WRONG_SIDE)
def test_the_picture_of_a_refused_copy_puts_each_pointer_on_its_own_side(worker, tmp_path, call, shown):
    path = tmp_path / "program.cu"
    path.write_text(C_PROGRAM % (SYMBOLS, f"{call};"), encoding="utf-8")
    run = worker.run(RunProgram((path,)))
    (finding,) = run.findings
    ((_, bands),) = figures.scenes(finding)
    assert [(band.links[0].heading, band.lines[0]) for band in bands] == shown
    assert picture_facts.check_finding(finding) and figures.illustrate(run)
    assert "`both`, is in host memory" not in finding.detail


@pytest.mark.parametrize(("program", "causes"), IN_PYCUDA.values(), ids=IN_PYCUDA)
def test_in_pycuda(worker, tmp_path, program, causes):
    path = tmp_path / "program.py"
    path.write_text(program, encoding="utf-8")
    run = worker.run(RunScript(str(path), needs_context=False))
    assert run.has_returned
    check(run, causes)
