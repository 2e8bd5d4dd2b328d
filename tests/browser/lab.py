"""Starts `pitfalls lab` on a local port and works its notebooks through a browser."""

import contextlib
import json
import os
import re
import secrets
import shutil
import socket
import subprocess
import sys

from playwright.sync_api import expect, sync_playwright

PATIENCE_MS = 90_000
# JupyterLab otherwise draws only the cells on screen, and asks the internet for news.
SETTINGS = {
    "notebook-extension/tracker": {"windowingMode": "none"},
    "apputils-extension/notification": {"fetchNews": "false", "checkForUpdates": False},
}


class Lab:
    def __init__(self, page):
        self.page = page
        self.notebook = None

    def wait_for(self, name):
        tab = self.page.locator("#jp-main-dock-panel .lm-TabBar-tab.lm-mod-current")
        expect(tab).to_contain_text(name)
        self.notebook = self.page.locator(f'[id="{tab.get_attribute("data-id")}"]')
        expect(self.notebook.locator('.jp-Notebook-ExecutionIndicator[data-status="idle"]')).to_be_visible()

    def cell(self, text):
        editor = self.page.locator(".jp-InputArea, .jp-InputPlaceholder", has_text=text)
        return self.notebook.locator(".jp-CodeCell", has=editor).first

    def open(self, title, name):
        self.page.get_by_role("link", name=title).first.click()
        self.wait_for(name)

    def menu(self, heading, item):
        self.page.get_by_role("menuitem", name=heading, exact=True).click()
        self.page.locator(".lm-Menu-itemLabel").get_by_text(item, exact=True).click()

    def set_up(self):
        """Runs the first code cell, which is folded."""
        cell = self.cell("Run this cell first")
        self.notebook.locator("h1").click()
        self.page.keyboard.press("Shift+Enter")
        for _ in range(30):
            self.page.keyboard.press("ControlOrMeta+Enter")
            with contextlib.suppress(AssertionError):
                expect(cell).to_contain_text("Back end", timeout=3000)
                break
        expect(cell).to_contain_text("Back end: the emulator")

    def run(self, text, replacement=None):
        """Runs the first code cell that holds `text`, and returns its output area."""
        cell = self.cell(text)
        prompt = cell.locator(".jp-InputPrompt")
        before = prompt.inner_text()
        cell.locator(".cm-content").click()
        if replacement:
            self.page.keyboard.press("ControlOrMeta+a")
            self.page.keyboard.insert_text(replacement)
        # JupyterLab drops the keystroke while it is still connecting to the kernel.
        for _ in range(30):
            self.page.keyboard.press("ControlOrMeta+Enter")
            with contextlib.suppress(AssertionError):
                expect(prompt).not_to_have_text(before, timeout=3000)
                break
            cell.locator(".cm-content").click()
        expect(prompt).to_have_text(re.compile(rf"^(?!{re.escape(before)})\[\d+\]:"))
        return cell.locator(".jp-OutputArea")


@contextlib.contextmanager
def open_lab(folder, theme="JupyterLab Light"):
    for name, values in {**SETTINGS, "apputils-extension/themes": {"theme": theme}}.items():
        file = folder / "settings" / "@jupyterlab" / f"{name}.jupyterlab-settings"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(json.dumps(values))
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port, token = probe.getsockname()[1], secrets.token_hex()
    own = {"JUPYTERLAB_SETTINGS_DIR": "settings", "JUPYTERLAB_WORKSPACES_DIR": "spaces", "PITFALLS_HOME": "home"}
    environment = {**os.environ, "JUPYTER_TOKEN": token, **{name: str(folder / part) for name, part in own.items()}}
    command = [sys.executable, "-m", "checker", "lab", folder / "work", "--no-browser", "--port", str(port)]
    with (folder / "log").open("w") as log, sync_playwright() as playwright:
        server = subprocess.Popen(command, env=environment, stdout=log, stderr=log)
        try:
            quiet = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=quiet)
            page = browser.new_page(viewport={"width": 1300, "height": 1000})
            page.set_default_timeout(PATIENCE_MS)
            expect.set_options(timeout=PATIENCE_MS)
            for _ in range(PATIENCE_MS // 250):
                with contextlib.suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                    break
                page.wait_for_timeout(250)
            page.goto(f"http://127.0.0.1:{port}/?token={token}")
            lab = Lab(page)
            lab.wait_for("00_start.ipynb")
            yield lab
        finally:
            server.terminate()
            server.wait()
