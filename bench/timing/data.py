"""Tables of any size to time: Gaussian ones, and ones made from a real cohort."""

import numpy as np

import mmdcore as mmd
from mmdcore.simulate.mediation import zero_heavy_counts


class Gaussian:
    name = "Gaussian"

    def microbes(self, n: int, p: int, seed: int = 0) -> np.ndarray:
        return mmd.simulate.gaussian_design(n, 1, p, seed=seed)[0]

    def cohort(self, n: int, p: int, count: int) -> tuple[np.ndarray, np.ndarray]:
        x = self.microbes(n, p)
        return x, mmd.simulate.decoy_metabolites(x, count)

    def abundances(self, n: int, p: int) -> np.ndarray:
        counts = zero_heavy_counts(n, 3 * p, np.random.default_rng(0))
        return counts[(counts > 0).mean().nlargest(p).index].to_numpy(float)


class Real:
    """Rows beyond the cohort's mix two samples, and columns beyond it pool two taxa."""

    name = "real"

    def __init__(self, microbes: str, metabolites: str) -> None:
        x, m = mmd.read_table(microbes).align(mmd.read_table(metabolites), "inner", axis=0)
        x = x.loc[x.sum(axis=1) > 0, (x > 0).mean().sort_values(ascending=False).index]
        self.shares = x.div(x.sum(axis=1), axis=0).to_numpy()
        m = m.loc[x.index, (m > 0).mean().sort_values(ascending=False).index].fillna(0)
        m = m.loc[:, m.std() > 0]
        self.logs = (m if (m < 0).any(axis=None) else np.log(m + m[m > 0].min() / 2)).to_numpy()

    def abundances(self, n: int, p: int, seed: int = 0) -> np.ndarray:
        columns = pairs(self.shares.shape[1], p, 0)
        return self.shares[pairs(len(self.shares), n, seed)].mean(axis=0)[:, columns].mean(axis=1)

    def microbes(self, n: int, p: int, seed: int = 0) -> np.ndarray:
        logs = np.log(self.abundances(n, p, seed) + 1e-5)
        return logs - logs.mean(axis=1, keepdims=True)

    def cohort(self, n: int, p: int, count: int) -> tuple[np.ndarray, np.ndarray]:
        m = self.logs[pairs(len(self.logs), n, 0)].mean(axis=0)
        m = m[:, pairs(m.shape[1], count, 0)].mean(axis=1)
        return self.microbes(n, p), (m - m.mean(axis=0)) / m.std(axis=0)


def pairs(have: int, want: int, seed: int) -> np.ndarray:
    """2 × want positions. The first `have` pair with themselves, in order if the seed is 0."""
    rng = np.random.default_rng(seed)
    own = (rng.permutation(have) if seed else np.arange(have))[:want]
    return np.hstack([[own, own], rng.integers(have, size=(2, want - len(own)))])


def screen_tables(source, n=220, n_external=347, p=393, count=400) -> tuple[np.ndarray, ...]:
    """The arguments of `two_stage`, with an outcome that ten microbes act on directly."""
    x = source.microbes(n, p, seed=1)
    return (
        x,
        mmd.simulate.decoy_metabolites(x, 1, seed=1)[:, 0],
        *source.cohort(n_external, p, count),
    )


def mediation_tables(source, n: int, exposures: int, taxa: int) -> tuple[np.ndarray, ...]:
    """The arguments of `npem`, with three mediators and a two-class outcome."""
    rng = np.random.default_rng(0)
    x, m = rng.normal(size=(n, exposures)), np.log1p(1e4 * source.abundances(n, taxa))
    planted = (m[:, :3] - m[:, :3].mean(axis=0)) / m[:, :3].std(axis=0)
    x[:, :3] += planted
    return x, m, planted.sum(axis=1) + rng.normal(size=n) > 0
