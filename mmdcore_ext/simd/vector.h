/* The hardware's own vector, for the instruction set that this file is being compiled for. */
#ifndef MMD_VECTOR_H
#define MMD_VECTOR_H

#include <stdint.h>
#include <string.h>

#include "simd.h"

#if defined(__x86_64__)
#include <immintrin.h>
#endif

/* A product tile of TILE_ROWS by TILE_VECTORS must fit in the registers, with room to load. */
#if defined(__AVX512F__)
enum { LANES = 8, TILE_ROWS = 8, TILE_VECTORS = 3 };
#elif defined(__AVX2__)
enum { LANES = 4, TILE_ROWS = 4, TILE_VECTORS = 3 };
#elif defined(__aarch64__)
enum { LANES = 2, TILE_ROWS = 4, TILE_VECTORS = 4 };
#else
enum { LANES = 2, TILE_ROWS = 4, TILE_VECTORS = 2 };
#endif

typedef double vec __attribute__((vector_size(8 * LANES)));
typedef int64_t ivec __attribute__((vector_size(8 * LANES)));
typedef uint64_t uvec __attribute__((vector_size(8 * LANES)));

#define INLINE static inline __attribute__((always_inline))
#define UNROLL _Pragma("GCC unroll 16")

INLINE ptrdiff_t smaller(ptrdiff_t a, ptrdiff_t b) { return a < b ? a : b; }

INLINE vec load(const double *x) {
    vec v;
    memcpy(&v, x, sizeof v);
    return v;
}

INLINE void store(double *x, vec v) { memcpy(x, &v, sizeof v); }

/* The first count lanes, 0 <= count <= LANES, and zeros in the rest. */
INLINE vec load_first(const double *x, ptrdiff_t count) {
#if defined(__AVX512F__)
    return _mm512_maskz_loadu_pd((__mmask8)((1u << count) - 1), x);
#elif defined(__AVX2__)
    return _mm256_maskload_pd(x, (__m256i)((ivec){0, 1, 2, 3} < count));
#else
    return (vec){count > 0 ? x[0] : 0, count > 1 ? x[1] : 0};
#endif
}

INLINE void store_first(double *x, vec v, ptrdiff_t count) {
#if defined(__AVX512F__)
    _mm512_mask_storeu_pd(x, (__mmask8)((1u << count) - 1), v);
#elif defined(__AVX2__)
    _mm256_maskstore_pd(x, (__m256i)((ivec){0, 1, 2, 3} < count), v);
#else
    if (count > 0) x[0] = v[0];
    if (count > 1) x[1] = v[1];
#endif
}

INLINE double total(vec v) {
#if defined(__AVX512F__)
    return _mm512_reduce_add_pd(v);
#elif defined(__AVX2__)
    return (v[0] + v[2]) + (v[1] + v[3]);
#else
    return v[0] + v[1];
#endif
}

/* Bit i is set where abs(v[i]) > bound. */
INLINE unsigned lanes_beyond(vec v, double bound) {
    vec size = (vec)((ivec)v & INT64_MAX);
#if defined(__AVX512F__)
    return _mm512_cmp_pd_mask(size, _mm512_set1_pd(bound), _CMP_GT_OQ);
#elif defined(__AVX2__)
    return (unsigned)_mm256_movemask_pd((vec)(size > bound));
#else
    return (unsigned)(size[0] > bound) | (unsigned)(size[1] > bound) << 1;
#endif
}

/* The smaller of each pair of lanes goes to low, and the larger to high. */
INLINE void order(double *low, double *high) {
    vec a = load(low), b = load(high);
#if defined(__AVX512F__)
    store(low, _mm512_min_pd(a, b));
    store(high, _mm512_max_pd(a, b));
#else
    ivec change = ((ivec)a ^ (ivec)b) & (a > b);
    store(low, (vec)((ivec)a ^ change));
    store(high, (vec)((ivec)b ^ change));
#endif
}

enum { EXP_BATCH = LANES == 8 ? 6 : 4 };

/* x = exp(x) for up to EXP_BATCH vectors, whose long chains of operations then overlap.
 * exp(x) = 2^k * exp(r) with abs(r) <= log(2) / 2, and exp(r) from its Taylor series. */
INLINE void exp_batch(const int count, vec *x) {
    static const double series[] = {
        1 / 479001600., 1 / 39916800., 1 / 3628800., 1 / 362880., 1 / 40320., 1 / 5040.,
        1 / 720.,       1 / 120.,      1 / 24.,      1 / 6.,      1 / 2.,     1.,         1.};
    const double rounder = 0x1.8p52; /* adding it leaves the nearest integer in the low bits */
    vec r[EXP_BATCH], sum[EXP_BATCH], power[EXP_BATCH];
    UNROLL for (int v = 0; v < count; v++) {
        ivec in_range = x[v] > -345.0;
        vec safe = (vec)((ivec)x[v] & in_range);
        vec shifted = safe * 1.4426950408889634 + rounder, k = shifted - rounder;
        r[v] = safe - k * 6.93147180369123816490e-01 - k * 1.90821492927058770002e-10;
        power[v] = (vec)((((uvec)shifted + 1023) << 52) & (uvec)in_range);
        sum[v] = r[v] * series[0] + series[1];
    }
    UNROLL for (int i = 2; i < 13; i++)
        UNROLL for (int v = 0; v < count; v++) sum[v] = sum[v] * r[v] + series[i];
    UNROLL for (int v = 0; v < count; v++) x[v] = sum[v] * power[v];
}

INLINE vec exp_nonpositive(vec x) {
    exp_batch(1, &x);
    return x;
}

#endif
