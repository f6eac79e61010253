from xml.etree import ElementTree

import numpy as np
import pytest
from matplotlib.figure import Figure

import mmdcore as mmd
from mmdcore import report
from mmdcore.results import short_name

MATHS = r"$\notacommand$ & $x$"
FIGURES = [
    ("pathways", report.plot_volcano, ()),
    ("pathways", report.plot_effects, ()),
    ("pathways", report.plot_skill, ()),
    ("pathways", report.plot_qq, ()),
    ("pathways", report.plot_roles, (MATHS,)),
    ("mediation", report.plot_legs, ()),
    ("mediation", report.plot_network, ()),
    ("mediation", report.plot_evidence, (MATHS,)),
]


@pytest.mark.filterwarnings("ignore:Glyph")
@pytest.mark.parametrize(("kind", "plot", "arguments"), FIGURES)
def test_each_figure_draws_on_given_axes_and_saves(
    awkward_results, kind, plot, arguments, tmp_path
):
    figure = Figure()
    axes = figure.subplots(1, 2)
    ax = axes if plot is report.plot_evidence else axes[0]
    assert plot(awkward_results[kind], *arguments, ax=ax) is figure
    assert axes[0].lines
    figure.savefig(tmp_path / "figure.svg")
    figure.savefig(tmp_path / "figure.pdf")
    assert ElementTree.parse(tmp_path / "figure.svg").getroot().tag.endswith("svg")
    assert (tmp_path / "figure.pdf").read_bytes().startswith(b"%PDF")


def test_the_volcano_shows_the_tables_numbers(demo_folder):
    result = mmd.load(demo_folder / "pathways")
    *_, hits = report.plot_volcano(result).axes[0].lines
    expected = np.column_stack([result.hits["effect"], -np.log10(result.hits["p_value"])])
    np.testing.assert_allclose(hits.get_xydata(), expected)


def test_the_wrong_result_or_name_is_refused(awkward_results):
    with pytest.raises(mmd.InputError, match="needs a PathwayResult"):
        report.plot_volcano(awkward_results["mediation"])
    with pytest.raises(mmd.InputError, match="'absent'"):
        report.plot_roles(awkward_results["pathways"], "absent")


@pytest.mark.parametrize(
    ("name", "label"),
    [
        ("k__Bacteria|g__Blautia|s__Blautia_obeum", "Blautia obeum"),
        ("d__Bacteria; f__Lachnospiraceae; g__", "Lachnospiraceae (unnamed)"),
        ("Bacteria;Firmicutes;Bacilli;Gemella;", "Gemella"),
        ("C16:1 CE*", "C16:1 CE*"),
        ("x" * 30 + "END", "xxxxxxxxxxxxxxxxxxx…xxxxxxxEND"),
    ],
)
def test_long_names_are_shortened_legibly(name, label):
    assert short_name(name, 30) == label
