"""Mediation studies with a known truth, planted in a simulated count table or in real ones."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from mmdcore.errors import InputError
from mmdcore.kernels.checks import Floats, as_count, as_matrix
from mmdcore.kernels.variables import column_names
from mmdcore.mediation.features import standardised

OUTCOMES = ("two-class", "continuous")


@dataclass(frozen=True, eq=False)
class MediationStudy:
    """Tables for `find_mediators`, and the truth behind them.

    Attributes:
        exposures: Samples by exposures.
        mediators: Samples by taxa, as counts.
        metadata: The column "outcome", and "covariate" where the scenario has one.
        truth: For each taxon its `role` and the `exposure` that drives it. The roles are
            "mediator", "exposed", "confounded", "causal", "passenger" and "none".
    """

    exposures: pd.DataFrame
    mediators: pd.DataFrame
    metadata: pd.DataFrame
    truth: pd.DataFrame

    @property
    def true_mediators(self) -> pd.Index:
        return self.truth.index[self.truth["role"] == "mediator"]


@dataclass(frozen=True)
class Scenario:
    """How many taxa play each role. Mediators and exposed taxa each follow their own exposure."""

    mediators: tuple[str, ...] = ()  # the shape of each one's two legs
    exposed: int = 0
    confounded: tuple[int, ...] = ()  # the taxa that follow each exposure that drives the outcome
    causal: int = 0
    shape: str = "linear"  # of the other taxa's effects
    causal_weight: float = 0.7
    noise: float = 0.5
    samples: int = 160
    twist: str = ""


def _crowd(*shapes: str, **changes: Any) -> Scenario:
    usual: dict[str, Any] = {"exposed": 4, "confounded": (4,), "causal": 1}
    return Scenario(shapes, **(usual | changes))


_LINEAR = ("linear",) * 3
SCENARIOS = {
    "null": Scenario(noise=1),
    "exposed": Scenario(exposed=8, noise=1),
    "confounded": Scenario(confounded=(4, 4)),
    "causal": Scenario(causal=4, causal_weight=1),
    "linear": _crowd(*_LINEAR),
    "quadratic": _crowd(*["quadratic"] * 3, shape="quadratic"),
    "presence": _crowd(*["presence"] * 3, shape="presence"),
    "mixed": _crowd("linear", "quadratic", "presence"),
    "passengers": _crowd(*_LINEAR, twist="passengers"),
    "treatment": _crowd(*_LINEAR, twist="treatment"),
    "three_arms": _crowd(*_LINEAR, twist="three_arms"),
    "covariate": _crowd(*_LINEAR, twist="covariate"),
    "covariate_treatment": Scenario(causal=4, causal_weight=1, twist="covariate treatment"),
    "depth": _crowd(*_LINEAR, twist="depth"),
    "large": _crowd(*_LINEAR, samples=500),
    "ten_mediators": _crowd(*["linear"] * 10),
    "third_confounded": _crowd(*_LINEAR, confounded=(5, 5, 5, 5)),
    "interaction": _crowd(*_LINEAR, twist="interaction"),
    "bloom": Scenario(("linear",), twist="bloom"),
    "bloom_causal": Scenario(("linear",), causal=4, twist="bloom"),
}


def mediation_scenario(
    name: str = "linear",
    *,
    outcome: str = "two-class",
    samples: int | None = None,
    taxa: int = 60,
    exposures: int = 50,
    counts: Any = None,
    exposure_table: Any = None,
    seed: int = 0,
) -> MediationStudy:
    """Draw one study of a scenario in `SCENARIOS`.

    An effect on a taxon is planted by reordering its column, so its zeros and skew stay the same.

    Args:
        name: The scenario.
        outcome: "continuous", or "two-class" to split it at its median.
        samples: How many, if not the scenario's own number.
        taxa, exposures: How many columns to draw.
        counts: Your own table of counts, samples in rows, in place of a simulated one.
        exposure_table: Your own exposures. Their rows are drawn independently of the counts'.
        seed: Equal seeds give equal studies.
    """
    if name not in SCENARIOS:
        raise InputError(f"There is no scenario {name!r}. Choose from {', '.join(SCENARIOS)}.")
    if outcome not in OUTCOMES:
        raise InputError(f"outcome is {outcome!r}. Pass 'two-class' or 'continuous'.")
    scenario = SCENARIOS[name]
    n = as_count(scenario.samples if samples is None else samples, "samples", least=10)
    rng = np.random.default_rng(as_count(seed, "seed", least=0))
    taxa, exposures = as_count(taxa, "taxa", least=1), as_count(exposures, "exposures", least=1)
    if counts is None:
        counts = zero_heavy_counts(n, 3 * taxa + 60, rng)
    if exposure_table is None:
        exposure_table = _skewed_exposures(n, exposures, rng)
    m, x = _draw_rows(counts, "counts", n, rng), _draw_rows(exposure_table, "exposures", n, rng)
    x = x.loc[:, x.max() > x.min()]
    if x.empty:
        raise InputError("No column of exposure_table varies. Pass measured exposures.")
    x = x.iloc[:, rng.permutation(x.shape[1])[:exposures]]
    return _Planting(scenario, _draw_taxa(m, scenario, taxa, rng), x, rng).study(outcome)


def zero_heavy_counts(samples: int, taxa: int, rng: np.random.Generator) -> pd.DataFrame:
    """Gut-like reads: correlated, skewed, at uneven depth, and most of them zero."""
    shared = rng.normal(size=(samples, 4)) @ rng.normal(0, 0.25, (4, taxa))
    latent = shared + rng.normal(size=(samples, taxa))
    threshold = rng.normal(0.3, 1.1, taxa)
    carried = 0.7 * latent + 0.7 * rng.normal(size=latent.shape) > threshold
    shares = carried * np.exp(1.2 * latent - threshold + rng.normal(size=taxa)) + 1e-12
    depth = rng.lognormal(np.log(30_000), 0.5, (samples, 1))
    reads = rng.poisson(depth * shares / shares.sum(axis=1, keepdims=True))
    return pd.DataFrame(reads, columns=numbered("taxon", taxa))


def numbered(stem: str, count: int) -> pd.Index:
    return pd.Index([f"{stem}_{i + 1:0{len(str(count))}}" for i in range(count)])


def _skewed_exposures(samples: int, count: int, rng: np.random.Generator) -> pd.DataFrame:
    z = rng.normal(size=(samples, 5)) @ rng.normal(0, 0.25, (5, count))
    z += rng.normal(size=z.shape)
    return pd.DataFrame(z + rng.uniform(0, 0.15, count) * z**2, columns=numbered("gene", count))


def _draw_rows(table: Any, name: str, n: int, rng: np.random.Generator) -> pd.DataFrame:
    values = as_matrix(table, name)
    rows = rng.choice(len(values), n, replace=n > len(values))
    return pd.DataFrame(values[rows], numbered("sample", n), column_names(table, values.shape[1]))


def _draw_taxa(
    m: pd.DataFrame, scenario: Scenario, taxa: int, rng: np.random.Generator
) -> pd.DataFrame:
    """The taxa to plant effects in, of middling prevalence, and then any that are not rare."""
    if m.to_numpy().min() < 0:
        raise InputError("counts holds negative values. Pass the reads as they were counted.")
    planted = len(scenario.mediators) * (2 if scenario.twist == "passengers" else 1)
    planted += scenario.exposed + sum(scenario.confounded) + scenario.causal
    planted += 12 * ("covariate" in scenario.twist)
    prevalence = (m.to_numpy() > 0).mean(axis=0)
    middling = rng.permutation(np.flatnonzero((prevalence >= 0.3) & (prevalence <= 0.85)))[:planted]
    others = rng.permutation(np.setdiff1d(np.flatnonzero(prevalence >= 0.1), middling))
    if min(len(middling), taxa) < planted or not len(middling) + len(others):
        raise InputError(
            f"This scenario needs {max(planted, 1)} taxa present in 30% to 85% of samples, "
            f"and there are {min(len(middling), taxa)}. Pass more taxa."
        )
    return m.iloc[:, np.concatenate([middling, others])[:taxa]]


class _Planting:
    """One study while its effects are planted, each in the next unused taxon."""

    def __init__(
        self, scenario: Scenario, m: pd.DataFrame, x: pd.DataFrame, rng: np.random.Generator
    ) -> None:
        self.scenario, self.rng, self.n = scenario, rng, len(m)
        self.counts, self.taxa, self.x = m.to_numpy(copy=True), m.columns, x
        self.metadata = pd.DataFrame(index=m.index)
        self.roles: list[tuple[str, str]] = []
        self.exposures_used = 0
        self.covariate = self._noise() if "covariate" in scenario.twist else None

    def study(self, outcome: str) -> MediationStudy:
        self._choose_exposures()
        y = self._plant()
        if outcome == "two-class":
            y = (y > np.median(y)).astype(float)
        self._sequence(standardised(y))
        labels = np.where(y > 0, "case", "control")
        self.metadata["outcome"] = (
            y if outcome == "continuous" else pd.Categorical(labels, ["control", "case"])
        )
        roles = self.roles + [("none", "")] * (len(self.taxa) - len(self.roles))
        truth = pd.DataFrame(roles, self.taxa, ["role", "exposure"])
        order = self.rng.permutation(len(self.taxa))
        mediators = pd.DataFrame(self.counts, self.metadata.index, self.taxa).iloc[:, order]
        return MediationStudy(self.x, mediators, self.metadata, truth.iloc[order])

    def _choose_exposures(self) -> None:
        twist, z = self.scenario.twist, self.covariate
        if "treatment" in twist or twist == "three_arms":
            arms = ["placebo", "low", "high"] if twist == "three_arms" else ["placebo", "drug"]
            leaning = self._noise() if z is None else self._along(z, 0.7)
            codes = leaning.argsort().argsort() * len(arms) // self.n
            self.x = pd.DataFrame(
                {"arm": pd.Categorical.from_codes(codes, pd.Index(arms))}, self.x.index
            )
        elif z is not None:
            values = self.x.to_numpy(copy=True)
            for column in values.T[::2]:
                column[self._along(z, 0.6).argsort()] = np.sort(column)
            self.x = pd.DataFrame(values, self.x.index, self.x.columns)

    def _plant(self) -> Floats:
        """Plant every effect, and return the continuous outcome."""
        s, y = self.scenario, self.scenario.noise * self._noise()
        for shape in s.mediators:
            name, x = self._next_exposure()
            latent = self._along(_shaped(x, shape), 0.6)
            y += self._effect(self._next_taxon("mediator", name, latent, shape), shape)
            if s.twist == "passengers":
                self._next_taxon("passenger", name, self._along(latent, 0.8), shape)
        for _ in range(s.exposed):
            name, x = self._next_exposure()
            self._next_taxon("exposed", name, self._along(_shaped(x, s.shape), 0.7), s.shape)
        for count in s.confounded:
            name, x = self._next_exposure()
            if s.twist == "interaction":
                other = self._next_exposure()[1]
                x = standardised(x + other + x * other)
            y += _shaped(x, s.shape)
            for _ in range(count):
                self._next_taxon("confounded", name, self._along(_shaped(x, s.shape), 0.7), s.shape)
        for _ in range(s.causal):
            cause = None if self.covariate is None else self._along(self.covariate, 0.6)
            y += s.causal_weight * self._effect(self._next_taxon("causal", "", cause), s.shape)
        if self.covariate is not None:
            self.metadata["covariate"] = self.covariate
            y += self.covariate
            for _ in range(12):
                self._next_taxon("none", "", self._along(self.covariate, 0.7))
        return y

    def _sequence(self, y: Floats) -> None:
        """Read the community again, where the scenario is about what sequencing does to it."""
        if self.scenario.twist == "depth":
            rate = np.exp(0.7 * y + 0.4 * self._noise() - 1.5)
            self.counts = self.rng.poisson(self.counts * rate[:, None]).astype(float)
        elif self.scenario.twist == "bloom":
            # The mediator grows from a hundredth of the rest to ten times it. Depth stays the same.
            depth, bloom = self.counts.sum(axis=1), self.counts[:, 0]
            rest = depth - bloom + 1
            ratio = 10 ** (3 * np.log1p(bloom) / np.log1p(bloom.max()) - 2)
            self.counts[:, 0] = (bloom > 0) * rest * ratio
            shares = self.counts / np.maximum(self.counts.sum(axis=1, keepdims=True), 1)
            self.counts = self.rng.poisson(shares * rest[:, None]).astype(float)

    def _next_exposure(self) -> tuple[str, Floats]:
        column = self.x.iloc[:, self.exposures_used % self.x.shape[1]]
        self.exposures_used += 1
        values = column.cat.codes if column.dtype == "category" else column
        return str(column.name), standardised(np.asarray(values, float))

    def _next_taxon(
        self, role: str, exposure: str, latent: Floats | None, shape: str = "linear"
    ) -> Floats:
        column = self.counts[:, len(self.roles)]
        self.roles.append((role, exposure))
        if latent is not None:
            ordered = np.sort(column)
            if shape == "presence":
                ordered[ordered > 0] = self.rng.permutation(ordered[ordered > 0])
            column[latent.argsort()] = ordered
        return column

    def _effect(self, counts: Floats, shape: str) -> Floats:
        acting = np.sign(counts) if shape == "presence" else np.log1p(counts)
        return _shaped(standardised(acting), shape)

    def _along(self, signal: Floats, correlation: float) -> Floats:
        return correlation * signal + np.sqrt(1 - correlation**2) * self._noise()

    def _noise(self) -> Floats:
        return self.rng.normal(size=self.n)


def _shaped(z: Floats, shape: str) -> Floats:
    return standardised(z * z) if shape == "quadratic" else z
