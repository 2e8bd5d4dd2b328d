"""The stand-ins for nvcc and GCC: what they say of themselves. `building` does their work."""

import sys
from collections.abc import Sequence
from pathlib import Path

from checker.errors import UsageError
from checker.toolchain import invocation, launchers, layout

# CMake and courses' scripts look for these words and numbers.
_NVCC_VERSION = """\
cuda-pitfalls, standing in for nvcc: NVIDIA (R) Cuda compiler driver
Cuda compilation tools, release 13.0, V13.0.88"""
_GCC_RELEASE = "13.0.0"
_HELP = """\
This {tool} is a stand-in from cuda-pitfalls. What it builds runs on an emulator, which explains its mistakes.
It takes the usual options for compiling and linking, ignores those that only tune, and refuses any other by name."""


def run(tool: str, root: Path, words: Sequence[str]) -> int:
    asked = invocation.read(tool, words)
    answers = {
        "-h": _HELP.format(tool=tool),
        "-V": _NVCC_VERSION if asked.is_nvcc else f"{tool} (cuda-pitfalls, a stand-in built on clang) {_GCC_RELEASE}",
        "-dumpversion": _GCC_RELEASE,
    }
    if answer := next((text for name, text in answers.items() if asked.has(name)), None):
        print(answer)
        return 0
    if asked.has("-dumpmachine"):
        from checker.emulator.compiler import command_line

        print(command_line.target().triple)
        return 0
    if asked.has("-v", "-dryrun"):
        print(_settings(root) if asked.is_nvcc else answers["-V"], file=sys.stderr)
    if asked.has("-dryrun") or (asked.has("-v") and not asked.inputs):
        return 0
    if not asked.inputs:
        raise UsageError("No input files.")
    for name in (one.name for one in asked.inputs if not one.name.startswith("-")):
        if not Path(name).is_file():
            raise UsageError(f"There is no file {name}.")
    from checker.toolchain import building

    return building.run(asked)


def _settings(root: Path) -> str:
    """What CMake reads from `nvcc -v`: the toolkit's folders, the default GPU, and the command that links."""
    top = root.as_posix()
    libraries = f'"-L{top}/{layout.LIB}"'
    # By its whole path, since CMake would cut PATH at a drive's colon.
    linker = launchers.program_name(root / layout.HOST_BIN / "g++").as_posix()
    lines = [
        f"TOP={top}",
        f"NVVMIR_LIBRARY_DIR={top}/{layout.LIBDEVICE}",
        f"PATH={top}/{layout.HOST_BIN}",
        f'INCLUDES="-I{top}/{layout.INCLUDE}"',
        f"LIBRARIES={libraries}",
        "emulator -arch compute_90",
        f'"{linker}" {libraries} -lcudadevrt -lcudart_static',
    ]
    return "\n".join(f"#$ {line}" for line in lines)
