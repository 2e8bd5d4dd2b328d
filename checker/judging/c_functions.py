"""Calls a function in CUDA C from a `main` that we write. Cases travel in files, so that one build serves them all."""

import io
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from checker.emulator.events import Array
from checker.errors import UsageError
from checker.exercises.model import Case, CFunction, Complaint
from checker.source.c_calls import parameter_names
from checker.source.cuda_cells import CudaCell
from checker.worker.messages import Raised
from checker.worker.programs import CallProgram, Typed
from checker.worker.run import Run

_C_TYPES = {
    "b1": "bool",
    "i1": "signed char",
    "u1": "unsigned char",
    "i2": "short",
    "u2": "unsigned short",
    "i4": "int",
    "u4": "unsigned",
    "i8": "long long",
    "u8": "unsigned long long",
    "f4": "float",
    "f8": "double",
}
# Only a function that is called `main` may leave out its `return`.
_RENAME_MAIN = '#define main students_main\n#pragma clang diagnostic ignored "-Wreturn-type"'
# A record of the results' file is a letter for its kind, the size of an element, a count, and then the elements.
_SUPPORT = """
#undef main
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
static FILE *pitfalls_case, *pitfalls_results;

template <class T> static void pitfalls_read(T *pitfalls_values, int pitfalls_count) {
    if (fread(pitfalls_values, sizeof(T), pitfalls_count, pitfalls_case) != (size_t)pitfalls_count) abort();
}

static void pitfalls_write(int pitfalls_kind, int pitfalls_size, int pitfalls_count, const void *pitfalls_values) {
    int pitfalls_header[] = {pitfalls_kind, pitfalls_size, pitfalls_count};
    fwrite(pitfalls_header, sizeof(int), 3, pitfalls_results);
    for (int pitfalls_i = 0; pitfalls_i < pitfalls_size * pitfalls_count; pitfalls_i++)
        fputc(((const unsigned char *)pitfalls_values)[pitfalls_i], pitfalls_results);
    fflush(pitfalls_results);
}

template <class T> static void pitfalls_result(const T *pitfalls_values, int pitfalls_count) {
    int pitfalls_kind = (T)0.5 != (T)0 && (T)0.5 != (T)1 ? 'f' : (T)-1 < (T)0 ? 'i' : 'u';
    pitfalls_write(pitfalls_kind, sizeof(T), pitfalls_count, pitfalls_values);
}
template <class T> static void pitfalls_result(T pitfalls_value) { pitfalls_result(&pitfalls_value, 1); }

static void pitfalls_complain(const char *pitfalls_words) {
    pitfalls_write('S', 1, strlen(pitfalls_words), pitfalls_words);
    exit(1);
}
#define RESULT pitfalls_result
#define COMPLAIN pitfalls_complain
"""
_MAIN = """
int main(int, char **pitfalls_files) {{
    pitfalls_case = fopen(pitfalls_files[1], "rb"), pitfalls_results = fopen(pitfalls_files[2], "wb");
    {declarations}
    fclose(pitfalls_case);
    {{
        {call}
    }}
    fclose(pitfalls_results);
    cudaDeviceSynchronize();  // so that what a kernel printed is shown
}}
"""


def _as_array(value: object) -> Array:
    """Python's own numbers become C's usual ones."""
    dtypes: dict[type, Any] = {int: np.int32, float: np.float32}
    array = np.asarray(value, dtypes.get(type(value)))
    if array.dtype.str[1:] not in _C_TYPES:
        raise UsageError(f"A case of a CFunction holds numbers, numpy arrays and lists of arrays, not {array.dtype}.")
    return array


def _declaration(name: str, value: object) -> str:
    element = _C_TYPES[_as_array(value[0] if isinstance(value, list) else value).dtype.str[1:]]
    if not isinstance(value, list | np.ndarray):
        return f"{element} {name}; pitfalls_read(&{name}, 1);"
    count = f"{name}_count"
    lines = [f"int {count}; pitfalls_read(&{count}, 1);"]
    if isinstance(value, np.ndarray):
        return "\n".join([*lines, f"{element} *{_filled(name, element, count)}"])
    lines += [
        f"int *{_filled(f'{name}_lengths', 'int', count)}",
        f"{element} **{name} = ({element} **)malloc({count} * sizeof({element} *));",
        f"for (int row = 0; row < {count}; row++) {{",
        _filled(f"{name}[row]", element, f"{name}_lengths[row]"),
        "}",
    ]
    return "\n".join(lines)


def _filled(array: str, element: str, count: str) -> str:
    """Findings call an array by the name that its `malloc` was assigned to, so that must be the case's own."""
    return f"{array} = ({element} *)malloc({count} * sizeof({element}));\npitfalls_read({array}, {count});"


def _stored(value: Any) -> Iterator[Array]:
    if isinstance(value, list):
        yield np.array([len(value), *map(np.size, value)], np.int32)
        yield from map(_as_array, value)
    else:
        yield from [_as_array(value.size)] if isinstance(value, np.ndarray) else []
        yield _as_array(value)


def job(task: CFunction, answer: CudaCell, case: Case) -> CallProgram:
    variables = task.variables(case)
    declarations = "\n".join(_declaration(name, value) for name, value in variables.items())
    harness = _SUPPORT + task.support + _MAIN.format(declarations=declarations, call=task.call)
    # The student may keep a `main` of their own, to try the function with.
    source = Typed.of(answer, before=_RENAME_MAIN if answer.has_main else "", after=harness)
    source = replace(source, names=parameter_names(task.name, answer.code, task.call))
    stored = b"".join(array.tobytes() for value in variables.values() for array in _stored(value))
    return CallProgram((source,), answer.options, case=stored)


def read_result(run: Run, expected: Any) -> Run:
    """The run with what `RESULT` was given as its value, in the form of the `expected` one where that fits."""
    file, results = io.BytesIO(run.value if isinstance(run.value, bytes) else b""), []
    while len(header := file.read(12)) == 12:
        kind, size, count = np.frombuffer(header, np.int32).tolist()
        data = file.read(size * count)
        if kind == ord("S"):
            return replace(run, value=None, raised=Raised(Complaint.__name__, data.decode(errors="replace"), None, ""))
        results.append(np.frombuffer(data, f"{chr(kind)}{size}", len(data) // size))
    is_several = isinstance(expected, list | tuple)
    parts = expected if is_several else [expected]
    for position, (result, part) in enumerate(zip(results, parts, strict=False)):
        results[position] = result.reshape(np.shape(part)) if result.size == np.size(part) else result
    return replace(run, value=results if is_several or len(results) != 1 else results[0])
