"""Turns the nvcc options of a `SourceModule` into clang's."""

import re
from collections.abc import Sequence
from pathlib import Path

from checker.emulator.compiler.clang import RELAXED_CONSTEXPR
from checker.errors import Unsupported

_WITH_VALUE = {"-D": "-D", "--define-macro": "-D", "-U": "-U", "--undefine-macro": "-U"}
_WITH_VALUE |= {"-I": "-I", "--include-path": "-I", "-std": "-std=", "--std": "-std="}
_IGNORED_WITH_VALUE = re.compile(
    r"--?(arch|gpu-architecture|code|gencode|maxrregcount|Xptxas|ptxas-options|Xcompiler|compiler-options|ccbin"
    r"|Xcudafe|diag-suppress|ftz|prec-div|prec-sqrt|fmad)"
)
_IGNORED = re.compile(
    r"--?(O\d|g|G|m64|lineinfo|generate-line-info|use_fast_math|restrict|expt-\S+|extended-lambda|Wno-\S+"
    r"|allow-unsupported-compiler|res-usage|resource-usage)"
)


def clang_flags(options: Sequence[str], include_dirs: Sequence[str]) -> list[str]:
    flags = [f"-I{Path(folder).resolve()}" for folder in include_dirs]
    remaining = iter(options)
    for option in remaining:
        if re.match(r"-[DUI].", option):
            name, value = option[:2], option[2:].removeprefix("=")
        else:
            name, _, value = option.partition("=")
        if name in _WITH_VALUE or _IGNORED_WITH_VALUE.fullmatch(name):
            value = value or next(remaining, "")
        if name in _WITH_VALUE:
            flag = _WITH_VALUE[name]
            flags.append(flag + (str(Path(value).resolve()) if flag == "-I" else value))
        elif name.lstrip("-") == "fmad":
            flags.append("-ffp-contract=" + ("on" if value == "true" else "off"))
        elif name.lstrip("-") == "expt-relaxed-constexpr":
            flags.append(RELAXED_CONSTEXPR)
        elif name in ("-w", "--disable-warnings"):
            flags.append("-w")
        elif not (_IGNORED.fullmatch(name) or _IGNORED_WITH_VALUE.fullmatch(name)):
            raise Unsupported(f"the compiler option `{option}`")
    return flags
