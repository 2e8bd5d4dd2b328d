"""`pitfalls run`."""

import gc
import os
import signal
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn

import click

from checker import backend, limits, postponed
from checker.commands._outputs import OUTPUT_FILE, Output, check_all, starts_with
from checker.errors import Unsupported, UsageError
from checker.source import compiler_options
from checker.toolchain import executables
from checker.worker.interpreter import ONE_BLAS_THREAD

if TYPE_CHECKING:
    from checker.worker.jobs import Job
    from checker.worker.run import Run

C_SUFFIXES = (".cu", ".cpp", ".cc", ".cxx", ".c")
_STANDARDS = [f"{base}{year}" for base in ("c", "gnu") for year in "++03 ++11 ++14 ++17 ++20 89 99 11 17".split()]
_NOT_PROGRAMS = {
    ".ipynb": "is a notebook. `pitfalls check` scores one, and `%%observe` or `%%cuda` diagnoses a cell",
    **dict.fromkeys((".h", ".hpp", ".cuh"), "is a header. Name the .cu file that includes it"),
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
@click.option("--json", "json_file", type=OUTPUT_FILE, help="Write a report here.")
@click.option(
    "--steps",
    "steps_file",
    type=OUTPUT_FILE,
    metavar="FILE.html",
    help="Write a page that steps through the run.",
)
@click.option(
    "--block", type=click.IntRange(0, 2**32 - 1), metavar="N", help="With --steps: open at this block, counted from 0."
)
@click.option(
    "--launch", type=click.IntRange(1), metavar="N", help="With --steps: open at this launch, counted from 1."
)
@click.option(
    "--profile", is_flag=True, help="Estimate each kernel's time on an H100, and say what would make it faster."
)
@click.option("--counters", is_flag=True, help="Count memory requests, sectors, bank conflicts and copies.")
@click.option(
    "-I", "folders", multiple=True, type=click.Path(exists=True, file_okay=False), help="Look for headers here."
)
@click.option("-D", "macros", multiple=True, metavar="NAME[=VALUE]", help="Define a macro.")
@click.option(
    "-std", "--std", "standard", type=click.Choice(_STANDARDS), metavar="NAME", help="The defaults are c++17 and c17."
)
def command(
    program: Path,
    arguments: tuple[str, ...],
    choice: str | None,
    json_file: Path | None,
    steps_file: Path | None,
    block: int | None,
    launch: int | None,
    profile: bool,
    counters: bool,
    folders: tuple[str, ...],
    macros: tuple[str, ...],
    standard: str | None,
) -> None:
    """Run a PyCUDA or CUDA C program and explain its mistakes. Put the program's own options after `--`.

    PROGRAM may also be an executable that `pitfalls exec` built. For sources, nvcc's options are taken too,
    such as -O3 and -arch=sm_70.

    Exits 0 when it ends well with no error finding, 1 otherwise, 2 on misuse and 3 on something unsupported.
    """
    options = [*(f"-I{folder}" for folder in folders), *(f"-D{macro}" for macro in macros)]
    if standard:
        options.append(f"-std={standard}")
    options += click.get_current_context().meta["for nvcc"]
    is_built = program.suffix.lower() not in (*C_SUFFIXES, ".py") and executables.is_executable(program)
    files, is_c = [program], is_built or program.suffix.lower() in C_SUFFIXES
    if is_built:
        if options:
            raise UsageError(f"{options[0]} is for a compiler, and {program} is built. Put its own options after `--`.")
        executables.require_current_libraries(program)
    elif is_c:
        count = len(arguments) - click.get_current_context().meta["passed on"]
        files, arguments = [program, *map(Path, arguments[: max(count, 0)])], arguments[max(count, 0) :]
    elif options:
        raise UsageError(f"{options[0]} is for CUDA C programs. Put a script's own options after `--`.")
    if not is_built:
        _check(files, is_c)
    _check_steps(steps_file, is_placed=(block, launch) != (None, None))
    check_all(_outputs(json_file, steps_file), [*files, *arguments])
    name = "gpu" if (choice or backend.requested()) == "gpu" else "emulator"
    if name == "gpu":
        if is_built:
            raise UsageError(f"{program} was built for the emulator. For the gpu back end, name its sources.")
        if not is_c:
            backend.activate(name)
        elif not backend.has_nvcc():
            raise UsageError("The gpu back end cannot be used: NVIDIA's nvcc is not on the PATH.")
        if steps_file:
            raise UsageError("Only the emulator can record steps; leave out --steps or the gpu back end.")
        if counters or profile:
            option = "--counters" if counters else "--profile"
            raise UsageError(f"Only the emulator can count; leave out {option} or the gpu back end.")
    prepare_to_load(is_c)
    from checker.emulator.recording.records import Request
    from checker.worker.jobs import RunScript
    from checker.worker.programs import RunProgram

    sources = tuple(dict.fromkeys(file.resolve() for file in files))
    steps = Request(launch, block) if steps_file else None
    wanted: dict[str, Any] = {"detailed": False, "counts": counters, "profiles": profile, "steps": steps}
    job: Job
    if is_c:
        job = RunProgram(sources, tuple(options), arguments, **wanted)
    else:
        job = RunScript(str(sources[0]), arguments, True, needs_context=False, **wanted)
    execute(job, name, program.name, json_file, steps_file, caveat=executables.caveat(program) if is_built else "")


def _check(files: list[Path], is_c: bool) -> None:
    for file in files:
        if trouble := _NOT_PROGRAMS.get(file.suffix.lower()):
            raise UsageError(f"{file.name} {trouble}.")
        if not is_c and file.suffix.lower() != ".py" and b"\0" in file.read_bytes()[:1024]:
            raise UsageError(f"{file} is neither a source nor a program that was built under `pitfalls exec`.")
        if is_c and file.suffix.lower() not in C_SUFFIXES:
            raise UsageError(f"{file} is not a CUDA C file. Put the program's own arguments after `--`.")
        if not file.is_file():
            raise UsageError(f"There is no file {file}.")


def _check_steps(file: Path | None, is_placed: bool) -> None:
    if is_placed and not file:
        raise UsageError("--block and --launch say where --steps opens. Put the program's own options after `--`.")
    if file and file.suffix.lower() not in (".html", ".htm"):
        raise UsageError(f"--steps takes the name of the page to write, which must end in .html, not {file.name}.")


def _outputs(json_file: Path | None, steps_file: Path | None) -> Sequence[Output]:
    outputs = []
    if json_file:
        outputs.append(Output(json_file, "an earlier report", starts_with('{\n "backend": ')))
    if steps_file:
        outputs.append(Output(steps_file, "an earlier page of steps", _is_page_of_steps))
    for output in outputs:
        if not output.path.parent.is_dir():
            raise UsageError(f"{output.path} cannot be written: its folder is missing.")
    return outputs


def _is_page_of_steps(file: Path) -> bool:
    with file.open("rb") as page:
        return b"<title>Steps of " in page.read(1024)


def prepare_to_load(is_c: bool) -> None:
    """Call it before the worker's modules are imported."""
    limits.require_address_space()
    for name, value in ONE_BLAS_THREAD.items():
        os.environ.setdefault(name, value)
    gc.disable()
    if is_c:
        postponed.install()


def execute(
    job: "Job",
    backend_name: str,
    title: str = "",
    json_file: Path | None = None,
    steps_file: Path | None = None,
    is_quiet: bool = False,
    caveat: str = "",
) -> NoReturn:
    """Runs a program on this process's standard streams, tells its findings on standard error, and exits.

    One that `is_quiet` adds nothing to the output of a program that ends by itself with nothing to tell. The
    `caveat` follows any findings.
    """
    from checker.worker.attached import Attached

    worker = Attached(job, backend_name, keeps_stdout=bool(json_file))
    from checker.views import text

    run = worker.finish()
    if run.findings:
        from checker.course.teaching import with_lessons

        run.findings = list(with_lessons(run.findings))
    if worker.machine_failure:
        if run.findings:
            click.echo(f"\n{text.findings(run.findings)}\n", err=True)
        raise UsageError(worker.machine_failure)
    try:
        if not is_quiet or _has_news(run):
            click.echo(text.report(run, job.counts, job.profiles), err=True)
            if caveat and run.findings:
                click.echo(caveat, err=True)
    finally:  # After SIGHUP there may be no terminal to write to.
        check_all(_outputs(json_file, steps_file))
        if json_file:
            _write_report(run, json_file, job.counts)
    if steps_file:
        _write_steps(run, steps_file, title, job)
    for number in worker.signals:
        if run.exit == signal.Signals(number).name and sys.platform != "win32":
            # A shell's loop, or make, stops only if its command dies of the signal.
            signal.signal(number, signal.SIG_DFL)
            signal.raise_signal(number)
    severities = {finding.severity for finding in run.findings}
    sys.stdout.flush()
    sys.stderr.flush()
    # Taking the interpreter apart would add a tenth to a small program's time.
    os._exit(3 if "unsupported" in severities else int(run.exit != 0 or "error" in severities))


def _has_news(run: "Run") -> bool:
    """The compiler's warnings are none, as the build has shown them."""
    has_findings = any(finding.kind != "compile-warning" for finding in run.findings)
    return bool(has_findings or run.not_checked or run.raised or run.has_read_a_time or isinstance(run.exit, str))


def _write_report(run: "Run", file: Path, with_counters: bool) -> None:
    import json

    from checker.views import report

    _write(file, json.dumps(report.run(run, with_counters), indent=1) + "\n")


def _write_steps(run: "Run", file: Path, program: str, job: "Job") -> None:
    from checker.steps import page
    from checker.steps.recording import Recording
    from checker.steps.story import Story

    if not (run.has_compiled and job.steps):
        click.echo(f"Nothing ran, so {file} was not written.", err=True)
        return
    asking = "For another, run it again with `--block N`, and perhaps `--launch N`."
    _write(file, page.document(Story(Recording(run), job.steps), f"Steps of {program}", asking))
    click.echo(f"Open {file} in a browser to step through the run.", err=True)


def _write(file: Path, text: str) -> None:
    try:
        file.write_text(text, encoding="utf-8")
    except OSError as error:
        raise UsageError(f"{file} could not be written: {error.strerror}.") from None
