"""An assignment's manifest, release, hand-ins and comparison of outputs. Nothing here is built."""

import io
import random
import re
import tarfile
import zipfile
from pathlib import PurePosixPath
from types import SimpleNamespace

import numpy as np
import pytest

from checker.classroom.assignments import cases, checking, folder, hand_ins, notebook, outputs, releasing, verifying
from checker.classroom.assignments.marking import SourceRunner
from checker.classroom.lms import senders
from checker.classroom.submission.archives import Member
from checker.classroom.submission.assignment import Assignment
from checker.emulator.events import Copied, HostData
from checker.errors import UsageError
from checker.worker.run import Run

MANIFEST = """\
title = "Weighted totals"
submit = ["sums.cu"]
build = "make"

[[case]]
name = "short"
run = "./totals data/short.txt"
expect = "data/short.out"

[[case]]
name = "long"
run = "./totals data/long.txt"
expect = "data/long.out"
points = 3
hidden = true
"""
RIGHT = "int i = threadIdx.x;\ntotals[i] = weights[i] * values[i];\n"
FILES = {
    "Makefile": "totals: main.cu sums.cu",
    "main.cu": "int main() {}",
    "sums.cu": "// to do",
    "solution/sums.cu": RIGHT,
    **{f"data/{name}": f"the data of {name}" for name in ("short.txt", "short.out", "long.txt", "long.out")},
}
UUID = "0b9e1c52-7a3f-4d68-9c11-5e2f8a7d6b40"


def write(root, files):
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return root


@pytest.fixture
def made(tmp_path):
    def make(old="", new="", files=()):
        assert old in MANIFEST
        text = MANIFEST.replace(old, new, 1)
        return folder.read(write(tmp_path / "totals", FILES | {"assignment.toml": text} | dict(files)))

    return make


def zipped(files):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def tarred(name, content):
    with tarfile.open(fileobj=(buffer := io.BytesIO()), mode="w:gz") as archive:
        (entry := tarfile.TarInfo(name)).size = len(content)
        archive.addfile(entry, io.BytesIO(content))
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("old", "new", "line", "suggestion"),
    [
        ("points = 3", "pionts = 3", 14, "Did you mean 'points'?"),
        ("points = 3", 'points = "3"', 14, "no quotes"),
        ("points = 3", "points = -1", 14, "from 0 up"),
        ("hidden = true", "hidden = True", 15, "Write true or false"),
        ('"make"', "make", 3, "double quotes"),
        ('"make"', "“make”", 3, "straight quotes"),
        ("data/long.out", "data\\long.out", 13, "Write / in a path"),
        ("data/long.out", "data/lnog.out", 13, "Did you mean 'data/long.out'?"),
        ("data/long.out", "../long.out", 13, "outside"),
        ('"data/long.out"', '"Test PASSED"', 13, "use contains"),
        ('\n[[case]]\nname = "long"', '\nname = "long"', 10, "Is a [[case]] missing"),
        ('[[case]]\nname = "long"', '[[cases]]\nname = "long"', 10, "Did you mean 'case'?"),
        ('name = "long"', 'name = "Short"', 11, "already the name"),
        ('run = "./totals data/long.txt"\n', "", 10, 'run = "./program'),
        ("data/long.txt", "data/long.txt | diff - key", 12, "in judge"),
        ("data/long.txt", "data/long.txt 2>&1", 12, "only standard output"),
        ("data/long.txt", "< data/Long.txt", 12, "Did you mean 'data/long.txt'?"),
        ("sums.cu", "sum.cu", 2, "no solution/sum.cu. Did you mean 'sums.cu'?"),
        ("points = 3", 'title = "x"', 14, "Move it above"),
        ("points = 3", 'rules = ["use_shared_memory"]', 14, "Did you mean 'uses_shared_memory'?"),
        ("points = 3", """rules = ["at_most('launches', 'two')"]""", 14, "at_most('launches', 2)"),
        ("points = 3", """rules = ["at_most('kernels', 2)"]""", 14, "It counts: "),
        ("points = 3", 'forbids = ["leaks"]', 14, "Did you mean 'leak'?"),
        ("points = 3", "weights = { result = 2 }", 14, "partial_credit = true"),
        ("points = 3", "ignore = ['time (']", 14, "regular expression"),
        ('build = "make"', 'build = "make"\ntolerance = "small"', 4, "a number"),
        ('build = "make"', 'build = "make"\nprivate = ["data/short.*"]', 6, "Add hidden = true"),
        ('build = "make"', 'build = "make -f Makefile"\nprivate = ["Makefile"]', 6, "Makefile is private"),
        ("title", "format = 2\ntitle", 1, "later cuda-pitfalls"),
    ],
)
def test_a_slip_in_the_manifest_gets_its_line_and_a_suggestion(made, old, new, line, suggestion):
    with pytest.raises(UsageError, match=rf"assignment\.toml:{line}: .*{re.escape(suggestion)}"):
        made(old, new)


