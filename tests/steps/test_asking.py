"""The ways to ask for steps: a failed check, the two magics and the command."""

import re

import pytest
import stepping
from click.testing import CliRunner
from stepping import data_in
from support import errors, run_cells, shown

from checker.commands.run import command
from checker.course import catalogue
from checker.emulator.recording.records import Request
from checker.errors import UsageError
from checker.steps import asking, page


def test_in_a_notebook(tmp_path):
    solution, check = catalogue.find_exercise("04_stencil").solution, 'check("04_stencil", smoothed)'
    cells = solution, check, solution.replace("/ 3.0f", "/ 2.0f"), check
    in_c, far = stepping.RACE.replace("%%cuda", "%%cuda steps"), "%%observe block=9" + stepping.REVERSE
    _, passed, _, failed, observed, compiled, missing = run_cells(
        tmp_path, *cells, "%%observe steps" + stepping.REVERSE, in_c, far
    )
    assert "passed" in shown(passed) and "data-steps" not in shown(passed, "text/html")
    assert "`result[1]` was written on line 7 by block 0, thread 1 of `smooth`" in shown(failed)
    assert [error.ename for error in errors(failed)] == ["CheckFailed"]
    for cell, opening in (
        (failed, "the wrong element"),
        (observed, "out-of-bounds"),
        (compiled, "race: second access"),
    ):
        markup = shown(cell, "text/html")
        assert data_in(markup)["moments"][0][0] == opening and len(markup) < 300_000
    assert "    *total += threadIdx.x + 1;" in dict(data_in(shown(compiled, "text/html"))["files"][0]["lines"]).values()
    assert "No block 9 ran" in shown(missing) and "out-of-bounds" in shown(missing)


def test_without_scripts_the_last_steps_are_still_told(worker):
    still = page.embedded(stepping.story_of(worker, stepping.REVERSE), "").partition("<script>")[0]
    words = re.sub(r"<[^>]*>", "", still)
    assert "The last steps of block 1, thread 6 of reverse" in words
    assert all(told in words for told in ("t = 6, i = 14", "read in[14] = 114", "wrote out[14] (a stray access)"))
    assert "<img" not in still


def test_a_long_run_is_cut_down_around_its_finding(worker):
    program = stepping.LARGE.replace(
        "if (i <= n) data[i] *= 2;", "for (int k = 0; k < 28; k++) data[i + k / 27 * 256] *= 1.1f;"
    )
    program = program.replace("np.arange(100_000, dtype=np.float32)", "np.random.rand(256).astype('f')")
    story = stepping.story_of(worker, program.replace("(400, 1)", "(1, 1)").replace("InOut", "In"))
    markup = page.embedded(story, "")
    data = data_in(markup)
    assert len(markup) < 300_000 and len(data["steps"]) < len(story.steps)
    assert any("left out here" in step.get("text", "") for step in data["steps"])
    assert data["steps"][data["moments"][0][1]]["remarks"][0].startswith("out-of-bounds")


def test_the_words():
    assert asking.read(["memory"]) == (None, ["memory"])
    assert asking.read(["steps", "memory"]) == (Request(), ["memory"])
    assert asking.read(["block=0", "launch=2"]) == (Request(launch=2, block=0), [])
    for word in ("block", "block=-1", "block=1,2", "launch=0", "block=" + "9" * 5000):
        with pytest.raises(UsageError, match="whole number"):
            asking.read([word])


@pytest.mark.parametrize(
    ("options", "told"),
    [
        (["--steps", "other.py"], "must end in .html"),
        (["--steps", "missing/steps.html"], "folder is missing"),
        (["--block", "3"], "say where --steps opens"),
    ],
)
def test_misuse_of_the_command(options, told):
    assert told in str(CliRunner().invoke(command, [__file__, *options]).exception)
