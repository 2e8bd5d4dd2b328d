"""An assignment's files, and who may have each: students, the build, one case's program, or only the grader."""

import fnmatch
import hashlib
import os
import posixpath
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from checker.classroom.assignments import manifest
from checker.classroom.assignments.manifest import Case, Manifest
from checker.classroom.assignments.toml_tables import Table, did_you_mean
from checker.classroom.submission import archives
from checker.emulator.cuda_c import objects
from checker.errors import UsageError

SOLUTION = "solution"
CHECK_PAGE = "pitfalls-check.html"
_MOST_BYTES = 512 << 20
_KEPT_DOTFILES = (".gitkeep", ".gitignore", ".gitattributes", ".clang-format")
# These may have been built from the solution, and would pass for up to date.
_PRODUCTS = (".o", ".obj", ".a", ".lib", ".so", ".dll", ".dylib", ".exe", ".ptx", ".cubin", ".fatbin", ".pyc")
# Students may hand these in, but a solution needs none.
DOCUMENTS = (".pdf", ".md", ".txt", ".doc", ".docx", ".png", ".jpg")


class File(NamedTuple):
    content: bytes
    is_executable: bool = False

    @classmethod
    def read(cls, path: Path) -> "File":
        return cls(path.read_bytes(), bool(path.stat().st_mode & 0o100))

    def write(self, path: Path) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(self.content)
        path.chmod(0o755 if self.is_executable else 0o644)

    @property
    def digest(self) -> str:
        """The same after git or an editor has changed the line ends."""
        return hashlib.sha256(self.content.replace(b"\r\n", b"\n")).hexdigest()[:12]


Tree = dict[str, File]  # by relative path, with forward slashes


@dataclass(frozen=True)
class Folder:
    manifest: Manifest
    files: Tree  # all but the manifest, the solution and what a build or a run has left
    solution: Tree  # by the names in `submit`

    @property
    def skeleton(self) -> Tree:
        return self._some(self.manifest.submit)

    def is_skeleton(self, files: Tree) -> bool:
        """Whatever its spaces and line ends. Documents do not count."""
        code = (name for name in files if not name.lower().endswith(DOCUMENTS) or name in self.solution)
        return all(files[name].content.split() == self.files.get(name, File(b"")).content.split() for name in code)

    @cached_property
    def released(self) -> Tree:
        visible = {name for case in self.manifest.visible_cases for name in self.named_by(case)}
        hidden = {name for case in self.manifest.cases if case.is_hidden for name in self.named_by(case)}
        withheld = (hidden - visible - set(self.manifest.submit)) | self.matching(self.manifest.private)
        return self._some(self.files.keys() - withheld)

    @cached_property
    def _released_without_keys(self) -> Tree:
        return self._some(self.released.keys() - {name for case in self.manifest.cases for name in self.keys(case)})

    def for_build(self, case: Case) -> Tree:
        """A case with a build of its own may compile its own `files`, such as a hidden test program."""
        own = self.matching(case.files) if "build" in case.table.values else set()
        return self._released_without_keys | self._some((own | self._named_in(case.build)) - self.keys(case))

    def has_public_build(self, case: Case) -> bool:
        return self.for_build(case).keys() <= self.released.keys()

    def may_show_build(self, case: Case) -> bool:
        """Not if it has a hidden file, or a hidden value as in `make N=4097`. A compiler's message can quote both."""
        known = {self.manifest.table.text("build"), *(one.build for one in self.manifest.visible_cases)}
        return self.has_public_build(case) and (case.build in known or "=" not in case.build)

    def for_run(self, case: Case) -> Tree:
        return self.for_build(case) | self._some(self.inputs(case))

    def for_judge(self, case: Case) -> Tree:
        return self.for_run(case) | self._some(self.keys(case))

    def named_by(self, case: Case) -> set[str]:
        return self.inputs(case) | self.keys(case) | self._named_in(case.build)

    def inputs(self, case: Case) -> set[str]:
        """A folder or a wildcard does not reach a key, nor a file that a hidden case names."""
        return self._named_inputs(case) | (self.matching([*argument_paths(case), *case.files]) - self._reserved)

    def keys(self, case: Case) -> set[str]:
        """The expected output, and the course's script with whatever else it is given."""
        folders = self.matching(map(posixpath.normpath, words_in(case.judge))) - self._reserved
        return (self._named_keys(case) | folders) - self.inputs(case) - set(self.manifest.submit)

    @cached_property
    def _reserved(self) -> set[str]:
        hidden = (self._named_inputs(case) for case in self.manifest.cases if case.is_hidden)
        return set().union(*hidden, *map(self._named_keys, self.manifest.cases))

    def _named_inputs(self, case: Case) -> set[str]:
        return {case.stdin, *case.files, *argument_paths(case)} & self.files.keys()

    def _named_keys(self, case: Case) -> set[str]:
        return ({case.expect} & self.files.keys()) | self._named_in(case.judge)

    def matching(self, patterns: Iterable[str]) -> set[str]:
        """Each pattern is a file, a folder, or has wildcards."""
        forms = [form for pattern in patterns for form in (pattern, f"{pattern.rstrip('/')}/*")]
        return {name for name in self.files if any(name == form or fnmatch.fnmatchcase(name, form) for form in forms)}

    def _named_in(self, command: str) -> set[str]:
        return set(map(posixpath.normpath, words_in(command))) & self.files.keys()

    def _some(self, names: Iterable[str]) -> Tree:
        return {name: self.files[name] for name in sorted(names) if name in self.files}


