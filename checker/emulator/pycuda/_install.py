"""Makes `import pycuda` find the emulator."""

import importlib
import sys
from collections.abc import Sequence
from functools import partial
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import ModuleType
from typing import NoReturn

from checker.emulator.pycuda._calls import Session, session, unsupported

_MAKE_A_CONTEXT = ("autoinit", "autoprimaryctx")
_PROVIDED = {"_driver", *(file.stem for file in Path(__file__).parent.glob("[a-z]*.py"))}
_MISSING = {"_cluda", "_mymako", "_pvt_struct", "compyte", "debug", "gl", "sparse"}


def _refuse(module: str, name: str) -> NoReturn:
    if name.startswith("_"):
        raise AttributeError(name)
    unsupported(f"`{module}.{name}`")


def _submodule(name: str) -> ModuleType:
    """`from pycuda import tools` would otherwise look under this package's own name."""
    if name not in _MISSING | _PROVIDED:
        raise AttributeError(f"module 'pycuda' has no attribute '{name}'")
    return importlib.import_module(f"pycuda.{name}")


class _Finder:
    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        package, _, module = name.partition(".")
        if package != "pycuda":
            return None
        if "." in module and module.partition(".")[0] in _MISSING:
            unsupported(f"`{name}`")
        is_real = not module or module in _MISSING | _PROVIDED
        return ModuleSpec(name, self) if is_real else None  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        if module.__name__.removeprefix("pycuda.") in _MISSING:
            # Programs often import these and never use them.
            vars(module).update(__getattr__=partial(_refuse, module.__name__), __path__=[])
            return
        ours = f"{__package__}{module.__name__.removeprefix('pycuda')}".replace("._driver", ".driver")
        sys.modules[module.__name__] = found = importlib.import_module(ours)
        if module.__name__ == "pycuda":
            vars(found)["__getattr__"] = _submodule


def install() -> None:
    if not any(isinstance(finder, _Finder) for finder in sys.meta_path):
        sys.meta_path.insert(0, _Finder())


def forget_context() -> None:
    """Makes the next `import pycuda.autoinit` act again, for a fresh device."""
    vars(session).update(vars(Session()))
    for name in _MAKE_A_CONTEXT:
        for package in ("pycuda", __package__):
            sys.modules.pop(f"{package}.{name}", None)
        vars(sys.modules[__package__]).pop(name, None)
