"""`pitfalls verify`."""

import sys
from pathlib import Path

import click

from checker import backend
from checker.classroom.assignments import manifest
from checker.course import catalogue, hunt_proving, hunts, sealing, verifying
from checker.exercises.model import Task
from checker.judging.judge import Judge


@click.command("verify")
@click.argument("names", metavar="[LESSON_OR_EXERCISE_OR_FOLDER]...", nargs=-1)
@click.option("--mutants", is_flag=True, help="Also make small slips in each solution; every harmful one must fail.")
@click.option("--outputs-only", is_flag=True, help="Also count the wrong answers that a check of outputs would pass.")
def command(names: tuple[str, ...], mutants: bool, outputs_only: bool) -> None:
    """Prove that each starter fails, each right answer passes, and each known wrong one fails for its own reason.

    The solution must also pass with a debugging printf and print added, and show what they print. Lazy answers,
    such as one that works out the result on the host, must fail.
    `pitfalls verify practice` proves every bug hunt instead.

    For an assignment's folder, it proves that the solution earns all, the skeleton nothing, and the release is private.
    """
    if folders := _assignments(names):
        sys.exit(0 if all([_assignment_holds(folder) for folder in folders]) else 1)  # noqa: C419
    chosen = backend.activate()
    click.echo(chosen)
    judge, naive = Judge(chosen), Judge(backend.Backend("emulator", None), outputs_only=True)
    if names == ("practice",) and not any(lesson.name == "practice" for lesson in catalogue.lessons()):
        sys.exit(0 if _hunts_hold(judge) else 1)
    proofs, fooled = [], []
    for entry in (entries := _entries(names)):
        with verifying.beside_its_files(judge, entry.lesson):
            proofs.append(proof := verifying.verify(judge, entry, mutants))
        click.echo(f"{'FAIL' if proof.broken_rules else 'ok  '} {entry.exercise.id}")
        for rule in proof.broken_rules:
            click.echo(f"       {rule}")
        if outputs_only:
            with verifying.beside_its_files(naive, entry.lesson):
                fooled.append(verifying.fooled_by_outputs(naive, entry))
    failures = sum(bool(proof.broken_rules) for proof in proofs)
    right, wrong, lazy, refused = (
        sum(getattr(proof, name) for proof in proofs) for name in ("right", "wrong", "lazy", "mutants")
    )
    tried = f"{right} right answers, {wrong} wrong ones, {lazy} lazy ones"
    if mutants:
        tried += f", {refused} mutants refused"
    click.echo(f"{len(proofs) - failures} of {len(proofs)} exercises hold ({tried}).")
    if outputs_only:
        passed, total = map(sum, zip(*fooled, strict=True))
        click.echo(f"A check of outputs alone passes {passed} of the {total} wrong answers that are code.")
    for lesson in dict.fromkeys(entry.lesson for entry in entries if entry.lesson.folder != catalogue.BUILT_IN):
        with verifying.beside_its_files(judge, lesson):
            problems = list(sealing.problems(judge, lesson))
        # An older lesson may be meant for sharing as a folder, so only one with hidden cases has to be private.
        must_hold = any(
            isinstance(one, Task) and one.hidden_cases is not Task.hidden_cases for one in lesson.declared.values()
        )
        mark = "ok  " if not problems else "FAIL" if must_hold else "note"
        click.echo(f"{mark} the release of {lesson.name} {'is not private' if problems else 'holds nothing private'}")
        click.echo("".join(f"       {problem}\n" for problem in problems), nl=False)
        failures += mark == "FAIL"
    sys.exit(1 if failures else 0)


def _assignments(names: tuple[str, ...]) -> list[Path]:
    """A folder is an assignment's unless it has a lesson's name. With no name, the current one may be."""
    paths = [Path(name).parent if Path(name).name == manifest.FILE else Path(name) for name in names or (".",)]
    if any((path / manifest.FILE).is_file() for path in paths):
        return paths
    lessons = ["practice", *(lesson.name for lesson in catalogue.lessons())]
    strangers = (path for path in paths if not any(catalogue.names_lesson(path.name, name) for name in lessons))
    return [path for path in strangers if path.is_dir()] if names else []


def _assignment_holds(root: Path) -> bool:
    from checker.classroom.assignments import folder, verifying

    found = folder.read(root)
    proof = verifying.prove(found)
    click.echo("\n".join(verifying.report(found, proof)))
    return proof.holds


def _hunts_hold(judge: Judge) -> bool:
    held = 0
    for hunt, problems in hunt_proving.broken_rules(judge, hunts.listed().values()):
        click.echo("\n       ".join([f"{'FAIL' if problems else 'ok  '} {hunt.id}", *problems]))
        held += not problems
    click.echo(f"{held} of {len(hunts.listed())} hunts hold, in {len(hunts.programs())} programs.")
    return held == len(hunts.listed())


def _entries(names: tuple[str, ...]) -> list[catalogue.Entry]:
    lessons = catalogue.lessons()
    if not names:
        return [entry for lesson in lessons for entry in lesson.entries]
    ids = {name for lesson in lessons for name in lesson.exercise_ids}
    groups = ([catalogue.find_exercise(name)] if name in ids else catalogue.find_lesson(name).entries for name in names)
    return [entry for group in groups for entry in group]
