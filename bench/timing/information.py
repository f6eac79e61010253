"""All-pairs mutual information beside dgemm, NumPy and R's np."""

import numpy as np
import pandas as pd
from markdown_tables import show

import mmdcore as mmd
from timing.harness import Setting, dgemm_rate, duration, require_agreement, timed, times

NP_PAIRS = 40


def with_numpy(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """A matrix product for each sample, and one log for every sixteen of them."""
    n = len(a)
    a, b = a / mmd.bandwidths(a), b / mmd.bandwidths(b)
    total, product = np.zeros((2, a.shape[1], b.shape[1]))
    for first in range(0, n, 16):
        product[:] = 1
        for s in range(first, min(first + 16, n)):
            left, right = (np.exp(-0.5 * (side - side[s]) ** 2) for side in (a, b))
            product *= (left * (n / left.sum(axis=0))).T @ (right / right.sum(axis=0))
        total += np.log(product)
    return total / n


def np_seconds_a_pair(setting: Setting, a: np.ndarray, b: np.ndarray) -> float:
    a, b = a[:, :NP_PAIRS], b[:, :NP_PAIRS]
    found = setting.run("np", "pairs", a=a, b=b)
    ours = np.diag(mmd.mutual_information(a, b))
    require_agreement("np's information", abs(found["information"] - ours).max(), 1e-9)
    return found["seconds"][0] / NP_PAIRS


def all_pairs(setting: Setting) -> None:
    rows = {}
    for n, columns in (101, (2000, 500)), (500, (1000, 300)):
        for source in setting.sources:
            a, b = source.microbes(n, columns[0]), source.microbes(n, columns[1], seed=1)
            pairs = columns[0] * columns[1]
            ours, found = timed(lambda a=a, b=b: mmd.mutual_information(a, b, n_jobs=1))
            theirs, expected = timed(lambda a=a, b=b: with_numpy(a, b), 2)
            require_agreement("NumPy's information", abs(found - expected).max(), 1e-9)
            row = rows[f"n = {n}, {columns[0]:,} × {columns[1]}, {source.name}"] = {
                "mmdcore": duration(ours),
                "Share of dgemm's rate": f"{2 * n**2 * pairs / ours / dgemm_rate():.0%}",
                "Lead on NumPy": times(theirs / ours),
            }
            if setting.version("np"):
                row["Lead on `np`"] = times(np_seconds_a_pair(setting, a, b) * pairs / ours)
    show("All-pairs mutual information", pd.DataFrame(rows).T)


PARTS = {"all_pairs": all_pairs}
