"""`%%cuda`: compiles and runs a cell of CUDA C in the worker."""

from functools import cache

from checker import backend
from checker.errors import UsageError
from checker.notebook.observe import require_pictures, run_apart
from checker.notebook.session import has_session, is_being_graded, session, show
from checker.source import cuda_cells
from checker.source.texts import Cell, latest_cell_number, shell
from checker.steps import asking
from checker.views import panels, stepping
from checker.worker.process import Worker
from checker.worker.programs import RunProgram, Typed, compile_only


def cuda(line: str, text: str) -> None:
    """Compile and run this cell as a CUDA C program, and show its output, ending, findings and picture.

    -c, --compiler-args "..."  options for the compiler, such as "-DN=64 -std=c++20"
    --args "..."               the program's own arguments
    --input "..."              its standard input, with \\n between lines
    -p, --profile              estimate each kernel's time on an H100, and say what would make it faster
    -n, --name NAME            keep the cell as NAME, for `check`. With no `main`, it is only compiled.
    Other words choose pictures or `steps`, as they do after %%observe.
    """
    number = latest_cell_number()
    source = cuda_cells.read(Cell(f"<CUDA cell {number}>", f"cell [{number}]", f"%%cuda {line}\n{text}"))
    request, wanted = asking.read(source.words)
    require_pictures("%%cuda", wanted)
    if source.name:
        shell().user_ns[source.name] = source
    if is_being_graded():
        return
    worker = session().judge.worker if has_session() else _own_worker()
    if worker.backend == "gpu" and not backend.has_nvcc():
        raise UsageError("The gpu back end cannot be used: NVIDIA's nvcc is not on the PATH.")
    if source.name and not source.has_main:
        show(panels.compilation(run_apart(worker, compile_only(source)), source.name))
    else:
        job = RunProgram((Typed.of(source),), source.options, source.arguments, source.stdin, steps=request)
        run = run_apart(worker, job, wanted)
        place = "the emulator" if run.backend == "emulator" else "the GPU, with nvcc (outputs only)"
        show(panels.observation(run, place, wanted, stepping.of_run(run, request)))


@cache
def _own_worker() -> Worker:
    """Outside a lesson, where nothing else of ours is wanted."""
    worker = Worker("gpu" if backend.requested() == "gpu" else "emulator")
    worker.announce = print
    return worker
