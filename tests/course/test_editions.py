"""New editions, on notebooks that earlier releases handed out."""

import copy
import json
import shutil
import zipfile
from pathlib import Path

import nbformat
import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st
from support import errors, execute, shown

from checker.commands import lab
from checker.course import catalogue, editions

HERE = Path(__file__).parent
BOUNDS, TABLES = "04_bounds_checks.ipynb", "09_pointer_tables.ipynb"
STORED = [(BOUNDS, "0.1.0"), (TABLES, "0.1.0"), ("16_forum_programs.ipynb", "0.2.0")]


def released(name, version="0.1.0"):
    with zipfile.ZipFile(HERE / f"notebooks_from_{version}.zip") as archive:
        return nbformat.reads(archive.read(name).decode(), 4)


def current(name):
    return json.loads((catalogue.BUILT_IN / name).read_bytes())


def texts(notebook):
    return ["".join(cell["source"]) for cell in notebook["cells"]]


def place(notebook, words):
    (found,) = [at for at, text in enumerate(texts(notebook)) if words in text]
    return found


def run_lab(folder, *options):
    done = CliRunner().invoke(lab.command, [str(folder), "--copy-only", *options], catch_exceptions=False)
    assert done.exit_code == 0, done.output
    return done.output


def worked_on():
    own = released(TABLES)
    cells = own.cells
    cells[1].source = cells[1].source.replace('INSTALL_FROM = ""', 'INSTALL_FROM = "course.whl"')
    cells[place(own, "anatomy = ")].source = "anatomy = 'ma réponse'"
    cells[place(own, "anatomy = ")].outputs = [nbformat.v4.new_output("stream", text="it printed this")]
    cells[place(own, "## The case")].source += "\n\nmy note in the text"
    cells[place(own, "staging = np.zeros(4, np.uintp)")].source += "\n# my experiment"
    cells.insert(place(own, "import pycuda.autoinit") + 1, nbformat.v4.new_code_cell("my_helper = np.ones"))
    return own


def test_a_students_work_is_carried_over_and_the_old_file_is_kept(tmp_path):
    nbformat.write(worked_on(), tmp_path / TABLES)
    before = (tmp_path / TABLES).read_bytes()
    assert "new edition of: 09_pointer_tables." in run_lab(tmp_path)
    assert "edition" not in run_lab(tmp_path, "--no-update")
    assert (tmp_path / TABLES).read_bytes() == before

    assert "1 updated" in run_lab(tmp_path, "--update")
    assert [file.read_bytes() for file in (tmp_path / "earlier").iterdir()] == [before]
    nbformat.validate(new := nbformat.read(tmp_path / TABLES, 4))
    answer = new.cells[place(new, "ma réponse")]
    assert answer.metadata.nbgrader.grade_id == "09_anatomy_answer" and answer.outputs[0].text == "it printed this"
    assert place(new, "my_helper") == place(new, "import pycuda.autoinit") + 1
    assert "Your changed copy" in texts(new)[place(new, "my note in the text") - 1]
    assert 'INSTALL_FROM = "course.whl"' in new.cells[1].source and "practice" in new.cells[1].source
    assert len(new.cells) == len(current(TABLES)["cells"]) + 3 and place(new, "# my experiment")
    assert "edition" not in run_lab(tmp_path)


def test_a_second_old_file_does_not_overwrite_the_first(tmp_path):
    for own in (worked_on(), released(TABLES)):
        nbformat.write(own, tmp_path / TABLES)
        run_lab(tmp_path, "--update")
    assert sorted("my_helper" in file.read_text("utf-8") for file in (tmp_path / "earlier").iterdir()) == [False, True]


@pytest.mark.parametrize(("name", "version"), STORED)
@pytest.mark.parametrize("is_from_colab", [False, True])
def test_an_untouched_copy_becomes_exactly_the_new_edition(name, version, is_from_colab):
    own = released(name, version)
    for cell in own.cells if is_from_colab else ():
        cell.metadata["id"] = cell.pop("id")
    assert editions.is_outdated(own, current(name))
    assert texts(editions.carried_over(own, current(name))) == texts(current(name))


