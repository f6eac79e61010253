"""Runs the manual's `python` and `sh` blocks, in a folder that holds the demo's files."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import mmdcore as mmd

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return "".join(re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.M | re.S))


@pytest.mark.parametrize(
    ("page", "language"),
    [
        pytest.param(page, language, id=f"{page.name}-{language}")
        for page in PAGES
        for language in ("python", "sh")
        if blocks(page, language)
    ],
)
def test_the_examples_run(page, language, demo_folder, tmp_path):
    if page.name == "cluster.md":
        pytest.importorskip("distributed", reason="needs the cluster extra")
    if page.name == "c-interface.md" and sys.platform != "linux":
        pytest.skip("the C library is built on Linux only")
    shutil.copytree(demo_folder, tmp_path / "mmdcore-demo")
    (tmp_path / "example").write_text(blocks(page, language), "utf-8")
    command = [sys.executable, "example"] if language == "python" else ["sh", "-e", "example"]
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    environment = os.environ | {"PATH": path, "MPLBACKEND": "Agg"}
    done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_reference_names_everything_public():
    words = set(re.findall(r"\w+", (ROOT / "docs/python.md").read_text("utf-8")))
    assert set(mmd.__all__) | {name for name in mmd.report.__all__ if "plot" in name} <= words
