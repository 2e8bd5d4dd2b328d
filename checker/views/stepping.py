"""The step viewer as a block of a panel."""

from checker.emulator.recording.records import Request
from checker.errors import UsageError
from checker.judging.verdict import Verdict
from checker.source.texts import Location, cell_label
from checker.steps import page
from checker.steps.recording import Recording
from checker.steps.replaying import replay
from checker.steps.story import Story
from checker.views.blocks import Aside, Block, Caution, Embedded, Folded
from checker.worker.process import Worker
from checker.worker.run import Run

_AS_TEXT = "[The step viewer needs a notebook in a browser.]"


def of_verdict(verdict: Verdict, worker: Worker) -> tuple[Verdict, list[Block]]:
    """Runs a failed case again. Returns the verdict with its origin, and the viewer, folded."""
    try:
        return _replayed(verdict, worker)
    except Exception as error:  # The verdict matters more than its illustration.
        return verdict, [Aside(f"The steps of this case could not be shown ({type(error).__name__}: {error}).")]


def _replayed(verdict: Verdict, worker: Worker) -> tuple[Verdict, list[Block]]:
    verdict, recording, origin = replay(verdict, worker)
    if not recording:
        return verdict, []
    asking = "For another, call your function in a cell that begins `%%observe steps block=N`."
    if recording.run.language == "cuda-c":
        asking = "For another, call your function from a `main`, in a cell that begins `%%cuda steps block=N`."
    viewer = page.embedded(Story(recording, Request(), origin), asking, _is_lessons)
    return verdict, [Folded("Step through this case", [Embedded(viewer, _AS_TEXT)])]


def _is_lessons(where: Location) -> bool:
    """The file that calls an answer may hold hints and solutions too."""
    return not (where.label.startswith("cell") or cell_label(where.file))


def of_run(run: Run, request: Request | None) -> list[Block]:
    if not (request and run.has_compiled):
        return []
    if run.backend != "emulator":
        return [Caution("Only the emulator can record steps.")]
    try:
        story = Story(Recording(run), request)
    except UsageError as error:
        return [Caution(str(error))]
    asking = "For another, add `block=N`, and perhaps `launch=N`, to the cell's first line."
    return [Embedded(page.embedded(story, asking), _AS_TEXT)]
