#pragma once

#ifdef __cplusplus
extern "C"
#endif
// Both images are in the host's memory, and have width * height bytes.
void blur(const unsigned char *in, unsigned char *out, int width, int height);
