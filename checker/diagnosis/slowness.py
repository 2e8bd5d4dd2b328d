"""The words for why a run is slow. emulator/timing/causes.py finds the causes."""

from collections.abc import Callable
from typing import NamedTuple

from checker.diagnosis.wording import count, listed
from checker.emulator.timing.records import SlowCause

_WARP = 32
LIMITS = {
    "dram": "the speed of the GPU's memory",
    "l2": "traffic to the L2 cache",
    "link": "how fast a multiprocessor can reach the L2 cache",
    "pcie": "the bus to the host's memory",
    "on-chip": "passes over shared memory and the L1 cache",
    "constant": "reads of constant memory",
    "arithmetic": "the instructions that it runs",
    "atomics": "atomics that wait their turn",
    "latency": "waiting for results, with too few warps to fill the gaps",
    "blocks": "how fast the GPU can start blocks",
    "launch": "the fixed cost of a launch",
    "library": "the size of its task; a library's kernel is only roughly estimated",
}


class Explanation(NamedTuple):
    title: str
    fact: str  # the figure beside its ideal
    advice: str


def duration(seconds: float) -> str:
    for unit, size in (("s", 1), ("ms", 1e-3)):
        if seconds >= size:
            return f"{_figure(seconds / size)} {unit}"
    return f"{_figure(seconds * 1e6)} us"


def _figure(number: float) -> str:
    return f"{number:,.0f}" if number >= 10 else f"{number:.2g}"


def _array(cause: SlowCause, otherwise: str) -> str:
    return f"`{name}`" if (name := cause.facts["array"]) else otherwise


