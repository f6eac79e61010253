"""Out-of-fold R² of a lasso, computed without the GIL."""

import numpy as np

from mmdcore cimport capi


def out_of_fold_r2(const double[:, ::1] x, const double[::1] y):
    if len(x) != len(y) or not x.size:
        raise ValueError("x and y need the same samples")
    cdef double[::1] coefs = np.empty(x.shape[1])
    cdef double intercept
    cdef capi.mmd_lasso_fit fit
    cdef capi.mmd_status status
    with nogil:
        status = capi.lasso_cv(x.shape[0], x.shape[1], 1, &x[0, 0], &y[0], NULL, &fit, &coefs[0],
                               &intercept)
    if status != capi.MMD_OK:
        raise ValueError(capi.status_message(status).decode())
    return 1 - fit.error / fit.null_error
