import json
import re

import nbformat
import numpy as np
import picture_facts
import pytest
import symptoms
from support import EXHAUSTIVE, errors, execute, pitfalls, sample, shown

from checker.course import building, catalogue, dependence, verifying
from checker.exercises import Task

LESSONS = catalogue.lessons()
ENTRIES = [entry for lesson in LESSONS for entry in lesson.entries]
BOUNDED_ARGUMENTS = {"start", "steps", "c", "earlier call's c", "weights", "total", "totals"}
# Each mutant takes a build. Unless EXHAUSTIVE is set, only these exercises have theirs tried.
QUICK_TO_MUTATE = [one.exercise.id for one in ENTRIES if one.exercise.language == "pycuda" and one.lesson.name < "22"]
MUTATED = {*sample(QUICK_TO_MUTATE, 12), "15_copies", "16_moved_free", "17_deep_copy", "19_wait", "22_grid"}
# Likewise for lazy answers: one exercise for each way of giving a result, and of getting it to the host.
LAZY = {
    "01_areas",
    "15_program",
    "16_moved_free",
    "16_rows",
    "16_table",
    "17_deep_copy",
    "18_wait_then_read",
    "19_wait",
}
# These take longest. Their solutions are still checked, in the solved notebooks.
SLOW = [one.exercise.id for one in ENTRIES if one.lesson.name > "23" or one.exercise.form == "review"]
PROVED = [one for one in ENTRIES if one.exercise.id not in SLOW or one.exercise.id in sample(SLOW, 5)]
each_lesson = pytest.mark.parametrize("lesson", LESSONS, ids=lambda lesson: lesson.name)


def role(cell):
    return cell.metadata.get("pitfalls", {}).get("role")


def test_the_notebooks_match_their_sources():
    generated = {}
    for lesson in building.sources(catalogue.BUILT_IN):
        generated |= building.generate(lesson)
    assert {path: path.read_text("utf-8") for path in catalogue.BUILT_IN.rglob("*.ipynb")} == generated, (
        "make notebooks"
    )


@pytest.mark.parametrize("entry", PROVED, ids=lambda entry: entry.exercise.id)
def test_the_exercise_holds(judge, entry):
    raised = []

    def look_at(verdict):
        picture_facts.check_verdict(verdict)
        raised.append(symptoms.errors_of(verdict.run) if verdict.run else set())

    with_mutants, with_lazy = (EXHAUSTIVE or entry.exercise.id in chosen for chosen in (MUTATED, LAZY))
    proof = verifying.verify(judge, entry, with_mutants, look_at, with_lazy)
    assert proof.broken_rules == []
    assert proof.lazy >= (3 if entry.exercise.id in LAZY else 0)
    # The starter and the known wrong answers come before the mutants.
    assert symptoms.without_a_row(set().union(*raised[: 1 + len(entry.exercise.wrong)])) == []


SLIPPED = """__global__ void fill(int *a, int n) {
    int i = threadIdx.x;
    if (i < n) a[i] = 1;
}
int main() {
    int *d, *other;
    cudaMalloc(&other, 8);
    cudaMalloc(&d, 8);
    fill<<<1, 4>>>(d, 2);
    cudaFree(other);
}""".split("\n")


@pytest.mark.parametrize(("changed", "dependent"), [(2, {2, 3, 8}), (6, {6, 9}), (7, {0, 1, 2, 3, 7, 8})])
def test_what_advice_may_blame_for_a_mutant(changed, dependent):
    assert dependence.dependent_lines(SLIPPED, changed, SLIPPED[changed]) == dependent


def _extents(value):
    if isinstance(value, list) and isinstance(value[0], np.ndarray):
        return len(value), max(map(len, value))
    return (value,) if type(value) is int else np.shape(value)


@each_lesson
def test_a_promise_of_any_size_is_tried_past_the_largest_block(lesson):
    prompts = re.findall(r'### Exercise(.*?)```python starter="(\w+)"', lesson.source.read_text("utf-8"), re.DOTALL)
    for prompt, name in prompts:
        task = lesson.declared[name]
        if isinstance(task, Task) and re.search(r"\b(any|however many)\s+(length|shape|number|`n`|2D|rows)", prompt):
            cases = task.cases(np.random.default_rng(0))
            for key in set(cases[0]) - BOUNDED_ARGUMENTS:
                assert np.max([_extents(case[key]) for case in cases], axis=0).min(initial=2000) > 1024, (name, key)


@each_lesson
def test_the_solved_notebook_passes_every_check(lesson, tmp_path):
    cells = [
        cell for cell in execute(nbformat.read(lesson.instructor_notebook, 4), tmp_path).cells if "outputs" in cell
    ]
    assert [error.evalue for cell in cells for error in errors(cell)] == []
    assert [out.text for cell in cells for out in cell.outputs if out.get("name") == "stderr"] == []
    assert sum(": passed" in shown(cell) for cell in cells if role(cell) == "check") == len(lesson.entries)
    assert not any("the emulator cannot run" in shown(cell) for cell in cells)
    demonstrated = symptoms.errors_in("\n".join(shown(cell) for cell in cells if role(cell) == "observe"))
    assert symptoms.not_linked_to(lesson.name, demonstrated) == []
    pictures = [tag for cell in cells for tag in re.findall("<img [^>]+>", shown(cell, "text/html"))]
    assert pictures and all(re.search('alt="[^"]{20}', tag) for tag in pictures)


@pytest.mark.parametrize("number", sample(["01", "09", "14", "15", "18"], 3))
def test_the_untouched_notebook_reads_not_attempted(number, tmp_path):
    """Every starter is judged above. Between them, these have each form of exercise, in both languages."""
    lesson = catalogue.find_lesson(number)
    notebook = nbformat.read(lesson.student_notebook, 4)
    notebook.cells = [cell for cell in notebook.cells if cell.cell_type == "code" and role(cell) != "observe"]
    raised = [error.evalue for cell in execute(notebook, tmp_path).cells for error in errors(cell)]
    assert raised == [f"{name}: not attempted" for name in lesson.exercise_ids]


@each_lesson
def test_the_students_notebook_holds_no_solution_or_output(lesson):
    cells = nbformat.read(lesson.student_notebook, 4).cells
    assert [cell.source for cell in cells if role(cell) == "answer"] == [entry.starter for entry in lesson.entries]
    assert not any(cell.get("outputs") for cell in cells)


@each_lesson
def test_the_lesson_has_the_shape_of_a_lesson(lesson):
    texts = [cell.source for cell in nbformat.read(lesson.student_notebook, 4).cells if cell.cell_type == "markdown"]
    assert "**Goals.**" in texts[0] and "**Time:**" in texts[0]
    assert texts[-1].startswith("## The rule")
    assert 3 <= len(lesson.entries) <= 6
    assert f"({lesson.name}.ipynb)" in (catalogue.BUILT_IN / "source" / "00_start.md").read_text("utf-8")


def test_the_listing_gives_unique_ids_with_points():
    listing = json.loads(pitfalls("list", "--json").stdout)
    exercises = [exercise for lesson in listing for exercise in lesson["exercises"]]
    assert (listing[3]["lesson"], listing[3]["title"]) == ("04_bounds_checks", "Missing bounds checks")
    assert {"id": "04_guard", "points": 2, "form": "repair", "language": "pycuda"} in listing[3]["exercises"]
    assert len({exercise["id"] for exercise in exercises}) == len(exercises) >= 50
    assert {exercise["form"] for exercise in exercises} == {"predict", "repair", "write", "review"}
