"""Written questions and metrics, from the batch to every export."""

import shutil

import pytest
from commands import SAMPLES, grader, write_class
from lms.classes import CANVAS, rows, upload, write

from grader import gradescope
from grader.results.export import export
from grader.results.report import write_report
from grader.results.store import QuestionRecord, Results

COURSE = SAMPLES / "objects"
RIGHT = (COURSE / "solutions" / "layers.py").read_text() + 'why = "It is convex."\n'


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pending")
    work = {"48211": RIGHT, "48212": RIGHT.replace("range(50)", "range(3)"), "48213": RIGHT}
    source = write_class(folder / "class", work)
    done = grader("--course", COURSE, "batch", "layers", source, "--out", folder / "results")
    return Results(folder / "results"), done.stdout


@pytest.fixture
def results(graded, tmp_path):
    return Results(shutil.copytree(graded[0].folder, tmp_path / "results"))


def test_the_batch_keeps_the_work_and_gives_no_final_mark(graded):
    results, said = graded
    assert "out of 75 from the checks; 2 with full marks" in said
    assert "not final: a person gives 5 more points for why." in said
    row = rows(results.folder / "grades.csv")[1]
    assert (row[2:6], row[-1]) == (["pending", "", "80", "10"], "")
    assert results.manifest().questions == {"why": QuestionRecord(5, "", {"Names the cause": 5})}
    assert [(one.file, one.text) for one in results.work("48211").code] == [("48211.py", RIGHT)]


def test_only_marked_work_is_exported(results, tmp_path):
    write(results.folder / "overrides.csv", "student,exercise,score\n48211,why,3\n")
    book, warnings = upload(results, "canvas", CANVAS, "Lab 3")
    assert [(row[1], row[-1]) for row in book if row[1].isdigit()] == [("48211", "19.5")]
    assert "48212: why" in warnings
    export(results.folder, "feedback", tmp_path / "out", None, None)
    marked, waiting = ((tmp_path / "out" / f"{n}.html").read_text() for n in (48211, 48213))
    assert "<b>78</b> / 80" in marked and "It is convex." in marked
    assert "Still to be marked: why." in waiting and "<b>75</b>" not in waiting


def test_a_dropped_question_holds_nobody_back(results, tmp_path):
    write(results.folder / "policy.yaml", "drop: why")
    export(results.folder, "csv", tmp_path / "marks.csv", None, None)
    assert rows(tmp_path / "marks.csv")[1][2:5] == ["graded", "75", "75"]


def test_the_report_ranks_by_a_metric(results, page, tmp_path):
    write_report(results.folder, tmp_path / "report.html")
    page.goto((tmp_path / "report.html").as_uri())
    places = [line.split() for line in page.locator(".ranking li").all_text_contents()]
    assert [place[:2] for place in places] == [["1", "48211"], ["1", "48213"], ["3", "48212"]]
    assert places[2][2] == "0.488"
    page.locator(".ranking .link").first.click()
    assert "It is convex." in page.inner_text("body")


def test_gradescope_leaves_a_question_to_staff(results):
    card = results.scorecard("48211")
    written = gradescope.results(card, card)
    assert written["score"] == 75 and "written answers for 5 more points" in written["output"]
    last = written["tests"][-1]
    assert "score" not in last and last["output"] == "It is convex."
