"""What a method finds, as numbers, before it is labelled and explained."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from mmdcore.kernels.checks import Floats, Indices
from mmdcore.mediation.outcome_leg import OutcomeModel


@dataclass(frozen=True)
class Links:
    """Pairs of a taxon and an exposure, with p-values adjusted for the number of exposures."""

    taxa: Indices
    exposures: Indices
    p_values: Floats
    information: Floats


@dataclass(frozen=True, kw_only=True)
class Findings:
    """The three legs.

    Attributes:
        top: Each taxon's strongest exposure.
        links: The pairs that pass the level.
        p_total, information_total: Each exposure against the outcome.
        adjust: How the method turns p-values into q-values.
        model: What the outcome leg was conditioned on, if anything.
    """

    top: Links
    links: Links
    p_outcome: Floats
    information_outcome: Floats
    p_total: Floats
    information_total: Floats
    adjust: Callable[[Floats], Floats]
    model: OutcomeModel | None = None
    facts: dict[str, Any] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    @property
    def p_values(self) -> Floats:
        return np.maximum(self.top.p_values, self.p_outcome)

    @property
    def q_values(self) -> Floats:
        return self.adjust(self.p_values)
