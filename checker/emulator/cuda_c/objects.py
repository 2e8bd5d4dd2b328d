"""What compiling and linking produce, and its form on disk. All of it is plain data."""

import hashlib
import pickle
import sys
import zlib
from pathlib import Path
from typing import NamedTuple

from checker.emulator import cache
from checker.emulator.compiler.command_line import Language
from checker.emulator.compiler.dependencies import Dependencies
from checker.emulator.compiler.program import DeviceCode, Diagnostic, Program
from checker.emulator.cuda_c.host.sites import Entry, Site
from checker.errors import UsageError
from checker.frozen import frozen

LIBRARY_SUFFIX = {"win32": ".dll", "darwin": ".dylib"}.get(sys.platform, ".so")
# No source holds a null, so none is mistaken for one of these files.
_MAGIC = b"\0cuda-pitfalls\0"
_LONGEST_PREFIX = 256 << 10
_SOURCE_SUFFIXES = (".cu", ".c", ".cpp", ".cc", ".cxx")
_DIGEST_BYTES = hashlib.sha256().digest_size


class Origin(NamedTuple):
    """How an object was compiled."""

    source: Path | str  # a file, or the text of one
    flags: tuple[str, ...]
    language: Language
    dependencies: Dependencies | None = None


@frozen
class Object:
    """One compiled source. Its host code is checked machine code; its device code is instrumented once it is linked."""

    origin: Origin
    diagnostics: tuple[Diagnostic, ...]
    files: tuple[str, ...] = ()  # the source and the student's own headers
    name: str = ""  # a digest of all that it was made from, which its table's symbol ends with
    host_code: bytes = b""
    sites: tuple[Site, ...] = ()  # numbered from 0, as its code numbers them
    entries: tuple[Entry, ...] = ()
    defined: frozenset[str] = frozenset()  # the host's symbols
    undefined: frozenset[str] = frozenset()
    device: DeviceCode = DeviceCode()

    @property
    def has_errors(self) -> bool:
        return not self.host_code


@frozen
class Archive:
    """A library. A member is linked if it defines a name that is still needed, or always if the archive `is_whole`."""

    members: tuple[tuple[str, Object], ...]  # each with its file's name
    is_whole: bool = False


# What `nvcc -dlink` leaves in its output. Device code is linked with the rest, so this only shows that it ran.
DEVICE_LINK = "dlink.o", Object(Origin("", (), "cuda"), ())


class Table(NamedTuple):
    """Describes one object's table of addresses in the linked library."""

    symbol: str
    entries: tuple[Entry, ...]  # with the executable's site numbers and device symbols
    program: int | None  # which one holds its device code


@frozen
class Executable:
    programs: tuple[Program, ...]  # the device's modules. The first also holds all that the compiler and linker said
    tables: tuple[Table, ...] = ()
    sites: tuple[Site, ...] = ()
    library: bytes = b""  # the host's code, as a shared library; none if the build failed
    has_threads: bool = False  # or anything else that outlasts `main`
    origins: tuple[Origin, ...] = ()

    @property
    def diagnostics(self) -> list[Diagnostic]:
        return self.programs[0].diagnostics

    @property
    def has_errors(self) -> bool:
        return not self.library


Built = Object | Archive | Executable


def _version() -> bytes:
    return hashlib.sha256(cache.emulator_version().encode()).digest()


def to_bytes(built: Built) -> bytes:
    """A file may hold up to 256 KiB before these, such as a `#!` line or a launcher."""
    return _MAGIC + _version() + zlib.compress(pickle.dumps(built), level=1)


def is_ours(path: Path) -> bool:
    """A file that is named as a source is compiled as one, whatever it holds."""
    if path.suffix.lower() in _SOURCE_SUFFIXES:
        return False
    try:
        with path.open("rb") as file:
            return _MAGIC in file.read(_LONGEST_PREFIX + len(_MAGIC))
    except OSError:
        return False


def read(path: Path) -> Built:
    """Such a file is code: whoever reads it must be ready to run it."""
    if not is_ours(path):
        raise UsageError(f"{path} was not built by pitfalls, so its code cannot be checked. Build it from its source.")
    content = path.read_bytes().partition(_MAGIC)[2]
    if content[:_DIGEST_BYTES] != _version():
        raise UsageError(f"{path} was built by another version of pitfalls, or on another processor. Build it again.")
    try:
        built: Built = pickle.loads(zlib.decompress(content[_DIGEST_BYTES:]))
    except zlib.error:
        raise UsageError(f"{path} is damaged. Build it again.") from None
    return built
