from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pytest

from mmdcore.prepare import Cohort, PathwayOptions, prepare_pathways

GENERA = ["Blautia", "Dorea", "Prevotella", "Roseburia"]
SPECIES = [f"{genus}_{epithet}" for genus in GENERA for epithet in ("alba", "brevis", "longa")]
METABOLITES = ["butyrate", "C16:1 CE", "C16:1 CE*", "cholic acid", "serine"]


@dataclass
class Study:
    """A cohort's tables, for a test to spoil and then prepare."""

    microbes: pd.DataFrame
    metabolites: pd.DataFrame
    metadata: pd.DataFrame

    def having(self, **tables):
        return replace(self, **tables)

    def prepare(self, *externals, outcome="crp", **options):
        own, *others = (Cohort(s.microbes, s.metabolites, s.metadata) for s in (self, *externals))
        return prepare_pathways(own, others, PathwayOptions(outcome=outcome, **options))


@pytest.fixture(scope="session")
def make_study():
    def make(seed=0, ids="S{:02d}", n=24):
        rng = np.random.default_rng(seed)
        index = [ids.format(i + 1) for i in range(n)]
        counts = rng.poisson(rng.lognormal(4, 1.5, (n, 12))) * (rng.random((n, 12)) < 0.8)
        metadata = {
            "crp": rng.lognormal(1, 1, n),
            "age": rng.integers(20, 40, n).astype(float),
            "diagnosis": np.resize(["IBD", "control"], n),
            "site": np.resize(["north", "south", "west"], n),
        }
        return Study(
            pd.DataFrame(counts.astype(float), index, SPECIES),
            pd.DataFrame(rng.lognormal(8, 1, (n, 5)), index, METABOLITES),
            pd.DataFrame(metadata, index),
        )

    return make


@pytest.fixture
def study(make_study):
    return make_study()


@pytest.fixture
def external(make_study):
    return make_study(seed=1, ids="E{:02d}", n=30)


@pytest.fixture(scope="session")
def assert_same():
    def compare(first, second, atol=1e-10):
        def tables(data):
            own = [data.x, data.y.to_frame(), data.m, data.covariates]
            return [t for t in own if t is not None] + [
                t for cohort in data.externals for t in (cohort.x, cohort.m)
            ]

        for a, b in zip(tables(first), tables(second), strict=True):
            pd.testing.assert_frame_equal(a, b, rtol=0, atol=atol)

    return compare


@pytest.fixture(scope="session")
def reasons():
    """Why each name of one kind was dropped."""

    def listed(data, kind):
        dropped = data.record.dropped().query("kind == @kind")
        return dict(zip(dropped.name, dropped.reason, strict=True))

    return listed