def words_in(command: str) -> list[str]:
    """Whatever in a command may be a path, as in `-i a.raw,b.raw` and `--in=a.raw`."""
    return re.findall(r"""[^\s,=<>|&;"']+""", command)


def argument_paths(case: Case) -> list[str]:
    """What each argument, and each part of one, would name as a path."""
    words = (*words_in(" ".join(case.arguments)), *case.arguments)
    return [posixpath.normpath(posixpath.join(case.directory, word)) for word in words]


def _parents(name: str) -> list[str]:
    return [str(parent) for parent in PurePosixPath(name).parents[:-1]]


def read(root: Path) -> Folder:
    """A released folder has no solution, and only the files that were handed out, or are to be handed in, count."""
    stated = manifest.read(root)
    if stated.release:
        names = [name for name in (*stated.release.files, *stated.submit) if (root / name).is_file()]
        return Folder(stated, {name: File.read(root / name) for name in names}, {})
    made = {name for case in stated.cases for name in (case.program, case.output, case.stdout)}
    files, solution, size, listing = Tree(), Tree(), 0, list(_listing(root))
    for name in listing:
        path = root / name
        if name in (*made, manifest.FILE, CHECK_PAGE) or path.suffix.lower() in _PRODUCTS or objects.is_ours(path):
            continue
        if (size := size + (path.stat().st_size if path.exists() else 0)) > _MOST_BYTES:
            raise UsageError(f"{root} holds more than {_MOST_BYTES >> 20} MiB. Move out what no case needs.")
        first, _, rest = name.partition("/")
        file = File.read(path) if path.exists() else File(b"")
        if first.casefold() == SOLUTION and rest:
            solution[rest] = file
        else:
            files[name] = file
    # A folder that held only what we left out, such as `obj`, may still be needed.
    for folder in {parent for name in listing for parent in _parents(name)}:
        if folder.partition("/")[0].casefold() != SOLUTION and not any(name.startswith(f"{folder}/") for name in files):
            files[f"{folder}/.gitkeep"] = File(b"")
    found = Folder(stated, dict(sorted(files.items())), _solution(stated, solution))
    _require_named_files(found)
    return found


def write_tree(files: Tree, root: Path) -> None:
    for name, file in files.items():
        file.write(root / name)


def _listing(root: Path) -> Iterator[str]:
    """With a `.gitkeep` in each empty folder. A link is followed, since the release cannot hold one."""
    for folder, subfolders, names in os.walk(root, followlinks=True):
        place = Path(folder).relative_to(root)
        is_loop = any(os.path.samefile(folder, root / parent) for parent in place.parents)
        if is_loop or (place.parts and "CMakeCache.txt" in names):
            subfolders.clear()
            continue
        subfolders[:] = sorted(name for name in subfolders if not archives.is_clutter(PurePosixPath(name)))
        kept = [name for name in names if name in _KEPT_DOTFILES or not archives.is_clutter(PurePosixPath(name))]
        kept = [name for name in kept if Path(folder, name).is_file()]
        yield from ((place / name).as_posix() for name in (sorted(kept) if kept or subfolders else [".gitkeep"]))


def _solution(stated: Manifest, found: Tree) -> Tree:
    solution = {}
    for name in stated.submit:
        if file := found.get(name) or found.get(posixpath.basename(name)):
            solution[name] = file
        elif not name.lower().endswith(DOCUMENTS):
            advice = did_you_mean(name, found) or " Put the right version of each file that students hand in there."
            stated.table.refuse("submit", f"there is no {SOLUTION}/{name}.{advice}")
    return solution


def _require_named_files(found: Folder) -> None:
    def require(table: Table, key: str, pattern: str, is_one_file: bool = False) -> None:
        if pattern and not (pattern in found.files if is_one_file else found.matching([pattern])):
            advice = did_you_mean(pattern, found.files)
            if not advice and key == "expect":
                advice = " It names a file. To look for a text in the output, use contains."
            table.refuse(key, f"there is no file {pattern}.{advice}")

    for pattern in found.manifest.private:
        require(found.manifest.table, "private", pattern)
    private = found.matching(found.manifest.private)
    for case in found.manifest.cases:
        require(case.table, "expect", case.expect, is_one_file=True)
        require(case.table, "stdin" if case.table.get("stdin") else "run", case.stdin, is_one_file=True)
        for pattern in case.files:
            require(case.table, "files", pattern)
        if not case.is_hidden and (secret := private & found.named_by(case)):
            case.table.refuse("", f"students cannot run this case, as {min(secret)} is private. Add hidden = true.")
