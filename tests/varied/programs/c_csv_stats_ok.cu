#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct reading { char station[10]; int tenths; };

__global__ void extremes(const reading *r, int n, int *lo, int *hi) {
    int i = threadIdx.x + blockIdx.x * blockDim.x;
    if (i < n) { atomicMin(lo, r[i].tenths); atomicMax(hi, r[i].tenths); }
}

int main() {
    char path[32], line[64];
    snprintf(path, sizeof path, "%s_%02d.csv", "readings", 7);
    FILE *fp = fopen(path, "w+");
    fputs("station,temperature\n", fp);
    for (int i = 0; i < 90; i++) fprintf(fp, "st%d,%.1f\n", i % 11, (i * 53 % 400 - 120) / 10.0);
    fseek(fp, 0, SEEK_SET);

    reading rows[128];
    int n = 0;
    if (!fgets(line, sizeof line, fp)) return 2;
    while (fgets(line, sizeof line, fp)) {
        line[strcspn(line, "\n")] = 0;
        char *comma = strchr(line, ','), *end;
        if (sscanf(line, "%9[^,]", rows[n].station) != 1) return 2;
        double t = strtod(comma + 1, &end);
        if (*end) return 2;
        rows[n++].tenths = (int)(t * 10 + (t < 0 ? -0.5 : 0.5));
    }
    fclose(fp);
    remove(path);

    reading *d; int *range, h[2] = {9999, -9999};
    cudaMalloc(&d, sizeof rows);
    cudaMalloc(&range, sizeof h);
    cudaMemcpy(d, rows, sizeof rows, cudaMemcpyHostToDevice);
    cudaMemcpy(range, h, sizeof h, cudaMemcpyHostToDevice);
    extremes<<<2, 64>>>(d, n, range, range + 1);
    cudaMemcpy(h, range, sizeof h, cudaMemcpyDeviceToHost);
    cudaFree(d); cudaFree(range);
    char report[80] = "range:";
    for (int k = 0; k < 2; k++) sprintf(report + strlen(report), " %+.1f", h[k] / 10.0);
    puts(strncat(report, " degrees", sizeof report - strlen(report) - 1));
    for (int i = 0; i < n; i++) if (rows[i].tenths < h[0] || rows[i].tenths > h[1]) return 1;
}
