"""Prepared numbers, checked and joined by label, in the form that the pathway tests take."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from mmdcore.errors import InputError
from mmdcore.kernels.checks import Floats, Indices, as_matrix, as_vector, require_same_rows
from mmdcore.kernels.design import group_codes, usable_columns
from mmdcore.kernels.guard import standardise, term_basis
from mmdcore.kernels.labels import (
    align_rows,
    require_same_labels,
    require_unique,
    sorted_labels,
)
from mmdcore.kernels.variables import names_as_text

OK = "ok"
MIN_SAMPLES = 10


@dataclass(frozen=True)
class Metabolites:
    """Measured metabolites. The values are never copied whole, since a screen can be vast."""

    values: Floats
    rows: Indices
    names: pd.Index

    def take(self, positions: Indices) -> Floats:
        """The columns at these positions, where -1 gives a column of NaN."""
        block = self.values[np.ix_(self.rows, positions)]
        block[:, positions < 0] = np.nan
        return block


@dataclass(frozen=True)
class Target:
    x: Floats
    y: Floats
    covariates: Floats | None
    microbes: pd.Index
    outcome: dict[str, Any]
    covariate_names: list[str]

    def subset(self, rows: Indices) -> "Target":
        covariates = None if self.covariates is None else self.covariates[rows]
        return replace(self, x=self.x[rows], y=self.y[rows], covariates=covariates)


@dataclass(frozen=True)
class External:
    name: str
    x: Floats
    m: Metabolites
    groups: Indices | None


def read_target(
    x: Any, y: Any, m: Any, covariates: Any, m_name: str = "m"
) -> tuple[Target, Metabolites | None]:
    x, y, rows, covariates = align_rows(
        **{"x": x, "y": y, m_name: row_numbers(m), "covariates": covariates}
    )
    if isinstance(x, pd.DataFrame):
        require_unique(x.columns, "x", "column")
        x = x[sorted_labels(x.columns)]
    matrix = as_matrix(x, "x")
    microbes = x.columns if isinstance(x, pd.DataFrame) else pd.RangeIndex(matrix.shape[1])
    values, outcome = _read_outcome(y)
    terms = read_covariates(covariates)
    names = [] if terms is None else names_as_text(covariates, terms.shape[1], "covariate")
    target = Target(matrix, values, terms, microbes, outcome, names)
    measured = None if m is None else read_metabolites(m, rows, m_name)
    require_same_rows(x=matrix, y=values, covariates=target.covariates)
    require_same_rows(x=matrix, **{m_name: None if measured is None else measured.rows})
    _require_usable(x=matrix, y=values, covariates=target.covariates)
    if problem := target_problem(target):
        raise InputError(problem)
    return target, measured


def target_problem(target: Target) -> str | None:
    """Why nothing can be tested in this cohort, if so."""
    n = len(target.y)
    terms = term_basis(n, target.covariates)
    if n - terms.shape[1] + 1 < MIN_SAMPLES:
        return (
            f"The target has {n} samples and {terms.shape[1] - 1} covariates. The tests need "
            f"{MIN_SAMPLES} more samples than covariates: add samples or drop covariates."
        )
    y = standardise(target.y[:, None])[0]
    if not y.any():
        return "The outcome is the same in every sample. Choose an outcome that varies."
    if np.sum((y - terms @ (terms.T @ y)) ** 2) < 1e-16 * n:
        return "The covariates explain the outcome exactly. Remove the one that repeats it."
    if not standardise(target.x)[1].any():
        return "Every microbe is constant in the target. Pass microbes that vary."
    return None


def read_externals(x: Any, m: Any, groups: Any, target: Target, labelled: bool) -> list[External]:
    """One cohort, or a list or dict of them in each argument."""
    if isinstance(x, dict):
        names = list(x)
    elif isinstance(x, list | tuple) and x and all(np.ndim(part) == 2 for part in x):
        names = [f"external {i + 1}" for i in range(len(x))]
    else:
        return [_read_external("external", x, m, groups, target, labelled)]
    if not names:
        raise InputError("x_external is empty. Pass at least one cohort.")
    parts = [_by_cohort(given, names) for given in (x, m, groups)]
    return [
        _read_external(str(name), own_x, own_m, own_groups, target, labelled)
        for name, own_x, own_m, own_groups in zip(names, *parts, strict=True)
    ]


def read_metabolites(m: Any, rows: Any, name: str) -> Metabolites:
    frame = m.to_frame() if isinstance(m, pd.Series) else m
    if isinstance(frame, pd.DataFrame):
        require_unique(frame.columns, name, "column")
    # The transpose of a DataFrame is already in the kernels' order, which saves a copy.
    flipped = isinstance(frame, pd.DataFrame)
    values = as_matrix(frame.T if flipped else frame, name, finite=False)
    values = values.T if flipped else values
    return Metabolites(
        values,
        rows.to_numpy(np.intp) if flipped else np.arange(len(values)),
        frame.columns if flipped else pd.RangeIndex(values.shape[1]),
    )


def column_status(values: Floats) -> np.ndarray:
    """Why each metabolite cannot be fitted, or "ok"."""
    finite = np.isfinite(values).all(axis=0)
    safe = np.where(finite, values, 0)
    usable = usable_columns(safe)
    varies = standardise(np.where(usable, safe, 0))[1] > 0
    return np.select(
        [~finite, ~usable, ~varies],
        ["missing or infinite values", "values too large or small", "constant"],
        OK,
    ).astype(object)


def row_numbers(m: Any) -> Any:
    """Stands in for a labelled table while rows are matched."""
    if isinstance(m, pd.DataFrame | pd.Series):
        return pd.Series(np.arange(len(m)), index=m.index)
    return m


def _require_usable(**tables: Floats | None) -> None:
    for name, table in tables.items():
        if table is not None and not usable_columns(table.reshape(-1, 1))[0]:
            raise InputError(f"{name} holds values too large or small to square. Rescale it.")


def _by_cohort(given: Any, names: list[Any]) -> list[Any]:
    if given is None:
        return [None] * len(names)
    if isinstance(given, dict) and set(given) == set(names):
        return [given[name] for name in names]
    if isinstance(given, list | tuple) and len(given) == len(names):
        return list(given)
    raise InputError(
        f"x_external holds {len(names)} cohorts. Pass m_external and external_groups in the same "
        "form, with an entry for each."
    )


def _read_external(
    name: str, x: Any, m: Any, groups: Any, target: Target, labelled: bool
) -> External:
    suffix = "" if name == "external" else f" ({name})"
    x_name, m_name, groups_name = (
        label + suffix for label in ("x_external", "m_external", "external_groups")
    )
    x, rows, groups = align_rows(**{x_name: x, m_name: row_numbers(m), groups_name: groups})
    if isinstance(x, pd.DataFrame) != labelled:
        raise InputError(
            f"Only one of x and {x_name} has column labels, so their microbes cannot be matched. "
            "Pass both as DataFrames, or both as arrays with the columns in one order."
        )
    if labelled:
        require_same_labels(target.microbes, x.columns, ("x", x_name), "column")
        x = x[target.microbes]
    cohort = External(
        name,
        as_matrix(x, x_name),
        read_metabolites(m, rows, m_name),
        group_codes(groups, groups_name),
    )
    require_same_rows(**{x_name: cohort.x, m_name: cohort.m.rows, groups_name: cohort.groups})
    _require_usable(**{x_name: cohort.x})
    if cohort.x.shape[1] != len(target.microbes):
        raise InputError(
            f"x has {len(target.microbes)} microbes and {x_name} has {cohort.x.shape[1]}. "
            "Both need the same microbes."
        )
    if len(cohort.x) < MIN_SAMPLES:
        raise InputError(f"{x_name} has {len(cohort.x)} samples. It needs {MIN_SAMPLES} or more.")
    return cohort


def _read_outcome(y: Any) -> tuple[Floats, dict[str, Any]]:
    name = "y" if getattr(y, "name", None) is None else str(y.name)
    if isinstance(y, pd.Series) and not pd.api.types.is_numeric_dtype(y.infer_objects()):
        classes = pd.Categorical(y).remove_unused_categories()
        levels = [str(level) for level in classes.categories]
        if len(levels) != 2:
            raise InputError(f"y has the classes {levels[:6]}. Keep the samples of exactly two.")
        values = as_vector(pd.Series(classes.codes, y.index).where(y.notna()), "y")
        return values, {
            "name": name,
            "kind": "two-class",
            "unit": f"probability of {levels[1]} rather than {levels[0]}",
            "levels": levels,
            "reference": levels[0],
        }
    facts = {"name": name, "kind": "continuous", "unit": name, "levels": None, "reference": None}
    return as_vector(y, "y"), facts


def read_covariates(covariates: Any) -> Floats | None:
    if covariates is None or getattr(covariates, "shape", (1,))[1:] == (0,):
        return None
    if isinstance(covariates, pd.DataFrame | pd.Series):
        frame = pd.DataFrame(covariates).infer_objects()
        # Indicators would hide a missing class, so it is reported first.
        as_matrix(pd.DataFrame(0.0, frame.index, frame.columns).mask(frame.isna()), "covariates")
        covariates = pd.get_dummies(frame, dtype=float)
    return as_matrix(covariates, "covariates")
