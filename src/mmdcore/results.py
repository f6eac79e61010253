"""What the analyses return."""

import html
import os
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar

import pandas as pd

from mmdcore.kernels._runtime import version

_NAMED_RANK = re.compile(r"(?:^|[;|])\s*(?:[a-z]|D_\d)__([^;|]+)")


def _nothing_dropped() -> pd.DataFrame:
    return pd.DataFrame({name: [] for name in ("kind", "table", "name", "reason")}, dtype=str)


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Result:
    """One run of an analysis.

    Attributes:
        table: A row for every feature given, in the order given. `status` is "ok", or says why
            the row has no p-value.
        method: The test behind `p_value`.
        settings: Every setting of the run, defaults included.
        facts: What the run used, such as its numbers of people and features.
        notes: Sentences that a reader needs in order to interpret the table.
        dropped: Each sample and feature that left the analysis, and why.
        inputs: The role, file name and SHA-256 checksum of each input.
        command: The command line that made the result, if one did.
        package_version: The mmdcore that computed it.
    """

    table: pd.DataFrame
    method: str
    settings: dict[str, Any]
    facts: dict[str, Any]
    notes: tuple[str, ...] = ()
    dropped: pd.DataFrame = field(default_factory=_nothing_dropped)
    inputs: tuple[dict[str, Any], ...] = ()
    command: str | None = None
    package_version: str = field(default_factory=version)

    features: ClassVar[str]
    main_columns: ClassVar[tuple[str, ...]]

    @property
    def ranked(self) -> pd.DataFrame:
        """The rows that have a p-value, smallest first."""
        keys = [name for name in self.main_columns if name.startswith("p_")]
        return self.table.dropna(subset="p_value").sort_values(keys, kind="stable")

    @property
    def hits(self) -> pd.DataFrame:
        """The rows whose q-value is at most the run's level, strongest first."""
        ranked = self.ranked
        return ranked[ranked["q_value"] <= self.settings["level"]]

    def save(self, folder: str | os.PathLike[str]) -> Path:
        """Write the tables, `run.json` and `report.html`, all or none. `mmdcore.load` reads them.

        An earlier result in the folder is replaced, and no other file is touched.
        """
        from mmdcore.report.saving import save

        return save(self, folder)

    def __repr__(self) -> str:
        rows = self._leading_rows()
        table = rows.to_string(float_format="{:.3g}".format, max_colwidth=40) if len(rows) else ""
        return "\n\n".join(filter(None, [self._headline(), table, "\n".join(self._remarks())]))

    def _repr_html_(self) -> str:
        remarks = "".join(f"<li>{html.escape(note)}</li>" for note in self._remarks())
        table = self._leading_rows().to_html(float_format="{:.3g}".format)
        return (
            '<div class="tex2jax_ignore mathjax_ignore">'
            f"<p>{html.escape(self._headline())}</p>{table}<ul>{remarks}</ul></div>"
        )

    def _headline(self) -> str:
        untested = len(self.table) - len(self.ranked)
        return (
            f"{self.method}: {len(self.hits):,} of {len(self.ranked):,} {self.features} tested "
            f"pass q ≤ {self.settings['level']:g}, in {self.facts['people']:,} people."
        ) + f" {untested:,} more could not be tested: see the status column." * bool(untested)

    def _leading_rows(self) -> pd.DataFrame:
        rows = self.ranked.head(10)[list(self.main_columns)]
        return rows.rename(index=lambda name: short_name(name, 40))

    def _remarks(self) -> list[str]:
        return [*filter(None, [self.facts.get("why_nothing")]), *self.notes]


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class PathwayResult(Result):
    """Metabolites' effects on an outcome.

    Attributes:
        roles: A row for each metabolite and each microbe with a coefficient for it.
    """

    roles: pd.DataFrame

    features = "metabolites"
    main_columns = ("effect", "p_value", "q_value", "ci_low", "ci_high", "prediction_r2")


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class MediationResult(Result):
    """Taxa as mediators between exposures and an outcome.

    Attributes:
        links: The exposures behind each taxon, a row for each pair.
        exposures: Each exposure against the outcome (the γ leg), indexed by exposure.
        evidence: The values behind both legs of each hit, a row for each hit and person.
    """

    links: pd.DataFrame
    exposures: pd.DataFrame
    evidence: pd.DataFrame

    features = "taxa"
    main_columns = ("p_value", "q_value", "top_exposure", "p_exposure", "p_outcome")


def short_name(name: Any, width: int) -> str:
    """A label for a figure or terminal: the last named rank of a lineage, cut in the middle."""
    text = " ".join("".join(c if c.isprintable() else " " for c in str(name)).split())
    if named := _NAMED_RANK.findall(text):
        unnamed = re.search(r"[;|]\s*[a-z]__\W*$", text)
        text = named[-1].strip().replace("_", " ") + (" (unnamed)" if unnamed else "")
    elif text.count(";") > 2:
        text = text.rstrip("; ").rpartition(";")[2].strip()
    if len(text) <= width:
        return text
    return f"{text[: width - width // 3 - 1]}…{text[-(width // 3) :]}"
