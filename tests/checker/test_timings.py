"""`timings()` without a GPU, in a real kernel."""

import re
from types import SimpleNamespace

import pytest
from support import errors, run_cells, shown

from checker.course import recordings
from checker.errors import UsageError


def test_without_a_gpu_the_timings_are_the_recording_and_say_so(tmp_path, monkeypatch):
    monkeypatch.setenv("PITFALLS_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("PITFALLS_BACKEND", "emulator")
    (cell,) = run_cells(tmp_path, "from checker import timings\ntimings()")
    _, table = recordings.read("layout_timings")
    rows = [line for line in table.splitlines() if " ms " in line]
    assert len(rows) == 8 and not errors(cell)
    for mime in ("text/plain", "text/html"):
        text = " ".join(shown(cell, mime).split())
        assert all(" ".join(row.split()) in text for row in rows)
        assert "Recorded on an NVIDIA" in text and "It was not run here." in text
        assert "your GPU" not in text and "Measured just now" not in text


def test_the_script_beside_the_recording_loads_and_asks_for_a_gpu(monkeypatch):
    monkeypatch.setattr("checker.backend.activate", lambda: SimpleNamespace(gpu=None, reason="none was found"))
    with pytest.raises(UsageError, match="Timings need a real GPU"):
        recordings.measure("layout_timings")


def test_on_the_recorded_gpu_each_step_of_a_speed_lesson_was_a_gain():
    def times(name):
        return [
            list(map(float, re.findall(r"([\d.]+) ms\b(?!\.)", row))) for row in recordings.read(name)[1].split("\n")
        ]

    repairs = list(filter(None, times("slow_causes")))
    assert len(repairs) == 4 and all(solution < starter for starter, solution in repairs)
    posted, register, constant, _, coarse, _ = filter(None, times("convolution"))
    atomics, tree, shuffles, _, many = filter(None, times("reduction"))
    assert posted > register > constant > coarse and atomics > tree and shuffles > many
