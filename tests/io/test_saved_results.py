import csv
import json
from dataclasses import fields, replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import mmdcore as mmd
from mmdcore.io.folder import write_folder

RELEASED = Path(__file__).parent / "saved"


def assert_same(found, expected):
    assert type(found) is type(expected)
    for field in fields(expected):
        ours, theirs = getattr(found, field.name), getattr(expected, field.name)
        if isinstance(theirs, pd.DataFrame):
            loose = {"check_dtype": False, "check_index_type": False, "check_categorical": False}
            assert_frame_equal(ours, theirs, check_exact=True, **loose)
        else:
            assert ours == theirs


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize("kind", ["pathways", "mediation"])
def test_awkward_names_load_exactly_and_start_no_formula(awkward_results, kind, tmp_path):
    result = awkward_results[kind]
    assert_same(mmd.load(write_folder(result, tmp_path / "new" / "run", "")), result)
    for path in (tmp_path / "new" / "run").glob("*.tsv"):
        with path.open(encoding="utf-8", newline="") as file:
            cells = [cell.lstrip() for row in csv.reader(file, delimiter="\t") for cell in row]
        risky = [cell for cell in cells if cell.startswith(tuple("=+-@"))]
        assert pd.to_numeric(pd.Series(risky), errors="coerce").notna().all()


@pytest.mark.parametrize("names", [None, [7, "seven", 7.5], [("a", 1), ("a", 2), ("b", 1)]])
def test_labels_that_are_not_text_load_as_they_were(names, tmp_path):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(60, 6))
    m = x[:, :3] + x[:, 3:] + rng.normal(size=(60, 3))
    m, y = m if names is None else pd.DataFrame(m, columns=pd.Index(names)), np.asarray(m)[:, 0]
    y = y + rng.normal(size=60)
    for result in mmd.target_only(x, y, m), mmd.npem(x, m, y):
        assert_same(mmd.load(result.save(tmp_path / result.method)), result)


@pytest.mark.parametrize("kind", ["pathways", "mediation"])
def test_a_loaded_result_saves_to_the_same_bytes(demo_folder, kind, tmp_path):
    assert contents(mmd.load(demo_folder / kind).save(tmp_path)) == contents(demo_folder / kind)


@pytest.mark.parametrize("kind", ["pathways", "mediation"])
def test_a_folder_of_format_1_opens_whole(kind, tmp_path):
    folder = RELEASED / "format-1" / kind
    result = mmd.load(folder)
    written = pd.read_csv(folder / "results.tsv", sep="\t", index_col=0)
    written = written.rename(index=lambda name: name.removeprefix("'"))
    assert_frame_equal(result.table.select_dtypes(float), written.select_dtypes(float))
    assert len(result.hits)
    assert_same(mmd.load(result.save(tmp_path)), result)


def test_a_new_result_replaces_the_old_and_spares_other_files(awkward_results, tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    write_folder(awkward_results["pathways"], tmp_path, "")
    newer = replace(awkward_results["pathways"], notes=("newer",), package_version="0.0.7")
    assert_same(mmd.load(write_folder(newer, tmp_path, "")), newer)
    assert (tmp_path / "notes.txt").read_text() == "mine"


def test_one_analysis_never_replaces_the_other(awkward_results, tmp_path):
    before = contents(write_folder(awkward_results["pathways"], tmp_path, ""))
    with pytest.raises(mmd.InputError, match="not part of an earlier mediation result"):
        write_folder(awkward_results["mediation"], tmp_path, "")
    assert contents(tmp_path) == before


def test_a_users_file_of_the_same_name_is_never_replaced(awkward_results, tmp_path):
    (tmp_path / "results.tsv").write_text("mine")
    with pytest.raises(mmd.InputError, match="not part of an earlier pathways result"):
        awkward_results["pathways"].save(tmp_path)
    assert contents(tmp_path) == {"results.tsv": b"mine"}


@pytest.mark.parametrize("step", range(10))
def test_an_interrupt_at_any_move_leaves_the_earlier_result(
    awkward_results, step, tmp_path, monkeypatch
):
    before = contents(write_folder(awkward_results["pathways"], tmp_path, "old"))
    moves, move = iter(range(99)), Path.replace

    def interrupted(source, target):
        if next(moves) == step:
            raise KeyboardInterrupt
        return move(source, target)

    monkeypatch.setattr(Path, "replace", interrupted)
    with pytest.raises(KeyboardInterrupt):
        write_folder(awkward_results["pathways"], tmp_path, "new")
    assert contents(tmp_path) == before


def test_a_full_disk_leaves_no_folder(awkward_results, tmp_path, monkeypatch):
    def full(*_, **__):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(Path, "write_text", full)
    with pytest.raises(mmd.InputError, match="No space left"):
        write_folder(awkward_results["pathways"], tmp_path / "run", "")
    assert not list(tmp_path.iterdir())


def test_damaged_and_newer_folders_are_refused_by_name(awkward_results, tmp_path):
    with pytest.raises(mmd.InputError, match=r"run\.json cannot be read"):
        mmd.load(tmp_path)
    write_folder(awkward_results["pathways"], tmp_path, "")
    (tmp_path / "roles.tsv").write_bytes((tmp_path / "roles.tsv").read_bytes()[:300])
    with pytest.raises(mmd.InputError, match=r"roles\.tsv has changed"):
        mmd.load(tmp_path)
    (tmp_path / "run.json").write_text(json.dumps({"format_version": 99, "package_version": "9"}))
    with pytest.raises(mmd.InputError, match="Upgrade"):
        mmd.load(tmp_path)
