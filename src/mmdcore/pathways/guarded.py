"""The guarded test's p-value and interval, in the metabolite's units."""

import numpy as np
import scipy

from mmdcore.kernels.checks import Floats
from mmdcore.kernels.guard import RotatedCohort

# Normal quantiles for a 95% interval, and for the 97.5% ones whose median is a 95% interval.
QUANTILE = 1.959963984540054
QUANTILE_OF_SPLITS = 2.241402727604947
# What it costs to blame a typical one of the metabolite's own microbes for the association.
OWN_PRICE = 3.4
# Two classes keep about 2/π of the information, so direct effects are that much harder to see.
TWO_CLASS_PRICE = OWN_PRICE * 2 / np.pi
# The relative error of the external cohort's slope as a guide to the target's.
TRANSPORT_ERROR = 0.2


def guarded_test(
    cohort: RotatedCohort, gamma: Floats, slope: Floats, skill: Floats, quantile: float
) -> dict[str, Floats]:
    """`slope` undoes the lasso's shrinkage of Xγ, and `skill` is its t statistic."""
    standardised = gamma * slope[:, None] * cohort.spread
    prices = microbe_prices(standardised, TWO_CLASS_PRICE if cohort.two_class else OWN_PRICE)
    found = cohort.test(standardised, prices, quantile**2)
    effect, doubt = found["effect"], quantile**2 * (1 / skill**2 + TRANSPORT_ERROR**2)
    # At 1 the slope could be zero, and the effect as large as it likes.
    doubt = np.minimum(doubt, 1 - 1e-6)

    def bound(edge: Floats, side: int) -> Floats:
        # Fieller's interval for a ratio. It allows for the slope's error, and holds zero
        # exactly when the test accepts zero.
        reach = np.sqrt(doubt * effect**2 + (1 - doubt) * (edge - effect) ** 2)
        finite = (doubt < 1 - 1e-6) | (side * effect < 0)
        return np.where(
            finite | np.isnan(effect), (effect + side * reach) / (1 - doubt), side * np.inf
        )

    return {
        "effect": effect,
        "ci_low": bound(found["low"], -1),
        "ci_high": bound(found["high"], 1),
        "p_value": scipy.special.chdtrc(1, np.minimum(found["dense"], found["sparse"])),
    }


def microbe_prices(gamma: Floats, least: float = OWN_PRICE) -> Floats:
    """The price of a direct effect rises to 2 log p as the microbe's part in γ falls to nothing."""
    size = abs(gamma) / np.maximum(abs(gamma).max(axis=1, keepdims=True), 1e-300)
    typical = np.sum(size**4, axis=1) / np.maximum(np.sum(size**2, axis=1), 1)
    ratio = np.maximum(typical[:, None] / np.maximum(size**2, 1e-100), 1)
    return np.minimum(least + np.log(ratio), max(2 * np.log(gamma.shape[1]), least))
