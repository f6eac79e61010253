"""Seeded folds, made here so that C and Python callers get the same ones."""

from libc.stdint cimport uint64_t
from libc.string cimport memset
from support cimport (
    MMD_BAD_OPTION,
    MMD_BAD_SIZE,
    MMD_NO_MEMORY,
    MMD_OK,
    mmd_lasso_options,
    mmd_status,
    scratch,
    scratch_close,
    scratch_open,
    take_indices,
)


cdef inline uint64_t next_random(uint64_t *state) noexcept nogil:
    """The SplitMix64 generator."""
    state[0] += 0x9E3779B97F4A7C15ULL
    cdef uint64_t z = state[0]
    z = (z ^ (z >> 30)) * 0xBF58476D1CE4E5B9ULL
    z = (z ^ (z >> 27)) * 0x94D049BB133111EBULL
    return z ^ (z >> 31)


cdef ptrdiff_t number_groups(ptrdiff_t n, const ptrdiff_t *codes, ptrdiff_t *group,
                             ptrdiff_t *seen) noexcept nogil:
    """Number the groups in order of appearance. Return their count, or -1 for a bad code."""
    cdef ptrdiff_t i, code, count = 0
    memset(seen, 0, n * sizeof(ptrdiff_t))
    for i in range(n):
        code = codes[i] if codes else i
        if not 0 <= code < n:
            return -1
        if not seen[code]:
            count += 1
            seen[code] = count
        group[i] = seen[code] - 1
    return count


cdef public mmd_status assign_folds(ptrdiff_t n, const mmd_lasso_options *options,
                                    unsigned char *held_out) noexcept nogil:
    cdef scratch memory = scratch_open()
    cdef ptrdiff_t *group = take_indices(&memory, n)
    cdef ptrdiff_t *fold = take_indices(&memory, n)
    cdef ptrdiff_t repeat, i, other, count = 0
    cdef uint64_t state = options.seed
    cdef mmd_status status = MMD_NO_MEMORY
    if not memory.failed:
        count = number_groups(n, options.groups, group, fold)
        status = MMD_BAD_OPTION if count < 0 else MMD_BAD_SIZE if count < options.folds else MMD_OK
    if status == MMD_OK:
        memset(held_out, 0, (1 + options.repeats * options.folds) * n)
        for repeat in range(options.repeats):
            for i in range(count):
                other = next_random(&state) % <uint64_t>(i + 1)
                fold[i] = fold[other]
                fold[other] = i % options.folds
            for i in range(n):
                held_out[(1 + repeat * options.folds + fold[group[i]]) * n + i] = True
    scratch_close(&memory)
    return status
