"""What a grader's worker may touch: the installed programs and packages to read, and one small folder to write."""

import contextlib
import json
import os
import shutil
import stat
import subprocess
import sys
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path

from checker.emulator import cache as compiled
from checker.errors import UsageError

SWITCH = "PITFALLS_CONFINE"
ADVICE = (
    'Grade in a container, by the recipe under "Confinement" in the instructor guide (docs/instructors.md), '
    f"or set {SWITCH}=0 to run students' code with your own rights."
)
MOST_BYTES = 256 << 20
LIMIT = f"the limit of {MOST_BYTES >> 20} MiB of files"
_PACKAGE = Path(__file__).parents[1]
_BLOCK_BYTES = 4096  # Even an empty file takes room.
_SYSTEM = (
    "/usr /lib /lib64 /bin /sbin /nix/store /etc/ld.so.cache /etc/alternatives /etc/localtime /etc/fonts "
    "/dev/urandom /dev/random /dev/zero /proc/self /proc/cpuinfo /proc/meminfo /proc/stat /sys/devices/system/cpu"
).split()
_IN_A_PREFIX = ("bin", "lib", "lib64", "include", "share", "pyvenv.cfg")
# The rest of the environment may hold the seed, or the instructor's passwords.
_KEPT_VARIABLES = ("PATH", "LANG", "LC_", "TZ", "PYTHON", "LD_LIBRARY_PATH")


@cache
def lack() -> str:
    """Why submissions cannot be confined here, or "" if they can. It is found out by trying."""
    if sys.platform != "linux":
        return "only Linux has the means"
    trial = Confinement.first_statement(
        json.dumps({"readable": ["/"], "unlisted": [], "writable": [], "most_bytes": MOST_BYTES})
    )
    command = [sys.executable, "-P", "-c", f"import sys; sys.path.append({str(_PACKAGE.parent)!r}); {trial}"]
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace")
    if not done.returncode:
        return ""
    cause = "".join(done.stderr.splitlines()[-1:])
    return f"it takes the `instructor` extra, libseccomp, and Linux 5.13 or later with Landlock ({cause})"


def is_off() -> bool:
    return os.environ.get(SWITCH) == "0"


def required() -> bool:
    """Whether to confine submissions. Where that cannot be done, and has not been turned off, grading stops here."""
    if is_off():
        return False
    if lack():
        raise UsageError(f"Nothing was graded, as submissions cannot be confined here: {lack()}. {ADVICE}")
    return True


def harmless(environment: Mapping[str, str]) -> dict[str, str]:
    return {name: value for name, value in environment.items() if name.startswith(_KEPT_VARIABLES)}


class Confinement:
    """`scratch` is the folder to write in, with the student's files already there. `private` may never be read.

    Without Landlock, root can name a `user` for the worker to become. Only files' modes then keep that user out, and
    it is for the caller to set them.
    """

    def __init__(self, scratch: Path, private: Sequence[Path], user: int | None = None) -> None:
        self._user = user
        self.scratch, self._private = scratch, [path.resolve() for path in (*private, compiled.folder())]
        self._given = {entry.path for entry in _entries(scratch)}
        self._allowance = MOST_BYTES + _size(scratch)

    def environment(self, inherited: Mapping[str, str]) -> dict[str, str]:
        """The worker compiles into a cache of its own, and only reads the one that others load."""
        caches = {"PITFALLS_CACHE": str(self.scratch / "cache"), compiled.SHARED: str(compiled.folder().resolve())}
        return harmless(inherited) | caches | {"HOME": str(self.scratch)}

    def restrictions(self) -> str:
        if self._user is not None:
            self.share()
            return json.dumps({"user": self._user, "most_bytes": MOST_BYTES})
        readable = [str(part) for path in _installed() for part in _without(path, self._private)]
        # An entry's name is a digest of its source, so whoever cannot list them finds only what they wrote themselves.
        places = {"readable": readable, "unlisted": [str(compiled.folder().resolve())]}
        return json.dumps({**places, "writable": [str(self.scratch), os.devnull], "most_bytes": MOST_BYTES})

    def share(self) -> None:
        """Lets the worker's user write to what the caller has put in the scratch folder."""
        if self._user is not None:
            _share(self.scratch, self._user)

    @staticmethod
    def first_statement(restrictions: str) -> str:
        """What confines a process that is spawned, for the start of its command line."""
        return f"from checker.worker import restricting; restricting.apply({restrictions!r}); "

    def is_overfull(self) -> bool:
        return _size(self.scratch) > self._allowance

    def clear(self) -> None:
        """Removes what workers have made, so that the next job has room."""
        for entry in [entry for entry in _entries(self.scratch) if entry.path not in self._given]:
            with contextlib.suppress(OSError):
                if not entry.is_dir():
                    os.unlink(entry.path)
        shutil.rmtree(self.scratch / "cache", ignore_errors=True)


def _share(path: Path, group: int) -> None:
    """The caller's files stay its own, in sticky folders, so the worker cannot swap one for a link to elsewhere."""
    if sys.platform != "linux":
        raise NotImplementedError
    try:
        found = path.lstat()
    except FileNotFoundError:
        return  # It was one of the worker's.
    is_folder, is_file = stat.S_ISDIR(found.st_mode), stat.S_ISREG(found.st_mode) and found.st_nlink == 1
    if found.st_uid != os.geteuid() or not (is_folder or is_file):
        return
    os.chown(path, -1, group)
    file_mode = 0o770 if found.st_mode & stat.S_IXUSR else 0o660
    path.chmod(stat.S_ISVTX | 0o770 if is_folder else file_mode)
    if is_folder:
        for entry in path.iterdir():
            _share(entry, group)


def _entries(folder: Path | str) -> Iterator[os.DirEntry[str]]:
    waiting = [os.fspath(folder)]
    while waiting:
        with contextlib.suppress(OSError), os.scandir(waiting.pop()) as entries:
            for entry in entries:
                if entry.is_dir(follow_symlinks=False):
                    waiting.append(entry.path)
                yield entry


def _size(folder: Path) -> int:
    total = 0
    for entry in _entries(folder):
        with contextlib.suppress(OSError):
            total += max(entry.stat(follow_symlinks=False).st_size, _BLOCK_BYTES)
    return total


@cache
def _installed() -> list[Path]:
    """Not all of `sys.path`, which may hold the current folder, or a clone with the course inside."""
    prefixes = [Path(prefix, name) for prefix in (sys.prefix, sys.base_prefix) for name in _IN_A_PREFIX]
    sites = [Path(entry) for entry in sys.path if entry and any(Path(entry).glob("*.dist-info"))]
    linked = [path for site in sites for path in site.iterdir() if path.is_symlink()]
    libraries = [
        Path(entry) for entry in os.environ.get("LD_LIBRARY_PATH", "").split(os.pathsep) if os.path.isabs(entry)
    ]
    ours = [_PACKAGE, _PACKAGE.parent / "notebooks" / "source", _PACKAGE.parent / "assets" / "recordings"]
    found = [*map(Path, _SYSTEM), *prefixes, *sites, *linked, *libraries, *ours]
    return list(
        dict.fromkeys(path if path.is_relative_to("/proc") else path.resolve() for path in found if path.exists())
    )


def _without(path: Path, private: Sequence[Path]) -> Iterator[Path]:
    """Landlock can only allow, so a folder with something private inside is allowed piece by piece."""
    if path in private:
        return
    if not any(secret.is_relative_to(path) for secret in private):
        yield path
        return
    for part in path.iterdir():
        if not part.is_symlink():
            yield from _without(part, private)
