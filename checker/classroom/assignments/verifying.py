"""Proves an assignment: the solution earns all, the skeleton nothing, and the release gives nothing away."""

import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from checker.classroom.assignments import outputs, releasing
from checker.classroom.assignments.cases import NO_PROGRAM, Keys, Submission
from checker.classroom.assignments.folder import SOLUTION, Folder, Tree, argument_paths
from checker.classroom.assignments.manifest import FILE, Case
from checker.classroom.assignments.toml_tables import did_you_mean
from checker.classroom.assignments.workspace import Workspace, warm_cache
from checker.classroom.submission import scratch
from checker.classroom.submission.scratch import Sandbox
from checker.diagnosis.wording import count, listed
from checker.errors import UsageError
from checker.judging.comparing import Difference
from checker.judging.verdict import Verdict
from checker.views import text
from checker.worker import confinement

_SHOWN_LINES = 8


@dataclass(frozen=True)
class Proof:
    """Each list has what is wrong."""

    solution: list[str]
    skeleton: list[str]
    leaks: list[str]
    release: Tree  # empty unless the solution holds
    cautions: Sequence[str] = ()  # These do not stop a release.

    @property
    def holds(self) -> bool:
        return not (self.solution or self.skeleton or self.leaks)


def prove(folder: Folder) -> Proof:
    """Confined where a submission would be, so that a build that needs more fails here and not on the class."""
    if folder.manifest.release:
        raise UsageError(f"{folder.manifest.table.file} is a released copy. Name the folder that has {SOLUTION}/.")
    sandbox = None if confinement.is_off() or confinement.lack() else Sandbox()
    keys: Keys = {}
    with tempfile.TemporaryDirectory(prefix="pitfalls-scratch-", ignore_cleanup_errors=True) as root:
        warm_cache(folder, Path(root))
        if sandbox:
            scratch.expect_a_class()
        with Workspace(Path(root), sandbox) as workspace, scratch.private_auditor(sandbox) as auditor:
            workspace.judge.auditor = auditor
            solution = Submission(folder, folder.solution, workspace, keys, is_solution=True)
            if failures := list(dict.fromkeys(_solution_failures(solution))):
                return Proof(failures, [], list(releasing.leaks(folder, keys)), {})
            skeleton = Submission(folder, folder.skeleton, workspace, keys)
            verdicts = {case: skeleton.verdict(case) for case in folder.manifest.cases if case.points}
            leaks = [*releasing.leaks(folder, keys), *_unnamed_hidden_files(solution)]
            if verdicts and all(verdict.status == "passed" for verdict in verdicts.values()):
                names = listed([name for name in folder.skeleton if name in folder.solution] or ["the skeleton"])
                leaks.append(
                    f"The skeleton passes every case, so it is a solution. Take the answer out of {names}. If students "
                    "are to improve on it, name a rule that it breaks, or give the points by hand."
                )
            gains, cautions = list(_skeleton_gains(folder, verdicts)), list(_exact_floats(folder, keys))[:1]
            return Proof([], gains, leaks, releasing.release(folder, keys), cautions)


def report(folder: Folder, proof: Proof) -> Iterator[str]:
    cases = folder.manifest.cases
    most, withheld = sum(case.points for case in cases), folder.files.keys() - folder.released.keys()
    claims = {f"the solution earns all: {points(most)} in {count(len(cases), 'case')}": proof.solution}
    if not proof.solution:
        claims["the skeleton earns nothing"] = proof.skeleton
    if proof.leaks or not proof.solution:
        claims["the release holds no solution, and nothing that only hidden cases use"] = proof.leaks
    for claim, problems in claims.items():
        yield f"{'FAIL' if problems else 'ok  '} {claim}"
        yield from (f"       {line}" for problem in problems for line in problem.split("\n"))
    yield from (f"note {caution}" for caution in proof.cautions)
    if proof.holds:
        held_back = ", ".join([f"{SOLUTION}/", *sorted(withheld)])
        yield f"Students get {count(len(proof.release), 'file')}. Held back: {held_back}."


def points(number: float) -> str:
    return "1 point" if number == 1 else f"{number:g} points"


