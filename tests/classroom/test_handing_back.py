import csv
import io
import re
import zipfile
from collections import Counter

import pytest
from submissions import LESSON, SOLUTIONS, answered, saved, zipped

from checker.classroom.gradebook.standings import Standing
from checker.classroom.lms import filling, matching
from checker.classroom.pages import report
from checker.classroom.submission.assignment import Assignment
from checker.course import catalogue
from checker.errors import UsageError

ASSIGNMENT = Assignment.load(catalogue.find_lesson(LESSON).instructor_notebook)
STANDINGS = [
    Standing("a", "graded", score=5.5),
    Standing("b", "graded", score=11),
    Standing("c", "needs-review", score=3),
]
STUDENTS = matching.Directory(
    [(f"{system}:{number}", name) for system in ("canvas", "moodle") for number, name in enumerate("abc", 1)]
)
CANVAS = [
    ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "Quiz (7)", "Lab 4: bounds checks (8)", "Final Score"],
    ["", "", "", "", "", "", "Manual Posting", ""],
    ["    Points Possible", "", "", "", "", "5", "11", "(read only)"],
    ["Núñez, José", "1", "007", "ada", "A", "4", "", "80"],
    ["=1+1", "2", "008", "ben", "A", "EX", "", "0"],
    ["Third, C", "3", "009", "cy", "A", "", "", ""],
    ["Absent, D", "4", "010", "di", "A", "", "", ""],
]
MOODLE = [
    ["ID", "Vollständiger Name", "Status", "Bewertung", "Bestwertung", "Zuletzt geändert (Bewertung)"],
    ["Teilnehmer/in2", "=1+1", "Abgegeben", "", "100,00", "-"],
    ["Teilnehmer/in1", "José Núñez", "Abgegeben", "", "100,00", "-"],
    ["Teilnehmer/in3", "C Third", "Abgegeben", "", "100,00", "-"],
]
SAVES = [(",", "utf-8"), (",", "utf-8-sig"), (";", "utf-8-sig"), ("\t", "utf-16")]


def written(folder, rows, delimiter=",", encoding="utf-8"):
    with (folder / "sheet.csv").open("w", encoding=encoding, newline="") as file:
        csv.writer(file, delimiter=delimiter).writerows(rows)
    return folder / "sheet.csv"


def filled(file, delimiter=",", standings=STANDINGS, students=STUDENTS, **options):
    result = filling.fill(filling.read(file), ASSIGNMENT, standings, students, **options)
    return list(csv.reader(io.StringIO(result.data.decode("utf-8-sig")), delimiter=delimiter)), result.notes


@pytest.mark.parametrize(("delimiter", "encoding"), SAVES)
def test_a_canvas_export_changes_only_in_the_lessons_column(tmp_path, delimiter, encoding):
    rows, notes = filled(written(tmp_path, CANVAS, delimiter, encoding), ";" if delimiter == ";" else ",")
    expected = [list(row) for row in CANVAS]
    expected[3][6], expected[4][6], expected[4][0] = "5,5" if delimiter == ";" else "5.5", "11", "'=1+1"
    assert rows == expected
    assert notes == ["Third, C: needs-review, left blank", "Absent, D: missing, left blank"]


@pytest.mark.parametrize(("delimiter", "encoding"), SAVES)
def test_a_translated_moodle_worksheet_is_filled_to_its_own_scale(tmp_path, delimiter, encoding):
    rows, _ = filled(written(tmp_path, MOODLE, delimiter, encoding))
    assert [(row[1], row[3], row[5]) for row in rows[1:]] == [
        ("'=1+1", "100", "-"),
        ("José Núñez", "50", "-"),
        ("C Third", "", "-"),
    ]


@pytest.mark.parametrize("rows", [CANVAS, MOODLE])
def test_a_sheet_in_an_encoding_that_is_not_stated_is_refused(tmp_path, rows):
    with pytest.raises(UsageError, match="save the sheet as CSV UTF-8"):
        filled(written(tmp_path, rows, encoding="cp1252"))


