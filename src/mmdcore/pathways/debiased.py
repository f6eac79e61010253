"""The second stage as published: the debiased lasso of the outcome on one metabolite at a time."""

from dataclasses import dataclass

import numpy as np

from mmdcore.kernels.checks import Floats
from mmdcore.kernels.design import Design, make_folds, out_of_fold_r2
from mmdcore.pathways.inputs import OK, Target
from mmdcore.pathways.prediction import NOT_CONVERGED, SETTINGS
from mmdcore.pathways.roles import Coefficients

EXPLAINED = "constant in the target, given the covariates"


@dataclass(frozen=True)
class OutcomeFit:
    """A row for each metabolite of a block. `projection` is its own lasso on the microbes."""

    status: np.ndarray
    effect: Floats
    standard_error: Floats
    p_value: Floats
    beta: Coefficients
    projection: Coefficients
    projection_r2: Floats


class OutcomeModel:
    """The target cohort, ready for any number of metabolites."""

    def __init__(self, target: Target, folds: int, seed: int) -> None:
        self.target = target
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
        effect, standard_error, p_value = (
            np.where(effects["converged"], effects[name], np.nan)
            for name in ("effect", "standard_error", "p_value")
        )
        return OutcomeFit(
            status,
            effect,
            standard_error,
            p_value,
            Coefficients(beta, outcome["penalty"], np.sqrt(outcome["error"] / n)),
            Coefficients(projection, own["penalty"], np.sqrt(own["error"] / n)),
            out_of_fold_r2(own),
        )
