import pytest

from checker.course import catalogue, verifying

ENTRIES = [entry for lesson in catalogue.lessons() for entry in lesson.entries]


@pytest.mark.parametrize("entry", ENTRIES, ids=lambda entry: entry.exercise.id)
def test_the_solution_passes(judge, entry):
    with verifying.beside_its_files(judge, entry.lesson):
        verdict = verifying.attempt(judge, entry, entry.solution)
    assert (verdict.status, list(verdict.findings)) == ("passed", []), verifying.told(verdict)
