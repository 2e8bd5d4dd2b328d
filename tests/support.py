"""Shared by tests that use the product as a student does."""

import os
import shutil
import subprocess
import sys
import textwrap
from pathlib import Path

import nbclient
import nbformat

from checker.course.building import SETUP

ROOT = Path(__file__).parents[1]
EXHAUSTIVE = bool(os.environ.get("EXHAUSTIVE"))
IMPORTS = """
import os, sys
import numpy as np
import pycuda.autoinit
import pycuda.driver as cuda
from pycuda.compiler import SourceModule
"""


def sample(cases, one_in):
    """Of many slow cases of one kind, only some run unless EXHAUSTIVE is set."""
    return list(cases)[:: 1 if EXHAUSTIVE else one_in]


def pitfalls(*arguments, **options):
    command = [sys.executable, "-m", "checker", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, encoding="utf-8", **options)


def copy_lesson(name, folder):
    """Puts the sources of a lesson in examples/ there."""
    (folder / "source").mkdir(parents=True)
    for file in (ROOT / "examples" / "lessons" / "source").glob(f"{name}.*"):
        shutil.copy(file, folder / "source")


def write_c_lesson(folder):
    """Builds the example 31_in_c there, for PITFALLS_LESSONS. It has 31_doubled and 31_square."""
    copy_lesson("31_in_c", folder)
    assert pitfalls("build", folder).returncode == 0
    return folder


def build_wheel(folder):
    """From the sdist."""
    command = [sys.executable, "-m", "build", "--no-isolation", "-o", folder, ROOT]
    subprocess.run(command, check=True, capture_output=True)
    return next(folder.glob("*.whl"))


def execute(notebook, folder):
    resources = {"metadata": {"path": str(folder)}}
    return nbclient.NotebookClient(notebook, allow_errors=True, timeout=120, resources=resources).execute()


def run_cells(folder, *texts):
    """Runs the cells in a real kernel, after the set-up and imports, and returns them with their outputs."""
    cells = [nbformat.v4.new_code_cell(textwrap.dedent(text).strip()) for text in (SETUP, IMPORTS, *texts)]
    return execute(nbformat.v4.new_notebook(cells=cells), folder).cells[2:]


def shown(cell, mime="text/plain"):
    return "\n".join(output.get("text") or output.get("data", {}).get(mime, "") for output in cell.outputs)


def errors(cell):
    return [output for output in cell.outputs if output.output_type == "error"]
