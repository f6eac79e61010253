"""Draws docs/demo.png, the README's picture, from the demo. Run `python bench/readme_figure.py`."""

import tempfile
from pathlib import Path

from matplotlib.figure import Figure

import mmdcore as mmd
from mmdcore.cli import main

with tempfile.TemporaryDirectory() as folder:
    main(["demo", "--out", folder], standalone_mode=False)
    result = mmd.load(Path(folder, "pathways"))
figure = Figure((10, 3.4), layout="constrained")
left, right = figure.subplots(1, 2)
mmd.report.plot_effects(result, left, top=12)
mmd.report.plot_roles(result, result.hits.index[0], right)
figure.savefig(
    Path(__file__).parents[1] / "docs" / "demo.png", dpi=130, metadata={"Software": None}
)
