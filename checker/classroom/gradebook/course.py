"""An nbgrader course on disk, found through nbgrader's own configuration."""

import logging
import os
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Any

import nbgrader.api
from jupyter_core.paths import jupyter_config_path
from nbgrader.api import Gradebook, InvalidEntry
from nbgrader.coursedir import CourseDirectory
from nbgrader.dbutil import ALEMBIC_DIR
from sqlalchemy.engine import make_url
from sqlalchemy.exc import DatabaseError
from traitlets.config import Config
from traitlets.config.loader import PyFileConfigLoader

from checker.classroom import files, runners
from checker.classroom.submission import archives, prompts
from checker.classroom.submission.assignment import Assignment
from checker.classroom.submission.runner import Runner
from checker.course.catalogue import METADATA_KEY, names_lesson
from checker.errors import UsageError

CONFIG_FILE = "nbgrader_config.py"
SEED_FILE = "seed.txt"
_PROBE_SIZE = 1 << 18  # more than a change to the gradebook needs


def _schema_version() -> str | None:
    from alembic.script import ScriptDirectory  # Only a new gradebook needs it.

    return ScriptDirectory(ALEMBIC_DIR).get_current_head()


# nbgrader would ask the `alembic` command. That may not be on the PATH, and on Windows cannot read a non-ASCII path.
nbgrader.api.get_alembic_version = _schema_version


class Busy(UsageError):
    """Another command is at work on the lesson."""


def read_seed(root: Path) -> str:
    file = root / SEED_FILE
    if file.is_file() and (seed := file.read_text(encoding="utf-8-sig").strip()):
        return seed
    if outer := enclosing_course(root):
        raise UsageError(f"{root} is only a folder in the course {outer}. Run this there, or name it with --course.")
    raise UsageError(f"{root} is not a course: it has no {SEED_FILE}. Make one with `pitfalls course DIR`.")


def is_course(folder: Path) -> bool:
    return os.path.isfile(folder / SEED_FILE) and os.path.isfile(folder / CONFIG_FILE)


def enclosing_course(folder: Path) -> Path | None:
    return next(filter(is_course, folder.resolve().parents), None)


def _load_config(root: Path) -> Config:
    """As nbgrader does, it lays the course's file over those in Jupyter's folders, so both find one gradebook."""
    shared = [Path(folder) for folder in reversed(jupyter_config_path()) if os.path.isfile(Path(folder, CONFIG_FILE))]
    config = Config()
    for folder in (*shared, root):
        try:
            config.merge(PyFileConfigLoader(CONFIG_FILE, str(folder)).load_config())
        except Exception as error:
            raise UsageError(f"{folder / CONFIG_FILE} cannot be loaded: {error!r}") from None
    return config


