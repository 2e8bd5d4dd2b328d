// Checks the string and formatted-I/O functions against their buffers. host/library.py says which gets what.
#include <stdarg.h>

#include "support.h"

// Checks the read of a string, or of its first `most` bytes. Returns its length, as far as that is inside its memory.
u64 pf_check_string(const char *text, u64 most) {
    u64 address = (u64)text;
    if (!text || !most) return 0;  // Some functions take a null, and the others fault by themselves.
    u64 room = room_at(address), length = strnlen(text, most < room ? most : room);
    u64 size = length < most ? length + 1 : most;
    pf_use_range(address, size, 1);
    pf_check_range(address, size, 1, ACTION_READ);
    return length;
}

// How many of these bytes may be written. They count as set.
static u64 writable(char *to, u64 size) {
    size = pf_check_range((u64)to, size, 1, ACTION_WRITE);
    pf_mark_set((u64)to, size);
    return size;
}

// Writes `length` bytes and a terminator, or as many as fit.
static void put_string(char *to, const char *from, u64 length) {
    u64 size = writable(to, length + 1);
    memmove(to, from, size < length ? size : length);
    if (size > length) to[length] = 0;
}

char *pf_strcpy(char *to, const char *from) { return put_string(to, from, pf_check_string(from, -1)), to; }

char *pf_strncat(char *to, const char *from, size_t most) {
    u64 end = pf_check_string(to, -1);
    return put_string(to + end, from, pf_check_string(from, most)), to;
}
char *pf_strcat(char *to, const char *from) { return pf_strncat(to, from, -1); }

// What these write goes by their input, so a size that is too large is no fault until it is used.
char *pf_fgets(char *to, int size, FILE *file) {
    if (size <= 0 || room_at((u64)to) >= (u64)size) return fgets(to, size, file) ? writable(to, strlen(to) + 1), to : NULL;
    char *line = malloc(size), *result = fgets(line, size, file) ? put_string(to, line, strlen(line)), to : NULL;
    return free(line), result;
}

int pf_vsnprintf(char *to, size_t size, const char *format, va_list arguments) {
    u64 room = size ? room_at((u64)to) : 0;
    int length = vsnprintf(to, size < room ? size : room, format, arguments);
    if (length >= 0 && size) writable(to, (u64)length < size ? length + 1 : size);
    return length;
}
int pf_vsprintf(char *to, const char *format, va_list arguments) { return pf_vsnprintf(to, -1, format, arguments); }

int pf_snprintf(char *to, size_t size, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    int length = pf_vsnprintf(to, size, format, arguments);
    va_end(arguments);
    return length;
}

int pf_sprintf(char *to, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    int length = pf_vsprintf(to, format, arguments);
    va_end(arguments);
    return length;
}

static u64 take_number(const char **format) {
    u64 number = 0;
    while (**format >= '0' && **format <= '9') number = 10 * number + *(*format)++ - '0';
    return number;
}

// Moves past a length modifier, and returns the size of the integer that it stands for.
static u64 take_size(const char **format) {
    u64 size = sizeof(int);
    for (int longs = 0; **format && strchr("hlLjzt", **format); ++*format)
        size = **format == 'h' ? size / 2 : **format == 'l' && !longs++ ? sizeof(long) : 8;
    return size;
}

// Before a `printf`. Each argument after the format is one of the `words`.
void pf_check_printing(const char *format, const u64 *words, u64 count) {
    const u64 *end = words + count;
    for (pf_check_string(format, -1); format && words < end && (format = strchr(format, '%')); format++) {
        format += 1 + strspn(format + 1, "-+ #0'");
        if (*format == '*') format++, words++;
        take_number(&format);
        int64_t precision = -1;
        if (*format == '.' && *++format == '*') format++, precision = words < end ? (int)*words++ : -1;
        else if (format[-1] == '.') precision = take_number(&format);
        bool is_wide = *format == 'l';
        take_size(&format);
        if (!*format || *format == '$' || words >= end) return;
        if (*format == 's' && !is_wide) pf_check_string((char *)*words, precision);
        if (*format != '%' && *format != 'm') words++;
    }
}

// After a `scanf` that has stored `stored` values.
void pf_check_scanned(const char *format, const u64 *words, u64 count, int stored) {
    for (const u64 *end = words + count; words < end && (format = strchr(format, '%')); format++) {
        bool is_skipped = *++format == '*';
        format += is_skipped;
        u64 width = take_number(&format);
        bool allocates = *format == 'm';
        format += allocates;
        char modifier = *format;
        u64 size = take_size(&format);
        char conversion = *format;
        if (conversion == '[') format += 1 + (format[1] == '^'), format = *format ? strchr(format + 1, ']') : NULL;
        if (!format || !conversion || conversion == '$') return;
        if (is_skipped || conversion == '%') continue;
        if (conversion != 'n' && stored-- <= 0) return;
        char *to = (char *)*words++;
        if (allocates || conversion == 'p') size = sizeof(void *);
        else if (conversion == 'c') size = width ? width : 1;
        else if (conversion == 's' || conversion == '[') size = strlen(to) + 1;
        else if (strchr("aefgAEFG", conversion)) size = modifier == 'L' ? sizeof(long double) : modifier == 'l' ? 8 : 4;
        writable(to, size);
    }
}
