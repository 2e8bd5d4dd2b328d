"""The manual's commands work, and its links lead somewhere."""

import re
import shlex
import shutil
import zipfile
from urllib.parse import unquote, urlsplit

import click
import manual
import pytest
from manual import ROOT
from support import sample

from checker.commands._parsing import group
from checker.course import catalogue


def pages(*patterns):
    return sorted(file.relative_to(ROOT).as_posix() for pattern in patterns for file in ROOT.glob(pattern))


MANUAL = pages("*.md", "docs/*.md")
PAGES = MANUAL + pages("examples/**/README.md", "tests/*/README.md")
WITH_COMMANDS = [page for page in MANUAL if any(block.is_run for block in manual.blocks(page))]
GRADING = ["docs/instructors.md", "docs/assignments.md", "README.md"]  # Each makes a course and grades a download.


def spans(page, *kinds):
    return [child for token in manual.tokens(page) for child in token.children or () if child.type in kinds]


def anchors(page):
    """As GitHub makes them."""
    tokens = manual.tokens(page)
    headings = (tokens[at + 1].content for at, token in enumerate(tokens) if token.type == "heading_open")
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def leads_somewhere(page, target):
    address = urlsplit(target)
    file = ((ROOT / page).parent / unquote(address.path)).resolve() if address.path else ROOT / page
    return bool(address.scheme) or (file.exists() and (not address.fragment or address.fragment in anchors(file)))


def test_every_link_leads_to_a_file_and_a_heading():
    links = [(page, span) for page in PAGES for span in spans(page, "link_open", "image")]
    targets = [(page, span.attrs.get("href") or span.attrs["src"]) for page, span in links]
    targets += [("README.md", path) for path in re.findall(r'src="(.+?)"', (ROOT / "README.md").read_text("utf-8"))]
    for folder in ("checker", "notebooks/source"):
        for file in (file for file in (ROOT / folder).rglob("*") if file.suffix in (".py", ".toml", ".md")):
            targets += [("README.md", path) for path in re.findall(r"docs/[\w-]+\.md", file.read_text("utf-8"))]
    assert [link for link in targets if not leads_somewhere(*link)] == []
    assert set(pages("docs/*.md")) <= {target for page, target in targets if page == "README.md"}


def unknown_words(command):
    """Of each use of `pitfalls` in a command line: a subcommand or an option that it does not have."""
    for name, rest in re.findall(r"(?<![\w./-])pitfalls (?!pitfalls)([a-z]+)([^#&|]*)", command):
        if not (subcommand := group.get_command(click.Context(group), name)):
            yield name
        elif name != "exec":  # What follows it is another program's.
            words = shlex.split(rest.partition(" -- ")[0])
            known = subcommand.get_params(click.Context(subcommand))
            options = {option for parameter in known for option in (*parameter.opts, *parameter.secondary_opts)}
            yield from (word for word in words if word.startswith("--") and word.partition("=")[0] not in options)


def test_every_subcommand_and_option_exists_even_where_it_is_not_run():
    assert list(unknown_words("uv run pitfalls grade 04 --cvs a && pitfalls mark")) == ["--cvs", "mark"]
    for page in PAGES:
        lines = [line for block in manual.blocks(page) if block.language == "sh" for line in block.commands]
        lines += [span.content for span in spans(page, "code_inline")]
        assert [(page, line, word) for line in lines for word in unknown_words(line)] == []


def test_no_block_escapes_being_run_without_a_reason():
    for page in MANUAL:
        for block in manual.blocks(page):
            assert block.language not in ("", "bash", "shell", "console"), (page, block.text)
            assert block.marks.keys() <= {"not-run", "output"} and block.marks.get("not-run") != "", (page, block.text)


def download(home):
    """What the pages suppose that an instructor has taken from Canvas, where one student has everything right."""
    (folder := home / "Downloads").mkdir()
    answers = {
        "submissions.zip": catalogue.BUILT_IN / "instructor" / "04_bounds_checks.ipynb",
        "blur.zip": ROOT / "examples" / "assignments" / "blur" / "solution" / "blur.cu",
    }
    for name, answer in answers.items():
        with zipfile.ZipFile(folder / name, "w") as archive:
            archive.write(answer, f"kingada_11_500_{answer.name}")
    sheet = 'Student,ID,SIS Login ID,Section,Bounds checks (1),Blur an image (2)\n"King, Ada",11,ada,A,,\n'
    (folder / "gradebook.csv").write_text(sheet)


@pytest.mark.skipif(not shutil.which("make"), reason="The worked assignments are built with make")
@pytest.mark.parametrize("page", [page for page in WITH_COMMANDS if page not in GRADING] + sample(GRADING, 3))
def test_a_reader_can_follow(page, tmp_path, monkeypatch, in_process):
    shutil.copytree(ROOT / "examples", tmp_path / "clone" / "examples")
    download(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.chdir(tmp_path / "clone")
    manual.follow(page, monkeypatch)
