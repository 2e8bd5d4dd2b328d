"""Puts off loading the libraries that a compiled C program's run imports, and seldom uses.

Most of such a run's time goes into imports. Each module here gets a placeholder, which loads it at its first use. No
process that runs a student's Python has them, as a placeholder is not quite the module.
"""

import importlib
import importlib.util
import os
import sys
from types import ModuleType

_STANDARD = "base64 bz2 codeop lzma platform runpy subprocess sysconfig textwrap tomllib traceback"
# numpy imports these only to attach docstrings.
_NUMPYS = "numpy._core._add_newdocs numpy._core._add_newdocs_scalars"


def install() -> None:
    for name in f"{_STANDARD} {_NUMPYS}".split():
        _postpone(name)
    if numpy := importlib.util.find_spec("numpy"):
        folders = [os.path.join(folder, "_typing") for folder in numpy.submodule_search_locations or ()]
        _postpone("numpy._typing", __path__=folders, NDArray=list)  # numpy.linalg takes that name, for annotations.


def _postpone(name: str, **attributes: object) -> None:
    placeholder = ModuleType(name)

    def load(attribute: str) -> object:
        if sys.modules.get(name) is placeholder:
            del sys.modules[name]
        return getattr(importlib.import_module(name), attribute)

    vars(placeholder).update(attributes, __getattr__=load)
    sys.modules.setdefault(name, placeholder)
