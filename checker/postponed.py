"""Puts off loading the libraries that a compiled C program's run imports, and seldom uses.

Most of such a run's time goes into imports. Each module here gets a placeholder, which loads it at its first use, and
numpy is loaded in part. No process that runs a student's Python has them, as a placeholder is not quite the module.
"""

import contextlib
import importlib
import importlib.util
import sys
from types import ModuleType
from typing import Any

_STANDARD = "base64 codeop locale platform runpy shutil subprocess sysconfig textwrap tomllib traceback"
# numpy imports these only to attach docstrings.
_NUMPYS = "numpy._core._add_newdocs numpy._core._add_newdocs_scalars"


def install() -> None:
    for name in f"{_STANDARD} {_NUMPYS}".split():
        _postpone(name)
    if "numpy" not in sys.modules:
        _load_numpy_in_part()


def _load_numpy_in_part() -> None:
    """Its arrays come first, and then `numpy.lib`, which takes as long. Asking for any later name loads the rest."""
    spec: Any = importlib.util.find_spec("numpy")
    numpy = sys.modules["numpy"] = importlib.util.module_from_spec(spec)
    sys.modules["numpy.lib"] = None  # type: ignore[assignment]
    with contextlib.suppress(ImportError):
        spec.loader.exec_module(numpy)
    del sys.modules["numpy.lib"]
    folders = vars(numpy).pop("__path__")  # Importing a submodule asks for it.

    def load(attribute: str) -> object:
        del vars(numpy)["__getattr__"]
        numpy.__path__ = folders
        spec.loader.exec_module(numpy)
        return getattr(numpy, attribute)

    vars(numpy)["__getattr__"] = load


def _postpone(name: str) -> None:
    placeholder = ModuleType(name)

    def load(attribute: str) -> object:
        if sys.modules.get(name) is placeholder:
            del sys.modules[name]
        return getattr(importlib.import_module(name), attribute)

    vars(placeholder)["__getattr__"] = load
    sys.modules.setdefault(name, placeholder)
