"""Chooses and draws pictures. matplotlib loads with the first one.

Each module of `runs` has `scene_of(evidence)`, which gives what it would show or None if the evidence does not fit,
and `draw(scene)`. The pictures of results are in `arrays`, and the modules beside this one are what all draw with.
"""

import importlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from types import ModuleType
from typing import TYPE_CHECKING

from checker.diagnosis import survey
from checker.diagnosis.findings import Finding
from checker.emulator.events import Array, Event
from checker.errors import UsageError
from checker.figures.picture import Picture

if TYPE_CHECKING:
    from checker.worker.run import Run

__all__ = ["NAMES", "Picture", "animate", "compare", "draw", "illustrate", "warm_up"]

# Each picture, and where its evidence comes from when it is asked for and no finding has any.
_SURVEYS: dict[str, list[Callable[[Sequence[Event]], Iterable[object]]]] = {
    "memory": [survey.inventory],
    "lifetime": [survey.memories],
    "threads": [survey.usages],
    "coverage": [survey.usages],
    "table": [survey.tables],
    "rows": [survey.transfers, survey.orderings],
    "pitch": [survey.usages, survey.transfers, survey.memories],
    "bytes": [survey.readings],
    "timeline": [survey.calls],
    "sectors": [survey.launches],
    "profile": [reversed],
    "race": [],
    "lanes": [],
}
NAMES = tuple(_SURVEYS)

# The pictures that can explain each cause, or each of a family, the best first.
_EXPLAINS = {
    "arguments": "argument-count argument-type",
    "bytes": "element-type memset-as-floats",
    "bytes strides lifetime": "copy-host-overrun",
    "lanes": "not-ready unordered",
    "bytes threads": "overrun.narrow-type overrun.units",
    "bytes timeline": "misaligned",
    "coverage pitch threads": "short-grid stored-nothing",
    "coverage table threads timeline": "overrun",
    "coverage pitch threads lifetime memory": "unset-result",
    "lifetime": """copy-after-free copy-overrun.byte-offset copy-overrun.moved double-free
        free-moved free-symbol free-variable free-wrong-call
        free-wrong-side host-after-free host-stray""",
    "lifetime table": "kernel-after-free",
    "memory": """copy-bad-address copy-direction host-dereference host-uses-symbol lost-printf not-a-symbol
        unread-result""",
    "memory pitch coverage threads lifetime": "unset",
    "pitch": "copy-in-padding in-padding",
    "pitch bytes lifetime": "copy-overrun",
    "pitch timeline": "pitched-overrun",
    "race": "race split-barrier",
    "rows bytes": """column-order copy-overrun.separate-rows mixed-order not-a-buffer not-contiguous
        object-array""",
    "strides": "copy-overrun.table-as-block host-overrun pitch-too-small",
    "pitch strides": "copy-overrun.pitch",
    "table coverage threads": "overrun.short-table",
    "table lifetime": "copy-overrun.table-as-data kernel-after-free.row leak",
    "table memory timeline": "bad-pointer unset.table",
    "threads": "block-size left-early past-row",
    "timeline": "constant-written endless failed-assert stack-overflow",
}
PICTURES_BY_CAUSE = {cause: names.split() for names, causes in _EXPLAINS.items() for cause in causes.split()}
_MOST_FINDINGS_TRIED = 8


def _module(name: str) -> ModuleType:
    return importlib.import_module(f"{__name__}.runs.{name}")


def scenes(finding: Finding, only: str | None = None) -> Iterator[tuple[str, object]]:
    """Each picture that fits the finding's evidence, by name, with what it would show."""
    for name in PICTURES_BY_CAUSE.get(finding.cause) or PICTURES_BY_CAUSE.get(finding.family, []):
        if only in (None, name) and (scene := _module(name).scene_of(finding.evidence)):
            yield name, scene


def _first(found: Iterable[tuple[str, object]]) -> Picture | None:
    return next((_module(name).draw(scene) for name, scene in found if scene), None)


def illustrate(run: "Run") -> Picture | None:
    """The picture that best explains the run's leading finding."""
    # A compiler's warning comes first only because compiling does.
    leading = next((finding for finding in run.findings if finding.kind != "compile-warning"), None)
    return _first(scenes(leading)) if leading else None


def draw(name: str, run: "Run") -> Picture | None:
    """The named picture, about the first finding that it can explain, or else about the run as a whole."""
    if name not in NAMES:
        raise UsageError(f"There is no picture called {name!r}. The pictures are: {', '.join(NAMES)}.")
    explained = (scene for finding in run.findings[:_MOST_FINDINGS_TRIED] for scene in scenes(finding, name))
    surveyed = (evidence for gather in _SURVEYS[name] for evidence in gather(run.events))
    return _first(explained) or _first((name, _module(name).scene_of(evidence)) for evidence in surveyed)


def compare(expected: Array, actual: Array, wrong: Array) -> Picture | None:
    """Expected against actual cells, marked where `wrong` is true. None unless they share a 1D or 2D shape."""
    from checker.figures.arrays import comparison

    return comparison.draw(expected, actual, wrong)


def animate(frames: Sequence[Array], caption: str, names: Mapping[int, str] | None = None) -> Picture:
    """An animated GIF of a 2D lattice. States that have `names` get distinct colours; other values get shades."""
    from checker.figures.arrays import animation

    return animation.draw(frames, caption, names or {})


def warm_up() -> None:
    """Loads matplotlib and the fonts, so that the first real picture is quick."""
    from checker.figures import sheet

    sheet.warm_up()
