// `curandom.rand`: its numbers are MD5 digests (RFC 1321) of one block, which holds the seed and a place in the grid.

__device__ static void digest(const unsigned *block, unsigned *result) {
    static constexpr unsigned sines[64] = {
        0xd76aa478, 0xe8c7b756, 0x242070db, 0xc1bdceee, 0xf57c0faf, 0x4787c62a, 0xa8304613, 0xfd469501,
        0x698098d8, 0x8b44f7af, 0xffff5bb1, 0x895cd7be, 0x6b901122, 0xfd987193, 0xa679438e, 0x49b40821,
        0xf61e2562, 0xc040b340, 0x265e5a51, 0xe9b6c7aa, 0xd62f105d, 0x02441453, 0xd8a1e681, 0xe7d3fbc8,
        0x21e1cde6, 0xc33707d6, 0xf4d50d87, 0x455a14ed, 0xa9e3e905, 0xfcefa3f8, 0x676f02d9, 0x8d2a4c8a,
        0xfffa3942, 0x8771f681, 0x6d9d6122, 0xfde5380c, 0xa4beea44, 0x4bdecfa9, 0xf6bb4b60, 0xbebfbc70,
        0x289b7ec6, 0xeaa127fa, 0xd4ef3085, 0x04881d05, 0xd9d4d039, 0xe6db99e5, 0x1fa27cf8, 0xc4ac5665,
        0xf4292244, 0x432aff97, 0xab9423a7, 0xfc93a039, 0x655b59c3, 0x8f0ccc92, 0xffeff47d, 0x85845dd1,
        0x6fa87e4f, 0xfe2ce6e0, 0xa3014314, 0x4e0811a1, 0xf7537e82, 0xbd3af235, 0x2ad7d2bb, 0xeb86d391,
    };
    constexpr unsigned start[4] = {0x67452301, 0xefcdab89, 0x98badcfe, 0x10325476};
    // For each round, a byte for each of its four rotations.
    constexpr unsigned rotations[4] = {0x16110c07, 0x140e0905, 0x17100b04, 0x150f0a06};
    unsigned a = start[0], b = start[1], c = start[2], d = start[3];
    for (unsigned step = 0; step < 64; step++) {
        unsigned round = step / 16, rotation = rotations[round] >> step % 4 * 8 & 31;
        unsigned mixed = round == 0 ? (b & c) | (~b & d) : round == 1 ? (d & b) | (~d & c) : round == 2 ? b ^ c ^ d : c ^ (b | ~d);
        unsigned word = round == 0 ? step : round == 1 ? 5 * step + 1 : round == 2 ? 3 * step + 5 : 7 * step;
        unsigned sum = a + mixed + sines[step] + block[word % 16];
        a = d, d = c, c = b, b += sum << rotation | sum >> (32 - rotation);
    }
    result[0] = a + start[0], result[1] = b + start[1], result[2] = c + start[2], result[3] = d + start[3];
}

// `blocks` and `width` describe the grid that PyCUDA launches. A digest fills elements that lie a whole grid apart.
extern "C" __global__ void NAME(T *data, size_t count, unsigned seed, unsigned blocks, unsigned width) {
    const unsigned words_in_value = sizeof(T) / 4, values = 4 / words_in_value;
    size_t own = blockIdx.x * (size_t)blockDim.x + threadIdx.x, grid = (size_t)blocks * width;
    size_t first = own / grid * grid * values + own % grid;
    if (first >= count) return;
    unsigned thread = own % width, block = own % grid / width, words[4];
    unsigned message[16] = {thread, 0, 0, block, 0, 0, seed, (unsigned)first, (unsigned)count, width, 1, 1, blocks, 1, 1, 0};
    digest(message, words);
    for (unsigned place = 0; place < values && first + place * grid < count; place++) {
        const unsigned *bits = words + place * words_in_value;
        if constexpr (words_in_value == 2) data[first + place * grid] = bits[0] * 0x1p-32 + bits[1] * 0x1p-64;
        else if constexpr (__is_integral(T)) data[first + place * grid] = bits[0];
        else data[first + place * grid] = bits[0] * 0x1p-32f;
    }
}
