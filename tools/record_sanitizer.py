"""Runs the program that lesson 07 prints under compute-sanitizer, and saves the report for the lesson to show.

    python tools/record_sanitizer.py

It needs an NVIDIA GPU, real PyCUDA and the CUDA toolkit. The program is read from the lesson's text, so the two
cannot drift apart unnoticed; record again whenever it changes.
"""

import argparse
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).parents[1]
LESSON = ROOT / "notebooks" / "source" / "07_late_errors.md"
RECORDING = ROOT / "assets" / "recordings" / "sanitizer_bill.txt"
_IMPORTS = """\
import numpy as np
import pycuda.autoinit
import pycuda.driver as cuda
from pycuda.compiler import SourceModule
"""
# The host's backtrace is a page of the Python interpreter's own frames.
_SANITIZER = ["compute-sanitizer", "--show-backtrace", "device", "--print-limit", "2"]


def output_of(*command: str) -> str:
    return subprocess.run(command, capture_output=True, encoding="utf-8", timeout=120).stdout


def lesson_program() -> str:
    shown = re.findall(r"^```py\n(.*?)^```", LESSON.read_text(encoding="utf-8"), re.MULTILINE | re.DOTALL)
    (program,) = (text for text in shown if "-lineinfo" in text)
    return f"{_IMPORTS}\n{program}"


def label() -> str:
    gpus = output_of("nvidia-smi", "--query-gpu=name,driver_version", "--format=csv,noheader")
    gpu, driver = gpus.splitlines()[0].split(", ")
    (release,) = re.findall(r"release ([\d.]+)", output_of("nvcc", "--version"))
    return f"Recorded with `{' '.join(_SANITIZER)}` on an {gpu} (driver {driver}, CUDA {release}). It was not run here."


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.parse_args()
    if missing := [tool for tool in (_SANITIZER[0], "nvcc", "nvidia-smi") if not shutil.which(tool)]:
        parser.error(f"recording needs a GPU and the CUDA toolkit; not found: {', '.join(missing)}")

    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder, "program.py")
        program.write_text(lesson_program(), encoding="utf-8")
        if subprocess.run([sys.executable, program], timeout=120).returncode:
            sys.exit("The lesson says that the program runs without complaint by itself, but here it failed.")
        report = output_of(*_SANITIZER, sys.executable, str(program))
    if not re.search(r"kernel\.cu:\d+", report):
        sys.exit(f"The sanitizer named no line of the kernel. It said:\n{report}")
    report = re.sub(r"\S*[/\\](?=kernel\.cu)", "", report)
    RECORDING.write_text("".join(f"{line.rstrip()}\n" for line in [label(), *report.splitlines()]), encoding="utf-8")
    print(f"Recorded {RECORDING}.")


if __name__ == "__main__":
    main()
