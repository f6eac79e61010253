"""The blocks of a screen, gathered into one result."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from mmdcore.kernels.checks import Floats
from mmdcore.kernels.design import Records
from mmdcore.kernels.fdr import q_values
from mmdcore.pathways.columns import COLUMNS
from mmdcore.pathways.inputs import OK, Target
from mmdcore.pathways.roles import role_table


class BlockResult(NamedTuple):
    """`penalties` and `weights` have a row for each metabolite, and serve the resampling."""

    columns: dict[str, np.ndarray]
    roles: Records
    penalties: Floats
    weights: Floats


class Gathered(NamedTuple):
    table: pd.DataFrame
    roles: pd.DataFrame
    penalties: Floats
    weights: Floats


def gather(blocks: Iterable[BlockResult], names: pd.Index, microbes: pd.Index) -> Gathered:
    columns, roles, penalties, weights = zip(*blocks, strict=True)
    joined = {name: np.concatenate([part[name] for part in columns]) for name in columns[0]}
    return Gathered(
        result_table(joined, names),
        role_table(roles, names, microbes),
        np.concatenate(penalties),
        np.concatenate(weights),
    )


def result_table(columns: dict[str, np.ndarray], names: pd.Index) -> pd.DataFrame:
    """Adds the q-values, and puts the columns in their documented order."""
    columns["q_value"] = q_values(columns["p_value"])
    columns["q_debiased"] = q_values(columns["p_debiased"])
    table = pd.DataFrame(columns, names.to_flat_index().rename("metabolite"))
    return in_documented_order(table.astype({"status": str}))


def in_documented_order(table: pd.DataFrame) -> pd.DataFrame:
    known = [name for name in COLUMNS if name in table and name != "status"]
    return table[[*known, *(name for name in table if name not in COLUMNS), "status"]]


def scattered(values: np.ndarray, rows: np.ndarray, count: int) -> Floats:
    """`values` at `rows` of a column that is otherwise NaN."""
    column = np.full(count, np.nan)
    column[rows] = values
    return column


def basic_facts(target: Target, table: pd.DataFrame) -> dict[str, Any]:
    return {
        "people": len(target.y),
        "taxa": len(target.microbes),
        "metabolites": len(table),
        "metabolites_tested": int((table["status"] == OK).sum()),
        "outcome": target.outcome,
        "covariates": target.covariate_names,
    }
