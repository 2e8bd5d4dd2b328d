"""What a faulty thread's own calculations and tests single out as the mistake."""

from checker.diagnosis import sizes
from checker.diagnosis.evidence import Access
from checker.emulator.events import Comparison, Derivation
from checker.emulator.hardware import WARP_SIZE
from checker.emulator.runtime.abi import Action

# An operator, and its outcome, by which an index that is equal to its upper bound gets through.
_INCLUSIVE = {("<=", True), (">", False)}
_EQUAL = {("==", True), ("!=", False)}


def _from_threads(derivation: Derivation) -> bool:
    return any(name.startswith(("threadIdx.", "blockIdx.")) for name in derivation.inputs)


def depends_on_block(access: Access) -> bool:
    derivation = access.fault.derivation
    return bool(derivation and any(name.startswith("blockIdx.") for name in derivation.inputs))


def passed_by_equality(access: Access) -> Comparison | None:
    """The test that let an index through by being equal to the array's length, when that is the only stray one."""
    memory, fault = access.memory, access.fault
    if not fault.derivation or access.index != memory.length or fault.low != fault.high:
        return None
    tests = (test for test in fault.derivation.tests if (test.operator, test.holds) in _INCLUSIVE)
    return next((test for test in tests if test.left == test.right == memory.length > 0), None)


def is_spare_thread(access: Access) -> bool:
    """Whether the grid was rounded up past the data, and nothing tested the index of a thread that is left over."""
    launch, length, derivation = access.launch, access.memory.length, access.fault.derivation
    if not derivation or derivation.is_tested or derivation.is_from_data or launch.thread_count <= length:
        return False
    x, y = sizes.position(launch, access.fault.thread)
    if sizes.extent(launch, 1) > 1:
        widths = (width for width in sizes.given(launch) if length % width == 0)
        return any(y * width + x == access.index for width in widths) and length in sizes.given(launch, 2)
    is_rounded_up = launch.thread_count - length < launch.block_size and not sizes.given(launch)
    return access.index == x and (length in sizes.given(launch, 2) or is_rounded_up)


def reads_missing_neighbour(access: Access) -> bool:
    """Whether a thread with an element of its own, at the array's end, read one that lies just beside it."""
    derivation, x = access.fault.derivation, sizes.position(access.launch, access.fault.thread)[0]
    if not derivation or derivation.is_from_data or not _from_threads(derivation) or access.action != Action.READ:
        return False
    length = access.memory.length
    is_sized = access.index < 0 or length in sizes.given(access.launch) or length == access.launch.thread_count
    return (
        is_sized and sizes.extent(access.launch, 1) == 1 and x < length and abs(access.index - x) <= sizes.WIDEST_BORDER
    )


def adds_pitch_as_elements(access: Access, pitch: int) -> bool:
    """Whether whole pitches were added to a pointer that counts in larger units than bytes."""
    derivation = access.fault.derivation
    if not derivation or ignores_pitch(access, pitch) or pitch not in _numbers_used(access, derivation):
        return False
    return any(scale > 1 and index >= pitch and index % pitch * scale < pitch for index, scale in derivation.steps)


def ignores_pitch(access: Access, pitch: int) -> bool:
    derivation, unit = access.fault.derivation, access.memory.element.size
    if not derivation or derivation.is_from_data or not (used := _numbers_used(access, derivation)):
        return False
    return not used & {pitch, pitch // unit}


def _numbers_used(access: Access, derivation: Derivation) -> set[int]:
    """The arguments, and members of arguments, that went into the address."""
    read = (one.value.replace(",", "") for one in derivation.calculations if one.role == "read")
    given = (one.integer for one in access.launch.arguments if one.integer and one.name in derivation.inputs)
    return {*given, *map(int, filter(str.isdecimal, read))}


def is_kept_to_one_warp(access: Access) -> bool:
    """Whether the kernel's own tests pick the racing threads, and not the data or a size that happens to be small."""

    def is_picked(side: Derivation) -> bool:
        return any(test.operator and test.right <= WARP_SIZE and test.right not in given for test in side.tests)

    given = sizes.given(access.launch)
    sides = access.fault.derivation, access.fault.other_derivation
    return all(side and not side.is_from_data and is_picked(side) for side in sides)


def updates_one_element(access: Access) -> bool:
    """Whether one line reads and writes an element that is the same for every thread, or that the data picks."""
    fault = access.fault
    if not (fault.other and fault.derivation and fault.other_derivation and fault.other.where == fault.operation.where):
        return False
    sides = fault.derivation, fault.other_derivation
    is_fixed = not any(_from_threads(side) or side.is_from_data for side in sides)
    # Threads that each walk over a whole array were more likely meant to share it out.
    is_shared = (is_fixed and fault.low == fault.high) or all(side.is_from_data for side in sides)
    return is_shared and any(side.is_update for side in sides)


def has_barrier_between(access: Access) -> bool:
    """Whether one stands between a race's two lines in the source."""
    fault = access.fault
    lines = [side.where.line for side in (fault.operation, fault.other) if side and side.where]
    barriers = (where for side in (fault.derivation, fault.other_derivation) if side for where in side.barriers)
    return any(where and lines and min(lines) <= where.line <= max(lines) for where in barriers)


def _stores(access: Access) -> list[Derivation]:
    """Of a race's two sides."""
    fault = access.fault
    sides = (fault.operation, fault.derivation), (fault.other, fault.other_derivation)
    return [how for operation, how in sides if how and operation and operation.action == Action.WRITE]


def is_written_by_all(access: Access) -> bool:
    """Whether every thread stores to the very same element."""
    return any(not (_from_threads(store) or store.is_from_data or store.is_selected) for store in _stores(access))


def may_share_store(access: Access) -> bool:
    """Whether several threads may store to one element in one statement, which no barrier can come between."""

    def is_own(store: Derivation) -> bool:
        is_picked = any((test.operator, test.holds) in _EQUAL for test in store.tests)
        return is_picked or (store.inputs >= varying and not store.is_from_data)

    varying = {f"threadIdx.{axis}" for axis, threads in zip("xyz", access.launch.block, strict=True) if threads > 1}
    return not all(map(is_own, _stores(access)))
