"""Times whole CUDA C programs beside nvcc and gcc: python benchmarks/programs.py

Needs Linux, with nvcc and g++ on the PATH. It uses a cache of its own. Name `builds`, `host` or `launches`
to time only those.
"""

import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

ROUNDS = 5
SMALL = """
#include <{header}>
__global__ void twice(float *v, int n) {{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) v[i] *= {salt};
}}
int main() {{
    float host[1000], *device;
    for (int i = 0; i < 1000; i++) host[i] = i + {salt};
    cudaMalloc(&device, sizeof host);
    cudaMemcpy(device, host, sizeof host, cudaMemcpyHostToDevice);
    twice<<<4, 256>>>(device, 1000);
    cudaMemcpy(host, device, sizeof host, cudaMemcpyDeviceToHost);
    {printing};
    cudaFree(device);
}}
"""
PRINTING = {"stdio.h": 'printf("%g\\n", host[999])', "iostream": "std::cout << host[999] << std::endl"}
FILES = 20
PART = """
__global__ void scale_{number}(float *v) {{ v[threadIdx.x] *= {salt}; }}
void part_{number}(float *v) {{ scale_{number}<<<1, 32>>>(v); }}
"""
CALLER = """
int main() {{
    float *device, host[32];
    cudaMalloc(&device, sizeof host);
    cudaMemset(device, 0, sizeof host);
    {calls}
    cudaMemcpy(host, device, sizeof host, cudaMemcpyDeviceToHost);
    cudaFree(device);
}}
"""
# Each prints the seconds that its work took.
TIMED = """
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
{above}
int main() {{
    clock_t start = clock();
    {work}
    printf("%f\\n", (double)(clock() - start) / CLOCKS_PER_SEC);
}}
"""
HOST_WORK = {
    "a matrix product": (
        "",
        """int n = 400;
        float *a = (float *)calloc(n * n, 4), *b = (float *)calloc(n * n, 4), *c = (float *)malloc(n * n * 4);
        for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) {
            float sum = 0;
            for (int k = 0; k < n; k++) sum += a[i * n + k] * b[k * n + j];
            c[i * n + j] = sum;
        }""",
    ),
    "adding arrays": (
        "static float a[1 << 20], b[1 << 20], c[1 << 20];",
        "for (int pass = 0; pass < 60; pass++) for (int i = 0; i < 1 << 20; i++) c[i] = a[i] + b[i];",
    ),
    "small calls": (
        "struct V { float x, y; }; void add(V *to, const V &v) { to->x += v.x, to->y += v.y; }\n"
        "float step(float t) { V sum = {0, 0}, v = {t, 1}; add(&sum, v); return sum.x; }",
        "float total = 0; for (int i = 0; i < 20000000; i++) total += step(i);",
    ),
    "overloaded operators": (
        "struct V { float x, y, z; V(float x, float y, float z) : x(x), y(y), z(z) {}\n"
        "V operator+(const V &v) const { return V(x + v.x, y + v.y, z + v.z); }\n"
        "float dot(const V &v) const { return x * v.x + y * v.y + z * v.z; } };\n"
        "float shade(float t) { V a(t, 1, 2), b(1, t, 3), c = a + b; return c.dot(a); }",
        "float total = 0; for (int i = 0; i < 10000000; i++) total += shade(i);",
    ),
    "a linked list": (
        "struct Node { Node *next; int value; };",
        """Node *head = 0; long total = 0;
        for (int i = 0; i < 100000; i++) { Node *n = (Node *)malloc(sizeof *n); *n = {head, i}; head = n; }
        for (int pass = 0; pass < 300; pass++) for (Node *n = head; n; n = n->next) total += n->value;""",
    ),
    "smoothing bytes": (
        "",
        """int n = 1 << 22;
        unsigned char *in = (unsigned char *)malloc(n), *out = (unsigned char *)malloc(n);
        for (int i = 0; i < n; i++) in[i] = i;
        for (int pass = 0; pass < 6; pass++) for (int i = 1; i < n; i++) out[i] = (in[i - 1] + in[i]) / 2;""",
    ),
    "copying structs": (
        "struct Body { float x, v; char kind; };\n"
        "void move(Body *bodies, int i) { Body body = bodies[i]; body.x += body.v; bodies[i] = body; }",
        """Body *bodies = new Body[1000];
        for (int i = 0; i < 1000; i++) bodies[i] = {0, 1, 'a'};
        for (int pass = 0; pass < 8000; pass++) for (int i = 0; i < 1000; i++) move(bodies, i);""",
    ),
    "swapping structs": (
        "struct Body { float x, v; char kind; };",
        """Body *bodies = (Body *)malloc(1000 * sizeof(Body));
        for (int i = 0; i < 1000; i++) bodies[i].x = bodies[i].v = bodies[i].kind = i;
        for (int pass = 0; pass < 8000; pass++) for (int i = 1; i < 1000; i++) {
            Body first = bodies[i - 1];
            bodies[i - 1] = bodies[i], bodies[i] = first;
        }""",
    ),
    "a product of std::vectors": (
        "#include <vector>",
        """int n = 400;
        std::vector<float> a(n * n), b(n * n), c(n * n);
        for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) {
            float sum = 0;
            for (int k = 0; k < n; k++) sum += a[i * n + k] * b[k * n + j];
            c[i * n + j] = sum;
        }""",
    ),
    "sorting a std::vector": (
        "#include <algorithm>\n#include <vector>",
        """std::vector<int> v(1000000);
        for (size_t i = 0; i < v.size(); i++) v[i] = rand();
        std::sort(v.begin(), v.end(), [](int a, int b) { return a > b; });""",
    ),
}
LAUNCHES = 4000
LAUNCH_LOOP = """
import sys, numpy as np, pycuda.autoinit, pycuda.driver as cuda
from pycuda.compiler import SourceModule
source = "__global__ void add(float *v, int n, int step) { if (threadIdx.x < n) v[threadIdx.x] += step; }"
add, v = SourceModule(source).get_function("add"), cuda.to_device(np.zeros(32, np.float32))
for turn in range(int(sys.argv[1])):
    add(v, np.int32(32), np.int32(turn if sys.argv[2] == "changing" else 1), block=(32, 1, 1))
cuda.from_device(v, 32, np.float32)
"""
PITFALLS = sys.executable, "-m", "checker"
RUN = *PITFALLS, "run", "--backend", "emulator"


