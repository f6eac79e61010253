"""Kernel-density mutual information between columns of any type."""

from dataclasses import replace
from itertools import product
from math import ceil, isqrt
from typing import Any

import numpy as np
import pandas as pd

from mmdcore.errors import InputError
from mmdcore.kernels import _information
from mmdcore.kernels.checks import Floats, as_vector, require_memory, require_same_rows
from mmdcore.kernels.labels import align_rows, require_same_labels
from mmdcore.kernels.parallel import block_slices, run_blocks
from mmdcore.kernels.variables import NUMERIC, UNORDERED, Variables, as_variables, column_names

_PRODUCTS_IN_BLOCK = 10**10


def bandwidths(x: Any, *, jointly: bool = False, rows: Any = None) -> Any:
    """Silverman's rule of thumb for each column: a Series for a DataFrame, otherwise an array.

    A numeric column gets `1.059224·spread·n^(−1/(4+d))`, where the spread is the smallest positive
    one of the standard deviation, IQR/1.349 and 1.4826·MAD. Constant and categorical columns get 0.

    Args:
        x: Samples in rows, typed as for `mutual_information`.
        jointly: Let d count the numeric columns, as `joint_mutual_information` does. Otherwise 1.
        rows: A boolean for each sample, true for those to use.
    """
    (variables,) = _checked(rows, x=x)
    widths = _information.bandwidths(variables.values, variables.kinds, bool(jointly))
    return pd.Series(widths, x.columns, name="bandwidth") if isinstance(x, pd.DataFrame) else widths


def mutual_information(
    a: Any, b: Any, *, bandwidths: Any = None, rows: Any = None, n_jobs: int = -1
) -> Any:
    """The mutual information, in nats, of every column of `a` with every column of `b`.

    Numbers get a Gaussian kernel; text, booleans and pandas categoricals Aitchison-Aitken's; and
    ordered categoricals Wang-van Ryzin's. The estimate is biased upward, so it is no test.

    Args:
        a, b: Arrays, Series or DataFrames with samples in rows. Labelled rows are joined by label.
        bandwidths: A pair, for `a` and for `b`. Each is None for the rule of thumb, a number, or a
            number for each column: h for a numeric column and λ for a categorical one.
        rows: A boolean for each sample, true for those to use. The others may hold NaN.
        n_jobs: Threads, or -1 for all cores. The result does not depend on it.

    Returns:
        A matrix with a row for each column of `a`. It is a DataFrame if either input is one.

    Example:
        >>> mutual_information(["ill", "ill", "well", "well"], [True, True, False, False]).round(3)
        array([[0.693]])
    """
    left, right = _sides(a, b, bandwidths, rows)
    require_memory(
        8.0 * len(left) * len(right),
        f"Mutual information of {len(left):,} by {len(right):,} columns",
        "Pass fewer columns at a time.",
    )
    matrix = all_pairs(left, right, n_jobs)
    if isinstance(a, pd.DataFrame) or isinstance(b, pd.DataFrame):
        names = column_names(a, len(left)), column_names(b, len(right))
        return pd.DataFrame(matrix, *names, copy=False)
    return matrix


def joint_mutual_information(a: Any, b: Any, *, bandwidths: Any = None, rows: Any = None) -> float:
    """The mutual information, in nats, of all the columns of `a` with all those of `b`.

    The kernels of a side multiply. The arguments are those of `mutual_information`.
    """
    return _information.joint_information(*_sides(a, b, bandwidths, rows))


