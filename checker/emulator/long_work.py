"""What a user is told about long work: how it is getting on, and what would make it fit."""

import math
from collections.abc import Sequence
from time import monotonic  # A script is given a slower one, which is watched.
from weakref import WeakKeyDictionary

from checker import limits
from checker.emulator.device import Device
from checker.emulator.events import Argument, LaunchProgress
from checker.source.texts import Location

_QUIET_SECONDS, _MANY_READINGS = 2, 8
# About the least that a thread costs, to tell work that grows with n from work that grows with its square or cube.
_THREAD_STEPS = 30


class _LoopEstimate:
    """When a counted loop will end, by how fast its counter has moved since it was first seen."""

    def __init__(self, where: Location, left: int, now: float) -> None:
        self.where, self.left, self._first = where, left, (left, now)
        self.end: float | None = None

    def update(self, left: int, now: float) -> None:
        if left < self.left:
            first_left, then = self._first
            self.left, self.end = left, now + left * (now - then) / (first_left - left)


class ProgressTracker:
    """Of a device's latest run of launches."""

    def __init__(self) -> None:
        self.launches, self._began, self._last_seen, self._next = 0, 0.0, -math.inf, 0.0
        self._loop: _LoopEstimate | None = None

    def begin_launch(self) -> float:
        now = monotonic()
        if now - self._last_seen > 1:
            self.launches, self._began, self._next, self._loop = 0, now, now + 1, None
        self.launches += 1
        return now

    def tell(self, device: Device, where: Location | None, kernel: str, began: float, share_done: float = 0) -> None:
        if device.is_interrupted:
            raise KeyboardInterrupt
        self._last_seen = now = monotonic()
        if now < self._next:
            return
        self._next = now + 1
        self._follow_loop(device, now)
        if now - self._began < _QUIET_SECONDS:
            return
        left: float | None
        if self._loop and self._loop.end and self._loop.end > now:
            left, loop = self._loop.end - now, self._loop.where
        else:
            left, loop = (now - began) * (1 / share_done - 1) if share_done and now - began > 1 else None, None
        watches_clock = device.host_readings >= _MANY_READINGS
        device.listener(LaunchProgress(where, kernel, self.launches, now - self._began, left, loop, watches_clock))

    def _follow_loop(self, device: Device, now: float) -> None:
        if not (seen := device.counted_loop()):
            self._loop = None
        elif self._loop and self._loop.where == seen[0] and seen[1] <= self._loop.left:
            self._loop.update(seen[1], now)
        else:
            self._loop = _LoopEstimate(*seen, now)


_trackers: WeakKeyDictionary[Device, ProgressTracker] = WeakKeyDictionary()


def tracker_of(device: Device) -> ProgressTracker:
    return _trackers.get(device) or _trackers.setdefault(device, ProgressTracker())


def _rounded(number: float, up: bool) -> int:
    """To two figures."""
    unit: int = 10 ** max(len(str(int(number))) - 2, 0)
    return max((math.ceil if up else math.floor)(number / unit) * unit, 1)


def advice(expected_steps: int, blocks_run: int, blocks: int, arguments: Sequence[Argument]) -> str:
    """`expected_steps` is 0 when one block ran into the limit, so that nothing is known about the whole."""
    limit = limits.LAUNCH_STEPS
    if not expected_steps:
        return (
            f"Block {blocks_run - 1:,} of {blocks:,} was still making progress, and all up to there was checked. "
            f"Shorten its loops, or raise {limit.variable}."
        )
    excess = expected_steps / limit.value
    smaller = f"about {_rounded(blocks / excess, up=False):,} blocks, with data to match"
    largest = max(arguments, key=lambda argument: argument.integer or 0, default=None)
    if largest and (size := largest.integer or 0) ** 3 > blocks:
        power = max(int(math.log(expected_steps / _THREAD_STEPS, size + 1) + 0.1), 1)
        smaller = f"`{largest.name}` at about {_rounded(size / excess ** (1 / power), up=False):,} in place of {size:,}"
    return (
        f"{blocks_run:,} of its {blocks:,} blocks were checked: the first ones, then the last and those at the grid's "
        f"edges. It would fit with {smaller}, or with {limit.variable}={_rounded(1.1 * expected_steps, up=True)}."
    )
