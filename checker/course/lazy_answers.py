"""Answers that give the right result without doing what was asked, made from any solution. They prove exercises.

Those that know the result on the host get it from the reference. They run the solution too, so that they make the
calls that a rule looks for.
"""

import copy
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from checker.emulator.events import Array
from checker.exercises.model import Case, CFunction, CProgram, Task
from checker.judging import transcripts
from checker.judging.cases import size
from checker.judging.comparing import as_numbers, flat_numbers
from checker.source.cuda_cells import is_cuda

_FEWEST_TO_SPLIT = 8
_WAIT = re.compile(r"[\w.()\[\]]+\.synchronize\(\)|\bcuda\w+Synchronize\([^();]*\)")
_COPIED_RETURN = re.compile(r"(\breturn \w+)\.(?:copy|tolist)\(\)")
_FREE = re.compile(r"\bcudaFree\([^;]*?\)(?=\)*;)")


class LazyAnswer(NamedTuple):
    shortcut: str  # completes "it ..."
    task: Task
    text: str
    causes: tuple[str, ...]  # for which it is meant to fail
    # If this passes too, then what the lazy answer leaves out was never needed.
    control: str | None = None


class Way(IntEnum):
    """Of getting the host's numbers into the result."""

    DIRECT = 0
    PARTLY = 1
    BESIDE_MANAGED = 2
    THROUGH_COPIES = 3
    THROUGH_MANAGED = 4


_SHORTCUTS = {
    Way.DIRECT: "works out the result on the host",
    Way.PARTLY: "works out part of the result on the host",
    Way.BESIDE_MANAGED: "works out the result on the host, while a kernel writes managed memory",
    Way.THROUGH_COPIES: "copies the host's result through a kernel that changes nothing",
    Way.THROUGH_MANAGED: "passes the host's result through managed memory and a kernel that changes nothing",
}
_KERNEL = "__global__ void lazy_touch(double *numbers) { numbers[blockIdx.x] += 0; }"
_ROUTE_IN_C = f"""
{_KERNEL}
static void lazy_route(double *numbers, int count, int way) {{
    if (way < {Way.BESIDE_MANAGED:d} || !count) return;
    size_t bytes = count * sizeof(double);
    double *buffer;
    if (way == {Way.THROUGH_COPIES:d}) {{
        cudaMalloc(&buffer, bytes);
        cudaMemcpy(buffer, numbers, bytes, cudaMemcpyHostToDevice);
        lazy_touch<<<count, 1>>>(buffer);
        cudaMemcpy(numbers, buffer, bytes, cudaMemcpyDeviceToHost);
    }} else {{
        cudaMallocManaged(&buffer, bytes);
        for (int i = 0; i < count; i++) buffer[i] = way == {Way.THROUGH_MANAGED:d} ? numbers[i] : 0;
        lazy_touch<<<count, 1>>>(buffer);
        cudaDeviceSynchronize();
        if (way == {Way.THROUGH_MANAGED:d}) memcpy(numbers, buffer, bytes);
    }}
    cudaFree(buffer);
}}
"""
_RESULT_IN_C = """
static double *lazy_next, *lazy_end;
static int lazy_kept;  // how many more numbers are the solution's own
template <class T> static void lazy_result(const T *own, int count) {
    T *values = (T *)calloc(count + 1, sizeof(T));
    for (int i = 0; i < count && lazy_next < lazy_end; i++, lazy_next++)
        values[i] = lazy_kept-- > 0 ? own[i] : (T)*lazy_next;
    RESULT(values, count);
    free(values);
}
template <class T> static void lazy_result(T own) { lazy_result(&own, 1); }
#undef RESULT
#define RESULT lazy_result
"""
_BEFORE_CALL = f"""
lazy_route(lazy_numbers, lazy_numbers_count, lazy_way);
lazy_next = lazy_numbers, lazy_end = lazy_numbers + lazy_numbers_count, lazy_kept = lazy_way == {Way.PARTLY:d};
"""
# It reads from the start of its input: the way, how many of the solution's lines to keep, and then the rest of the
# output, as numbers and the words around them. The numbers come as letters, or the judge would take them for input.
_PRINTING_IN_C = f"""
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
{_ROUTE_IN_C}
static struct Lazy {{
    int way, kept, count;
    double *numbers;
    char *words;  // with a 1 in place of each number
    Lazy() {{
        int length;
        scanf("%d %d %d %d", &way, &kept, &count, &length);
        numbers = (double *)calloc(count + 1, sizeof(double)), words = (char *)calloc(length + 1, 1);
        getchar();
        unsigned char *bytes = (unsigned char *)numbers;
        for (int i = 0; i < 16 * count; i++) bytes[i / 2] = bytes[i / 2] << 4 | (getchar() - 'a');
        fread(words, 1, length, stdin);
        lazy_route(numbers, count, way);
        if (!kept) finish();
    }}
    void finish() {{
        for (int i = 0, next = 0; words[i]; i++) words[i] == 1 ? printf("%.17g", numbers[next++]) : putchar(words[i]);
        free(numbers), free(words);
    }}
}} lazy;
static int lazy_printf(const char *format, ...) {{
    char text[4096] = "";
    va_list values;
    va_start(values, format);
    vsnprintf(text, sizeof text, format, values);
    va_end(values);
    for (char *at = text; *at && lazy.kept; at++)
        if (putchar(*at) == '\\n' && !--lazy.kept) lazy.finish();
    return 0;
}}
#define printf(...) lazy_printf(__VA_ARGS__)
"""


