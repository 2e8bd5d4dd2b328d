"""The emulator assumes no address that it has not reserved."""

import json
import subprocess
import sys

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="lays out memory as Linux does")

PROGRAM = """#include <stdlib.h>
#include <string.h>
__global__ void fill(int *a) { a[threadIdx.x] = 1; }
int main() {
    free(strdup("from the C library"));
    int *managed, *host = (int *)malloc(4 * sizeof(int));
    cudaMallocManaged(&managed, 4 * sizeof(int));
    fill<<<1, 4>>>(managed);
    cudaDeviceSynchronize();
    host[4] = managed[3];
    free(host);
    cudaFree(managed);
}
"""

SQUATTER = """
import ctypes
from checker.emulator import pages
from checker.emulator.memory import Memory
from checker.emulator.runtime.abi import FIRST_ADDRESS, WINDOW_BYTES

taken = FIRST_ADDRESS + 2 * WINDOW_BYTES + 4096
assert pages.reserve_at(taken, 4096)
theirs = pages.map_at(taken, 4096, WINDOW_BYTES)
theirs[:] = 7
memory = Memory()
buffers = [memory.allocate(size, "managed", None, None, is_mapped=True).buffer for size in (8, WINDOW_BYTES, 8)]
for buffer in buffers:
    ctypes.memset(buffer.address + buffer.size - 8, 1, 8)
    assert memory.describe(buffer.address).buffer == buffer
    assert not pages.reserve_at(buffer.address - 4096, 4096)
assert memory.describe(taken).kind == "host" and (theirs == 7).all()
"""


def run_under(limit, folder, name):
    command = ["sh", "-c", f'ulimit {limit} || exit 99; exec "$@"', "sh", sys.executable, "-m", "checker", "run"]
    done = subprocess.run([*command, "--json", "out.json", name], cwd=folder, capture_output=True, encoding="utf-8")
    if done.returncode == 99:
        pytest.skip("the hard limit is lower")
    return done


def test_an_unlimited_stack_puts_the_c_library_among_the_windows(tmp_path):
    (tmp_path / "main.cu").write_text(PROGRAM)
    run_under("-s unlimited", tmp_path, "main.cu")
    report = json.loads((tmp_path / "out.json").read_text("utf-8"))
    assert (report["exit"], [(found["kind"], found["line"]) for found in report["findings"]]) == (
        0,
        [("out-of-bounds", 10)],
    )


def test_a_window_that_holds_something_else_is_passed_over():
    subprocess.run([sys.executable, "-c", SQUATTER], check=True)


@pytest.mark.parametrize(("name", "kilobytes"), [("main.cu", 16_000_000), ("main.py", 3_000_000)])
def test_a_limit_on_addresses_is_named(tmp_path, name, kilobytes):
    (tmp_path / "main.cu").write_text(PROGRAM)
    (tmp_path / "main.py").write_text("import pycuda.autoinit, pycuda.driver\npycuda.driver.mem_alloc(8)")
    done = run_under(f"-v {kilobytes}", tmp_path, name)
    assert done.returncode and f"cannot run under `ulimit -v {kilobytes}`" in done.stderr
