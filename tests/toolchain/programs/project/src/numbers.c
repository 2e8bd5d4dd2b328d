#include <stdlib.h>

#include "numbers.h"

int *read_numbers(FILE *file, int *count) {
    if (fscanf(file, "%d", count) != 1) return NULL;
    int *new = malloc(*count * sizeof *new);  /* Only C takes this line. */
    for (int i = 0; i < *count; i++) fscanf(file, "%d", new + i);
    return new;
}