def all_pairs(a: Variables, b: Variables, n_jobs: int) -> Floats:
    """The information of each variable of `a` with each of `b`, both already checked."""
    n = len(a.values)
    batches = [slice(0, n)]
    # A kernel's element costs about as much as 40 products.
    if n * n * (len(a) + 40) * (len(b) + 40) > _PRODUCTS_IN_BLOCK:
        batches = block_slices(n, _information.samples_in_batch(n))
        a, b = with_rule(a), with_rule(b)
    side = isqrt(_PRODUCTS_IN_BLOCK // (n * batches[0].stop))
    blocks = list(product(_split(len(a), len(b), side), _split(len(b), len(a), side), batches))
    parts = run_blocks(
        _block_information, (a, b), blocks, count=len(blocks), n_jobs=n_jobs, label="Information"
    )
    matrix = np.zeros((len(a), len(b)))
    for part, (rows, columns, _) in zip(parts, blocks, strict=True):
        matrix[rows, columns] += part
    return matrix


def with_rule(x: Variables) -> Variables:
    """The variables with their bandwidths, which are the rule of thumb's if none were given."""
    if x.bandwidths is not None:
        return x
    return replace(x, bandwidths=_information.bandwidths(x.values, x.kinds, False))


def _split(count: int, across: int, side: int) -> list[slice]:
    """Even lengths, in the kernel's strips of 24. Square blocks rebuild the fewest kernels."""
    side = min(max(side // 24, 1) * 24, 480)
    longest = side * max(side // (across + 40), 1)
    return block_slices(count, ceil(count / ceil(count / longest) / 24) * 24)


def _block_information(sides: tuple[Variables, Variables], block: tuple[slice, ...]) -> Floats:
    rows, columns, samples = block
    return _information.information(sides[0].take(rows), sides[1].take(columns), samples)


def _checked(rows: Any, **tables: Any) -> list[Variables]:
    *aligned, rows = align_rows(**tables, rows=rows)
    sides = {
        name: as_variables(table, name, finite=rows is None)
        for name, table in zip(tables, aligned, strict=True)
    }
    values = {name: side.values for name, side in sides.items()}
    if rows is None:
        require_same_rows(**values)
        return list(sides.values())
    rows = np.asarray(rows)
    if rows.dtype != bool or rows.ndim != 1 or not rows.any():
        raise InputError("rows must hold a boolean for each sample, with at least one true.")
    require_same_rows(**values, rows=rows)
    for name, matrix in values.items():
        unusable = np.argwhere(~np.isfinite(matrix) & rows[:, None])
        if len(unusable):
            raise InputError(
                f"Column {unusable[0, 1]} of {name} holds NaN or infinity in a sample that rows "
                "selects. Leave that sample out or fill the value in."
            )
    return [side.among(rows) for side in sides.values()]


def _sides(a: Any, b: Any, widths: Any, rows: Any) -> tuple[Variables, Variables]:
    left, right = _checked(rows, a=a, b=b)
    if widths is None:
        return left, right
    if not isinstance(widths, tuple | list) or len(widths) != 2:
        raise InputError("bandwidths must be a pair: those of a, then those of b.")
    return _with_bandwidths(left, widths[0], a, "a"), _with_bandwidths(right, widths[1], b, "b")


def _with_bandwidths(side: Variables, given: Any, table: Any, name: str) -> Variables:
    if given is None:
        return side
    label = f"bandwidths for {name}"
    if isinstance(given, pd.Series) and isinstance(table, pd.DataFrame):
        require_same_labels(table.columns, given.index, (name, label), "column")
        given = given.loc[table.columns]
    widths = as_vector([given] * len(side) if np.isscalar(given) else given, label)
    if len(widths) != len(side):
        raise InputError(f"{name} has {len(side)} columns and {len(widths)} bandwidths.")
    limits = np.where(side.kinds == NUMERIC, np.inf, 1.0)
    for column in np.flatnonzero(side.kinds == UNORDERED).tolist():
        levels = len(np.unique(side.values[:, column]))
        limits[column] = (levels - 1) / levels if levels > 1 else 1
    for column in np.flatnonzero((widths < 0) | (widths > limits + 1e-12)).tolist():
        raise InputError(
            f"The bandwidth of column '{column_names(table, len(side))[column]}' of {name} is "
            f"{widths[column]:g}. Pass one from 0 to {limits[column]:g}."
        )
    return replace(side, bandwidths=np.ascontiguousarray(widths))
