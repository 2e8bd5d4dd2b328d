"""A run's profile, as plain data. Every time is an estimate for an H100, in seconds."""

from dataclasses import field
from typing import Any

from checker.emulator.events import Dimensions, Event, Stream
from checker.frozen import frozen
from checker.source.texts import Location


@frozen
class SlowCause:
    id: str
    where: Location | None
    saving: float  # if it alone were removed
    figure: float
    ideal: float
    facts: dict[str, Any] = field(default_factory=dict)


@frozen
class KernelProfile:
    """All the launches of one kernel that one line made, with blocks of one shape."""

    name: str
    where: Location | None
    grid: Dimensions
    block: Dimensions
    launches: int
    seconds: float  # without the fixed cost of each launch,
    launch_seconds: float  # which adds this
    limit: str = "library"  # see model.py
    ceiling: str = "memory"  # or "arithmetic": the one that it is nearer to
    ceiling_share: float = 0
    is_near_ceiling: bool = False
    active_lanes: float = 1  # of those that its instructions could have used
    lines: tuple[tuple[Location | None, float], ...] = ()  # each one's share of the time
    causes: tuple[SlowCause, ...] = ()  # the largest saving first


@frozen
class TimelineSpan:
    where: Location | None
    stream: Stream
    what: str  # "kernel", "upload", "download" or "device copy"
    name: str
    start: float
    end: float


@frozen
class Profile(Event):
    kernels: tuple[KernelProfile, ...]
    copy_causes: tuple[SlowCause, ...]
    copy_seconds: float  # between the host and the device
    seconds: float  # of all the launches and copies, less what overlaps. Allocations and the host's work are left out
    timeline: tuple[TimelineSpan, ...]
    is_timeline_whole: bool

    @property
    def kernel_seconds(self) -> float:
        return sum(kernel.seconds for kernel in self.kernels)

    @property
    def kernel_causes(self) -> list[SlowCause]:
        return _ranked([cause for kernel in self.kernels for cause in kernel.causes])

    @property
    def causes(self) -> list[SlowCause]:
        return _ranked([*self.kernel_causes, *self.copy_causes])


def _ranked(causes: list[SlowCause]) -> list[SlowCause]:
    return sorted(causes, key=lambda cause: -cause.saving)
