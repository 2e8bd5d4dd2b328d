"""Splits a command line that was written for nvcc or GCC into its options, each by its short name."""

import re
import shlex
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Literal

from checker.errors import Unsupported, UsageError

Driver = Literal["nvcc", "gcc"]


def _table(text: str) -> dict[str, tuple[str, bool]]:
    """Each spelling's short name, and whether it takes a value, from words such as `I|include-path=`."""
    table: dict[str, tuple[str, bool]] = {}
    for word in text.split():
        names = word.removesuffix("=").split("|")
        table |= dict.fromkeys(names, (f"-{names[0]}", word.endswith("=")))
    return table


# These say what to build and where to put it.
ACTIONS = {
    "nvcc": _table(
        "o|output-file= odir|output-directory= x= c|compile dc|device-c dw|device-w dlink|device-link link lib shared "
        "run run-args= l|library= L|library-path= Xlinker|linker-options= E|preprocess ptx cubin fatbin "
        "M|generate-dependencies MM|generate-nonsystem-dependencies MD|generate-dependencies-with-compile "
        "MMD|generate-nonsystem-dependencies-with-compile MF|dependency-output= MT|dependency-target-name= "
        "MP|generate-dependency-targets v|verbose dryrun V|version h|help"
    ),
    "gcc": _table(
        "o|output= x= c|compile shared|dynamiclib l= L= Xlinker= E|preprocess S M MM MD MMD MF= MT= MQ= MP "
        "v|verbose V|version h|help dumpversion dumpmachine"
    ),
}
_COMMON = "D|define-macro= U|undefine-macro= I|include-path= isystem|system-include= include|pre-include= std="
_OTHERS = {
    "nvcc": _table(
        # These change what the source means.
        f"{_COMMON} w|disable-warnings fmad= expt-relaxed-constexpr default-stream= Xcompiler|compiler-options= "
        "optf|options-file= ftemplate-depth= "
        # The rest only tune the code, or the compiler's own work and messages.
        "O|optimize= Ofc|Ofast-compile= dopt= dlto|dlink-time-opt lto gen-opt-lto g|debug G|device-debug pg|profile "
        "lineinfo|generate-line-info opt-info|optimization-info= m|machine= m64 arch|gpu-architecture= code|gpu-code= "
        "gencode|generate-code= rdc|relocatable-device-code= maxrregcount= use_fast_math ftz= prec-div= prec-sqrt= "
        "extra-device-vectorization restrict extended-lambda expt-extended-lambda ccbin|compiler-bindir= "
        "allow-unsupported-compiler arbin|archiver-binary= cudart= cudadevrt= Xptxas|ptxas-options= Xcudafe= "
        "Xnvlink|nvlink-options= Xarchive|archive-options= Xfatbin|fatbin-options= t|threads= split-compile= "
        "split-compile-extended= keep keep-dir= save-temps objtemp|objdir-as-tempdir keep-device-functions "
        "src-in-ptx|source-in-ptx res-usage|resource-usage ewp|extensible-whole-program no-compress compress-mode= "
        "Werror= diag-error= diag-suppress= diag-warn= err-no|display-error-number no-err-no|no-display-error-number "
        "brief-diag|brief-diagnostics= ftemplate-backtrace-limit= jtd|jump-table-density= frandom-seed= jobserver "
        "nodlink|no-device-link static-global-template-stub= device-entity-has-hidden-visibility= use-local-env "
        "target-dir|target-directory= "
        "device-stack-protector= forward-unknown-to-host-compiler forward-unknown-to-host-linker forward-unknown-opts"
    ),
    "gcc": _table(f"{_COMMON} iquote= w param= isysroot= arch= install_name= compatibility_version= current_version="),
}
# nvcc takes several values for these, with commas between them.
_LISTS = {"-D", "-U", "-I", "-isystem", "-include", "-l", "-L", "-Xcompiler", "-Xlinker", "-optf", "-run-args"}
_JOINED = r"(?s)-(isystem|iquote|M[FTQ]|[DUIlLOotx])(.+)"
_MACRO = r"[A-Za-z_]\w*(=.*)?"
# These two stay text, as most runs have no option to match.
GCC_SEMANTIC = (
    r"-f((un)?signed-char|(no-)?common|wrapv|template-depth=\d+|constexpr-depth=\d+|no-rtti|gnu89-inline|openmp)"
)
_GCC_TUNING = (
    r"-(O\w*|g[\w-]*|p|pg|s|pipe|pthread|rdynamic|(no-)?pie|static(-[\w+]+)?|pedantic(-errors)?|W(?![lp],).*"
    r"|m(64|arch=.*|tune=.*|cpu=.*|cmodel=.*|fpmath=.*|macosx-version-min=.*"
    r"|(no-)?(sse|ssse|avx|fma|bmi|popcnt|f16c|mmx)[\w.]*)"
    r"|f(no-)?(pic|PIC|pie|PIE|openmp(-simd)?|fast-math|math-errno|unsafe-math-optimizations|finite-math-only|lto.*"
    r"|fat-lto-objects|strict-aliasing|omit-frame-pointer|unroll-(all-)?loops|inline.*|tree-.*|stack-.*|visibility.*"
    r"|(function|data)-sections|diagnostics-.*|color-diagnostics|message-length=.*|max-errors=.*|sanitize.*|plt|rtti"
    r"|exceptions|permissive|builtin.*|fp-contract=.*|cf-protection.*|(asynchronous-)?unwind-tables|opt-info.*"
    r"|use-ld=.*|(file|debug)-prefix-map=.*|ident|semantic-interposition|threadsafe-statics|trapping-math))"
)


