import pycuda.autoinit
import pycuda.driver as cuda
from pycuda.compiler import SourceModule

SourceModule(r"""
#include <stdio.h>
#include <inttypes.h>
__global__ void show() {
    char name[] = "local";
    printf("%d %i %u %5d|%-5d|%05d %+d % d %.3d\n", -1, 2, 3000000000u, 4, 5, -6, 7, 8, 9);
    printf("%x %X %#x %o %#o %#x %08.3x|%.0d|\n", 255, 255, 255, 8, 8, 0, 10, 0);
    printf("%ld %lld %llu %lx %hd %hu\n", -1L, 1LL << 40, ~0ULL, 1L << 36, (short)-3, (unsigned short)65535);
    printf("%f %.2f %8.3f|%-8.1f|%e %E %g %G %lf %#.0f\n", 1.5f, 2.345, 3.14159, 2.0, 12345.678, 1e-9, 1e10, 1e-5, 0.1, 3.0);
    printf("%f %f %5.1f %08f %a\n", INFINITY, -INFINITY, -0.0, INFINITY, 1.5);
    printf("%c%c %s %8s|%-8s|%.2s 100%%\n", 'o', 107, "text", "right", "left", "cut");
    printf("%*d|%p\n", 6, 42, (void *)0);
    printf("%c %" PRId64 " %" PRIu32 "\n", name[0], (int64_t)5, (uint32_t)6);
    printf("returned %d\n", printf("no newline, %d %d, ", 1, 2));
    printf("tab\tquote\" déjà vu\n");
}
""").get_function("show")(block=(1, 1, 1))
cuda.Context.synchronize()
