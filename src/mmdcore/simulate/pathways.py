"""Cohorts in which a metabolite's effect, and each microbe's role, are known."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from mmdcore.errors import InputError
from mmdcore.kernels.checks import Floats, as_count, as_matrix
from mmdcore.kernels.guard import standardise
from mmdcore.kernels.labels import require_same_labels

PATHWAY_SCENARIOS = ("paper", "none", "disjoint", "aligned", "dense", "gradient")
PATHWAY_STUDIES = ("paper", "selection", "scale change", "position change")
# Beside noise of variance 1, the microbes then explain 40%.
SIGNAL_VARIANCE = 2 / 3


@dataclass(frozen=True, eq=False)
class SimulatedPathway:
    """y = θ·m + xβ + ε and m = xγ + δ in the target, and m = xγ + noise in the external cohort."""

    x: Floats
    y: Floats
    m: Floats
    covariates: Floats | None
    x_external: Floats
    m_external: Floats
    theta: float
    gamma: Floats
    beta: Floats


def gaussian_design(
    n: int = 220, n_external: int = 347, p: int = 393, *, seed: int = 0
) -> tuple[Floats, Floats]:
    """Target and external microbes with unit variance and AR(1) correlation 0.5."""
    n, n_external = as_count(n, "n", least=1), as_count(n_external, "n_external", least=1)
    x = np.random.default_rng(seed).normal(size=(as_count(p, "p", least=1), n + n_external))
    for j in range(1, p):
        x[j] = 0.5 * x[j - 1] + np.sqrt(0.75) * x[j]
    return x[:, :n].T.copy(), x[:, n:].T.copy()


def pathway_scenario(
    name: str,
    *,
    theta: float = 0.0,
    design: tuple[Any, Any] | None = None,
    rho: float = 0.25,
    n: int | None = None,
    n_external: int | None = None,
    drift: float = 0.0,
    confounder: bool = False,
    two_class: bool = False,
    seed: int = 0,
) -> SimulatedPathway:
    """One simulated metabolite and outcome.

    Args:
        name: The direct effects β. In "none", "disjoint", "aligned", "dense" and "gradient", ten
            random microbes make the metabolite. "paper", "selection", "scale change" and "position
            change" have the coefficients of the paper's sections 3.1, 3.2 and 3.3.
        theta: The metabolite's effect on the outcome.
        design: Target and external log-ratio tables with the same microbes. By default,
            `gaussian_design()`.
        rho: The correlation of ε and δ, which a hidden confounder causes.
        n: Use this many random target samples.
        n_external: Use this many random external samples.
        drift: ‖γ − γ_external‖₁ in the two "change" studies.
        confounder: Add a measured covariate that drives the metabolite's microbes and the outcome.
        two_class: Split the outcome at its median.
        seed: Settles all that is random, but for the design.
    """
    if name not in PATHWAY_SCENARIOS + PATHWAY_STUDIES:
        known = ", ".join(dict.fromkeys(PATHWAY_SCENARIOS + PATHWAY_STUDIES))
        raise InputError(f"There is no scenario '{name}'. Choose one of: {known}.")
    if not -1 <= rho <= 1:
        raise InputError(f"rho is {rho}. Pass a correlation between -1 and 1.")
    rng = np.random.default_rng(as_count(seed, "seed", least=0))
    x, x_external = _read_design(design or gaussian_design(), 40 if name in PATHWAY_STUDIES else 20)
    x, x_external = _sample(x, n, "n", rng), _sample(x_external, n_external, "n_external", rng)
    if name in PATHWAY_STUDIES:
        gamma, beta, change = _paper_coefficients(name, x.shape[1], drift, rng)
    else:
        (gamma, beta), change = _random_coefficients(name, x, rng), np.zeros(x.shape[1])

    delta, other, covariate = rng.normal(size=(3, len(x)))
    y = rho * delta + np.sqrt(1 - rho**2) * other
    if confounder:
        x = x + np.outer(covariate, 0.3 * np.sign(gamma) * x.std(axis=0))
        y += covariate
    m = x @ gamma + delta
    y += theta * m + x @ beta
    return SimulatedPathway(
        x=x,
        y=(y > np.median(y)).astype(float) if two_class else y,
        m=m,
        covariates=covariate[:, None] if confounder else None,
        x_external=x_external,
        m_external=x_external @ (gamma + change) + rng.normal(size=len(x_external)),
        theta=theta,
        gamma=gamma,
        beta=beta,
    )


def decoy_metabolites(x_external: Any, count: int, *, seed: int = 0) -> Any:
    """Metabolites made of ten random microbes each, which cannot affect any real outcome."""
    x = as_matrix(x_external, "x_external")
    rng = np.random.default_rng(seed)
    gammas = [
        _scaled(x, _random_signs(x.shape[1], rng.permutation(x.shape[1])[:10], rng))
        for _ in range(as_count(count, "count", least=1))
    ]
    m = x @ np.transpose(gammas) + rng.normal(size=(len(x), count))
    return pd.DataFrame(m, x_external.index) if isinstance(x_external, pd.DataFrame) else m


def _read_design(design: tuple[Any, Any], least: int) -> tuple[Floats, Floats]:
    target, external = design
    if isinstance(target, pd.DataFrame) and isinstance(external, pd.DataFrame):
        require_same_labels(target.columns, external.columns, ("target", "external"), "column")
        external = external[target.columns]
    target, external = as_matrix(target, "the target"), as_matrix(external, "the external cohort")
    if not least <= target.shape[1] == external.shape[1]:
        raise InputError(
            f"The design has {target.shape[1]} and {external.shape[1]} microbes. This scenario "
            f"needs the same ones in both cohorts, and at least {least}."
        )
    return target - target.mean(axis=0), external - external.mean(axis=0)


def _sample(x: Floats, count: int | None, name: str, rng: np.random.Generator) -> Floats:
    if count is None:
        return x
    if as_count(count, name, least=2) > len(x):
        raise InputError(f"{name} is {count}, and the design has {len(x)} samples. Ask for fewer.")
    return x[rng.permutation(len(x))[:count]]


def _paper_coefficients(
    name: str, p: int, drift: float, rng: np.random.Generator
) -> tuple[Floats, Floats, Floats]:
    gamma, beta, change = np.zeros((3, p))
    if name in ("paper", "selection"):
        gamma[:20], gamma[-20:] = -0.5, 0.5
        beta[:10], beta[10:40] = (0.1, -0.1) if name == "paper" else (0.5, 0.5)
    else:
        gamma[:5], gamma[-20:], beta[:40] = 0.025, 0.25, 0.1
        moved = np.r_[:5, p - 5 : p] if name == "scale change" else np.arange(5, 15)
        change = _random_signs(p, moved, rng) * drift / 10
    return gamma, beta, change


def _random_coefficients(name: str, x: Floats, rng: np.random.Generator) -> tuple[Floats, Floats]:
    p = x.shape[1]
    order = rng.permutation(p)
    own = _random_signs(p, order[:10], rng)
    if name == "none":
        return _scaled(x, own), np.zeros(p)
    if name == "disjoint":
        direct = _random_signs(p, order[10:20], rng)
    elif name == "aligned":
        direct = _random_signs(p, order[10:17], rng)
        direct[order[:3]] = own[order[:3]]
    elif name == "dense":
        direct = rng.standard_normal((p,))
    else:
        direct = np.linalg.svd(standardise(x)[0], full_matrices=False)[2][0]
    return _scaled(x, own), _scaled(x, direct)


def _random_signs(p: int, where: np.ndarray, rng: np.random.Generator) -> Floats:
    signs = np.zeros(p)
    signs[where] = rng.choice([-1.0, 1.0], len(where))
    return signs


def _scaled(x: Floats, standardised: Floats) -> Floats:
    spread = x.std(axis=0)
    coefs = standardised / np.where(spread > 0, spread, np.inf)
    return coefs * np.sqrt(SIGNAL_VARIANCE / np.var(x @ coefs))
