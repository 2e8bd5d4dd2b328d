// Memory that is unset for a while, and is only copied, or is set in ways that are easy to overlook.
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

struct Padded { char tag; double weight; short count; };
struct Flags { unsigned low : 3, middle : 9, high : 1; int whole; };
struct Pair { int first, second; };
struct Named { char name[32]; float score; };
union Either { unsigned char bytes[4]; float number; };
static int results[64];
Pair settings;

__global__ void weigh(Padded *items, Padded *copies) {
    copies[threadIdx.x] = items[threadIdx.x];
    copies[threadIdx.x].weight += items[threadIdx.x].count + items[threadIdx.x].tag;
}
__global__ void keep_even(int *out, int *count) {
    if (threadIdx.x % 2 == 0) out[threadIdx.x / 2] = threadIdx.x, atomicAdd(count, 1);
}
__global__ void pack(Flags *flags) {
    Flags &own = flags[threadIdx.x];
    own.low = threadIdx.x, own.middle = 300, own.high = 1, own.whole = -1;
}
__global__ void unpack(const Flags *flags, int *sum) { atomicAdd(sum, flags[threadIdx.x].low + flags[threadIdx.x].high); }
__global__ void brighten(unsigned char *pixels) { pixels[threadIdx.x] += 1; }

Pair half_made(int first) { Pair pair; pair.first = first; return pair; }
int first_of(Pair pair) { return pair.first; }
void divide(int a, int b, int *quotient, int *rest) { *quotient = a / b; if (rest) *rest = a % b; }

void on_the_host() {
    int *raw = (int *)malloc(8 * sizeof(int)), copy[8], later, rest;
    raw[0] = 5;
    for (int i = 0; i < 8; i++) { int held = raw[i]; copy[i] = held; }
    memmove(raw + 1, raw, 7 * sizeof(int));
    raw = (int *)realloc(raw, 4000);
    if (raw[1] == 5) later = 1;
    if (copy[0] == 5) printf("later %d\n", later);
    divide(7, -1, &later, NULL), divide(7, 2, &later, &rest);
    printf("%d %d %d\n", later, rest, first_of(half_made(4)));

    // Values that look like unset memory.
    unsigned char *bytes = (unsigned char *)malloc(256), gathered[4];
    for (int i = 0; i < 256; i++) bytes[i] = i;
    for (int i = 0; i < 256; i++) raw[i] = i * 0x01010101u;
    unsigned total = 0;
    for (int i = 0; i < 256; i++) total += bytes[i] + raw[i] + ((unsigned char *)raw)[4 * i + 1];
    memset(gathered, 0xFE, 4);
    Either either;
    memcpy(&either, gathered, 4);
    printf("%u %d %g\n", total, either.bytes[2], either.number);

    FILE *file = tmpfile();
    Named named, again;
    Padded padded;
    strcpy(named.name, "short"), named.score = 2;
    padded.tag = 1, padded.weight = 2, padded.count = 3;
    fwrite(&named, sizeof named, 1, file), fwrite(&padded, sizeof padded, 1, file), fwrite(bytes, 1, 256, file);
    fprintf(file, "254 -16843010 word\nlast line\n");
    rewind(file);
    unsigned char read_back[300], small;
    char word[5], line[11], text[12];
    int number;
    fread(&again, sizeof again, 1, file), fread(&padded, sizeof padded, 1, file), fread(read_back, 1, 256, file);
    fscanf(file, "%hhu %d %4s ", &small, &number, word);
    fgets(line, sizeof line, file);
    fclose(file);
    printf("%s %d %d %d %d %s %s", again.name, padded.count, read_back[254], small, number, word, line);
    int length = snprintf(text, sizeof text, "%s and %.*s", "more than fits", 2, word);
    printf("%d %s %.3s %5.1f%% %c\n", length, text, (char *)bytes + 'a', 2.5, 'x');
    sprintf(text, "%d", 12), strcat(text, "34"), strncat(text, "56789", 2);
    char *end, letters[3];
    long parsed = strtol(text, &end, 10);
    sscanf("ab]c 7", "%2c%*[]c] %d%n", letters, &number, &length);
    printf("%ld %d %d %d %d\n", parsed, *end == 0, strncmp(letters, "abc", 2), number, length);

    int exponent;
    double whole, fraction = modf(2.5, &whole);
    frexp(0.125, &exponent);
    time_t epoch = 0;
    struct tm date;
    date = *gmtime(&epoch);
    strftime(text, sizeof text, "%Y", &date);
    printf("%g %g %d %s\n", whole, fraction, ((signed char *)&exponent)[0], text);

    Flags flags;
    flags.low = 2;
    printf("%d\n", flags.low);
    free(raw), free(bytes);
}

int main() {
    on_the_host();

    Padded items[4], *d_items;
    for (int i = 0; i < 4; i++) items[i].tag = i, items[i].weight = 0.5, items[i].count = 2;
    cudaMalloc(&d_items, 2 * sizeof items);
    cudaMemcpy(d_items, items, sizeof items, cudaMemcpyHostToDevice);
    weigh<<<1, 4>>>(d_items, d_items + 4);
    cudaMemcpy(items, d_items + 4, sizeof items, cudaMemcpyDeviceToHost);
    printf("%g\n", items[3].weight);

    // The output goes up unset, and comes back half written.
    int *out = (int *)malloc(sizeof results), *pinned, *d_out, *d_count, count;
    cudaMallocHost(&pinned, sizeof results);
    cudaMalloc(&d_out, sizeof results), cudaMalloc(&d_count, 4), cudaMemset(d_count, 0, 4);
    cudaMemcpy(d_out, out, sizeof results, cudaMemcpyHostToDevice);
    keep_even<<<1, 64>>>(d_out, d_count);
    cudaMemcpy(&count, d_count, 4, cudaMemcpyDeviceToHost);
    cudaMemcpy(results, d_out, sizeof results, cudaMemcpyDeviceToHost);
    cudaMemcpy(pinned, d_out, sizeof results, cudaMemcpyDeviceToHost);
    results[63] = pinned[63] = -16843010;
    printf("%d %d %d %d %d\n", count, results[count - 1], pinned[count - 1], results[63], pinned[63]);

    Flags flags[8], *d_flags;
    cudaMalloc(&d_flags, sizeof flags);
    pack<<<1, 8>>>(d_flags);
    cudaMemcpy(flags, d_flags, sizeof flags, cudaMemcpyDeviceToHost);
    printf("%d %d %d\n", flags[5].low, flags[5].middle, flags[5].high);
    Flags some[8];
    for (int i = 0; i < 8; i++) some[i].low = i, some[i].high = 0;
    cudaMemcpy(d_flags, some, sizeof some, cudaMemcpyHostToDevice);
    unpack<<<1, 8>>>(d_flags, d_count);
    cudaMemcpy(&count, d_count, 4, cudaMemcpyDeviceToHost);

    unsigned char *pixels = (unsigned char *)pinned;
    memset(pixels, 0xFE, 16);
    for (int i = 16; i < 32; i++) pixels[200 + i] = pixels[i] = 0xFE;
    brighten<<<1, 32>>>(pixels);
    cudaDeviceSynchronize();
    printf("%d %d %d\n", count, pixels[31], pixels[231]);
    cudaFree(d_items), cudaFree(d_out), cudaFree(d_count), cudaFree(d_flags);
    cudaFreeHost(pinned), free(out);
}
