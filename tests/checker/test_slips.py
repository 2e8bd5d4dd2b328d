"""The slips that students make in a live notebook: with our own packages, and with those that Colab pins."""

import sys
import time

import nbformat
import pytest
from live import PATIENCE, open_page
from support import IMPORTS, ROOT, build_wheel, errors, shown, write_c_lesson

from checker.course import catalogue
from checker.course.building import SETUP

COLAB = ROOT / "build" / "colab" / "bin" / "python"
SPARE, GUARD, STENCIL = map(catalogue.find_exercise, ("04_spare_threads", "04_guard", "04_stencil"))
KERNEL, FUNCTION = GUARD.solution.split("\n\n\n")
CHECK = 'check("04_guard", squares)'


@pytest.fixture(scope="module", params=["ours", "colab"])
def host(request):
    if request.param == "colab" and not COLAB.exists():
        pytest.skip("needs `make build/colab/installed`")
    return request.param


@pytest.fixture(scope="module")
def kernel(host, tmp_path_factory):
    folder = tmp_path_factory.mktemp(host)
    environment = {"PITFALLS_HOME": str(folder / "home"), "PITFALLS_LESSONS": str(write_c_lesson(folder / "own"))}
    setup = SETUP
    if host == "colab":
        # The first cell installs the course in the home folder, as it does there.
        setup = f"import pathlib; pathlib.Path.home = pathlib.Path({str(folder)!r}).absolute\n{SETUP}"
        build_wheel(folder)
    with open_page(COLAB if host == "colab" else sys.executable, folder, **environment) as page:
        first = page.run(setup)
        assert "Back end: the emulator" in shown(first), errors(first)
        yield page


@pytest.fixture
def page(kernel):
    kernel.run("%reset -f")
    kernel.run(f"from checker import *\n{IMPORTS}")
    return kernel


@pytest.mark.parametrize("name", ["02", "07"])
def test_a_solved_lesson_passes_among_colabs_packages(host, page, name):
    if host != "colab":
        pytest.skip("tests/course runs every lesson with our own packages")
    assert shown(page.run("import IPython; print(IPython.__version__, np.__version__)")) == "7.34.0 2.1.3\n"
    lesson = catalogue.find_lesson(name)
    texts = [cell.source for cell in nbformat.read(lesson.instructor_notebook, 4).cells if cell.cell_type == "code"]
    cells = [page.run(text) for text in texts[1:]]
    assert [error.evalue for cell in cells for error in errors(cell)] == []
    assert sum(": passed" in shown(cell) for cell in cells) == len(lesson.entries)
    assert any("<img " in shown(cell, "text/html") for cell in cells)


def test_a_starter_is_diagnosed_and_stays_not_attempted(page):
    starter = page.run(GUARD.starter)
    checked = page.run(CHECK)
    assert errors(checked)[0].evalue == "04_guard: not attempted"
    assert f"cell [{starter.number}] line 4" in shown(checked) and "<img " in shown(checked, "text/html")
    assert "lesson 04" not in shown(checked)
    assert GUARD.exercise.hints[0] in shown(page.run("hint(level=1)"))


def test_only_a_live_notebook_goes_on_after_a_failed_check(page):
    page.run(SPARE.starter)
    check = 'check("04_spare_threads", spare)'
    live, batch = page.run(check), page.run(check, is_live=False)
    assert (live.status, batch.status) == ("ok", "error")
    assert errors(live)[0].ename == errors(batch)[0].ename == "CheckFailed"
    caught = page.run(f"try:\n    {check}\nexcept CheckFailed as failure:\n    print(failure.verdict.status)")
    assert shown(caught).endswith("not-attempted\n") and not errors(caught)


def test_a_value_that_a_failed_cell_left_behind_is_not_judged(page):
    check = 'check("04_spare_threads", spare)'
    page.run(SPARE.solution)
    broken = page.run(SPARE.solution.replace("}", ""))
    assert f"SyntaxError in cell [{broken.number}]" in shown(page.run(check))
    assert "04_spare_threads: passed" in shown(page.run(f"{SPARE.solution}\n{check}"))


def test_a_kernel_in_its_own_cell_is_part_of_the_answer(page):
    own, answer = page.run(KERNEL), page.run(FUNCTION)
    passed = shown(page.run(CHECK))
    assert f"`squares` from cell [{answer.number}]" in passed and f"`square_kernel` from cell [{own.number}]" in passed
    page.run(KERNEL.replace("i * i;", "i * i"))
    assert "before it had defined `square_kernel`" in shown(page.run(CHECK))


def test_a_renamed_answer_is_noticed(host, page):
    if host == "colab":
        pytest.skip("IPython 7 is not told which cell is running")
    page.run(GUARD.solution, place="answer")
    page.run(GUARD.solution.replace("def squares", "def square"), place="answer")
    assert "no longer defines it" in shown(page.run(CHECK))


def test_a_leftover_placeholder_is_named(page):
    check = 'check("04_stencil", smoothed)'
    page.run(STENCIL.starter)
    assert errors(page.run(check))[0].evalue == "04_stencil: not attempted"
    answer = page.run(f"{STENCIL.starter}\n    return values")
    checked = shown(page.run(check))
    assert "not passed yet" in checked and f"`raise NotImplementedError` in cell [{answer.number}] line 2" in checked