def test_a_manifest_saved_on_windows_is_the_same(made):
    saved = made(files={"assignment.toml": MANIFEST.replace("\n", "\r\n").encode("utf-8-sig")})
    assert saved.manifest.table.values == made().manifest.table.values
    with pytest.raises(UsageError, match="not UTF-8"):
        made(files={"assignment.toml": MANIFEST.encode("utf-16")})


@pytest.mark.parametrize("argument", ["data/short.txt", "data", "--in=./data/short.txt", "< data/short.txt"])
def test_a_program_gets_its_own_input_but_no_key_and_no_other_hidden_input(made, argument):
    found = made("data/short.txt", argument, {"totals": "built", "obj/main.o": "built", ".git/config": ""})
    short, long = found.manifest.cases
    code = {"Makefile", "main.cu", "sums.cu", "obj/.gitkeep"}
    assert set(found.released) == code | {"data/short.txt", "data/short.out"}
    assert set(found.for_run(short)) == set(found.for_build(long)) == code | {"data/short.txt"}
    assert set(found.for_run(long)) == code | {"data/short.txt", "data/long.txt"}


@pytest.mark.parametrize(
    ("command", "program", "arguments", "stdin", "stdout"),
    [
        ("./totals 1 2 0<data/long.txt 1>got.txt 2>/dev/null", "totals", ("1", "2"), "data/long.txt", "got.txt"),
        ("cd src && ./totals ../data/long.txt > got.txt", "src/totals", ("../data/long.txt",), "", "src/got.txt"),
        ("cd data; ../totals 2 < long.txt", "totals", ("2",), "data/long.txt", ""),
    ],
)
def test_a_command_is_read_as_a_shell_would(made, command, program, arguments, stdin, stdout):
    found = made("./totals data/long.txt", command)
    case = found.manifest.cases[1]
    assert (case.program, case.arguments, case.stdin, case.stdout) == (program, arguments, stdin, stdout)
    assert "data/long.txt" in found.for_run(case).keys() - found.released.keys()


def test_formgraders_copy_does_not_show_a_hidden_cases_arguments(made, tmp_path):
    found = made()
    runner = SourceRunner(Assignment.of(notebook.of(found.manifest), tmp_path / "totals.ipynb"), tmp_path / "totals")
    shown = repr(runner.read(write(tmp_path / "ada", {"sums.cu": "mine"})).placed)
    assert "data/short.txt" in shown and "data/long.txt" not in shown


@pytest.mark.parametrize(("build", "is_shown"), [("make", True), ("make other", True), ("make N=4097", False)])
def test_a_hidden_cases_build_is_not_shown_if_it_has_a_value(made, build, is_shown):
    found = made("points = 3", f"build = '{build}'")
    assert found.may_show_build(found.manifest.cases[1]) == is_shown


