"""Decides which launches are counted. The others are taken to be like an earlier one, so that a loop stays cheap."""

from collections.abc import Hashable
from dataclasses import dataclass, field

from checker.emulator.timing.model import Estimate

# In the emulator's steps. Counting may add this share to a kernel's launches, once its allowance is spent.
_SHARE, _ALLOWANCE = 1 / 8, 40_000_000
_DEBT_FOR_NEW_ARGUMENTS, _DEBT_FOR_A_NEW_SHAPE = 80_000_000, 200_000_000
_STEPS_OF_A_LAUNCH, _STEPS_OF_A_COUNT, _STEPS_OF_A_RECORD = 200_000, 2_000_000, 40
_MOST_SHAPES = 256
_SAME_WORK = 0.02


@dataclass(eq=False)
class Measurement:
    estimate: Estimate
    steps: int
    busy_seconds: float = field(init=False)

    def __post_init__(self) -> None:
        self.busy_seconds = self.estimate.busy_seconds


class KernelHistory:
    def __init__(self) -> None:
        self._credit = float(_ALLOWANCE)
        self._by_shape: dict[Hashable, Measurement] = {}  # the latest last
        self._counted: set[tuple[Hashable, bytes]] = set()

    def wants_count(self, shape: Hashable, arguments: bytes, is_repeat: bool) -> bool:
        """It `is_repeat` if the device has done nothing else since the very same launch."""
        if shape not in self._by_shape:
            debt = _DEBT_FOR_A_NEW_SHAPE
        else:
            debt = 0 if (shape, arguments) in self._counted else _DEBT_FOR_NEW_ARGUMENTS
        if is_wanted := not is_repeat and self._credit > -debt:
            self._counted.add((shape, arguments))
        return is_wanted

    def add(self, shape: Hashable, measurement: Measurement, traced: int) -> None:
        self._credit -= _STEPS_OF_A_COUNT + traced * _STEPS_OF_A_RECORD
        self._by_shape.pop(shape, None)
        self._by_shape[shape] = measurement
        if len(self._by_shape) > _MOST_SHAPES:
            del self._by_shape[next(iter(self._by_shape))]

    def like(self, shape: Hashable, steps: int) -> tuple[Measurement, float]:
        """The measurement that stands for a launch of so many steps, and how many times as long that takes."""
        self._credit += _SHARE * (steps + _STEPS_OF_A_LAUNCH)
        known = self._by_shape.get(shape) or next(reversed(self._by_shape.values()))
        factor = steps / max(known.steps, 1)
        return known, 1 if abs(factor - 1) < _SAME_WORK else factor
