"""report.html: one file that needs no network."""

import io
import math
import re
import warnings
from collections.abc import Iterator
from importlib.resources import files
from typing import Any, NamedTuple

import jinja2
import matplotlib.style
import pandas as pd
from markupsafe import Markup
from matplotlib.figure import Figure

from mmdcore.mediation.columns import COLUMNS as MEDIATION_COLUMNS
from mmdcore.pathways.columns import COLUMNS, ROLE_COLUMNS, WEIGHT_MEANING
from mmdcore.report.mediation_figures import plot_evidence, plot_legs, plot_network
from mmdcore.report.pathway_figures import (
    plot_effects,
    plot_qq,
    plot_roles,
    plot_skill,
    plot_volcano,
)
from mmdcore.report.prose import write_prose
from mmdcore.report.repeating import one_option_a_line, repeat_in_python
from mmdcore.results import MediationResult, PathwayResult, Result, short_name

# Each diagram takes a tenth of a second and 15 kB.
MOST_DIAGRAMS = 50
_NAMES_LISTED = 200


class Panel(NamedTuple):
    title: str
    caption: str
    svg: Markup


def render(result: Result) -> str:
    """The report's HTML."""
    pathways = isinstance(result, PathwayResult)
    meanings = COLUMNS if pathways else MEDIATION_COLUMNS
    style: list[Any] = ["default", {"svg.fonttype": "none", "svg.hashsalt": "mmdcore"}]
    with matplotlib.style.context(style), warnings.catch_warnings():
        # The browser draws the text, with its own fonts.
        warnings.filterwarnings("ignore", "Glyph .* missing")
        overview, hits = list(_overview(result)), list(_hit_panels(result))
    leading = (result.hits if len(result.hits) else result.ranked.head(5)).head(10)
    environment = jinja2.Environment(
        loader=jinja2.FunctionLoader(_template), autoescape=True, undefined=jinja2.StrictUndefined
    )
    environment.filters.update(shown=_shown, short_name=short_name)
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "ensure_ascii": False}
    return environment.get_template("report.html").render(
        result=result,
        prose=write_prose(result),
        hit_count=len(result.hits),
        leading=leading[list(result.main_columns)],
        overview=overview,
        hits=hits,
        roles=ROLE_COLUMNS["role"] if pathways else None,
        meanings={name: meanings.get(str(name), WEIGHT_MEANING) for name in result.table},
        data=_table_data(result),
        dropped=_dropped(result.dropped),
        command=one_option_a_line(result.command) if result.command else repeat_in_python(result),
    )


def _template(name: str) -> str:
    return (files("mmdcore.report") / "templates" / name).read_text(encoding="utf-8")


def _overview(result: Result) -> Iterator[Panel]:
    if result.ranked.empty:
        return
    if isinstance(result, PathwayResult):
        yield _panel("Effect and evidence", "One point for each metabolite.", plot_volcano(result))
        yield _panel(
            "The smallest p-values",
            "With 95% intervals, which do not allow for the number of tests.",
            plot_effects(result),
        )
        yield _panel(
            "Prediction skill",
            "How much of each metabolite the microbes explain.",
            plot_skill(result),
        )
        yield _panel(
            "P-values against chance",
            "With no effects, the points lie on the line or below it.",
            plot_qq(result),
        )
    if isinstance(result, MediationResult):
        yield _panel(
            "The two legs",
            "A mediator lies at the upper right. Dotted lines mark the level, before allowing "
            "for the number of taxa.",
            plot_legs(result),
        )
        if len(result.hits):
            yield _panel(
                "Exposures, taxa and outcome",
                "Up to 12 hits, each with up to three of its exposures.",
                plot_network(result),
            )


def _hit_panels(result: Result) -> Iterator[Panel]:
    for name, row in result.hits.head(MOST_DIAGRAMS).iterrows():
        q_value = f"q\xa0=\xa0{_shown(row['q_value'])}"
        if isinstance(result, PathwayResult):
            effect, low, high = map(_shown, row[["effect", "ci_low", "ci_high"]])
            caption = f"{effect} (95% interval {low} to {high}), {q_value}."
            yield _panel(str(name), caption, plot_roles(result, name))
        if isinstance(result, MediationResult) and result.evidence["taxon"].isin([name]).any():
            caption = (
                f"With {row['top_exposure']}: {row['direction_exposure']}. With the outcome: "
                f"{row['direction_outcome']}. Carrier: {row['carrier']}. {q_value}."
            )
            yield _panel(str(name), caption, plot_evidence(result, name))


def _panel(title: str, caption: str, figure: Figure) -> Panel:
    text = io.StringIO()
    figure.savefig(
        text, format="svg", metadata=dict.fromkeys(["Creator", "Date", "Format", "Type"])
    )
    svg = text.getvalue()
    # Group ids would repeat from one figure to the next, and the style rule would reach the page.
    svg = re.sub(r'(?<=<g) id="[^"]*"|<style.*?</style>', "", svg[svg.index("<svg") :], flags=re.S)
    return Panel(title, caption, Markup(svg))


def _shown(value: Any) -> str:
    if not isinstance(value, float):
        return str(value)
    text = "" if math.isnan(value) else f"{value:.3g}".replace("inf", "∞")
    return text.replace("-", "−", 1) if value < 0 else text


def _table_data(result: Result) -> dict[str, Any]:
    """Columns for the page's script. JSON has no infinity, so that travels as text."""

    def cell(value: Any) -> Any:
        if not isinstance(value, float):
            return str(value)
        if math.isinf(value):
            return "Infinity" if value > 0 else "-Infinity"
        return None if math.isnan(value) else float(f"{value:.5g}")

    table = result.table.reset_index()
    columns = [
        {
            "name": name,
            "numeric": i > 0 and values.dtype.kind == "f",
            "values": [*map(cell, values)],
        }
        for i, (name, values) in enumerate(table.items())
    ]
    labels = [short_name(name, 60) for name in result.table.index]
    same = labels == columns[0]["values"]
    hits = (table["q_value"] <= result.settings["level"]).to_numpy().nonzero()[0].tolist()
    return {"columns": columns, "labels": None if same else labels, "hits": hits}


def _dropped(dropped: pd.DataFrame) -> list[dict[str, Any]]:
    groups = dropped.groupby(["kind", "table", "reason"], sort=False)["name"]
    return [
        dict(zip(("kind", "table", "reason"), key, strict=True))
        | {"count": len(names), "names": names.head(_NAMES_LISTED).tolist()}
        for key, names in groups
    ]
