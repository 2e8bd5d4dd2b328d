"""An instructor's own lessons, made from the files that docs/authoring.md shows. test_manual.py runs its commands."""

import os
import shutil
from pathlib import Path

import manual
import pytest
from support import copy_lesson, pitfalls, run_cells, shown

from checker.course import catalogue


@pytest.fixture(scope="module")
def authored(tmp_path_factory):
    lessons = tmp_path_factory.mktemp("author") / "my-lessons"
    assert pitfalls("build", lessons, "--copy", "04").returncode == 0
    for block in manual.blocks("docs/authoring.md"):
        if block.file:
            manual.save(block, lessons.parent)
    assert pitfalls("build", lessons).returncode == 0
    return lessons


def test_a_student_gets_them_and_can_check_them_beside_ours(authored, tmp_path, monkeypatch):
    monkeypatch.setenv("PITFALLS_LESSONS", str(authored))
    assert pitfalls("lab", tmp_path, "--copy-only").returncode == 0
    assert (tmp_path / "30_negate.ipynb").exists()
    wrong, kept = run_cells(tmp_path, 'check("04_my_blocks", 2)', 'hint("04_guard", 1)')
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
    for original in (authored / "source").glob("30_*"):
        text = original.read_text("utf-8")
        (tmp_path / "source" / original.name).write_text(text.replace(old, new))
    assert pitfalls("build", tmp_path).returncode == 0
    done = pitfalls("verify", "30", "--mutants", env={**os.environ, "PITFALLS_LESSONS": str(tmp_path)})
    assert done.returncode == 1 and complaint in done.stdout


def test_verify_finds_a_lessons_header_from_any_folder(tmp_path):
    copy_lesson("31_in_c", tmp_path / "lessons")
    text = (source := tmp_path / "lessons" / "source") / "31_in_c.md"
    (source / "square.h").write_text("#define SQUARE(n) ((n) * (n))\n")
    text.write_text(text.read_text().replace("__device__ int result;", '#include "square.h"\n__device__ int result;'))
    assert pitfalls("build", source.parent).returncode == 0
    done = pitfalls("verify", "31_square", cwd=tmp_path, env={**os.environ, "PITFALLS_LESSONS": "lessons"})
    assert done.returncode == 0, done.stdout


def test_copying_a_lesson_again_keeps_the_authors_edits(authored):
    done = pitfalls("build", authored, "--copy", "04")
    assert done.returncode == 2 and "left as it is" in done.stderr
    assert "04_my_blocks" in (authored / "source" / "04_bounds_checks.md").read_text("utf-8")


def test_a_folder_that_the_first_release_built_still_works(tmp_path):
    """It is that release's `--copy 02`, with one exercise added."""
    shutil.unpack_archive(Path(__file__).with_name("lessons_from_0.1.0.zip"), tmp_path)
    environment = {**os.environ, "PITFALLS_LESSONS": str(tmp_path)}
    done = pitfalls("verify", "02", env=environment)
    assert "6 of 6 exercises hold" in done.stdout, done.stdout + done.stderr
    assert pitfalls("build", tmp_path).returncode == 0


def test_a_lesson_number_that_we_use_too_stays_the_instructors(authored, tmp_path, monkeypatch):
    (tmp_path / "instructor").mkdir()
    shutil.copy(authored / "instructor/30_negate.ipynb", tmp_path / "instructor/14_negate.ipynb")
    monkeypatch.setenv("PITFALLS_LESSONS", str(tmp_path))
    assert catalogue.find_lesson("14").name == "14_negate"
    assert catalogue.find_lesson("14_capstone").folder == catalogue.BUILT_IN


def test_a_build_replaces_no_notebook_that_was_written_by_hand(tmp_path):
    (mine := tmp_path / "04_bounds_checks.ipynb").write_text('{"cells": []}')
    done = pitfalls("build", tmp_path, "--copy", "04")
    assert (done.returncode, mine.read_text()) == (2, '{"cells": []}')
    assert "was not built from" in done.stderr
