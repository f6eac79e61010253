"""Microbe-metabolite-disease pathways and nonparametric mediation, on a compiled core."""

from mmdcore.errors import InputError
from mmdcore.kernels._runtime import instruction_set, version
from mmdcore.kernels.lasso import lasso_cv, lasso_path

__version__ = version()

__all__ = ["InputError", "instruction_set", "lasso_cv", "lasso_path"]
