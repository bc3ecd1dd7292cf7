"""What a starter keeps and what it leaves out, for each kind of exercise."""

import textwrap

import pytest
from commands import SAMPLES

from grader.course.build import start, student_files
from grader.course.course import Course
from grader.course.packing import pack
from grader.errors import CourseError
from grader.protocol import wire

FORMS = Course(SAMPLES / "forms")


def assignment(folder, solution, *names, handout="", **settings):
    """Each exercise gets a test, except those whose names start with q."""
    public = [f"from grader import *\nsettings = Assignment(**{settings})"]
    for at, name in enumerate(names):
        kind = "Question" if name == "why" else "Exercise"
        public += [f"e{at} = {kind}({name!r}, points=1)"]
        public += [f"e{at}.mistakes, e{at}.checks = [], [C]"] * (name[0] not in "qw")
    plan = "from grader.course.authoring import CheckPlan\nC = CheckPlan(lambda: 0, '', 1, 1)\n"
    texts = solution if isinstance(solution, dict) else {"toy.py": solution}
    files = {f"solutions/{path}": textwrap.dedent(text).lstrip() for path, text in texts.items()}
    own = {"public.py": plan + "\n".join(public), "hidden.py": "", "handout.md": handout}
    files |= {f"assignments/toy/{path}": text for path, text in own.items()}
    for path, text in (files | {"assignments/data/d.csv": "1\n2\n"}).items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(text)
    return Course(folder).assignment("toy")


def lines(*arguments, **settings):
    text = student_files(assignment(*arguments, **settings))["toy.py"]
    return [line for line in text.splitlines() if line]


def test_a_package_is_mirrored_without_its_answers_and_their_helpers():
    files = student_files(FORMS.assignment("network"))
    for path in ("nets/__init__.py", "nets/utils.py"):
        assert files[path] == (FORMS.root / "solutions/network" / path).read_text()
    everything = "".join(files.values())
    assert not any(word in everything for word in ("_product", "einsum", "np.where", "_activate"))
    assert "self.w = first_weights()" in files["nets/model.py"]
    assert "x\n    raise NotImplementedError  # Your code here.\n    return out" in everything


def test_variables_keep_their_prompts_and_the_given_code_in_order(tmp_path):
    solution = """
        import numpy as np
        x = np.loadtxt("d.csv")
        print(x)
        def _norm(v): return np.sqrt(v @ v)

        # Scale it.
        size = _norm(x)
        # Now divide.
        q1 = x / size  # Nearly done.
        print(size)
        assert q1[0] < 0.45
        limit = 3

        q2 = []
        for one in q1:
            q2.append(one * limit)
        print(q2); q3, q4 = 7, 8
    """
    assert lines(tmp_path, solution, "q1", "q2", "q3", "q4", data=["d.csv"], given=["limit"]) == [
        *("import numpy as np", 'x = np.loadtxt("d.csv")', "print(x)", "# Scale it.", "q1 = ..."),
        *("limit = 3", "q2 = ...", "print(q2)", "q3 = ...", "q4 = ..."),
    ]


def test_regions_blank_the_top_level_a_loop_a_branch_and_a_class(tmp_path):
    solution = '''
        rate = 0.5
        ### BEGIN SOLUTION
        step = rate / 2
        q1 = step * 3
        ### END SOLUTION
        q2 = [step]
        for epoch in range(3):
            # BEGIN SOLUTION
            q2.append(epoch * step)
            # END SOLUTION
        class Model:
            def fit(self, x):
                if x:
                    # BEGIN SOLUTION
                    self.x = x
                    # The secret.
                    # END SOLUTION
            # BEGIN SOLUTION
            def predict(self):
                """Recalls."""
                return self.x
            # END SOLUTION
    '''
    stub = "raise NotImplementedError  # Your code here."
    assert lines(tmp_path, solution, "q1", "q2", "Model.fit", "Model.predict") == [
        *("rate = 0.5", "q1 = ...", "step = ...", "q2 = [step]", "for epoch in range(3):"),
        *(f"    {stub} It is for `q2`.", "class Model:", "    def fit(self, x):", "        if x:"),
        *(f"            {stub}", "    def predict(self):", '        """Recalls."""'),
        "        raise NotImplementedError",
    ]


def test_a_line_after_a_region_is_kept_only_when_it_is_given(tmp_path):
    solution = "# BEGIN SOLUTION\nfit = [3]\n# END SOLUTION\nq = fit[0] * 2"
    assert lines(tmp_path, solution, "q") == ["# Your code here.", "q = ..."]
    assert lines(tmp_path, solution, "q", given=["q"]) == ["fit = ...", "q = fit[0] * 2"]


MODEL_ANSWER = "Because the sum of two convex functions is convex."
REGION = """def f(x):
    # BEGIN SOLUTION
    return (x - x.mean(axis=0)) / x.std(axis=0)
    # END SOLUTION"""
