"""Lets an install that runs from its clone, as `uv run` makes, work in a folder whose name is not ASCII.

Such an install names the folder in a `.pth` file, in UTF-8. Windows's Python 3.11 reads that in the system's code page.
"""

import re
import zipfile
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class AsciiPathHook(BuildHookInterface[Any]):
    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        if version != "editable" or self.root.isascii():
            return
        with zipfile.ZipFile(artifact_path) as wheel:
            files = {name: wheel.read(name) for name in wheel.namelist()}
        with zipfile.ZipFile(artifact_path, "w") as wheel:
            for name, content in files.items():
                if name.endswith(".pth"):
                    content = f"import sys; sys.path.append({self.root!a})\n".encode()
                elif name.endswith("/RECORD"):
                    content = re.sub(rb"\.pth,.*", b".pth,,", content)  # Its checksum is left out.
                wheel.writestr(name, content)
