"""The verbs and the magic, in a real kernel."""

import json

import nbformat
import pytest
from support import IMPORTS, SETUP, errors, execute, run_cells, shown

from checker.course import catalogue

GUARD = catalogue.find_exercise("04_guard")
CHECK = 'check("04_guard", squares)'
UNGUARDED = GUARD.solution.replace("if (i < n) ", "")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("PITFALLS_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


def test_a_failed_check_shows_only_the_diagnosis_and_a_passed_one_is_quiet(tmp_path):
    _, failed, _, passed = run_cells(tmp_path, UNGUARDED, CHECK, GUARD.solution, CHECK)
    assert [error.traceback for error in errors(failed)] == [["04_guard: not passed yet"]]
    assert "wrote past the end of `out`" in shown(failed) and "cell [3] line 5" in shown(failed)
    assert "<img " in shown(failed, "text/html")
    assert [output.output_type for output in passed.outputs] == ["display_data"]
    assert "Judged by the emulator" in shown(passed)


def test_nothing_of_ours_loads_or_parses_code_behind_the_students_cells(tmp_path):
    """Before Python 3.11.8, two threads that parse at once can raise SystemError in either."""
    watch = """
import sys, threading, traceback
behind = []
def watch(event, details):
    if event in ("import", "compile") and threading.current_thread() is not threading.main_thread():
        modules = [frame.f_globals.get("__name__", "") for frame, _ in traceback.walk_stack(sys._getframe())]
        behind.extend(name for name in modules if name.startswith("checker."))
sys.addaudithook(watch)
"""
    texts = watch, SETUP, IMPORTS, UNGUARDED, CHECK, "print(sorted(set(behind)))"
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(text) for text in texts])
    *_, failed, seen = execute(notebook, tmp_path).cells
    assert "<img " in shown(failed, "text/html")
    assert shown(seen) == "[]\n"


def test_an_answer_may_use_other_cells_and_files(tmp_path):
    (tmp_path / "my_helpers.py").write_text("def blocks(n):\n    return n // 16 + 1\n")
    *_, first, _, second, _, third = run_cells(
        tmp_path,
        'SOURCE = """\n__global__ void k(int *o, int n) {\n'
        'int i = blockIdx.x * 16 + threadIdx.x;\nif (i < n) o[i] = i * i; }"""',
        "from pycuda.driver import Out\nimport my_helpers\nkernel = SourceModule(SOURCE).get_function('k')",
        """
        class Launcher:
            def __call__(self, n):
                out = np.empty(n, np.int32)
                kernel(Out(out), np.int32(n), block=(16, 1, 1), grid=(my_helpers.blocks(n), 1))
                return out
        squares = Launcher()
        """,
        CHECK,
        "open('my_helpers.py', 'w').write('def blocks(n): return 1')",
        CHECK,
        "kept = cuda.mem_alloc(4)\ndef squares(n): return kept",
        CHECK,
    )
    assert "04_guard: passed" in shown(first)
    assert "ran out before the data" in shown(second)
    assert "allocate it inside your function" in shown(third)


def test_the_notebook_outlives_an_observed_segfault(tmp_path):
    _, crash, unknown, syntax, after = run_cells(
        tmp_path,
        "import ctypes\nsize = 32",
        "%%observe\nd = cuda.mem_alloc(size)\nprint('<b>before</b>')\nctypes.c_int.from_address(int(d)).value",
        "%%observe colours\npass",
        "%%observe\nfor",
        "print(size, 'd' in globals())",
    )
    assert "SIGSEGV" in shown(crash) and "host-dereference" in shown(crash) and "cell line 4" in shown(crash)
    assert "&lt;b&gt;before" in shown(crash, "text/html") and not errors(crash)
    assert "does not know 'colours'" in errors(unknown)[0].evalue
    assert "SyntaxError" in shown(syntax)
    assert shown(after) == "32 False\n"


def test_an_ordinary_cell_gets_findings_and_no_frames_of_ours(tmp_path):
    _, silent, unset, again, refused, fault = run_cells(
        tmp_path,
        UNGUARDED,
        "squares(3);",
        "out = np.empty(4)\nout.max()",
        "out.max()",
        "cuda.memcpy_htod(cuda.mem_alloc(4), np.zeros(4))",
        "square_kernel(np.uintp(0), np.int32(1), block=(1, 1, 1))\ncuda.Context.synchronize()",
    )
    assert "out-of-bounds" in shown(silent) and not errors(silent)
    assert "uninitialized" in shown(unset) and "uninitialized" in shown(again)
    assert "copy-overrun" in shown(refused)
    assert errors(refused)[0].ename == "LogicError" and "checker" not in "".join(errors(refused)[0].traceback)
    assert "Restart the kernel" in shown(fault)


def test_hints_solutions_and_progress_survive_a_restart(tmp_path, home):
    first, locked, typo, _, _ = run_cells(
        tmp_path, 'hint("04_guard")', 'solution("04_guard")', 'hint("04_gaurd")', GUARD.solution, CHECK
    )
    assert GUARD.exercise.hints[0] in shown(first) and GUARD.exercise.hints[1] not in shown(first)
    assert "i < n" not in shown(locked)
    assert errors(typo)[0].traceback[0].startswith("There is no exercise '04_gaurd'. Did you mean '04_guard'?")
    stored = json.loads((home / "progress" / "04_guard.json").read_text())
    assert stored == {"format": 1, "passed": True, "attempts": 1, "hints": 1}

    (home / "progress" / "04_stencil.json").write_text("{damaged")
    second, opened, table, original, off = run_cells(
        tmp_path,
        'hint("04_guard")',
        'solution("04_guard")',
        "progress()",
        'starter("04_guard")',
        'setup(solutions=False)\nsolution("04_guard", anyway=True)',
    )
    assert GUARD.exercise.hints[1] in shown(second)
    assert GUARD.solution in shown(opened) and GUARD.starter in shown(original)
    assert "Progress: 2 of" in shown(table) and "○●○○○" in shown(table)
    assert "turned solutions off" in shown(off)


def test_an_unknown_back_end_is_named(tmp_path, monkeypatch):
    monkeypatch.setenv("PITFALLS_BACKEND", "cloud")
    (cell,) = run_cells(tmp_path, "setup()")
    assert "must be one of auto, emulator, gpu" in errors(cell)[0].evalue


def test_a_check_does_not_judge_the_version_before_a_cell_that_failed(tmp_path):
    broken = GUARD.solution.replace("i * i;", "i * i")
    _, _, stale, _, fresh = run_cells(tmp_path, GUARD.solution, broken, CHECK, GUARD.solution + "\n1 / 0", CHECK)
    assert "not the code on the page" in shown(stale)
    assert "04_guard: passed" in shown(fresh)
