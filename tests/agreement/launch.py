"""Launches one generated kernel. As a program, it runs the one in the folder that it is given."""

import sys
from pathlib import Path

import numpy as np
import pycuda.autoinit  # noqa: F401
import pycuda.driver as cuda
from pycuda.compiler import SourceModule

# Without fused multiply-adds, IEEE 754 fixes the result of each operator.
BUILD = {"options": ["-fmad=false"], "no_extern_c": True}


def launch(module, block, out, words, floats, doubles):
    arguments = cuda.Out(out), cuda.In(words), cuda.In(floats), cuda.In(doubles), np.int32(2)
    module.get_function("k")(*arguments, block=tuple(block.tolist()), grid=(2, 1))
    return out


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    module = SourceModule((folder / "kernel.cu").read_text("utf-8"), **BUILD)
    with np.load(folder / "arguments.npz") as arguments:
        np.save(folder / "out.npy", launch(module, **arguments))
