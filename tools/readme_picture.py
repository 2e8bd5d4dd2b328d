"""Photographs a real diagnosis in JupyterLab for the README: python tools/readme_picture.py"""

import sys
import tempfile
from pathlib import Path

from checker.course import catalogue

ROOT = Path(__file__).parents[1]


def main() -> None:
    sys.path.append(str(ROOT / "tests" / "browser"))
    from lab import open_lab

    with tempfile.TemporaryDirectory() as folder, open_lab(Path(folder)) as lab:
        lab.open(catalogue.find_lesson("04").title, "04_bounds_checks.ipynb")
        lab.set_up()
        lab.run("import pycuda.autoinit")
        lab.run("%%observe").locator(".jp-OutputArea-output").screenshot(path=ROOT / "assets" / "diagnosis.png")


if __name__ == "__main__":
    main()