class Course:
    def __init__(self, root: Path) -> None:
        self.root = root.resolve()
        self.seed = read_seed(self.root)
        self.config = _load_config(self.root)
        self.config.CourseDirectory.root = str(self.root)
        self.log = logging.getLogger(__name__)
        self.log.addHandler(logging.NullHandler())
        self.directory = CourseDirectory(config=self.config, log=self.log)
        url = make_url(self.directory.db_url)
        self._gradebook_file = Path(url.database) if url.get_backend_name() == "sqlite" and url.database else None
        self._require_whole_gradebook()

    def folder(self, step: str, lesson: str, student: str = ".") -> Path:
        """`step` is source, release, submitted, autograded or feedback."""
        return Path(self.directory.format_path(getattr(self.directory, f"{step}_directory"), student, lesson))

    def notebook(self, step: str, lesson: str, student: str = ".") -> Path:
        return self.folder(step, lesson, student) / f"{lesson}.ipynb"

    def assignment_folder(self, name: str) -> Path:
        """The course's copy of one that is handed in as source files. nbgrader would release what is in `source`."""
        return self.root / "assignments" / name

    def feedback_page(self, lesson: str, student: str) -> Path:
        return self.folder("feedback", lesson, student) / f"{lesson}.html"

    def results(self, lesson: str) -> Path:
        return self.root / "results" / lesson

    def record(self, lesson: str, student: str) -> Path:
        return self.results(lesson) / "students" / f"{student}.json"

    def replaced(self, lesson: str, student: str) -> Path:
        """Holds the student's earlier work, in folders numbered from 1."""
        return self.results(lesson) / "replaced" / student

    def lessons(self) -> list[str]:
        folders = self.root.glob(self.folder("source", "*").relative_to(self.root).as_posix())
        sources = (self.notebook("source", folder.name) for folder in folders)
        # The course may hold assignments that are none of ours.
        ours = f'"{METADATA_KEY}":'.encode()
        return sorted(file.stem for file in sources if file.is_file() and ours in file.read_bytes())

    def source_assignments(self) -> list[str]:
        """Those of `lessons` that are handed in as source files."""
        return [name for name in self.lessons() if b'"role": "file"' in self.notebook("source", name).read_bytes()]

    def assignment(self, name: str) -> Assignment:
        """By the lesson's full name or its number."""
        fitting = [lesson for lesson in self.lessons() if names_lesson(name, lesson)]
        if not fitting:
            raise UsageError(f"{self.root} has no lesson {name!r}. It has: {', '.join(self.lessons()) or 'none'}.")
        if len(fitting) > 1 and name not in fitting:
            raise UsageError(f"{name!r} could be {' or '.join(fitting)}. Give the full name.")
        return Assignment.load(self.notebook("source", name if name in fitting else fitting[0]))

    def runner(self, assignment: Assignment) -> Runner:
        name = assignment.name
        return runners.of(assignment, self.notebook("source", name), self.assignment_folder(name), self.seed)

    def prompts(self, assignment: Assignment) -> dict[str, prompts.Prompt]:
        return prompts.read(assignment, self.notebook("release", assignment.name))

    def submitters(self, lesson: str) -> list[str]:
        return [owner for owner in self.folder_owners() if archives.files_in(self.folder("submitted", lesson, owner))]

    def folder_owners(self) -> list[str]:
        """Every student with a folder in `submitted`, whatever it holds."""
        # The configuration may lay the folders out in any order, so ask it where the student's name goes.
        parts = self.folder("submitted", "*", "<student>").relative_to(self.root).parts
        folders = self.root.glob("/".join([*parts[: parts.index("<student>")], "*"]))
        return sorted({folder.name for folder in folders if folder.is_dir() and not folder.name.startswith(".")})

    @contextmanager
    def gradebook(self) -> Iterator[Any]:
        try:
            with Gradebook(self.directory.db_url, self.directory.course_id) as book:
                yield book
        except (DatabaseError, InvalidEntry) as error:
            raise self._unusable(self._gradebook_file or "The gradebook", getattr(error, "orig", error)) from None

    def _require_whole_gradebook(self) -> None:
        if not (file := self._gradebook_file):
            return
        if not file.exists() or not file.stat().st_size:
            # nbgrader would start an empty one, and every manual grade would vanish without a word.
            if any(self.root.glob("results/*/students/*.json")):
                raise UsageError(
                    f"{file} is missing or empty, though work has been graded. Put it back from a copy. To start "
                    "again without its manual grades and comments, delete results/*/students."
                )
            return
        try:
            with closing(sqlite3.connect(file)) as database:
                (state,) = database.execute("PRAGMA quick_check(1)").fetchone()
        except sqlite3.OperationalError as error:
            raise UsageError(f"{file} cannot be used: {error}.") from None
        except sqlite3.DatabaseError as error:
            state = str(error)
        if state != "ok":
            raise UsageError(f"{file} is damaged ({state.splitlines()[-1]}). Put it back from a copy.")

    def require_writable(self) -> None:
        """Before anything is changed, so that nothing is left half done."""
        for path in filter(None, (self.root, self._gradebook_file)):
            # root could write it anyway, but somebody made it read-only to keep the grades as they are.
            if path.exists() and not (os.access(path, os.W_OK) and path.stat().st_mode & 0o222):
                raise UsageError(f"{path} is read-only, so no grade could be saved. Nothing was changed.")

    @contextmanager
    def locked(self, lesson: str) -> Iterator[None]:
        """For whatever changes the lesson's grades. SQLite's lock works on every system, and dies with its holder."""
        self.require_writable()
        with files.explained(self.results(lesson)):
            self.results(lesson).mkdir(parents=True, exist_ok=True)
        with ExitStack() as stack:
            try:
                lock = stack.enter_context(closing(sqlite3.connect(self.results(lesson) / ".lock", timeout=0)))
                lock.execute("BEGIN EXCLUSIVE")
            except sqlite3.OperationalError as error:
                if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
                    raise Busy(f"Another `pitfalls grade` is at work on {lesson} in {self.root}.") from None
                raise self._unusable(self.results(lesson), error) from None
            yield

    def _unusable(self, what: Path | str, error: BaseException) -> UsageError:
        """SQLite calls most failed writes an "I/O error", so the system is asked for its own reason."""
        cause = str(error).partition("\n")[0]
        try:
            with tempfile.TemporaryFile(dir=what if os.path.isdir(what) else self.root, buffering=0) as probe:
                probe.write(bytes(_PROBE_SIZE))
                probe.write(b"1")  # The first may have been cut short without an error.
        except OSError as refusal:
            cause = refusal.strerror or cause
        return UsageError(f"{what} cannot be used: {cause}.")
