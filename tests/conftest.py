import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from hypothesis import settings

import mmdcore as mmd
from mmdcore.cli import main

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


def outside_data(variable, what):
    folder = os.environ.get(variable)
    if not folder:
        pytest.skip(f"{what} are not part of the project; set {variable} to their folder")
    return Path(folder)


@pytest.fixture(scope="session")
def cohorts():
    return outside_data("MMDCORE_COHORTS", "real cohorts")


@pytest.fixture(scope="session")
def formats():
    return outside_data("MMDCORE_FORMATS", "other tools' files")


@pytest.fixture(scope="session")
def demo_folder(tmp_path_factory):
    """What `mmdcore demo` writes, with what it printed in `output.txt`."""
    folder = tmp_path_factory.mktemp("demo") / "mmdcore-demo"
    run = CliRunner().invoke(main, ["demo", "--out", str(folder)], catch_exceptions=False)
    assert run.exit_code == 0, run.output
    (folder / "output.txt").write_text(run.output, encoding="utf-8")
    return folder


@pytest.fixture(scope="session")
def awkward_names():
    return [
        "=1+2",
        "+cmd",
        "-2-methyl",
        "@SUM(A1)",
        " =late",
        "'quoted",
        '"double" x',
        "NA",
        "001",
        "tab\there",
        "two\r\nlines",
        "lone\rreturn",
        r"$\notacommand$ & $x$",
        "</script><img src=x onerror=console.error(1)>",
        "µg/L 代謝",
        "",
    ]


@pytest.fixture(scope="session")
def awkward_results(awkward_names):
    """A result of each kind, with hits, in which every name is awkward."""
    rng, count = np.random.default_rng(0), len(awkward_names)
    x = pd.DataFrame(rng.normal(size=(300, count)), columns=awkward_names)
    m = x + x.to_numpy()[:, np.roll(np.arange(count), 1)] + rng.normal(size=x.shape)
    y = (m.iloc[:, [0, 12, 13]].sum(axis=1) + rng.normal(size=300)).rename("<b>$y_$</b>")
    return {"pathways": mmd.target_only(x, y, m, resamples=4), "mediation": mmd.npem(x, m, y)}
