"""Makes an answer of a task's own solution, for a rule that compares times with it."""

from checker.errors import UsageError
from checker.exercises.model import Task
from checker.judging.collecting import collect
from checker.portable import Parcel
from checker.source import cuda_cells
from checker.source.cuda_cells import CudaCell
from checker.source.texts import Cell
from checker.worker.process import Worker


def answer_of(worker: Worker, task: Task) -> Parcel | CudaCell:
    cells = tuple(Cell(f"<solution {number}>", "the solution", text) for number, text in enumerate(task.solution_cells))
    if cells and task.language == "cuda-c":
        return cuda_cells.read(cells[-1])
    value = collect(worker, cells, len(cells) - 1, task.name)[0].value
    if not isinstance(value, Parcel):
        raise failure(task)
    return value


def failure(task: Task) -> UsageError:
    return UsageError(
        f"The solution of {task.id} does not run, so there is no time to compare with. See `pitfalls verify`."
    )
