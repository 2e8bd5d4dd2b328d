"""Finds out whether a right result was really made on the device, by experiment rather than by reading code.

1. Scramble what the device hands back, by a copy or in place. A result that stays the same never depended on it.
2. Look for the result among what came back, where it belongs, and among what was sent, where it does not.
3. Run again on other values. Whatever changes in what was sent must be input, or something fetched earlier.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property

import numpy as np

from checker.emulator.events import Allocated, Array, Copied, Launched
from checker.emulator.runtime.abi import ByteState
from checker.exercises import flows
from checker.exercises.counting import downloads
from checker.exercises.inputs import arrays_in, holds_array, joined
from checker.exercises.model import Case, CProgram
from checker.judging import transcripts
from checker.judging.cases import size
from checker.judging.comparing import flat_numbers, matches
from checker.judging.trials import Trial, Trials
from checker.worker.run import Run

# Fewer values than this can coincide by chance.
_ENOUGH_VALUES = 8
# The host may fill in the two ends of a stencil, or return a count beside an array.
_HOST_ALLOWANCE = 2
# Beside a library's kernels, the answer's own must make at least this share of an access for each element.
_LEAST_OWN_SHARE = 1 / 8


def objection(trials: Trials, done: Sequence[Trial]) -> str | None:
    """`done` holds a right result for each case, smallest first."""
    task = trials.task
    if task.result_from is None:
        return None
    kind = _PrintedResult if isinstance(task, CProgram) else _Result
    largest = kind(trials, done[-1])
    # An answer may take another way for a wide input than for a tall one.
    others = (kind(trials, trial) for trial in done[:-1] if 2 * size(trial.case) >= size(done[-1].case))
    if largest.is_unmoved() or any(other.is_varied and other.is_unmoved() for other in others):
        source = "what a kernel wrote" if task.result_from == "kernel" else "device memory"
        return f"The numbers are right, but not all of them come from {source}. The device must do the work."
    if task.result_from != "kernel":
        return None
    if largest.is_made_by_library():
        return "The numbers are right, but GPUArray's ready-made arithmetic made them. Your own kernel must do it."
    if largest.is_finished_by_host():
        return (
            "The numbers are right, but the host made them after the copy back. Let the kernel make the result itself."
        )
    is_sent = largest.is_sent([kind(trials, trial) for trial in done[:-1]])
    if is_sent or (not task.host_may_compute and largest.host_computes()):
        return "The numbers are right, but the host worked them out. Upload the inputs, and let the kernel do the work."
    return None


def program_objection(run: Run, rerun: Callable[..., Run], is_right: Callable[[Run], bool]) -> str | None:
    """For a program whose output `is_right` and may be of any form. `rerun` takes more fields for its job.

    The output of some cases owes nothing to the device, as that of an empty input does. So ask only about a case on
    which the solution meets no objection.
    """
    launches = run.of(Launched)
    if not any(launch.can_store or launch.services for launch in launches):
        what = "no kernel stores or prints anything" if launches else "no kernel was launched"
        return f"The output is right, but {what}. The device must do the work."
    if not (flows.kernels_reach_the_host(run) or downloads(run) or any(launch.services for launch in launches)):
        return "The output is right, but nothing comes back from the kernels. The device must do the work."
    returned = [copy for copy in run.of(Copied) if copy.kernel_bytes and copy.host]
    if returned and all(_was_first_sent(_bytes_of(copy), run) for copy in returned):
        return "The output is right, but the kernels only handed back what the host sent. Let them do the work."
    # A flag that is scrambled is still true, but one that no kernel sets is not. Where the right answer is "none", the
    # kernels write nothing, and what comes back is the value that the host began with.
    experiments: list[dict[str, object]] = [{"scramble": ByteState.FROM_KERNEL}, {"runs_kernels": False}]
    if not returned and all(np.unique(values).size == 1 for values in flows.downloaded(run)):
        experiments.append({"scramble": ByteState.WRITTEN})
    for fields in experiments:
        if not (other := rerun(**fields)).has_returned or not is_right(other):
            return None
    return "The output is right, but it stays the same whatever the kernels give back. The device must do the work."


def _bytes_of(copy: Copied) -> bytes:
    return copy.host.values.tobytes() if copy.host and copy.host.values is not None else b""


def _was_first_sent(data: bytes, run: Run) -> bool:
    first = next(copy for copy in run.of(Copied) if _bytes_of(copy) == data)
    return len(set(data)) >= _ENOUGH_VALUES and first.destination is not None


class _Result:
    """A right result for one case, with the experiments on it. Each runs only if it is needed."""

    def __init__(self, trials: Trials, trial: Trial) -> None:
        self._trials, self._task = trials, trials.task
        self.case, self._twin, self.run = trial

    def _numbers_of(self, run: Run) -> Array:
        return flat_numbers(run.value)

    def _inputs_of(self, case: Case) -> list[Array]:
        return list(arrays_in(case))

    def _twin_case(self) -> Case | None:
        """The same sizes and numbers, with other values in the arrays."""
        if not _shapes(self.case) or _shapes(self.case) != _shapes(self._twin):
            return None
        return {name: self._twin[name] if holds_array(value) else value for name, value in self.case.items()}

    @cached_property
    def numbers(self) -> Array:
        return self._numbers_of(self.run)

    @cached_property
    def _scrambled(self) -> Run:
        which = ByteState.FROM_KERNEL if self._task.result_from == "kernel" else ByteState.WRITTEN
        return self._trials.experiment(self.case, scramble=which)

    @cached_property
    def _twin_run(self) -> Run | None:
        twin = self._twin_case()
        run = self._trials.experiment(twin) if twin else None
        return run if run and run.has_returned else None

    @cached_property
    def _depends_on_values(self) -> Array:
        """For each number, whether other values in the input arrays change it."""
        other = self._numbers_of(self._twin_run) if self._twin_run else self.numbers
        return other != self.numbers if other.shape == self.numbers.shape else np.zeros(self.numbers.shape, bool)

    @cached_property
    def _is_same_when_scrambled(self) -> Array:
        if self._task.result_from == "kernel" and not flows.kernels_reach_the_host(self.run):
            return np.ones(self.numbers.shape, bool)
        after = self._numbers_of(self._scrambled)
        if not self._scrambled.has_returned or after.shape != self.numbers.shape:
            return np.zeros(self.numbers.shape, bool)
        return np.isclose(after, self.numbers, rtol=1e-7, atol=0)

    @property
    def is_varied(self) -> bool:
        return np.unique(self.numbers).size >= _ENOUGH_VALUES

    def is_unmoved(self) -> bool:
        # Zeros, and elements that stay as they were, need nobody to write them.
        is_work = self.numbers != 0
        if self._task.result_from != "kernel":
            return self._stays(is_work)
        return all(self._stays(is_work & ~is_left) for is_left in _ways_to_leave_alone(self.numbers, self.case))

    def _stays(self, is_work: Array) -> bool:
        is_same = self._is_same_when_scrambled
        # A repeated value may be a filler that the host put there, so those are held to a lower bar.
        is_unique = is_work & _is_unique(self.numbers)
        return bool(is_same[is_work].sum() > is_work.sum() / 2 or is_same[is_unique].sum() > _HOST_ALLOWANCE)

    @cached_property
    def _handed_back(self) -> list[Array]:
        """What went to a kernel, and came back the same."""
        fetched = set(map(_key, flows.fetched(self.run)))
        return [values for values in _first_sent(self.run) if _key(values) in fetched]

    def _kernels_change_nothing(self, fetched: list[Array]) -> bool:
        return bool(fetched) and set(map(_key, fetched)) <= set(map(_key, _first_sent(self.run)))

    def is_made_by_library(self) -> bool:
        """A kernel of the answer's that does next to nothing makes no difference."""
        launches = self.run.of(Launched)
        own = [launch.global_reads + launch.global_writes for launch in launches if not launch.is_library_kernel]
        read = sum(launch.global_reads for launch in launches if launch.is_library_kernel and launch.where)
        elements = max(self.numbers.size, sum(array.size for array in self._inputs_of(self.case)))
        return not own or sum(own) < _LEAST_OWN_SHARE * min(read, elements)

    def is_finished_by_host(self) -> bool:
        result, inputs, fetched = self.numbers, self._inputs_of(self.case), flows.fetched(self.run)
        is_unseen = any(copy.kernel_bytes and copy.host and copy.host.values is None for copy in self.run.of(Copied))
        if not fetched or is_unseen:
            return False
        if self._kernels_change_nothing(fetched):
            return not any(np.array_equal(result, array) for array in [flat_numbers(fetched), *fetched])
        # The host may add up a kernel's partial results, since they are far fewer than the inputs.
        is_reduced = (
            2 * sum(array.size for array in fetched) <= sum(array.size for array in inputs)
            and result.size < fetched[-1].size
        )
        return not is_reduced and int((~_among(result, [*fetched, *inputs]) & (result != 0)).sum()) > _HOST_ALLOWANCE

    @property
    def _results(self) -> Array:
        """Those of the numbers that are meant to be the device's work."""
        return self.numbers

    def _is_among(self, sent: list[Array]) -> bool:
        if holds_array(self.case):
            return _lies_in(self.numbers, sent)
        # With no input arrays the host makes up the input, and a few numbers may well lie somewhere in that.
        return _equals_one(self.numbers, sent, 1e-6) or (self.is_varied and bool(_among(self.numbers, sent).all()))

    def is_sent(self, smaller: Sequence["_Result"]) -> bool:
        """A run with scrambled results cannot learn them from the device, so if it sends them it worked them out."""
        results, inputs, tolerance = self._results, self._inputs_of(self.case), self._task.tolerance
        _, counts = np.unique(results, return_counts=True)
        if results.size - counts.max(initial=0) >= _ENOUGH_VALUES:
            is_sent = self._is_among(flows.sent(self._scrambled)) or self._is_among(self._handed_back)
            return is_sent and not _lies_in(results, inputs)
        # So few numbers must be there in every case, to rule out chance, and must vary, as a starting value does not.
        runs = [(self, self._scrambled), *((other, other.run) for other in smaller)]
        if all(_equals_one(one._results, flows.sent(run), tolerance) for one, run in runs):
            is_given = not _equals_one(results, inputs, tolerance)
        else:
            is_argument = all(_near(one._results, flows.arguments(run), tolerance).all() for one, run in runs)
            is_given = is_argument and bool(self._depends_on_values.any())
        return is_given and len({one._results.tobytes() for one, _ in runs}) > 1

    def host_computes(self) -> bool:
        twin, other = self._twin_case(), self._twin_run
        if not (twin and other):
            return False
        ours, theirs = list(flows.in_order(self.run)), list(flows.in_order(other))
        if _forms_sent(ours) != _forms_sent(theirs):
            return False
        inputs = self._inputs_of(twin)
        if _worked_out(ours, theirs, "sent", inputs, other):
            return True
        # A bound or a scale may be passed as an argument, but not an array's worth of them.
        return _worked_out(ours, theirs, "argument", inputs, other) >= _ENOUGH_VALUES