@pytest.mark.parametrize(
    ("call", "words"),
    [
        ('check("04_stencil", squares)', "is the answer to `04_guard`"),
        ('check("04_spare_threads", squares)', "is the answer to `04_guard`"),
        ('check("04_guard", squares(5))', "the checker calls it for you"),
        ('check("04_guard", "squares")', "no quotes"),
        ('check("04_guard", square_kernel)', "was given a kernel"),
        ('check("04_grid_stride", add_kernel)', 'comes from the answer cell above `check("04_grid_stride"'),
        (f"del cuda\n{CHECK}", "the cell that begins `import numpy as np`"),
    ],
)
def test_a_slip_in_the_check_does_not_blame_the_code(page, call, words):
    page.run(GUARD.solution)
    assert words in shown(page.run(call))


def test_a_pass_shows_what_was_printed(page):
    talkative = GUARD.solution.replace("    if (i", '    printf("i=%d ", i);\n    if (i')
    page.run(talkative.replace("    return out", "    print('got', out)\n    return out"))
    checked = shown(page.run(CHECK))
    assert "04_guard: passed" in checked and "i=15 got [0]" in checked


def test_an_interrupt_shows_no_traceback(page, tmp_path):
    mark = tmp_path / "running"
    endless = f"open({str(mark)!r}, 'w').close()\n    while True: pass"

    def is_running():
        deadline = time.monotonic() + PATIENCE
        while not mark.exists() and time.monotonic() < deadline:
            time.sleep(0.02)
        mark.unlink()

    page.run(f"def squares(n):\n    {endless}")
    for text in (CHECK, "%%observe\nprint('so far')\ncuda.from_device(cuda.mem_alloc(4), 1, 'f')\nsquares(1)"):
        (line,) = errors(cell := page.run(text, interrupt_when=is_running))[0].traceback
        assert "interrupted" in line and cell.status == "error"
    assert all(words in shown(cell) for words in ("so far", "It was interrupted in cell", "uninitialized"))
    page.run(GUARD.solution)
    assert "04_guard: passed" in shown(page.run(CHECK))


@pytest.mark.parametrize("text", ["# a comment\n%%observe\n1", "// a comment\n%%cuda\nint main() {}"])
def test_a_comment_above_a_magic_is_named(page, text):
    assert "to the first line of this cell" in shown(page.run(text))


def test_an_observed_cell_shows_its_last_expression_and_its_plots(page):
    plotted = page.run("%%observe\nimport matplotlib.pyplot as plt\nplt.plot([1, 2])\nplt.show()\nnp.arange(3)")
    assert "array([0, 1, 2])" in shown(plotted) and "Warning" not in shown(plotted)
    assert shown(plotted, "text/html").count("<img ") == 1
    quiet = page.run("%%observe\nnp.arange(3);")
    assert "array(" not in shown(quiet) and "<img " not in shown(quiet, "text/html")


OVERRUN = """#include <stdio.h>
__global__ void fill(int *a) { a[threadIdx.x] = WORD; }
int main(int, char **words) {
    int *d, n;
    scanf("%d", &n);
    cudaMalloc(&d, n * sizeof(int));
    fill<<<1, 8>>>(d);
    printf("%s %d\\n", words[1], n);
    cudaFree(d);
}"""


def test_a_cuda_cell_runs_with_its_options_and_is_diagnosed(page):
    cell = page.run(f"%%cuda -c '-DWORD=7 -O3' --args 'hello' --input '6 99' -p\n{OVERRUN}")
    assert "hello 6\n" in shown(cell) and "out-of-bounds" in shown(cell) and "estimate for an H100" in shown(cell)
    assert f"cell [{cell.number}] line 3" in shown(cell) and "<img " in shown(cell, "text/html")
    again = shown(page.run(f"%%cuda -c '-DWORD=7 -O3' --args again --input 8\n{OVERRUN}"))
    assert "again 8\n" in again and "out-of-bounds" not in again


def test_a_named_cuda_cell_is_an_answer(page):
    check = 'check("31_doubled", doubled)'
    assert "the answer cell above" in shown(page.run(check))
    page.run('from checker.course.catalogue import find_exercise\nentry = find_exercise("31_doubled")')
    starter, solution = (shown(page.run(f"print(entry.{part})")) for part in ("starter", "solution"))
    cell = page.run(starter)
    assert "`doubled` compiles" in shown(cell)
    checked = shown(page.run(check))
    assert "not attempted" in checked and f"cell [{cell.number}] line 7" in checked
    cell = page.run(solution)
    checked = shown(page.run(check))
    assert "31_doubled: passed" in checked and f"`doubled` from cell [{cell.number}]" in checked
    page.run(solution.replace("doubled", "doubled --timeit", 1))
    assert "not checked" in shown(page.run(check))
    assert "%%cuda --name doubled" in shown(page.run('check("31_doubled", print)'))


def test_any_notebook_can_load_the_cuda_cell(tmp_path):
    with open_page(sys.executable, tmp_path) as bare:
        bare.run("%load_ext checker")
        assert "out-of-bounds" in shown(bare.run(f"%%cuda -c '-DWORD=7 -O3' --args a --input 6\n{OVERRUN}"))
        assert shown(bare.run("import sys; print('pycuda' in sys.modules)")) == "False\n"


def test_a_cell_can_write_a_file_and_build_it_with_nvcc(page):
    page.run(f"%%writefile x.cu\n{OVERRUN}")
    assert "out-of-bounds" in shown(page.run("!nvcc -DWORD=7 x.cu -o x && echo 6 | ./x a"))
    assert "Usage: pitfalls" in shown(page.run("!pitfalls --help"))
