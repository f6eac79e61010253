"""The three simulation studies of Carter, Lu, Jiang and An (2020)."""

from itertools import product
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
import scipy

from mmdcore.errors import InputError
from mmdcore.kernels.checks import Floats, as_count, as_fraction
from mmdcore.simulate.mediation import MediationStudy, numbered


def _grid(**choices: tuple[float, float]) -> list[dict[str, Any]]:
    return [dict(zip(choices, values, strict=True)) for values in product(*choices.values())]


# The arguments of `npem_study` for each setting of each study.
NPEM_STUDIES = {
    "sample size": _grid(per_group=(40, 80), zeros=(0.5, 0.8)),
    "signal": _grid(signal=(0.5, 0.1), zeros=(0.5, 0.8)),
    "dispersion": _grid(signal=(0.5, 0.1), dispersion=(100, 1000)),
}


def npem_study(
    *,
    per_group: int = 40,
    zeros: float = 0.8,
    signal: float = 0.5,
    dispersion: float = 1000,
    seed: int = 0,
) -> MediationStudy:
    """Draw cases and controls with 300 genes and 300 taxa, as in the NPEM paper.

    The paper gives the genes' deviations (0.5 for the first half, 2 for the second), the 20
    mediators and their 40 genes, and negative binomial counts with excess zeros. The rest is in a
    supplement that was not available, so these are assumptions:

    - Mean counts are log-uniform from 20 to 500, and each mediator follows two genes.
    - A log mean is 0.5 times each of its standardised genes, plus noise of deviation 0.5.
    - Cases exceed controls by `signal` noise deviations, in the mediators and in their genes.
    - In each half, the ten taxa after the mediators only follow genes, and the next ten only
      differ between the groups.
    - The log odds of an excess zero fall by the log ratio of the abundance to its mean.

    Args:
        per_group: The number of cases, and of controls.
        zeros: The expected share of excess zeros.
        signal: The difference between the groups over the deviation of the noise.
        dispersion: c in the negative binomial's size, c / sqrt(mean + 1).
        seed: Equal seeds give equal studies.
    """
    n, zeros = 2 * as_count(per_group, "per_group", least=5), as_fraction(zeros, "zeros")
    _require_between(signal, "signal", 0, 10)
    _require_between(dispersion, "dispersion", 1, 10**6)
    rng = np.random.default_rng(as_count(seed, "seed", least=0))
    case = np.arange(n) >= n // 2
    shift = signal * (case[:, None] - 0.5)
    place = np.arange(300) % 150
    roles = np.select(
        [place < 10, place < 20, place < 30], ["mediator", "exposed", "causal"], "none"
    )
    driven = np.flatnonzero(place < 20)
    first_gene = driven + place[driven]

    genes = rng.normal(size=(n, 300)) + shift * (place < 20)
    logs = 0.5 * (rng.normal(size=(n, 300)) + shift * np.isin(roles, ["mediator", "causal"]))
    logs[:, driven] += 0.5 * (genes[:, first_gene] + genes[:, first_gene + 1])
    means = np.exp(logs + rng.uniform(np.log(20), np.log(500), 300))
    size = dispersion / np.sqrt(means + 1)
    counts = rng.negative_binomial(size, size / (size + means))
    counts[rng.random(counts.shape) < _zero_chances(means, zeros)] = 0

    samples, taxa, names = numbered("sample", n), numbered("taxon", 300), numbered("gene", 300)
    truth = pd.DataFrame({"role": roles, "exposure": ""}, taxa)
    truth.loc[taxa[driven], "exposure"] = [
        f"{names[i]}; {names[i + 1]}" for i in first_gene.tolist()
    ]
    outcome = pd.Categorical(np.where(case, "case", "control"), ["control", "case"])
    return MediationStudy(
        pd.DataFrame(genes * np.repeat([0.5, 2], 150), samples, names),
        pd.DataFrame(counts, samples, taxa),
        pd.DataFrame({"outcome": outcome}, samples),
        truth,
    )


def _require_between(value: Any, name: str, least: int, most: int) -> None:
    if not isinstance(value, Real) or not least <= float(value) <= most:
        raise InputError(f"{name} is {value!r}. Pass a number from {least} to {most:,}.")


def _zero_chances(means: Floats, share: float) -> Floats:
    """Chances that average `share` in each taxon, found by bisection on their log odds."""
    scarcity = -np.log(means / means.mean(axis=0))
    offsets = np.zeros(means.shape[1])
    for step in 16 / 2.0 ** np.arange(16):
        offsets += step * np.sign(share - scipy.special.expit(scarcity + offsets).mean(axis=0))
    return scipy.special.expit(scarcity + offsets)
