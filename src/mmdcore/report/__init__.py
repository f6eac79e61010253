"""Figures and the HTML page. Each figure takes an `ax`, and returns its matplotlib Figure."""

from mmdcore.report.mediation_figures import plot_evidence, plot_legs, plot_network
from mmdcore.report.page import render
from mmdcore.report.pathway_figures import (
    plot_effects,
    plot_qq,
    plot_roles,
    plot_skill,
    plot_volcano,
)

__all__ = [
    "plot_effects",
    "plot_evidence",
    "plot_legs",
    "plot_network",
    "plot_qq",
    "plot_roles",
    "plot_skill",
    "plot_volcano",
    "render",
]
