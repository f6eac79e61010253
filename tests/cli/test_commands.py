import os
import signal
import subprocess
import sys
import termios
from dataclasses import fields
from functools import partial

import pytest
from click.testing import CliRunner

import mmdcore as mmd
from mmdcore.cli import main
from mmdcore.pathways.settings import FitSettings
from mmdcore.prepare import MediationOptions, PathwayOptions


def run(*arguments):
    return CliRunner().invoke(main, [*map(str, arguments)], catch_exceptions=False)


def files(folder, *names):
    return [part for n in names for part in (f"--{n}", folder / f"{n.replace('-', '_')}.tsv")]


@pytest.fixture
def pathways(demo_folder):
    names = "microbes", "metadata", "external-microbes", "external-metabolites"
    return ["pathways", *files(demo_folder / "pathways-data", *names), "--outcome", "inflammation"]


def test_the_demo_recovers_planted_signals_and_no_decoy(demo_folder):
    lines = (demo_folder / "output.txt").read_text(encoding="utf-8").splitlines()
    found = {
        role.strip(): int(n.split()[0])
        for role, n in (line.split(": ") for line in lines if line.endswith(" reported"))
    }
    assert found.pop("affects the outcome") == 3
    assert found.pop("mediator") >= 2
    assert set(found.values()) == {0}


def test_the_demo_never_replaces_other_data(tmp_path):
    (tmp_path / "pathways-data").mkdir()
    (tmp_path / "pathways-data/metadata.tsv").write_text("mine")
    assert run("demo", "--out", tmp_path).exit_code == 2
    assert (tmp_path / "pathways-data/metadata.tsv").read_text() == "mine"


@pytest.mark.parametrize(
    ("command", "settings"),
    [("pathways", [PathwayOptions, FitSettings]), ("mediation", [MediationOptions])],
)
def test_every_setting_has_an_option(command, settings):
    offered = {parameter.name for parameter in main.commands[command].params}
    assert {field.name for kind in settings for field in fields(kind)} <= offered


def test_check_describes_the_data_and_writes_nothing(pathways, tmp_path):
    done = run(*pathways, "--check", "--out", tmp_path / "out")
    assert done.exit_code == 0
    assert "people: 400" in done.output
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("extra", "message"),
    [
        (["--covariate", "aeg", "--check"], "'aeg'"),
        (["--where", "age"], "COL=A,B"),
        (["--external-microbes", "other.tsv"], "2 of --external-microbes and 1 of"),
        (["--metabolites", "absent.tsv", "--check"], "absent.tsv"),
        ([], "--out"),
        (["--outcome", "age", "--check"], "given twice"),
        (["--splits", "3", "--check"], "for the splitting method"),
        (["--repeats", "0", "--check"], "repeats is 0"),
        (["--external-subject", "person", "--check"], "No external cohort's metadata"),
    ],
)
def test_bad_input_exits_2_with_a_message(pathways, extra, message):
    done = run(*pathways, *extra)
    assert done.exit_code == 2
    assert message in done.output


def test_an_unwritable_folder_is_found_before_anything_is_read(pathways, tmp_path):
    (tmp_path / "file").touch()
    done = run(*pathways, "--metabolites", "absent.tsv", "--out", tmp_path / "file" / "out")
    assert done.exit_code == 2
    assert "cannot be written" in done.output


def test_a_metadata_column_can_be_the_exposure(demo_folder, tmp_path):
    data = demo_folder / "pathways-data"
    tables = "--mediators", data / "microbes.tsv", "--metadata", data / "metadata.tsv"
    done = run(
        "mediation", *tables, "--exposure", "age", "--outcome", "inflammation", "--out", tmp_path
    )
    assert done.exit_code == 0
    assert set(mmd.load(tmp_path).ranked["top_exposure"]) == {"age"}


def test_ctrl_c_shows_no_traceback_and_leaves_no_folder(pathways, tmp_path):
    slow = "--stability", "all", "--resamples", "100000", "--jobs", "2", "--out", tmp_path / "out"
    terminal, child_end = os.openpty()
    command = [sys.executable, "-m", "mmdcore", *map(str, [*pathways, *slow])]
    termios.tcsetwinsize(terminal, (24, 80))
    # A shell's background job ignores SIGINT, and so would its children.
    listen = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen(command, stderr=child_end, preexec_fn=listen) as process:
        os.close(child_end)
        shown = b""
        while b"Resampling" not in shown:
            shown += os.read(terminal, 1000)
        process.send_signal(signal.SIGINT)
        while b"Interrupted" not in shown:
            shown += os.read(terminal, 1000)
        assert process.wait(60) == 130
    os.close(terminal)
    assert b"Traceback" not in shown
    assert not list(tmp_path.iterdir())


def test_real_pathways_write_a_row_for_every_metabolite(cohorts, tmp_path):
    done = run(
        *("pathways", "--microbes", cohorts / "ihmp/species.tsv"),
        *("--metadata", cohorts / "ihmp/metadata.tsv", "--outcome", "fecalcal", "--log-outcome"),
        *("--subject", "subject", "--external-microbes", cohorts / "prism/species.tsv"),
        *("--external-metabolites", cohorts / "prism/metabolites.tsv", "--out", tmp_path),
    )
    assert done.exit_code == 0
    result = mmd.load(tmp_path)
    assert (len(result.table), result.facts["people"]) == (386, 84)
    assert result.facts["taxa"] == pytest.approx(110, abs=5)


def test_real_mediation_writes_a_row_for_every_taxon(cohorts, tmp_path):
    data = cohorts / "pouchitis"
    done = run(
        *("mediation", "--exposures", data / "genes.tsv", "--mediators", data / "taxa.tsv"),
        *("--metadata", data / "metadata.tsv", "--outcome", "Outcome", "--where", "Location=PPI"),
        *("--where", "Outcome=NP,AP", "--where", "Antibiotics=no", "--method", "BVS"),
        *("--out", tmp_path),
    )
    assert done.exit_code == 0
    result = mmd.load(tmp_path)
    assert (len(result.table), result.facts["people"]) == (503, 101)
