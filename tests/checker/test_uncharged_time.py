"""Compiling our own code costs a job none of its time, and gives it no more."""

import time
from contextlib import closing

import pytest

from checker.emulator.own_kernels import recipes
from checker.worker.confinement import Confinement, lack
from checker.worker.jobs import RunScript
from checker.worker.process import Worker

SPIN = "start = time.process_time()\nwhile time.process_time() < start + 1.5: pass\n"


def script(folder, text, **options):
    (folder / "answer.py").write_text(f"import gc, time\n{text}")
    return RunScript(str(folder / "answer.py"), **options)


def test_the_caller_compiles_our_kernels_and_the_log_names_them_by_recipe(worker, tmp_path, monkeypatch):
    compiled, asked = recipes.compiled, []

    def slowly(recipe):
        asked.append(recipe.writer)
        time.sleep(0.4)
        return compiled(recipe)

    monkeypatch.setattr(recipes, "compiled", slowly)
    # No other test has these types, so they are not in the cache.
    text = """import numpy as np; from pycuda import gpuarray
small, large = (gpuarray.to_gpu(np.arange(4).astype(kind)) for kind in (np.int8, np.uint16))
print(gpuarray.dot(small + large, small, np.int16).get(), gpuarray.max(small).get())"""
    run = worker.run(script(tmp_path, text, seconds=1, logs_calls=True))
    assert (run.stdout, run.findings, asked[:2]) == ("28 3\n", [], ["formulas", "fold"])
    assert b"".join(run.call_log).count(b"recipe\n") == 3


def test_work_that_goes_on_during_a_request_is_charged(worker, tmp_path, monkeypatch):
    def until_the_work_is_done(recipe):
        while not (tmp_path / "done").exists():
            time.sleep(0.05)

    monkeypatch.setattr(recipes, "compiled", until_the_work_is_done)
    text = f"""import threading; from checker.emulator.own_kernels import recipes
threading.Thread(target=recipes._delegate, args=[recipes.Recipe("file", ("a", "b")).origin]).start()
time.sleep(0.1)
{SPIN}open({str(tmp_path / "done")!r}, "w").close()"""
    assert worker.run(script(tmp_path, text, seconds=1)).stopped.cause == "time-limit"


@pytest.mark.parametrize("word", ['#include "key"', "f(1)", "../key", "a;b", "x" * 81, "A=\\", "\r"])
def test_a_recipe_holds_no_code(word):
    plain, other = (recipes.Recipe("file", ("cublas/sum", one)) for one in ("T=float", word))
    assert (recipes.Recipe.of(plain.origin), recipes.Recipe.of(other.origin)) == (plain, None)


def test_a_recipe_reaches_only_our_own_files(tmp_path):
    (tmp_path / "key.cu").write_text("__global__ void key() {}")
    with pytest.raises(KeyError):
        recipes.compiled(recipes.Recipe("file", (str(tmp_path / "key"), "")))


@pytest.mark.skipif(bool(lack()), reason=lack())
def test_an_answer_cannot_work_in_the_starting_time_of_its_next_job(tmp_path):
    text = f"""from checker.worker import child
def spin(message, send):
    if type(message).__name__ == "Started":
        import time; exec({SPIN!r})
    send(message)
gc.unfreeze()
(executor,) = (one for one in gc.get_objects() if isinstance(one, child.Executor))
if getattr(executor, "has_stalled", False): print("done early")
executor.has_stalled, executor.send = True, lambda message, spin=spin, send=executor.send: spin(message, send)"""
    with closing(Worker("emulator")) as worker:
        job = script(tmp_path, text, seconds=0.5)
        worker.working_folder = worker.temporary_folder = tmp_path
        worker.confinement = Confinement(tmp_path, [])
        assert [(run.exit, run.stdout) for run in (worker.run(job), worker.run(job))] == [(0, "")] * 2