def test_the_notes_tell_namesakes_apart(tmp_path):
    _, notes = filled(written(tmp_path, [*CANVAS, ["Third, C", "5", "011", "cy2", "A", "", "", ""]]))
    assert [note.partition(":")[0] for note in notes] == ["Third, C (ID 3)", "Absent, D", "Third, C (ID 5)"]
    _, notes = filled(written(tmp_path, [*MOODLE, ["Teilnehmer/in4", *MOODLE[3][1:]]]))
    assert [note.partition(":")[0] for note in notes[1:]] == ["C Third (Teilnehmer/in3)", "C Third (Teilnehmer/in4)"]


def test_a_grade_in_the_sheet_stays_unless_asked(tmp_path):
    file = written(tmp_path, CANVAS)
    assert [row[5] for row in filled(file, wanted_column="quiz")[0][3:5]] == ["4", "EX"]
    assert [row[5] for row in filled(file, wanted_column="quiz", overwrite=True)[0][3:5]] == ["2.5", "5"]


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ([CANVAS[0], ["A", "1.23E+11"]], "rounded the ID"),
        ([CANVAS[0], ["A", "99"]], "No row"),
        ([CANVAS[0], ["Núñez", " José", *CANVAS[3][1:]]], "more cells"),
        ([CANVAS[0], [*CANVAS[2][:6], "1E+2"], CANVAS[3]], "not a plain number"),
        ([["a", "b", "c", "d"]], "neither"),
    ],
)
def test_a_sheet_that_cannot_be_trusted_is_refused(tmp_path, rows, cause):
    with pytest.raises(UsageError, match=cause):
        filled(written(tmp_path, rows))


def test_canvas_with_two_name_columns_a_grading_period_and_an_unassigned_student(tmp_path):
    file = written(
        tmp_path,
        [
            ["LastName", "FirstName", "ID", "SIS Login ID", "Section", "Bounds checks (8)", "Final Score (2027)"],
            ["    Points Possible", "", "", "", "", "11.00", "(read only)"],
            ["King", "+Ada", "1", "ada", "A", "", "80"],
            ["Neil", "Ben", "2", "ben", "A", "N/A", "0"],
        ],
        encoding="utf-8-sig",
    )
    result = filling.fill(filling.read(file), ASSIGNMENT, STANDINGS[:2], STUDENTS, overwrite=True)
    assert result.data.startswith(b"LastName,")
    assert result.data.splitlines()[2:] == [b"King,'+Ada,1,ada,A,5.5,80", b"Neil,Ben,2,ben,A,N/A,0"]
    assert result.notes == ["Neil, Ben: not assigned in Canvas, or still anonymous there, left N/A"]
    with pytest.raises(UsageError, match="takes no grades"):
        filled(file, wanted_column="Final Score")


def test_grades_that_moodle_would_skip_are_named_and_its_rows_are_equally_long(tmp_path):
    worksheet = [
        ["Identifier", "Status", "Grade", "Maximum Grade", "Grade can be changed", "Last modified (grade)"],
        ["Participant 1", "Submitted", "", "11.00", "No", "-"],
        ["Participant 2", "Submitted", "", "11.00", "Yes", "-", "", ""],
        ["Participant 3", "Submitted", "", "11.00", "Yes"],
    ]
    standings = [Standing(name, "graded", score=score) for name, score in zip("abc", (5, 11, 12), strict=True)]
    rows, notes = filled(written(tmp_path, worksheet), standings=standings)
    assert [(row[2], len(row)) for row in rows[1:]] == [("", 6), ("11", 6), ("", 6)]
    assert notes == [
        "Participant 1: locked or overridden in Moodle, left blank",
        "Participant 3: 12 is above the maximum, which Moodle refuses, left blank",
    ]