class _PrintedResult(_Result):
    """A program prints its results rounded, and among labels and echoes of its input, which the host may print."""

    _task: CProgram

    def _numbers_of(self, run: Run) -> Array:
        return np.array([number.value for number in transcripts.numbers(run.value)])

    def _inputs_of(self, case: Case) -> list[Array]:
        parts = tuple(case.values())
        typed = " ".join([self._task.stdin(*parts), *map(str, self._task.arguments(*parts))])
        return [*arrays_in(case), transcripts.numbers_in(typed)]

    def _twin_case(self) -> Case | None:
        # A private release can make a program's input only for a case as it was drawn.
        numbers = [(value, self._twin[name]) for name, value in self.case.items() if not holds_array(value)]
        return self._twin if super()._twin_case() and all(ours == theirs for ours, theirs in numbers) else None

    def is_unmoved(self) -> bool:
        if self._is_same_when_scrambled.all() and self.numbers.size:
            return True
        if self._scrambled.has_returned and self._scrambled.value == self.run.value:
            return True
        numbers, is_same, tolerance = self.numbers, self._is_same_when_scrambled, self._task.tolerance
        # 0 and 1 may stand for no and yes, which scrambling need not change.
        is_work = ~np.isin(numbers, (0, 1))
        # What a kernel leaves alone, such as a border, comes back unscrambled.
        is_work &= ~_near(numbers, [*arrays_in(self.case), *flows.downloaded(self._scrambled)], tolerance)
        columns = np.array([number.column for number in transcripts.numbers(self.run.value)], int)
        for column in np.unique(columns[~is_same]):
            is_asked = is_work & (columns == column)
            unmoved = is_same[is_asked]
            if unmoved[_is_unique(numbers[is_asked])].any() or unmoved.sum() > unmoved.size / 2:
                return True
        # Any other number is a label, unless it is worked out from the input arrays. The host may repeat a result.
        is_hosts = is_same & is_work & ~_near(numbers, [numbers[~is_same]], tolerance)
        return bool(is_hosts.any() and (is_hosts & self._depends_on_values).any())

    @property
    def _results(self) -> Array:
        return np.asarray(self.numbers[~self._is_same_when_scrambled])

    def is_finished_by_host(self) -> bool:
        fetched = flows.fetched(self.run)
        return self._kernels_change_nothing(fetched) and not _near(self._results, fetched, self._task.tolerance).all()

    def _is_among(self, sent: list[Array]) -> bool:
        results, tolerance = self._results, self._task.tolerance
        return _equals_one(results, sent, tolerance) or bool(_near(results, self._handed_back, tolerance).all())


