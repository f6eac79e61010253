"""What a study could have found, and why it found nothing."""

from math import sqrt, tanh
from typing import Any

import scipy

from mmdcore.mediation.findings import Findings
from mmdcore.mediation.study import Study

# Few taxa in any cohort correlate more strongly than this with a gene or an outcome.
_STRONG_CORRELATION = 0.5


def diagnosis(study: Study, findings: Findings, level: float) -> dict[str, Any]:
    """Facts on each leg, with "why_nothing" if there is no hit."""
    n, exposures, taxa = study.samples, len(study.x), len(study.m)
    to_exposure = _detectable(n, level / taxa / exposures)
    to_outcome = _detectable(n, level / taxa)
    facts: dict[str, Any] = {
        "hits": int((findings.q_values <= level).sum()),
        "taxa_linked_to_exposure": int((findings.adjust(findings.top.p_values) <= level).sum()),
        "taxa_linked_to_outcome": int((findings.adjust(findings.p_outcome) <= level).sum()),
        "detectable_correlation_exposure": to_exposure,
        "detectable_correlation_outcome": to_outcome,
        "too_small": max(to_exposure, to_outcome) > _STRONG_CORRELATION,
    }
    if not facts["hits"]:
        verdict = (
            "The study is too small to find any but the strongest mediators"
            if facts["too_small"]
            else "A weaker mediator may still exist"
        )
        facts["why_nothing"] = (
            f"{_failed_leg(facts['taxa_linked_to_exposure'], facts['taxa_linked_to_outcome'])} "
            f"{verdict}: with {n:,} people, {_counted(exposures, 'exposure', 'exposures')} and "
            f"{_counted(taxa, 'taxon', 'taxa')}, a lone one needs correlations of at least "
            f"{to_exposure:.2f} with an exposure and {to_outcome:.2f} with the outcome to pass "
            "each leg four times in five."
        )
    return facts


def _failed_leg(to_exposure: int, to_outcome: int) -> str:
    exposed, acting = (
        _counted(count, "taxon is", "taxa are") for count in (to_exposure, to_outcome)
    )
    if to_exposure and to_outcome:
        return (
            f"No taxon is strong enough on both legs, although {exposed} linked to an exposure "
            f"and {acting} linked to the outcome."
        )
    if to_exposure:
        return f"The outcome leg failed: {exposed} linked to an exposure, but none to the outcome."
    if to_outcome:
        return f"The exposure leg failed: {acting} linked to the outcome, but none to an exposure."
    return "Both legs failed: no taxon is linked to an exposure, and none to the outcome."


def _detectable(n: int, threshold: float) -> float:
    """The correlation that Fisher's test finds with 80% power. A kernel test needs more."""
    deviates = -scipy.special.ndtri(threshold / 2) + scipy.special.ndtri(0.8)
    return round(tanh(deviates / sqrt(n - 3)), 2)


def _counted(count: int, one: str, several: str) -> str:
    return f"{count:,} {one if count == 1 else several}"
