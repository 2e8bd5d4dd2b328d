#include <stdio.h>
#include <stdlib.h>
#include <string.h>

__constant__ char alphabet[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

__global__ void encode(const unsigned char *in, int n, char4 *out) {
    int g = threadIdx.x, left = n - 3 * g;
    if (left <= 0) return;
    unsigned char three[3] = {0, 0, 0};
    memcpy(three, in + 3 * g, left < 3 ? left : 3);
    unsigned v = three[0] << 16 | three[1] << 8 | three[2];
    out[g] = make_char4(alphabet[v >> 18], alphabet[v >> 12 & 63], left > 1 ? alphabet[v >> 6 & 63] : '=', left > 2 ? alphabet[v & 63] : '=');
}

char *base64(const char *s) {
    int n = strlen(s), groups = (n + 2) / 3;
    unsigned char *in; char4 *out;
    char *text = (char *)malloc(4 * groups + 1);
    cudaMalloc(&in, n);
    cudaMalloc(&out, groups * sizeof(char4));
    cudaMemcpy(in, s, n, cudaMemcpyHostToDevice);
    encode<<<1, 32>>>(in, n, out);
    cudaMemcpy(text, out, 4 * groups, cudaMemcpyDeviceToHost);
    text[4 * groups] = 0;
    cudaFree(in); cudaFree(out);
    return text;
}

int main() {
    char *word = strdup("foobar");
    int bad = 0;
    for (int n = 6; n > 3; word[--n] = 0) {
        char *text = base64(word);
        printf("%*s %s\n", 6, word, text);
        bad |= strncmp(text, "Zm9vY", 5) != 0;
        free(text);
    }
    free(word);
    return bad;
}
