#pragma once

typedef struct {
    int width, height;
    unsigned char *pixels;
} Image;

// Binary PGM files with 255 shades and no comments. Each ends the program if it fails.
Image read_pgm(const char *path);
void write_pgm(const char *path, Image image);
