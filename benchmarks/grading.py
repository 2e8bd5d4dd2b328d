"""Grades generated classes: python benchmarks/grading.py

It checks every score in a mixed class of 30 and of 300, and then times `pitfalls grade` against `nbgrader autograde`
on the same healthy notebooks, in turns. It takes about ten minutes on two cores.
"""

import contextlib
import csv
import os
import random
import shutil
import sqlite3
import sys
import tempfile
import time
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import click
import psutil

from checker.course.verifying import text_of

sys.path.append(str(Path(__file__).parents[1] / "tests" / "classroom"))
from submissions import DAMAGE, ENTRIES, LESSON, POINTS, answered, saved  # type: ignore[import-not-found]

# One answer in every hundred submissions is each of these.
RUNAWAYS = {
    7: "import ctypes; ctypes.string_at(0)",
    17: "import os; os._exit(0)",
    27: "print('x' * 200_000_000)",
    57: "while True: pass",
}


@dataclass
class Cost:
    wall: float
    cpu: float
    megabytes: float  # the most that all its processes held at once
    load: float

    def __str__(self) -> str:
        return f"{self.wall:6.1f} s wall, {self.cpu:6.1f} s CPU, {self.megabytes:4.0f} MB, load {self.load:.1f}"


def measure(folder: Path, *command: object) -> Cost:
    """CPU time is the larger of what the system reports and what sampling saw: an orphan's time is not reported."""
    started, peak, spent = time.monotonic(), 0, {}
    with tempfile.TemporaryFile() as log:
        process = psutil.Popen([sys.executable, "-m", *map(str, command)], cwd=folder, stdout=log, stderr=log)
        waited = sum(os.times()[2:4])
        while process.poll() is None:
            held = 0
            with contextlib.suppress(psutil.Error):
                for member in [process, *process.children(recursive=True)]:
                    held += member.memory_info().rss
                    spent[member.pid] = sum(member.cpu_times()[:2])
            peak = max(peak, held)
            time.sleep(0.1)
        if process.returncode:
            log.seek(0)
            sys.exit(log.read().decode())
    cpu = max(sum(spent.values()), sum(os.times()[2:4]) - waited)
    return Cost(time.monotonic() - started, cpu, peak / 1e6, psutil.getloadavg()[0])


def work(rng: random.Random, student: int) -> tuple[dict[str, str], dict[str, int]]:
    """Answers and the points that they deserve: 65% right, 27% known mistakes, 8% untouched."""
    answers, points = {}, dict.fromkeys(ENTRIES, 0)
    for name, entry in ENTRIES.items():
        draw = rng.random()
        if draw < 0.65:
            text = rng.choice([entry.solution, *(text_of(entry, variant) for variant in entry.exercise.also_right)])
            points[name] = POINTS[name]
        elif draw < 0.92:
            text = text_of(entry, rng.choice(entry.exercise.wrong).answer)
        else:
            continue
        # No two students' kernels are the same text, so each one has to be compiled.
        answers[name] = text.replace("__global__", f"/* student {student} */ __global__")
    return answers, points


