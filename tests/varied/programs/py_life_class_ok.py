import numpy as np
import pycuda.autoinit  # noqa
from pycuda import gpuarray
from pycuda.compiler import SourceModule

SRC = r"""
#define AT(x, y) (((y) + H) %% H * W + ((x) + W) %% W)
const int W = %(w)d, H = %(h)d;
__global__ void step(unsigned char *next, const unsigned char *now) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= W || y >= H) return;
    int n = -now[AT(x, y)];
    for (int dy = -1; dy <= 1; ++dy)
        for (int dx = -1; dx <= 1; ++dx) n += now[AT(x + dx, y + dy)];
    next[AT(x, y)] = n == 3 || (n == 2 && now[AT(x, y)]);
}
"""


class Life:
    def __init__(self, board):
        self.h, self.w = board.shape
        self.kernel = SourceModule(SRC % {"w": self.w, "h": self.h}).get_function("step")
        self.now = gpuarray.to_gpu(board)
        self.next = gpuarray.empty_like(self.now)

    def advance(self):
        self.kernel(self.next, self.now, block=(8, 8, 1), grid=(-(-self.w // 8), -(-self.h // 8)))
        self.now, self.next = self.next, self.now


board = (np.random.RandomState(1).rand(21, 30) < 0.35).astype(np.uint8)
life = Life(board)
for _ in range(12):
    life.advance()
    n = sum(np.roll(board, (a, b), (0, 1)) for a in (-1, 0, 1) for b in (-1, 0, 1)) - board
    board = ((n == 3) | ((n == 2) & (board == 1))).astype(np.uint8)
assert (life.now.get() == board).all()
print("alive:", int(board.sum()))
