"""Microbe-metabolite-disease pathways and nonparametric mediation, on a compiled core."""

from mmdcore.errors import InputError
from mmdcore.kernels._runtime import instruction_set, version

__version__ = version()

__all__ = ["InputError", "instruction_set"]
