"""Finds out whether a right result was really made on the device, by experiment rather than by reading code.

1. Scramble what the device hands back. A result that stays the same never depended on it.
2. Look for the result among the downloads, where it belongs, and among the uploads, where it does not.
3. Run again on other values. Whatever changes in the uploads must be input, or something fetched earlier.
"""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from checker.emulator.events import Allocated, Array, Copied, Launched
from checker.emulator.runtime.abi import ByteState
from checker.exercises.inputs import arrays_in, holds_array
from checker.exercises.model import Case, CProgram, Task
from checker.judging.comparing import as_numbers, matches
from checker.worker.run import Run

# Fewer values than this can coincide by chance.
_ENOUGH_VALUES = 8
# The host may fill in the two ends of a stencil, or return a count beside an array.
_HOST_ALLOWANCE = 2

Rerun = Callable[[Case, ByteState | None], Run]


def objection(task: Task, case: Case, twin: Case, run: Run, rerun: Rerun) -> str | None:
    """`run` gave the right result for `case`. `twin` is the same case from another seed."""
    if task.result_from is None:
        return None
    by_kernel = task.result_from == "kernel"
    if _writes_memory_that_the_host_reads(run):
        return None
    scrambled = rerun(case, ByteState.FROM_KERNEL if by_kernel else ByteState.WRITTEN)
    # A program prints its numbers rounded and among labels, so only the first experiment can be made on it.
    is_printed = isinstance(task, CProgram)
    if scrambled.has_returned and (
        run.value == scrambled.value if is_printed else _is_unmoved(task, case, run.value, scrambled.value)
    ):
        source = "what a kernel wrote" if by_kernel else "device memory"
        return f"The numbers are right, but they do not come from {source}. The device must do the work."
    if is_printed or not by_kernel:
        return None
    if all(launch.is_library_kernel for launch in run.of(Launched)):
        return "The numbers are right, but GPUArray's ready-made arithmetic made them. Launch a kernel yourself."
    if _host_finishes(case, run):
        return (
            "The numbers are right, but the host made them after the copy back. Let the kernel make the result itself."
        )
    if _uploads_result(case, run) or (not task.host_may_compute and _host_computes(case, twin, run, rerun)):
        return "The numbers are right, but the host worked them out. Upload the inputs, and let the kernel do the work."
    return None


def _writes_memory_that_the_host_reads(run: Run) -> bool:
    """Managed and mapped memory need no copy back, so there is nothing to scramble."""
    uses = (use for launch in run.of(Launched) for use in launch.uses)
    return any(use.write_end and use.buffer.owner in ("managed", "pagelocked", "registered") for use in uses)


def _flat(value: Any) -> Array:
    """All the numbers in a result, in order."""
    if (array := as_numbers(value)) is not None:
        return array.astype(float).ravel()
    parts = value if isinstance(value, list | tuple) else arrays_in(value)
    return np.concatenate([np.zeros(0), *map(_flat, parts)])


def _is_unmoved(task: Task, case: Case, result: object, scrambled: object) -> bool:
    with np.errstate(all="ignore"):
        before, after = _flat(result), _flat(scrambled)
    if before.shape != after.shape:
        return False
    # Zeros, and elements that stay as they were, need nobody to write them.
    is_work = before != 0
    if task.result_from == "kernel":
        is_work &= ~_is_left_alone(before, case)
    is_same = matches(before, after, 1e-7)
    _, which, counts = np.unique(before, return_inverse=True, return_counts=True)
    # A repeated value may be a filler that the host put there, so those are held to a lower bar.
    is_unique = is_work & (counts[which] == 1)
    return bool(is_same[is_work].sum() > is_work.sum() / 2 or is_same[is_unique].sum() > _HOST_ALLOWANCE)


def _is_left_alone(result: Array, case: Case) -> Array:
    is_input = _among(result, arrays_in(case))
    if not is_input.all():
        return is_input
    # The kernel only moves values about, so it takes the position too to excuse one.
    inputs = [_flat(value) for value in case.values() if holds_array(value)]
    return np.asarray(
        np.any([np.zeros(result.size), *(given == result for given in inputs if given.size == result.size)], axis=0)
    )


def _values(copies: Iterable[Copied]) -> list[Array]:
    arrays = (array for copy in copies if copy.host for array in arrays_in(copy.host.values))
    return [array.ravel() for array in arrays if array.itemsize > 1 and array.dtype.kind in "iufc"]


