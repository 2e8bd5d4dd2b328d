import os
import subprocess
import sys
import zipfile
from pathlib import Path

from support import pitfalls

from checker.course import catalogue

ROOT = Path(__file__).parents[2]


def test_lab_copies_the_lessons_and_never_overwrites_work(tmp_path):
    folder = tmp_path / "mes leçons"
    assert pitfalls("lab", folder, "--copy-only").returncode == 0
    (folder / "01_first_kernel.ipynb").write_text("my work")
    (folder / "04_bounds_checks.ipynb").unlink()
    assert "1 new" in pitfalls("lab", folder, "--copy-only").stdout
    assert (folder / "01_first_kernel.ipynb").read_text() == "my work"
    assert {it.name for it in folder.iterdir()} == {it.name for it in catalogue.BUILT_IN.glob("*.ipynb")}


def test_lab_refuses_a_folder_that_it_cannot_use(tmp_path):
    (tmp_path / "file").touch()
    for folder, cause in ((tmp_path / "file" / "inside", "could not be copied"), (catalogue.BUILT_IN, "originals")):
        done = pitfalls("lab", folder, "--copy-only")
        assert done.returncode == 2 and cause in done.stderr and "Traceback" not in done.stderr


def test_a_wheel_built_from_the_sdist_holds_the_whole_product(tmp_path):
    subprocess.run(
        [sys.executable, "-m", "build", "--no-isolation", "-o", tmp_path, ROOT], check=True, capture_output=True
    )
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(site := tmp_path / "site-packages")
    outside = {"cwd": tmp_path, "env": {**os.environ, "PYTHONPATH": str(site)}}
    where = "import checker; checker.recording('moved_free'); print(checker.__file__)"
    assert str(site) in subprocess.check_output([sys.executable, "-c", where], text=True, **outside)
    assert pitfalls("lab", "work", "--copy-only", **outside).returncode == 0
    assert (tmp_path / "work" / "00_start.ipynb").exists()
    assert "1 of 1 exercises hold" in pitfalls("verify", "04_guard", **outside).stdout
