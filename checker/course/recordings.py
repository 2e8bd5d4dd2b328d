"""Output that was recorded on a real GPU, for what neither PyCUDA nor the emulator can show."""

import re

from checker.course.catalogue import packaged
from checker.errors import UsageError

FOLDER = packaged("recordings", "assets/recordings")
_C_CASES_LABEL = "Recorded from CUDA C on an NVIDIA H100 (driver 580, CUDA 13.0). It was not run here."


def read(name: str) -> tuple[str, str]:
    """The label that says where it was recorded, and the text. A file's first line is its label."""
    parts = re.split(r"^== (\w+)\n", (FOLDER / "c_cases.txt").read_text(encoding="utf-8"), flags=re.MULTILINE)
    known = {case: (_C_CASES_LABEL, text) for case, text in zip(parts[1::2], parts[2::2], strict=True)}
    for file in FOLDER.glob("*.txt"):
        label, _, text = file.read_text(encoding="utf-8").partition("\n")
        known[file.stem] = label, text
    del known["c_cases"]
    if name not in known:
        raise UsageError(f"There is no recording {name!r}. There are: {', '.join(sorted(known))}.")
    return known[name]
