"""`pitfalls run`."""

import gc
import json
import os
import shutil
import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from checker import backend
from checker.errors import Unsupported, UsageError
from checker.source import compiler_options
from checker.worker.spawning import C_SUFFIXES, ONE_BLAS_THREAD, Spawned, start_script

if TYPE_CHECKING:
    from checker.worker.run import Run

_NOT_PROGRAMS = {
    ".ipynb": "is a notebook. `pitfalls check` scores one, and `%%observe` or `%%cuda` diagnoses a cell",
    **dict.fromkeys((".h", ".hpp", ".cuh"), "is a header. Name the .cu file that includes it"),
    ".c": "would be compiled as C, and only CUDA C++ is run here. Rename it to .cu",
}


class _Command(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        # click forgets where `--` stood, and a file after it is an argument, not a source.
        ctx.meta["passed on"] = len(args) - args.index("--") - 1 if "--" in args else 0
        own = {name for parameter in self.get_params(ctx) for name in parameter.opts}
        kept, remaining = list[str](), iter(args)
        ctx.meta["for nvcc"] = []
        for word in remaining:
            if word == "--":
                kept += [word, *remaining]
            elif not word.startswith("-") or word.partition("=")[0] in own or word[:2] in own:
                kept.append(word)
            else:
                try:
                    ctx.meta["for nvcc"] += compiler_options.take(word, remaining)
                except Unsupported:
                    kept.append(word)  # click names it, and suggests the nearest of ours.
        return super().parse_args(ctx, kept)


@click.command("run", cls=_Command)
@click.argument("program", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.argument("arguments", nargs=-1, metavar="[MORE.cu]... [-- ARGUMENTS]")
@click.option(
    "--backend", "choice", type=click.Choice(backend.CHOICES), help="auto means the emulator, which can diagnose."
)
@click.option("--json", "json_file", type=click.Path(dir_okay=False, path_type=Path), help="Write a report here.")
@click.option(
    "--steps",
    "steps_file",
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="FILE.html",
    help="Write a page that steps through the run.",
)
@click.option(
    "--block", type=click.IntRange(0, 2**32 - 1), metavar="N", help="With --steps: open at this block, counted from 0."
)
@click.option(
    "--launch", type=click.IntRange(1), metavar="N", help="With --steps: open at this launch, counted from 1."
)
@click.option("--counters", is_flag=True, help="Count memory requests, sectors, bank conflicts and copies.")
@click.option(
    "-I", "folders", multiple=True, type=click.Path(exists=True, file_okay=False), help="Look for headers here."
)
@click.option("-D", "macros", multiple=True, metavar="NAME[=VALUE]", help="Define a macro.")
@click.option(
    "-std", "--std", "standard", type=click.Choice(["c++11", "c++14", "c++17", "c++20"]), help="The default is c++17."
)
def command(
    program: Path,
    arguments: tuple[str, ...],
    choice: str | None,
    json_file: Path | None,
    steps_file: Path | None,
    block: int | None,
    launch: int | None,
    counters: bool,
    folders: tuple[str, ...],
    macros: tuple[str, ...],
    standard: str | None,
) -> None:
    """Run a PyCUDA or CUDA C program and explain its mistakes. Put the program's own options after `--`.

    nvcc's options are taken too, such as -O3 and -arch=sm_70.

    Exits 0 when it ends well with no error finding, 1 otherwise, 2 on misuse and 3 on something unsupported.
    """
    options = [
        *(f"-I{folder}" for folder in folders),
        *(f"-D{macro}" for macro in macros),
        *[f"-std={standard}"] * bool(standard),
        *click.get_current_context().meta["for nvcc"],
    ]
    files, is_c = [program], program.suffix.lower() in C_SUFFIXES
    if is_c:
        count = len(arguments) - click.get_current_context().meta["passed on"]
        files, arguments = [program, *map(Path, arguments[: max(count, 0)])], arguments[max(count, 0) :]
    elif options:
        raise UsageError(f"{options[0]} is for CUDA C programs. Put a script's own options after `--`.")
    _check(files, is_c, json_file)
    _check_steps(steps_file, json_file, is_placed=(block, launch) != (None, None))
    name = "gpu" if (choice or backend.requested()) == "gpu" else "emulator"
    if name == "gpu":
        if not is_c:
            backend.activate(name)
        elif not shutil.which("nvcc"):
            raise UsageError("The gpu back end cannot be used: nvcc is not on the PATH.")
        if steps_file:
            raise UsageError("Only the emulator can record steps; leave out --steps or the gpu back end.")
        if counters:
            raise UsageError("Only the emulator can count; leave out --counters or the gpu back end.")
    files = list(dict.fromkeys(file.resolve() for file in files))
    steps = {"block": block, "launch": launch} if steps_file else None
    run = _attend(start_script(name, files, options, arguments, counters, steps), name, json_file, counters)
    if steps_file:
        _write_steps(run, steps_file, program.name, launch, block)
    severities = {finding.severity for finding in run.findings}
    sys.exit(3 if "unsupported" in severities else int(run.exit != 0 or "error" in severities))


def _check(files: list[Path], is_c: bool, json_file: Path | None) -> None:
    for file in files:
        if trouble := _NOT_PROGRAMS.get(file.suffix.lower()):
            raise UsageError(f"{file.name} {trouble}.")
        if is_c and file.suffix.lower() not in C_SUFFIXES:
            raise UsageError(f"{file} is not a CUDA C file. Put the program's own arguments after `--`.")
        if not file.is_file():
            raise UsageError(f"There is no file {file}.")
    if json_file and (not json_file.parent.is_dir() or json_file.resolve() in map(Path.resolve, files)):
        raise UsageError(f"The report cannot be written to {json_file}: that is the program, or its folder is missing.")


def _check_steps(file: Path | None, json_file: Path | None, is_placed: bool) -> None:
    if is_placed and not file:
        raise UsageError("--block and --launch say where --steps opens. Put the program's own options after `--`.")
    if file and file.suffix.lower() not in (".html", ".htm"):
        raise UsageError(f"--steps takes the name of the page to write, which must end in .html, not {file.name}.")
    if file and (not file.parent.is_dir() or file == json_file):
        raise UsageError(f"The steps cannot be written to {file}: that is the report, or its folder is missing.")


def _write_steps(run: "Run", file: Path, program: str, launch: int | None, block: int | None) -> None:
    from checker.emulator.recording.records import Request
    from checker.steps import page
    from checker.steps.recording import Recording
    from checker.steps.story import Story

    if not run.has_compiled:
        click.echo(f"Nothing ran, so {file} was not written.", err=True)
        return
    asking = "For another, run it again with `--block N`, and perhaps `--launch N`."
    story = Story(Recording(run), Request(launch, block))
    file.write_text(page.document(story, f"Steps of {program}", asking), encoding="utf-8")
    click.echo(f"Open {file} in a browser to step through the run.", err=True)


def _attend(script: Spawned, name: str, json_file: Path | None, counters: bool) -> "Run":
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
    if run.not_checked:
        found += f", {count(len(run.not_checked), 'check')} not made"
    raised = run.raised if run.language == "pycuda" else None
    summary = f"[{name}: {found}] {f'It raised {raised.type}.' if raised else run.ending}"
    summary += f" {run.checked}" * (name == "emulator" and run.has_compiled)
    sections = [raised and raised.traceback, text.findings(run.findings), "\n".join(text.not_checked(run.not_checked))]
    if counters:
        sections.append(text.counters(run))
    click.echo("".join(f"\n{section}\n" for section in sections if section) + f"\n{summary}", err=True)
    if json_file:
        json_file.write_text(json.dumps(report.run(run, counters), indent=1) + "\n", encoding="utf-8")
    return run
