"""The second stage as published: the debiased lasso of the outcome on one metabolite at a time."""

from dataclasses import dataclass

import numpy as np
import scipy

from mmdcore.kernels.checks import Floats
from mmdcore.kernels.design import Design, make_folds, out_of_fold_r2
from mmdcore.kernels.guard import term_basis
from mmdcore.pathways.inputs import OK, Target
from mmdcore.pathways.prediction import NOT_CONVERGED, SETTINGS
from mmdcore.pathways.roles import Coefficients

EXPLAINED = "constant in the target, given the covariates"


@dataclass(frozen=True)
class OutcomeFit:
    """A row for each metabolite of a block. `projection` is its own lasso on the microbes.

    `p_published` is equation 14. Its σ̂ comes from residuals that the lasso has partly fitted, so
    `p_value` and `margin`, half the 95% interval, take the held-out error and a t distribution.
    """

    status: np.ndarray
    effect: Floats
    p_published: Floats
    p_value: Floats
    margin: Floats
    beta: Coefficients
    projection: Coefficients
    projection_r2: Floats


class OutcomeModel:
    """The target cohort, ready for any number of metabolites."""

    def __init__(self, target: Target, folds: int, seed: int) -> None:
        self.target = target
        self.terms = term_basis(len(target.y), target.covariates).shape[1]
        held_out = make_folds(len(target.y), folds, seed, name="The target")
        self.design = Design(target.x, target.covariates, held_out, SETTINGS)

    def fit(self, m: Floats) -> OutcomeFit:
        """`m` has a row for each metabolite, measured or predicted."""
        effects, outcome, beta, own, projection = self.design.debias(self.target.y, m)
        n = len(self.target.y)
        status = np.select(
            [np.isnan(effects["effect"]), effects["converged"] == 0, np.isnan(effects["p_value"])],
            [EXPLAINED, NOT_CONVERGED, "no degrees of freedom left"],
            OK,
        ).astype(object)
        effect, published_error, p_published = (
            np.where(effects["converged"], effects[name], np.nan)
            for name in ("effect", "standard_error", "p_value")
        )
        freedom = np.maximum(n - outcome["nonzero"] - self.terms - 1, 1)
        with np.errstate(invalid="ignore", divide="ignore"):
            error = published_error * np.fmax(np.sqrt(outcome["error"]) / effects["sigma"], 1)
            p_value = 2 * scipy.special.stdtr(freedom, -abs(effect) / error)
        return OutcomeFit(
            status,
            effect,
            p_published,
            p_value,
            scipy.special.stdtrit(freedom, 0.975) * error,
            Coefficients(beta, outcome["penalty"], np.sqrt(outcome["error"] / n)),
            Coefficients(projection, own["penalty"], np.sqrt(own["error"] / n)),
            out_of_fold_r2(own),
        )
