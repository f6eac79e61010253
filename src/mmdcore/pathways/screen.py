"""Both stages for one block of metabolites."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mmdcore.kernels import _lasso
from mmdcore.kernels.checks import Flags, Floats, Indices
from mmdcore.kernels.guard import RotatedCohort
from mmdcore.pathways.columns import WEIGHT_PREFIX
from mmdcore.pathways.comparison import compare, rank_correlation
from mmdcore.pathways.debiased import EXPLAINED, OutcomeModel
from mmdcore.pathways.guarded import QUANTILE, guarded_test
from mmdcore.pathways.inputs import OK, External, Target
from mmdcore.pathways.prediction import Prediction, Predictor, combine
from mmdcore.pathways.roles import Coefficients, role_rows
from mmdcore.pathways.settings import FitSettings
from mmdcore.pathways.tables import BlockResult, scattered


@dataclass(frozen=True)
class Block:
    """`external` has samples × metabolites for each cohort, and `present` is cohorts × those."""

    positions: Indices
    external: Sequence[Floats]
    present: Flags
    measured: Floats | None = None


class Screen:
    """All that the metabolites share. `measured` is the target's people who have metabolomics."""

    def __init__(
        self,
        target: Target,
        externals: Sequence[External],
        measured: Target | None,
        settings: FitSettings,
        repeats: int | None = 1,
        quantile: float = QUANTILE,
    ) -> None:
        folds, seed, self.threshold = settings.folds, settings.seed, settings.threshold
        self.quantile = quantile
        self.names = [cohort.name for cohort in externals]
        self.predictors = [Predictor(cohort, folds, repeats, seed) for cohort in externals]
        self.outcome = OutcomeModel(target, folds, seed)
        self.rotated = RotatedCohort(target.x, target.y, target.covariates)
        self.measured: OutcomeModel | None = None
        if measured is not None:
            everyone = len(measured.y) == len(target.y)
            self.measured = self.outcome if everyone else OutcomeModel(measured, folds, seed)

    def predict(self, block: Block) -> Prediction:
        fits = [model.fit(m) for model, m in zip(self.predictors, block.external, strict=True)]
        transfer = None
        if len(fits) > 1 and self.measured is not None and block.measured is not None:
            predictions = (_lasso.predict(self.measured.target.x, fit.gamma) for fit in fits)
            transfer = np.array([rank_correlation(each, block.measured) for each in predictions])
        return combine(fits, block.present, self.outcome.target.x, transfer)

    def test(self, block: Block) -> BlockResult:
        first = self.predict(block)
        status, count = first.status.copy(), len(block.positions)
        rows = np.flatnonzero(status == OK)
        gamma = Coefficients(first.gamma[rows], first.penalties[rows], first.noise[rows])
        tests = guarded_test(
            self.rotated, gamma.values, first.slope[rows], first.skill[rows], self.quantile
        )
        status[rows[np.isnan(tests["p_value"])]] = EXPLAINED
        second = self.outcome.fit(_lasso.predict(self.outcome.target.x, gamma.values))
        tests |= {"effect_debiased": second.effect, "p_debiased": second.p_published}

        columns = {name: scattered(values, rows, count) for name, values in tests.items()}
        columns |= {
            "prediction_r2": first.r2,
            "microbes": np.count_nonzero(first.gamma, axis=1).astype(float),
            "status": status,
        }
        if len(self.names) > 1:
            names = (WEIGHT_PREFIX + name for name in self.names)
            columns |= dict(zip(names, first.weights.T, strict=True))
        if self.measured is not None and block.measured is not None:
            columns |= compare(self.measured, first.gamma, block.measured)
        tested = np.where(status == OK, block.positions, -1)[rows]
        return BlockResult(
            columns,
            role_rows(tested, gamma, second.beta, self.rotated.spread, self.threshold),
            np.column_stack([scattered(second.beta.penalty, rows, count), first.penalties]),
            first.weights,
        )