def test_long_floats_with_no_tolerance_are_pointed_out(made):
    files = {"data/short.out": "1234567 2.500000", "data/long.out": "sum 12.345678"}
    (caution,) = verifying._exact_floats(made(files=files), {})
    assert "long: 12.345678 must match" in caution
    assert not list(verifying._exact_floats(made("points = 3", "tolerance = 0", files), {}))


def test_a_solution_that_is_only_commented_out_is_a_leak(made):
    right = f"{RIGHT}__syncthreads();\n"
    for skeleton in (f"/*{right}*/", re.sub("(?m)^", "// ", right)):
        (leak,) = releasing.leaks(made(files={"solution/sums.cu": right, "sums.cu": skeleton}), {})
        assert leak.startswith("sums.cu holds the code of solution/sums.cu")
    assert not list(releasing.leaks(made(files={"solution/sums.cu": right, "sums.cu": "// __syncthreads();"}), {}))


def test_a_release_has_the_visible_cases_with_their_keys_and_notices_other_edits(made, tmp_path):
    found = made('expect = "data/short.out"\n', "")
    folder.write_tree(releasing.release(found, {"short": b"1 2 3"}), student := tmp_path / "student")
    assert b"data/long" not in b"".join(file.read_bytes() for file in student.rglob("*.*"))
    write(student, {"sums.cu": "mine", "helper.h": "mine"})
    released = folder.read(student)
    (case,) = released.manifest.cases
    assert (released.files[case.expect].content, released.manifest.release.hidden) == (b"1 2 3", {"long": 3})
    assert "helper.h" not in released.files
    assert list(checking.cautions(released, student)) == [
        "The grader takes only sums.cu, so this check leaves out helper.h."
    ]
    write(student, {"main.cu": "mine"})
    assert "changed or removed main.cu" in next(checking.cautions(folder.read(student), student))


@pytest.mark.parametrize(
    ("files", "leak"),
    [
        ({"sums.cu.bak": f"// old\r\n{RIGHT.replace(' ', '')}"}, "sums.cu.bak holds the code of solution/sums.cu"),
        ({"old.zip": zipped({"a/sums.cu": RIGHT})}, "a/sums.cu in old.zip holds the code"),
        ({"notes.txt": "the data of long.out\n"}, "notes.txt holds the same as data/long.out"),
        ({"README.md": "Begin with `int i = threadIdx.x;`"}, ""),
    ],
)
def test_a_copy_of_something_private_is_found_under_any_name(made, files, leak):
    assert [found[: len(leak)] for found in releasing.leaks(made(files=files), {})] == ([leak] if leak else [])


@pytest.mark.parametrize(
    ("files", "doubt"),
    [
        ({"sums-3.cu": "mine", "main.cu": "changed", "report.pdf": ""}, ""),
        ({f"sums-{UUID}.cu": "mine"}, ""),
        ({"Sums (1)-2.CU": "mine"}, ""),
        ({"sums.cu.txt": "mine"}, ""),
        ({"a.zip": zipped({"x/y/sums.cu": "mine", "__MACOSX/x/y/._sums.cu": "", "x/y/sums.o": ""})}, ""),
        ({"in/a.tar-1.gz": tarred("./b.zip", zipped({"sums.cu": "mine"}))}, ""),
        ({"sums.cu": "// to do", "work/sums.cu": "mine", ".git/sums.cu": "other"}, ""),
        ({"sums.cu": "mine", "a.zip": zipped({"sums.cu": "mine"})}, ""),
        ({"sums.cu": "mine", "sums-1.cu": "other"}, "sums.cu was graded as sums.cu, but sums-1.cu differs"),
        ({"sums.cu": "mine", "a.tgz": tarred("sums.cu", b"other")[:40]}, "a.tgz is not a whole tar file"),
        ({"sums.cu": "mine", "a.tgz": tarred("../sums.cu", b"other")}, "a.tgz was refused"),
        ({"lab2.cu": "mine", "main.cu": ""}, "sums.cu is missing, so lab2.cu was graded in its place"),
    ],
)
def test_the_wanted_file_is_found_and_any_doubt_is_told(made, tmp_path, files, doubt):
    found = hand_ins.read(made(), write(tmp_path / "ada", files))
    assert {name: file.content for name, file in found.files.items()} == {"sums.cu": b"mine"}
    assert [one[: len(doubt)] for one in found.doubts] == ([doubt] if doubt else [])


