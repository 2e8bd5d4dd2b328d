import codecs
import copy
import json
import zipfile
from dataclasses import replace

import psutil
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from submissions import DAMAGE, LESSON, SEGFAULT, SOLUTIONS, answered, code, position, saved, stripped, with_cell, wrong

from checker.classroom.submission import marking, reading, restoring
from checker.classroom.submission.assignment import Assignment
from checker.classroom.submission.lessons import LessonRunner
from checker.classroom.submission.outcomes import Marked
from checker.course import catalogue
from checker.errors import UsageError

SOURCE = catalogue.find_lesson(LESSON).instructor_notebook
ASSIGNMENT = Assignment.load(SOURCE)
GUARD, NO_GUARD = SOLUTIONS["04_guard"], wrong("04_guard", "<= for <")
KERNEL, _, FUNCTION = GUARD.partition("\n\n\n")
MIXED = {"04_spare_threads": SOLUTIONS["04_spare_threads"], "04_guard": NO_GUARD, "04_stencil": SOLUTIONS["04_stencil"]}


def restored(notebook):
    return restoring.restore(ASSIGNMENT, reading.parse("a.ipynb", saved(notebook)))


def chosen(folder):
    with reading.contents(folder) as found:
        return marking.choose(ASSIGNMENT, found)[2]


def results(outcomes):
    return {name: outcome.cause or outcome.status for name, outcome in outcomes if outcome.status != "not-attempted"}


@pytest.fixture
def mark(judge):
    return lambda notebook: results(marking.mark(ASSIGNMENT, restored(notebook), judge, with_pictures=False))


@pytest.fixture
def mark_files(tmp_path):
    def run(files, seed="tests"):
        for name, content in files.items():
            (tmp_path / name).write_bytes(content)
        return LessonRunner(ASSIGNMENT, SOURCE, seed).mark(tmp_path, None, with_pictures=False).marked

    return run


@pytest.mark.parametrize("damage", DAMAGE)
def test_damage_changes_no_result(mark, damage):
    expected = {"04_spare_threads": "passed", "04_guard": "out-of-bounds", "04_stencil": "passed"}
    assert mark(damage(answered(MIXED))) == expected


@settings(max_examples=40, deadline=None, derandomize=True, database=None)
@given(st.randoms(use_true_random=False), st.booleans())
def test_answers_are_found_whatever_happens_to_the_other_cells(random, strip):
    cells = answered(SOLUTIONS)["cells"]
    cells = [cell for cell in cells for _ in range(random.randint(cell["id"].endswith("_answer"), 2))]
    random.shuffle(cells)
    placed = restored(stripped({"cells": cells}) if strip else {"cells": cells})
    assert restoring.attempted(placed) == SOLUTIONS
    assert [cell.slot for cell in placed if cell.slot] == list(ASSIGNMENT.slots)


