import os

import pytest

from checker.backend import Backend
from checker.judging.judge import Judge
from checker.worker.process import Worker


@pytest.fixture(scope="session", autouse=True)
def isolated_user(tmp_path_factory):
    """Keeps tests away from the real user's progress, cache, lessons and GPU."""
    root = tmp_path_factory.getbasetemp()
    shared = root.parent if "PYTEST_XDIST_WORKER" in os.environ else root
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("PITFALLS_")]:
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
