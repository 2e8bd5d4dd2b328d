"""Programs to step through, and their pages."""

import base64
import json
import re
import zlib

from support import IMPORTS

from checker.emulator.recording.records import Request
from checker.portable import pack
from checker.source import cuda_cells
from checker.source.texts import Cell
from checker.steps.recording import Recording
from checker.steps.story import Story
from checker.worker.jobs import RunCell
from checker.worker.programs import RunProgram, Typed

REVERSE = '''
reverse = SourceModule("""
__global__ void reverse(int *out, const int *in, int n) {
    __shared__ int tile[8];
    int t = threadIdx.x, i = blockIdx.x * 8 + t;
    tile[t] = in[i] * 2;  // </script><img src=x onerror="document.title='markup'"> & `
    __syncthreads();
    if (i >= n) return;
    out[i] = tile[7 - t];
}""").get_function("reverse")
values, result = np.arange(100, 116, dtype=np.int32), np.zeros(14, np.int32)
reverse(cuda.Out(result), cuda.In(values), np.int32(15), block=(8, 1, 1), grid=(2, 1))
'''
RACE = """%%cuda
__global__ void count(int *total) {
    *total += threadIdx.x + 1;
}
int main() {
    int *total, sum = 40;
    cudaMalloc(&total, 4);
    cudaMemcpy(total, &sum, 4, cudaMemcpyHostToDevice);
    count<<<1, 4>>>(total);
    cudaMemcpy(&sum, total, 4, cudaMemcpyDeviceToHost);
    cudaFree(total);
}"""
WALK_IN_C = """%%cuda
void fill(float *row, int columns) { cudaMemset(row, 0, columns * sizeof(float)); }
int main() {
    float *p;
    int columns = 4;
    cudaMalloc(&p, 3 * columns * sizeof(float));
    for (int row = 0; row < 2; row++) {
        fill(p, columns);
        p += columns;
    }
    cudaFree(p);
}"""
WALK = """
from checker.pointers import free, malloc
columns = 4
p = malloc(3 * columns * 4, np.float32)
for row in range(2):
    cuda.memcpy_htod(p, np.zeros(columns, np.float32))
    p += columns
free(p)
"""
LARGE = '''
scale = SourceModule("""
__global__ void scale(float *data, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i <= n) data[i] *= 2;
}""").get_function("scale")
data = np.arange(100_000, dtype=np.float32)
scale(cuda.InOut(data), np.int32(data.size), block=(256, 1, 1), grid=(400, 1))
'''


def story_of(worker, text, **asked):
    request = Request(**asked)
    if cuda_cells.is_cuda(text):
        source = cuda_cells.read(Cell("<program>", "cell", text))
        job = RunProgram((Typed.of(source),), steps=request)
    else:
        imports = "; ".join(IMPORTS.strip().split("\n"))
        job = RunCell(Cell("<script>", "cell", imports + text), pack({}), steps=request)
    return Story(Recording(worker.run(job)), request)


def data_in(markup):
    return json.loads(zlib.decompress(base64.b64decode(re.search(r'data-steps="([^"]*)"', markup)[1])))


def shown_and_read(data):
    """For each read by a thread: what the cell showed before, unless that was `?`, and what the thread got."""
    tables = {}
    for step in data["steps"]:
        written = set()
        for how, buffer, cell, text, *stray in step.get("uses", ()) if "thread" in step else ():
            cells = tables.get(f"m{buffer}", {})
            shown = cells.get(str(cell), cells.get("otherwise", "?"))
            if how != "read":
                written.add((buffer, cell))
            elif not stray and "?" not in (shown, text) and (buffer, cell) not in written:
                yield shown, text
        tables |= {name: {"otherwise": otherwise} for name, otherwise in step.get("refills", {}).items()}
        for name, changes in step.get("changes", {}).items():
            tables.setdefault(name, {}).update(changes)
