"""The files of the C runtime use each other in one direction only."""

import graphlib
import re
from pathlib import Path

from checker.emulator.runtime import abi

FOLDER = Path(abi.__file__).parent
# A name at the margin, after its type: a function with its body, or a variable.
DEFINITION = re.compile(
    r"^(?!static|typedef|extern|enum)\w[\w *]*?(\w+)(?:\([^;{]*\) \{|[ \[][^(\n]*;|;)", re.MULTILINE
)


def parts():
    """The code of each .c file, with that of its header."""
    found = {}
    for file in sorted(FOLDER.glob("*.[ch]")):
        found[file.stem] = found.get(file.stem, "") + re.sub(r"//.*", "", file.read_text("utf-8"))
    return found


def test_there_is_no_circle_of_includes_or_calls():
    texts = parts()
    homes = {name: file.stem for file in FOLDER.glob("*.c") for name in DEFINITION.findall(file.read_text("utf-8"))}
    uses = {}
    for part, text in texts.items():
        called = {homes[name] for name in re.findall(r"(?<![.>])\b(\w+)\(", text) if name in homes}
        uses[part] = (called | set(re.findall(r'#include "(\w+)\.h"', text))) - {part}
    assert homes["report"] == "faults" and {"faults", "races", "samples"} <= uses["access"]
    graphlib.TopologicalSorter(uses).prepare()


def test_one_file_decodes_addresses():
    assert [part for part, text in parts().items() if re.search(r"FIRST_ADDRESS|>> 62|>> 30", text)] == ["address"]
