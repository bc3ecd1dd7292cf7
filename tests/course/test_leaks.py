"""No starter is made that holds a graded answer."""

import pytest
from commands import toy_course

from grader.course.course import Course
from grader.course.starter import make_starter
from grader.errors import CourseError

DOUBLE = 'def double(x):\n    """Doubles."""\n    return 2 * x\n'
TWICE = "def twice(v):\n    return 2 * v\n"
CLASS = '''class double:
    """Doubles."""
    def fit(self, x):
        """Remembers."""
        self.doubled = [2 * one for one in x]
    def predict(self):
        """Recalls."""
        return self.doubled
'''


def starter(folder, code, given, handout=""):
    toy_course(folder, solution=f'{code}\ndef total(x):\n    """Adds."""\n    return sum(x)\n')
    public = folder / "assignments/toy/public.py"
    public.write_text(public.read_text().replace("Assignment(", f"Assignment(given={given},"))
    (folder / "assignments/toy/handout.md").write_text(handout)
    return make_starter(Course(folder).assignment("toy"))


LEAKS = {
    "exercise": (DOUBLE, ["double"], "`given` names double"),
    "methods": (CLASS, ["double.fit", "double.predict"], "no method of double is left"),
    "base": (
        CLASS.replace("double:", "Base:") + 'class double(Base):\n    """Doubles."""\n',
        ["Base"],
        "no method of double is left",
    ),
    "copy": (TWICE + DOUBLE, ["twice"], "twice holds the answer to double"),
    "helper": (TWICE + DOUBLE.replace("2 * x", "twice(x)"), ["twice"], "twice holds the answer"),
    "alias": (DOUBLE + "twice = double", ["twice"], "twice is another name for double"),
    "constant": ("TWO = 2\n" + DOUBLE.replace("2 * x", "TWO"), ["TWO"], "TWO holds the answer"),
    "default": ("F = lambda v: 2 * v\n" + DOUBLE.replace("(x)", "(x, f=F)"), [], "F holds"),
    "docstring": (DOUBLE.replace("Doubles.", "Hint: return 2*x"), [], "the code of double"),
    "module docstring": (f'"""Write `return 2 * x` here."""\n{DOUBLE}', [], "a docstring"),
    "one line": (DOUBLE.replace('"""\n    return', '"""; return'), [], "holds the"),
    "method": (
        CLASS.replace("Remembers.", "self.doubled = [2 * one for one in x]"),
        [],
        "the code of double.fit",
    ),
}


@pytest.mark.parametrize(("code", "given", "words"), LEAKS.values(), ids=LEAKS)
def test_a_leak_is_refused(tmp_path, code, given, words):
    with pytest.raises(CourseError, match=words):
        starter(tmp_path, code, given)


def test_the_handout_is_part_of_the_notebook_and_so_may_not_hold_the_code(tmp_path):
    with pytest.raises(CourseError, match="the handout holds the code of double"):
        starter(tmp_path, DOUBLE, [], handout=f"```python\n{DOUBLE}```")


FAIR = {
    "question": ('def double(x):\n    """If it is so, return True."""\n    return True\n', []),
    "formula": (DOUBLE.replace("Doubles.", "Return 2 * x."), []),
    "constant": ("TWO = 2\n" + DOUBLE.replace("2 * x", "TWO * x"), ["TWO"]),
    "helper": (
        "def times(a, b):\n    return a * b\n" + DOUBLE.replace("2 * x", "times(2, x)"),
        ["times"],
    ),
    "caller": (DOUBLE + "def show(x):\n    return double(x)\n", ["show"]),
    "method": (CLASS, ["double.predict"]),
}


@pytest.mark.parametrize(("code", "given"), FAIR.values(), ids=FAIR)
def test_help_that_leaves_the_work_to_do_is_kept(tmp_path, code, given):
    assert starter(tmp_path, code, given).texts["toy.py"].count("raise NotImplementedError") == 2