@pytest.mark.parametrize(
    ("wanted", "sent", "doubts"),
    [
        (["part-1.cu", "part-2.cu"], ["part-1-1.cu", "part-2.cu"], 0),
        (["part.cu", "part-1.cu"], ["part-2.cu", "part-1.cu"], 0),
        (["a/k.cu", "b/k.cu"], ["repo/a/k.cu", "repo/b/k.cu"], 0),
        (["a/k.cu", "b/k.cu"], ["k.cu", "k-1.cu"], 4),
    ],
)
def test_wanted_files_with_like_names_are_told_apart(made, tmp_path, wanted, sent, doubts):
    assignment = made('["sums.cu"]', repr(wanted), {f"solution/{name}": "" for name in wanted})
    found = hand_ins.read(assignment, write(tmp_path / "ada", {name: name for name in sent}))
    assert len(found.doubts) == doubts
    assert doubts or [file.content.decode() for file in found.files.values()] == sent


@pytest.mark.parametrize(
    ("files", "main", "doubts"),
    [
        ({"a/sums.cu": "mine", "a/main.cu": "changed", "a/demo/main.cu": "a demo"}, "changed", 0),
        ({"a/sums.cu": "mine", "a/main.cu": FILES["main.cu"], "a/demo/main.cu": "a demo"}, FILES["main.cu"], 0),
        ({"a/sums.cu": "mine", "a/main.cu": FILES["main.cu"], "last week/main.cu": "other"}, FILES["main.cu"], 1),
        ({"a/sums.cu": "mine", "a/main.cu": FILES["main.cu"], "main-1.cu": "changed"}, "changed", 0),
    ],
)
def test_a_namesake_from_elsewhere_is_not_graded_in_silence(made, tmp_path, files, main, doubts):
    assignment = made('["sums.cu"]', '["sums.cu", "main.cu"]', {"solution/main.cu": "", "demo/main.cu": "a demo"})
    found = hand_ins.read(assignment, write(tmp_path / "ada", files))
    assert (found.files["main.cu"].content.decode(), len(found.doubts)) == (main, doubts)


def test_the_compilers_error_is_told_from_other_lines_with_that_word(made):
    output = "nvcc -Wno-error error.cu\nk.cu:2: warning: unused: error: x\n    2 | int error;\nk.cu:3: error: no `y`\n"
    verdict = cases._build_failure(made().manifest.cases[0], Run("emulator", stdout=output))
    assert verdict.message == "It does not compile: k.cu:3: error: no `y`"


@pytest.mark.parametrize(
    ("paths", "students"),
    [
        ("ada_1_7_sums.cu ben_LATE_2_8_a.zip", "ada ben"),
        ("all/Ada_1_assignsubmission_file/sums.cu all/Ben_2_assignsubmission_file/a/b.tgz", "Ada Ben"),
        ("README.md all/ada/labs/totals/sums.cu all/ben/labs/totals/sums.cu all/ben/labs/other/a.cu", "ada ben"),
        ("all/ada/totals/sums.cu", "ada"),
        ("all/ada/sums.cu all/ada/data/short.txt", "ada"),
        ("ada/deep/down/sums.cu ben/wrong.cu", "ada ben"),
        ("all/ada.zip all/ben.tar.gz all/cy.cu", "ada ben cy"),
    ],
)
def test_each_layout_of_a_download_gives_its_students(made, tmp_path, paths, students):
    assignment = Assignment.of(notebook.of(made().manifest), tmp_path / "totals.ipynb")
    members = [Member(PurePosixPath(path), bytes) for path in paths.split()]
    found, _ = senders.identify(SimpleNamespace(lessons=lambda: ["totals", "other"]), assignment, members)
    assert [sender.name for sender in found] == students.split()


