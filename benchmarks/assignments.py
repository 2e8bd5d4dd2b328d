"""Grades a generated class on the worked assignment `blur`: python benchmarks/assignments.py

Each student hands in a source file, in one of several forms. It is built with the assignment's Makefile and run on four
cases, confined. Every score is checked. No two students' kernels are the same, so each is compiled.
"""

import csv
import io
import os
import random
import sys
import tarfile
import tempfile
import zipfile
from collections.abc import Iterator
from pathlib import Path

import click
import psutil
from grading import measure

sys.path.append(str(Path(__file__).parents[1] / "tests" / "classroom"))
from blur_answers import ANSWERS, EXAMPLES, RUNAWAYS  # type: ignore[import-not-found]

_RIGHT_SHARE = 0.65


def packed(rng: random.Random, source: bytes) -> tuple[str, bytes]:
    """A file's name in Canvas, and its content."""
    name, buffer = rng.choice(["blur.cu", "blur.cu", "blur-1.cu", "work.zip", "work.tar.gz"]), io.BytesIO()
    if name.endswith(".zip"):
        with zipfile.ZipFile(buffer, "w") as archive:
            archive.writestr("lab/blur/blur.cu", source)
            archive.writestr("__MACOSX/lab/blur/._blur.cu", b"\0")
    elif name.endswith(".gz"):
        with tarfile.open(fileobj=buffer, mode="w:gz") as tarball:
            (entry := tarfile.TarInfo("blur/blur.cu")).size = len(source)
            tarball.addfile(entry, io.BytesIO(source))
    return name, buffer.getvalue() or source


def mixed_class(size: int) -> Iterator[tuple[str, bytes, int]]:
    """Of each hundred, one hangs, one floods and one crashes."""
    rng, runaways = random.Random(size), dict(zip((17, 47, 77), RUNAWAYS.values(), strict=True))
    right, wrong = ([one for one in ANSWERS.values() if bool(one[2]) == is_wrong] for is_wrong in (False, True))
    for student in range(size):
        text, points, _ = runaways.get(student % 100) or rng.choice(right if rng.random() < _RIGHT_SHARE else wrong)
        name, content = packed(rng, text.replace("blur_kernel", f"blur_kernel_{student}").encode())
        yield f"student_{student}_{9000 + student}_{name}", content, points


@click.command()
@click.option("--size", default=300, help="How many students.")
@click.option("--jobs", default=2)
@click.option("--keep", type=click.Path(path_type=Path), help="Make the course in this new folder, and leave it.")
def main(size: int, jobs: int, keep: Path | None) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        (base := (keep or Path(scratch, "class")).resolve()).mkdir()
        print(f"{os.cpu_count()} cores, load {psutil.getloadavg()[0]:.1f} before")
        print(f"release:      {measure(base, 'checker', 'course', 'course', '--assignment', EXAMPLES / 'blur')}")
        expected = {}
        with zipfile.ZipFile(base / "download.zip", "w") as archive:
            for number, (name, content, points) in enumerate(mixed_class(size)):
                archive.writestr(name, content)
                expected[f"student_{number}"] = ["graded", str(points)]
        command = ("checker", "grade", "blur", "../download.zip", "--jobs", jobs, "--csv", "scores.csv")
        cost = measure(base / "course", *command)
        rows = list(csv.reader((base / "course" / "scores.csv").read_text(encoding="utf-8").splitlines()))
    got = {row[0]: row[1:3] for row in rows}
    misgraded = [student for student in expected if got.get(student) != expected[student]]
    print(f"class of {size:3}: {cost}, {cost.wall / size:.2f} s each; {size - len(misgraded)} as expected")
    for student in misgraded:
        print(f"  {student}: expected {expected[student]}, got {got.get(student)}")
    sys.exit(1 if misgraded else 0)


if __name__ == "__main__":
    main()
