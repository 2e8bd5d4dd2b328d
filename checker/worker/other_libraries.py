"""Notices a script turning to kernels that are not ours to check, so that silence is not taken for a verdict."""

import builtins
import sys
from typing import Any

from checker.emulator import device
from checker.emulator.events import NotSupported
from checker.source.calls import current_line, is_students

_LIBRARIES = {"numba.cuda": "Numba", "cupy": "CuPy", "triton": "Triton", "pyopencl": "PyOpenCL"}


def watch() -> None:
    """It sees the script's own imports, whether or not the library is installed."""
    usual, unseen = builtins.__import__, dict(_LIBRARIES)
    packages = {library.partition(".")[0] for library in _LIBRARIES}

    def watching(name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0) -> Any:
        if name.partition(".")[0] not in packages:
            return usual(name, globals, locals, fromlist, level)
        for module in (name, *(f"{name}.{member}" for member in fromlist or ())):
            for library in [library for library in unseen if f"{module}.".startswith(f"{library}.")]:
                if not level and is_students(sys._getframe(1).f_code.co_filename):
                    feature = f"{unseen.pop(library)}'s kernels; only PyCUDA and CUDA C are checked"
                    device.current().record(NotSupported(current_line(), feature))
        return usual(name, globals, locals, fromlist, level)

    builtins.__import__ = watching
