"""Times whole CUDA C programs beside nvcc and gcc: python benchmarks/programs.py

Needs Linux, with nvcc and g++ on the PATH. The one-time builds are done first, and are not counted.
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROUNDS = 5
SMALL = """
#include <{header}>
__global__ void twice(float *v, int n) {{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) v[i] *= 2;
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
RUN = sys.executable, "-m", "checker", "run", "--backend", "emulator"


def timed(folder: Path, *command: str) -> tuple[float, str]:
    # An installed package has its bytecode, which a checkout may not.
    environment, start = os.environ | {"PYTHONDONTWRITEBYTECODE": ""}, time.perf_counter()
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{' '.join(command)} failed:\n{done.stderr}")
    return time.perf_counter() - start, done.stdout


def report(label: str, pairs: list[tuple[float, float]]) -> None:
    ours, theirs = map(statistics.median, zip(*pairs, strict=True))
    print(f"{label:28}{ours:10.2f}{theirs:10.2f}{ours / theirs:10.2f}", flush=True)


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        print(f"{'source to verdict, s':28}{'ours':>10}{'nvcc':>10}{'ratio':>10}")
        for header, printing in PRINTING.items():
            pairs = []
            for _ in range(1 + ROUNDS):
                salt = time.time_ns() % 10**9  # so that no cache has it
                (folder / "small.cu").write_text(SMALL.format(header=header, printing=printing, salt=salt))
                pairs.append((timed(folder, *RUN, "small.cu")[0], timed(folder, "nvcc", "small.cu")[0]))
            report(header, pairs[1:])
        print(f"{'host code, CPU s':28}{'checked':>10}{'g++ -O0':>10}{'ratio':>10}")
        for label, (above, work) in HOST_WORK.items():
            (folder / "host.cpp").write_text(TIMED.format(above=above, work=work))
            timed(folder, "g++", "-O0", "host.cpp", "-o", "host")
            commands = (*RUN, "host.cpp"), ("./host",)
            runs = [[float(timed(folder, *command)[1]) for command in commands] for _ in range(3)]
            report(label, [(ours, theirs) for ours, theirs in runs])


if __name__ == "__main__":
    main()
