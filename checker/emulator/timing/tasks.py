"""What each call of the driver costs, apart from a kernel's own work."""

from bisect import bisect_right

from checker.emulator.timing.model import h100
from checker.emulator.timing.timeline import Task

SIZES = [1 << power for power in range(10, 28, 2)]
# The driver takes a copy of a smaller upload from ordinary memory, and returns.
_BUFFERED_BYTES = 64 << 10


def _by_size(name: str, size: int) -> float:
    """Between the sizes that were measured, or in proportion beyond them."""
    below = SIZES[max(bisect_right(SIZES, size) - 1, 0)]
    seconds = h100()[f"{name}.{below}.seconds"]
    if below == SIZES[-1]:
        return seconds * size / below
    return seconds + (h100()[f"{name}.{4 * below}.seconds"] - seconds) * max(size - below, 0) / (3 * below)


def launch(seconds: float, busy: float, call: str) -> Task:
    """A graph's kernels are all sent at once."""
    by_call = {"cuLaunchKernel": h100()["launch.python.seconds"], "cudaGraphLaunch": 0}
    return Task(
        by_call.get(call, h100()["launch.call.seconds"]), h100()["launch.gap.seconds"] + seconds, "kernel", busy
    )


def transfer(way: str, size: int, is_pinned: bool) -> Task:
    """`way` is "upload" or "download"."""
    duration, call = _by_size(f"{'pinned' if is_pinned else 'pageable'}_{way}", size), h100()["launch.call.seconds"]
    if is_pinned:
        return Task(call, duration, way, duration)
    if way == "upload" and size <= _BUFFERED_BYTES:
        return Task(duration, on_wire := _by_size("pinned_upload", size), way, on_wire)
    return Task(0, duration, way, duration, holds_host=True)


def on_device(what: str, size: int) -> Task:
    """`what` is "device_copy" or "memset"."""
    duration = _by_size(what, size)
    return Task(h100()["launch.call.seconds"], duration, "kernel", duration - _by_size(what, 0))


def record() -> Task:
    return Task(h100()["record.call.seconds"], h100()["record.seconds"])


def set_up(what: str, size: int) -> float:
    """The host's time for "allocation", "free", "pinning", "kernel_loading" or "module_loading"."""
    return _by_size(what, size) if size else h100()[f"{what}.seconds"]
