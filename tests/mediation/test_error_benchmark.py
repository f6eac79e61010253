import runpy
from pathlib import Path

import pytest

from mmdcore.mediation import METHODS, npem
from mmdcore.simulate.mediation import mediation_scenario

SCRIPT = Path(__file__).parents[2] / "bench" / "mediation_errors.py"


@pytest.mark.parametrize("seed", [0, 1])
def test_its_shortcut_reports_what_npem_does(seed):
    bench = runpy.run_path(str(SCRIPT))
    t = bench["tables_of"](mediation_scenario("linear", exposures=20, seed=seed))
    for method, hits in zip(METHODS, bench["all_hits"](t), strict=False):
        table = npem(t.exposures, t.mediators, t.outcome, method=method).table
        assert list(hits) == list(table.index[table.q_value <= 0.05]) != []
