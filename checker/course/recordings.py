"""Output that was recorded on a real GPU, for what neither PyCUDA nor the emulator can show."""

import re
import runpy

from checker.course.catalogue import packaged
from checker.errors import UsageError

FOLDER = packaged("recordings", "assets/recordings")


def read(name: str) -> tuple[str, str]:
    """The label that says where it was recorded, and the text.

    A file's first line is its label. It holds one recording under its own name, or several, each after `== NAME`.
    """
    known: dict[str, tuple[str, str]] = {}
    for file in FOLDER.glob("*.txt"):
        label, _, text = file.read_text(encoding="utf-8").partition("\n")
        parts = re.split(r"^== (\w+)\n", text, flags=re.MULTILINE)[1:] or [file.stem, text]
        known |= {case: (label, output) for case, output in zip(parts[::2], parts[1::2], strict=True)}
    if name not in known:
        raise UsageError(f"There is no recording {name!r}. There are: {', '.join(sorted(known))}.")
    return known[name]


def measure(name: str) -> tuple[str, str]:
    """Makes a recording anew on this machine's GPU, with the script that lies beside it: how, and the text."""
    how, text = runpy.run_path(str(FOLDER / f"{name}.py"))["measure"]()
    return how, text