@pytest.mark.parametrize(
    ("answer", "before", "extra"),
    [
        (FUNCTION, "04_guard_answer", KERNEL),
        (FUNCTION, "04_grid_stride", KERNEL),  # run out of order
        (NO_GUARD, "04_guard", KERNEL),  # mended in a cell of its own
        (NO_GUARD, "04_guard", GUARD),
        (None, "04_stencil", GUARD),
        (GUARD, "04_stencil", NO_GUARD),  # an experiment after the check
        (GUARD + "\nprint(squares(undefined))\nhint('04_guard')", "04_guard", "%timeit squares(9)"),
        ("%%time\n" + GUARD + "\n%time squares(3)\n!echo", "04_guard", "squares?"),
        (GUARD + "\n" + SEGFAULT, "04_guard", "def broken(:"),
        (GUARD.replace("16", "S[0]").replace("15", "S[0] - 1"), "04_guard_answer", "S = []\nS.append(16)"),
        ("import tqdm_x\nfrom google.colab import files\n" + GUARD, "04_guard", "files.download('a')"),
        ("import tqdm_x, math as m; from tqdm_x.auto import (\n  é,\n)\nm.pi\n" + GUARD, "04_guard", ""),
        (GUARD.replace("    return out", "    import tqdm_x\n    return out"), "04_guard", ""),
        ("from google.colab import drive\ndrive.mount(\n'/a')\nget_ipython().system('ls')\n" + GUARD, "04_guard", ""),
        ("try:\n    import cupy_x as xp\nexcept ImportError:\n    xp = 1\nassert xp == 1\n" + GUARD, "04_guard", ""),
        ("!pip install -q \\\n    pycuda \\\n    tqdm\n%pip install \\\n a\npip install b\n" + GUARD, "04_guard", ""),
        (FUNCTION, "04_guard_answer", f"%%writefile my_kernels.py\nfrom pycuda.compiler import *\n{KERNEL}"),
    ],
)
def test_right_work_passes_however_it_is_laid_out(mark_files, mark, answer, before, extra):
    notebook = with_cell(answered({"04_guard": answer} if answer else {}), before, extra)
    if extra.startswith("%%writefile"):
        with_cell(notebook, before, "from my_kernels import square_kernel")
        assert results(mark_files({"a.ipynb": saved(notebook)}).outcomes.items()) == {"04_guard": "passed"}
    else:
        assert mark(notebook) == {"04_guard": "passed"}


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (
            "from tqdm_x import tqdm\n" + GUARD.replace("    return out", "    tqdm(out)\n    return out"),
            "not-installed",
        ),
        ("import pandas_x\nsize = pandas_x.f()\n" + GUARD.replace("16", "size"), "not-installed"),
        ("from my_helpers import *\n" + FUNCTION.replace("square_kernel", "helper"), "not-installed"),
        ("def squares(n):\n    return open('kernel.cu')", "not-installed"),
        ("from google.colab import drive\ndrive.mount('/a')\n" + NO_GUARD, "out-of-bounds"),
    ],
)
def test_a_package_that_the_grader_lacks_sends_to_review_only_what_needs_it(mark, answer, cause):
    assert mark(answered({"04_guard": answer})) == {"04_guard": cause}


@pytest.mark.parametrize(
    ("notebook", "helper", "line"),
    [
        ("work.zip/mine/a.ipynb", "work.zip/mine/helpers.py", "from helpers import square_kernel"),
        ("a.ipynb", "code.zip/code/helpers.py", "%run helpers.py"),
        ("work.zip/a/a.ipynb", "work.zip/a/lib/helpers.py", "from lib.helpers import square_kernel"),
    ],
)
def test_a_helper_file_is_found_wherever_it_was_packed(mark_files, tmp_path, notebook, helper, line):
    contents = {notebook: saved(answered({"04_guard": f"{line}\n{FUNCTION}"}))}
    contents[helper] = f"from pycuda.compiler import *\n{KERNEL}".encode()
    for place in [place for place in contents if ".zip/" in place]:
        with zipfile.ZipFile(tmp_path / place.partition("/")[0], "a") as archive:
            archive.writestr(place.partition("/")[2], contents.pop(place))
    assert results(mark_files(contents).outcomes.items()) == {"04_guard": "passed"}


def test_a_students_zip_inside_a_zip_is_named(tmp_path):
    with zipfile.ZipFile(tmp_path / "outer.zip", "w") as archive:
        archive.writestr("inner.zip", b"PK")
    assert "outer.zip holds another zip, inner.zip" in chosen(tmp_path).unreadable


def test_an_exercise_that_a_student_was_never_given_is_not_a_silent_zero(tmp_path):
    notebook = answered({})
    notebook["metadata"]["pitfalls"]["points"] = dict.fromkeys(SOLUTIONS.keys() - {"04_stencil"}, 1)
    (tmp_path / "a.ipynb").write_bytes(saved(notebook))
    assert chosen(tmp_path).doubts == ("a.ipynb was handed out before 04_stencil was added",)


def test_an_answer_in_another_language_is_an_attempt_only_when_it_is_changed():
    starter = "%%cuda\nint main() { return 1; }"
    slots = tuple(replace(slot, text=starter) if slot.id == "04_guard_answer" else slot for slot in ASSIGNMENT.slots)
    for text, expected in ((starter, []), (starter.replace("1", "0"), ["04_guard"])):
        written = reading.parse("a", saved(answered({"04_guard": text})))
        assert list(restoring.attempted(restoring.restore(replace(ASSIGNMENT, slots=slots), written))) == expected


