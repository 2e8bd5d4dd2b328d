"""A recorded run does what the plain one does, and what the viewer would show agrees with what the threads read."""

from dataclasses import replace
from pathlib import Path

import pytest
import stepping

from checker.emulator.compiler.trace_points import TraceOp
from checker.emulator.recording.records import Request
from checker.steps import page
from checker.steps.recording import Recording
from checker.steps.story import Story
from checker.worker.jobs import RunScript
from checker.worker.programs import RunProgram

PROGRAMS = Path(__file__).parents[1] / "corpus" / "programs"
NAMES = (
    "reduction_barrier_missing_bug no_guard_neighbour_bug pitch_as_elements_bug raw_table_ok histogram_compact_ok "
    "misaligned_bug mark_in_helper_ok"
).split()


@pytest.mark.parametrize("name", NAMES)
def test_a_recorded_run(worker, name):
    job = RunScript(str(PROGRAMS / f"{name}.py"), needs_context=False)
    plain, recorded = worker.run(job), worker.run(replace(job, steps=Request()))
    assert (recorded.exit, recorded.stdout, recorded.findings) == (plain.exit, plain.stdout, plain.findings)
    data = stepping.data_in(page.embedded(Story(Recording(recorded), Request()), ""))
    pairs = list(stepping.shown_and_read(data))
    assert [pair for pair in pairs if pair[0] != pair[1]] == []
    assert pairs or name in ("misaligned_bug", "no_guard_neighbour_bug")
    if plain.findings:
        opening = data["steps"][data["moments"][0][1]]
        assert data["places"][opening["place"]][1] == plain.findings[0].where.line


def test_a_block_that_waits_for_another_is_shown_whole(worker):
    program = PROGRAMS.parents[1] / "cuda_c" / "programs" / "long_barrier_of_two_blocks_ok.cu"
    recording = Recording(worker.run(RunProgram((program,), steps=Request())))
    (launch,) = recording.launches
    stores = [[record for record in launch.records(block) if record.point.op == TraceOp.WRITE] for block in (0, 1)]
    assert list(map(len, stores)) == [64, 64]
    pairs = list(stepping.shown_and_read(stepping.data_in(page.embedded(Story(recording, Request()), ""))))
    assert pairs and [pair for pair in pairs if pair[0] != pair[1]] == []
