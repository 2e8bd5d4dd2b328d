import itertools

import pytest

from checker.worker.programs import RunProgram

_INCLUDES = "#include <assert.h>\n#include <stdio.h>\n#line 1\n"
_numbers = itertools.count()


@pytest.fixture
def run_c(worker, tmp_path):
    """`above` is line 1, and `body`, the inside of `main`, starts on line 3."""

    def run(body, above="", **options):
        path = tmp_path / f"program_{next(_numbers)}.cu"
        path.write_text(f"{_INCLUDES}{above}\nint main(int argc, char **argv) {{\n{body}\n}}\n", encoding="utf-8")
        return worker.run(RunProgram((path,), **options))

    return run
