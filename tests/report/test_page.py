import html
import re
import shlex
import shutil
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from pandas.testing import assert_frame_equal

import mmdcore as mmd
from mmdcore.cli import main
from mmdcore.report import render


def repeating_text(page):
    return html.unescape(re.search(r'<pre id="command">(.*?)</pre>', page, re.S)[1])


def test_the_command_in_the_page_repeats_the_run(demo_folder, tmp_path):
    page = (demo_folder / "mediation/report.html").read_text(encoding="utf-8")
    _, *arguments = shlex.split(repeating_text(page).replace("\\\n", ""))
    assert CliRunner().invoke(main, [*arguments, "--out", str(tmp_path)]).exit_code == 0
    assert_frame_equal(mmd.load(tmp_path).table, mmd.load(demo_folder / "mediation").table)


@pytest.mark.parametrize("kind", ["pathways", "mediation"])
def test_without_a_command_the_page_gives_a_call_that_repeats_the_run(demo_folder, kind):
    result = replace(mmd.load(demo_folder / kind), command=None)
    repeated = eval(repeating_text(render(result)), {"mmd": mmd})
    np.testing.assert_array_equal(repeated.table["p_value"], result.table["p_value"])


def test_the_call_names_each_array_that_was_given():
    s = mmd.simulate.pathway_scenario(
        "none", design=mmd.simulate.gaussian_design(p=30), confounder=True
    )
    arrays = {
        name: getattr(s, name) for name in ("x", "y", "x_external", "m_external", "covariates")
    }
    arrays |= {"external_groups": np.arange(347) // 2, "m_target": s.m}
    result = mmd.two_stage(**arrays)
    assert_frame_equal(
        eval(repeating_text(render(result)), {"mmd": mmd} | arrays).table, result.table
    )


@pytest.mark.parametrize("predictable", [True, False])
def test_nothing_found_comes_with_a_reason(predictable):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(200, 10))
    m = predictable * x @ rng.normal(size=(10, 2)) + rng.normal(size=(200, 2))
    page = render(mmd.two_stage(x[:80], rng.normal(size=80), x[80:], m[80:]))
    assert "Nothing was found" in page
    assert ("The nearest misses" in page) == predictable
    assert ("not predicted by the microbes”" in page) != predictable


def test_a_published_procedure_is_flagged(demo_folder):
    files = (
        demo_folder / f"mediation-data/{n}.tsv" for n in ("exposures", "mediators", "metadata")
    )
    page = render(mmd.find_mediators(*files, outcome="diagnosis", method="UV"))
    assert "does not control the false discovery rate" in page.partition("Overview")[0]


def test_a_notebook_shows_names_as_text(awkward_results):
    for result in awkward_results.values():
        assert "&lt;/script&gt;" in result._repr_html_()
        assert "<img" not in result._repr_html_()


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api", reason="needs the playwright package")
    if not (chromium := shutil.which("chromium") or shutil.which("google-chrome")):
        pytest.skip("needs Chromium")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=chromium)


@pytest.fixture
def visit(browser):
    """Opens a report, and afterwards checks that it logged no error and fetched nothing."""
    page, problems = browser.new_page(viewport={"width": 390, "height": 800}), []
    page.on("console", lambda message: problems.append(message.text))
    page.on("pageerror", lambda error: problems.append(str(error)))
    page.on("request", lambda r: r.url.endswith("/report.html") or problems.append(r.url))

    def open_report(folder):
        page.goto((folder / "report.html").as_uri())
        return page

    yield open_report
    assert not problems


def names_shown(page):
    return page.locator("#results tbody td:first-child").all_text_contents()


def test_the_table_sorts_searches_and_turns_pages(visit, demo_folder):
    page, result = visit(demo_folder / "pathways"), mmd.load(demo_folder / "pathways")
    assert names_shown(page)[:3] == result.ranked.index[:3].tolist()
    effects = result.table["effect"].dropna().sort_values().index.tolist()
    page.get_by_role("button", name="effect", exact=True).click()
    assert names_shown(page)[:5] == effects[:5]
    page.get_by_role("button", name=re.compile(r"^effect\b")).click()
    assert names_shown(page)[:5] == effects[:-6:-1]
    page.click("#next")
    assert page.text_content("#count") == "21–40 of 60"
    page.fill("#search", "NOT predicted")
    assert set(names_shown(page)) == set(
        result.table.query("status.str.contains('not pred')").index
    )
    assert page.evaluate("document.documentElement.scrollWidth") <= 390


@pytest.mark.parametrize("kind", ["pathways", "mediation"])
def test_names_stay_text_in_the_browser(visit, awkward_results, kind, tmp_path):
    page = visit(awkward_results[kind].save(tmp_path))
    page.fill("#search", "onerror")
    assert "</script><img src=x onerror=console.error(1)>" in names_shown(page)
    assert page.locator("img, b").count() == 0
    assert page.locator("svg text", has_text="$x$").count() > 0


def test_a_vast_table_puts_one_page_in_the_document(visit, demo_folder, tmp_path):
    result = mmd.load(demo_folder / "pathways")
    table = result.table.query("not q_value <= 0.05").sample(30_000, replace=True, random_state=0)
    table.index = pd.Index([f"m{i}" for i in range(30_000)], name="metabolite")
    page = visit(replace(result, table=table).save(tmp_path))
    page.fill("#search", "m29999")
    assert names_shown(page) == ["m29999"]
    assert page.locator("*").count() < 5000
