"""Microbe-metabolite-disease pathways and nonparametric mediation, on a compiled core."""

from importlib import import_module
from types import ModuleType

from mmdcore import simulate
from mmdcore.errors import InputError
from mmdcore.io import read_metadata, read_table
from mmdcore.io.folder import load
from mmdcore.kernels._runtime import instruction_set, version
from mmdcore.kernels.information import bandwidths, joint_mutual_information, mutual_information
from mmdcore.kernels.lasso import lasso_cv, lasso_path
from mmdcore.kernels.locations import get_include, get_library_dir
from mmdcore.mediation import check_mediators, find_mediators, npem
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
    "bandwidths",
    "check_mediators",
    "check_pathways",
    "find_mediators",
    "find_pathways",
    "get_include",
    "get_library_dir",
    "instruction_set",
    "joint_mutual_information",
    "lasso_cv",
    "lasso_path",
    "load",
    "mirkat",
    "mutual_information",
    "npem",
    "read_metadata",
    "read_table",
    "sample_splitting",
    "simulate",
    "target_only",
    "two_stage",
]


def __getattr__(name: str) -> ModuleType:
    # The figures need matplotlib, which is slow to import.
    if name == "report":
        return import_module("mmdcore.report")
    raise AttributeError(f"module 'mmdcore' has no attribute '{name}'")
