"""Each microbe's role for a metabolite, from the supports of γ and β."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from mmdcore.kernels.checks import Flags, Floats, Indices
from mmdcore.kernels.design import Records

ROLES = {"G1": "confounder", "G2": "instrument", "G3": "direct", "G4": "irrelevant"}
ROLE_ROW = np.dtype(
    [("metabolite", "i4"), ("microbe", "i4"), ("gamma", "f8"), ("beta", "f8"), ("role", "i1")]
)


class Coefficients(NamedTuple):
    """A row for each metabolite. `noise` is the standard error of a standardised coefficient."""

    values: Floats
    penalty: Floats
    noise: Floats


def support(values: Floats, noise: Floats, spread: Floats, threshold: float | None) -> Flags:
    """By default a coefficient counts once it exceeds its standard error, whatever the units."""
    if threshold is None:
        return abs(values) * spread > noise[:, None]
    return abs(values) > threshold


def role_rows(
    metabolites: Indices,
    gamma: Coefficients,
    beta: Coefficients,
    spread: Floats,
    threshold: float | None,
) -> Records:
    """A record for each microbe with a coefficient. Rows for a metabolite of -1 are left out."""
    makes, acts = (support(c.values, c.noise, spread, threshold) for c in (gamma, beta))
    where = np.nonzero((makes | acts) & (metabolites >= 0)[:, None])
    rows = np.empty(len(where[0]), ROLE_ROW)
    rows["metabolite"], rows["microbe"] = metabolites[where[0]], where[1]
    rows["gamma"], rows["beta"] = gamma.values[where], beta.values[where]
    rows["role"] = np.where(makes[where], ~acts[where], 2)
    return rows


def role_table(parts: Sequence[Records], metabolites: pd.Index, microbes: pd.Index) -> pd.DataFrame:
    """Names are categories, since a large screen repeats each of them thousands of times."""
    rows = np.concatenate([np.empty(0, ROLE_ROW), *parts])
    return pd.DataFrame(
        {
            "metabolite": _named(rows["metabolite"], metabolites),
            "microbe": _named(rows["microbe"], microbes),
            "role": _named(rows["role"], pd.Index(list(ROLES))),
            "gamma": rows["gamma"],
            "beta": rows["beta"],
            "gamma_stability": np.nan,
            "beta_stability": np.nan,
        }
    )


def _named(codes: np.ndarray, names: pd.Index) -> pd.Categorical:
    return pd.Categorical.from_codes(codes, names.to_flat_index())
