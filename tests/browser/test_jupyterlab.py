"""Drives real JupyterLab, as `pitfalls lab` starts it, in headless Chromium."""

import re
import shutil

import pytest
from lab import open_lab
from playwright.sync_api import expect

from checker.course import catalogue

pytestmark = pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium on the PATH")
SPARE, GUARD, STENCIL = map(catalogue.find_exercise, ("04_spare_threads", "04_guard", "04_stencil"))
CHECK = 'check("04_guard"'


def before_any_cell_has_run(lab):
    expect(lab.cell("def squares").locator(".cm-lineNumbers")).to_be_visible()
    expect(lab.run("import pycuda.autoinit")).to_contain_text("Run this notebook's first code cell")
    expect(lab.run(CHECK)).to_contain_text("Run this notebook's first code cell")
    lab.set_up()
    expect(lab.cell("Run this cell first").locator(".cm-content")).to_be_hidden()
    expect(lab.run("def squares")).to_contain_text("comes from the cell that begins import numpy as np")
    expect(lab.run('check("04_stencil"')).to_contain_text("smoothed comes from the answer cell above")


def run_all_diagnoses_the_starters(lab):
    lab.menu("Run", "Run All Cells")
    expect(lab.cell('check("04_grid_stride"')).to_contain_text("04_grid_stride: not attempted")
    starter = lab.cell(CHECK).locator(".jp-OutputArea")
    expect(starter).to_contain_text("out-of-bounds: square wrote past the end of out")
    assert starter.inner_text().count("not attempted") == 1
    expect(starter).to_contain_text("Step through this case")
    expect(lab.notebook).not_to_contain_text("See lesson 04")


def a_wrong_answer_is_drawn_and_a_right_one_may_print(lab):
    lab.run("def squares", GUARD.solution.replace("i < n", "i <= n"))
    failed = lab.run(CHECK)
    expect(failed).to_contain_text("out-of-bounds: square wrote past the end of out")
    assert failed.inner_text().count("not passed yet") == 1 and "Traceback" not in failed.inner_text()
    picture = failed.locator("img")
    assert picture.evaluate("image => image.decode().then(() => image.naturalWidth)") > 500
    assert len(picture.get_attribute("alt")) > 20

    talkative = GUARD.solution.replace("    if (i", '    printf("i=%d\\n", i);\n    if (i')
    refused = lab.run("def squares", talkative)
    expect(refused).to_contain_text('r"""')
    expect(refused.get_by_role("link", name=re.compile(r"lesson \d\d"))).to_be_visible()
    expect(lab.run(CHECK)).to_contain_text("04_guard: not checked")
    lab.run("def squares", talkative.replace('("""', '(r"""'))
    number = re.search(r"\[\d+\]", lab.cell("def squares").locator(".jp-InputPrompt").inner_text())[0]
    passed = lab.run(CHECK)
    for words in ("04_guard: passed", "i=15", f"Checked squares from cell {number}"):
        expect(passed).to_contain_text(words, use_inner_text=True)
    notice = passed.get_by_text("This verdict is about older code")
    expect(notice).to_be_hidden()
    lab.cell("def squares").locator(".cm-content").press("x")
    expect(notice).to_be_visible()
    lab.page.keyboard.press("Backspace")
    expect(notice).to_be_hidden()


def a_verdict_is_about_the_code_on_the_page(lab):
    lab.run("spare =", SPARE.solution)
    expect(lab.run('check("04_spare_threads"')).to_contain_text("passed")
    lab.run("spare =", SPARE.solution.replace("}", ""))
    expect(lab.run('check("04_spare_threads"')).to_contain_text("before it had defined spare")

    lab.run("def smoothed", f"{STENCIL.starter}\n    return values")
    expect(lab.run('check("04_stencil"')).to_contain_text(re.compile(r"NotImplementedError in cell \[\d+\] line 2"))
    lab.run("def smoothed", STENCIL.solution.replace("def smoothed", "def smoothed_values"))
    expect(lab.run('check("04_stencil"')).to_contain_text("no longer defines it")
    expect(lab.run('check("04_stencil"', 'check("04_stencil", squares)')).to_contain_text("another exercise")
    expect(lab.run('check("04_stencil"', 'hint()  # check("04_stencil")')).to_contain_text("04_stencil: hint 1 of 3")


def a_narrow_window_breaks_no_number(lab):
    lab.page.set_viewport_size({"width": 800, "height": 1000})
    points = lab.run("hint()", "progress()  # after hint()").locator("table").first.locator("td:nth-child(3)")
    count_lines = """cell => {
        const range = document.createRange();
        range.selectNodeContents(cell);
        return range.getClientRects().length;
    }"""
    assert [cell.evaluate(count_lines) for cell in points.all()] == [1] * len(catalogue.lessons())
    assert lab.cell('check("04_review_halve"').locator("img").bounding_box()["width"] >= 450


def a_hunt_in_c_comes_into_view_in_its_own_colours(lab):
    lab.run("progress()", 'practice(language="cuda-c")  # after progress()')
    first_line = lab.cell("%%cuda --name").locator(".cm-line").first
    expect(first_line).to_be_in_viewport()
    expect(lab.cell("%%cuda --name").locator(".cm-content")).to_have_attribute("data-language", "cpp")


def the_guide_is_narrow_and_left_to_the_browsers_search(lab):
    lab.page.get_by_role("tab", name="00_start.ipynb").click()
    lab.open(re.compile("symptom guide", re.IGNORECASE), "symptoms.ipynb")
    row = lab.notebook.locator("tr", has_text="cudaErrorHostMemoryAlreadyRegistered")
    row.locator("code").first.click()
    assert row.locator("td").first.bounding_box()["width"] > 0.9 * row.bounding_box()["width"]
    lab.page.evaluate("addEventListener('keydown', event => window.pressed = event, true)")
    lab.page.keyboard.press("ControlOrMeta+f")
    assert lab.page.evaluate("[pressed.key, pressed.defaultPrevented]") == ["f", False]


def test_a_student_makes_the_usual_slips_and_reads_true_verdicts(tmp_path):
    with open_lab(tmp_path) as lab:
        lab.open("Missing bounds checks", "04_bounds_checks.ipynb")
        before_any_cell_has_run(lab)
        run_all_diagnoses_the_starters(lab)
        a_wrong_answer_is_drawn_and_a_right_one_may_print(lab)
        a_verdict_is_about_the_code_on_the_page(lab)
        a_narrow_window_breaks_no_number(lab)
        a_hunt_in_c_comes_into_view_in_its_own_colours(lab)
        the_guide_is_narrow_and_left_to_the_browsers_search(lab)