def _uploads(run: Run) -> list[Array]:
    """Those that a kernel read. An output made by np.empty may go up too, holding any leftovers at all."""
    read = {use.buffer.number for launch in run.of(Launched) for use in launch.uses if use.read_end}
    targets = ((copy, copy.destination.target.buffer) for copy in run.of(Copied) if copy.destination)
    return _values(copy for copy, buffer in targets if buffer and buffer.number in read)


def _among(values: Array, arrays: Iterable[Array]) -> Array:
    with np.errstate(all="ignore"):
        return np.isin(values, np.concatenate([values[:0], *(array.ravel().astype(values.dtype) for array in arrays)]))


def _host_finishes(case: Case, run: Run) -> bool:
    result, inputs = _flat(run.value), list(arrays_in(case))
    copies = [copy for copy in run.of(Copied) if copy.kernel_bytes]
    fetched = _values(copies)
    if not fetched or any(copy.host and copy.host.values is None for copy in copies):
        return False
    uploads = _values(copy for copy in run.of(Copied) if copy.destination)
    if set(map(_key, fetched)) <= set(map(_key, uploads)):
        # The kernel only handed back what it was given, so any other result is the host's.
        return not np.array_equal(result, _flat(fetched)) and not any(
            np.array_equal(result, array) for array in fetched
        )
    # The host may add up a kernel's partial results, since they are far fewer than the inputs.
    is_reduced = (
        2 * sum(array.size for array in fetched) <= sum(array.size for array in inputs)
        and result.size < fetched[-1].size
    )
    return not is_reduced and int((~_among(result, [*fetched, *inputs]) & (result != 0)).sum()) > _HOST_ALLOWANCE


def _uploads_result(case: Case, run: Run) -> bool:
    result, inputs = _flat(run.value), list(arrays_in(case))
    if len(np.unique(result)) < _ENOUGH_VALUES or any(np.array_equal(result, array.ravel()) for array in inputs):
        return False
    uploads = _sent_afresh(run)
    if any(upload.size == result.size and matches(result, upload, 1e-6).all() for upload in uploads):
        return True
    fresh = np.unique(result[~_among(result, inputs)])
    return not inputs and fresh.size >= _ENOUGH_VALUES and bool(_among(fresh, uploads).all())


def _key(values: Array) -> bytes:
    """Equal for arrays of equal numbers, so that a copy for each of many rows can be looked up in a set."""
    with np.errstate(all="ignore"):
        return values.astype(complex).tobytes()


def _sent_afresh(run: Run) -> list[Array]:
    """The uploads, except where a kernel's earlier result came down and is only going back up."""
    was_fetched: dict[bytes, bool] = {}
    for copy in run.of(Copied):
        for values in _values([copy]):
            was_fetched.setdefault(_key(values), copy.kernel_bytes > 0)
    return [upload for upload in _uploads(run) if not was_fetched[_key(upload)]]


def _shapes(case: Case) -> list[tuple[int, ...]]:
    return [array.shape for array in arrays_in(case)]


def _without_addresses(values: Array, run: Run) -> Array:
    """A pointer table's entries may differ from run to run, though the host has worked nothing out."""
    if values.dtype.kind not in "iu" or values.itemsize != 8:
        return values
    is_address = np.zeros(values.shape, bool)
    for made in run.of(Allocated):
        is_address |= (values >= made.buffer.address) & (values <= made.buffer.address + made.buffer.size)
    return np.asarray(values[~is_address])


def _host_computes(case: Case, twin: Case, run: Run, rerun: Rerun) -> bool:
    if not _shapes(case) or _shapes(case) != _shapes(twin):
        return False
    twin = {name: twin[name] if holds_array(value) else value for name, value in case.items()}
    other = rerun(twin, None)
    ours, theirs = _uploads(run), _uploads(other)
    if not other.has_returned or [(array.shape, array.dtype) for array in ours] != [
        (array.shape, array.dtype) for array in theirs
    ]:
        return False
    known = [*arrays_in(twin), *_values(copy for copy in other.of(Copied) if copy.kernel_bytes)]
    changed = [_without_addresses(new[old != new], other) for old, new in zip(ours, theirs, strict=True)]
    by_type = (
        [values for values in changed if values.dtype == dtype] for dtype in {values.dtype for values in changed}
    )
    return any(not _among(np.concatenate(group), known).all() for group in by_type)
