// Gives `read` and `write` the 64-bit sizes that they have elsewhere, by which host/library.py knows them.
#pragma once
#define read pf_narrow_read
#define write pf_narrow_write
#include_next <io.h>
#undef read
#undef write

#ifdef __cplusplus
extern "C" {
#endif
ssize_t read(int, void *, size_t);
ssize_t write(int, const void *, size_t);
#ifdef __cplusplus
}
#endif
