#include "pgm.h"

#include <stdio.h>
#include <stdlib.h>

static void fail(const char *path, const char *problem) {
    fprintf(stderr, "%s %s\n", path, problem);
    exit(1);
}

Image read_pgm(const char *path) {
    Image image;
    FILE *file = fopen(path, "rb");
    if (!file) fail(path, "cannot be opened");
    if (fscanf(file, "P5 %d %d 255", &image.width, &image.height) != 2 || image.width < 1 || image.height < 1)
        fail(path, "is not a binary PGM file");
    fgetc(file);  // One space ends the header. A second would be a pixel.
    size_t size = (size_t)image.width * image.height;
    image.pixels = malloc(size);
    if (!image.pixels || fread(image.pixels, 1, size, file) != size) fail(path, "is cut short");
    fclose(file);
    return image;
}

void write_pgm(const char *path, Image image) {
    FILE *file = fopen(path, "wb");
    if (!file) fail(path, "cannot be written");
    fprintf(file, "P5\n%d %d\n255\n", image.width, image.height);
    fwrite(image.pixels, image.width, image.height, file);
    fclose(file);
}
