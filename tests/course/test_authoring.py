"""Follows docs/authoring.md, block by block."""

import os
import re
import shlex
import shutil
from pathlib import Path

import pytest
from support import authoring_blocks, pitfalls, run_cells, shown

from checker.course import catalogue


@pytest.fixture(scope="module")
def authored(tmp_path_factory):
    folder, environment, printed = tmp_path_factory.mktemp("author"), dict(os.environ), ""
    for lead, language, text in authoring_blocks():
        if language != "sh":
            path = folder / re.search(r"`(my-lessons/\S+)`", lead)[1]
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("a", encoding="utf-8") as file:
                file.write("\n" * bool(file.tell()) + text + "\n")
            continue
        for program, *arguments in map(shlex.split, text.splitlines()):
            if program == "export":
                environment.update([arguments[0].split("=")])
            else:
                done = pitfalls(*arguments, cwd=folder, env=environment)
                assert done.returncode == 0, done.stdout + done.stderr
                printed += done.stdout
    return folder, environment, printed


def test_the_new_exercises_are_proved_and_handed_out(authored):
    folder, _, printed = authored
    assert "ok   30_negate" in printed and "ok   04_my_blocks" in printed
    assert "ok   31_doubled" in printed and "ok   31_square" in printed
    assert (folder / "my-work" / "30_negate.ipynb").exists()


def test_a_student_can_check_them_beside_ours(authored, monkeypatch):
    monkeypatch.setenv("PITFALLS_LESSONS", str(authored[0] / "my-lessons"))
    wrong, kept = run_cells(authored[0], 'check("04_my_blocks", 2)', 'hint("04_guard", 1)')
    assert "44 elements" in shown(wrong)
    assert "which values does `i` take" in shown(kept)


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ('Edit("if (i < n) ", "")', 'Edit("i < n", "n > i")', "'no guard' must fail with out-of-bounds"),
        ("-values,", "values,", "the solution must pass"),
        ("also_right=", "rules=[lambda run, case: run.stdout], also_right=", "with a `printf` and a `print` added"),
        ("(1, 33, 1031)", "(32, 64)", "this mutant passes"),
    ],
)
def test_verify_names_the_broken_rule(authored, tmp_path, old, new, complaint):
    (tmp_path / "source").mkdir()
    for original in (authored[0] / "my-lessons" / "source").glob("30_*"):
        text = original.read_text("utf-8")
        (tmp_path / "source" / original.name).write_text(text.replace(old, new))
    assert pitfalls("build", tmp_path).returncode == 0
    done = pitfalls("verify", "30", "--mutants", env={**os.environ, "PITFALLS_LESSONS": str(tmp_path)})
    assert done.returncode == 1 and complaint in done.stdout


def test_verify_finds_a_lessons_header_from_any_folder(authored, tmp_path):
    (source := tmp_path / "lessons" / "source").mkdir(parents=True)
    (source / "square.h").write_text("#define SQUARE(n) ((n) * (n))\n")
    for original in (authored[0] / "my-lessons" / "source").glob("31_*"):
        text = original.read_text("utf-8").replace(
            "__device__ int result;", '#include "square.h"\n__device__ int result;'
        )
        (source / original.name).write_text(text)
    assert pitfalls("build", source.parent).returncode == 0
    done = pitfalls("verify", "31_square", cwd=tmp_path, env={**os.environ, "PITFALLS_LESSONS": "lessons"})
    assert done.returncode == 0, done.stdout


def test_copying_a_lesson_again_keeps_the_authors_edits(authored):
    done = pitfalls("build", "my-lessons", "--copy", "04", cwd=authored[0])
    assert done.returncode == 2 and "left as it is" in done.stderr
    assert "04_my_blocks" in (authored[0] / "my-lessons" / "source" / "04_bounds_checks.md").read_text("utf-8")


def test_a_folder_that_the_first_release_built_still_works(tmp_path):
    """It is that release's `--copy 02`, with one exercise added."""
    shutil.unpack_archive(Path(__file__).with_name("lessons_from_0.1.0.zip"), tmp_path)
    environment = {**os.environ, "PITFALLS_LESSONS": str(tmp_path)}
    done = pitfalls("verify", "02", env=environment)
    assert "6 of 6 exercises hold" in done.stdout, done.stdout + done.stderr
    assert pitfalls("build", tmp_path).returncode == 0


def test_a_lesson_number_that_we_use_too_stays_the_instructors(authored, tmp_path, monkeypatch):
    (tmp_path / "instructor").mkdir()
    shutil.copy(authored[0] / "my-lessons/instructor/30_negate.ipynb", tmp_path / "instructor/14_negate.ipynb")
    monkeypatch.setenv("PITFALLS_LESSONS", str(tmp_path))
    assert catalogue.find_lesson("14").name == "14_negate"
    assert catalogue.find_lesson("14_capstone").folder == catalogue.BUILT_IN


def test_a_build_replaces_no_notebook_that_was_written_by_hand(tmp_path):
    (mine := tmp_path / "04_bounds_checks.ipynb").write_text('{"cells": []}')
    done = pitfalls("build", tmp_path, "--copy", "04")
    assert (done.returncode, mine.read_text()) == (2, '{"cells": []}')
    assert "was not built from" in done.stderr
