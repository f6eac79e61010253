"""Cohorts with a known truth."""

from mmdcore.simulate.demo import demo_tables
from mmdcore.simulate.mediation import SCENARIOS as MEDIATION_SCENARIOS
from mmdcore.simulate.mediation import MediationStudy, mediation_scenario
from mmdcore.simulate.mediation_paper import NPEM_STUDIES, npem_study
from mmdcore.simulate.pathways import (
    PATHWAY_SCENARIOS,
    PATHWAY_STUDIES,
    SimulatedPathway,
    decoy_metabolites,
    gaussian_design,
    pathway_scenario,
)

__all__ = [
    "MEDIATION_SCENARIOS",
    "NPEM_STUDIES",
    "PATHWAY_SCENARIOS",
    "PATHWAY_STUDIES",
    "MediationStudy",
    "SimulatedPathway",
    "decoy_metabolites",
    "demo_tables",
    "gaussian_design",
    "mediation_scenario",
    "npem_study",
    "pathway_scenario",
]
