import itertools

import pytest

from checker.worker.jobs import RunScript

IMPORTS = "import numpy as np, pycuda.autoinit, pycuda.driver as cuda; from pycuda.compiler import SourceModule; "
_numbers = itertools.count()


@pytest.fixture
def write_program(tmp_path):
    """The imports share line 1 with nothing else, so a text that starts with a newline keeps its line numbers."""

    def write(text):
        path = tmp_path / f"program_{next(_numbers)}.py"
        path.write_text(IMPORTS + text, encoding="utf-8")
        return path

    return write


@pytest.fixture
def run_program(worker, write_program):
    return lambda text, detailed=False, **fields: worker.run(
        RunScript(str(write_program(text)), detailed=detailed, **fields)
    )


@pytest.fixture
def run_kernel(run_program):
    """Runs `body` on `a`, which starts as zeros, with `n` as 1. `above` is line 1, and `body` starts on line 3."""

    def run(body, above="", block=64, grid=1, size=4096, detailed=False, options=(), **fields):
        text = f'''module = SourceModule(r"""{above}
            __global__ void k(int *a, int n) {{ int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
            {body}
            }}""", options={list(options)})
a = np.zeros({size}, np.int32)
module.get_function("k")(cuda.InOut(a), np.int32(1), block=({block}, 1, 1), grid=({grid}, 1))
print(a[:4].tolist())
'''
        return run_program(text, detailed, **fields)

    return run


@pytest.fixture
def found():
    return lambda run: [(finding.kind, finding.where.line) for finding in run.findings]
