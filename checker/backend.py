"""Chooses between real PyCUDA and the emulator, and makes `import pycuda` find the one chosen."""

import ctypes
import importlib
import importlib.util
import os
import sys

from checker.errors import UsageError
from checker.frozen import frozen

CHOICES = ("auto", "emulator", "gpu")
DRIVER_LIBRARY = "nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1"

# A file that lies beside our own stand-ins for nvcc and other tools.
STAND_IN_MARK = ".stand-ins"


@frozen
class Backend:
    judge: str  # "emulator" or "gpu": whose verdict counts
    gpu: str | None  # the GPU that `import pycuda` reaches, if any
    reason: str = ""

    def __str__(self) -> str:
        if self.judge == "gpu":
            return (
                f"Back end: real PyCUDA on {self.gpu}. Checks compare outputs only, so they miss most memory mistakes."
            )
        if self.gpu:
            return f"Back end: cells run on {self.gpu}. The emulator judges each check, and the GPU confirms it."
        return f"Back end: the emulator, on this CPU ({self.reason})."


_active: Backend | None = None


def requested() -> str:
    choice = os.environ.get("PITFALLS_BACKEND") or "auto"
    if choice not in CHOICES:
        raise UsageError(f"PITFALLS_BACKEND is {choice!r}; it must be one of {', '.join(CHOICES)}.")
    return choice


def activate(choice: str | None = None) -> Backend:
    """The first call decides, since a process cannot change its `pycuda` afterwards."""
    global _active
    if _active is None:
        choice = choice or requested()
        _active = decide(choice, *((None, "") if choice == "emulator" else _find_gpu()))
        if _active.gpu is None:
            _install_emulator()
        from checker import portable  # A C program's run does without it.

        portable.wrap_source_module()
    return _active


def decide(choice: str, gpu: str | None, reason: str) -> Backend:
    """`reason` says why there is no `gpu`, if there is none."""
    if choice == "emulator":
        return Backend("emulator", None, "PITFALLS_BACKEND asks for it")
    if choice == "gpu" and gpu is None:
        raise UsageError(f"The gpu back end cannot be used: {reason}.")
    return Backend("gpu" if choice == "gpu" else "emulator", gpu, reason)


def has_driver() -> bool:
    """Whether NVIDIA's driver is here, and sees a GPU."""
    try:
        return bool(ctypes.CDLL(DRIVER_LIBRARY).cuInit(0) == 0)
    except OSError:
        return False


def has_nvcc() -> bool:
    """Whether the command `nvcc` is NVIDIA's."""
    import shutil  # A run on the emulator does without it.

    found = shutil.which("nvcc")
    return found is not None and not os.path.exists(os.path.join(os.path.dirname(found), STAND_IN_MARK))


def _install_emulator() -> None:
    from checker.emulator.pycuda._install import install

    for name in [name for name in sys.modules if name.partition(".")[0] == "pycuda"]:
        del sys.modules[name]
    install()


def _find_gpu() -> tuple[str | None, str]:
    """The GPU's name, or why there is none to use."""
    if importlib.util.find_spec("pycuda") is None:
        return None, "PyCUDA is not installed"
    try:
        cuda = importlib.import_module("pycuda.driver")
        cuda.init()
        name = cuda.Device(0).name()
    except Exception as error:
        return None, f"PyCUDA is installed but finds no GPU: {error}"
    return (name, "") if has_nvcc() else (None, f"PyCUDA finds {name}, but nvcc is not on the PATH")
