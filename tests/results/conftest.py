import shutil

import pytest
from commands import ROOT, batch, grader
from playwright.sync_api import sync_playwright
from results import written

from grader.results.store import Results


@pytest.fixture(scope="session")
def example_class(tmp_path_factory):
    out = tmp_path_factory.mktemp("example") / "results"
    batch("cost_function", ROOT / "examples" / "class", out)
    return Results(out)


@pytest.fixture(scope="session")
def written_batch(tmp_path_factory):
    """A class with a written question, a metric and a shared mistake, and what `batch` printed."""
    folder = tmp_path_factory.mktemp("written")
    return folder, written.grade(folder, written.WORK).stdout


@pytest.fixture
def results(written_batch, tmp_path):
    """That class, to change at will."""
    return Results(shutil.copytree(written_batch[0] / "results", tmp_path / "results"))


# Not for the whole session: Playwright's event loop would get in the way of other tests' own.
@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium")
    if not chromium:
        pytest.skip("chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def page(browser):
    """A tab that fails its test on any error, pop-up or request for something else."""
    tab = browser.new_page()
    trouble = []
    tab.on("console", lambda message: trouble.append(message.text))
    tab.on("pageerror", lambda error: trouble.append(error))
    tab.on("dialog", lambda dialog: (trouble.append(dialog.message), dialog.dismiss()))
    tab.on("request", lambda one: one.is_navigation_request() or trouble.append(one.url))
    yield tab
    tab.close()
    assert trouble == []


@pytest.fixture
def show_report(page, tmp_path):
    def show(results):
        out = tmp_path / "report.html"
        grader("report", results.folder, "--out", out)
        page.goto(out.as_uri())
        return out

    return show
