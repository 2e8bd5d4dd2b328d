"""Whose work a download holds, what its files are called, and how a wrong one is taken back."""

import csv
import errno
import json
import os
import sqlite3
import zipfile
from pathlib import Path

import pytest
from own_lesson import work
from submissions import zipped

from checker.classroom.lms import history
from checker.classroom.lms.history import Download, Work

UUID = "0b9e1c52-7a3f-4d68-9c11-5e2f8a7d6b40"
LAYOUTS = {
    "canvas": lambda name, number: f"{name}_{ord(name[0])}_{number}_a.ipynb",
    "moodle": lambda name, number: f"{name}_{ord(name[0])}_assignsubmission_file/a.ipynb",
    "folders": lambda name, number: f"all/{name}/a.ipynb",
}


def download(room, name, answers, layout="canvas", number=1):
    members = {LAYOUTS[layout](student, number): work(room, {"a": a}) for student, a in answers.items()}
    return zipped(room.root.parent / name, members)


def brief(table):
    return {name.partition("_")[0]: (row["status"], row["score"]) for name, row in table.items()}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_the_right_download_forced_leaves_no_trace_of_another_sections(own, layout):
    _, room = own
    right = download(room, "right.zip", {"ada": 1, "ben": 1}, layout)
    before = room.grade(right)
    room.grade(download(room, "other.zip", {"ben": 5, "yan": 1, "zed": 1}, layout, number=2))
    room.run("feedback")
    assert room.grade(right, "--force") == before
    assert "--force undoes other.zip" in room.output
    with room.gradebook() as book:
        assert {student.id for student in book.students} == set(before)
    (trace,) = (file for file in room.snapshot() if "zed" in file.relative_to(room.root).as_posix())
    assert "replaced" in trace.parts
    assert b"zed" not in (room.root / "results" / room.lesson / "senders.json").read_bytes()


def test_late_work_outlives_an_undo_and_takes_nothing_from_the_others(own):
    _, room = own
    right = download(room, "right.zip", {"ada": 1, "ben": 1, "cy": 1}, "moodle")
    late = download(room, "late.zip", {"di": 1}, "moodle")
    room.grade(right)
    before = room.grade(late, "--force")
    assert brief(before) == dict.fromkeys(["ada", "ben", "cy", "di"], ("graded", "2"))
    room.grade(download(room, "other.zip", {"yan": 1, "zed": 1}, "moodle"))
    assert room.grade(right, "--force") == before
    assert room.grade(late, "--force") == before


def test_a_download_in_doubt_is_held_back_until_it_is_confirmed_or_undone(own):
    _, room = own
    other = download(room, "other.zip", {"yan": 1, "zed": 1})
    right = download(room, "right.zip", {"ada": 1, "ben": 1})
    room.grade(other)
    assert brief(room.grade(right, "--force"))["zed"] == ("needs-review", "2")
    assert "--undo to withdraw it" in room.output
    assert brief(room.grade(other))["zed"] == ("graded", "2")
    assert list(brief(room.grade(other, "--undo"))) == ["ada", "ben"]
    before = room.snapshot()
    assert "no record of taking other.zip" in room.run("grade", other, "--undo", status=2)
    assert "needs the download" in room.run("grade", "--undo", status=2)
    assert room.snapshot() == before


def test_an_undo_brings_earlier_work_back_and_keeps_manual_grades_and_the_roster(own):
    _, room = own
    with room.gradebook() as book:
        book.add_student("yan", lms_user_id=str(ord("y")))
    room.grade(download(room, "right.zip", {"ada": 1}))
    room.grade(other := download(room, "other.zip", {"ada": 5, "yan": 1, "zed": 1}, number=2))
    room.set_by_hand("zed_122", "15_b", 1)
    assert brief(room.grade(other, "--undo")) == {
        "ada": ("graded", "2"),
        "yan": ("missing", ""),
        "zed": ("missing", ""),
    }
    assert brief(room.grade(other)) == {"ada": ("graded", "0"), "yan": ("graded", "2"), "zed": ("graded", "3")}


@pytest.mark.parametrize(
    ("earlier", "forced", "wrong", "is_certain"),
    [
        (["abc", "xyz", "uv"], "abc", ["xyz", "uv"], True),
        (["abc", "xyz", "d"], "abcd", ["xyz"], True),  # a fresh download of the right assignment
        (["abc", "abcd", "x"], "abc", ["x"], True),
        (["abc", "DE"], "abc", [], False),
        (["abcde", "f"], "abcde", ["f"], False),
        (["abc", "xyz"], "xyz", [], False),  # two sections in one course
        (["abc", "de", "xyz"], "de", [], False),
        (["a"], "b", [], False),
        (["abc"], "DEF", [], False),
    ],
)
def test_which_downloads_a_forced_one_takes_for_mistakes(earlier, forced, wrong, is_certain):
    def made(senders):
        """Each letter is a sender, and a capital is one whom Canvas marks as late."""
        return Download(senders, {letter: Work(letter, letter, is_late=letter.isupper()) for letter in senders})

    found, certainty = history.mistakes(list(map(made, earlier)), made(forced))
    assert ([one.name for one in found], certainty) == (wrong, is_certain)