def test_a_moodle_groups_grade_and_feedback_go_to_its_members_alone(course, tmp_path, in_process):
    one_point = answered({"04_spare_threads": SOLUTIONS["04_spare_threads"]})
    members = {
        "RD 1_2_assignsubmission_file/a.ipynb": saved(one_point),
        "Blue_3_assignsubmission_file/a.ipynb": saved(answered({})),
    }
    course.grade(zipped(tmp_path / "download.zip", members))
    people = [(1, "R&D_1"), (2, "Blue"), (3, "Absent"), (4, "R&D_1")]
    rows = [[f"Teilnehmer/in{number}", "A Name", "Abgegeben", group, "", "11,00"] for number, group in people]
    sheet = written(tmp_path, [["ID", "Name", "Status", "Gruppe", "Bewertung", "Bestwertung"], *rows])
    course.run("export", sheet, "--feedback-zip", tmp_path / "pages.zip")
    rows = csv.reader((tmp_path / "sheet-filled.csv").read_text(encoding="utf-8-sig").splitlines())
    assert [row[4] for row in rows][1:] == ["1", "0", "", "1"]
    with zipfile.ZipFile(tmp_path / "pages.zip") as archive:
        # Moodle splits a name into the person, the id, the plugin's type and name, and the file.
        pages = {tuple(name.split("_", 4)[1:]): b"1 of 11" in archive.read(name) for name in archive.namelist()}
    plugin = ("assignsubmission", "file")
    assert pages == {("2", *plugin, f"RD_1-{LESSON}.html"): True, ("3", *plugin, f"Blue-{LESSON}.html"): False}
    canvas = written(tmp_path, [CANVAS[0], ["A", "1", "", "blue"]])
    assert "needs a Moodle worksheet" in course.run("export", canvas, "--feedback-zip", tmp_path / "b.zip", status=2)


@pytest.mark.parametrize(
    ("lesson", "headings", "chosen"),
    [
        ("04", ["Midterm"], None),
        ("04", ["Lab 4"], None),
        ("04", ["Bounds checks quiz"], None),
        ("04", ["Lab 3: bounds checks"], None),
        ("04", ["Bounds checks", "Bounds checks (resit)"], None),
        ("14", ["Capstone project", "Lab 14"], None),
        ("14", ["Capstone", "Lab 14"], None),
        ("14", ["Capstone project"], None),
        ("14", ["Lab 14: Capstone", "Quiz 14"], 0),
        ("04", ["Midterm", "HW04 - Missing Bounds Checks"], 1),
        ("04", ["04_bounds_checks", "Lab 5"], 0),
    ],
)
def test_canvas_column_is_chosen_only_beyond_doubt(tmp_path, lesson, headings, chosen):
    header = [*CANVAS[0][:5], *(f"{heading} ({number})" for number, heading in enumerate(headings, 70))]
    sheet = filling.read(written(tmp_path, [header, CANVAS[3][:5]]))
    assignment = Assignment.load(catalogue.find_lesson(lesson).instructor_notebook)
    if chosen is None:
        with pytest.raises(UsageError, match="--column"):
            sheet.grade_column(assignment, None)
    else:
        assert sheet.grade_column(assignment, None)[0] == 5 + chosen


@pytest.mark.parametrize(
    "header",
    [
        ["Identifier", "Full name", "Email address", "Username", "Status", "Grade", "Maximum Grade"],
        ["ID", "Name", "E-Mail", "Anmeldename", "Status", "Bewertung", "Bestwertung"],
    ],
)
def test_a_moodle_namesake_who_submitted_nothing_gets_nothing(tmp_path, header):
    people = [(1, "Al Bo", "al.bo2"), (2, "Cy Do", "cy.do"), (9, "Al Bo", "al.bo")]
    rows = [[f"Participant {number}", name, f"{login}@a.b", login, "", "", "11"] for number, name, login in people]
    students = matching.Directory(STUDENTS.ids, [("al.bo@a.b", "a")], {"moodle:1": "Al Bo", "moodle:2": "Cy Do"})
    assert [row[5] for row in filled(written(tmp_path, [header, *rows]), students=students)[0][1:]] == ["5.5", "11", ""]
    another_assignments = [[row[0] + "0", *row[1:]] for row in rows]
    with pytest.raises(UsageError, match="same assignment"):
        filled(written(tmp_path, [header, *another_assignments]), students=students)


def test_groups_that_a_file_name_cannot_tell_apart_get_no_grade(tmp_path):
    groups = enumerate(["R&D", "RD", "Team 1.1", "Team 11"], 1)
    rows = [[f"Participant {number}", "A Name", "", group, "", "11"] for number, group in groups]
    file = written(tmp_path, [["Identifier", "Full name", "Status", "Group", "Grade", "Maximum Grade"], *rows])
    rows, notes = filled(file, students=matching.Directory(STUDENTS.ids, [], {"moodle:1": "RD", "moodle:2": "Team 11"}))
    assert [row[4] for row in rows[1:]] == ["", "", "", "11"]
    assert "more than one group" in notes[0]


