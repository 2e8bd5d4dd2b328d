"""Bug hunts. `pitfalls verify practice` proves them all; here a sample is proved."""

import json
import random
import re
from collections import Counter
from dataclasses import replace

import pytest
from support import errors, run_cells, shown

from checker.course import catalogue, hunt_proving, hunts, practice, progress, verifying
from checker.errors import UsageError

HUNTS = list(hunts.listed().values())
GUARD = catalogue.find_exercise("04_guard")


def record(**fields):
    return {"passed": False, "attempts": 1, "hints": 0, **fields}


def dealt(records, lesson=None, language=None):
    return [practice.choose(records, lesson, language, random.Random(seed)) for seed in range(12)]


def test_there_are_many_distinct_hunts_in_each_language():
    assert len({hunt.text for hunt in HUNTS}) == len(json.loads(hunts.LISTING.read_bytes())) >= 150
    assert min(Counter(hunt.program.language for hunt in HUNTS)[language] for language in practice.LANGUAGES) >= 60
    assert {hunt.program.name for hunt in HUNTS} == set(hunts.programs())


def test_no_hunt_marks_its_slip_and_each_has_fair_choices():
    for hunt in HUNTS:
        assert hunt.slip != hunt.right_line.strip()
        assert not re.search(r"if \((true|false)\)|without|/\*|\bpass\b", hunt.text)
        choices = practice.choices(hunt)
        assert len(set(choices)) == 5 and set(choices) & {hunt.kind, *hunt.other_kinds} == {hunt.kind}


def test_no_program_is_an_exercises_solution_or_takes_its_name():
    def lines(text):
        return {line.strip() for line in text.split("\n") if len(line.strip()) > 12}

    for entry in (entry for lesson in catalogue.lessons() for entry in lesson.entries):
        assert entry.exercise.name not in hunts.programs()
        solution = lines(entry.solution)
        for program in hunts.programs().values() if solution else ():
            assert len(solution & lines(program.text)) < 0.7 * len(solution), (entry.exercise.id, program.name)


@pytest.mark.parametrize("language", practice.LANGUAGES)
def test_a_sample_of_the_hunts_holds(judge, language):
    sample = random.Random(18).sample([hunt for hunt in HUNTS if hunt.program.language == language], 5)
    assert [problems for _, problems in hunt_proving.broken_rules(judge, sample, with_lazy=False)] == [[]] * 5


def test_a_slow_hunt_is_right_and_offers_only_causes_of_slowness(judge):
    slow = [hunt for hunt in HUNTS if hunt.is_slow]
    causes = {hunt.kind for hunt in slow}
    assert len(causes) >= 8 and all(
        set(practice.choices(hunt)) <= causes if hunt.is_slow else causes.isdisjoint(practice.choices(hunt))
        for hunt in HUNTS
    )
    hunt = next(hunt for hunt in slow if hunt.kind == "scattered")
    verdict = verifying.attempt(judge, hunt.entry, hunt.text)
    assert (verdict.cause, hunts.kind_of(verdict), verdict.findings) == ("technique", "scattered", ())
    assert verifying.attempt(judge, hunt.entry, hunt.program.cell).status == "passed"


@pytest.mark.parametrize("name", ["hunt_ce6c94", "hunt_aa139f", "hunt_291167"])
def test_no_lazy_answer_passes_a_hunt_in_memory_that_the_host_shares(judge, name):
    verifying.try_lazy_answers(judge, hunts.listed()[name].entry, proof := verifying.Proof())
    assert proof.broken_rules == [] and proof.lazy >= 4


def test_a_choice_between_two_inputs_must_be_a_kernels_and_may_begin_as_either(judge):
    entry = next(hunt for hunt in HUNTS if hunt.program.name == "capped").entry
    sparing = entry.solution.replace(
        ") values[i] = min(values[i], caps[i])", " && caps[i] < values[i]) values[i] = caps[i]"
    )
    swapped = sparing.replace("capped(values, caps)", "capped(caps, values)")
    on_host = entry.solution.replace("return data", "return np.minimum(values, caps)")
    assert len({entry.solution, sparing, swapped}) == 3
    assert [verifying.attempt(judge, entry, text).cause for text in (sparing, swapped, on_host)] == [
        "",
        "",
        "not-on-device",
    ]


def test_a_hunt_that_is_listed_wrongly_does_not_hold(judge):
    hunt = next(hunt for hunt in HUNTS if hunt.program.name == "even_columns" and hunt.kind == "leak")
    untrue = [replace(hunt, kind="race"), replace(hunt, slip=hunt.right_line.strip())]
    assert all("must cause" in problems[0] for _, problems in hunt_proving.broken_rules(judge, untrue, with_lazy=False))


