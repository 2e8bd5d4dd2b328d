"""Answers to the worked assignment `blur`, each with the points and the first cause that it should get."""

from pathlib import Path

EXAMPLES = Path(__file__).parents[2] / "examples" / "assignments"
SOLUTION = (EXAMPLES / "blur" / "solution" / "blur.cu").read_text("utf-8")
_FREE = "    cudaFree(d_in);\n"
_ON_THE_HOST = """\
    for (int y = 0; y < height; y++)
        for (int x = 0; x < width; x++) {
            int sum = 0, count = 0;
            for (int r = y - 1; r <= y + 1; r++)
                for (int c = x - 1; c <= x + 1; c++)
                    if (r >= 0 && r < height && c >= 0 && c < width) sum += in[r * width + c], count++;
            out[y * width + x] = sum / count;
        }
"""


def edited(old, new):
    assert old in SOLUTION
    return SOLUTION.replace(old, new)


def before_freeing(code):
    return edited(_FREE, f"{code}\n{_FREE}")


ANSWERS = {
    "right": (SOLUTION, 10, ""),
    "right, with other blocks": (
        edited("block(16, 16), grid((width + 15) / 16", "block(8, 16), grid((width + 7) / 8"),
        10,
        "",
    ),
    "right but unsafe": (edited("y >= height", "y > height"), 0, "out-of-bounds"),
    "rounds to the nearest": (edited("= sum / count", "= (sum + count / 2) / count"), 0, "wrong-result"),
    "too few blocks": (edited("(height + 15) / 16", "min((height + 15) / 16, 4)"), 7, "uninitialized"),
    "leaks": (edited(_FREE, ""), 0, "leak"),
    "works on the host": (before_freeing(_ON_THE_HOST), 0, "not-on-device"),
    "does not compile": (edited("count++;", "count++"), 0, "compile-error"),
}
RUNAWAYS = {
    "hangs": (before_freeing("    for (volatile int forever = width == 1; forever;) {}"), 8, "time-limit"),
    "floods": (
        "#include <stdio.h>\n" + before_freeing('    while (width == 6) printf("%9999d", 1);'),
        8,
        "output-limit",
    ),
    "crashes": (before_freeing("    if (width == 6) *(volatile int *)0 = 1;"), 8, "invalid-pointer"),
}
