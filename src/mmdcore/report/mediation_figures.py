"""Figures of a mediation result."""

import textwrap
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from mmdcore.errors import InputError
from mmdcore.report.drawing import (
    BLUE,
    GREY,
    INK,
    ORANGE,
    PLAIN,
    PURPLE,
    WIDTH,
    canvas,
    distinct_names,
    evidence,
    figure_of,
    label_axes,
    legend,
    node,
    require_kind,
    scatter_features,
)
from mmdcore.results import MediationResult, short_name

_DIRECTIONS: dict[str, dict[str, Any]] = {
    "up": {"color": ORANGE, "linestyle": "-"},
    "down": {"color": BLUE, "linestyle": "--"},
    "other": {"color": PURPLE, "linestyle": ":"},
}


def plot_legs(result: MediationResult, ax: Axes | None = None) -> Figure:
    """Each taxon's evidence on one leg against the other. A mediator needs both."""
    require_kind(result, MediationResult)
    figure, ax = canvas(ax)
    rows, line = result.ranked, evidence(result.settings["level"]).item()
    ax.axhline(line, color=GREY, linewidth=0.6, linestyle=":")
    ax.axvline(line, color=GREY, linewidth=0.6, linestyle=":")
    scatter_features(ax, result, evidence(rows["p_exposure"]), evidence(rows["p_outcome"]))
    label_axes(ax, "Exposure to taxon, −log₁₀ p", "Taxon to outcome, −log₁₀ p")
    return figure


def plot_network(result: MediationResult, ax: Axes | None = None, *, top: int = 12) -> Figure:
    """The `top` hits between the outcome and their exposures, of which each shows three."""
    require_kind(result, MediationResult)
    hits = result.hits.head(top)
    links = (
        result.links[result.links["taxon"].isin(hits.index)].groupby("taxon", sort=False).head(3)
    )
    links = links.iloc[np.argsort(hits.index.get_indexer(pd.Index(links["taxon"])), kind="stable")]
    exposures = pd.Index(links["exposure"].unique())
    figure, ax = canvas(ax, 0.8 + 0.34 * max(len(hits), len(exposures), 4), 1.1 * WIDTH)
    left, middle = _heights(len(exposures)), _heights(len(hits))

    def edge(xs: list[float], ys: list[float], direction: str) -> None:
        ax.plot(xs, ys, linewidth=1.5, **_DIRECTIONS.get(direction, _DIRECTIONS["other"]))

    starts = left[exposures.get_indexer(pd.Index(links["exposure"]))]
    ends = middle[hits.index.get_indexer(pd.Index(links["taxon"]))]
    for start, end, direction in zip(starts, ends, links["direction"], strict=True):
        edge([0.12, 0.2, 0.36, 0.52], [start, start, end, end], direction)
    for height, direction in zip(middle, hits["direction_outcome"], strict=True):
        edge([0.52, 0.68, 0.85, 0.91], [height, height, 0.5, 0.5], direction)
    for x, heights, names, width in ((0.12, left, exposures, 16), (0.52, middle, hits.index, 26)):
        for height, label in zip(heights, distinct_names(names, width), strict=True):
            node(ax, (x, height), label, GREY)
    node(ax, (0.91, 0.5), textwrap.fill(short_name(result.facts["outcome"]["name"], 33), 11), INK)
    legend(ax, dict(zip(("rises", "falls", "other shape"), _DIRECTIONS.values(), strict=True)))
    ax.set(xlim=(0, 1), ylim=(0, 1))
    ax.set_axis_off()
    return figure


def plot_evidence(result: MediationResult, taxon: Any, ax: Sequence[Axes] | None = None) -> Figure:
    """The people behind both legs of a hit, unadjusted. `ax` is a pair of axes."""
    require_kind(result, MediationResult)
    rows = result.evidence[result.evidence["taxon"].isin([taxon])]
    if rows.empty:
        raise InputError(f"The result keeps no data for {taxon!r}. Choose one of its top hits.")
    if isinstance(ax, Axes):
        raise InputError("This figure has two panels. Pass a pair of axes.")
    if ax is None:
        ax = Figure((1.1 * WIDTH, 2.9), layout="constrained").subplots(1, 2, sharey=True)
    abundance, label = rows["abundance"].to_numpy(), "Abundance"
    if abundance.min() >= 0:
        half = abundance[abundance > 0].min() / 2
        abundance, label = np.log10(abundance + half), "log₁₀ abundance"
        label += " (lowest: absent)" if (rows["abundance"] == 0).any() else ""
    names = rows["exposure"].iloc[0], result.facts["outcome"]["name"]
    for panel, leg, name in zip(ax, ("exposure", "outcome"), names, strict=True):
        canvas(panel)
        _against(panel, rows[f"{leg}_value"].to_numpy(), rows[f"{leg}_class"], abundance)
        label_axes(panel, short_name(name, 28), label if leg == "exposure" else "")
    return figure_of(ax[0])


def _heights(count: int) -> np.ndarray:
    return 1 - (np.arange(count) + 0.5) / max(count, 1)


def _against(ax: Axes, x: np.ndarray, classes: pd.Series, y: np.ndarray) -> None:
    """Points, with the mean of each class or of each fifth."""
    points: dict[str, Any] = {"color": BLUE, "markersize": 3, "alpha": 0.5, "mew": 0}
    if (classes == "").all():
        fifths = np.array_split(np.argsort(x, kind="stable"), 5)
        ax.plot(x, y, "o", **points)
        ax.plot([x[f].mean() for f in fifths], [y[f].mean() for f in fifths], "-s", c=ORANGE, ms=4)
        return
    _, first, places = np.unique(x, return_index=True, return_inverse=True)
    ax.plot(places + np.random.default_rng(0).uniform(-0.22, 0.22, len(x)), y, "o", **points)
    means, ticks = np.bincount(places, y) / np.bincount(places), np.arange(len(first))
    ax.hlines(means, ticks - 0.3, ticks + 0.3, color=ORANGE, linewidth=2)
    labels = distinct_names(classes.iloc[first].tolist(), 12)
    ax.set_xticks(ticks, labels, rotation=45 if len(first) > 3 else 0, **PLAIN)