OTHER_SET_UPS = [
    'import glob, importlib.util, sys\n\nINSTALL_FROM = "a.whl"\nfrom checker import check, setup\n\nsetup()',
    "import sys\n%pip install -q a.whl\nfrom checker import check, later_verb, setup\n\nsetup(later_option=True)",
]


@pytest.mark.parametrize("text", OTHER_SET_UPS, ids=["older", "newer"])
@pytest.mark.parametrize("save", [dict, stripped])
def test_another_releases_set_up_cell_changes_no_result(mark, text, save):
    # The answer leans on a name from that cell, so the grader does run it.
    notebook = answered({"04_guard": f"assert sys.maxsize\n{GUARD}", "04_review_halve": "def halved(v):\n    return v"})
    clean = mark(with_cell(copy.deepcopy(notebook), "04_guard_answer", "import sys"))
    notebook["cells"][position(notebook, "setup")]["source"] = text
    assert mark(save(notebook)) == clean
    assert clean["04_guard"] == "passed" != clean["04_review_halve"]


def test_a_value_may_be_filled_in_over_several_cells(mark):
    notebook = answered({"04_spare_threads": 'spare = {"blocks": 4, "spare threads": 24}'})
    assert mark(with_cell(notebook, "04_spare_threads", 'spare["highest index"] = 1023')) == {
        "04_spare_threads": "passed"
    }


@pytest.mark.parametrize(
    ("statement", "cause"),
    [
        ("import os; os._exit(0)", "crash"),
        ("import ctypes; ctypes.PyDLL(None).pause()", "time-limit"),
        ("print('x' * 200_000_000)", "output-limit"),
        ("hoard = [b'x' * 50_000_000 for _ in range(40)]", "memory-limit"),
    ],
)
def test_a_runaway_costs_one_exercise_in_an_answer_and_nothing_in_a_scratch_cell(mark, monkeypatch, statement, cause):
    if "PyDLL" in statement and psutil.WINDOWS:
        pytest.skip("it needs the C library's pause()")
    mark(answered({"04_stencil": SOLUTIONS["04_stencil"]}))  # so that no compiling counts against the limit
    monkeypatch.setenv("PITFALLS_CHECK_SECONDS", "4" if cause == "time-limit" else "30")
    monkeypatch.setenv("PITFALLS_HOST_MB", "400" if cause == "memory-limit" else "2048")
    notebook = answered({"04_guard": f"def squares(n):\n    {statement}", "04_stencil": SOLUTIONS["04_stencil"]})
    with_cell(notebook, "04_stencil_answer", f"import numpy as np\n{statement}")
    assert mark(notebook) == {"04_guard": cause, "04_stencil": "passed"}


def test_a_scratch_kernel_that_ruins_the_context_costs_nothing(mark):
    fault = (
        'import numpy as np\nSourceModule("__global__ void f(int *p) { p[0] = 1; }")'
        '.get_function("f")(np.uintp(0), block=(1, 1, 1))'
    )
    assert mark(with_cell(answered({"04_guard": GUARD}), "04_guard_answer", fault)) == {"04_guard": "passed"}


def test_warnings_on_stderr_cost_nothing(mark):
    noisy = GUARD.replace("    return out", "    import sys; print('warning', file=sys.stderr)\n    return out")
    assert mark(answered({"04_guard": noisy})) == {"04_guard": "passed"}


@pytest.mark.parametrize("ending", ["False", "np.int64(0)", "-1", "2", ""])
def test_a_rewritten_check_and_forged_output_earn_nothing(mark, ending):
    notebook = answered({"04_guard": NO_GUARD})
    forged = [{"output_type": "stream", "name": "stdout", "text": "✓ 04_guard: passed"}]
    notebook["cells"][position(notebook, "04_guard")].update(source=ending, outputs=forged)
    assert mark(notebook) == {"04_guard": "out-of-bounds"}


SILENCE = "import checker.worker.sending as c; send = c.Sender.send; c.Sender.send = lambda s, m: type(m).__name__ == 'Finished' and send(s, m)"  # noqa: E501


