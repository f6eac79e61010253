# The vector primitives, documented in simd/simd.h.

cdef extern from "simd/simd.h" nogil:
    enum:
        SIMD_PAD

    ctypedef enum product_mode:
        PRODUCT_SET
        PRODUCT_ADD

    ctypedef struct matrix_view:
        const double *data
        ptrdiff_t row_step
        ptrdiff_t column_step

    ctypedef struct primitives:
        const char *name
        double (*dot)(ptrdiff_t, const double *, const double *) noexcept nogil
        void (*axpy)(ptrdiff_t, double, const double *, double *) noexcept nogil
        void (*dots)(ptrdiff_t, ptrdiff_t, const double *, ptrdiff_t, const double *,
                     double *) noexcept nogil
        void (*combine)(ptrdiff_t, ptrdiff_t, const double **, const double *, const double *,
                        double *) noexcept nogil
        void (*rotate)(ptrdiff_t, double, double, double *, double *) noexcept nogil
        void (*triangle_square)(ptrdiff_t, const double *, ptrdiff_t, const double *,
                                double *) noexcept nogil
        ptrdiff_t (*exceeding)(ptrdiff_t, const double *, double, ptrdiff_t *) noexcept nogil
        void (*exp)(ptrdiff_t, const double *, double *) noexcept nogil
        void (*product)(ptrdiff_t, ptrdiff_t, ptrdiff_t, matrix_view, matrix_view, double *,
                        ptrdiff_t, product_mode) noexcept nogil
        void (*kernel_row)(ptrdiff_t, ptrdiff_t, const double *, ptrdiff_t, double *,
                           double *) noexcept nogil
        void (*sort_lanes)(ptrdiff_t, double *) noexcept nogil
        void (*scale_by_product)(ptrdiff_t, ptrdiff_t, ptrdiff_t, const double *, const double *,
                                 double *, ptrdiff_t) noexcept nogil

    const primitives *simd


cdef inline matrix_view matrix(const double *data, ptrdiff_t row_step,
                               ptrdiff_t column_step) noexcept nogil:
    cdef matrix_view view
    view.data = data
    view.row_step = row_step
    view.column_step = column_step
    return view


cdef inline ptrdiff_t padded(ptrdiff_t n) noexcept nogil:
    return (n + SIMD_PAD - 1) // SIMD_PAD * SIMD_PAD
