"""Writes the data of the worked assignments in examples/assignments. numpy works out the keys, not our emulator."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

EXAMPLES = Path(__file__).parents[1] / "examples" / "assignments"


def write(path: str, content: str | bytes) -> None:
    (EXAMPLES / path).write_bytes(content.encode() if isinstance(content, str) else content)


def pgm(image: NDArray[np.int64]) -> bytes:
    return b"P5\n%d %d\n255\n" % image.shape[::-1] + image.astype(np.uint8).tobytes()


def square_sums(image: NDArray[np.int64]) -> NDArray[np.int64]:
    return np.asarray(np.lib.stride_tricks.sliding_window_view(np.pad(image, 1), (3, 3)).sum(axis=(2, 3)))


def rows(matrix: NDArray[np.float64], digits: int) -> str:
    return "".join(" ".join(f"{value:.{digits}f}" for value in row) + "\n" for row in matrix)


def main() -> None:
    rng = np.random.default_rng(1)
    y, x = np.mgrid[:49, :75]
    images = {
        "tiny": rng.integers(0, 256, (5, 6)),
        "rings": np.where(np.hypot(x - 30, y - 22) // 4 % 2, 230, 20 + x),
        "column": rng.integers(0, 256, (40, 1)),
        "noise": rng.integers(0, 256, (67, 101)),
    }
    for name, image in images.items():
        write(f"blur/data/{name}.pgm", pgm(image))
        write(f"blur/data/{name}-blurred.pgm", pgm(square_sums(image) // square_sums(np.ones_like(image))))

    sizes = {"one-tile": (16, 16, 16), "ragged": (18, 37, 21), "row": (1, 70, 5), "many-tiles": (40, 50, 33)}
    for name, (m, k, n) in sizes.items():
        a, b = (rng.integers(-200, 201, shape) / 100 for shape in ((m, k), (k, n)))
        write(f"matmul/data/{name}.txt", f"{m} {k} {n}\n{rows(a, 2)}{rows(b, 2)}")
        write(f"matmul/data/{name}.out", rows(a @ b, 4))

    for name, length in {"short": 200, "over": 257, "medium": 1000, "long": 10_001}.items():
        write(f"scan/data/{name}.txt", " ".join(map(str, rng.integers(1, 10, length))) + "\n")


if __name__ == "__main__":
    main()