@pytest.mark.parametrize(("name", "version"), STORED)
def test_every_answer_reaches_its_own_cell_of_the_new_edition(name, version):
    def answers(notebook):
        cells = notebook["cells"]
        return {cell["id"]: cell for cell in cells if cell["metadata"].get("pitfalls", {}).get("role") == "answer"}

    typed = answers(own := released(name, version))
    for key, cell in typed.items():
        cell.source = f"my answer to {key}"
    carried = answers(editions.carried_over(own, current(name)))
    assert typed and all(carried[key]["source"] == cell.source for key, cell in typed.items())


@pytest.mark.parametrize("version", ["0.1.0", "0.2.0"])
def test_a_notebook_that_is_not_updated_still_sets_up_and_checks(version, tmp_path, monkeypatch):
    monkeypatch.setenv("PITFALLS_HOME", str(tmp_path))
    own = released(BOUNDS, version)
    answer, check = (own.cells[place(own, words)] for words in ("def squares", 'check("04_guard"'))
    answer.source = catalogue.find_exercise("04_guard").solution
    own.cells = [own.cells[1], own.cells[place(own, "import pycuda.autoinit")], answer, check]
    cells = execute(own, tmp_path).cells
    assert not any(map(errors, cells)) and "04_guard: passed" in shown(cells[-1])


def test_a_starter_does_not_come_back_over_an_answer_in_a_cell_of_the_students_own():
    own = released(BOUNDS)
    own.cells[place(own, "def squares")] = nbformat.v4.new_code_cell("def squares(n): return mine")
    new = editions.carried_over(own, current(BOUNDS))
    assert place(new, "def squares") < place(new, 'check("04_guard"')


def test_what_is_not_an_old_copy_of_our_lesson_is_left_alone(tmp_path):
    shutil.unpack_archive(HERE.parent / "classroom" / "course_from_0.1.0.zip", tmp_path / "course")
    (work := tmp_path / "work").mkdir()
    shutil.copy(tmp_path / "course/release/04_bounds_checks" / BOUNDS, work)
    extended = released(TABLES)
    extended.cells[-1].metadata["pitfalls"] = {"role": "answer", "exercise": "09_my_own"}
    nbformat.write(extended, work / TABLES)
    nbformat.write(nbformat.v4.new_notebook(), work / "01_first_kernel.ipynb")
    (work / "02_host_dereference.ipynb").write_text('{"cells": [')
    shortened = current("06_launch_geometry.ipynb")
    del shortened["cells"][3]
    (work / "06_launch_geometry.ipynb").write_text(json.dumps(shortened))
    before = {file: file.read_bytes() for file in work.iterdir()}
    said = run_lab(work, "--update")
    assert "02_host_dereference.ipynb cannot be read" in said and "edition" not in said
    assert {file: file.read_bytes() for file in before} == before


CHANGES = st.tuples(st.sampled_from(["edit", "add", "paste", "delete", "move"]), st.integers(2, 25), st.integers(2, 25))


@settings(max_examples=40, deadline=None, derandomize=True, database=None)
@given(st.lists(CHANGES, max_size=6))
def test_whatever_was_typed_is_there_once_in_a_valid_notebook(changes):
    own = released(BOUNDS)
    cells = own.cells
    for number, (change, here, there) in enumerate(changes):
        here, there = here % (len(cells) - 2) + 2, there % (len(cells) - 2) + 2
        if change == "edit":
            cells[here].source += f"\n# typed {number}"
        elif change == "add":
            cells.insert(here, nbformat.v4.new_code_cell(f"# typed {number}"))
        elif change == "paste":
            cells.insert(there, pasted := copy.deepcopy(cells[here]))
            pasted.update(id=f"pasted-{number}", source=f"# typed {number}")
        elif change == "move":
            cells.insert(there, cells.pop(here))
        else:
            del cells[here]
    new = editions.carried_over(own, current(BOUNDS))
    nbformat.validate(nbformat.from_dict(new))
    assert all(texts(new).count(text) == 1 for text in texts(own) if "# typed" in text)
    graded = [cell["metadata"]["nbgrader"]["grade_id"] for cell in new["cells"] if "nbgrader" in cell["metadata"]]
    assert len(graded) == len(set(graded))
