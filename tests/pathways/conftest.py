from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest


@pytest.fixture
def study():
    """`active` has an effect of 0.8, `inert` has none, and `noise` is not made by the microbes."""
    rng = np.random.default_rng(1)
    microbes = [f"taxon {j:02}" for j in range(40)]
    gamma = pd.DataFrame(0.0, microbes, ["active", "inert", "noise"])
    gamma.iloc[:8, 0], gamma.iloc[20:28, 1] = 0.5, -0.5

    def cohort(stem, n):
        x = pd.DataFrame(rng.normal(size=(n, 40)), [f"{stem}{i:03}" for i in range(n)], microbes)
        return x, x @ gamma + rng.normal(size=(n, 3))

    (x, m), (x_external, m_external) = cohort("t", 200), cohort("e", 300)
    y = 0.8 * m["active"] + 1.5 * x["taxon 00"] + x["taxon 39"] + rng.normal(size=200)
    return SimpleNamespace(
        x=x,
        y=y.rename("score"),
        m=m,
        x_external=x_external,
        m_external=m_external,
        tables=(x, y.rename("score"), x_external, m_external),
    )
