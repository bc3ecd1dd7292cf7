"""The kit's notebook, in a real Jupyter kernel."""

import shutil

import nbformat
import pytest
from commands import grade
from kit.sample import HINT, NO_HALF
from nbclient import NotebookClient

CHECK_COST = "grader.check('lines', 'cost')"
STEPS = {
    "unwritten helper": "def cost(X, y, theta):\n    return np.mean((predict(X, theta) - y) ** 2)",
    "wrong helper": "def predict(X, theta):\n    return X @ theta + 1",
    "raises": "def inner(X):\n    X = X.T\n    raise KeyError('<b>bold')",
    "error in another cell": "def cost(X, y, theta):\n    return inner(X)",
    "forbidden": "from numpy import einsum as e\ndef cost(X, y, theta):\n    return e('i->', y)",
    "undefined": "del cost",
    "mistake": NO_HALF,
}


@pytest.fixture(scope="module")
def notebook(released, tmp_path_factory):
    """The starter as it is handed out, and then a cell for each step of a student's work."""
    kit = shutil.copytree(released, tmp_path_factory.mktemp("notebook") / "kit")
    book = nbformat.read(kit / "lines.ipynb", as_version=4)
    for name, code in {**STEPS, "whole": ""}.items():
        call = CHECK_COST if code else "grader.check('lines')"
        book.cells += [nbformat.v4.new_code_cell(code), nbformat.v4.new_code_cell(call)]
        book.cells[-1].metadata["step"] = name
    NotebookClient(book, resources={"metadata": {"path": kit}}, timeout=120).execute()
    nbformat.write(book, kit / "lines.ipynb")
    return book, kit / "lines.ipynb"


def outputs(notebook, start):
    cells = (cell for cell in notebook[0].cells if cell.source.startswith(start))
    return [output for cell in cells for output in cell.outputs]


def shown(notebook, step):
    cell = next(cell for cell in notebook[0].cells if cell.metadata.get("step") == step)
    (output,) = cell.outputs
    return output.data


def test_the_untouched_starter_runs_through_and_reads_as_not_attempted(notebook):
    checked = outputs(notebook, 'grader.check("')
    assert len(checked) == 5 + 1  # The last one checks everything.
    assert all("not attempted" in output.data["text/plain"] for output in checked)
    assert all("Not attempted" in output.data["text/html"] for output in checked)


def test_a_demo_that_cannot_run_is_one_sentence_and_no_figure(notebook):
    said = [output for output in outputs(notebook, "with grader") if output.get("name") != "stderr"]
    assert [output.output_type for output in said] == ["stream", "stream"]
    assert "`double`" in said[0].text
    assert "absent.csv" in said[1].text


@pytest.mark.parametrize(
    ("step", "said"),
    [
        ("unwritten helper", "It calls `predict`"),
        ("wrong helper", "It calls `predict`"),
        ("error in another cell", "the cell of inner, line 3"),
        ("forbidden", "without `numpy.einsum`"),
        ("undefined", "Run its cell first"),
        ("mistake", HINT),
        ("mistake", "line 14: return np.mean(private_errors**2)"),
        ("mistake", "Hidden checks decide 9 more points"),
        ("whole", "15.5 / 26.5"),
    ],
)
def test_the_live_functions_are_checked(notebook, step, said):
    assert said in shown(notebook, step)["text/plain"]


def test_a_students_text_stays_text(notebook):
    assert "&lt;b&gt;bold" in shown(notebook, "error in another cell")["text/html"]


def test_the_calls_are_harmless_when_the_notebook_is_graded(notebook, course):
    card = grade("lines", notebook[1], cwd=course)
    assert card["score"] == 30
    assert card["review"] == []
