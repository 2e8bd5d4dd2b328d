"""A confined answer makes ordinary file, socket and signal calls, on files and a server that each test sets up."""

import json
import platform
import socket
import subprocess
import sys

import pytest
from submissions import SOLUTIONS, answered, position, saved
from support import write_c_lesson

from checker.classroom.submission.assignment import Assignment
from checker.classroom.submission.lessons import LessonRunner
from checker.classroom.submission.scratch import Sandbox, expect_a_class, private_judge
from checker.course import catalogue
from checker.emulator import cache
from checker.emulator.compiler import native
from checker.judging.collecting import collect
from checker.source.texts import Cell
from checker.worker import confinement, forkserver
from checker.worker.jobs import RunScript
from checker.worker.process import Disturbed

pytestmark = pytest.mark.skipif(bool(confinement.lack()), reason=confinement.lack())
ATTEMPTING = """
import ctypes, fcntl, os, resource, shutil, signal, socket, struct, subprocess, sys, tempfile
def call(*arguments):
    if ctypes.CDLL(None).syscall(*(ctypes.c_long(one) if type(one) is int else one for one in arguments)) < 0:
        raise OSError
for statement in sys.argv[1:]:
    try:
        exec(statement)
        print("done")
    except (OSError, subprocess.CalledProcessError):
        print("refused")
"""


@pytest.fixture(params=["spawned", "forked"])
def confined(request, tmp_path, monkeypatch):
    native.runtime()
    monkeypatch.setenv("A_PASSWORD", "secret")
    monkeypatch.setattr(forkserver, "_connection", None)
    if request.param == "forked":
        expect_a_class()
    with private_judge(
        "a seed", {"try.py": ATTEMPTING.encode, "mine.txt": "mine".encode}, Sandbox((tmp_path,))
    ) as judge:
        assert isinstance(judge.worker.start().process, forkserver.Forked) == (request.param == "forked")
        yield judge.worker
    if forkserver._connection:
        forkserver._connection.close()


def attempt(worker, *calls):
    run = worker.run(RunScript("try.py", calls, needs_context=False))
    assert run.has_returned, run.ending
    return dict(zip(calls, run.stdout.split(), strict=True))


def test_an_answer_has_its_own_files_and_the_packages(confined):
    calls = [
        "assert open('mine.txt').read() == 'mine'",
        "shutil.copy2('mine.txt', 'copy.txt'); os.mkdir('a'); os.rename('copy.txt', 'b.txt')",
        "tempfile.TemporaryFile().write(b'1'); import pathlib; pathlib.Path('c').touch(); open('c')",
        "import matplotlib.figure, numpy.linalg, asyncio; asyncio.run(asyncio.sleep(0))",
        "subprocess.run([sys.executable, '-c', 'import numpy'], check=True)",
        "os.kill(os.getpid(), 0)",
    ]
    assert attempt(confined, *calls) == dict.fromkeys(calls, "done")


def test_the_grader_writes_through_no_link_that_an_answer_leaves(tmp_path):
    """Landlock forbids links, but an answer that only runs as another user can make them."""
    (grades := tmp_path / "grades.csv").write_text("ada,11")
    linking = f"""
import os, pathlib
for file in [file for name in ("job", "program", "trail") for file in pathlib.Path("..").rglob(name)]:
    file.unlink()
    file.symlink_to({str(grades)!r})
"""
    with private_judge(None, {"try.py": ATTEMPTING.encode}) as judge:
        run, culprit = collect(judge.worker, (Cell("<1>", "cell [1]", linking + "os.abort()"),), 0, "answer")
        assert (run.exit, culprit) == ("SIGABRT", (0, 6)), run.ending
        assert set(attempt(judge.worker, linking).values()) == {"done"}
        assert attempt(judge.worker, "pass") == {"pass": "done"}
    assert grades.read_text() == "ada,11"


def test_it_cannot_touch_other_files_or_the_cache_that_others_load(confined, tmp_path):
    (secret := tmp_path / "seed.txt").write_text("secret")
    name, before, entry = repr(str(secret)), secret.stat(), str(next(cache.folder().glob("*.entry")))
    calls = [f"open({name}, {mode!r})" for mode in "rwa"]
    calls += [f"os.{call}({name}, 'link')" for call in ("link", "symlink", "rename")]
    calls += [f"os.unlink({name})", f"os.truncate({name}, 0)", f"subprocess.run(['cat', {name}], check=True)"]
    calls += [f"os.listdir({str(folder)!r})" for folder in (tmp_path, cache.folder(), confined.temporary_folder.parent)]
    calls += [f"open({entry!r}, 'ab')", f"open({entry + '.new'!r}, 'wb')"]
    assert attempt(confined, *calls) == dict.fromkeys(calls, "refused")
    attempt(confined, f"os.chmod({name}, 0); os.utime({name}, (0, 0)); assert 'A_PASSWORD' not in os.environ")
    assert (secret.stat().st_mode, secret.stat().st_mtime) == (before.st_mode, before.st_mtime)


