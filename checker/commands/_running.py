"""What `pitfalls run` does once its command line is read. It loads without click."""

import gc
import os
import signal
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn

from checker import backend, limits, postponed
from checker.errors import UsageError
from checker.toolchain import executables
from checker.worker.interpreter import ONE_BLAS_THREAD

if TYPE_CHECKING:
    from checker.worker.jobs import Job
    from checker.worker.run import Run

C_SUFFIXES = (".cu", ".cpp", ".cc", ".cxx", ".c")
_NOT_PROGRAMS = {
    ".ipynb": "is a notebook. `pitfalls check` scores one, and `%%observe` or `%%cuda` diagnoses a cell",
    **dict.fromkeys((".h", ".hpp", ".cuh"), "is a header. Name the .cu file that includes it"),
}


def run(
    file: str,
    arguments: tuple[str, ...],
    passed_on: int,
    options: Sequence[str] = (),
    choice: str | None = None,
    json_file: Path | None = None,
    steps_file: Path | None = None,
    block: int | None = None,
    launch: int | None = None,
    profile: bool = False,
    counters: bool = False,
) -> NoReturn:
    """The last `passed_on` of the arguments stood after `--`. The `options` are nvcc's."""
    program = Path(file)
    is_built = program.suffix.lower() not in (*C_SUFFIXES, ".py") and executables.is_executable(program)
    files, is_c = [program], is_built or program.suffix.lower() in C_SUFFIXES
    if is_built:
        if options:
            raise UsageError(f"{options[0]} is for a compiler, and {program} is built. Put its own options after `--`.")
        executables.require_current_libraries(program)
    elif is_c:
        count = len(arguments) - passed_on
        files, arguments = [program, *map(Path, arguments[: max(count, 0)])], arguments[max(count, 0) :]
    elif options:
        raise UsageError(f"{options[0]} is for CUDA C programs. Put a script's own options after `--`.")
    if not is_built:
        _check(files, is_c)
    _check_steps(steps_file, is_placed=(block, launch) != (None, None))
    _check_outputs(json_file, steps_file, [*files, *arguments])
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


def _check_outputs(json_file: Path | None, steps_file: Path | None, inputs: Iterable[Path | str] = ()) -> None:
    if not (json_file or steps_file):
        return
    from checker.commands._outputs import Output, check_all, starts_with

    outputs = []
    if json_file:
        outputs.append(Output(json_file, "an earlier report", starts_with('{\n "backend": ')))
    if steps_file:
        outputs.append(Output(steps_file, "an earlier page of steps", _is_page_of_steps))
    for output in outputs:
        if not output.path.parent.is_dir():
            raise UsageError(f"{output.path} cannot be written: its folder is missing.")
    check_all(outputs, inputs)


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
            _tell(f"\n{text.findings(run.findings)}\n")
        raise UsageError(worker.machine_failure)
    try:
        if not is_quiet or _has_news(run):
            _tell(text.report(run, job.counts, job.profiles))
            if caveat and run.findings:
                _tell(caveat)
    finally:  # After SIGHUP there may be no terminal to write to.
        _check_outputs(json_file, steps_file)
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


def _tell(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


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
        _tell(f"Nothing ran, so {file} was not written.")
        return
    asking = "For another, run it again with `--block N`, and perhaps `--launch N`."
    _write(file, page.document(Story(Recording(run), job.steps), f"Steps of {program}", asking))
    _tell(f"Open {file} in a browser to step through the run.")


def _write(file: Path, text: str) -> None:
    try:
        file.write_text(text, encoding="utf-8")
    except OSError as error:
        raise UsageError(f"{file} could not be written: {error.strerror}.") from None
