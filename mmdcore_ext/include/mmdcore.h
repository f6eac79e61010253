/* mmdcore: lasso and mutual-information kernels that need only the C library.
 *
 * Layout     Every matrix is dense, row-major doubles with one sample a row, as a C-ordered NumPy
 *            array is. No alignment is required.
 * Ownership  The caller owns every pointer. A function reads its inputs, writes its outputs, and
 *            frees its own scratch memory before it returns. Outputs must not overlap inputs.
 * Threads    Every function is re-entrant, and none starts a thread. Split the columns among your
 *            own threads: a column's result does not depend on the others in the call.
 * Errors     Functions return an mmd_status and never print or abort. After an error the outputs
 *            are unspecified.
 */
#ifndef MMDCORE_H
#define MMDCORE_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

#define MMD_API __attribute__((visibility("default")))

typedef enum {
    MMD_OK = 0,
    MMD_NULL_POINTER = 1, /* a required pointer is NULL */
    MMD_BAD_SIZE = 2,     /* a size is too small, or a product of sizes overflows */
    MMD_BAD_OPTION = 3,   /* an option is outside its range */
    MMD_NOT_FINITE = 4,   /* an input holds NaN or infinity, or is too large to square */
    MMD_NO_MEMORY = 5     /* scratch memory could not be allocated */
} mmd_status;

/* The library's version, such as "0.1.0". */
MMD_API const char *mmd_version(void);
/* A sentence for a status. The string is static. */
MMD_API const char *mmd_status_message(mmd_status status);
/* "baseline", "avx2" or "avx512". The environment variable MMDCORE_ISA caps the choice. */
MMD_API const char *mmd_instruction_set(void);

#ifdef __cplusplus
}
#endif

#endif
