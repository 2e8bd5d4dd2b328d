// Writes a PGM, reads it back, and finds its edges.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef unsigned char byte;
typedef struct { int w, h; byte *px; } image;

__host__ __device__ static byte sobel_at(const byte *p, int w) {
    int gx = p[-w + 1] + 2 * p[1] + p[w + 1] - p[-w - 1] - 2 * p[-1] - p[w - 1];
    int gy = p[w - 1] + 2 * p[w] + p[w + 1] - p[-w - 1] - 2 * p[-w] - p[-w + 1];
    int g = abs(gx) + abs(gy);
    return g > 255 ? 255 : g;
}

__global__ void sobel(image in, image out) {
    int x = blockIdx.x * 16 + threadIdx.x, y = blockIdx.y * 16 + threadIdx.y;
    if (x >= in.w || y >= in.h) return;
    int border = x == 0 || y == 0 || x == in.w - 1 || y == in.h - 1;
    out.px[y * in.w + x] = border ? 0 : sobel_at(in.px + y * in.w + x, in.w);
}

static int load(const char *path, image *im) {
    char magic[3];
    int top;
    FILE *f = fopen(path, "rb");
    if (f == NULL || fscanf(f, "%2s %d %d %d", magic, &im->w, &im->h, &top) != 4 || strcmp(magic, "P5")) return 0;
    fgetc(f);
    im->px = (byte *)malloc(im->w * im->h);
    size_t got = fread(im->px, im->w, im->h, f);
    fclose(f);
    return got == (size_t)im->h;
}

int main() {
    FILE *f = fopen("disc.pgm", "wb");
    fprintf(f, "P5\n%d %d\n255\n", 45, 35);
    for (int y = 0; y < 35; y++)
        for (int x = 0; x < 45; x++) fputc((x - 22) * (x - 22) + (y - 17) * (y - 17) < 150 ? 200 : 40, f);
    fclose(f);
    image h, in, out;
    if (!load("disc.pgm", &h)) return 2;
    remove("disc.pgm");
    size_t bytes = h.w * h.h;
    in = out = h;
    cudaMalloc(&in.px, bytes);
    cudaMalloc(&out.px, bytes);
    cudaMemcpy(in.px, h.px, bytes, cudaMemcpyHostToDevice);
    sobel<<<dim3((h.w + 15) / 16, (h.h + 15) / 16), dim3(16, 16)>>>(in, out);
    byte *edges = (byte *)malloc(bytes);
    cudaMemcpy(edges, out.px, bytes, cudaMemcpyDeviceToHost);
    int wrong = 0, lit = 0;
    for (int y = 1; y < h.h - 1; y++)
        for (int x = 1; x < h.w - 1; x++) {
            wrong += edges[y * h.w + x] != sobel_at(&h.px[y * h.w + x], h.w);
            lit += edges[y * h.w + x] > 0;
        }
    printf("%d edge pixels, %d wrong\n", lit, wrong);
    cudaFree(in.px); cudaFree(out.px); free(edges); free(h.px);
    return wrong;
}
