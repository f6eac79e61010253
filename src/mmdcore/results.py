"""What the analyses return."""

from dataclasses import dataclass, field
from typing import Any

import pandas as pd


def _nothing_dropped() -> pd.DataFrame:
    return pd.DataFrame({name: [] for name in ("kind", "table", "name", "reason")}, dtype=str)


@dataclass(frozen=True, kw_only=True, eq=False)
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
    """

    table: pd.DataFrame
    method: str
    settings: dict[str, Any]
    facts: dict[str, Any]
    notes: tuple[str, ...] = ()
    dropped: pd.DataFrame = field(default_factory=_nothing_dropped)
    inputs: tuple[dict[str, Any], ...] = ()


@dataclass(frozen=True, kw_only=True, eq=False)
class PathwayResult(Result):
    """Metabolites' effects on an outcome.

    Attributes:
        roles: A row for each metabolite and each microbe with a coefficient for it.
    """

    roles: pd.DataFrame


@dataclass(frozen=True, kw_only=True, eq=False)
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
