"""An unchanged program's time is nearly all imports, so this holds what its run may load."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from support import pitfalls

ROOT = Path(__file__).parents[1]
PROGRAM = """
#include <stdio.h>
__global__ void fill(int *v) { v[threadIdx.x] = 7; }
int main() {
    int host[32], *device;
    cudaMalloc(&device, sizeof host);
    fill<<<1, 32>>>(device);
    cudaMemcpy(host, device, sizeof host, cudaMemcpyDeviceToHost);
    printf("%d\\n", host[31]);
    cudaFree(device);
}
"""
LIBRARIES = {"checker", "llvmlite", "numpy", "platformdirs"}
# What only a compiler, a script, a finding or a picture needs. Import it inside the function that uses it.
NOT_NEEDED = (
    "llvmlite.binding numpy.lib shutil subprocess tomllib checker.emulator.compiler.ir checker.emulator.pycuda "
    "checker.course checker.figures checker.steps checker.judging checker.notebook checker.classroom"
).split()
# A module of ours takes about half a millisecond, of a run of 200.
MOST_OF_OURS = 140


@pytest.fixture(scope="module")
def loaded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("start")
    (folder / "small.cu").write_text(PROGRAM)
    pitfalls("run", "small.cu", cwd=folder)
    done = pitfalls("run", "small.cu", cwd=folder, env=os.environ | {"PYTHONVERBOSE": "1"})
    assert (done.returncode, done.stdout) == (0, "7\n")
    # The interpreter's own start ends with `site`, which loads whatever this environment asks for.
    names = re.findall(r"import '([\w.]+)' # <", done.stderr)
    return set(names[names.index("site") + 1 :])


def test_an_unchanged_program_loads_only_what_it_needs(loaded):
    packages = {name.partition(".")[0] for name in loaded if not name.startswith("_")}
    assert packages - sys.stdlib_module_names == LIBRARIES
    assert loaded.isdisjoint(NOT_NEEDED), loaded.intersection(NOT_NEEDED)
    assert sum(name.startswith("checker.") for name in loaded) <= MOST_OF_OURS


def test_its_frozen_classes_are_those_that_load_quickly(loaded):
    files = [ROOT / f"{name.replace('.', '/')}.py" for name in loaded if name.startswith("checker.")]
    texts = {file.name: file.read_text("utf-8") for file in files if file.exists()}
    assert "events.py" in texts
    assert [name for name, text in texts.items() if "\n@dataclass(frozen=True" in text] == []


def test_misuse_reads_the_same_whether_or_not_click_parsed_it(tmp_path):
    (tmp_path / "only.h").touch()
    plain, parsed = (pitfalls("run", "only.h", *more, cwd=tmp_path) for more in ([], ["--counters"]))
    assert (plain.returncode, plain.stderr) == (parsed.returncode, parsed.stderr)
    assert plain.returncode == 2 and "is a header" in plain.stderr


@pytest.mark.parametrize("first_use", ["numpy.unique", "from numpy.linalg import det", "from numpy import ma"])
def test_a_postponed_library_works_when_it_is_used(first_use):
    code = (
        "from checker import postponed; postponed.install()\n"
        "import numpy, subprocess, sys\n"
        "assert numpy.zeros(2).sum() == 0 and 'numpy.lib' not in sys.modules\n"
        f"{first_use}\n"
        "import numpy.typing\n"
        "assert numpy.unique([1, 1]).tolist() == [1] and not hasattr(numpy, 'nothing')\n"
        "from tomllib import loads\n"
        "assert loads('a = 1') == {'a': 1} and numpy.typing.ArrayLike and numpy.linalg.det(numpy.eye(2)) == 1\n"
        "assert subprocess.PIPE == sys.modules['subprocess'].PIPE and not hasattr(subprocess, 'nothing')\n"
    )
    assert subprocess.run([sys.executable, "-W", "error", "-c", code]).returncode == 0
