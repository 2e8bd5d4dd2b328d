"""Drives real JupyterLab, as `pitfalls lab` starts it, in headless Chromium."""

import shutil

import pytest
from lab import open_lab
from playwright.sync_api import expect

from checker.course import catalogue

GUARD = catalogue.find_exercise("04_guard")


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium on the PATH")
def test_a_student_goes_from_a_wrong_answer_to_a_pass(tmp_path):
    with open_lab(tmp_path) as lab:
        lab.page.get_by_role("link", name="Missing bounds checks").click()
        lab.wait_for("04_bounds_checks.ipynb")
        expect(lab.run("setup()")).to_contain_text("Back end: the emulator")
        lab.run("import pycuda.autoinit")

        lab.run("def squares", GUARD.solution.replace("i < n", "i <= n"))
        failed = lab.run('check("04_guard"')
        expect(failed).to_contain_text("out-of-bounds: square wrote past the end of out")
        expect(failed).not_to_contain_text("Traceback")
        expect(failed.get_by_role("link", name="lesson 04")).to_be_visible()
        picture = failed.locator("img")
        assert picture.evaluate("image => image.decode().then(() => image.naturalWidth)") > 500
        assert len(picture.get_attribute("alt")) > 20

        lab.run("def squares", GUARD.solution)
        expect(lab.run('check("04_guard"')).to_contain_text("04_guard: passed")
