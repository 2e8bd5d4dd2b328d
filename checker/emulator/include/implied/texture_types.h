// What the emulator has of this header comes with cuda_runtime.h, or with the prelude.
#include <cuda_runtime.h>