def mixed_class(size: int) -> Iterator[tuple[str, bytes, list[str]]]:
    """Each student's file in a Canvas download, and the expected status and scores."""
    rng = random.Random(size)
    for student in range(size):
        answers, points = work(rng, student)
        if runaway := RUNAWAYS.get(student % 100):
            answers["04_stencil"], points["04_stencil"] = f"def smoothed(values):\n    {runaway}", 0
        notebook = answered(answers)
        data = saved(rng.choice(DAMAGE)(notebook) if rng.random() < 0.25 else notebook)
        data = b"\xef\xbb\xbf" * (rng.random() < 0.05) + data
        expected = ["graded", str(sum(points.values())), *map(str, points.values())]
        if student % 50 == 13:
            data, expected = data[: len(data) // 2], ["unreadable", "", *[""] * len(points)]
        name = rng.choice([LESSON, LESSON, f"{LESSON} (1)", "homework"])
        yield f"student_{student}_{9000 + student}_{name}.ipynb", data, expected


def fresh(base: Path, name: str) -> Path:
    """A copy of the empty course, with a cache that holds the emulator's runtime and no student's kernel."""
    os.environ["PITFALLS_CACHE"] = str(shutil.copytree(base / "cache", base / f"{name}-cache"))
    return Path(shutil.copytree(base / "empty", base / name))


def grade_mixed(base: Path, size: int, jobs: int) -> bool:
    course, expected = fresh(base, f"mixed-{size}"), {}
    with zipfile.ZipFile(course / "download.zip", "w") as archive:
        for number, (name, data, row) in enumerate(mixed_class(size)):
            archive.writestr(name, data)
            expected[f"student_{number}"] = row
    cost = measure(course, "checker", "grade", LESSON, "download.zip", "--jobs", jobs, "--csv", "scores.csv")
    rows = list(csv.reader((course / "scores.csv").read_text(encoding="utf-8").splitlines()))[1:]
    got = {student: [status, score, *parts[: len(ENTRIES)]] for student, status, score, _, *parts in rows}
    misgraded = [student for student in expected if got.get(student) != expected[student]]
    print(f"mixed class of {size:3}: {cost}, {cost.wall / size:.2f} s each; {size - len(misgraded)} as expected")
    for student in misgraded:
        print(f"  {student}: expected {expected[student]}, got {got.get(student)}")
    return not misgraded


def scores_in(course: Path) -> list[tuple[str, float]]:
    query = """SELECT student_id, SUM(auto_score) FROM grade
        JOIN submitted_notebook n ON n.id = grade.notebook_id JOIN submitted_assignment a ON a.id = n.assignment_id
        GROUP BY student_id ORDER BY student_id"""
    with contextlib.closing(sqlite3.connect(course / "gradebook.db")) as book:
        return book.execute(query).fetchall()


def race(base: Path, size: int, turn: int, jobs: int) -> bool:
    commands = {
        "nbgrader autograde": ("nbgrader", "autograde", LESSON),
        "pitfalls grade": ("checker", "grade", LESSON, "--jobs", jobs),
    }
    costs, scores = [], []
    for label, command in commands.items():
        course, rng = fresh(base, f"{command[0]}-{turn}"), random.Random(turn)
        with (course / "nbgrader_config.py").open("a") as config:
            config.write("del c['Autograde']\n")  # or `nbgrader autograde` would hand the work to our grader
        release = course / "release" / LESSON / f"{LESSON}.ipynb"
        for student in range(size):
            (folder := course / "submitted" / f"s{student}" / LESSON).mkdir(parents=True)
            (folder / release.name).write_bytes(saved(answered(work(rng, student)[0], release)))
        costs.append(measure(course, *command))
        scores.append(scores_in(course))
        print(f"{label:18} on {size}: {costs[-1]}")
    (theirs, ours), is_same = costs, scores[0] == scores[1] and len(scores[0]) == size
    ratios = f"{theirs.wall / ours.wall:.1f} times the throughput, {theirs.cpu / ours.cpu:.1f} times less CPU"
    print(f"  {ratios}; {'the same' if is_same else 'DIFFERENT'} scores")
    return is_same


@click.command()
@click.option("--size", "sizes", multiple=True, type=int, default=(30, 300), help="Of a mixed class; 0 for none.")
@click.option("--healthy", default=30, help="How many notebooks the two graders are compared on.")
@click.option("--turns", default=2, help="How often they are compared.")
@click.option("--jobs", default=2)
@click.option("--keep", type=click.Path(path_type=Path), help="Make the courses in this new folder, and leave them.")
def main(sizes: tuple[int, ...], healthy: int, turns: int, jobs: int, keep: Path | None) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        base = (keep or Path(scratch, "courses")).resolve()
        base.mkdir()
        os.environ.update(PITFALLS_CACHE=str(base / "cache"), PITFALLS_HOME=str(base / "home"))
        print(f"{os.cpu_count()} cores, load {psutil.getloadavg()[0]:.1f} before")
        measure(base, "checker", "course", "empty", "--lessons", LESSON)
        measure(base, "checker", "check", Path("empty", "source", LESSON, f"{LESSON}.ipynb"))
        results = [grade_mixed(base, size, jobs) for size in sizes if size]
        results += [race(base, healthy, turn, jobs) for turn in range(turns)]
    sys.exit(0 if all(results) else 1)


if __name__ == "__main__":
    main()