def compared(made, key, output, setting="", fetched=None):
    case = made("points = 3", setting).manifest.cases[1]
    host = HostData("h_out", None, (), "rows", fetched)
    run = Run("emulator", events=[Copied(None, "cudaMemcpy", SimpleNamespace(), None, host)])
    return outputs.difference(case, key, output, run)


@pytest.mark.parametrize(
    ("key", "output", "setting", "message"),
    [
        (b"\xef\xbb\xbfsum = 1.50\r\n\r\n-0.0 nan\r\n", b"sum=1.5 \n0 -nan", "", None),
        (b"1 2", b"12", "", "should be `1 2`, but is `12`"),
        (b"1.0", b"1.00001", "", "Line 1"),
        (b"1.0 3", b"1.00001 2.99999", "tolerance = 1e-4", None),
        (b"1000000", b"1000001", "tolerance = 1e-4", "Line 1"),
        (b"123456", b"123457", "tolerance = 1e-4", None),
        (b"123456", b"123458", "tolerance = 1e-4", "Line 1"),
        (b"123456", b"123457", "", "Line 1"),
        (b"9007199254740993", b"9007199254740992", "", "Line 1"),
        (b"1.0", b"nan", "tolerance = 1", "Line 1"),
        (b"7", b"8", "absolute_tolerance = 1", None),
        (b"a\nb", b"a", "", "ends after line 1, but `b` should come next"),
        (b"a", b"a\ndebug", "", "should end before line 2, `debug`"),
        (b"0.3\nsum 1\ntime 4", b"0.5\nsum 1\ntime 5", "ignore = [1, '^time']", None),
        (b"\0\x09", b"\0\x20", "", "at byte 1, and should be 9 but is 32"),
        (b"\0\xff", b"\1\xfe", "absolute_tolerance = 1", None),
        (b"\0\xff", b"\0\0", "absolute_tolerance = 1", "should be 255 but is 0"),
        (np.float32(1).tobytes(), np.float32(1.00001).tobytes(), "dtype = 'float32'\ntolerance = 1e-4", None),
        (b"\0\0", b"\0", "", "should have 2 bytes, but has 1"),
    ],
)
def test_outputs_are_compared_by_their_values(made, key, output, setting, message):
    difference = compared(made, key, output, setting)
    assert message in difference.message if message else difference is None


@pytest.mark.parametrize("seed", range(12))
def test_a_wrong_number_is_traced_to_its_element_however_the_array_is_printed(made, seed):
    rng = random.Random(seed)
    right = np.float32([rng.uniform(-9, 9) for _ in range(24)])
    wrong, place = right.copy(), rng.randrange(24)
    wrong[place:] += 1
    layout = [
        lambda values: "\n".join(f"out[{i}] = {value:.3f}" for i, value in enumerate(values)),
        lambda values: "6 4\n" + "\n".join(" ".join(f"{value:g}" for value in row) for row in values.reshape(6, 4)),
        lambda values: "\n".join(f"row {i}: {row[0]:e}, {row[1]:e}" for i, row in enumerate(values.reshape(12, 2))),
        lambda values: f"n = 24\n{' '.join(f'{value:.2f}' for value in values)}\ndone",
    ][seed % 4]
    texts = layout(right).encode(), layout(wrong).encode()
    assert compared(made, *texts, fetched=wrong).element.name == f"h_out[{place}]"
    assert compared(made, *texts, fetched=wrong[::-1]).element is None
