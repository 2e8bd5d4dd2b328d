"""Builds a Gradescope autograder. The zip carries this package, so it needs no copy of it from anywhere else."""

import importlib.metadata
import io
import re
import zipfile
from collections.abc import Iterable, Iterator
from pathlib import Path

from checker.classroom.submission.archives import files_in
from checker.course import catalogue, recordings

_PACKAGE = Path(__file__).parents[2]
# The autograder draws nothing, but an answer that imports matplotlib must score as it does anywhere else.
_NEEDED = "cloudpickle filelock ipython llvmlite matplotlib numpy platformdirs psutil ziglang".split()
_FOR_CONFINEMENT = ("landlock", "pyseccomp")

_SETUP = """\
#!/usr/bin/env bash
set -euo pipefail
here="${AUTOGRADER_ROOT:-/autograder}/source"
umask 022

# Without Landlock, answers run as another user, who cannot use a Python in root's home folder. That one is copied.
usable_python() {
    python3 - "$here/python" <<'END'
import os, pathlib, shutil, sys
if sys.version_info < (3, 11):
    sys.exit(1)
prefix, copy = pathlib.Path(sys.base_prefix).resolve(), pathlib.Path(sys.argv[1])
if os.geteuid() or all(folder.stat().st_mode & 1 for folder in (prefix, *prefix.parents)):
    print(sys.executable)
else:
    unneeded = shutil.ignore_patterns("site-packages", "test", "config-*", "*.opt-?.pyc")
    for part in ("bin", "lib"):
        shutil.copytree(prefix / part, copy / part, ignore=unneeded, ignore_dangling_symlinks=True, dirs_exist_ok=True)
    print(copy / "bin" / f"python3.{sys.version_info.minor}")
END
}

if ! { python="$(usable_python)" && "$python" -m venv "$here/venv"; }; then
    # Ubuntu 22.04's Python is too old, and Gradescope's harness needs it as it is, so uv fetches another.
    python3 -m pip --version || { apt-get update && apt-get install -y python3-pip; }
    python3 -m pip install --target "$here/uv" uv
    export UV_PYTHON_INSTALL_DIR="$here/python"
    "$here/uv/bin/uv" venv --clear --seed --python '>=3.11,<3.14' "$here/venv"
fi
"$here/venv/bin/python" -m pip install --no-cache-dir -r "$here/requirements.txt"

# An assignment's own build may need these.
if [ -d "$here/private/assignment" ]; then
    for tool in make $(grep -ow -m1 cmake "$here/private/assignment/assignment.toml" || true); do
        command -v "$tool" || { apt-get update && apt-get install -y "$tool"; }
    done
fi

# Fills the compiler's cache, and stops the build unless the solutions earn full marks.
bash "$here/run_autograder" --self-test
"""

_RUN = """\
#!/usr/bin/env bash
set -euo pipefail
root="${AUTOGRADER_ROOT:-/autograder}"

# These fit Gradescope's smallest container: 768 MB and half a CPU.
export PITFALLS_HOST_MB=400 PITFALLS_DEVICE_MB=256 PITFALLS_CHECK_SECONDS=20 PITFALLS_COMPILE_SECONDS=40
export PITFALLS_CACHE="$root/source/cache" OPENBLAS_NUM_THREADS=1
if [ -d "$root/source/private/lessons" ]; then export PITFALLS_LESSONS="$root/source/private/lessons"; fi
cd "$root/source"
exec venv/bin/python -m checker.classroom.autograder "$root" "$@"
"""


def _requirements() -> str:
    declared = importlib.metadata.requires("cuda-pitfalls") or []
    named = {re.split(r"[^\w-]", line)[0]: line for line in declared}
    core = [line for name, line in named.items() if name in _NEEDED and "extra ==" not in line]
    confining = [line.partition(";")[0] for name, line in named.items() if name in _FOR_CONFINEMENT]
    return "".join(f"{line}\n" for line in (*core, *confining))


def _under(place: str, folder: Path, chosen: Iterable[Path]) -> Iterator[tuple[str, Path]]:
    return ((f"{place}/{file.relative_to(folder).as_posix()}", file) for file in chosen)


def _declarations(lessons: Path) -> list[Path]:
    return [file for file in files_in(lessons / "source") if file.suffix != ".md"]


def _contents(source: Path, handouts: Path | None, folder: Path | None) -> Iterator[tuple[str, Path]]:
    data = (_PACKAGE / "notebooks", _PACKAGE / "recordings")  # where a wheel has them
    code = (file for file in files_in(_PACKAGE) if not any(map(file.is_relative_to, data)))
    yield from _under("checker", _PACKAGE, code)
    yield from _under("checker/recordings", recordings.FOLDER, files_in(recordings.FOLDER))
    # An instructor's lesson may extend any of ours, and may use whatever lies beside its declarations.
    yield from _under("checker/notebooks", catalogue.BUILT_IN, _declarations(catalogue.BUILT_IN))
    yield f"private/lesson/{source.name}", source
    if folder:
        yield from _under("private/assignment", folder, (file for file in sorted(folder.rglob("*")) if file.is_file()))
        return
    lesson = catalogue.find_lesson(source.stem)
    yield from _under("private/lessons", lesson.folder, [lesson.instructor_notebook, *_declarations(lesson.folder)])
    if handouts:
        yield from _under("private/lesson", handouts, (file for file in files_in(handouts) if file.suffix != ".ipynb"))


def is_autograder(file: Path) -> bool:
    if not zipfile.is_zipfile(file):
        return False
    with zipfile.ZipFile(file) as archive:
        return "run_autograder" in archive.namelist()


def build(source: Path, seed: str, handouts: Path | None = None, folder: Path | None = None) -> bytes:
    """`source` is the instructor's notebook, and `handouts` the folder of files that go with it.

    An assignment that is handed in as source files has its own `folder`.
    """
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        for name, script in (("setup.sh", _SETUP), ("run_autograder", _RUN)):
            entry = zipfile.ZipInfo(name)
            entry.create_system, entry.external_attr = 3, 0o100755 << 16  # executable on Unix, wherever it is built
            archive.writestr(entry, script)
        archive.writestr("requirements.txt", _requirements())
        archive.writestr("private/seed.txt", seed)
        for name, file in _contents(source, handouts, folder):
            archive.write(file, name)
    return buffer.getvalue()