def _stride(cause: SlowCause) -> str:
    """What sets a warp's addresses apart."""
    indices, stride, size = (cause.facts[name] for name in ("indices", "stride_bytes", "element_bytes"))
    index = listed([f"`{name}`" for name in indices]) if indices else "its index"
    if not stride:
        return f"The addresses follow {index}, with no even step from one thread to the next."
    if stride == size:
        return f"{index[0].upper()}{index[1:]} runs on for only a few threads at a time, and then the address jumps."
    apart = count(stride // size, "element") if stride % size == 0 else count(stride, "byte")
    return f"From one thread to the next, {index} moves the address by {apart}."


def _scattered(cause: SlowCause) -> Explanation:
    use = f"{'read of' if cause.facts['is_load'] else 'write to'} {_array(cause, 'global memory')}"
    if not cause.facts["stride_bytes"]:
        advice = "Order the data or the indices so that a warp's threads use neighbouring elements."
    elif cause.facts["stride_bytes"] == cause.facts["element_bytes"]:
        advice = "Make the block at least 32 threads wide in x."
    else:
        advice = (
            "Let threadIdx.x pick neighbouring elements: swap the roles of the indices, keep one array for each member "
            "of a struct, or pass the data through a tile of shared memory."
        )
    figures = f"{_figure(cause.figure)} sectors of 32 bytes, where {_figure(cause.ideal)} would do"
    return Explanation("scattered global accesses", f"A warp's {use} touches {figures}. {_stride(cause)}", advice)


def _bank_conflicts(cause: SlowCause) -> Explanation:
    figures = f"{_figure(cause.figure)} passes, where {_figure(cause.ideal)} would do"
    is_column = cause.facts["stride_bytes"] >= 16 * cause.facts["element_bytes"]
    return Explanation(
        "bank conflicts",
        f"A warp's access to {_array(cause, 'shared memory')} takes {figures}. {_stride(cause)}",
        f"{'Add one element to each row of the array, or let' if is_column else 'Let'} neighbouring threads use "
        "neighbouring elements.",
    )


def _atomics(cause: SlowCause) -> Explanation:
    array = _array(cause, "memory")
    if cause.facts["is_shared"]:
        fact = f"{_figure(cause.figure)} lanes of a warp update one address of {array} in turn; the ideal is 1."
        advice = "Combine a warp's values with shuffles first, or give the threads separate places."
    else:
        fact = (
            f"About {cause.figure:,.0f} atomics wait their turn at the busiest 32 bytes of {array}, where "
            f"{cause.ideal:,.0f} would do."
        )
        advice = "Combine each block's values in shared memory first, and add its totals with one atomic each."
        if cause.facts["is_once_a_block"]:
            advice = "Launch fewer blocks, and let each thread take several elements."
    return Explanation("atomics on few addresses", fact, advice)


def _divergence(cause: SlowCause) -> Explanation:
    fact = (
        f"A warp's threads part ways here, so only {_figure(cause.figure)} of its {cause.ideal:.0f} lanes are active "
        "in what follows."
    )
    return Explanation(
        "divergence",
        fact + (" The `%` or `/` that picks them is slow too." if cause.facts["divides"] else ""),
        "Give neighbouring threads the same way to go: decide by warp, or order the work so that like lies with like.",
    )


def _few_threads(cause: SlowCause) -> Explanation:
    launch = f"{count(int(cause.figure), 'thread')} in {count(cause.facts['blocks'], 'block')}"
    return Explanation(
        "too few blocks or threads",
        f"The launch has {launch}. An H100's {cause.facts['multiprocessors']} multiprocessors hold {cause.ideal:,.0f}.",
        "Share the work among more blocks, with less for each thread to do.",
    )


_EXPLANATIONS: dict[str, Callable[[SlowCause], Explanation]] = {
    "scattered": _scattered,
    "bank-conflicts": _bank_conflicts,
    "atomics": _atomics,
    "divergence": _divergence,
    "few-threads": _few_threads,
    "refetch": lambda cause: Explanation(
        "data fetched again",
        f"A block reads each element of {_array(cause, 'its input')} {_figure(cause.figure)} times from global memory; "
        "the ideal is once.",
        "Load a tile into shared memory, wait at a barrier, and read it from there.",
    ),
    "pointer-table": lambda cause: Explanation(
        "a pointer table's extra fetch",
        f"Each thread fetches a pointer from {_array(cause, 'memory')} {_figure(cause.figure)} times before it can "
        "reach the data; the ideal is never.",
        "Keep the rows in one allocation, and work out each address as `row * width + column`.",
    ),
    "repeated-store": lambda cause: Explanation(
        "a store at each turn of a loop",
        f"Each thread writes the same element of {_array(cause, 'global memory')} {_figure(cause.figure)} times; the "
        "ideal is once.",
        "Keep the running value in a local variable, and store it after the loop.",
    ),
    "constant-addresses": lambda cause: Explanation(
        "constant memory read at many addresses",
        f"A warp reads {_array(cause, 'constant memory')} at {_figure(cause.figure)} addresses, one after another; the "
        "ideal is 1.",
        "Keep a table that threads index differently in global or shared memory.",
    ),
    "double": lambda cause: Explanation(
        "`double` by accident",
        f"Each thread makes {_figure(cause.figure)} conversions and operations in double on floats; the ideal is none.",
        "A number such as `0.5` is a double. Write `0.5f`, and call `sqrtf`, `expf` or `powf` on floats.",
    ),
    "declared-double": lambda cause: Explanation(
        "arithmetic in `double`",
        f"Each thread makes {_figure(cause.figure)} operations in double, each at least twice as slow as in float.",
        "If seven digits are enough for this result, use `float`.",
    ),
    "one-thread": lambda cause: Explanation(
        "one thread does a block's work",
        f"One thread goes round a loop {_figure(cause.figure)} times alone. Shared among its block, that would be "
        f"{_figure(cause.ideal)} for each thread.",
        "Share the loop among the threads, and combine their results with a tree or with warp shuffles.",
    ),
    "round-trips": lambda cause: Explanation(
        "data copied back and forth",
        f"{cause.figure:,.0f} times, this copy gives the device the very bytes that were just fetched from it; the "
        "ideal is never.",
        "Leave the data on the device between launches, and fetch them once at the end.",
    ),
    "small-blocks": lambda cause: Explanation(
        "blocks that are too small",
        f"Each of the {cause.facts['blocks']:,} blocks has {count(int(cause.figure), 'thread')}; {cause.ideal:.0f} "
        f"is a good size.{' A warp has 32 lanes, and the rest sit idle.' if cause.figure < _WARP else ''}",
        "Use a multiple of 32 threads, from 128 to 512, and fewer blocks.",
    ),
    "shared-limit": lambda cause: Explanation(
        "blocks limited by shared memory",
        f"With {cause.facts['shared_bytes']:,} bytes for each block, a multiprocessor holds "
        f"{count(int(cause.figure), 'warp')}, where it could hold {cause.ideal:.0f}.",
        "Ask for less shared memory, or share it among more threads.",
    ),
    "barriers": lambda cause: Explanation(
        "many barriers for little data",
        f"Each thread loads {count(round(cause.facts['elements']) or 1, 'element')} and waits at "
        f"{_figure(cause.figure)} barriers; one would do.",
        "Launch fewer blocks, let each thread add up many elements first, and finish with warp shuffles.",
    ),
    "small-launches": lambda cause: Explanation(
        "many small launches",
        f"Each of the {cause.figure:,.0f} launches costs {duration(cause.facts['fixed_seconds'])} and brings "
        f"{duration(cause.facts['seconds'])} of work; the ideal is one launch.",
        "Where the launches do not depend on each other, make the host's loop a dimension of the grid.",
    ),
    "small-copies": lambda cause: Explanation(
        "many small copies",
        f"There are {cause.figure:,.0f} copies of {count(cause.facts['bytes'], 'byte')}, and each has a fixed cost; "
        "the ideal is one copy.",
        "Keep the data together in one array, and copy it whole.",
    ),
    "pageable": lambda cause: Explanation(
        "copies of ordinary memory",
        f"The large copies move {_figure(cause.figure)} GB a second; page-locked ones move {_figure(cause.ideal)}.",
        "Allocate the host's arrays once with `cudaMallocHost` or `pagelocked_empty`, and use them again.",
    ),
    "copies-outweigh": lambda cause: Explanation(
        "copies that outweigh the kernels",
        f"The copies take {_figure(cause.figure)} times as long as the kernels; the GPU pays best below 1.",
        "Keep data on the device between kernels, copy back only results, and do more work for each byte.",
    ),
}


def explain(cause: SlowCause) -> Explanation:
    return _EXPLANATIONS[cause.id](cause)
