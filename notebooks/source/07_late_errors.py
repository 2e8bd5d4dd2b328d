"""Errors that arrive late.

A real fault fails any answer and ruins a GPU's context, so the harnesses here act one out instead.
"""

import io
import re
import sys
from collections.abc import Callable
from contextlib import redirect_stdout
from functools import partial
from typing import Any, TextIO

import numpy as np

from checker.emulator.events import Array, Launched, Printed
from checker.exercises import Case, Complaint, Edit, Question, Task, Wrong, distinct
from checker.worker.run import Run

LAUNCH = "kernel(cuda.InOut(data), np.int32(data.size), block=(32, 1, 1), grid=grid)"
WAIT = "cuda.Context.synchronize()"
PASSED_ON = "an exception"
# Whatever else an answer prints is its own debugging.
LOG_LINE = re.compile(r"(?:host|device): round \d+")
_STEP_NAMES = ("load", "blur", "sharpen", "scale", "mask", "sum", "clip", "store")
_TRIPLE = """
__global__ void triple(float *data, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) data[i] *= 3.0f;
}
"""


def late_error() -> Exception:
    import pycuda.driver as cuda

    error: Exception = cuda.LogicError("cuCtxSynchronize failed: an illegal memory access was encountered")
    return error


def apply_kernel(applied: Callable[..., object], values: Array, kernel_faults: bool) -> object:
    from pycuda.compiler import SourceModule

    if not kernel_faults:
        before = values.copy()
        result = applied(SourceModule(_TRIPLE).get_function("triple"), values)
        if not np.array_equal(values, before):
            raise Complaint("`applied` changed the caller's array. The kernel should work on a copy.")
        return result
    launches = 0

    def faulting(*arguments: object, **options: object) -> None:
        nonlocal launches
        launches += 1
        raise late_error()

    try:
        applied(faulting, values)
    except Exception:
        if not launches:
            raise
    else:
        raise Complaint("The kernel faulted, but `applied` returned as if all were well. Its caller will never know.")
    if launches > 1:
        raise Complaint(f"The kernel was launched {launches} times. After a fault, what can another attempt achieve?")
    return PASSED_ON


class StandInDevice:
    """Reports a fault at the next wait, and from then on at every call."""

    def __init__(self, faulty: list[str]) -> None:
        self.faulty = faulty
        self.launched: list[str] = []
        self.has_reported = False

    def launch(self, name: str) -> None:
        if self.has_reported:
            raise late_error()
        self.launched.append(name)

    def synchronize(self) -> None:
        self.has_reported = any(name in self.faulty for name in self.launched)
        if self.has_reported:
            raise late_error()


def hunt(guilty: Callable[..., object], steps: list[str], faulty: list[str]) -> object:
    device = StandInDevice(faulty)
    verdict = guilty({name: partial(device.launch, name) for name in steps}, device.synchronize)
    if device.launched != steps[: len(device.launched)]:
        raise Complaint(f"Each step should be called once, in order, but the calls were {device.launched}.")
    if faulty and verdict is None:
        raise Complaint(
            f"The kernel of {faulty[0]!r} faulted, but `guilty` returned None. Only the `synchronize` that you were "
            "passed brings news of these stand-ins. Is it called after every step?"
        )
    return verdict


def pipelines(rng: np.random.Generator) -> list[Case]:
    cases = []
    for length, positions in ((1, []), (1, [0]), (3, [0]), (4, [3]), (5, []), (8, [int(rng.integers(1, 5)), 6])):
        steps = rng.permutation(_STEP_NAMES)[:length].tolist()
        cases.append({"steps": steps, "faulty": [steps[position] for position in positions]})
    return cases


class PythonsOutput(io.StringIO):
    """Passes everything on, and keeps what did not come from a kernel."""

    def __init__(self, stream: TextIO) -> None:
        super().__init__()
        self.stream = stream

    def write(self, text: str) -> int:
        # A GPU's driver prints past Python's stream. The emulator prints through it.
        if not sys._getframe(1).f_globals.get("__name__", "").startswith("checker.emulator."):
            super().write(text)
        return self.stream.write(text)

    def flush(self) -> None:
        self.stream.flush()


def run_for_output(log_rounds: Callable[[int], Any], rounds: int) -> None:
    with redirect_stdout(PythonsOutput(sys.stdout)) as output:
        log_rounds(rounds)
    wanted = [f"host: round {number}" for number in range(rounds)]
    if (lines := LOG_LINE.findall(output.getvalue())) != wanted:
        raise Complaint(
            f"Python should print {wanted}, and leave the device's lines to the kernel. "
            f"Of the log's lines, it printed {lines[: rounds + 2] or 'none'}."
        )


