import contextlib
import os
import platform
import shutil
import signal
import sys
from pathlib import Path

import filelock
import pytest

import checker.commands  # noqa: F401  Before nbformat, which it makes quicker to import.
from checker.backend import Backend
from checker.judging.judge import Judge
from checker.worker.process import Worker

TESTS = Path(__file__).parent
PREBUILT = TESTS.parent / "build" / "cache"
# A shell's background job ignores Ctrl-C, and the programs that tests interrupt would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)
# What runs on any system but x86-64 Linux, unless a file is named. Most other tests assume Linux's shell and signals.
PORTABLE = ("corpus/", "cuda_c/test_c_corpus.py", "cuda_c/test_same_everywhere.py", "platforms/", "varied/")


def pytest_ignore_collect(collection_path):
    if not (collection_path.name.startswith("test_") and collection_path.is_relative_to(TESTS)):
        return None
    name = collection_path.relative_to(TESTS).as_posix()
    if sys.platform == "linux" and platform.machine() == "x86_64":
        return name.startswith("platforms/") or None  # The other tests cover all of that, and more.
    return not name.startswith(PORTABLE) or None


@pytest.fixture(scope="session", autouse=True)
def isolated_user(tmp_path_factory):
    """Keeps tests away from the real user's progress, cache, lessons and GPU."""
    root = tmp_path_factory.getbasetemp()
    shared = root.parent if "PYTEST_XDIST_WORKER" in os.environ else root
    # Under an emulator, what has been compiled is kept from one run to the next.
    cache = Path(os.environ.get("TEST_CACHE") or shared / "cache").resolve()
    # The C++ library, if `make test` has built it. Otherwise the first test that needs it waits for it.
    with filelock.FileLock(shared / "copying.lock"):
        if PREBUILT.exists() and not cache.exists():
            shutil.copytree(PREBUILT, cache)
    with pytest.MonkeyPatch.context() as patch:
        # Under `make test`, a make that a test starts would take itself for an inner one.
        for name in [name for name in os.environ if name.startswith(("PITFALLS_", "MAKE", "MFLAGS"))]:
            patch.delenv(name)
        patch.setenv("PITFALLS_CACHE", str(cache))
        patch.setenv("PITFALLS_HOME", str(root / "home"))
        patch.setenv("PITFALLS_BACKEND", "emulator")
        yield


@pytest.fixture(scope="session")
def worker(isolated_user):
    worker = Worker("emulator")
    yield worker
    worker.close()


@pytest.fixture(scope="session")
def judge(isolated_user):
    judge = Judge(Backend("emulator", None), seed="tests")
    yield judge
    judge.close()


@pytest.fixture
def in_process(monkeypatch, judge):
    """Marks as ever, but in this process and with a warm worker, for tests that are about the bookkeeping."""
    from checker.classroom.gradebook import pool
    from checker.classroom.submission import lessons

    def grade_all(grader, jobs, processes):
        return ((job, grader.grade(job)) for job in jobs)

    monkeypatch.setenv("PITFALLS_CONFINE", "0")
    monkeypatch.setattr(pool, "grade_all", grade_all)
    monkeypatch.setattr(lessons, "private_judge", lambda *arguments: contextlib.nullcontext(judge))