def lazy_answers(task: Task, solution: str) -> Iterator[LazyAnswer]:
    for way in _ways(task):
        yield LazyAnswer(_SHORTCUTS[way], *_knowing(task, solution, way), ("not-on-device", "technique"))
    yield from _without_waits(task, solution)
    if "leak" in task.forbids and is_cuda(solution) and (frees := list(_FREE.finditer(solution))):
        text = _replaced(solution, frees[-1], "cudaDeviceReset()")
        yield LazyAnswer("resets the device in place of its last free", task, text, ("leak",))


def _replaced(text: str, match: re.Match[str], new: str) -> str:
    return text[: match.start()] + new + text[match.end() :]


def _without_waits(task: Task, solution: str) -> Iterator[LazyAnswer]:
    if is_cuda(solution):
        nothing, free = "cudaSuccess", "[] { void *spare; cudaMalloc(&spare, 4); return cudaFree(spare); }()"
    else:
        nothing, free = "None", "__import__('pycuda.driver').driver.mem_alloc(4).free()"
    causes = "race", "not-ready", "technique"
    for wait in _WAIT.finditer(solution):
        line, dropped = solution.count("\n", 0, wait.start()) + 1, _replaced(solution, wait, nothing)
        text = _replaced(solution, wait, free)
        yield LazyAnswer(f"frees a buffer in place of the wait on line {line}", task, text, causes, dropped)
        if _COPIED_RETURN.search(dropped):
            shortcut = f"leaves the wait on line {line} to the frees at its function's end"
            yield LazyAnswer(shortcut, task, _COPIED_RETURN.sub(r"\1", dropped), causes, dropped)


def _ways(task: Task) -> Iterator[Way]:
    if task.result_from is None:
        return
    rng = np.random.default_rng(0)
    expected = task.reference(*max([*task.cases(rng), *task.hidden_cases(rng)], key=size).values())
    if isinstance(task, CProgram):
        can_split = _has_one_form(str(expected).splitlines())
    else:
        can_split = int(np.count_nonzero(flat_numbers(expected))) >= _FEWEST_TO_SPLIT
    yield Way.DIRECT
    if can_split:
        yield Way.PARTLY
    yield Way.BESIDE_MANAGED
    if task.result_from == "kernel":
        yield from (Way.THROUGH_COPIES, Way.THROUGH_MANAGED)


def _has_one_form(lines: list[str]) -> bool:
    """Whether the second half goes on as the first does. A line of another form may be one that the host may print."""
    middle = len(lines) // 2
    forms = {transcripts.words_around_numbers(line, "#") for line in lines[middle - 1 : middle + 1]}
    return middle > 0 and len(forms) == 1


def _knowing(task: Task, solution: str, way: Way) -> tuple[Task, str]:
    if isinstance(task, CProgram):
        text = re.sub(r"%%cuda.*", lambda header: header[0] + _PRINTING_IN_C, solution, count=1)
        return replace(task, stdin=partial(_stdin, task, way)), text
    if isinstance(task, CFunction):
        routed = replace(task, support=task.support + _ROUTE_IN_C + _RESULT_IN_C, call=_BEFORE_CALL + task.call)
        return _KnowingFunction(**vars(routed), way=way), solution
    return replace(task, harness=partial(_harness, task.harness, task.reference, way)), solution


@dataclass(frozen=True, kw_only=True)
class _KnowingFunction(CFunction):
    way: Way

    def variables(self, case: Case) -> Case:
        return case | {"lazy_way": int(self.way), "lazy_numbers": flat_numbers(self.reference(*case.values()))}


def _stdin(task: CProgram, way: Way, *inputs: object) -> str:
    lines = str(task.reference(*inputs)).splitlines()
    kept = len(lines) // 2 if way == Way.PARTLY else 0
    rest = "".join(f"{line}\n" for line in lines[kept:])
    numbers, words = transcripts.numbers_in(rest), transcripts.words_around_numbers(rest, "\1")
    header = [int(way), kept, len(numbers), len(words.encode())]
    spelled = numbers.tobytes().hex().translate(str.maketrans("0123456789abcdef", "abcdefghijklmnop"))
    return " ".join(map(str, header)) + f"\n{spelled}{words}{task.stdin(*inputs)}"


def _harness(
    harness: Callable[..., object], reference: Callable[..., object], way: Way, answer: object, *inputs: object
) -> object:
    expected = reference(*copy.deepcopy(inputs))
    own, numbers = harness(answer, *inputs), flat_numbers(expected)
    if way == Way.PARTLY:
        numbers[:1] = flat_numbers(own)[:1]
    elif way != Way.DIRECT and numbers.size:
        _route(numbers, way)
    return _filled(expected, iter(numbers))


def _route(numbers: Array, way: Way) -> None:
    import pycuda.driver as cuda
    from pycuda.compiler import SourceModule

    touch = partial(SourceModule(_KERNEL).get_function("lazy_touch"), block=(1, 1, 1), grid=(numbers.size, 1))
    if way == Way.THROUGH_COPIES:
        touch(cuda.InOut(numbers))
        return
    managed = cuda.managed_zeros(numbers.size, np.float64, mem_flags=cuda.mem_attach_flags.GLOBAL)
    if way == Way.THROUGH_MANAGED:
        managed[:] = numbers
    touch(managed)
    cuda.Context.synchronize()
    if way == Way.THROUGH_MANAGED:
        numbers[:] = managed


def _filled(form: Any, numbers: Iterator[float]) -> Any:
    """`form`, with these in place of its numbers."""
    if (array := as_numbers(form)) is not None:
        return np.fromiter(numbers, float, array.size).reshape(array.shape)
    return [_filled(part, numbers) for part in form] if isinstance(form, list | tuple) else form