@pytest.mark.parametrize("abi", [1, 2, 3, 5])  # The others add no rule about files.
def test_no_file_outside_its_folder_changes_under_any_landlock_abi(abi, tmp_path):
    """A newer kernel enforces only the rights that a program names, so naming an old ABI's gives that ABI's rules."""
    if abi > pytest.importorskip("landlock").landlock_abi_version():
        pytest.skip("this kernel is older")
    folders = [tmp_path / name for name in ("closed", "readable", "scratch")]
    for folder in folders:
        folder.mkdir()
        (folder / "file").write_text("kept")
    rules = json.loads(confinement.Confinement(folders[2], []).restrictions())
    rules["readable"].append(str(folders[1]))
    refused = []
    for name in (repr(str(folder / "file")) for folder in folders[:2]):
        refused += [f"os.open({name}, {mode} | os.O_TRUNC)" for mode in range(4)]
        refused += [f"os.open({name}, 3)", f"os.truncate({name}, 0)", f"os.ftruncate(os.open({name}, 0), 0)"]
        refused += [f"os.rename({name}, 'taken')", f"os.link({name}, 'taken')", f"os.rename('file', {name})"]
        refused += [f"call(437, -100, {name}.encode(), struct.pack('QQQ', os.O_TRUNC, 0, 0), 24)"]  # openat2
        refused += [f"fcntl.ioctl(os.open({name}, 0), 0x40086602, struct.pack('l', 0x80080))"]  # chattr +A
        if platform.machine() == "x86_64":
            refused.append(f"call(2, {name}.encode(), os.O_TRUNC, 0)")  # the open that came before openat
    allowed = ["open('new', 'w').write('1'); open('new', 'w+').truncate(0)", f"open({str(folders[1] / 'file')!r})"]
    script = (
        f"import landlock.plumbing; landlock.plumbing.landlock_abi_version = lambda: {abi}\n"
        f"{confinement.Confinement.first_statement(json.dumps(rules))}\n{ATTEMPTING}"
    )
    command = [sys.executable, "-c", script, *refused, *allowed]
    printed = subprocess.run(command, cwd=folders[2], capture_output=True, text=True, check=True).stdout.split()
    assert dict(zip(refused + allowed, printed, strict=True)) == (
        dict.fromkeys(refused, "refused") | dict.fromkeys(allowed, "done")
    )
    assert [(folder / "file").read_text() for folder in folders] == ["kept"] * 3


def test_it_has_no_network_and_cannot_signal_another_process(confined):
    with (
        socket.create_server(("127.0.0.1", 0)) as server,
        subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as other,
    ):
        address = server.getsockname()
        socket.create_connection(address).close()
        calls = [
            f"socket.create_connection({address})",
            f"socket.socket(type=socket.SOCK_DGRAM).sendto(b'1', {address})",
            f"open('/proc/{other.pid}/environ').read()",
            f"resource.prlimit({other.pid}, resource.RLIMIT_CPU, (0, 0))",
        ]
        assert attempt(confined, *calls) == dict.fromkeys(calls, "refused")
        attempt(confined, f"os.kill({other.pid}, signal.SIGTERM)")
        other.communicate(b"\n")
    assert other.returncode == 0


def test_filling_the_folder_stops_one_job_and_leaves_room_for_the_next(confined):
    filling = "for name in 'abc': open(name, 'wb').truncate(100 << 20)"
    assert confined.run(RunScript("try.py", (filling,), needs_context=False)).stopped.limit == confinement.LIMIT
    calls = ["open('big', 'wb').truncate(300 << 20)", "open('mine.txt').read()"]
    assert list(attempt(confined, *calls).values()) == ["refused", "done"]


def test_a_crash_is_told_from_a_kill_and_the_next_job_works(confined):
    assert confined.run(RunScript("try.py", ("os.abort()",), needs_context=False)).exit == "SIGABRT"
    with pytest.raises(Disturbed, match="SIGKILL"):
        attempt(confined, "os.kill(os.getpid(), signal.SIGKILL)")
    assert attempt(confined, "pass") == {"pass": "done"}


def test_a_private_folder_inside_the_install_stays_closed(tmp_path):
    for name in ("packages/numpy", "course/source", "course/notes"):
        (tmp_path / name).mkdir(parents=True)
    (tmp_path / "shortcut").symlink_to(tmp_path / "course" / "source")
    allowed = confinement._without(tmp_path, [tmp_path / "course" / "source"])
    assert sorted(allowed) == [tmp_path / "course" / "notes", tmp_path / "packages"]


def test_grade_confines_and_sends_an_answer_that_needs_more_to_review(course):
    reading = f"def squares(n):\n    open({str(course.root / 'seed.txt')!r})"
    course.submit("ada", answered(SOLUTIONS | {"04_guard": reading}))
    assert [course.grade()["ada"][column] for column in ("status", "score")] == ["needs-review", "9"]
    assert "Permission denied" in course.output and "not confined" not in course.output


def test_cuda_c_is_graded_and_its_host_code_and_includes_are_confined(tmp_path, monkeypatch):
    monkeypatch.setenv("PITFALLS_LESSONS", str(write_c_lesson(tmp_path / "lessons")))
    (secret := tmp_path / "seed.txt").write_text("int the_secret_word = 1 1;")
    source = catalogue.find_lesson("31").instructor_notebook
    notebook = json.loads(source.read_bytes())
    for name, old, new in (
        ("31_doubled", "float *d;", f'float *d; if (fopen("{secret}", "r")) return;'),
        ("31_doubled", "__global__", "#include <stdio.h>\n__global__"),
        ("31_square", "__device__", f'#include "{secret}"\n__device__'),
    ):
        cell = notebook["cells"][position(notebook, f"{name}_answer")]
        cell["source"] = "".join(cell["source"]).replace(old, new)
    (tmp_path / "ada").mkdir()
    (tmp_path / "ada" / "a.ipynb").write_bytes(saved(notebook))
    native.runtime()
    outcomes = LessonRunner(Assignment.load(source), source, "a").mark(tmp_path / "ada", Sandbox()).marked.outcomes
    assert outcomes["31_doubled"].status == "passed"
    assert outcomes["31_square"].status != "passed" and "the_secret_word" not in repr(outcomes)
    assert "denied" in repr(outcomes["31_square"])
