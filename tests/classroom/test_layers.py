import re
from pathlib import Path

import pytest

from checker import classroom

ORDER = [
    "plugins",
    "autograding",
    "autograder",
    "updating",
    "lms",
    "pages",
    "gradebook",
    "runners",
    "assignments",
    "submission",
]


@pytest.mark.parametrize("folder", ["lms", "pages", "gradebook", "assignments", "submission"])
def test_a_folder_imports_only_those_after_it(folder):
    above = "|".join(ORDER[: ORDER.index(folder)])
    upward = re.compile(rf"checker\.classroom(\.| import .*)\b({above})\b")
    files = list(Path(classroom.__file__).with_name(folder).glob("*.py"))
    imports = [line for file in files for line in file.read_text("utf-8").splitlines() if line.startswith("from ")]
    assert imports
    assert list(filter(upward.search, imports)) == []