class Timing(NamedTuple):
    wall: float
    cpu: float
    output: str


def timed(folder: Path, *command: str) -> Timing:
    # An installed package has its bytecode, which a checkout may not.
    settings = {"PYTHONDONTWRITEBYTECODE": "", "PITFALLS_CACHE": str(folder / "cache"), "PITFALLS_SHARED_CACHE": ""}
    start, used = time.perf_counter(), cpu_of_children()
    done = subprocess.run(command, cwd=folder, env=os.environ | settings, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{' '.join(command)} failed:\n{done.stderr}")
    return Timing(time.perf_counter() - start, cpu_of_children() - used, done.stdout)


def cpu_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def columns(pairs: list[tuple[float, float]]) -> str:
    ours, theirs = map(statistics.median, zip(*pairs, strict=True))
    return f"{ours:10.2f}{theirs:10.2f}{ours / theirs:10.2f}"


def report(label: str, pairs: list[tuple[Timing, Timing]]) -> None:
    wall, cpu = [(one.wall, other.wall) for one, other in pairs], [(one.cpu, other.cpu) for one, other in pairs]
    print(f"{label:32}{columns(wall)}{columns(cpu)}", flush=True)


def time_builds(folder: Path) -> None:
    """Ours builds, runs and diagnoses; nvcc only builds. Each edit changes both a kernel and the host's code."""

    def edited(header: str, salt: int) -> tuple[Timing, Timing]:
        (folder / "small.cu").write_text(SMALL.format(header=header, printing=PRINTING[header], salt=salt))
        return timed(folder, *RUN, "small.cu"), timed(folder, "nvcc", "small.cu")

    print(f"{'source to verdict, s':32}", *(f"{word:>9}" for word in "wall nvcc ratio CPU nvcc ratio".split()))
    report("iostream, empty cache", [edited("iostream", 1)])
    report("iostream, an edit", [edited("iostream", salt) for salt in range(2, 2 + ROUNDS)])
    edits = [edited("stdio.h", salt) for salt in range(1 + ROUNDS)][1:]
    report("stdio.h, an edit", edits)
    report("stdio.h, unchanged", [(timed(folder, *RUN, "small.cu"), theirs) for _, theirs in edits])
    timed(folder, *PITFALLS, "exec", "nvcc", "small.cu", "-o", "small")
    report("stdio.h, built by exec", [(timed(folder, "./small"), theirs) for _, theirs in edits])

    numbers = range(1, FILES)
    calls = " ".join(f"void part_{number}(float *); part_{number}(device);" for number in numbers)
    (folder / "0.cu").write_text(CALLER.format(calls=calls))
    for number in numbers:
        (folder / f"{number}.cu").write_text(PART.format(number=number, salt=1))
    sources, objects = ([f"{number}{suffix}" for number in range(FILES)] for suffix in (".cu", ".o"))
    whole = f"nvcc -c {' '.join(sources)} && nvcc {' '.join(objects)}"
    report(f"{FILES} files, all new", [(timed(folder, *RUN, *sources), timed(folder, "sh", "-c", whole))])
    edits, one = [], f"nvcc -c 1.cu && nvcc {' '.join(objects)}"
    for salt in range(2, 2 + ROUNDS):
        (folder / "1.cu").write_text(PART.format(number=1, salt=salt))
        edits.append((timed(folder, *RUN, *sources), timed(folder, "sh", "-c", one)))
    report(f"{FILES} files, an edit to one", edits)


def time_host_code(folder: Path) -> None:
    print(f"{'host code, CPU s':32}{'checked':>10}{'g++ -O0':>10}{'ratio':>10}")
    for label, (above, work) in HOST_WORK.items():
        (folder / "host.cpp").write_text(TIMED.format(above=above, work=work))
        timed(folder, "g++", "-O0", "host.cpp", "-o", "host")
        commands = (*RUN, "host.cpp"), ("./host",)
        runs = [[float(timed(folder, *command).output) for command in commands] for _ in range(3)]
        print(f"{label:32}{columns([(ours, theirs) for ours, theirs in runs])}", flush=True)


def time_launches(folder: Path) -> None:
    """Of the whole command, diagnosis included, less that of a single launch."""
    (folder / "loop.py").write_text(LAUNCH_LOOP)
    timed(folder, *RUN, "loop.py", "1", "same")
    print(f"{'a launch of one warp, ms':32}{'wall':>10}{'CPU':>10}")
    for arguments in ("same", "changing"):
        rounds = [[timed(folder, *RUN, "loop.py", str(n), arguments) for n in (1, 1 + LAUNCHES)] for _ in range(3)]
        wall = statistics.median(many.wall - one.wall for one, many in rounds)
        cpu = statistics.median(many.cpu - one.cpu for one, many in rounds)
        print(f"{arguments + ' arguments':32}{1000 * wall / LAUNCHES:10.2f}{1000 * cpu / LAUNCHES:10.2f}", flush=True)


def main() -> None:
    parts = {"builds": time_builds, "host": time_host_code, "launches": time_launches}
    with tempfile.TemporaryDirectory() as folder:
        for name in sys.argv[1:] or parts:
            parts[name](Path(folder))


if __name__ == "__main__":
    main()
