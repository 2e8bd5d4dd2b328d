"""What a user is told about long work: how it is getting on, and what would make it fit."""

import math
import time
from collections.abc import Sequence
from weakref import WeakKeyDictionary

from checker import limits
from checker.emulator.device import Device
from checker.emulator.events import Argument, LaunchProgress
from checker.source.texts import Location

_QUIET_SECONDS = 2
# About the least that a thread costs, to tell work that grows with n from work that grows with its square or cube.
_THREAD_STEPS = 30


class Pace:
    """Of a device's latest run of launches."""

    def __init__(self) -> None:
        self.launches, self._began, self._heard, self._next = 0, 0.0, -math.inf, 0.0

    def begin_launch(self) -> float:
        now = time.monotonic()
        if now - self._heard > 1:
            self.launches, self._began, self._next = 0, now, now + _QUIET_SECONDS
        self.launches += 1
        return now

    def tell(self, device: Device, where: Location | None, kernel: str, began: float, share_done: float = 0) -> None:
        if device.is_interrupted:
            raise KeyboardInterrupt
        self._heard = now = time.monotonic()
        if now >= self._next:
            self._next = now + 1
            left = (now - began) * (1 / share_done - 1) if share_done and now - began > 1 else None
            device.listener(LaunchProgress(where, kernel, self.launches, now - self._began, left))


_paces: WeakKeyDictionary[Device, Pace] = WeakKeyDictionary()


def pace_of(device: Device) -> Pace:
    return _paces.get(device) or _paces.setdefault(device, Pace())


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
