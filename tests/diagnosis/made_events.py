"""Events made by hand, with plain defaults for whatever a test does not care about."""

import itertools
from dataclasses import replace

import numpy as np

from checker.emulator import events
from checker.emulator.datatypes import DataType, Scalar, from_numpy
from checker.emulator.runtime.abi import Abort, Action, Space
from checker.source.texts import Location

INT = DataType("int", 4, (Scalar(0, 4, "int"),))
FLOAT = DataType("float", 4, (Scalar(0, 4, "float"),))
DOUBLE = DataType("double", 8, (Scalar(0, 8, "float"),))
PAIR = DataType("Pair", 8, (Scalar(0, 4, "int"), Scalar(4, 4, "float")))
_numbers = itertools.count(1)


def line(number, text="code"):
    return Location("program", "program", number, text)


def pointer_to(element):
    return DataType(f"{element.name} *", 8, (Scalar(0, 8, "pointer"),), target=element)


def buffer(size, name="d", **facts):
    number = next(_numbers)
    return replace(
        events.Buffer(number, number << 28, size, number * 512, Space.GLOBAL, "pycuda", name, line(1)), **facts
    )


def block(size, kind="malloc", element=FLOAT, offset=0, name="h", **facts):
    """An address in a C program's host memory."""
    start = 2**46 + (next(_numbers) << 20)
    return events.Target(
        start + offset, "host", block=events.HostBlock(start, size, kind, name, line(1), element, **facts)
    )


def allocated(*buffers):
    return [events.Allocated(each.where, each) for each in buffers]


def at(memory, offset=0, kind="device"):
    return events.Target(memory.address + offset, kind, memory)


def free(target, released=None, how="call"):
    return events.Freed(line(5), target, released, how)


def host(dtype, *shape, **facts):
    return replace(events.HostData("h", from_numpy(np.dtype(dtype)), shape, "rows"), **facts)


def span(target, width, rows=1, pitch=0):
    return events.Span(at(target) if isinstance(target, events.Buffer) else target, width, rows, pitch or width)


def upload(array, *device_side, **facts):
    return events.Copied(line(2), "cuMemcpyHtoD", None, span(*device_side), array, **facts)


def download(array, *device_side, **facts):
    return events.Copied(line(4), "cuMemcpyDtoH", span(*device_side), None, array, **facts)


def array(name, memory, element=FLOAT, rows=()):
    return events.Argument(name, pointer_to(element), at(memory), tuple(map(at, rows)))


def size(name, value):
    return events.Argument(name, INT, integer=value)


def operation(action=Action.WRITE, name="a", where=9, element=FLOAT):
    return events.Operation(line(where), action, element.size, name, element)


def fault(problem, target=None, **facts):
    offset, action = target.offset if target else 0, Action.READ if "UNSET" in problem.name else Action.WRITE
    plain = events.Fault(problem, operation(action), target, None, offset, offset, 20, 1, None, -1, 0, 0, None, 1)
    return replace(plain, **facts)


def launch(*arguments, block=(32, 1, 1), grid=(1, 1, 1), **facts):
    plain = events.Launched(line(3), "k", grid, block, 0, arguments, (), (), Abort(0), (), (), True, 0, 1, 0, (0, 0, 0))
    return replace(plain, **facts)
