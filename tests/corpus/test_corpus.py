"""Every program in programs/, against its label and against what an H100 did with it."""

import json
import sys
from functools import cache
from pathlib import Path

import pytest

from checker.emulator.events import Launched
from checker.worker.jobs import RunScript

CORPUS = Path(__file__).parent
H100 = json.loads((CORPUS / "h100.json").read_text(encoding="utf-8"))
EXPECTED = json.loads((CORPUS / "expected.json").read_text(encoding="utf-8"))
NSIGHT = json.loads((CORPUS.parents[1] / "assets/recordings/nsight_counters.json").read_text(encoding="utf-8"))
PROGRAMS = sorted(path.stem for path in (CORPUS / "programs").glob("*.py"))
# The GPU prints garbage for these formats; see docs/emulator.md.
NOT_IMITATED = {"printf_oddities"}
NOT_ON_WINDOWS = {"printf_order_ok": "it calls into libc"}


@pytest.fixture(scope="module")
def run(worker):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PITFALLS_CHECK_SECONDS", "120")  # Some build dozens of modules.
        yield cache(
            lambda name, detailed=True: worker.run(
                RunScript(
                    str(CORPUS / "programs" / f"{name}.py"),
                    detailed=detailed,
                    needs_context=False,
                    counts=name in NSIGHT["program"],
                )
            )
        )


def test_every_program_is_recorded_and_every_mistake_labelled():
    assert sorted(H100) == PROGRAMS
    assert sorted(EXPECTED) == [name for name in PROGRAMS if name.endswith("_bug")]


@pytest.mark.parametrize("detailed", [False, True], ids=["plain", "detailed"])
@pytest.mark.parametrize("name", PROGRAMS)
def test_program(run, name, detailed):
    if sys.platform == "win32" and name in NOT_ON_WINDOWS:
        pytest.skip(NOT_ON_WINDOWS[name])
    result, recorded, label = run(name, detailed), H100[name], EXPECTED.get(name)
    assert result.exit == recorded["exit"], result.ending
    assert (result.raised and result.raised.type) == (recorded["exception"] and recorded["exception"]["type"])
    if result.raised and result.raised.type in ("LogicError", "LaunchError"):
        assert result.raised.message == recorded["exception"]["message"]

    if label is None and name not in NOT_IMITATED:
        assert result.stdout == recorded["stdout"]
    if name.endswith("_ok") or (label and not label["kinds"]):
        assert result.findings == []
    elif label:
        first = result.findings[0]
        assert first.kind in label["kinds"]
        assert first.where.line in label["lines"]
        assert "outside your code" not in first.detail


@pytest.mark.parametrize("kernel", NSIGHT["kernels"])
def test_counters_equal_nsight_computes(run, kernel):
    (launch,) = (launch for launch in run(Path(NSIGHT["program"]).stem).of(Launched) if launch.kernel == kernel)
    counted = {name: sum(getattr(line, name) for line in launch.counts) for name in NSIGHT["metrics"]}
    assert counted == NSIGHT["kernels"][kernel]
