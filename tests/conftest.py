import os
import shutil
import signal
from pathlib import Path

import filelock
import pytest

import checker.commands  # noqa: F401  Before nbformat, which it makes quicker to import.
from checker.backend import Backend
from checker.judging.judge import Judge
from checker.worker.process import Worker

PREBUILT = Path(__file__).parents[1] / "build" / "cache"
# A shell's background job ignores Ctrl-C, and the programs that tests interrupt would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session", autouse=True)
def isolated_user(tmp_path_factory):
    """Keeps tests away from the real user's progress, cache, lessons and GPU."""
    root = tmp_path_factory.getbasetemp()
    shared = root.parent if "PYTEST_XDIST_WORKER" in os.environ else root
    # The C++ library, if `make test` has built it. Otherwise the first test that needs it waits for it.
    with filelock.FileLock(shared / "copying.lock"):
        if PREBUILT.exists() and not (shared / "cache").exists():
            shutil.copytree(PREBUILT, shared / "cache")
    with pytest.MonkeyPatch.context() as patch:
        # Under `make test`, a make that a test starts would take itself for an inner one.
        for name in [name for name in os.environ if name.startswith(("PITFALLS_", "MAKE", "MFLAGS"))]:
            patch.delenv(name)
        patch.setenv("PITFALLS_CACHE", str(shared / "cache"))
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
