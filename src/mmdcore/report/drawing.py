"""What the figures share: colours, axes, and names that stay plain text."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from mmdcore.errors import InputError
from mmdcore.kernels.checks import Floats
from mmdcore.results import Result, short_name

# Okabe and Ito's palette, which readers with any common colour blindness can tell apart.
BLUE, ORANGE, GREEN, PURPLE = "#0072B2", "#D55E00", "#009E73", "#CC79A7"
GREY, INK = "#8A9199", "#22272E"
WIDTH, HEIGHT = 4.8, 3.6
# User text is never read as mathematics or TeX.
PLAIN: dict[str, Any] = {"parse_math": False, "usetex": False}
_LABELLED = 4


def canvas(ax: Axes | None, height: float = HEIGHT, width: float = WIDTH) -> tuple[Figure, Axes]:
    if ax is None:
        ax = Figure((width, height), layout="constrained").add_subplot()
    ax.spines[["top", "right"]].set_visible(False)
    ax.tick_params(labelsize=9)
    return figure_of(ax), ax


def figure_of(ax: Axes) -> Figure:
    return ax.figure.figure


def require_kind(result: Any, kind: type[Result]) -> None:
    if not isinstance(result, kind):
        raise InputError(f"This figure needs a {kind.__name__}, not a {type(result).__name__}.")


def evidence(p_values: Any) -> Floats:
    """−log₁₀ p, finite even where p has underflowed."""
    return -np.log10(np.maximum(np.asarray(p_values, float), 1e-300))


def label_axes(ax: Axes, x: str, y: str) -> None:
    ax.set_xlabel(x, fontsize=9.5, **PLAIN)
    ax.set_ylabel(y, fontsize=9.5, **PLAIN)


def scatter_features(ax: Axes, result: Result, x: Floats, y: Floats, *, names: bool = True) -> None:
    """One point for each row of `result.ranked`, with the hits marked and the strongest named."""
    hits = result.ranked["q_value"].to_numpy() <= result.settings["level"]
    for chosen, colour, marker in ((~hits, GREY, "o"), (hits, ORANGE, "D")):
        rows = np.flatnonzero(chosen)[_distinct(x, y, chosen)]
        ax.plot(x[rows], y[rows], marker, color=colour, markersize=4, alpha=0.75, mew=0)
    ax.margins(0.08, 0.12)
    if hits.any():
        text = f"q ≤ {result.settings['level']:g}"
        legend(ax, {text: {"marker": "D", "color": ORANGE, "linestyle": "", "markersize": 4}})
    if names:
        _name_leaders(ax, result.ranked.index[hits], x[hits], y[hits])


def legend(ax: Axes, entries: dict[str, dict[str, Any]], columns: int = 3) -> None:
    """Above the axes, where it can hide nothing."""
    ax.legend(
        [Line2D([], [], **style) for style in entries.values()],
        list(entries),
        loc="lower center",
        bbox_to_anchor=(0.5, 1),
        ncols=columns,
        frameon=False,
        fontsize=8.5,
        columnspacing=1.2,
        handletextpad=0.5,
    )


def node(ax: Axes, at: tuple[float, float], text: str, colour: str) -> None:
    box = {"boxstyle": "round,pad=0.35", "facecolor": "white", "edgecolor": colour}
    ax.text(at[0], at[1], text, ha="center", va="center", fontsize=8.5, bbox=box, **PLAIN)


def distinct_names(names: Sequence[Any] | pd.Index, width: int) -> list[str]:
    """Short labels, numbered where two would read the same."""
    labels = pd.Series([short_name(name, width) for name in names], dtype=object)
    numbers = labels.groupby(labels).cumcount() + 1
    return [
        f"{label} [{number}]" if repeated else label
        for label, number, repeated in zip(
            labels, numbers, labels.duplicated(keep=False), strict=True
        )
    ]


def _distinct(x: Floats, y: Floats, chosen: np.ndarray) -> np.ndarray:
    """Points that fall on another are left out, which keeps a vast screen's figure small."""
    points = np.nan_to_num(np.column_stack([x, y]))
    if chosen.sum() <= 2000:
        return np.arange(chosen.sum())
    cells = np.round(100 * points[chosen] / np.maximum(np.ptp(points, axis=0), 1e-300))
    return np.unique(cells, axis=0, return_index=True)[1]


def _name_leaders(ax: Axes, names: pd.Index, x: Floats, y: Floats) -> None:
    (left, right), (bottom, top) = ax.get_xlim(), ax.get_ylim()
    taken: list[tuple[float, float]] = []
    for name, at in zip(names[: 5 * _LABELLED], zip(x, y, strict=True), strict=False):
        apart = (
            abs(at[0] - u) > 0.8 * (right - left) or abs(at[1] - v) > 0.06 * (top - bottom)
            for u, v in taken
        )
        if len(taken) < _LABELLED and all(apart):
            taken.append(at)
            side = -1 if at[0] > (left + right) / 2 else 1
            ax.annotate(
                short_name(name, 24),
                at,
                (4 * side, 3),
                textcoords="offset points",
                ha="left" if side > 0 else "right",
                fontsize=8,
                **PLAIN,
            )
