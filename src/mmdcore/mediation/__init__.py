"""Taxa as mediators: the published NPEM procedures, and a calibrated test that extends them."""

from mmdcore.mediation.analysis import METHODS, check_mediators, find_mediators, npem
from mmdcore.mediation.published import PENALTIES

__all__ = ["METHODS", "PENALTIES", "check_mediators", "find_mediators", "npem"]
