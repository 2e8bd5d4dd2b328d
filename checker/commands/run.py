"""`pitfalls run`."""

import gc
import json
import os
import sys
from pathlib import Path

import click

from checker import backend
from checker.errors import UsageError
from checker.worker.spawning import ONE_BLAS_THREAD, Spawned, start_script


@click.command("run")
@click.argument("program", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.argument("arguments", nargs=-1)
@click.option(
    "--backend", "choice", type=click.Choice(backend.CHOICES), help="auto means the emulator, which can diagnose."
)
@click.option("--json", "json_file", type=click.Path(dir_okay=False, path_type=Path), help="Write a report here.")
@click.option("--counters", is_flag=True, help="Count memory requests, sectors, bank conflicts and copies.")
def command(
    program: Path, arguments: tuple[str, ...], choice: str | None, json_file: Path | None, counters: bool
) -> None:
    """Run a PyCUDA program and explain its mistakes. Put the program's own options after `--`.

    Exits 0 when it ends well with no error finding, 1 otherwise, 2 on misuse and 3 on something unsupported.
    """
    if program.suffix in (".ipynb", ".cu"):
        raise UsageError(f"{program.name} is not a Python program. Kernels go in a SourceModule in a .py file.")
    if json_file and (not json_file.parent.is_dir() or json_file.resolve() == program.resolve()):
        raise UsageError(f"The report cannot be written to {json_file}: that is the program, or its folder is missing.")
    name = "gpu" if (choice or backend.requested()) == "gpu" else "emulator"
    if name == "gpu":
        backend.activate(name)
        if counters:
            raise UsageError("Only the emulator can count; leave out --counters or the gpu back end.")
    _attend(start_script(name, program.resolve(), arguments, counters), name, json_file, counters)


def _attend(script: Spawned, name: str, json_file: Path | None, counters: bool) -> None:
    # Loading these takes about as long as the worker takes to start, so the two happen side by side.
    os.environ.update({name: value for name, value in ONE_BLAS_THREAD.items() if name not in os.environ})
    gc.disable()
    from checker.course.teaching import with_lessons
    from checker.diagnosis.wording import count
    from checker.views import report, text
    from checker.worker.process import Worker

    gc.freeze()
    gc.enable()

    run = Worker(name).attend(script)
    run.findings = list(with_lessons(run.findings))
    found = count(len(run.findings), "finding") if name == "emulator" else "outputs only, no diagnosis"
    summary = f"[{name}: {found}] {f'It raised {run.raised.type}.' if run.raised else run.ending}"
    sections = [run.raised and run.raised.traceback, text.findings(run.findings), counters and text.counters(run)]
    click.echo("".join(f"\n{section}\n" for section in sections if section) + f"\n{summary}", err=True)
    if json_file:
        json_file.write_text(json.dumps(report.run(run, counters), indent=1) + "\n", encoding="utf-8")
    severities = {finding.severity for finding in run.findings}
    sys.exit(3 if "unsupported" in severities else int(run.exit != 0 or "error" in severities))
