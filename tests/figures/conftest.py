"""Small programs for the pictures, run once each."""

from functools import cache
from pathlib import Path

import pytest

from checker.figures.sheet import WIDTH, Sheet
from checker.worker.jobs import RunScript
from checker.worker.process import Worker

CORPUS = Path(__file__).parents[1] / "corpus" / "programs"
HEADER = """\
import numpy as np
import pycuda.autoinit
import pycuda.driver as cuda
from pycuda.compiler import SourceModule
from checker.pointers import free, malloc
"""


@pytest.fixture(scope="session")
def record(tmp_path_factory):
    """Runs a program of the corpus, by name, or the text of one."""
    worker, folder = Worker("emulator"), tmp_path_factory.mktemp("figures")

    @cache
    def run(program, **fields):
        path = CORPUS / f"{program}.py"
        if "\n" in program:
            path = folder / f"program_{run.cache_info().misses}.py"
            path.write_text(HEADER + program, encoding="utf-8")
        return worker.run(RunScript(str(path), needs_context=False, **fields))

    yield run
    worker.close()


@pytest.fixture(autouse=True)
def text_is_legible(monkeypatch):
    """Every picture that any test draws must keep its labels apart, on the page, and 9 pixels high in 450."""
    render = Sheet.image

    def checked(sheet):
        for at, (text, left, top, right, bottom) in enumerate(sheet.labels):
            assert 0 <= left < right <= WIDTH and 0 <= top < bottom <= sheet.y + 10, f"{text!r} is clipped"
            assert (bottom - top) * 450 / WIDTH > 9, f"{text!r} is too small"
            for other, x0, y0, x1, y1 in sheet.labels[:at]:
                overlaps = min(right, x1) - max(left, x0) > 0.5 and min(bottom, y1) - max(top, y0) > 0.5
                assert not overlaps, f"{text!r} overlaps {other!r}"
        return render(sheet)

    monkeypatch.setattr(Sheet, "image", checked)
