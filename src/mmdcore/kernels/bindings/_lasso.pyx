"""The lasso kernels on arrays. Callers in kernels/lasso.py have checked the shapes."""

import numpy as np

from lasso.layers cimport (
    assign_folds,
    check_options,
    debias_block,
    design,
    design_fill,
    design_numbers,
    design_shape,
    predict_block,
    refit_block,
    validate_block,
)
from support cimport (
    mmd_debiased,
    mmd_lasso_defaults,
    mmd_lasso_fit,
    mmd_lasso_options,
    mmd_lasso_path,
    mmd_status,
)

from mmdcore.kernels._runtime import raise_for_status

FIT = np.dtype(
    [(name, "f8") for name in ("penalty", "error", "null_error", "slope", "correlation", "rss")]
    + [("nonzero", np.intp), ("converged", np.intc)],
    align=True,
)
DEBIASED = np.dtype(
    [(name, "f8") for name in ("effect", "standard_error", "p_value", "sigma")]
    + [("converged", np.intc)],
    align=True,
)


cdef const double *address(const double[::1] values) noexcept:
    return &values[0] if values is not None and len(values) else NULL


cdef mmd_lasso_options read_options(settings, ptrdiff_t n, const double[:, ::1] covariates):
    """The pointers are borrowed from the arguments."""
    cdef mmd_lasso_options options = mmd_lasso_defaults()
    options.n_lambdas = settings.path_length
    options.min_ratio = settings.min_ratio or 0
    options.lambdas = address(settings.lambdas)
    options.standardise = settings.standardise
    options.tolerance = settings.tolerance
    options.max_sweeps = settings.max_sweeps
    options.full_path = settings.full_path
    if covariates is not None:
        options.covariates, options.n_covariates = &covariates[0, 0], covariates.shape[1]
    raise_for_status(check_options(n, &options))
    return options


cdef design read_design(source):
    cdef design d = design_shape(source.n, source.p, source.covariates, source.splits)
    cdef const ptrdiff_t[::1] indices = source.indices
    d.numbers, d.indices = <double *>address(source.numbers), <ptrdiff_t *>&indices[0]
    return d


def path(const double[:, ::1] x, const double[::1] y, const double[:, ::1] covariates, settings):
    cdef mmd_lasso_options options = read_options(settings, len(x), covariates)
    cdef double[::1] lambdas = np.empty(options.n_lambdas)
    cdef double[:, ::1] coefs = np.empty((options.n_lambdas, x.shape[1]))
    cdef double[:, ::1] fixed = np.empty((options.n_lambdas, 1 + options.n_covariates))
    cdef int[::1] converged = np.empty(options.n_lambdas, np.intc)
    cdef mmd_status status
    with nogil:
        status = mmd_lasso_path(x.shape[0], x.shape[1], &x[0, 0], &y[0], &options, &lambdas[0],
                                &coefs[0, 0], &fixed[0, 0], &converged[0])
    raise_for_status(status)
    return lambdas.base, coefs.base, fixed.base, converged.base.astype(bool)


def held_out_samples(ptrdiff_t n, ptrdiff_t folds, ptrdiff_t repeats, seed,
                     const ptrdiff_t[::1] groups):
    cdef mmd_lasso_options options = mmd_lasso_defaults()
    cdef unsigned char[:, ::1] held_out = np.empty((1 + folds * repeats, n), np.uint8)
    options.folds, options.repeats, options.seed = folds, repeats, seed % 2**64
    if groups is not None:
        options.groups = &groups[0]
    raise_for_status(assign_folds(n, &options, &held_out[0, 0]))
    return held_out.base.view(bool)


def count_numbers(ptrdiff_t n, ptrdiff_t p, ptrdiff_t covariates, ptrdiff_t splits):
    cdef design d = design_shape(n, p, covariates, splits)
    return int(design_numbers(&d))


def fill(target, const double[:, ::1] x, const double[:, ::1] covariates, held_out):
    cdef mmd_lasso_options options = read_options(target.settings, len(x), covariates)
    cdef design d = read_design(target)
    cdef const unsigned char[:, ::1] flags = held_out.view(np.uint8)
    cdef mmd_status status
    with nogil:
        status = design_fill(&d, &x[0, 0], options.covariates, options.standardise, &flags[0, 0])
    raise_for_status(status)


def validate(source, const double[:, ::1] y):
    cdef design d = read_design(source)
    cdef mmd_lasso_options options = read_options(source.settings, d.n, None)
    cdef ptrdiff_t k = y.shape[1]
    cdef mmd_lasso_fit[::1] fits = np.zeros(k, FIT)
    cdef double[:, ::1] coefs = np.empty((k, d.p)), fixed = np.empty((k, d.terms))
    cdef double[:, ::1] lambdas = np.empty((k, options.n_lambdas))
    cdef double[:, ::1] errors = np.empty((k, options.n_lambdas))
    cdef mmd_status status
    with nogil:
        status = validate_block(&d, &options, k, &y[0, 0], &fits[0], &coefs[0, 0], &fixed[0, 0],
                                &lambdas[0, 0], &errors[0, 0])
    raise_for_status(status)
    return fits.base, coefs.base, fixed.base, lambdas.base, errors.base


def refit(source, const double[:, ::1] y, const double[:, ::1] extras, const double[::1] penalties):
    cdef design d = read_design(source)
    cdef mmd_lasso_options options = read_options(source.settings, d.n, None)
    cdef double[:, ::1] coefs = np.empty((len(y), d.p))
    cdef const double *extra = NULL
    cdef mmd_status status
    if extras is not None:
        extra = &extras[0, 0]
    with nogil:
        status = refit_block(&d, &options, y.shape[0], &y[0, 0], extra, &penalties[0], &coefs[0, 0])
    raise_for_status(status)
    return coefs.base


def predict(const double[:, ::1] x, const double[:, ::1] gamma):
    cdef double[:, ::1] out = np.empty((len(gamma), len(x)))
    with nogil:
        predict_block(x.shape[0], x.shape[1], gamma.shape[0], &x[0, 0], &gamma[0, 0], &out[0, 0])
    return out.base


def debias(source, const double[::1] y, const double[:, ::1] m):
    cdef design d = read_design(source)
    cdef mmd_lasso_options options = read_options(source.settings, d.n, None)
    cdef ptrdiff_t k = len(m)
    cdef mmd_debiased[::1] effects = np.zeros(k, DEBIASED)
    cdef mmd_lasso_fit[::1] outcome = np.zeros(k, FIT), projection = np.zeros(k, FIT)
    cdef double[:, ::1] beta = np.empty((k, d.p)), b = np.empty((k, d.p))
    cdef mmd_status status
    with nogil:
        status = debias_block(&d, &options, k, &y[0], &m[0, 0], &effects[0], &outcome[0],
                              &beta[0, 0], &projection[0], &b[0, 0])
    raise_for_status(status)
    return effects.base, outcome.base, beta.base, projection.base, b.base