def test_a_beginner_gets_early_lessons_unless_they_ask():
    assert all(hunt.needs <= 4 for hunt in dealt({}))
    assert all(hunt.program.language == "cuda-c" and hunt.needs == 15 for hunt in dealt({}, language="cuda-c"))
    assert all(hunt.lesson == 5 and hunt.needs == 15 for hunt in dealt({}, "05_bytes_and_types", "cuda-c"))


@pytest.mark.parametrize("lesson", [*range(1, 14), *range(15, 25)])
def test_each_lesson_has_hunts_that_need_no_later_one(lesson):
    assert all(lesson in (hunt.lesson, hunt.needs) and hunt.needs <= max(lesson, 4) for hunt in dealt({}, lesson))


@pytest.mark.parametrize(("lesson", "language"), [(99, None), ("four", None), (None, "rust"), (17, "pycuda")])
def test_what_cannot_be_had_is_refused(lesson, language):
    with pytest.raises(UsageError, match=r"no such hunts|language is"):
        dealt({}, lesson, language)


def test_the_most_failed_kind_is_practised_until_it_goes_well():
    records = {"13_barrier": record(attempts=2, failures={"race": 2})}
    assert {hunt.kind for hunt in dealt(records)} == {"race"}
    solved = dealt(records)[0]
    records[solved.id] = record(kind="race", predicted="race", passed=True, dealt=1)
    assert practice.standings(records)["race"].need == 0
    assert len({hunt.kind for hunt in dealt(records)}) > 1


def test_no_hunt_comes_twice_until_all_have_come():
    records, count = {}, sum(7 in (hunt.lesson, hunt.needs) and hunt.needs <= 7 for hunt in HUNTS)
    for turn in range(count):
        records[practice.choose(records, 7, None, random.Random(turn)).id] = record(dealt=turn + 1)
    assert len(records) == count and dealt(records, 7)[0].id == next(iter(records))


def test_progress_from_the_first_release_opens_and_steers_the_choice(tmp_path, monkeypatch):
    monkeypatch.setenv("PITFALLS_HOME", str(tmp_path))
    progress.folder().mkdir()
    (progress.folder() / "09_upload.json").write_text('{"format": 1, "passed": true, "attempts": 4, "hints": 2}')
    assert {hunt.lesson for hunt in dealt(progress.everything())} == {9}
    progress.update("09_upload", failures={"leak": 1})
    assert progress.read("09_upload") == {
        "format": 1,
        "passed": True,
        "attempts": 4,
        "hints": 2,
        "failures": {"leak": 1},
    }


def test_a_student_predicts_repairs_and_sees_their_progress(tmp_path, monkeypatch):
    monkeypatch.setenv("PITFALLS_HOME", str(tmp_path))
    hunt, other = [hunt for hunt in HUNTS if hunt.program.name == "backwards" and hunt.kind == "out-of-bounds"][:2]
    steps = {
        "too soon": "check()",
        "unsafe": GUARD.solution.replace("i < n", "i <= n"),
        "failed": 'check("04_guard", squares)',
        "dealt": f'practice("{hunt.id}")',
        "misspelt": 'practice(predict="oops")',
        "predicted": 'practice(predict="Out of bounds")',
        "again": 'practice(predict="out-of-bounds")',
        "buggy": hunt.text,
        "looked": "check()",
        "hinted": "hint(level=3)",
        "right": hunt.program.cell,
        "repaired": "check()",
        "next": f'practice("{other.id}")',
        "stale": "check()",
        "table": "progress()",
    }
    cells = dict(zip(steps, run_cells(tmp_path, *steps.values()), strict=True))
    said = {step: shown(cell) + "".join(error.evalue for error in errors(cell)) for step, cell in cells.items()}
    assert "No hunt has begun" in said["too soon"] and "predict one of these" in said["misspelt"]
    assert hunt.program.prompt in said["dealt"]
    assert "you predicted it" in said["predicted"] and "Only a first" not in said["predicted"]
    assert "Only a first prediction counts" in said["again"]
    assert "out-of-bounds: reverse" in said["looked"] and f"line {hunt.line}" in said["hinted"]
    assert f"{hunt.id}: passed" in said["repaired"] and hunt.slip in said["repaired"]
    assert "Run the cell that holds `backwards`" in said["stale"]
    assert re.search(r"`out-of-bounds` +1 +1/1 +1/1", said["table"]), said["table"]