def _is_unique(values: Array) -> Array:
    _, which, counts = np.unique(values, return_inverse=True, return_counts=True)
    return np.asarray(counts[which] == 1)


def _ways_to_leave_alone(result: Array, case: Case) -> list[Array]:
    """For each input that the result could have begun as, the elements that a kernel need not write."""
    is_input = _among(result, arrays_in(case))
    if not is_input.all():
        return [is_input]
    # The kernel only moves values about, so it takes the position too to excuse one.
    inputs = [flat_numbers(value) for value in case.values() if holds_array(value)]
    return [given == result for given in inputs if given.size == result.size] or [np.zeros(result.size, bool)]


def _among(values: Array, arrays: Iterable[Array]) -> Array:
    return np.isin(values, joined(arrays, values.dtype))


def _near(values: Array, arrays: Iterable[Array], tolerance: float) -> Array:
    """As `_among`, for numbers that were rounded. Whole numbers were not."""
    known = np.unique(joined(arrays))
    if not known.size:
        return np.zeros(values.shape, bool)
    above = np.searchsorted(known, values).clip(max=known.size - 1)
    neighbours = known[[above, (above - 1).clip(min=0)]]
    is_whole = (values == np.round(values)) & (neighbours == np.round(neighbours))
    return np.asarray(np.where(is_whole, neighbours == values, matches(values, neighbours, tolerance)).any(axis=0))


