// Texture fetches, as ordinary checked loads. Their fixed-point arithmetic was fitted to what an H100 returns.
#pragma once
#pragma clang system_header

// What a texture object points at. cuda_c/libraries/textures.py fills it in.
enum pf_texture_shape { pf_destroyed, pf_linear, pf_flat, pf_volume, pf_layered_rows, pf_layered_planes };
struct pf_texture_axis { int size, mode, fraction_bits; };  // no `fraction_bits` unless coordinates are normalised
struct pf_texture {
    unsigned long long self;
    const char *texels;
    long long pitch;
    pf_texture_axis axes[3];
    int shape, channels, channel_bytes, kind, is_filtered, is_normalised;
    unsigned border[4];
};

__device__ void pf_no_texture(double, double) PF_RUNTIME("report.no-texture");
__device__ void pf_texture_destroyed(double, double) PF_RUNTIME("report.texture-destroyed");
__device__ void pf_wrong_fetch(double wanted, double made) PF_RUNTIME("report.texture-fetch");
__device__ void pf_wrong_texel_type(double is_float, double) PF_RUNTIME("report.texel-type");

// These are left for the instrumenter to inline, which makes less code of them than clang does.
#define PF_TEXTURE_FUNCTION inline __attribute__((device))

// -1 is the border.
PF_TEXTURE_FUNCTION long long pf_texel_index(const pf_texture_axis *axis, long long index) {
    long long size = axis->size;
    if (index >= 0 && index < size) return index;
    if (axis->mode == cudaAddressModeBorder || !size) return -1;
    long long period = axis->mode == cudaAddressModeMirror ? 2 * size : size;
    index = (index % period + period) % period;
    return index < size ? index : period - 1 - index;
}

// How much of 256 a corner gets. Each share is rounded before it is divided along the next axis: z, then x, then y.
PF_TEXTURE_FUNCTION int pf_texel_weight(int corner, int along_x, int along_y, int along_z) {
    int plane = corner & 4 ? along_z : 256 - along_z, right = (plane * along_x + 128) >> 8;
    int column = corner & 1 ? right : plane - right;
    int rounded = (column * (corner & 1 ? along_y : 256 - along_y) + 128) >> 8;
    return (corner & 1) == (corner >> 1 & 1) ? rounded : column - rounded;
}

namespace pf_not_inlined {

// A coordinate in 256ths of a texel. With a filter, that is from the centre of the first.
PF_TEXTURE_FUNCTION long long position_of(const pf_texture_axis *axis, float coordinate, int is_filtered) {
    double far = 1 << 30, place = __builtin_fabsf(coordinate) >= __FLT_MIN__ ? coordinate : 0;
    place = place > far ? far : place < -far ? -far : place;
    if (axis->fraction_bits) {
        double steps = 1 << axis->fraction_bits;
        place = __builtin_floor(place * steps) / steps * axis->size;
    }
    long long position = __builtin_floor(place * 256 + (is_filtered ? -127.5 : 0)), last = 256ll * (axis->size - 1);
    if (axis->mode == cudaAddressModeClamp) position = position < 0 ? 0 : position > last ? last : position;
    return is_filtered ? position : position & ~255;
}

// A corner's weight in the low 9 bits, and above them the offset of its texel, or -1. `x`, `y` and `z` are positions.
PF_TEXTURE_FUNCTION long long corner_of(const pf_texture *texture, long long x, long long y, long long z, int corner) {
    int weight = pf_texel_weight(corner, x & 255, y & 255, z & 255);
    if (!weight) return 0;
    x = pf_texel_index(texture->axes, (x >> 8) + (corner & 1));
    y = pf_texel_index(texture->axes + 1, (y >> 8) + (corner >> 1 & 1));
    z = pf_texel_index(texture->axes + 2, (z >> 8) + (corner >> 2));
    if ((x | y | z) < 0) return weight - 512;
    return weight + 512 * ((z * texture->axes[1].size + y) * texture->pitch + x * texture->channels * texture->channel_bytes);
}

// The number that a channel's bits stand for.
PF_TEXTURE_FUNCTION double value_of(int kind, int bytes, unsigned bits) {
    if (kind == cudaChannelFormatKindUnsigned) return bits;
    if (kind == cudaChannelFormatKindSigned) return (int)(bits << (32 - 8 * bytes)) >> (32 - 8 * bytes);
    if (bytes == 4) return __builtin_bit_cast(float, bits);
    // A half has a float's layout, with a smaller bias.
    unsigned rest = (bits & 0x7fff) << 13;
    float size = rest >= 0x7c00 << 13 ? __builtin_bit_cast(float, rest | 0x7f800000) : __builtin_bit_cast(float, rest) * 0x1p112f;
    return bits & 0x8000 ? -size : size;
}

// The 32 bits that a fetch gives for a weighted sum of those.
PF_TEXTURE_FUNCTION unsigned result_of(const pf_texture *texture, int kind, double sum) {
    // A tie goes away from zero.
    if (kind == cudaChannelFormatKindFloat) return __builtin_bit_cast(unsigned, (float)(sum * (1 + 0x1p-45)));
    if (!texture->is_normalised) return (long long)sum;
    bool is_signed = kind == cudaChannelFormatKindSigned;
    double fraction = sum / ((1 << (8 * texture->channel_bytes - is_signed)) - 1), steps = is_signed ? 32767 : 65535;
    if (texture->is_filtered) fraction = __builtin_floor(fraction * steps + 0.500001) / steps;
    return __builtin_bit_cast(unsigned, (float)(fraction < -1 ? -1 : fraction));
}

}