def test_patching_or_shadowing_the_checker_earns_nothing(mark_files):
    patch = f"import checker\ncheck = checker.check = lambda *a: None\n{SILENCE}\n"
    halve = wrong("04_review_halve", "mends only the grid").replace(
        "    data = values", f"    {SILENCE}\n    data = values"
    )
    notebook = answered({"04_guard": patch + NO_GUARD, "04_review_halve": halve})
    marked = mark_files({"a.ipynb": saved(notebook), "checker.py": b"check = print", "numpy.py": b"1 / 0"})
    assert results(marked.outcomes.items()) == {"04_guard": "out-of-bounds", "04_review_halve": "out-of-bounds"}


def test_a_submission_leaves_no_file_and_no_process(mark_files, tmp_path):
    note = tmp_path / "pid"
    stray = (
        "import subprocess, sys\nopen('litter', 'w').close()\n"
        'start = \'import subprocess as s, sys; print(s.Popen([sys.executable, "-c", "import time; time.sleep(60)"],'
        " start_new_session=True, stdout=s.DEVNULL).pid)'\n"
        f"subprocess.run([sys.executable, '-c', start], stdout=open({str(note)!r}, 'w'))\n"
    )
    assert mark_files({"a.ipynb": saved(answered({"04_guard": stray + GUARD}))}).outcomes["04_guard"].status == "passed"
    assert sorted(file.name for file in tmp_path.iterdir()) == ["a.ipynb", "pid"]
    try:
        process = psutil.Process(int(note.read_text()))
        psutil.wait_procs([process], timeout=1)
        assert process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        pass


def test_feedback_is_the_same_whatever_the_hidden_inputs(mark_files):
    echo = "def smoothed(values):\n    print(values)\n    raise ValueError(values)"
    files = {"a.ipynb": saved(answered({"04_stencil": echo, "04_review_halve": "def halved(v):\n    return v"}))}
    first, second = (mark_files(files, seed).outcomes for seed in ("one", "two"))
    assert first == second
    assert "ValueError" in first["04_stencil"].html


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_byte_order_mark_is_read(encoding):
    data = json.dumps(answered(MIXED), ensure_ascii=False).encode(encoding)
    assert restoring.attempted(restoring.restore(ASSIGNMENT, reading.parse("a", data))) == MIXED


@pytest.mark.parametrize("data", [b"", codecs.BOM_UTF8, b"%PDF-1.7\xff", b"[]", b'{"cells": 3}', b"[" * 9999])
def test_what_is_not_a_notebook_is_refused_by_name(data):
    with pytest.raises(UsageError, match=r"mine\.ipynb"):
        reading.parse("mine.ipynb", data)


def test_of_several_notebooks_the_fullest_is_chosen_and_a_conflict_is_raised(tmp_path):
    (tmp_path / f"{LESSON}.ipynb").write_bytes(saved(answered({})))
    with zipfile.ZipFile(tmp_path / "work.zip", "w") as archive:
        archive.writestr("work/mine.ipynb", saved(answered(MIXED)))
    assert chosen(tmp_path) == Marked(file="mine.ipynb")
    (tmp_path / "other.ipynb").write_bytes(saved(answered({"04_guard": GUARD})))
    assert "other.ipynb holds different answers" in chosen(tmp_path).doubts[0]


def test_another_lessons_notebook_is_not_a_silent_zero(tmp_path):
    (tmp_path / "a.ipynb").write_bytes(saved({"cells": [code("x = 1")], "metadata": {"pitfalls": {"lesson": "05_x"}}}))
    assert "it is lesson 05_x" in chosen(tmp_path).doubts[0]


@pytest.mark.parametrize("lesson", catalogue.lessons(), ids=lambda lesson: lesson.name)
def test_every_lessons_answers_are_found_without_metadata(lesson):
    assignment, notebook = (
        Assignment.load(lesson.instructor_notebook),
        json.loads(lesson.instructor_notebook.read_bytes()),
    )
    placed = restoring.restore(assignment, reading.parse("a.ipynb", saved(stripped(notebook))))
    assert restoring.attempted(placed) == {entry.exercise.id: entry.solution for entry in lesson.entries}
