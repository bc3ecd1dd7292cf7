"""A written answer is found in a notebook, whatever became of its cell."""

import ast
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.course import build
from grader.protocol.work import Wanted
from grader.submission import Bundle, find_work
from grader.submission.candidates import Asked
from grader.submission.written import INVITATION, answer_cell

ASKED = Asked([Wanted("why", kind="answer"), Wanted("how", kind="answer")])
TEXT = "It is convex, so $x^2$ has one minimum."
LABELLED = answer_cell("why").replace("*Type your answer here.*", TEXT)
PROMPT = f"### `why` (2 points)\n\nWhy?\n\n{INVITATION}"


def cell(text, kind="markdown", **metadata):
    return {"cell_type": kind, "source": text, "metadata": metadata}


def answers(*cells):
    later = [cell("x = 1", "code"), cell("### `how` (1 point)"), cell(answer_cell("how"))]
    data = json.dumps({"cells": [*cells, *later]}).encode()
    work = find_work(Bundle({"a.ipynb": data}, ""), "a", ASKED).work
    nodes = [node for one in work.main.cells for node in ast.parse(one.text).body]
    return {node.targets[0].id: node.value.value for node in nodes}


WAYS = {
    "typed": [cell(PROMPT), cell(LABELLED, answer_to="why")],
    "replaced": [cell(PROMPT), cell(TEXT, answer_to="why")],
    "no metadata": [cell(PROMPT), cell(TEXT)],
    "no prompt": [cell(LABELLED)],
    "moved": [cell(TEXT, answer_to="why"), cell(PROMPT)],
    "code": [cell(PROMPT), cell(LABELLED, "code")],
    "code, with nothing to mark it": [cell(PROMPT), cell(TEXT, "code")],
    "raw": [cell(PROMPT), cell(TEXT, "raw")],
    "a new cell": [cell(PROMPT), cell(answer_cell("why"), answer_to="why"), cell(TEXT)],
    "in the prompt": [cell(f"{PROMPT}\n{TEXT}"), cell(answer_cell("why"))],
    "a string": [cell(PROMPT), cell(answer_cell("why")), cell(f"why = {TEXT!r}", "code")],
}


@pytest.mark.parametrize("cells", WAYS.values(), ids=WAYS)
def test_the_answer_is_found_and_the_code_is_left(cells):
    assert answers(*cells) == {"why": TEXT, "how": "", "x": 1}


def test_a_notebook_that_was_saved_as_a_script_keeps_its_answer():
    script = "".join(f"# {line}\n" for line in LABELLED.splitlines())
    work = find_work(Bundle({"a.py": script.encode()}, ""), "a", ASKED).work
    assert ast.parse(work.main.cells[0].text).body[0].value.value == TEXT


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.text("a \n\"'\\#`*=()é{", max_size=30))
def test_any_text_stays_text(text):
    typed = cell(f"{LABELLED}{text}", answer_to="why")
    assert answers(cell(PROMPT), typed)["why"] == f"{TEXT}{text}".strip()


@pytest.mark.parametrize("closing", [build._CHECK_ALL, build._HAND_IN])
def test_the_starters_closing_cells_are_no_part_of_the_last_answer(closing):
    assert answers(cell(PROMPT), cell(answer_cell("why")), cell(closing))["why"] == ""
