"""Small notebooks, written cell by cell, as the two tools would have them."""

import copy
import json
import textwrap


def cell(kind, text, **fields):
    extra = {"outputs": [], "execution_count": None} if kind == "code" else {}
    source = textwrap.dedent(text).strip("\n")
    return {"cell_type": kind, "metadata": {}, "source": source, **extra, **fields}


def code(text, output=None):
    if output is None:
        return cell("code", text)
    result = {"output_type": "execute_result", "data": {"text/plain": output}, "metadata": {}}
    return cell("code", text, execution_count=1, outputs=[result | {"execution_count": 1}])


def text(words):
    return cell("markdown", words)


def raw(words):
    return cell("raw", words)


def marked(plain, name, points=None, **roles):
    flags = dict.fromkeys(("grade", "solution", "locked", "task"), False) | roles
    worth = {} if points is None else {"points": points}
    return plain | {
        "metadata": {"nbgrader": {"grade_id": name, "schema_version": 3, **flags, **worth}}
    }


def locked(name, source):
    return marked(code(source), name, locked=True)


def answer(name, source):
    return marked(code(source), name, solution=True)


def graded(name, points, source):
    return marked(code(source), name, points, grade=True, locked=True)


def question(settings, words, solution, *tests):
    """An Otter question."""
    cases = [raw("# BEGIN TESTS"), *tests, raw("# END TESTS")] if tests else []
    solved = [raw("# BEGIN SOLUTION"), solution, raw("# END SOLUTION")]
    return [
        raw(f"# BEGIN QUESTION\n{settings}"),
        text(words),
        *solved,
        *cases,
        raw("# END QUESTION"),
    ]


def write(path, cells, language="python"):
    kernel = {"name": "python3", "display_name": "Python 3", "language": language}
    notebook = {
        "cells": cells,
        "metadata": {"kernelspec": kernel},
        "nbformat": 4,
        "nbformat_minor": 4,
    }
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(notebook, indent=1) + "\n")
    return path


def cells_of(path):
    cells = json.loads(path.read_text())["cells"]
    return [one | {"source": "".join(one["source"])} for one in cells]


def name_of(one):
    return one["metadata"].get("nbgrader", {}).get("grade_id")


def filled(cells, **sources):
    """A copy, with these texts in the cells of these ids."""
    return [
        copy.deepcopy(one) | {"source": sources.get(name_of(one), one["source"])} for one in cells
    ]