@pytest.mark.parametrize(
    ("ids", "logins", "grades"),
    [
        ([("canvas:1", "a")], [("ben", "a")], ["5.5", ""]),  # A login never outweighs an id.
        ([("canvas:1", "a")], [("ada", "b")], ["", ""]),
        ([], [("ada", "a"), ("ben", "a")], ["", ""]),
    ],
)
def test_a_canvas_row_in_doubt_gets_no_grade(tmp_path, ids, logins, grades):
    rows, _ = filled(written(tmp_path, CANVAS), students=matching.Directory(ids, logins))
    assert [row[6] for row in rows[3:5]] == grades


@pytest.mark.parametrize("text", ["=1+1", "+1+1", "-1+1", "@SUM(1)", " - a list", "\t=1"])
def test_a_students_text_stays_text_in_any_column(tmp_path, text):
    rows, _ = filled(written(tmp_path, [[*MOODLE[0], "Online text", "Other"], [*MOODLE[2], text, "-1,5"]]))
    assert rows[1][-3:] == ["-", f"'{text}", "-1,5"]


def test_export_finds_students_by_login_and_leaves_the_sheet_alone(graded, tmp_path):
    before = written(tmp_path, CANVAS).read_bytes()
    assert "Third, C: unreadable" in graded.run("export", tmp_path / "sheet.csv")
    rows = csv.reader((tmp_path / "sheet-filled.csv").read_text(encoding="utf-8-sig").splitlines())
    assert [row[6] for row in rows][3:] == ["11", "1", "", ""]
    for name in ("sheet.csv", "work.ipynb", "notes.csv"):
        if not (kept := tmp_path / name).exists():
            kept.write_text("mine")
        content = kept.read_bytes()
        for command in (("export", tmp_path / "sheet.csv", "--overwrite"), ("report",), ("gradescope",)):
            graded.run(*command, "--output", kept, status=2)
            assert kept.read_bytes() == content
    assert (tmp_path / "sheet.csv").read_bytes() == before


def test_feedback_has_the_diagnosis_picture_and_comment_and_no_secret(graded):
    with graded.gradebook() as book:
        book.find_comment(
            "04_review_halve_answer", LESSON, LESSON, "ben"
        ).manual_comment = "**Nearly**: `i < n` <script>1</script> [a](javascript:1) ![b](http://a/b)"
        book.db.commit()
    graded.run("feedback")
    ben, cy = (graded.file("feedback", name).with_suffix(".html").read_text("utf-8") for name in ("ben", "cy"))
    assert all(
        words in ben
        for words in ("1 of 11 points", "out-of-bounds", "data:image/png", "<strong>Nearly</strong>: <code>i &lt; n")
    )
    assert "Exercise 3: it passed the author" in ben
    assert (graded.root / "handback" / LESSON / f"ben-{LESSON}.html").read_text("utf-8") == ben
    assert "&lt;script&gt;alert(1)" in ben
    secrets = (
        "<script",
        'href="javascript',
        'src="http',
        "smooth_kernel",
        "solution(",
        (graded.root / "seed.txt").read_text().strip(),
    )
    assert not any(words in ben for words in secrets)
    assert "smooth_kernel" in SOLUTIONS["04_stencil"]
    assert "could not be read" in cy


def test_the_report_groups_the_rarer_wordings_of_a_mistake_under_it():
    tally = report.Tally(mistakes={"race": Counter("aaabbccde")})
    page = report.page(ASSIGNMENT, [], {"Exercise 1": tally})
    assert re.search(r">2</td><td[^>]*>race</td><td[^>]*>\(the same mistake, in other words\)", page)


def test_the_report_counts_each_mistake(graded):
    lines = [" ".join(line.split()) for line in graded.run("report").splitlines()]
    assert "Exercise 3: it passed the author's test (review) 1 0 out-of-bounds 1" in lines
    assert "Exercise 2: keep the spare threads out (repair) 1 1" in lines
    page = (graded.root / "reports" / f"{LESSON}.html").read_text(encoding="utf-8")
    assert all(words in page for words in ("data:image/png", "2 graded", "1 unreadable", "1 of 2 passed"))
