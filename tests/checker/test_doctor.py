import os

import pytest
from support import pitfalls

from checker.backend import Backend
from checker.commands import doctor


def test_a_healthy_install_runs_a_kernel():
    done = pitfalls("doctor")
    assert done.returncode == 0, done.stdout
    assert done.stdout.startswith("Back end: the emulator, on this CPU (PITFALLS_BACKEND asks for it)")
    assert "ok   A kernel compiled and ran on the emulator." in done.stdout


def test_an_unwritable_cache_is_named_and_kernels_still_run(tmp_path):
    (tmp_path / "file").touch()
    done = pitfalls("doctor", env={**os.environ, "PITFALLS_CACHE": str(tmp_path / "file" / "cache")})
    assert done.returncode == 1 and "Set PITFALLS_CACHE" in done.stdout
    assert "ok   A kernel compiled and ran on the emulator." in done.stdout


def test_mismatched_llvm_versions_are_named(monkeypatch):
    monkeypatch.setattr(doctor.llvm, "llvm_version_info", (15, 0, 7))
    (result,) = doctor._emulator()
    assert "llvmlite has LLVM 15" in result.text and "pip install ." in result.fix


@pytest.mark.parametrize(("has_pycuda", "words"), [(False, "PyCUDA is not installed"), (True, "no nvcc")])
def test_a_gpu_that_cannot_be_used_gets_its_fix(monkeypatch, has_pycuda, words):
    monkeypatch.setattr(doctor.backend, "has_driver", lambda: True)
    monkeypatch.setattr(doctor, "_is_pycuda_installed", lambda: has_pycuda)
    monkeypatch.setenv("PATH", "")
    (result,) = doctor._gpu(Backend("emulator", None))
    assert words in result.text and "environment.yml" in result.fix


def test_a_damaged_cache_is_named_and_mended(tmp_path):
    environment = os.environ | {"PITFALLS_CACHE": str(tmp_path / "cache")}
    assert "damaged file" not in pitfalls("doctor", env=environment).stdout
    entry = min((tmp_path / "cache").iterdir(), key=lambda file: file.stat().st_size)
    entry.write_bytes(entry.read_bytes()[:-1])
    done = pitfalls("doctor", env=environment)
    assert done.returncode == 0 and "had 1 damaged file, now removed" in done.stdout
