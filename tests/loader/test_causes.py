import numpy as np
import pytest
from loader.works import BOTH, COST, IMPORT, RIGHT, STEP, cause, earned, loaded, notebook

ALONE = STEP.replace("cost(X, y, new)", "0.25")


@pytest.mark.parametrize(
    ("old", "new", "line"),
    [
        ("theta):", "theta)", 2),
        ("def cost", "Def cost", 2),
        ("- y\n", "- (y\n", 4),
        ("- y\n", "- y)\n", 4),
        ("    r =", "  r =", 4),
        ('error."""', "error.", 3),
        ("    return", "return", 5),
        ("    r =", "r =", 5),
        ("y, theta):", "y, y):", 2),
        ("r**2", "r²", 5),
    ],
)
def test_a_syntax_error_costs_only_its_function(old, new, line):
    broken = COST.replace(old, new)
    script = loaded(IMPORT + broken + ALONE)
    cells = loaded({"work.ipynb": notebook(IMPORT, broken + ALONE)})
    for work, place in ((script, (None, line)), (cells, (2, line - 1))):
        assert earned(work) == {"step"}
        problem = cause(work)
        assert (problem.id, problem.place.cell, problem.place.line) == ("syntax_error", *place)


@pytest.mark.parametrize("above", [COST, COST + "\n\n", COST + "import math\n"])
def test_a_stray_space_belongs_to_the_function_that_it_stands_before(above):
    work = loaded(f"{IMPORT}{above} {ALONE}")
    assert earned(work) == {"cost"}
    assert cause(work, "step").id == "syntax_error"


def test_an_unclosed_docstring_does_not_swallow_the_next_function():
    documented = ALONE.replace(":\n", ':\n    """One step."""\n', 1)
    assert earned(loaded(IMPORT + COST.replace('error."""', "") + documented)) == {"step"}


def test_tabs_whose_width_changes_the_meaning_are_a_syntax_error():
    loop = "    for _ in 1, 2:\n        pass\n\tpass\n    r ="
    assert cause(loaded(RIGHT.replace("    r =", loop))).id == "syntax_error"


def test_a_caller_is_told_of_its_broken_helper():
    problem = cause(loaded(RIGHT.replace("- y\n", "- y)\n")), "step")
    assert (problem.id, problem.place.line) == ("syntax_error", 5)
    assert "needs `cost`" in problem.message


@pytest.mark.parametrize(
    ("text", "id", "words"),
    [
        (IMPORT + STEP, "missing", "`cost` is not defined"),
        (IMPORT + COST.replace("def cost", "def Costs"), "misspelt", "`Costs`"),
        (STEP + "    def cost(): pass\n", "missing", "inside `step`"),
        (RIGHT.replace("X @ theta - y\n", "X @ thetha - y\n"), "misspelt", "`theta`"),
        (RIGHT.replace("np.sum", "np.summ"), "misspelt", "`sum`"),
        (RIGHT.replace("len(y))", "m)"), "notebook_variable", "`m`"),
        (RIGHT.replace("len(y))", "m)") + "m = len(load())", "notebook_variable", "line 11"),
        (
            RIGHT.replace("len(y))", "m)") + "if __name__ == '__main__':\n    m = 2",
            "notebook_variable",
            "line 12",
        ),
        (RIGHT.replace("np.sum", "np.float"), "removed_numpy", "Write `float`"),
        (RIGHT.replace("np.sum", "np.asscalar"), "removed_numpy", ".item()"),
        (RIGHT.replace("np.sum", "alen") + "from numpy import alen", "removed_numpy", "`len`"),
        (RIGHT.replace("np.sum", "t.sum") + "import torch_ as t", "missing_import", "`torch_`"),
        (RIGHT.replace("np.sum", "total") + "from lab import *", "missing_import", "`lab`"),
        (COST + STEP, "missing_import", "import numpy as np"),
        ("from grader.cli import main as cost\n", "missing_import", "grader"),
    ],
)
def test_the_suspectis_named(text, id, words):
    problem = cause(loaded(text))
    assert problem.id == id
    assert words in problem.message


@pytest.mark.skipif(np.lib.NumpyVersion(np.__version__) < "2.4.0", reason="NumPy still allows it")
@pytest.mark.parametrize("line", ["float(r[:1])", "r[0] = r[:1]"])
def test_an_array_of_one_element_is_no_longer_a_number(line):
    assert cause(loaded(RIGHT.replace("    return np", f"    {line}\n    return np"))).id == (
        "removed_numpy"
    )


def test_other_errors_are_left_to_the_engine():
    assert cause(loaded(RIGHT.replace("r**2", "r @ np.ones(5)"))) is None


