"""Tables to aligned, transformed numbers, with a record of all that was dropped or changed."""

from mmdcore.prepare.cohort import Cohort
from mmdcore.prepare.mediation import MediationData, MediationOptions, prepare_mediation
from mmdcore.prepare.options import PathwayOptions
from mmdcore.prepare.pathways import ExternalData, PathwayData, prepare_pathways
from mmdcore.prepare.record import Record

__all__ = [
    "Cohort",
    "ExternalData",
    "MediationData",
    "MediationOptions",
    "PathwayData",
    "PathwayOptions",
    "Record",
    "prepare_mediation",
    "prepare_pathways",
]
