"""How each kind of mistake is going for this student, and which hunt they should have next."""

import random
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from checker.course import catalogue, hunts
from checker.course.hunts import Hunt
from checker.errors import UsageError

Records = Mapping[str, Mapping[str, Any]]
LANGUAGES = {"pycuda": 4, "cuda-c": 15}  # with the lesson up to which a beginner's hunts go
_MOST_FAILURES = 3  # that one exercise counts for, so that one hard evening does not decide everything
_WEAKEST = 3
_CHOICES = 5


@dataclass
class Standing:
    failures: int = 0  # checks that failed with this kind, in exercises and in hunts
    predictions: int = 0
    right_predictions: int = 0
    hunts: int = 0
    repaired: int = 0
    need: int = 0  # above 0, it wants more practice


def standings(records: Records) -> dict[str, Standing]:
    by_kind: dict[str, Standing] = defaultdict(Standing)
    for record in records.values():
        for kind, times in record.get("failures", {}).items():
            by_kind[kind].failures += times
            by_kind[kind].need += min(times, _MOST_FAILURES)
        predicted = record.get("predicted")
        # A hunt that is only dealt is left out, or the table would give its kind away.
        if "kind" in record and (predicted or record.get("is_revealed")):
            standing, is_right = by_kind[record["kind"]], predicted == record["kind"]
            standing.hunts += 1
            standing.repaired += record["passed"]
            standing.predictions += bool(predicted)
            standing.right_predictions += is_right
            if predicted and not is_right:
                standing.need += 1
            if record["passed"]:
                standing.need -= 2 if is_right else 1
    return {kind: by_kind[kind] for kind in sorted(by_kind) if kind in hunts.kinds()}


def _by_lesson(records: Records) -> dict[int, int]:
    """The failed checks in each of our lessons that is begun. The first release stored these, but not their kinds."""
    failed: dict[int, int] = {}
    for lesson in catalogue.lessons():
        tried = [records[name] for name in lesson.exercise_ids if name in records and records[name]["attempts"]]
        if tried and (catalogue.BUILT_IN / lesson.student_notebook.name).exists():
            failed[int(lesson.name[:2])] = sum(min(one["attempts"] - one["passed"], _MOST_FAILURES) for one in tried)
    return failed


def _from_lesson(pool: Sequence[Hunt], lesson: int | str, reach: int) -> list[Hunt]:
    number = str(lesson).partition("_")[0]
    # The capstone has no mistakes of its own, and mixes all the earlier ones.
    groups = {14: [hunt for hunt in pool if 8 <= hunt.needs <= 14]}
    for hunt in pool:
        for each in {hunt.lesson, hunt.needs}:
            groups.setdefault(each, []).append(hunt)
    if not (found := groups.get(int(number)) if number.isdecimal() else None):
        known = ", ".join(str(each) for each in sorted(groups) if groups[each])
        raise UsageError(f"There are no such hunts for lesson {lesson!r}. There are some for lessons {known}.")
    return [hunt for hunt in found if hunt.needs <= max(reach, int(number))] or found


def _weakest(needs: Mapping[Any, int], available: set[Any], rng: random.Random) -> Any:
    worst = Counter({key: need for key, need in needs.items() if need > 0 and key in available}).most_common(_WEAKEST)
    return rng.choices([key for key, _ in worst], [need for _, need in worst])[0] if worst else None


def choose(records: Records, lesson: int | str | None, language: str | None, rng: random.Random) -> Hunt:
    if language is not None and language not in LANGUAGES:
        raise UsageError(f"The language is {' or '.join(map(repr, LANGUAGES))}, not {language!r}.")
    failed = _by_lesson(records)
    reach = max([LANGUAGES[language or "pycuda"], *failed])
    pool = [hunt for hunt in hunts.listed().values() if language in (None, hunt.program.language)]
    pool = [hunt for hunt in pool if hunt.needs <= reach] if lesson is None else _from_lesson(pool, lesson, reach)
    if not (fresh := [hunt for hunt in pool if hunt.id not in records]):
        return min(pool, key=lambda hunt: records[hunt.id].get("dealt", 0))
    # Straight after one hunt, another in the same program could be solved by comparing the two.
    last = latest(records)
    fresh = [hunt for hunt in fresh if not last or hunt.program is not last.program] or fresh

    kinds = sorted({hunt.kind for hunt in fresh})
    if not (kind := _weakest({kind: one.need for kind, one in standings(records).items()}, set(kinds), rng)):
        repaired = Counter(hunt.lesson for hunt in pool if hunt.id in records and records[hunt.id]["passed"])
        weak = _weakest(Counter(failed) - repaired, {hunt.lesson for hunt in fresh}, rng)
        fresh = [hunt for hunt in fresh if weak in (None, hunt.lesson)]
        kind = rng.choice(sorted({hunt.kind for hunt in fresh}))
    return rng.choice([hunt for hunt in fresh if hunt.kind == kind])


def latest(records: Records) -> Hunt | None:
    dealt = [name for name in records if name in hunts.listed() and "dealt" in records[name]]
    return hunts.find(max(dealt, key=lambda name: records[name]["dealt"])) if dealt else None


def choices(hunt: Hunt) -> list[str]:
    """Its kind, among some that it does not cause on any case and that a student of its lessons has met."""
    language = hunt.program.language
    alike = [other for other in hunts.listed().values() if other.is_slow == hunt.is_slow]
    if not hunt.is_slow:  # A cause of slowness is the same in either language.
        alike = [other for other in alike if other.program.language == language]
    met = {other.kind for other in alike if other.needs <= max(hunt.needs, LANGUAGES[language])}
    wrong = sorted(met - {hunt.kind, *hunt.other_kinds})
    return sorted([hunt.kind, *random.Random(hunt.id).sample(wrong, _CHOICES - 1)])