def take(word: str, remaining: Iterator[str]) -> list[str]:
    """One of nvcc's options, with its value if that is the next word. Raises `Unsupported` for any other."""
    _, takes_value = (ACTIONS["nvcc"] | _OTHERS["nvcc"]).get(word.lstrip("-"), ("", False))
    words = [word, next(remaining, "")] if takes_value else [word]
    _option(word, iter(words[1:]), "nvcc")
    return words


def named(words: Sequence[str], driver: Driver, files: tuple[Path, ...] = ()) -> Iterator[tuple[str, str]]:
    """Each option by its short name, with its value. `files` are the files of options that led here."""
    remaining = iter(words)
    for word in remaining:
        for name, value in _option(word, remaining, driver):
            if name != "-optf":
                yield name, value
            elif (file := Path(value).resolve()) in files or not file.is_file():
                raise UsageError(f"The file of options {value} does not exist, or names itself.")
            else:
                yield from named(split(file.read_text("utf-8-sig", "replace")), driver, (*files, file))


def _option(word: str, remaining: Iterator[str], driver: Driver) -> list[tuple[str, str]]:
    if not word.startswith("-") or word == "-":
        return [("-optf", word[1:]) if word.startswith("@") else ("", word)]
    if word.startswith(("-Wl,", "-Wp,")):
        parts = word.split(",")[1:]
        return [("-Xlinker", part) for part in parts] if word[2] == "l" else list(named(parts, "gcc"))
    table = ACTIONS[driver] | _OTHERS[driver]
    typed, equals, value = word.lstrip("-").partition("=")
    if typed in table:
        name, takes_value = table[typed]
        if takes_value and not equals and not (value := next(remaining, "")):
            raise UsageError(f"The compiler option {word} needs a value.")
    elif re.fullmatch(GCC_SEMANTIC, word):
        return [(word, "")]
    elif re.fullmatch(_GCC_TUNING, word):  # CMake has nvcc pass on to GCC what it does not know.
        return []
    elif (joined := re.fullmatch(_JOINED, word)) and joined[1] in table and (joined[1] != "t" or joined[2].isdigit()):
        name, value = f"-{joined[1]}", joined[2]
    else:
        raise Unsupported(f"the compiler option `{word}`")
    if driver == "nvcc" and name in _LISTS:
        # A comma that is escaped or between quotes belongs to its value.
        parts = re.findall(r'(?:"[^"]*"|\\,|[^,])+', value)
        if name != "-D" or all(re.fullmatch(_MACRO, part) for part in parts):
            return [(name, part.replace("\\,", ",")) for part in parts]
    return [(name, value)]


def split(text: str) -> list[str]:
    try:
        return shlex.split(text)
    except ValueError:
        raise UsageError(f"A quote is not closed in the compiler options `{text.strip()}`.") from None
