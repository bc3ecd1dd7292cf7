"""Written questions and metrics, from the batch to every export."""

import base64
import json

from lms.classes import CANVAS, rows, upload, write
from results.written import PIXEL, RUBRIC, WORK

from grader import gradescope
from grader.batch.work import with_work
from grader.results.export import export
from grader.results.store import QuestionRecord
from grader.scorecard import Graded
from grader.submission import Bundle


def test_the_batch_keeps_the_work_and_gives_no_final_mark(results, written_batch):
    said = written_batch[1]
    assert "out of 75 automatic points; 1 with full marks" in said
    assert "Questions that you mark by hand: why (5 points)." in said
    row = rows(results.folder / "grades.csv")[1]
    assert (row[2:6], row[-1]) == (["pending", "", "80", "10"], "")
    assert results.manifest().questions == {"why": QuestionRecord(5, "Why *this* loss?", RUBRIC)}
    assert [(one.file, one.text) for one in results.work("48211").code] == [
        ("48211.py", WORK["48211"])
    ]


def test_saved_plots_and_refused_code_are_kept(example_class):
    assert "def standardize" in example_class.work("student_11").code[0].text
    shown = {"data": {"image/png": base64.b64encode(PIXEL).decode()}}
    cells = [
        {"cell_type": "code", "source": "plot()", "outputs": [shown]},
        {"cell_type": "markdown", "source": "See:", "metadata": {"answer_to": "why"}},
    ]
    cells[1]["attachments"] = {"a.png": shown["data"]}
    files = {"a.ipynb": json.dumps({"cells": cells}).encode(), "b.png": PIXEL, "c.png": b"<svg/>"}
    graded = with_work(Graded(example_class.scorecard("student_11"), {}), Bundle(files, ""))
    assert graded.plots == {"": [PIXEL, PIXEL], "why": [PIXEL]}


def test_only_marked_work_is_exported(results, tmp_path):
    write(results.folder / "overrides.csv", "student,exercise,score\n48211,why,3\n")
    book, warnings = upload(results, "canvas", CANVAS, "Lab 3")
    assert [(row[1], row[-1]) for row in book if row[1].isdigit()] == [("48211", "19.5")]
    assert "48212: why" in warnings
    export(results.folder, "feedback", tmp_path / "out", None, None)
    marked, waiting = ((tmp_path / "out" / f"{n}.html").read_text() for n in (48211, 48212))
    assert "<b>78</b> / 80" in marked and "<strong>convex</strong>" in marked
    assert "Still to be marked: why." in waiting and "Final mark" not in waiting


def test_a_dropped_question_holds_nobody_back(results, tmp_path):
    write(results.folder / "policy.yaml", "drop: why")
    export(results.folder, "csv", tmp_path / "marks.csv", None, None)
    assert rows(tmp_path / "marks.csv")[1][2:5] == ["graded", "75", "75"]


def test_gradescope_leaves_a_question_to_staff(results):
    card = results.scorecard("48211")
    written = gradescope.results(card, card)
    assert written["score"] == 75 and "written answers for 5 more points" in written["output"]
    last = written["tests"][-1]
    assert "score" not in last and last["output"] == "It is **convex**: $x^2$."