@pytest.mark.parametrize(
    ("old", "new", "variable", "words"),
    [
        ("rate * X.T", "alpha * X.T", "alpha = 0.01", "Use the argument `rate`"),
        ("/ len(y)\n", "/ rows\n", "rows = len([1, 2, 3])", "from the arguments"),
    ],
)
def test_a_variable_read_in_place_of_an_argument_is_suspected(old, new, variable, words):
    suspect = loaded(RIGHT.replace(old, new) + variable).report.definitions["step"].likely_cause
    assert (suspect.id, suspect.place.line) == ("notebook_variable", 9)
    assert words in suspect.message


def test_a_frame_is_mapped_to_its_cell():
    work = loaded({"lab.ipynb": notebook(IMPORT, "%%time\n" + COST)})
    code = work.values["cost"].__code__
    place = work.place(code.co_filename, 4)
    assert (place.file, place.cell, place.code) == ("lab.ipynb", 2, "r = X @ theta - y")
    assert work.place(np.__file__, 1) is None


RULES = ["numpy.linalg.norm", "numpy.square", "statistics", ".dot"]


def with_total(total, top=""):
    return IMPORT + top + "\n" + COST.replace("np.sum(r**2)", total) + ALONE


@pytest.mark.parametrize(
    ("total", "top"),
    [
        ("np.linalg.norm(r)", ""),
        ("la.norm(r)", "from numpy import linalg as la"),
        ("size(r)", "from numpy.linalg import norm as size"),
        ("norm(r)", "from numpy.linalg import *"),
        ("la.norm(r)", "la = np.linalg"),
        ("size(r)", "size = lambda r: np.linalg.norm(r)"),
        ("size(r)", "def size(r):\n    import numpy.linalg as la\n    return la.norm(r)"),
        ("H().size(r)", "class H:\n    def size(self, r): return r.dot(r)"),
        ("statistics.fmean(r)", "import statistics"),
    ],
)
def test_a_shortcut_is_found_by_reading(total, top):
    work = loaded(with_total(total, top), RULES)
    problem = work.report.definitions["cost"].problem
    assert problem.id == "forbidden"
    assert any(word in problem.place.code for word in ("norm", "size", "dot", "fmean"))
    assert earned(work) == {"step"}


@pytest.mark.parametrize(
    ("total", "top"),
    [
        ("getattr(np.linalg, 'no' + 'rm')(r)", ""),
        ("getattr(np, 'squ' + 'are')(r)", ""),
        ("getattr(r, 'd' + 'ot')(r)", ""),
        ("vars(np.linalg)['no' + 'rm'](r)", ""),
        ("eval('np.linalg.no' + 'rm')(r)", ""),
        ("importlib.import_module('stat' + 'istics').fmean(r)", "import importlib"),
        ("__import__('stat' + 'istics').fmean(r)", ""),
        ("size(np.linalg, r)", "def size(library, r): return library.norm(r)"),
        ("size(r)", "import functools\nsize = functools.partial(np.linalg.norm)"),
    ],
)
def test_a_shortcut_is_caught_as_it_runs(total, top):
    work = loaded(with_total(total, top), RULES)
    assert cause(work).id == "forbidden"
    assert earned(work) == {"step"}


@pytest.mark.parametrize(
    ("total", "top"),
    [
        ("np.sum(r**2)", "import statistics\nprint(statistics.fmean([1]), np.linalg.norm([1]))"),
        ("np.dot(r, r)", ""),
        ("V(r).dot(r)", "class V(list):\n    def dot(self, r): return sum(self * r)"),
        ("norm(r)", "from numpy.linalg import norm\ndef norm(r): return sum(r * r)"),
        ("getattr(np, 'sum')(r**2) * round(np.linalg.cond(np.eye(2), 1))", ""),
        ("(np.sum(r**2) if len(r) else best)", "best = np.linalg.norm([1])"),
    ],
)
def test_an_honest_function_is_not_accused(total, top):
    assert earned(loaded(with_total(total, top), RULES)) == BOTH


def test_an_operator_can_be_forbidden_and_a_sibling_is_no_hiding_place():
    assert cause(loaded(RIGHT, ["@"])).place.line == 5
    files = {
        "fit.py": with_total("size(r)", "from utils import size"),
        "utils.py": IMPORT + "def size(r): return np.linalg.norm(r)",
    }
    assert loaded(files, RULES).report.definitions["cost"].problem.place.file == "utils.py"


@pytest.mark.parametrize(
    "answer", ["from statistics import fmean as cost", "cost = __import__('statistics').fmean"]
)
def test_a_forbidden_function_cannot_be_the_answer_itself(answer):
    problem = loaded(f"{ALONE}{answer}\n", RULES).report.definitions["cost"].problem
    assert problem.id == "forbidden"


def test_a_namesake_imported_for_comparison_does_not_replace_the_answer():
    assert earned(loaded(RIGHT + "from statistics import fmean as cost\n", RULES)) == BOTH