def _solution_failures(solution: Submission) -> Iterator[str]:
    for case in solution.folder.manifest.cases:
        verdict = solution.verdict(case)
        if not verdict.run and verdict.cause != NO_PROGRAM:
            yield "\n".join([f"{case.table.place('build')}: {verdict.message}", *_excerpt(verdict)])
        elif verdict.status != "passed":
            errors = [text.finding(one) for one in verdict.findings if one.kind == verdict.cause][:1]
            lead = f"{case.table.place()}: {case.name}: {verdict.message} {_advice(solution, case, verdict)}".strip()
            yield "\n".join([lead, *(errors or _excerpt(verdict))])
        elif case.uses_solutions_output and (again := _difference_later(solution, case)):
            yield (
                f"{case.table.place()}: {case.name}: the solution's output changes from run to run, so it is no key. "
                f"{again.message} Leave such a line out with ignore, or name the line that counts with contains."
            )


def _difference_later(solution: Submission, case: Case) -> Difference | None:
    time.sleep(1 - time.time() % 1)  # Within one second, `srand(time(0))` would give the same numbers.
    return solution.difference_on_rerun(case)


def _excerpt(verdict: Verdict) -> list[str]:
    if verdict.difference:
        return []
    lines = [f"  {line}" for _, output in verdict.printed for line in output.splitlines()]
    return lines[-_SHOWN_LINES:] if verdict.run else lines[:_SHOWN_LINES]


def _advice(solution: Submission, case: Case, verdict: Verdict) -> str:
    folder = solution.folder
    if verdict.cause == NO_PROGRAM:
        made = solution.build(case).programs
        other = f" It made {', '.join(made[:3])}." if made else ""
        return f"{did_you_mean(case.program, made) or other} A script that checks the output goes in judge.".strip()
    absent = (word for word in argument_paths(case) if word not in (*folder.files, case.output))
    for word in (word for word in absent if Path(word).suffix[1:].isalpha()):
        return f"There is no file {word}.{did_you_mean(word, folder.files)}"
    if verdict.cause == "wrong-result" and case.expect and folder.files[case.expect].content.startswith(b"\xff\xfe"):
        return f"{case.expect} seems to be UTF-16. Save it as UTF-8."
    if verdict.run and not verdict.run.has_returned and verdict.cause in ("wrong-result", "crash"):
        return "If it opens a file that only a hidden case or an expect names, list that under this case's files."
    return {
        "wrong-result": "If that line may vary, see ignore, tolerance and contains." if case.expect else "",
        "not-on-device": "If this case needs no work from the device, add device = false.",
        "time-limit": "Make the case smaller, or give it more time with seconds.",
    }.get(verdict.cause, "")


def _skeleton_gains(folder: Folder, verdicts: Mapping[Case, Verdict]) -> Iterator[str]:
    for case, verdict in verdicts.items():
        if verdict.status == "passed" or verdict.parts:
            is_solved = folder.is_skeleton(folder.solution)
            advice = "It is the same as the solution." if is_solved else "Make the case harder, or give it points = 0."
            yield f"{case.table.place()}: {case.name}: the skeleton earns points. {advice}"


def _exact_floats(folder: Folder, keys: Keys) -> Iterator[str]:
    for case in folder.manifest.cases:
        if case.judge or any(case.table.get(key) is not None for key in ("tolerance", "absolute_tolerance")):
            continue
        key = folder.files[case.expect].content if case.expect else keys.get(case.name, b"")
        if number := outputs.finely_printed(case, key):
            yield (
                f"{case.table.place()}: {case.name}: {number} must match to its last digit, so a right answer that "
                "adds in another order may fail. Add tolerance = 1e-4 at the top, or tolerance = 0 if you mean that."
            )


def _unnamed_hidden_files(solution: Submission) -> Iterator[str]:
    """A program or a build may open a file that the manifest never names. Taking files away shows which it needs."""
    folder = solution.folder
    visible = folder.manifest.visible_cases
    named = {name for case in visible for name in folder.named_by(case)} | {*folder.manifest.submit, FILE}
    unnamed = [name for name in folder.released if name not in named]
    for case in (case for case in folder.manifest.cases if case.is_hidden):
        # What a visible case's build needs is for students, so only another build is tried without each file.
        rebuilds = bool(visible) and case.build not in {other.build for other in visible}
        for name in _needed(solution, case, unnamed, rebuilds):
            if all(solution.is_right_without(other, [name], rebuilds) for other in visible):
                yield (
                    f"{case.table.place()}: {case.name}: only hidden cases use {name}. "
                    f'Add files = ["{name}"] to the case, which holds it back, or to a visible one if it is no secret.'
                )


def _needed(solution: Submission, case: Case, names: Sequence[str], rebuilds: bool) -> list[str]:
    if not names or solution.is_right_without(case, names, rebuilds):
        return []
    if not (half := len(names) // 2):
        return list(names)
    return _needed(solution, case, names[:half], rebuilds) + _needed(solution, case, names[half:], rebuilds)
