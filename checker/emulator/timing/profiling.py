"""Gathers a run's launches and copies, and makes its profile."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import TypeVar

from checker.emulator.events import StreamOp
from checker.emulator.hardware import WARP_SIZE
from checker.emulator.timing import causes, tasks
from checker.emulator.timing.clock import Ran
from checker.emulator.timing.launches import Measurement
from checker.emulator.timing.model import Estimate, h100, instructions_of
from checker.emulator.timing.records import KernelProfile, Profile, SlowCause, TimelineSpan
from checker.emulator.timing.timeline import Task
from checker.source.texts import Location

T = TypeVar("T")
_MOST_SPANS, _MOST_EXPLAINED = 2000, 8
_NEAR_CEILING = 0.6
# The share of a kernel's time that a cause must save to be named. Near the ceiling, only a large one is believed.
_LEAST_SAVING, _LEAST_SAVING_NEAR_CEILING = 0.15, 0.35
_LEAST_SAVING_OF_COPIES = 0.05  # of the whole program's time
_MANY_ROUND_TRIPS = 4
_MANY_LAUNCHES, _MANY_COPIES, _WORTH_PINNING_BYTES, _WORTH_NAMING_SECONDS = 16, 8, 256 << 10, 100e-6


@dataclass
class _Launches:
    heaviest: Ran
    most_seconds: float = 0
    count: int = 0
    seconds: float = 0
    elapsed: float = 0  # if each followed the one before at once
    busy: float = 0
    measured: dict[Measurement, float] = field(default_factory=dict)  # the seconds that each of the heaviest stands for


@dataclass
class _Transfers:
    count: int = 0
    size: int = 0


class Profiler:
    def __init__(self) -> None:
        self._launches: dict[Hashable, _Launches] = {}
        self._transfers: dict[tuple[Location | None, str, bool], _Transfers] = defaultdict(_Transfers)
        self._spans: list[TimelineSpan] = []
        self.downloaded: set[Hashable] = set()  # the places that were, since the latest launch
        self._round_trips: dict[Location | None, _Transfers] = defaultdict(_Transfers)

    def add_span(self, step: StreamOp, engine: str, start: float, end: float) -> None:
        if step.stream and len(self._spans) <= _MOST_SPANS:
            what = "device copy" if engine == "kernel" and step.what != "launch" else engine
            self._spans.append(TimelineSpan(step.where, step.stream, what, step.name, start, end))

    def add_transfer(self, where: Location | None, way: str, size: int, is_pinned: bool) -> None:
        transfers = self._transfers[where, way, is_pinned]
        transfers.count, transfers.size = transfers.count + 1, transfers.size + size

    def add_round_trip(self, where: Location | None, size: int) -> None:
        """An upload of the very bytes that were just downloaded."""
        trips = self._round_trips[where]
        trips.count, trips.size = trips.count + 1, trips.size + size

    def add_launch(self, ran: Ran, measurement: Measurement | None, task: Task) -> None:
        self.downloaded.clear()
        event, seconds = ran.event, task.duration - h100()["launch.gap.seconds"]
        key = event.where, event.kernel, None if ran.is_tuned else (ran.kernel, event.block)
        group = self._launches.setdefault(key, _Launches(ran))
        if seconds > group.most_seconds:
            group.heaviest, group.most_seconds = ran, seconds
        group.count, group.seconds = group.count + 1, group.seconds + seconds
        group.elapsed, group.busy = group.elapsed + max(task.call, task.duration), group.busy + task.busy
        if measurement:
            group.measured[measurement] = group.measured.get(measurement, 0) + seconds
            if len(group.measured) > _MOST_EXPLAINED:
                del group.measured[_largest_first(group.measured)[-1][0]]

    def profile(self, seconds: float) -> Profile:
        kernels = tuple(map(_kernel_profile, self._launches.values()))
        copy_seconds = sum(_copy_seconds(way, is_pinned, one) for (_, way, is_pinned), one in self._transfers.items())
        found = [*self._needless_copies(), *self._small_copies(), *self._pageable()]
        kernel_seconds = sum(kernel.seconds + kernel.launch_seconds for kernel in kernels)
        found = [
            cause for cause in found if cause.saving >= max(_LEAST_SAVING_OF_COPIES * seconds, _WORTH_NAMING_SECONDS)
        ]
        left = min(copy_seconds, seconds - kernel_seconds) - sum(cause.saving for cause in found)
        if kernels and copy_seconds > 2 * kernel_seconds and left > _WORTH_NAMING_SECONDS / 2:
            where, *_ = max(self._transfers, key=lambda key: _copy_seconds(key[1], key[2], self._transfers[key]))
            found.append(SlowCause("copies-outweigh", where, left, copy_seconds / kernel_seconds, 1))
        found.sort(key=lambda cause: -cause.saving)
        spans = tuple(self._spans[:_MOST_SPANS])
        return Profile(None, kernels, tuple(found), copy_seconds, seconds, spans, len(self._spans) <= _MOST_SPANS)

    def _needless_copies(self) -> Iterator[SlowCause]:
        for where, trips in self._round_trips.items():
            if trips.count >= _MANY_ROUND_TRIPS:
                is_pinned = (where, "upload", True) in self._transfers
                saving = sum(_copy_seconds(way, is_pinned, trips) for way in ("upload", "download"))
                yield SlowCause("round-trips", where, saving, trips.count, 0)

    def _small_copies(self) -> Iterator[SlowCause]:
        for (where, way, is_pinned), one in self._transfers.items():
            seconds, joined = (_copy_seconds(way, is_pinned, other) for other in (one, _Transfers(1, one.size)))
            if one.count >= _MANY_COPIES and seconds > 2 * joined:
                yield SlowCause("small-copies", where, seconds - joined, one.count, 1, {"bytes": one.size // one.count})

    def _pageable(self) -> Iterator[SlowCause]:
        large = {
            (where, way): one
            for (where, way, is_pinned), one in self._transfers.items()
            if not is_pinned and one.size >= one.count * _WORTH_PINNING_BYTES
        }
        if large:
            size = sum(one.size for one in large.values())
            now, pinned = (
                sum(_copy_seconds(way, pins, one) for (_, way), one in large.items()) for pins in (False, True)
            )
            where, _ = max(large, key=lambda key: large[key].size)
            yield SlowCause("pageable", where, now - pinned, size / now / 1e9, size / pinned / 1e9)


def _largest_first(amounts: Mapping[T, float]) -> list[tuple[T, float]]:
    return sorted(amounts.items(), key=lambda item: -item[1])


def _copy_seconds(way: str, is_pinned: bool, transfers: _Transfers) -> float:
    task = tasks.transfer(way, transfers.size // transfers.count, is_pinned)
    if is_pinned or task.holds_host:
        return transfers.count * max(task.call, task.duration)
    return transfers.count * (task.call + task.duration + h100()["wait.seconds"])  # Each waits for the one before.


def _kernel_profile(group: _Launches) -> KernelProfile:
    event = group.heaviest.event
    fixed = group.elapsed - group.seconds
    profile = KernelProfile(event.kernel, event.where, event.grid, event.block, group.count, group.seconds, fixed)
    found = []
    if group.count >= _MANY_LAUNCHES and fixed > group.seconds:
        facts = {"seconds": group.seconds / group.count, "fixed_seconds": fixed / group.count}
        found.append(SlowCause("small-launches", event.where, group.elapsed - group.busy, group.count, 1, facts))
    if not group.measured:
        return replace(profile, causes=tuple(found))
    # Each kept measurement stands for its share of all the launches.
    scale = group.seconds / sum(group.measured.values())
    weights = [
        (one.estimate, scale * seconds / one.estimate.seconds) for one, seconds in _largest_first(group.measured)
    ]
    floors, lines = defaultdict[str, float](float), defaultdict[Location | None, float](float)
    for estimate, weight in weights:
        for name, floor in estimate.ceilings().items():
            floors[name] += weight * floor
        for line, share in estimate.lines().items():
            where = (line and group.heaviest.locate(line)) or event.where
            lines[where] += share * weight * estimate.seconds / group.seconds
    ceiling, floor = _largest_first(floors)[0]
    share = min(floor / group.seconds, 1)
    found += _causes(group.heaviest, weights, _LEAST_SAVING_NEAR_CEILING if share >= _NEAR_CEILING else _LEAST_SAVING)
    if share >= _NEAR_CEILING:  # Its ceiling is that of the precision that the student chose.
        found = [cause for cause in found if cause.id != "declared-double"]
    is_near_ceiling = share >= _NEAR_CEILING and not found
    # Its blocks then start while the memory is busy anyway, so the launch is not to blame.
    if is_near_ceiling and (rest := 1 - lines.get(event.where, 0)) > 0.001:
        lines = defaultdict(float, {where: part / rest for where, part in lines.items() if where != event.where})
    return replace(
        profile,
        limit="launch" if fixed > group.seconds else weights[0][0].limit,
        ceiling=ceiling,
        ceiling_share=share,
        is_near_ceiling=is_near_ceiling,
        active_lanes=_active_lanes(weights),
        lines=tuple(_largest_first(lines)),
        causes=tuple(sorted(found, key=lambda cause: -cause.saving)),
    )


def _causes(ran: Ran, weights: list[tuple[Estimate, float]], least_share: float) -> list[SlowCause]:
    """The figures of each are those of the heaviest launch that has it."""
    found: dict[object, SlowCause] = {}
    for estimate, weight in weights:
        for remedy, saving in causes.ranked(estimate.work, least_share):
            where = (remedy.line and ran.locate(remedy.line)) or ran.event.where
            new = SlowCause(remedy.id, where, 0, remedy.figure, remedy.ideal, remedy.facts)
            known = found.get((remedy.id, where), new)
            found[remedy.id, where] = replace(known, saving=known.saving + weight * saving)
    return list(found.values())


def _active_lanes(weights: list[tuple[Estimate, float]]) -> float:
    lanes = possible = 0.0
    for estimate, weight in weights:
        for row in estimate.work.rows.values():
            instructions = weight * instructions_of(row.point, h100())
            lanes, possible = lanes + instructions * row.lanes, possible + instructions * row.issues * WARP_SIZE
    return lanes / possible if possible else 1
