import json
import os
import secrets
import shutil
import subprocess
import sys
import time

import pytest
from submissions import LESSON

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="chromium is not on the PATH")


@pytest.fixture
def server(graded, tmp_path):
    """The address and token of a Jupyter server in the course."""
    token, runtime = secrets.token_hex(), tmp_path / "runtime"
    folders = {"JUPYTER_RUNTIME_DIR": str(runtime), "JUPYTER_CONFIG_DIR": str(tmp_path / "config")}
    command = [sys.executable, "-m", "jupyter_server", "--ip=127.0.0.1", "--port=0", "--allow-root"]
    with subprocess.Popen(command, cwd=graded.root, env=os.environ | folders | {"JUPYTER_TOKEN": token}) as process:
        try:
            while not (started := [file for file in runtime.glob("jpserver-*.json") if file.stat().st_size]):
                assert process.poll() is None
                time.sleep(0.1)
            yield json.loads(started[0].read_bytes())["url"], token
        finally:
            process.kill()


def test_a_graded_submission_opens_in_formgrader_and_takes_a_manual_grade(graded, server, tmp_path):
    playwright = pytest.importorskip("playwright.sync_api")
    address, token = server
    with graded.gradebook() as book:
        submission = book.find_submission_notebook(LESSON, LESSON, "ben").id
        cut_short = book.find_submission_notebook(LESSON, LESSON, "cy").id
    with playwright.sync_playwright() as driver:
        page = driver.chromium.launch(executable_path=CHROMIUM, args=["--disable-gpu"]).new_page()
        page.set_default_timeout(90_000)
        # nbconvert's page asks for scripts from elsewhere, which grading does not need.
        page.route(lambda url: not url.startswith(address), lambda route: route.abort())
        page.set_extra_http_headers({"Authorization": f"token {token}"})
        page.goto(f"{address}formgrader/submissions/{submission}/")
        score = page.locator("input.score[id='04_review_halve']")
        playwright.expect(page.locator("input.score[id='04_spare_threads']")).to_have_attribute("placeholder", "1")
        playwright.expect(page.get_by_text("out-of-bounds:")).to_be_visible()
        assert page.locator("img[src^='data:image/png']").first.evaluate("image => image.naturalWidth") > 0
        assert page.evaluate("window.ran") is None
        score.fill("1.5")
        with page.expect_response(lambda reply: reply.request.method == "PUT" and reply.ok):
            score.blur()
        page.screenshot(path=tmp_path / "formgrader.png", full_page=True)

        page.goto(f"{address}formgrader/manage_submissions/{LESSON}")
        row = page.get_by_role("row").filter(has_text="ben")
        playwright.expect(row).not_to_contain_text("None, None")
        with page.expect_response(lambda reply: reply.url.endswith("/autograde")) as pressed:
            row.locator(".autograde a").click()
        assert pressed.value.json()["success"], pressed.value.json()
        page.goto(f"{address}formgrader/submissions/{submission}/")
        playwright.expect(page.get_by_text("out-of-bounds:")).to_be_visible()
        playwright.expect(page.get_by_text("<script>window.ran = 1</script>")).to_be_visible()
        assert page.evaluate("window.ran") is None

        page.goto(f"{address}formgrader/manage_submissions/{LESSON}")
        with page.expect_response(lambda reply: reply.url.endswith("/autograde")) as pressed:
            page.get_by_role("row").filter(has_text="cy").locator(".autograde a").click()
        assert pressed.value.json()["success"], pressed.value.json()
        page.goto(f"{address}formgrader/submissions/{cut_short}/")
        playwright.expect(page.get_by_text("is cut short")).to_be_visible()
    assert [graded.grade()["ben"][column] for column in ("status", "score")] == ["graded", "2.5"]
    assert "0 to grade" in graded.output
