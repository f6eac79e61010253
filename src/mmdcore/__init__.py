"""Microbe-metabolite-disease pathways and nonparametric mediation, on a compiled core."""

from mmdcore.errors import InputError
from mmdcore.io import read_metadata, read_table
from mmdcore.kernels._runtime import instruction_set, version
from mmdcore.kernels.lasso import lasso_cv, lasso_path
from mmdcore.pathways.analysis import check_pathways, find_pathways
from mmdcore.pathways.mirkat import mirkat
from mmdcore.pathways.splitting import sample_splitting
from mmdcore.pathways.target_only import target_only
from mmdcore.pathways.two_stage import two_stage
from mmdcore.prepare import Cohort
from mmdcore.results import MediationResult, PathwayResult

__version__ = version()

__all__ = [
    "Cohort",
    "InputError",
    "MediationResult",
    "PathwayResult",
    "check_pathways",
    "find_pathways",
    "instruction_set",
    "lasso_cv",
    "lasso_path",
    "mirkat",
    "read_metadata",
    "read_table",
    "sample_splitting",
    "target_only",
    "two_stage",
]
