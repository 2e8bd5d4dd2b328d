import numpy as np
import pycuda.autoinit
from pycuda import gpuarray

host = np.arange(120, dtype=np.int32).reshape(4, 5, 6)
cube = gpuarray.to_gpu(host)
s = np.s_
for index in (s[1], s[-1, 2], s[1, 2, 3], s[1:3], s[::2], s[:, 1:4], s[..., 2], s[2, ::2, 1::3], s[:, 1:3, 2:5], s[0, None]):
    part = cube[index]
    print(part.shape, part.strides, part.ptr - cube.ptr, part.flags.c_contiguous, np.array_equal(part.get(), host[index]))
print(cube[0].T.get()[1], cube.transpose((1, 0, 2)).get()[1, :, 0], cube[:1, 2].squeeze().get())
print(cube.reshape(-1, 60)[1, :3], cube.ravel()[7:30:9], cube[0, 0].view(np.uint8).shape)

sheet = gpuarray.empty((4, 6), np.int32)
sheet[:, ::2] = np.arange(12, dtype=np.int32).reshape(4, 3)
print(sheet[:, ::2].get().sum())
sheet[:, 1::2] = cube[3, :4, 3:]
sheet[2] = -1
sheet[3, 1:3].set(host[0, :2, 0])
print(sheet)
print(gpuarray.to_gpu(host[1, 1:3, ::2]).get(), sheet[1].copy(), len(sheet), [row.shape for row in sheet[:2]])
