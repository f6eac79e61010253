/* What every kernel needs: checked sizes and scratch memory. */
#ifndef MMD_SUPPORT_H
#define MMD_SUPPORT_H

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "mmdcore.h"

/* Whether a matrix of this shape has a size that can be computed, with room to spare. */
static inline int valid_shape(ptrdiff_t rows, ptrdiff_t columns) {
    return rows > 0 && columns > 0 && rows <= INT32_MAX && columns <= INT32_MAX &&
           (double)rows * (double)columns < (double)PTRDIFF_MAX / 1024;
}

/* Whether no value is NaN or infinite. */
static inline int all_finite(ptrdiff_t count, const double *x) {
    uint64_t carried = 0;
    for (ptrdiff_t i = 0; i < count; i++) {
        uint64_t bits;
        memcpy(&bits, x + i, sizeof bits);
        /* Only an exponent of all ones carries into the top bit. */
        carried |= (bits & 0x7FF0000000000000u) + 0x0010000000000000u;
    }
    return !(carried >> 63);
}

/* Owns the allocations of one call. Take all that is needed, then check `failed` once. */
typedef struct {
    void *newest;
    int failed;
} scratch;

static inline scratch scratch_open(void) { return (scratch){NULL, 0}; }

/* Uninitialised room for rows * columns items of 8 bytes or fewer, on a cache line. */
static inline void *scratch_take(scratch *memory, ptrdiff_t rows, ptrdiff_t columns) {
    enum { LINE = 64 };
    char *block = NULL;
    if (!memory->failed && (double)rows * (double)columns < (double)PTRDIFF_MAX / 16)
        block = malloc((size_t)(rows * columns) * 8 + LINE + sizeof(void *));
    if (!block) {
        memory->failed = 1;
        return NULL;
    }
    memcpy(block, &memory->newest, sizeof(void *));
    memory->newest = block;
    block += sizeof(void *);
    return block + (LINE - (uintptr_t)block % LINE) % LINE;
}

static inline void scratch_close(scratch *memory) {
    while (memory->newest) {
        void *block = memory->newest;
        memcpy(&memory->newest, block, sizeof(void *));
        free(block);
    }
}

#endif
