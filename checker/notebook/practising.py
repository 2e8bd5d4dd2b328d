"""`practice()`: deals a bug hunt into the notebook, and takes the student's prediction."""

import random
import time

from checker.course import hunts
from checker.course import practice as chooser
from checker.course import progress as saved
from checker.course.hunts import Hunt
from checker.errors import UsageError
from checker.notebook.session import is_being_graded, save, session, show
from checker.source.texts import shell
from checker.views.blocks import Aside, Block, Code, Folded, Panel, Table

_LANGUAGE_NAMES = {"pycuda": "PyCUDA", "cuda-c": "CUDA C"}


def practice(lesson: int | str | None = None, language: str | None = None, *, predict: str | None = None) -> None:
    """Start a bug hunt: a working program with one slip in it, put into a new cell below this one.

    `lesson` is a lesson's number, or a hunt's id to take that hunt up again. Without it, the hunt is of a kind that
    you have failed most, from the lessons that you have reached. `language` is "pycuda" or "cuda-c".
    `practice(predict="kind")` gives your prediction for the hunt that you are on.
    """
    if is_being_graded():
        return
    if session().backend.judge == "gpu":
        raise UsageError("A GPU hides most of these mistakes, so hunts need the emulator. Unset PITFALLS_BACKEND.")
    if predict is not None:
        _take_prediction(current(), predict)
    elif hunts.is_id(lesson):
        _deal(hunts.find(lesson))
    else:
        _deal(chooser.choose(saved.everything(), lesson, language, random.Random()))


def current() -> Hunt:
    """The one that this notebook dealt last. After a restart, it is the last that any notebook dealt."""
    dealt = session().hunt
    if not (hunt := hunts.find(dealt) if dealt else chooser.latest(saved.everything())):
        raise UsageError("No hunt has begun. Run `practice()` first. To check an exercise, run its own check cell.")
    return hunt


def answer_to(hunt: Hunt) -> object:
    name = hunt.program.name
    if not shell() or name not in shell().user_ns:
        raise UsageError(
            f'Run the cell that holds `{name}` first. If you no longer have it, `practice("{hunt.id}")` brings it back.'
        )
    return shell().user_ns[name]


def _deal(hunt: Hunt) -> None:
    program, kinds = hunt.program, hunts.kinds()
    if shell():
        # Another hunt's repair of the same program would pass this one.
        shell().user_ns.pop(program.name, None)
        shell().set_next_input(hunt.text)
    session().hunt = session().last_checked = hunt.id
    save(hunt.id, kind=hunt.kind, dealt=time.time())
    story, outcome = "The program worked, until one line was changed or taken out.", "the checker will find"
    if hunt.is_slow:
        story, outcome = (
            "The program is right, but a change to one line has made it slow.",
            "its profile will name first",
        )
    blocks: list[Block] = [
        f"{program.prompt} {story}",
        Folded("It is in a new cell below. If that did not appear, open this and copy it.", [Code(hunt.text)])
        if shell()
        else Code(hunt.text),
        f'1. Predict. Read it, choose what {outcome}, and run `practice(predict="...")` with that kind.',
        Table([("kind", "means"), *((f"`{kind}`", kinds[kind].meaning) for kind in chooser.choices(hunt))]),
        "2. Look. Run the program's cell, and then `check()`, to see what goes wrong.",
        "3. Repair. Change the cell, run it, and `check()` again. `hint()` helps.",
    ]
    show(Panel(f"{hunt.id}: a bug hunt in {_LANGUAGE_NAMES[program.language]}", "plain", blocks), hunt=hunt.text)


def _take_prediction(hunt: Hunt, prediction: object) -> None:
    choices, record = chooser.choices(hunt), saved.read(hunt.id)
    if (predicted := str(prediction).strip(" `").lower().replace(" ", "-").replace("_", "-")) not in choices:
        raise UsageError(f"For this hunt, predict one of these, in quotes: {', '.join(choices)}.")
    # The second hint names the kind.
    is_counted = not (record.get("predicted") or record.get("is_revealed") or record["hints"] >= 2)
    if is_counted:
        save(hunt.id, predicted=predicted)
    is_right = predicted == hunt.kind
    blocks: list[Block] = [
        f"It is `{hunt.kind}`: {hunts.kinds()[hunt.kind].meaning}.",
        "Now run the program's cell, and then `check()`.",
        *([] if is_counted else [Aside("Only a first prediction counts, made before a check or the second hint.")]),
    ]
    title = f"✓ {hunt.id}: you predicted it" if is_right else f"✗ {hunt.id}: it is not `{predicted}`"
    show(Panel(title, "good" if is_right else "bad", blocks))


def conclusion(hunt: Hunt) -> Panel:
    """For a hunt that has been repaired."""
    right = Code(hunt.right_line.strip())
    slip: list[Block] = [f"Line {hunt.line} was:", Code(hunt.slip), "In the working program it is:", right]
    missing: list[Block] = [f"This was missing after line {hunt.line - 1}:", right]
    footer = Aside(f"Lesson {hunt.lesson:02} has more on this. `practice()` gives you another hunt.")
    return Panel("The slip", "plain", [*(slip if hunt.slip else missing), footer])


def by_kind() -> list[Block]:
    """The part of `progress()` that says how each kind of mistake is going."""
    standings = chooser.standings(saved.everything())
    rows: list[tuple[object, ...]] = [("kind of mistake", "failed checks", "hunts predicted", "hunts repaired", "")]
    for kind, one in sorted(standings.items(), key=lambda pair: -pair[1].need):
        predicted = f"{one.right_predictions}/{one.predictions}" if one.predictions else ""
        repaired = f"{one.repaired}/{one.hunts}" if one.hunts else ""
        rows.append((f"`{kind}`", one.failures, predicted, repaired, "practise this" if one.need > 0 else ""))
    is_needed = any(one.need > 0 for one in standings.values())
    advice = [Aside("`practice()` chooses from the kinds at the top.")] if is_needed else []
    return [Table(rows), *advice] if standings else []
