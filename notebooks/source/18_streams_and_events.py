"""Streams and events."""

from collections.abc import Callable
from itertools import pairwise
from numbers import Real
from typing import Any

import numpy as np

from checker.emulator.events import Array, Copied, Launched, Synchronized, WaitedToFree
from checker.exercises import Case, Complaint, Edit, Question, Task, Wrong, distinct
from checker.exercises.counting import uploads
from checker.worker.run import Run

NON_BLOCKING = 1
WAIT = "stream.synchronize()"
WAIT_FOR_BOTH = "for stream in streams:\n        stream.synchronize()"
HALVE = """
__global__ void halve(float *a, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) a[i] /= 2;
}
"""


def halver() -> Callable[..., None]:
    from pycuda.compiler import SourceModule

    kernel = SourceModule(HALVE).get_function("halve")

    def halve(address: Any, n: int, stream: Any) -> None:
        kernel(np.uintp(int(address)), np.int32(n), block=(64, 1, 1), grid=(int(n) // 64 + 1, 1), stream=stream)

    return halve


def pinned(values: Array) -> Any:
    import pycuda.driver as cuda

    array = cuda.pagelocked_empty(values.shape, values.dtype)
    array[...] = values
    return array


def fetch_rows(send_rows: Callable[..., object], matrix: Array) -> Any:
    import pycuda.driver as cuda

    d, stream = cuda.mem_alloc(matrix.nbytes), cuda.Stream(NON_BLOCKING)
    send_rows(matrix, d, stream)
    return cuda.from_device_like(d, matrix)


def count_waiting_streams(square_in_place: Callable[..., object], values: Array) -> Any:
    from unittest import mock

    import pycuda.driver as cuda

    h, wait_for_event, waiting = pinned(values), cuda.Stream.wait_for_event, set()

    def noting(stream: Any, event: Any) -> None:
        waiting.add(id(stream))
        wait_for_event(stream, event)

    with mock.patch.object(cuda.Stream, "wait_for_event", noting):
        square_in_place(h)
    if len(waiting) < 2:
        raise Complaint("Keep the three streams: the second and the third must each wait for an event.")
    return h.copy()


def time_halving(milliseconds: Callable[..., object], values: Array) -> Any:
    import pycuda.driver as cuda

    d, queue, halve = cuda.to_device(values), cuda.Stream(NON_BLOCKING), halver()
    cuda.Context.synchronize()
    steps, asked = [], []

    class Marker(cuda.Event):  # type: ignore[misc]
        def record(self, stream: Any = None) -> Any:
            if stream is not queue:
                raise Complaint(
                    "An event was recorded in another stream than the work's, so it does not mark the work."
                )
            steps.append("start" if self is start else "end")
            return super().record(stream)

        def time_since(self, other: Any) -> Any:
            asked.append(self)
            # As if the work were longer, so that a time which is rounded to a whole number cannot be mistaken for 0.
            return 10_000 * super().time_since(other)

        def time_till(self, other: Any) -> Any:
            return other.time_since(self)

    def work() -> None:
        steps.append("work")
        halve(d, values.size, queue)

    start, end = Marker(), Marker()
    measured = milliseconds(work, queue, start, end)
    if steps != ["start", "work", "end"]:
        queued = ", ".join(f"`{step}`" for step in steps) or "nothing"
        raise Complaint(f"The stream was given {queued}. It needs the work once, after `start` and before `end`.")
    if not asked:
        raise Complaint("It never asked the events for the time between them. The host's clock does not time the GPU.")
    end.synchronize()
    if not isinstance(measured, Real) or not abs(float(measured) - end.time_since(start)) < 1:
        raise Complaint(f"It returned {measured!r}, which is not the milliseconds from `start` to `end`.")
    return cuda.from_device_like(d, values)


def run_pipeline(pipeline: Callable[..., object], values: Array, chunk: int) -> Any:
    h, halve = pinned(values), halver()
    streams, sizes = [], []

    def work(address: Any, n: int, stream: Any) -> None:
        streams.append(stream)
        sizes.append(int(n))
        halve(address, n, stream)

    pipeline(h, chunk, work)
    result = h.copy()
    wanted = [min(chunk, values.size - first) for first in range(0, values.size, chunk)]
    if sizes != wanted:
        raise Complaint(f"`work` was called for chunks of sizes {sizes}, but the chunks have sizes {wanted}.")
    if None in streams:
        raise Complaint("A chunk went into the default stream, whose work does not overlap with the other streams'.")
    if any(earlier is later for earlier, later in pairwise(streams)):
        raise Complaint("Two chunks that follow each other went into one stream, so they cannot overlap.")
    return result


def is_asynchronous(copy: Copied) -> bool:
    return "async" in copy.call.lower()


def copies_asynchronously(run: Run, case: Case) -> str | None:
    waiting = next((copy for copy in run.of(Copied) if copy.host and not is_asynchronous(copy)), None)
    return f"The result is right, but the copy on {waiting.where} is not asynchronous." if waiting else None


def stages_each_row(run: Run, case: Case) -> str | None:
    row = case["matrix"][0].nbytes
    if not all(is_asynchronous(copy) for copy in run.of(Copied) if copy.host and copy.destination):
        return "The result is right, but a copy to the device is not asynchronous."
    if any(span.width > row for span in uploads(run)):
        return "The result is right, but one copy sent more than a row."
    return None


def queues_before_waiting(run: Run, case: Case) -> str | None:
    last = max(index for index, event in enumerate(run.events) if isinstance(event, Copied | Launched))
    wait = next((event for event in run.events[:last] if isinstance(event, Synchronized)), None)
    if not wait:
        return None
    return f"The result is right, but the host waits on {wait.where}, while there is still work to queue."


def waits_before_freeing(run: Run, case: Case) -> str | None:
    if not run.of(WaitedToFree):
        return None
    return (
        "The result is right, but memory was freed while a stream still had work that you had not waited for, so the "
        "free did the waiting. PyCUDA frees a buffer when its variable is given a new value, or its function returns. "
        "Keep your buffers until the end, and wait there for each stream that may be busy."
    )


def copies_each_chunk(run: Run, case: Case) -> str | None:
    widest = max(span.width for copy in run.of(Copied) if (span := copy.source or copy.destination))
    return "The result is right, but one copy moved more than a chunk." if widest > 4 * case["chunk"] else None


EXERCISES = [
    Question(
        id="18_certain",
        name="ended",
        form="predict",
        points=1,
        hints=(
            "Which stream does the host wait for, and which lines put work into it?",
            "A wait for one stream says nothing about another, even about work that was queued earlier.",
            "Write two lists, one for `a` and one for `b`. Line 5 waits for the whole of one list.",
        ),
        expected={2, 4},
        feedback={
            frozenset({1, 2, 3, 4}): "All four were queued before line 5. But which stream does line 5 wait for?",
            frozenset({4}): "That one has ended. What had to end before it could begin?",
        },
        also_right=["ended = {4, 2}"],
        wrong=[
            Wrong("takes two streams for one queue", "ended = [1, 2, 3, 4]", "wrong-value"),
            Wrong("forgets the order inside a stream", "ended = [4]", "wrong-value"),
        ],
    ),
    Task(
        id="18_wait_then_read",
        name="squares",
        form="repair",
        points=1,
        hints=(
            "Which line reads `h` on the host? Which queued step writes `h`?",
            "A wait covers the work that was queued before it, and nothing that is queued later.",
            "The function has a wait already. Move it.",
        ),
        cases=lambda rng: [{"values": distinct(rng, n)} for n in (1, 70)],
        reference=np.square,
        rules=[copies_asynchronously],
        also_right=[Edit(WAIT, "cuda.Event().record(stream).synchronize()")],
        wrong=[
            Wrong("waits for another stream", Edit(WAIT, "cuda.Stream().synchronize()"), "race"),
            Wrong("gives up the asynchronous copy", Edit("dtoh_async(h, d, stream)", "dtoh(h, d)"), "technique"),
        ],
    ),
    Task(
        id="18_staging",
        name="send_rows",
        form="repair",
        points=2,
        hints=(
            "When the host writes row 1 into `staging`, has the copy of row 0 certainly read it?",
            "A queued copy holds only an address. Its source must stay as it is until the copy has ended.",
            "The host must wait between each copy and the next `staging[:] = row`.",
        ),
        cases=lambda rng: [{"matrix": distinct(rng, shape)} for shape in ((1, 1), (3, 4), (5, 33))],
        reference=lambda matrix: matrix,
        harness=fetch_rows,
        result_from="device",
        rules=[stages_each_row, waits_before_freeing],
        also_right=[
            """
            def send_rows(matrix, d, stream):
                buffers = cuda.pagelocked_empty((2, matrix.shape[1]), np.float32)
                sent = [cuda.Event(), cuda.Event()]
                for r, row in enumerate(matrix):
                    sent[r % 2].synchronize()
                    buffers[r % 2] = row
                    cuda.memcpy_htod_async(int(d) + r * row.nbytes, buffers[r % 2], stream)
                    sent[r % 2].record(stream)
                stream.synchronize()
            """
        ],
        wrong=[
            Wrong("waits after the refill", Edit("= row", f"= row; {WAIT}", f"    {WAIT}  #", f"{WAIT}  #"), "race"),
            Wrong("leaves the last copy", Edit(WAIT, "", "staging[:] =", f"{WAIT}; staging[:] ="), "technique"),
            Wrong("gives up the asynchronous copies", Edit("_async", "", "staging, stream)", "staging)"), "technique"),
        ],
    ),
    Task(
        id="18_event",
        name="square_in_place",
        form="repair",
        points=2,
        hints=(
            "Which work is in `uploads` when `arrived` is recorded? Does that event stand for the kernel too?",
            "An event stands for the work that was queued before it, in the stream in which it is recorded.",
            "Move `arrived.record` below the first copy. Then record a second event after the launch, and make "
            "`downloads` wait for it before its copy.",
        ),
        cases=lambda rng: [{"values": distinct(rng, n)} for n in (8, 70)],
        reference=np.square,
        harness=count_waiting_streams,
        rules=[queues_before_waiting, waits_before_freeing],
        # A wait keeps the place that the event marked at the time, so one event can serve twice.
        also_right=[Edit("cuda.Event(), cuda.Event()", "[cuda.Event()] * 2")],
        wrong=[
            Wrong("records in the wrong stream", Edit("record(kernels)", "record(uploads)"), "race"),
            Wrong("waits for the wrong event", Edit("for_event(squared)", "for_event(arrived)"), "race"),
            Wrong("waits for the first stream", Edit("downloads.synchronize", "uploads.synchronize"), "technique"),
            Wrong("makes the host wait", Edit("squared.record(kernels)", "kernels.synchronize()"), "technique"),
        ],
    ),
    Task(
        id="18_timing",
        name="milliseconds",
        form="write",
        points=2,
        hints=(
            "Where in the stream must the two markers be? When does the second one have a time?",
            "Record both events in the work's own stream. The host must wait before it asks for the time.",
            "Five lines: record, `work()`, record, wait for `end`, and return `end.time_since(start)`.",
        ),
        cases=lambda rng: [{"values": distinct(rng, 70)}],
        reference=lambda values: values / 2,
        harness=time_halving,
        result_from=None,
        also_right=[
            Edit("end.synchronize()", WAIT, "end.time_since(start)", "start.time_till(end)"),
            Edit("end.time_since(start)", "round(start.time_till(end), 2)"),
            Edit("end.time_since(start)", "int(end.time_since(start))"),
        ],
        wrong=[
            Wrong("waits for the first event", Edit("end.synchronize()", "start.synchronize()"), "not-ready"),
            Wrong("records in the default stream", Edit("record(stream)", "record()"), "complaint"),
            Wrong("gives seconds", Edit("time_since(start)", "time_since(start) / 1000"), "complaint"),
            Wrong("guesses", Edit("end.time_since(start)", "20.5"), "complaint"),
        ],
    ),
    Task(
        id="18_pipeline",
        name="pipeline",
        form="write",
        points=3,
        hints=(
            "For the chunk that begins at element `first`, what are its slice of `h`, its address and its size?",
            "One stream keeps a chunk's three steps in order. Chunks in different streams must not share memory.",
            "Allocate `h.nbytes` once, and make two streams. Loop over `range(0, h.size, chunk)`, using the streams "
            "in turn. After the loop, wait for both.",
        ),
        cases=lambda rng: [{"values": distinct(rng, n), "chunk": size} for n, size in ((1, 4), (10, 4), (350, 70))],
        reference=lambda values, chunk: values / 2,
        harness=run_pipeline,
        rules=[copies_asynchronously, queues_before_waiting, waits_before_freeing, copies_each_chunk],
        also_right=[
            # Each stream has one chunk of device memory, which its own order protects.
            Edit("alloc(h.nbytes)", "alloc(8 * chunk)", "first * h.itemsize", "number % 2 * 4 * chunk")
        ],
        wrong=[
            Wrong("gives every chunk the same memory", Edit(" + first * h.itemsize", ""), "race"),
            Wrong("uses one stream", Edit("number % 2", "0"), "complaint"),
            Wrong("waits for the last stream only", Edit(WAIT_FOR_BOTH, WAIT), "technique"),
            Wrong(
                "allocates for each chunk",
                Edit("int(d) + first * h.itemsize", "cuda.mem_alloc(part.nbytes)"),
                "technique",
            ),
            Wrong("waits after each chunk", Edit(WAIT_FOR_BOTH, f"    {WAIT}"), "technique"),
        ],
    ),
]
