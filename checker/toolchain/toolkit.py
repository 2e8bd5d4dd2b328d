"""A folder that is laid out as a CUDA toolkit is, and the environment that leads a build to it."""

import contextlib
import hashlib
import os
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path

from checker import backend
from checker.emulator import cache
from checker.toolchain import launchers, layout

_CUDA_TOOLS = ("nvcc", "compute-sanitizer", "cuda-memcheck")
# CMake takes our compilers for clang, and then prefers LLVM's tools wherever it finds them.
_HOST_TOOLS = "gcc g++ cc c++ clang clang++ ar ranlib strip llvm-ar llvm-ranlib llvm-strip make".split()
_LIBRARY_FILES = ("{}.lib",) if sys.platform == "win32" else ("lib{}.so", "lib{}.a")
_HEADER = b'#error "Only the stand-ins of pitfalls exec can use this toolkit. Name the compiler without its path."\n'
# CMake would otherwise edit our executables as if they were the system's, and scan C++20 with a tool that we lack.
_CMAKE_SETTINGS = b"set(CMAKE_SKIP_RPATH ON)\nset(CMAKE_CXX_SCAN_FOR_MODULES OFF)\n"
# On Windows it would give nvcc the options and the linker of Microsoft's compiler, by a file that is named after the
# system. It would also ask for an import library beside each DLL. It reads these lines again after its own.
_CMAKE_ON_WINDOWS = b"""\
set(CMAKE_SYSTEM_SPECIFIC_INITIALIZE_LOADED 1)
set(WIN32 1)
set(CMAKE_EFFECTIVE_SYSTEM_NAME Pitfalls)
set(CMAKE_USER_MAKE_RULES_OVERRIDE "${CMAKE_CURRENT_LIST_FILE}")
set(CMAKE_IMPORT_LIBRARY_SUFFIX "")
set(CMAKE_LINK_LIBRARY_SUFFIX "")
"""
_ROOT_VARIABLES = (
    "CUDA_HOME CUDA_PATH CUDA_ROOT CUDA_DIR CUDADIR CUDA_INSTALL_PATH CUDA_TOOLKIT_ROOT_DIR CUDAToolkit_ROOT".split()
)
_TOOL_VARIABLES = {"CC": "gcc", "CXX": "g++", "AR": "ar", "RANLIB": "ranlib", "NVCC": "nvcc", "CUDACXX": "nvcc"}
# Builds work these out from the others, unless they are set.
_DERIVED_VARIABLES = ("CUDAHOSTCXX", "CUDA_BIN_PATH", "CUDA_INC_PATH", "CUDA_LIB_PATH")


def install(folder: Path | None = None) -> Path:
    """By default it is in the cache, at a path that lasts, since CMake remembers it."""
    install_name = hashlib.sha256(os.fsencode(sys.executable + __file__)).hexdigest()[:8]
    root = (folder or cache.folder() / f"toolkit-{install_name}").resolve()
    for path, content, is_program in _files(root):
        if not path.is_file() or path.read_bytes() != content:
            path.parent.mkdir(parents=True, exist_ok=True)
            launchers.write(path, content, is_program)
    return root


def _files(root: Path) -> Iterator[tuple[Path, bytes, bool]]:
    for folder, names in ((layout.CUDA_BIN, _CUDA_TOOLS), (layout.HOST_BIN, _HOST_TOOLS)):
        yield root / folder / backend.STAND_IN_MARK, b"", False
        for name in names:
            content = launchers.launcher("checker.toolchain.stand_ins", f"main({name!r}, {str(root)!r})")
            yield launchers.program_name(root / folder / name), content, True
    yield launchers.program_name(root / layout.OWN_BIN / "pitfalls"), _pitfalls(), True
    yield root / layout.CMAKE_SETTINGS, _CMAKE_SETTINGS + (_CMAKE_ON_WINDOWS if sys.platform == "win32" else b""), False
    # Builds only look for the rest. The compilers have headers of their own, and link the runtime unasked.
    yield root / layout.LIBDEVICE / "libdevice.10.bc", b"", False
    for name in ("cuda.h", "cuda_runtime.h", "cuda_runtime_api.h", "device_functions.h"):
        yield root / layout.INCLUDE / name, _HEADER, False
    for name in (*layout.RUNTIME_LIBRARIES, *layout.LACKING_LIBRARIES):
        for pattern in _LIBRARY_FILES:
            yield root / layout.LIB / pattern.format(name), b"", False


def _pitfalls() -> bytes:
    return launchers.launcher("checker.commands", "main(prog_name='pitfalls')")


def variables(root: Path) -> dict[str, str]:
    """Those that do not depend on the user's own."""
    # On Windows, a make that uses a POSIX shell would lose backslashes.
    return dict.fromkeys(_ROOT_VARIABLES, root.as_posix()) | _TOOL_VARIABLES


def programs(root: Path) -> list[Path]:
    return [root / folder for folder in (layout.CUDA_BIN, layout.HOST_BIN, layout.OWN_BIN)]


def environment(base: Mapping[str, str], folder: Path | None = None) -> dict[str, str]:
    """`base`, with our toolchain in place of any other. The stand-ins are written in `folder`."""
    root = install(folder)
    kept = {name: value for name, value in base.items() if name not in _DERIVED_VARIABLES}
    searched = {"PATH": programs(root), "CMAKE_LIBRARY_PATH": [root / layout.LIB]}
    kept.setdefault("PATH", os.defpath)
    kept.setdefault("CMAKE_TOOLCHAIN_FILE", str(root / layout.CMAKE_SETTINGS))
    if sys.platform == "win32":
        kept.setdefault("CMAKE_GENERATOR", "Ninja")  # Visual Studio, its own choice, would not use our compilers.
    return (
        kept | variables(root) | {name: _put_first(folders, kept.get(name, "")) for name, folders in searched.items()}
    )


def offer_to_notebooks() -> None:
    """Gives what this process starts `pitfalls`, and also nvcc unless there is a GPU to use.

    The host's compilers stay the system's, which pip may need.
    """
    with contextlib.suppress(OSError):  # The lessons work without it.
        root = install()
        has_gpu = backend.requested() != "emulator" and backend.has_driver()
        folders = [layout.OWN_BIN] if has_gpu else [layout.CUDA_BIN, layout.OWN_BIN]
        os.environ["PATH"] = _put_first([root / folder for folder in folders], os.environ.get("PATH", os.defpath))


def _put_first(folders: list[Path], path: str) -> str:
    others = path.split(os.pathsep) if path else []
    return os.pathsep.join(dict.fromkeys([*map(str, folders), *others]))