REFUSED = {
    "unclosed": ("q = 1\n# BEGIN SOLUTION\nx = 2", {}, "line 2: this BEGIN SOLUTION is never"),
    "nested": ("# BEGIN SOLUTION\n# BEGIN SOLUTION\nq = 1\n# END SOLUTION", {}, "line 1: this"),
    "unopened": ("q = 1\n# END SOLUTION", {}, "line 2: this END SOLUTION has no"),
    "trailing": ("q = 1  # BEGIN SOLUTION", {}, "on a line of its own"),
    "inside": ("q = [\n# BEGIN SOLUTION\n1,\n# END SOLUTION\n]", {}, "whole statements"),
    "across": ("if 1:\n    # BEGIN SOLUTION\n    x = 1\nq = 1\n# END SOLUTION", {}, "one block"),
    "given": ("q = 1", {"given": ["q"]}, "`given` names q"),
    "handout": ("q = 'b'", {"handout": 'Write `q = "b"`.'}, "the handout holds the answer to q"),
    "doctest": ("q = 2 + 2", {"handout": ">>> q\n4"}, "the handout holds the answer to q"),
    "comment": ("# q = 41 + 1\nq = 41 + 1", {}, "a comment or a helper holds the answer to q"),
    "essay": (f"q = 1\nwhy = {MODEL_ANSWER!r}", {"handout": MODEL_ANSWER}, "answer to why"),
    "region": (f"q = 1\n{REGION}", {"handout": REGION}, "the region at line 3"),
}


@pytest.mark.parametrize(("solution", "settings", "words"), REFUSED.values(), ids=REFUSED)
def test_a_bad_region_or_a_leak_is_refused(tmp_path, solution, settings, words):
    with pytest.raises(CourseError, match=words):
        lines(tmp_path, solution, "q", "why", **settings)


def test_a_sibling_goes_to_students_only_if_the_starter_imports_it(tmp_path):
    solution = {
        "toy.py": "import shown, secret\nbase = shown.X\nq = secret.Y + base",
        "shown.py": "X = 1",
        "secret.py": "Y = 2",
    }
    files = student_files(assignment(tmp_path, solution, "q", given=["base"]))
    assert sorted(files) == ["shown.py", "toy.ipynb", "toy.py"]
    assert "secret" not in "".join(files.values())


def test_a_sibling_can_be_given_by_its_file_and_a_method_needs_no_docstring(tmp_path):
    code = "from utils import X\nclass Model:\n    def fit(self, x=2): return X * x  # Secret."
    solution = {"toy.py": code, "utils.py": "X = 1"}
    assert lines(tmp_path, solution, "Model.fit", given=["utils.py"])[1:] == [
        *("from utils import X", "class Model:", "    def fit(self, x=2):"),
        "        raise NotImplementedError",
    ]


def test_two_courses_never_share_a_module(tmp_path):
    def load(number):
        code = "def f():\n    'Late.'\n    import utils\n    return utils.N"
        solution = {"toy/layers.py": code, "toy/utils.py": f"N = {number}"}
        return assignment(tmp_path / str(number), solution, "layers:f")

    first, second = load(1), load(2)
    assert [one.reference("layers:f")() for one in (second, first)] == [2, 1]


def test_a_right_method_works_in_a_students_class_without_its_private_helpers(tmp_path):
    solution = """
        class Model(list):
            def __init__(self):
                "Starts."
                super().__init__(self._first(2))
            def _first(self, n):
                return range(n)
    """
    right = assignment(tmp_path, solution, "Model.__init__").reference("Model.__init__")
    sent = wire.decode(wire.encode(pack(right, from_solution=True)))
    assert type("Model", (list,), {"__init__": sent})() == [0, 1]


def test_start_writes_the_given_files_and_the_students_id(tmp_path):
    start(FORMS.assignment("survey"), tmp_path, notebook=False, student="ada")
    assert "STUDENT_ID = 'ada'" in (tmp_path / "survey.py").read_text()
    names = sorted(path.name for path in tmp_path.iterdir())
    assert names == ["heights.csv", "survey.md", "survey.py", "utils.py"]


def test_the_code_that_writes_a_graded_file_is_left_out(tmp_path):
    code = """
        data = open("d.csv").read().split()
        q1 = len(data)

        # Predict.
        guess = int(data[0]) * 7
        OUT = "q.csv"
        open(OUT, "w").write(f"id,y\\\\n1,{guess}")
    """
    kept = lines(tmp_path, code, "q1", "q.csv", given=["data"], data=["d.csv"])
    assert kept[1:] == ["q1 = ...", "# Predict.", "# Your code here. It is for q.csv."]


def test_what_pyplot_draws_on_a_graded_figure_is_left_out(tmp_path):
    code = """
        import matplotlib.pyplot as plt

        # An example.
        plt.plot([1, 2])
        plt.show()

        # Draw the squares.
        squares = [1, 4, 9]
        plt.plot(squares)
        q1 = plt.gca()

        # Label them.
        plt.ylabel("Square")
    """
    kept = lines(tmp_path, code, "q1")[1:]
    assert kept == [
        "# An example.",
        "plt.plot([1, 2])",
        "plt.show()",
        "# Draw the squares.",
        "q1 = ...",
    ]


def test_a_classs_docstring_serves_for_its_methods(tmp_path):
    code = "class Model:\n    'Fits.'\n    def fit(self): return 1"
    assert "    def fit(self):" in lines(tmp_path, code, "Model")
    with pytest.raises(CourseError, match="line 1: give this function or class a docstring"):
        lines(tmp_path, code.replace("'Fits.'", ""), "Model")
