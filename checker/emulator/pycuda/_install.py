"""Makes `import pycuda` find the emulator."""

import importlib
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec
from types import ModuleType

from checker.emulator import device

_PROVIDED = {"", ".driver", ".compiler", ".gpuarray", ".autoinit", ".autoprimaryctx"}
_MISSING = {"characterize", "cumath", "curandom", "debug", "elementwise", "gl", "reduction", "scan", "sparse", "tools"}


class _Finder:
    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        package, _, module = name.partition(".")
        if package != "pycuda":
            return None
        if module in _MISSING:
            device.current().unsupported(f"`{name}`")
        return ModuleSpec(name, self) if name.removeprefix("pycuda") in _PROVIDED else None  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        ours = f"{__package__}{module.__name__.removeprefix('pycuda')}".replace("autoprimaryctx", "autoinit")
        sys.modules[module.__name__] = importlib.import_module(ours)


def install() -> None:
    if not any(isinstance(finder, _Finder) for finder in sys.meta_path):
        sys.meta_path.insert(0, _Finder())


def forget_context() -> None:
    """Makes the next `import pycuda.autoinit` act again, for a fresh device."""
    for name in ("pycuda.autoinit", "pycuda.autoprimaryctx", f"{__package__}.autoinit"):
        sys.modules.pop(name, None)
