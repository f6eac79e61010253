/* What the library says of itself. */
#include "mmdcore.h"
#include "simd/simd.h"

const char *mmd_version(void) { return MMD_BUILD_VERSION; }

const char *mmd_instruction_set(void) { return simd->name; }

const char *mmd_status_message(mmd_status status) {
    switch (status) {
    case MMD_OK: return "success";
    case MMD_NULL_POINTER: return "a required pointer is null";
    case MMD_BAD_SIZE: return "a size is too small, or too large to address";
    case MMD_BAD_OPTION: return "an option is outside its range";
    case MMD_NOT_FINITE: return "an input holds NaN, infinity or values too large or small to square";
    case MMD_NO_MEMORY: return "there is not enough memory";
    }
    return "unknown status";
}