def _equals_one(values: Array, arrays: list[Array], tolerance: float) -> bool:
    """Or all of them, end to end."""
    candidates = (array for array in [*arrays, joined(arrays)] if array.size == values.size > 0)
    return any(matches(values, joined([array]), tolerance).all() for array in candidates)


def _lies_in(values: Array, arrays: list[Array]) -> bool:
    """As one stretch of all of them, end to end."""
    return joined([values], np.float32).tobytes() in joined(arrays, np.float32).tobytes()


def _key(values: Array) -> bytes:
    """Equal for arrays of equal numbers, so that a copy for each of many rows can be looked up in a set."""
    return joined([values], complex).tobytes()


def _first_sent(run: Run) -> list[Array]:
    """What was sent, except where a kernel's earlier result is only going back to the device."""
    first: dict[bytes, flows.Flow] = {}
    for flow in flows.in_order(run):
        if flow.way != "argument":
            first.setdefault(_key(flow.values), flow)
    return [flow.values for flow in first.values() if flow.way == "sent"]


def _shapes(case: Case) -> list[tuple[int, ...]]:
    return [array.shape for array in arrays_in(case)]


def _forms_sent(in_order: list[flows.Flow]) -> list[object]:
    return [(flow.values.shape, flow.values.dtype) for flow in in_order if flow.way == "sent"]


def _is_address(values: Array, run: Run) -> Array:
    """A pointer table's entries may differ from run to run, though the host has worked nothing out."""
    is_address = np.zeros(values.shape, bool)
    if values.dtype.kind in "iu" and values.itemsize == 8:
        for made in run.of(Allocated):
            is_address |= (values >= made.buffer.address) & (values <= made.buffer.address + made.buffer.size)
    return is_address


def _worked_out(ours: list[flows.Flow], theirs: list[flows.Flow], way: flows.Way, inputs: list[Array], run: Run) -> int:
    """How many numbers go this way in `theirs`, of `run`, and not in `ours`, without being input or fetched before."""
    counterparts = (flow.values for flow in ours if flow.way == way)
    history = [flows.Flow("fetched", array) for array in inputs if array.dtype.kind in "biufc"]
    for flow in theirs:
        if flow.way == "fetched":
            history.append(flow)
        elif flow.way == way and (old := next(counterparts, None)) is not None and old.shape == flow.values.shape:
            history.append(flows.Flow(way, flow.values[old != flow.values]))
    total = 0
    # Type by type, since the host may convert an input to the kernel's type.
    for dtype in {flow.values.dtype for flow in history if flow.way == way}:
        alike = [flow for flow in history if flow.way != way or flow.values.dtype == dtype]
        values, first = np.unique(joined((flow.values for flow in alike), dtype), return_index=True)
        is_sent = np.repeat([flow.way == way for flow in alike], [flow.values.size for flow in alike])
        total += int((~_is_address(values[is_sent[first]], run)).sum())
    return total
