"""`grader similar`, and its pages."""

import json
import shutil
from threading import Thread

import nbformat
import pytest
from commands import ROOT, SAMPLES, batch, grader, solution, write_class
from playwright.sync_api import expect
from results import written

from grader.results.store import Results
from grader.review.server import open_server
from grader.similar.fragments import Fingerprint
from grader.similar.ranking import Ranking

STARTER = (ROOT / "starter" / "cost_function.py").read_text("utf-8")
OBVIOUS = """import numpy as np
def predict(X, theta):
    return X @ theta
def compute_cost(X, y, theta):
    {0} = X @ theta - y
    return {0} @ {0} / (2 * len(y))
"""
SOURCE = """import numpy as np
def predict(X, theta):
    return np.einsum("ij,j->i", X, theta)

def absolute_loss(y, y_hat):
    total = 0
    for i in range(len(y)):
        total += max(y[i] - y_hat[i], y_hat[i] - y[i])
    return total / len(y)

def zero_one_loss(y, y_hat):
    return np.mean(y != y_hat)  # </pre><script>alert(1)</script>
"""
DISGUISED = """import numpy
def gap(a, b):
    return max(a - b, b - a)
def absolute_loss(truth, guess):
    n, unused = truth.shape[0], numpy.zeros(3)
    k = acc = 0
    while k < n:
        acc = gap(truth[k], guess[k]) + acc
        k += 1
    return (1 / n) * acc
def predict(A, w):
    out = numpy.einsum("ij,j->i", A, w)
    return out
def unused(v):
    return numpy.sort(v)[::2].cumsum()
"""
OLD = "def squared_loss(y, y_hat):\n    return sum((a - b) ** 2 for a, b in zip(y, y_hat)) / y.size"


def notebook(*cells):
    """The starter's, with these cells added."""
    made = nbformat.read(ROOT / "starter" / "cost_function.ipynb", 4)
    made.cells += map(nbformat.v4.new_code_cell, cells)
    return json.dumps(made)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("similar")
    signed = '# Student: 17\nNAME = "Two"\n' + OBVIOUS.format("e")
    work = {f"obvious{n}": OBVIOUS.format(f"e{n}") for n in range(8)}
    work |= {"twin1": OBVIOUS.format("e"), "twin2": signed.replace("\n", "\r\n")}
    work |= {"blank1": STARTER, "blank2": STARTER, "source": SOURCE}
    work |= {"public": solution("cost_function"), "heir": OLD.replace("a - b", "a-b") + "\n)(oops"}
    source = write_class(folder / "class", work)
    (source / "copier.ipynb").write_text(notebook("%matplotlib inline", DISGUISED), "utf-8")
    for name in ("blank3", "blank4"):
        (source / f"{name}.ipynb").write_text(notebook(), "utf-8")
    batch("cost_function", source, folder / "now")
    batch("cost_function", write_class(folder / "old", {"a": OLD, "b": OLD}), folder / "before")
    return folder


def pairs(*arguments, **settings):
    found = json.loads(grader("similar", *arguments, "--json", **settings).stdout)
    return {" ".join(pair.pop("students")): pair for pair in found}


def test_copies_are_listed_and_the_starter_and_the_obvious_are_not(folder):
    found = pairs("now", "--earlier", "before", "--earlier", "now", cwd=folder)
    assert {name: (pair["source"], pair["identical"]) for name, pair in found.items()} == {
        "public (reference)": ("reference", True),
        "copier source": ("class", False),
        "heir before/a": ("earlier", False),
        "heir before/b": ("earlier", False),
        "twin1 twin2": ("class", True),
    }
    scores = [pair["score"] for pair in found.values()]
    assert scores == sorted(scores, reverse=True)
    assert found["copier source"]["score"] > 0.5 > 0.1 > found["twin1 twin2"]["score"]


def test_every_run_ranks_alike_and_names_identical_work_below_the_cut(folder):
    runs = [grader("similar", folder / "now", "--top", 2, env={"PYTHONHASHSEED": s}) for s in "12"]
    assert runs[0].stdout == runs[1].stdout
    listed, identical = runs[0].stdout.split("Identical work:")
    assert "copier" in listed and "twin1" not in listed
    assert "  twin1; twin2\n" in identical


def test_written_answers_are_compared_without_the_prompt(tmp_path):
    essay = "The loss is flat wherever a unit is off, so nothing there can ever be learnt again"
    answers = {"a": essay, "b": f"I think: {essay.lower()}!", "c": "It has just the one minimum."}
    written.grade(
        tmp_path, {id: f"{written.RIGHT}why = {text!r}\n" for id, text in answers.items()}
    )
    found = pairs(tmp_path / "results", "--out", tmp_path / "page.html")
    assert [name for name in found if "reference" not in name] == ["a b"]
    assert f'<span class="line shared">{essay}' in (tmp_path / "page.html").read_text("utf-8")


def test_results_without_code_say_what_to_do(tmp_path):
    old = shutil.copytree(SAMPLES / "v0_1_0" / "results", tmp_path / "results")
    assert "Run the same `grader batch` command again" in grader("similar", old, expect=2).stderr


def test_a_large_group_of_identical_work_takes_a_pair_for_each():
    def work(number, identity=""):
        return Fingerprint({"f": frozenset({number})}, [frozenset()], identity)

    works = [*(work(0, "same") for _ in range(30)), *map(work, range(1, 100))]
    matches = Ranking(works, len(works) - 1, {"f"}).matches()
    assert [(one.first, one.second) for one in matches] == [(0, n) for n in range(1, 30)]


def read_the_pair(page):
    pair = page.locator(".match", has_text="copier and source")
    pair.locator("summary").first.click()
    row = pair.locator(".sides", has_text="total += max")
    expect(row).to_contain_text("def absolute_loss(truth")
    expect(row.locator(".shared", has_text="total += max")).to_be_visible()
    expect(pair.locator(".shared", has_text="y != y_hat")).to_have_count(0)
    return pair


@pytest.mark.thorough
def test_the_report_and_the_server_show_a_pair_side_by_side(folder, page, show_report):
    show_report(Results(folder / "now"))
    page.get_by_text("2 sets of identical work").click()
    read_the_pair(page)
    server, address = open_server(folder / "now", "staff", 0, [folder / "before"])
    Thread(target=server.serve_forever, args=[0.01]).start()
    try:
        page.goto(address)
        page.get_by_role("link", name="Similar work").click()
        expect(page.get_by_text("earlier term", exact=True)).to_have_count(2)
        pair = read_the_pair(page)
        pair.get_by_text("The rest of their work").click()
        expect(pair.get_by_text("</pre><script>alert(1)</script>")).to_be_visible()
    finally:
        server.shutdown()
