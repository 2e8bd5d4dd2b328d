"""Records an exception that ended the student's code, if it came of a use of PyCUDA."""

import ast
import itertools
import os
import traceback
from types import FrameType, FunctionType, ModuleType, TracebackType

from checker.emulator import device
from checker.emulator.driver.launches import KernelStopped
from checker.emulator.events import ApiRaised
from checker.emulator.pycuda._exceptions import CompileError
from checker.errors import Unsupported, UsageError
from checker.source.calls import is_students
from checker.source.texts import locate, parse, text_of

_FOLDER = os.path.dirname(__file__) + os.sep
_LONGEST_MESSAGE = 300


def record(error: BaseException) -> None:
    """One that the program catches is no mistake: it may be asking whether there is a second device."""
    gpu, last, entry = device.current(), None, error.__traceback__
    # These have findings of their own, as does every error after a kernel's fault.
    if gpu.abort or not isinstance(error, Exception):
        return
    if isinstance(error, CompileError | KernelStopped | Unsupported | UsageError):
        return
    while entry:
        last = entry if is_students(entry.tb_frame.f_code.co_filename) else last
        entry = entry.tb_next
    if not last:
        return
    files = [frame.f_code.co_filename for frame, _ in traceback.walk_tb(last.tb_next)]
    if any(file.startswith(_FOLDER) for file in files) or (not files and _is_about_pycuda(error, last)):
        where = locate(last.tb_frame.f_code.co_filename, last.tb_lineno)
        gpu.record(ApiRaised(where, type(error).__name__, " ".join(str(error).split())[:_LONGEST_MESSAGE]))


def _is_about_pycuda(error: Exception, entry: TracebackType) -> bool:
    """Python itself refuses a call with an argument missing, or `allocation[0]`, before any code of ours runs."""
    if not isinstance(error, TypeError | AttributeError):
        return False
    code = entry.tb_frame.f_code
    _, end_line, _, end_column = next(itertools.islice(code.co_positions(), entry.tb_lasti // 2, None))
    operands: list[ast.expr] = []
    for node in ast.walk(parse(text_of(code.co_filename))):
        if (getattr(node, "end_lineno", 0), getattr(node, "end_col_offset", 0)) == (end_line, end_column):
            match node:
                case ast.Call(func=operand) | ast.Subscript(value=operand) | ast.Attribute(value=operand):
                    operands.append(operand)
                case ast.BinOp(left=left, right=right) | ast.AugAssign(target=left, value=right):
                    operands += [left, right]
    return any(_is_pycudas(operand, entry.tb_frame) for operand in operands)


def _is_pycudas(node: ast.expr, frame: FrameType) -> bool:
    """Whether it is a name of one of PyCUDA's objects, or an attribute of one. It runs none of the student's code."""
    if isinstance(node, ast.Attribute):
        return _is_pycudas(node.value, frame)
    value = {**frame.f_globals, **frame.f_locals}.get(node.id) if isinstance(node, ast.Name) else None
    if isinstance(value, ModuleType):
        return "pycuda" in value.__name__.split(".")
    owner = value if isinstance(value, type | FunctionType) else type(value)
    return "pycuda" in str(owner.__module__).split(".")