// One channel. Its loads are inlined, so that a bad one is placed at the fetch.
PF_TEXTURE_FUNCTION unsigned pf_sample(const pf_texture *texture, long long x, long long y, long long z, int channel) {
    int corners = z & 255 ? 8 : (x | y) & 255 ? 4 : 1, kind = texture->kind, bytes = texture->channel_bytes;
    double sum = -0.0;
    for (int corner = 0; corner < corners; corner++) {
        long long found = pf_not_inlined::corner_of(texture, x, y, z, corner);
        if (!(found & 511)) continue;
        const char *place = texture->texels + ((found >> 9) + channel * bytes);
        unsigned bits = found < 0    ? texture->border[channel]
                        : bytes == 4 ? *(const unsigned *)place
                        : bytes == 2 ? *(const unsigned short *)place
                                     : *(const unsigned char *)place;
        if (corners == 1 && bytes == 4) return bits;
        sum += (found & 511) / 256.0 * pf_not_inlined::value_of(kind, bytes, bits);
    }
    return pf_not_inlined::result_of(texture, kind, sum);
}

// Null, once it has said why, where a GPU gives zeros.
PF_TEXTURE_FUNCTION const pf_texture *pf_texture_for(cudaTextureObject_t handle, int shape, bool wants_float) {
    const pf_texture *texture = (const pf_texture *)handle;
    if (handle < 1 << 16 || texture->self != handle) return pf_no_texture(0, 0), nullptr;
    if (texture->shape == pf_destroyed) return pf_texture_destroyed(0, 0), nullptr;
    if (texture->shape != shape) return pf_wrong_fetch(texture->shape, shape), nullptr;
    if (wants_float != (texture->kind == cudaChannelFormatKindFloat || texture->is_normalised)) pf_wrong_texel_type(!wants_float, 0);
    return texture;
}

// `index` is the texel of linear memory, or the layer.
template <class T, int shape> PF_TEXTURE_FUNCTION T pf_fetch(cudaTextureObject_t handle, float x, float y, float z, int index) {
    typedef decltype(pf_channel_of<T>(0)) Channel;
    static_assert(__is_arithmetic(Channel) && sizeof(Channel) <= 4 && sizeof(T) != 3 * sizeof(Channel),
                  "a texel is 1, 2 or 4 floats, or integers of up to 32 bits");
    T result = T();
    const pf_texture *texture = pf_texture_for(handle, shape, __is_floating_point(Channel));
    if (!texture) return result;
    long long across = 256ll * index, down = 0, deep = 0;
    if constexpr (shape != pf_linear) {
        across = pf_not_inlined::position_of(texture->axes, x, texture->is_filtered);
        down = pf_not_inlined::position_of(texture->axes + 1, y, texture->is_filtered);
    }
    if constexpr (shape == pf_volume) deep = pf_not_inlined::position_of(texture->axes + 2, z, texture->is_filtered);
    if constexpr (shape >= pf_layered_rows) deep = 256ll * ((unsigned)index < texture->axes[2].size ? index : texture->axes[2].size - 1);
    for (int channel = 0; channel < sizeof(T) / sizeof(Channel) && channel < texture->channels; channel++) {
        unsigned bits = pf_sample(texture, across, down, deep, channel);
        Channel value = bits;
        if constexpr (__is_floating_point(Channel)) value = __builtin_bit_cast(float, bits);
        if constexpr (__is_same(T, Channel)) result = value;
        else ((Channel *)&result)[channel] = value;
    }
    return result;
}

#define PF_FETCH(name, shape, parameters, ...)                                                            \
    template <class T> PF_TEXTURE_FUNCTION T name(cudaTextureObject_t texture, PF_PARAMETERS parameters) { \
        return pf_fetch<T, shape>(texture, __VA_ARGS__);                                                  \
    }                                                                                                     \
    template <class T> PF_TEXTURE_FUNCTION void name(T *result, cudaTextureObject_t texture, PF_PARAMETERS parameters) { \
        *result = pf_fetch<T, shape>(texture, __VA_ARGS__);                                               \
    }
PF_FETCH(tex1Dfetch, pf_linear, (int index), 0, 0, 0, index)
PF_FETCH(tex1D, pf_flat, (float x), x, 0, 0, 0)
PF_FETCH(tex2D, pf_flat, (float x, float y), x, y, 0, 0)
PF_FETCH(tex3D, pf_volume, (float x, float y, float z), x, y, z, 0)
PF_FETCH(tex1DLayered, pf_layered_rows, (float x, int layer), x, 0, 0, layer)
PF_FETCH(tex2DLayered, pf_layered_planes, (float x, float y, int layer), x, y, 0, layer)
