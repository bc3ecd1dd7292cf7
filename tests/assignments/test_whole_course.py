"""Every built-in assignment is proved, and its notebook runs in a real kernel."""

import ast
import re

import nbformat
import pytest
from commands import ROOT, grade, grader, sampled, solution
from nbclient import NotebookClient

from grader.course.course import Course

NAMES = Course(ROOT).names
TYPICAL = sampled(NAMES, "cost_function")


def test_verify_passes_for_every_assignment():
    said = grader("verify", "--seeds", 2).stdout
    assert sorted(re.findall(r"(?m)^ok +(\w+)", said)) == NAMES


@pytest.mark.parametrize("name", TYPICAL)
def test_no_mutant_survives_on_any_seed(name):
    said = grader("verify", name, "--mutate").stdout
    assert "mutants survives" in said
    assert "redundant" not in said


@pytest.mark.parametrize("name", NAMES)
def test_each_exercise_has_its_points_in_the_handout_two_variants_and_mistakes(name):
    assignment = Course(ROOT).assignment(name)
    table = dict(re.findall(r"^\| `(\w+)[^|]*\| *(\d+) *\|", assignment.handout, re.MULTILINE))
    assert table == {one.name: f"{one.points:g}" for one in assignment.exercises}
    assert all(len(one.variants) >= 2 and one.mistakes for one in assignment.exercises)


def test_the_list_is_in_teaching_order():
    listed = [line.split()[1] for line in grader("list").stdout.splitlines()]
    assert sorted(listed) == NAMES
    assert len(listed) == 12
    assert listed.index("cost_function") < listed.index("gradient_descent") < listed.index("glm")


@pytest.fixture(scope="module")
def notebooks(request, tmp_path_factory):
    """By name, the starter's cells, and then after the solution all the checks and the demo.

    One kernel runs them all, and forgets its variables between them.
    """
    cell = nbformat.v4.new_code_cell
    small = "%config InlineBackend.print_figure_kwargs = {'bbox_inches': None, 'dpi': 20}"
    cells, runs = [cell(small)], {}
    tests = (one for one in request.session.items if one.module is request.module)
    for name in (one.callspec.params["name"] for one in tests if "notebooks" in one.fixturenames):
        folder = tmp_path_factory.mktemp(name)
        grader("start", name, folder, "--notebook")
        starter = nbformat.read(folder / f"{name}.ipynb", 4)
        nbformat.validate(starter)
        before = [cell(one.source) for one in starter.cells if one.cell_type == "code"]
        demo = [cell(one.source) for one in before if one.source.startswith("with grader")]
        after = [cell(f"grader.check({name!r})"), *demo]
        solved = cell(ast.unparse(ast.parse(solution(name))))
        cells += [cell(f"%reset -f\n%cd {folder}"), *before, solved, *after]
        runs[name] = [one.id for one in before], [one.id for one in after]
    whole = NotebookClient(nbformat.v4.new_notebook(cells=cells), timeout=120).execute()
    ran = {one.id: one for one in whole.cells}
    return {name: [[ran[one] for one in ids] for ids in pair] for name, pair in runs.items()}


@pytest.mark.thorough
@pytest.mark.parametrize("name", NAMES)
def test_the_notebook_runs_untouched_and_draws_when_solved(name, notebooks):
    before, (check, *demo) = notebooks[name]
    count = len(Course(ROOT).assignment(name).exercises)
    *checks, last = [cell for cell in before if cell.source.startswith("grader.check")]
    assert shown(last, "text/plain")[0].count("not attempted") == count
    assert ["not attempted" in shown(cell, "text/plain")[0] for cell in checks] == [True] * count
    assert not any(shown(cell, "image/png") for cell in before)
    assert len(re.findall(r"\d  passed$", shown(check, "text/plain")[0], re.MULTILINE)) == count
    assert demo
    for cell in demo:
        assert shown(cell, "image/png"), cell.outputs


@pytest.mark.parametrize("name", TYPICAL)
def test_the_demo_below_the_answers_costs_no_mark(name, tmp_path):
    notebook = nbformat.read(ROOT / "starter" / f"{name}.ipynb", 4)
    index = [cell.source for cell in notebook.cells].index("## See it work")
    notebook.cells.insert(index, nbformat.v4.new_code_cell(solution(name)))
    nbformat.write(notebook, tmp_path / "work.ipynb")
    assert grade(name, tmp_path / "work.ipynb")["score"] == 100


def shown(cell, kind):
    return [out.data[kind] for out in cell.get("outputs", ()) if kind in out.get("data", {})]
