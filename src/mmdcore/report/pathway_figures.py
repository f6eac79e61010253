"""Figures of a pathway result."""

import textwrap
from typing import Any

import numpy as np
import scipy
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from mmdcore.errors import InputError
from mmdcore.pathways.roles import ROLES
from mmdcore.report.drawing import (
    BLUE,
    GREEN,
    GREY,
    INK,
    ORANGE,
    PLAIN,
    canvas,
    distinct_names,
    evidence,
    label_axes,
    legend,
    node,
    require_kind,
    scatter_features,
)
from mmdcore.results import PathwayResult, Result, short_name

_ROLE_STYLES = {"G2": (BLUE, "o"), "G1": (ORANGE, "s"), "G3": (GREEN, "^")}
_EVIDENCE = "−log₁₀ p"


def plot_volcano(result: PathwayResult, ax: Axes | None = None) -> Figure:
    """Each metabolite's effect against the evidence for it."""
    require_kind(result, PathwayResult)
    figure, ax = canvas(ax)
    rows = result.ranked
    ax.axvline(0, color=GREY, linewidth=0.6)
    scatter_features(ax, result, rows["effect"].to_numpy(), evidence(rows["p_value"]))
    label_axes(ax, _effect_label(result), _EVIDENCE)
    return figure


def plot_effects(result: PathwayResult, ax: Axes | None = None, *, top: int = 15) -> Figure:
    """Effects and 95% intervals for the `top` smallest p-values. An arrow marks a cut interval."""
    require_kind(result, PathwayResult)
    rows = result.ranked.head(top)
    figure, ax = canvas(ax, max(0.9 + 0.19 * len(rows), 2))
    effect, ends = rows["effect"].to_numpy(), rows[["ci_low", "ci_high"]].to_numpy()
    reach = 3 * np.max(abs(effect), initial=1e-300)
    hits = rows["q_value"] <= result.settings["level"]
    for place, hit in enumerate(hits):
        colour = ORANGE if hit else GREY
        ax.plot(np.clip(ends[place], -reach, reach), [place, place], color=colour, linewidth=1.4)
        ax.plot(effect[place], place, "D" if hit else "o", color=colour, markersize=4.5)
        for end in ends[place][abs(ends[place]) > reach]:
            ax.plot(np.sign(end) * reach, place, ">" if end > 0 else "<", color=colour, ms=4)
    ax.axvline(0, color=INK, linewidth=0.6)
    ax.set_yticks(range(len(rows)), distinct_names(rows.index, 26), fontsize=8.5, **PLAIN)
    ax.set_ylim(max(len(rows), 1) - 0.4, -0.6)
    label_axes(ax, _effect_label(result), "")
    return figure


def plot_skill(result: PathwayResult, ax: Axes | None = None) -> Figure:
    """How well the microbes predict each metabolite, against the evidence for its effect."""
    require_kind(result, PathwayResult)
    figure, ax = canvas(ax)
    rows = result.ranked
    scatter_features(ax, result, rows["prediction_r2"].to_numpy(), evidence(rows["p_value"]))
    label_axes(ax, "Out-of-fold R² from the microbes", _EVIDENCE)
    return figure


def plot_qq(result: Result, ax: Axes | None = None) -> Figure:
    """The p-values against those that chance would give, with a 95% band for independent tests."""
    figure, ax = canvas(ax)
    count = len(result.ranked)
    expected = evidence(np.arange(1, count + 1) / (count + 1))
    if count:
        ranks = np.unique(np.geomspace(1, count, 60).round().astype(int))
        band = (scipy.special.betaincinv(ranks, count + 1 - ranks, q) for q in (0.025, 0.975))
        low, high = map(evidence, band)
        ax.fill_between(expected[ranks - 1], low, high, color=BLUE, alpha=0.12, linewidth=0)
        ax.plot([0, expected[0]], [0, expected[0]], color=BLUE, linewidth=0.8)
    scatter_features(ax, result, expected, evidence(result.ranked["p_value"]), names=False)
    label_axes(ax, f"Expected {_EVIDENCE}", f"Observed {_EVIDENCE}")
    return figure


def plot_roles(
    result: PathwayResult, metabolite: Any, ax: Axes | None = None, *, top: int = 12
) -> Figure:
    """A metabolite's `top` microbes by role, the steadiest first. A dashed line is negative."""
    require_kind(result, PathwayResult)
    if metabolite not in result.ranked.index:
        raise InputError(f"{metabolite!r} was not tested. Choose a metabolite with a p-value.")
    rows = result.roles[result.roles["metabolite"].isin([metabolite])]
    makes, acts = rows["role"] != "G3", rows["role"] != "G2"
    sizes = rows[["gamma", "beta"]].abs().where(np.column_stack([makes, acts]), 0)
    sizes = (sizes / sizes.max()).fillna(0)
    steadiness = rows[["gamma_stability", "beta_stability"]].fillna(1).to_numpy()
    chosen = (sizes * steadiness).max(axis=1).nlargest(top).index
    order = rows["role"][chosen].astype(str).map(list(_ROLE_STYLES).index)
    rows = rows.loc[order.sort_values(kind="stable").index]

    figure, ax = canvas(ax, 1.1 + 0.2 * max(len(rows), 7))
    ends = {"gamma": (0.86, 0.8), "beta": (0.86, 0.12)}
    heights = np.linspace(1, 0, len(rows) + 2)[1:-1] * 1.1 - 0.05
    labels = distinct_names(rows["microbe"].tolist(), 32)
    for (index, row), height, label in zip(rows.iterrows(), heights, labels, strict=True):
        colour, marker = _ROLE_STYLES[row["role"]]
        for leg, (x, y) in ends.items():
            if size := sizes[leg].to_dict()[index]:
                line = "-" if row[leg] > 0 else "--"
                ax.plot([0.46, x - 0.05], [height, y], line, color=colour, lw=0.5 + 1.8 * size)
        ax.plot(0.46, height, marker, color=colour, markersize=5.5)
        ax.text(0.435, height, label, ha="right", va="center", fontsize=8.5, **PLAIN)
    ax.annotate("", (0.86, 0.22), (0.86, 0.7), arrowprops={"arrowstyle": "-|>", "color": INK})
    effect = result.table["effect"].iloc[result.table.index.get_loc(metabolite)]
    ax.text(0.875, 0.47, f"{effect:+.2g}".replace("-", "−", 1), fontsize=9)
    for end, name in zip(ends.values(), (metabolite, result.facts["outcome"]["name"]), strict=True):
        node(ax, end, textwrap.fill(short_name(name, 42), 15), INK)
    styles = {
        f"{role} {ROLES[role]}": {"color": colour, "marker": marker, "linestyle": ""}
        for role, (colour, marker) in _ROLE_STYLES.items()
    }
    legend(ax, styles)
    ax.set(xlim=(0, 1), ylim=(0, 1))
    ax.set_axis_off()
    return figure


def _effect_label(result: PathwayResult) -> str:
    word = "Association with" if result.method == "target-only" else "Effect on"
    return textwrap.fill(f"{word} {result.facts['outcome']['unit']}"[:90], 40)
