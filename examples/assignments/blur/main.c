#include <stdio.h>
#include <stdlib.h>

#include "blur.h"
#include "pgm.h"

int main(int argc, char **argv) {
    if (argc != 3) {
        fprintf(stderr, "usage: %s IN.pgm OUT.pgm\n", argv[0]);
        return 2;
    }
    Image in = read_pgm(argv[1]);
    Image out = {in.width, in.height, calloc(in.width, in.height)};
    blur(in.pixels, out.pixels, in.width, in.height);
    write_pgm(argv[2], out);
    free(in.pixels);
    free(out.pixels);
    return 0;
}
