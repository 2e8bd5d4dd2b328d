"""What a call log holds. All of it is plain data, and none of it is to be believed."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from checker.emulator.events import Array, Stream
from checker.source.texts import Location


@dataclass(frozen=True)
class DriverCall:
    """A function of the driver's. An argument that is not plain data is one of the references below."""

    function: str
    name: str
    where: Location | None
    stream: Stream
    arguments: tuple[Any, ...]
    options: dict[str, Any]


@dataclass(frozen=True)
class DeviceCall:
    """A method of the device's, which a front end called itself."""

    method: str
    arguments: tuple[Any, ...]
    options: dict[str, Any]


@dataclass(frozen=True)
class HostWrite:
    """The host changed memory that it shares with the device."""

    window: int
    offset: int
    data: Array


@dataclass(frozen=True)
class End:
    skipped_windows: frozenset[int]  # those that the process had other uses for


@dataclass(frozen=True)
class ProgramRef:
    origin: bytes  # see Program


@dataclass(frozen=True)
class FunctionRef:
    module: int  # counted as they were loaded
    symbol: str
    is_library_kernel: bool
    most_dynamic_shared: int
    is_loaded: bool


@dataclass(frozen=True)
class AllocationRef:
    window: int


@dataclass(frozen=True)
class EventRef:
    number: int
    name: str | None
    is_timed: bool


@dataclass(frozen=True)
class DeviceRows:
    address: int
    pitch: int


@dataclass(frozen=True)
class HostRows:
    shape: tuple[int, int]
    pitch: int
    shared_at: int | None  # their device address, if they have one
    data: Array | None  # if they have none, and are a copy's source
    # How the program sees them.
    dtype: "np.dtype[Any]"
    array_shape: tuple[int, ...]
    is_by_column: bool
    details: dict[str, Any]  # the other fields of HostSide
