/* Picks the widest instruction set that the processor has and MMDCORE_ISA allows. */
#include <stdlib.h>
#include <string.h>

#include "simd.h"

extern const primitives primitives_baseline, primitives_avx2, primitives_avx512;

const primitives *simd = &primitives_baseline;

#if defined(__x86_64__)
__attribute__((constructor)) static void choose_primitives(void) {
    const char *cap = getenv("MMDCORE_ISA");
    __builtin_cpu_init();
    if (cap && strcmp(cap, "baseline") == 0) return;
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma")) return;
    simd = &primitives_avx2;
    if (cap && strcmp(cap, "avx2") == 0) return;
    if (!__builtin_cpu_supports("avx512f") || !__builtin_cpu_supports("avx512dq")) return;
    simd = &primitives_avx512;
}
#endif
