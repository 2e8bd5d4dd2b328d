"""Photographs the step viewer for the README: python tools/steps_picture.py"""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

PROGRAM = """\
__global__ void reverse(int *data) {
    __shared__ int tile[12];
    int t = threadIdx.x;
    tile[t] = data[t];
    __syncthreads();
    data[t] = tile[12 - t];
}

int main() {
    int *data, squares[12];
    for (int i = 0; i < 12; i++) squares[i] = i * i;
    cudaMalloc(&data, sizeof squares);
    cudaMemcpy(data, squares, sizeof squares, cudaMemcpyHostToDevice);
    reverse<<<1, 12>>>(data);
    cudaMemcpy(squares, data, sizeof squares, cudaMemcpyDeviceToHost);
    cudaFree(data);
}
"""


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        Path(folder, "reverse.cu").write_text(PROGRAM)
        subprocess.run([sys.executable, "-m", "checker", "run", "reverse.cu", "--steps", "steps.html"], cwd=folder)
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 860, "height": 900}, device_scale_factor=1.5)
        page.goto(Path(folder, "steps.html").as_uri())
        page.locator(".viewer").screenshot(path=Path(__file__).parents[1] / "assets" / "steps.png")


if __name__ == "__main__":
    main()
