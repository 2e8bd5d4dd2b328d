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

// The arguments after a format: a `list`, or else one word for each.
typedef struct {
    const u64 *words, *end;
    va_list *list;
} Arguments;

static bool has_more(Arguments *given) { return given->list || given->words < given->end; }

// The next argument, if it is an int or a pointer.
static u64 take_argument(Arguments *given, char conversion, char modifier, u64 size) {
    if (!given->list) return has_more(given) ? *given->words++ : 0;
    if (strchr("spn", conversion)) return (u64)va_arg(*given->list, void *);
    if (!strchr("aefgAEFG", conversion)) return size > sizeof(int) ? va_arg(*given->list, long long) : va_arg(*given->list, int);
    if (modifier == 'L') (void)va_arg(*given->list, long double);
    else (void)va_arg(*given->list, double);
    return 0;
}

static void check_printed_strings(const char *format, Arguments *given) {
    for (pf_check_string(format, -1); format && has_more(given) && (format = strchr(format, '%')); format++) {
        format += 1 + strspn(format + 1, "-+ #0'");
        if (*format == '*') format++, take_argument(given, 'd', 0, sizeof(int));
        take_number(&format);
        int64_t precision = -1;
        if (*format == '.' && *++format == '*') format++, precision = (int)take_argument(given, 'd', 0, sizeof(int));
        else if (format[-1] == '.') precision = take_number(&format);
        char modifier = *format;
        u64 size = take_size(&format);
        if (*format == '%' || *format == 'm') continue;
        // After a conversion that is not known, neither is the place of the next argument.
        if (!*format || !strchr("diouxXcaefgAEFGspn", *format)) return;
        u64 argument = take_argument(given, *format, modifier, *format == 'c' ? sizeof(int) : size);
        if (*format == 's' && modifier != 'l') pf_check_string((char *)argument, precision);
    }
}

// Before a `printf`.
void pf_check_printing(const char *format, const u64 *words, u64 count) {
    check_printed_strings(format, &(Arguments){words, words + count});
}

static void check_listed(const char *format, va_list arguments) {
    va_list copy;
    va_copy(copy, arguments);
    check_printed_strings(format, &(Arguments){.list = &copy});
    va_end(copy);
}

static int print_into(char *to, size_t size, const char *format, va_list arguments) {
    u64 room = size ? room_at((u64)to) : 0;
    int length = vsnprintf(to, size < room ? size : room, format, arguments);
    if (length >= 0 && size) writable(to, (u64)length < size ? length + 1 : size);
    return length;
}

int pf_vfprintf(FILE *file, const char *format, va_list arguments) {
    return check_listed(format, arguments), vfprintf(file, format, arguments);
}
int pf_vprintf(const char *format, va_list arguments) { return pf_vfprintf(stdout, format, arguments); }
int pf_vsnprintf(char *to, size_t size, const char *format, va_list arguments) {
    return check_listed(format, arguments), print_into(to, size, format, arguments);
}
int pf_vsprintf(char *to, const char *format, va_list arguments) { return pf_vsnprintf(to, -1, format, arguments); }

// The arguments of these two have been checked at the call.
int pf_snprintf(char *to, size_t size, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    int length = print_into(to, size, format, arguments);
    va_end(arguments);
    return length;
}

int pf_sprintf(char *to, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    int length = print_into(to, -1, format, arguments);
    va_end(arguments);
    return length;
}

// After a function that has written a string.
void pf_check_written(char *to) { writable(to, strlen(to) + 1); }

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
