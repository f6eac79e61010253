"""The first stage: predicting metabolites from microbes, in one external cohort or several."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mmdcore.kernels import _lasso
from mmdcore.kernels.checks import Flags, Floats
from mmdcore.kernels.design import Design, LassoSettings, make_folds, out_of_fold_r2
from mmdcore.pathways.inputs import OK, External, column_status

SETTINGS = LassoSettings(standardise=True)
# Out-of-fold skill must be this many standard errors above none. Much below it, the
# interval for the effect has no bounds.
LEAST_SKILL = 2.25
NOT_PREDICTED = "not predicted by the microbes"
NOT_CONVERGED = "lasso did not converge"


@dataclass(frozen=True)
class CohortFit:
    """A row for each metabolite of a block. Skill is the t statistic of the out-of-fold slope."""

    status: np.ndarray
    gamma: Floats
    penalty: Floats
    r2: Floats
    slope: Floats
    skill: Floats
    noise: Floats


@dataclass(frozen=True)
class Prediction:
    """The cohorts' fits combined. `slope` rescales Xγ to the metabolite's units."""

    status: np.ndarray
    gamma: Floats
    r2: Floats
    slope: Floats
    skill: Floats
    noise: Floats
    weights: Floats
    penalties: Floats


class Predictor:
    """One external cohort, ready for any number of metabolites."""

    def __init__(self, cohort: External, folds: int, repeats: int | None, seed: int) -> None:
        n, repeats = len(cohort.x), repeats or default_repeats(cohort)
        held_out = make_folds(
            n, folds, seed, name=cohort.name, repeats=repeats, groups=cohort.groups
        )
        self.design = Design(cohort.x, None, held_out, SETTINGS)
        self.people = n if cohort.groups is None else int(cohort.groups.max()) + 1

    def fit(self, m: Floats) -> CohortFit:
        status = column_status(m)
        # A column of zeros costs nothing to fit, and keeps the rows in step.
        fits, gamma, *_ = self.design.validate(np.where(status == OK, m, 0))
        r2, correlation = out_of_fold_r2(fits), fits["correlation"]
        skill = correlation * np.sqrt((self.people - 2) / np.maximum(1 - correlation**2, 1e-12))
        status[(status == OK) & (fits["converged"] == 0)] = NOT_CONVERGED
        status[(status == OK) & ~((r2 > 0) & (skill >= LEAST_SKILL))] = NOT_PREDICTED
        noise = np.sqrt(fits["error"] / self.people)
        return CohortFit(status, gamma, fits["penalty"], r2, fits["slope"], skill, noise)


def default_repeats(cohort: External) -> int:
    """The chosen penalty moves most with the seed in small cohorts, where repeats are cheap."""
    return min(max(250_000 // cohort.x.size, 1), 10)


def combine(
    fits: Sequence[CohortFit], present: Flags, x: Floats, transfer: Floats | None
) -> Prediction:
    """Weight each cohort by its squared skill, which is the precision of its prediction.

    `present` and `transfer` are cohorts × metabolites. The latter is each prediction's correlation
    with the target's own measurement, NaN where there is none: a cohort can predict its own
    metabolites well, and the target's not at all.
    """
    status, r2, slope, skill, noise, penalties = (
        np.array([getattr(fit, name) for fit in fits])
        for name in ("status", "r2", "slope", "skill", "noise", "penalty")
    )
    usable = status == OK
    weights = np.where(usable, skill, 0) ** 2
    if transfer is not None:
        weights *= np.clip(np.nan_to_num(transfer, nan=1), 1e-3, 1) ** 2
    # A cohort this far behind the best would add microbes to the prediction, and no accuracy.
    weights[weights < 0.1 * weights.max(axis=0)] = 0
    weights /= np.where(usable.any(axis=0), weights.sum(axis=0), 1)

    merit = np.where(usable, 1 + weights, np.where(present, np.nan_to_num(r2, nan=-1e9), -np.inf))
    best = merit.argmax(axis=0), np.arange(merit.shape[1])
    gamma, slope = np.array([fit.gamma for fit in fits])[best], slope[best]
    blended = np.flatnonzero(np.count_nonzero(weights, axis=0) > 1)
    if len(blended):
        parts = [fit.gamma[blended] * fit.slope[blended, None] for fit in fits]
        gamma[blended], slope[blended] = _blend(parts, weights[:, blended], x)
    status = status[best]
    status[(status == OK) & (np.count_nonzero(gamma, axis=1) < 2)] = "predicted by one microbe only"
    skill = np.sqrt(np.sum(np.where(weights > 0, skill, 0) ** 2, axis=0))
    return Prediction(status, gamma, r2[best], slope, skill, noise[best], weights.T, penalties.T)


def _blend(parts: list[Floats], weights: Floats, x: Floats) -> tuple[Floats, Floats]:
    """The mean of calibrated predictions, and the metabolite's slope on it.

    Each prediction's covariance with the metabolite equals its own variance. Their errors partly
    cancel in the mean, so the slope is above one.
    """
    gamma = np.einsum("ck,ckp->kp", weights, np.array(parts))
    covariance = np.einsum("ck,ck->k", weights, [_lasso.predict(x, g).var(axis=1) for g in parts])
    variance = _lasso.predict(x, gamma).var(axis=1)
    return gamma, np.divide(covariance, variance, out=np.ones_like(variance), where=variance > 0)