@pytest.mark.parametrize(
    ("sent", "also"),
    [
        (["part-1.cu", "part-2.cu", "matrix-1024.txt", "run-8.sh", "data-01.csv"], {}),
        (["kernel-3.cu", "util.h"], {"kernel.cu": "kernel-3.cu"}),
        ([f"helper-{UUID}.py", "in-2.tar.gz"], {"helper.py": f"helper-{UUID}.py", "in.tar.gz": "in-2.tar.gz"}),
        (["part-1-1.cu", "part-2-1.cu"], {"part-1.cu": "part-1-1.cu", "part-2.cu": "part-2-1.cu"}),
        (["data.txt", "Data-1.txt"], {}),
    ],
)
def test_every_file_from_canvas_keeps_its_name_and_a_renumbered_one_also_has_its_first(own, tmp_path, sent, also):
    _, room = own
    members = {f"ada_1_{number}_{name}": name for number, name in enumerate(sent, 2)}
    room.grade(zipped(tmp_path / "a.zip", members | {"ada_1_1_a-1.ipynb": work(room, {})}))
    folder = room.file("submitted", "ada_1").parent
    held = {file.name: file.read_text() for file in folder.iterdir() if file.suffix != ".ipynb"}
    assert held == {name: name for name in sent} | also


def test_two_notebooks_of_one_canvas_attempt_are_rivals(own, tmp_path):
    _, room = own
    members = {"ada_1_1_a.ipynb": work(room, {"a": 1}), "ada_1_2_a-1.ipynb": work(room, {"a": 5})}
    assert "holds different answers" in room.grade(zipped(tmp_path / "a.zip", members))["ada_1"]["reason"]


@pytest.mark.parametrize("joint", ["/", "_/", "_"])
def test_moodles_default_group_is_graded_and_exported(own, tmp_path, joint):
    _, room = own
    groups = {"Default group": 1, "Blue_3": 5}
    members = {f"{group}_assignsubmission_file{joint}a.ipynb": work(room, {"a": a}) for group, a in groups.items()}
    assert list(room.grade(zipped(tmp_path / "a.zip", members))) == ["Blue", "Default_group"]
    rows = [f"Participant {n},Al {n},,{group},,5" for n, group in enumerate(["Default group", "Blue"] * 2, 1)]
    (tmp_path / "a.csv").write_text("\n".join(["Identifier,Full name,Status,Group,Grade,Maximum Grade", *rows]))
    output = room.run("export", tmp_path / "a.csv", "--feedback-zip", tmp_path / "pages.zip")
    filled = csv.DictReader((tmp_path / "a-filled.csv").read_text("utf-8-sig").splitlines())
    assert [row["Grade"] for row in filled] == ["2", "0", "2", "0"]
    assert f"Default_group-{room.lesson}.html yourself" in output
    with zipfile.ZipFile(tmp_path / "pages.zip") as archive:
        assert [name.split("_")[1] for name in archive.namelist()] == ["3"]


@pytest.mark.parametrize(("name", "encoding"), [("王伟", "gbk"), ("Иван", "cp1251"), ("José", "cp1252")])
def test_names_in_an_encoding_that_is_not_stated_change_nothing(own, tmp_path, pitfalls, name, encoding):
    _, room = own
    before, roster, stand_in = room.snapshot(), tmp_path / "roster.csv", "#" * len(name.encode(encoding))
    roster.write_text(f"id,first_name\nada,Ada\nw,{name}\n", encoding)
    assert "Line 3 of roster.csv is not UTF-8" in pitfalls("course", room.root, "--roster", roster, status=2)
    archive = zipped(tmp_path / "a.zip", {f"{stand_in}_7_assignsubmission_file/a.ipynb": "{}"})
    archive.write_bytes(archive.read_bytes().replace(f"{stand_in}_7".encode(), f"{name}_7".encode(encoding)))
    assert "names in a.zip are not UTF-8" in room.run("grade", archive, status=2)
    assert room.snapshot() == before
    roster.write_text(f"id\tfirst_name\nw\t{name}\n", "utf-16")
    pitfalls("course", room.root, "--roster", roster)
    assert room.grade()["w"]["name"] == name


@pytest.mark.parametrize("number", [errno.ENOSPC, errno.EROFS])
def test_a_disk_that_refuses_a_students_file_is_named_and_the_earlier_work_stays(own, monkeypatch, number):
    _, room = own
    room.grade(download(room, "first.zip", {"ada": 1}))
    second, before, write = download(room, "second.zip", {"ada": 5}, number=2), room.snapshot(), Path.write_bytes

    def refuse_notebooks(file, data):
        if data.startswith(b"{") and "cells" in json.loads(data):
            raise OSError(number, os.strerror(number))
        return write(file, data)

    monkeypatch.setattr(Path, "write_bytes", refuse_notebooks)
    assert room.run("grade", second, status=2).endswith(f"{os.strerror(number)}.\n")
    assert room.snapshot() == before


def test_a_lock_that_cannot_be_made_is_not_blamed_on_another_grader(own, monkeypatch):
    _, room = own
    connect = sqlite3.connect

    def read_only(file, *arguments, **options):
        if str(file).endswith(".lock"):
            return connect(f"{Path(file).with_name('absent').as_uri()}?mode=ro", uri=True)
        return connect(file, *arguments, **options)

    monkeypatch.setattr(sqlite3, "connect", read_only)
    output = room.run("grade", status=2)
    assert "cannot be used: unable to open" in output and "Another" not in output