def log_is_in_order(run: Run, case: Case) -> str | None:
    wanted = [f"{side}: round {number}" for number in range(case["rounds"]) for side in ("device", "host")]
    if (lines := LOG_LINE.findall(run.stdout)) != wanted:
        return f"The log should read {wanted}, but it reads {lines[: len(wanted) + 2]}."
    if sum(launch.services for launch in run.of(Launched)) < case["rounds"]:
        return "The log reads right, but the device's lines must come from the kernel's `printf`."
    if len(run.of(Printed)) < case["rounds"]:
        return "The log reads right, but nothing makes sure of it. Does the host wait for each kernel before it prints?"
    return None


EXERCISES = [
    Question(
        id="07_blame",
        name="blame",
        form="predict",
        points=1,
        hints=(
            "Which of the four lines talk to the GPU, and which of those has to wait for the kernel?",
            "A launch does not wait for its kernel. A fault is reported later, and it is never forgotten.",
            "Find the first line that cannot finish until the kernel has. Then ask what state the GPU is left in.",
        ),
        expected={"line at fault": 1, "lines that raise": {3, 4}},
        feedback={
            "line at fault": "Which line launched the kernel that used the bad pointer?",
            "lines that raise": "A launch does not wait for its kernel. And once a fault is reported, it stays.",
        },
        also_right=['blame = {"line at fault": 1, "lines that raise": (4, 3)}'],
        wrong=[
            Wrong("expects the launch to raise", Edit("[3, 4]", "[1]"), "wrong-value"),
            Wrong("expects the error to clear", Edit("[3, 4]", "[3]"), "wrong-value"),
            Wrong("blames the copy", Edit('fault": 1', 'fault": 3'), "wrong-value"),
        ],
    ),
    Task(
        id="07_review_retry",
        name="applied",
        form="review",
        points=2,
        hints=(
            "If all three attempts fail, what does the function return, and how would its caller tell?",
            "A fault is sticky, so no later attempt can succeed. The exception is the only evidence there is.",
            "The fixed function is shorter than this one. Which lines exist only to hide the error?",
        ),
        cases=lambda rng: [
            {"values": distinct(rng, n), "kernel_faults": faults}
            for n, faults in ((1, False), (5, True), (40, True), (1031, False))
        ],
        reference=lambda values, kernel_faults: PASSED_ON if kernel_faults else 3 * values,
        harness=apply_kernel,
        also_right=[
            Edit(
                LAUNCH,
                f"try:\n        {LAUNCH}\n    except cuda.Error as error:\n"
                "        raise RuntimeError('the kernel faulted') from error",
            )
        ],
        wrong=[
            Wrong(
                "leaves the launch unchecked",
                Edit(LAUNCH, f"try:\n        {LAUNCH}\n    except cuda.Error as error:\n        print(error)"),
                "complaint",
            ),
            Wrong("works on the caller's array", Edit("values.copy()", "values"), "complaint"),
            Wrong(
                "expects a retry to help",
                Edit(LAUNCH, f"try:\n        {LAUNCH}\n    except cuda.Error:\n        {LAUNCH}"),
                "complaint",
            ),
        ],
    ),
    Task(
        id="07_guilty",
        name="guilty",
        form="write",
        points=3,
        hints=(
            "If you launch three steps and then wait, and the wait raises, what do you know?",
            "A step returns normally even when its kernel faults. So wait after each one, before the next.",
            "Loop over `steps.items()`, with a `try` inside the loop. Stop at the first error, since it sticks.",
        ),
        cases=pipelines,
        reference=lambda steps, faulty: faulty[0] if faulty else None,
        harness=hunt,
        result_from=None,
        also_right=[
            """
            def guilty(steps, synchronize):
                def faults(step):
                    try:
                        step(), synchronize()
                    except cuda.LogicError:
                        return True

                return next((name for name in steps if faults(steps[name])), None)
            """
        ],
        wrong=[
            Wrong("waits for the wrong device", Edit("synchronize()  #", f"{WAIT}  #"), "complaint"),
            Wrong("expects the launch to raise", Edit("synchronize()  #", "#"), "complaint"),
            Wrong(
                "waits before the launch",
                Edit("            launch()\n", "", "        except", "            launch()\n        except"),
                "complaint",
            ),
            Wrong(
                "expects the error to clear",
                Edit(
                    "    for name",
                    "    last = None\n    for name",
                    "return name",
                    "last = name",
                    "return None",
                    "return last",
                ),
                "wrong-result",
            ),
        ],
    ),
    Task(
        id="07_printf",
        name="log_rounds",
        form="repair",
        points=2,
        hints=(
            "When the host prints its line, where is the text of the kernel that it has just launched?",
            "The device's text is sure to have been handed over only once the host has waited for the kernel.",
            "One more line is enough. It matters whether it is inside the loop, and on which side of the `print`.",
        ),
        cases=lambda rng: [{"rounds": rounds} for rounds in (1, 2, int(rng.integers(3, 7)))],
        reference=lambda rounds: None,
        harness=run_for_output,
        result_from=None,
        rules=[log_is_in_order],
        also_right=[Edit(WAIT, "pycuda.autoinit.context.synchronize()")],
        wrong=[
            Wrong("never waits", Edit(WAIT, "pass"), "technique"),
            Wrong("waits only at the end", Edit(WAIT, "pass", '{number}")', f'{{number}}")\n    {WAIT}'), "technique"),
            Wrong(
                "prints both lines from the kernel",
                Edit(
                    '", number);',
                    'host: round %d\\n", number, number);',
                    WAIT,
                    "pass",
                    '    print(f"host: round {number}")',
                    WAIT,
                ),
                "complaint",
            ),
            Wrong(
                "prints both lines from the kernel, and waits each time",
                Edit('", number);', 'host: round %d\\n", number, number);', 'print(f"host: round {number}")', ""),
                "complaint",
            ),
            Wrong(
                "prints both lines from the host, beside a kernel that prints nothing",
                Edit('"device: round %d\\n", number', '"%s", ""', 'f"host:', 'f"device: round {number}\\nhost:'),
                "complaint",
            ),
            Wrong(
                "prints both lines from the host",
                Edit("report_kernel(np.int32(number), block=(1, 1, 1))", 'print(f"device: round {number}")'),
                "complaint",
            ),
        ],
    ),
    Question(
        id="07_assert",
        name="outcome",
        form="predict",
        points=1,
        hints=(
            "Which values does `i` take, and what happens to the kernel when one thread's assert fails?",
            "A guard and an assert test the same condition. They differ in what follows when it is false.",
            "Look at where the `look_up` example raised, and at what the failed copy in the opening case delivered.",
        ),
        expected={"threads": 14, "launch raises": False, "results arrive": False},
        feedback={
            "threads": "Count the threads launched, then those whose `i` is below `n`.",
            "launch raises": "With device buffers as its arguments, does a launch wait for the kernel?",
            "results arrive": "A guard stops one thread. What does an assert do to the calls that follow?",
        },
        also_right=['outcome = {"threads": 2 * 32 - 50, "launch raises": False, "results arrive": False}'],
        wrong=[
            Wrong("takes an assert for a guard", Edit('arrive": False', 'arrive": True'), "wrong-value"),
            Wrong("expects it to raise at once, as in Python", Edit('raises": False', 'raises": True'), "wrong-value"),
        ],
    ),
    Question(
        id="07_read_report",
        name="report",
        form="review",
        points=2,
        hints=(
            "Which line of the kernel does the first error name, and which array has the size that it gives?",
            "The report counts in bytes, and gives the thread's place in its block. The kernel counts in elements, "
            "and across the grid.",
            "Put the report's block and thread into the formula for `i`. For the index, subtract the allocation's "
            "address from the bad one; both are hexadecimal.",
        ),
        expected={"access": "read", "array": "prices", "i": 57, "index": 100},
        choices=("read", "write", "costs", "prices", "items"),
        feedback={
            "access": "The first line of the first error says which.",
            "array": 'Count the lines with the opening `"""` as line 2, or compare the sizes of the allocations.',
            "i": "The report numbers a thread within its block. How many threads are in the blocks before it?",
            "index": "How many bytes into the allocation is the address, and how many elements is that?",
        },
        also_right=['report = {"access": "Read", "array": "prices", "i": 1 * 32 + 25, "index": 0x190 // 4}'],
        wrong=[
            Wrong("takes the thread for the index", Edit('"i": 57', '"i": 25'), "wrong-value"),
            Wrong("takes bytes for elements", Edit('"index": 100', '"index": 400'), "wrong-value"),
            Wrong("miscounts the lines", Edit('"read"', '"write"', '"prices"', '"costs"'), "wrong-value"),
        ],
    ),
]
