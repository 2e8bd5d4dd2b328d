"""What lies where in our toolkit."""

import sys

CUDA_BIN, HOST_BIN, OWN_BIN = "bin", "host", "pitfalls"
INCLUDE, LIBDEVICE, CMAKE_SETTINGS = "include", "nvvm/libdevice", "toolchain.cmake"
LIB = {"win32": "lib/x64", "darwin": "lib"}.get(sys.platform, "lib64")

# Every program has these, whether it names them or not.
RUNTIME_LIBRARIES = ("cuda", "cudart", "cudart_static", "cudadevrt", "nvToolsExt", "m", "rt", "dl", "pthread")
# A project that names one can be configured. Only the code that uses it is unsupported.
LACKING_LIBRARIES = ("cublas", "cublasLt", "cufft", "curand", "cusolver", "cusparse", "nvrtc")
