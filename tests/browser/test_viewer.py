"""Steps through runs in a browser. Each expected value follows from the program's text, not from its recording."""

import shutil

import pytest
import stepping
from playwright.sync_api import sync_playwright
from support import pitfalls

from checker.steps import page as pages

pytestmark = pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium")


class Viewer:
    def __init__(self, page):
        self.page = page

    def text(self, selector):
        return " ".join(" ".join(self.page.locator(selector).all_inner_texts()).split())

    def press(self, key):
        self.page.locator(".viewer").press(key)

    def click(self, name):
        self.page.get_by_role("button", name=name, exact=True).click()

    def cells(self, name, which=""):
        return self.page.locator(f'.buffer[data-name="{name}"] .cell{which}')

    def values(self, name):
        return self.cells(name).locator(".value").all_inner_texts()

    def indices(self, name, which):
        return [int(text) for text in self.cells(name, which).locator(".index").all_inner_texts()]

    @property
    def line(self):
        return int(self.page.locator(".line.current").get_attribute("data-number"))

    @property
    def variables(self):
        return dict(row.split("\t") for row in self.page.locator(".variables tr").all_inner_texts())

    @property
    def arrows(self):
        slots = self.page.locator(".slot:has(.arrows)").all()
        return {
            name: int(slot.locator(".index").inner_text())
            for slot in slots
            for name in slot.locator(".arrows").inner_text().split()[:-1]
        }


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        quiet = ["--disable-background-networking", "--disable-component-update"]
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=quiet)


@pytest.fixture
def show(browser, worker, tmp_path):
    page, troubles = browser.new_page(viewport={"width": 800, "height": 900}), []
    page.on("pageerror", troubles.append)
    page.on("request", lambda request: request.url.startswith(("file:", "blob:")) or troubles.append(request.url))

    def show(program, **asked):
        file = program
        if isinstance(program, str):
            file = tmp_path / "steps.html"
            file.write_text(
                pages.document(stepping.story_of(worker, program, **asked), "Steps", "Ask."), encoding="utf-8"
            )
        assert file.stat().st_size < 300_000
        page.goto(file.as_uri())
        page.wait_for_selector(".viewer")
        return Viewer(page)

    yield show
    assert page.evaluate("document.documentElement.scrollWidth") <= 800
    assert troubles == []
    page.close()


def test_a_kernel_by_statement_and_by_barrier(show):
    viewer = show(stepping.REVERSE)
    tile = [str(2 * value) for value in range(108, 116)]
    assert "block 1, thread 6" in viewer.text(".now") and "out-of-bounds" in viewer.text(".remark")
    assert viewer.line == 9
    assert viewer.variables == {"t": "6", "i": "14", "out": "&out[0]", "in": "&in[0]", "n": "15"}
    assert viewer.values("tile") == tile
    assert (viewer.indices("tile", ".read"), viewer.indices("out", ".stray")) == ([1], [14])
    assert viewer.cells("out", ".stray").locator(".badge").inner_text() == "✕W"

    viewer.press("PageUp")
    assert "All 8 threads are at a barrier" in viewer.text(".now")
    assert viewer.indices("out", ".unset") == list(range(8, 14))
    viewer.press("ArrowUp")
    assert viewer.text(".tally") == "‖ 8 waiting at a barrier"
    viewer.click("Back: barrier")
    assert viewer.indices("tile", ".unset") == list(range(8))
    assert viewer.values("out")[:8] == [str(2 * value) for value in range(107, 99, -1)]

    viewer.click("thread 3: not started")
    lines = [viewer.line]
    while "returned" not in viewer.text(".now"):
        viewer.press("ArrowRight")
        assert "thread 3" in viewer.text(".now")
        lines.append(viewer.line)
    assert list(dict.fromkeys(lines)) == [5, 6, 7, 8, 9]
    assert "wrote out[11] = 224" in viewer.text(".now")

    viewer.cells("tile").nth(4).click()
    history = [entry.partition(": ")[2] for entry in viewer.page.locator(".uses button").all_inner_texts()]
    assert history == ["block 1, thread 4 wrote 224, line 6", "block 1, thread 3 read 224, line 9"]

    viewer.page.locator("input[type=range]").fill("1")
    viewer.click("Back: any thread")
    assert "The host allocates" in viewer.text(".now") and viewer.text(".count").startswith("step 1 ")
    viewer.page.keyboard.press("ArrowDown")
    assert viewer.text(".count").startswith("step 2 ")
    viewer.press("End")
    assert viewer.text(".now") == "It ran to its end."


def test_the_students_text_stays_text(show):
    viewer = show(stepping.REVERSE)
    assert """</script><img src=x onerror="document.title='markup'"> & `""" in viewer.text(".source")
    assert (viewer.page.title(), viewer.page.locator("img").count()) == ("Steps", 0)


def test_a_lost_update_in_c(show):
    viewer = show(stepping.RACE)
    assert "the second of its two accesses" in viewer.text(".remark")
    second = viewer.text(".told")
    viewer.click("race: first access")
    assert "read total[0] = 40" in viewer.text(".told")
    assert viewer.text(".told").split(",")[2] != second.split(",")[2]
    viewer.click("a lost update")
    assert "thread 1" in viewer.text(".told") and "before thread 0 wrote 41 there" in viewer.text(".remark")
    seen = []
    for _ in range(3):
        seen += viewer.values("total")
        viewer.press("ArrowDown")
    assert seen == ["42", "43", "44"]


@pytest.mark.parametrize(
    ("program", "moves", "frees"), [(stepping.WALK, 7, 8), (stepping.WALK_IN_C, 9, 11)], ids=["py", "c"]
)
def test_a_pointer_walks_away_and_the_free_fails(show, program, moves, frees):
    viewer = show(program)
    assert "32 bytes past the start of buffer p. It fails" in viewer.text(".now")
    assert (viewer.line, viewer.arrows) == (frees, {"p": 8})
    assert viewer.values("p") == ["0.0"] * 8 + [""] * 4
    viewer.press("Home")
    walk = [viewer.arrows]
    while viewer.line != frees:
        viewer.click("Forward: this thread")
        walk += [viewer.arrows] if viewer.line == moves else []
    assert walk == [{"p": 0}, {"p": 4}, {"p": 8}]


def test_a_large_launch_from_the_command_line(show, tmp_path):
    (script := tmp_path / "large.py").write_text(stepping.IMPORTS + stepping.LARGE)
    done = pitfalls("run", script, "--steps", tmp_path / "large.html", "--block", 200)
    assert done.returncode == 1 and "large.html in a browser" in done.stderr
    viewer = show(tmp_path / "large.html")
    assert viewer.text(".now") == "Block 200 begins."
    assert "of 400 blocks. For another, run it again with --block N" in viewer.text(".viewer")
    viewer.click("thread 9: not started")
    viewer.press("ArrowRight")
    assert f"wrote data[{200 * 256 + 9}] = {2 * (200 * 256 + 9)}.0" in viewer.text(".now")
    assert str(2 * (200 * 256 + 9)) in viewer.values("data") and str(200 * 256 + 10) in viewer.values("data")
    viewer.click("out-of-bounds")
    assert "block 390, thread 160" in viewer.text(".now")
    viewer.page.get_by_label("Block", exact=True).select_option(label="scale, block 0")
    assert viewer.values("data")[:3] == ["0.0", "1.0", "2.0"]
