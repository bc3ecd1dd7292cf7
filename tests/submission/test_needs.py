"""`submit` packs the modules and data that grading takes from the whole folder."""

import pytest

from grader.kit.locate import locate
from grader.submission import fetch, find_work
from grader.submission.handin import Handin

ANSWER = "def predict(X, theta):\n    return X @ theta\n"
FILES = {
    "cost_function.py": "def predict(X, theta):\n    raise NotImplementedError",
    "older.py": ANSWER.replace("@", "*"),
    "utils.py": "from deeper import two",
    "deeper.py": "two = 2",
    "my-tools.py": "three = 3",
    "src/placed.py": "four = 4",
    "pkg/__init__.py": "",
    "pkg/inner/__init__.py": "from . import (\n    leaf,\n)",
    "pkg/inner/leaf.py": "five = 5",
    "data/w.csv": "1",
    "data/unused.csv": "2",
}
UTILS = {"utils.py", "deeper.py"}
PACKAGE = {"pkg/__init__.py", "pkg/inner/__init__.py", "pkg/inner/leaf.py"}


@pytest.mark.parametrize(
    ("code", "needed"),
    [
        ("# run older.py first\nfrom os import older", set()),
        ("import importlib, utils\nimportlib.reload(utils)\ngrader.check('cost_function')", UTILS),
        ("import os, \\\n    utils", UTILS),
        ("try: import utils\nexcept ImportError: pass", UTILS),
        ("utils = importlib.import_module('utils')", UTILS),
        ("name = 'ut' + 'ils'\nutils = __import__(name)", UTILS),
        ("exec(open('my-tools.py').read())", {"my-tools.py"}),
        ("name = 'older'\nimportlib.import_module(name)", {"older.py"}),
        ("%run my-tools.py", {"my-tools.py"}),
        ("import pkg", PACKAGE),
        ("from pkg.inner.leaf import five", PACKAGE),
        ("sys.path.append('src')\nimport placed", {"src/placed.py"}),
        ("open(os.path.join('data', 'w.csv'))", {"data/w.csv"}),
    ],
)
def test_both_find_what_the_code_needs(code, needed, tmp_path):
    work = f"{code}\n{ANSWER}def compute_cost(X, y, theta):\n    return 1\n"
    for name, text in {**FILES, "mine.py": work}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    packed = locate(tmp_path / "mine.py").bundle()
    assert "cost_function.py" not in packed.files
    assert needed or set(packed.files) == {"mine.py"}
    for bundle in (packed, fetch(Handin(str(tmp_path)))):
        taken = find_work(bundle, "cost_function", ["predict", "compute_cost"])
        used = {one.path for one in taken.work.siblings} | taken.attachments.keys()
        assert needed <= used
        assert bundle is not packed or set(packed.files) <= {"mine.py", *used}
