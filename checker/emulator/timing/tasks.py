"""What each call of the driver costs, apart from a kernel's own work."""

from checker.emulator.timing.model import h100
from checker.emulator.timing.timeline import Task

# The driver takes a copy of a smaller upload from ordinary memory, and returns.
_BUFFERED_BYTES = 64 << 10


def _linear(name: str, size: int) -> float:
    return h100()[f"{name}.seconds"] + size * h100()[f"{name}.byte.seconds"]


def launch_call(is_from_python: bool) -> float:
    return h100()["launch.python.seconds" if is_from_python else "launch.call.seconds"]


def launch(seconds: float, busy: float, is_from_python: bool) -> Task:
    return Task(launch_call(is_from_python), h100()["launch.gap.seconds"] + seconds, "kernel", busy)


def transfer(way: str, size: int, is_pinned: bool) -> Task:
    """`way` is "upload" or "download"."""
    duration, call = _linear(f"{'pinned' if is_pinned else 'pageable'}_{way}", size), h100()["launch.call.seconds"]
    if is_pinned:
        return Task(call, duration, way, duration)
    if way == "upload" and size <= _BUFFERED_BYTES:
        return Task(duration, on_wire := _linear("pinned_upload", size), way, on_wire)
    return Task(0, duration, way, duration, holds_host=True)


def on_device(what: str, size: int) -> Task:
    """`what` is "device_copy" or "memset"."""
    return Task(h100()["launch.call.seconds"], _linear(what, size), "kernel", size * h100()[f"{what}.byte.seconds"])


def record() -> Task:
    return Task(h100()["record.call.seconds"], h100()["record.seconds"])


def set_up(what: str, size: int) -> float:
    """The host's time for "allocation", "free", "pinning" or "loading"."""
    return _linear(what, size)
