"""Reads the manual's pages, and follows one as its reader would. CONTRIBUTING.md describes the marks on a block."""

import os
import re
import shlex
import subprocess
import sys
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from click.testing import CliRunner
from markdown_it import MarkdownIt

from checker.commands._parsing import group

ROOT = Path(__file__).parents[1]
# These take over their process's streams and signals. The others run here, as nbgrader takes seconds to import.
APART = ("run", "exec")


@dataclass(frozen=True)
class Block:
    language: str
    marks: dict[str, str]
    text: str
    file: str | None  # where the paragraph above says to put it

    @property
    def is_run(self):
        return self.language == "sh" and "not-run" not in self.marks

    @property
    def commands(self):
        return self.text.replace("\\\n", " ").splitlines()


@cache
def tokens(page):
    return MarkdownIt("commonmark").enable("table").parse((ROOT / page).read_text("utf-8"))


def blocks(page):
    above = ""
    for token in tokens(page):
        if token.type == "inline":
            above = token.content
        elif token.type == "fence":
            language, *marks = shlex.split(token.info) or [""]
            file = re.search(r"(?:Save this as|Add this at the end of)\s+`(\S+)`:$", above)
            yield Block(language, dict(mark.partition("=")[::2] for mark in marks), token.content, file and file[1])
            above = ""


def save(block, folder):
    (file := folder / block.file).parent.mkdir(parents=True, exist_ok=True)
    with file.open("a", encoding="utf-8") as opened:
        opened.write(f"\n{block.text}" if opened.tell() else block.text)


def shows(printed, excerpt):
    """Whether each part of the excerpt between `...`s was printed, in order, however it is spaced."""
    parts = ("".join(part.split()) for part in excerpt.split("..."))
    return re.search(".*".join(map(re.escape, parts)), "".join(printed.split())) is not None


def perform(command, monkeypatch):
    """Returns its status and all that it printed. The package is installed already, so `uv run` is left out."""
    command = re.sub(r"^uv run (--extra \w+ )?", "", command)
    program, *arguments = (
        os.path.expanduser(word.replace("$PWD", os.getcwd())) for word in shlex.split(command, comments=True)
    )
    if program == "cd":
        monkeypatch.chdir(*arguments)
    elif program == "export":
        monkeypatch.setenv(*arguments[0].split("=", 1))
    elif program == "pitfalls" and arguments[0] not in APART:
        result = CliRunner().invoke(group, arguments, catch_exceptions=False)
        return result.exit_code, result.output
    else:
        environment = os.environ | {"PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])}
        streams = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "encoding": "utf-8"}
        done = subprocess.run(command, shell=True, env=environment, **streams)
        return done.returncode, done.stdout
    return 0, ""


def follow(page, monkeypatch):
    """Starts in the current folder."""
    printed = ""
    for block in blocks(page):
        if block.file:
            save(block, Path.cwd())
        elif "output" in block.marks:
            assert shows(printed, block.text), f"The page shows:\n{block.text}\nThe commands printed:\n{printed}"
        elif block.is_run:
            printed = ""
            for command in block.commands:
                status, output = perform(command, monkeypatch)
                stated = re.search(r"# exits with (\d)", command)
                assert status == (int(stated[1]) if stated else 0), f"{command}\n{output}"
                printed += output
