import sys
import types

import numpy as np
import pytest
from loader.works import BOTH, COST, IMPORT, RIGHT, STARTER, STEP, earned, load_here, loaded

from grader.protocol.recipes import Code
from grader.protocol.work import Wanted, Work

# Each file's `f()` must give what it gives after a real import.
CLEAN = {
    "rebinding": "a = 1\nb = a\na = 2\ndef f(c=a): return a, b, c\na = 3",
    "last wins": "def f(): return 1\ng = f\ndef f(): return g() + 1",
    "augmented": "a = [1]\na += [2]\nn = 1\nn *= 5\ndef f(): return a, n",
    "loop": "t = {}\nfor i in range(3):\n    t[i] = i * i\ni = 9\ndef f(): return t, i",
    "read midway": "t = []\nn = len(t)\nt.append(1)\nk = len(t)\nt.append(2)\n"
    "def f(): return t, n, k",
    "generator": "import numpy as np\nr = np.random.default_rng(0)\na = r.random()\n"
    "b = r.random()\n"
    "def f(): return b, a",
    "alias": "a = []\nb = a\nb.append(1)\nc = d = {}\nd[1] = 2\ndef f(): return a, c",
    "rows": "t = [[], []]\nfor row in t:\n    row.append(0)\ndef f(): return t",
    "filled by a helper": "t = []\ndef fill(x): x.append(1)\nfill(t)\ndef f(): return t",
    "filled by numpy": "import numpy as np\nt = np.zeros((2, 2))\nnp.fill_diagonal(t, 3)\n"
    "def f(): return t.tolist()",
    "global": "def setup():\n    global k\n    k = 4\ndef main(): setup()\nmain()\n"
    "def f(): return k",
    "counter": "n = 0\ndef bump():\n    global n\n    n += 1\nbump()\nbump()\n"
    "def f():\n    bump()\n    return n",
    "registry": "R = {}\ndef add(g):\n    R[g.__name__] = g\n    return g\n@add\n"
    "def one(): return 1\n"
    "add(lambda: 2)\ndef f(): return [g() for g in R.values()]",
    "registry object": "class R:\n    all = []\n    def __call__(self, g): self.all.append(g)\n"
    "r = R()\n@r\ndef one(): return 1\ndef f(): return len(r.all)",
    "subclasses": "class A: pass\nclass B(A): pass\ndef f(): return len(A.__subclasses__())",
    "patched class": "class A: pass\nA.x = 1\nsetattr(A, 'y', 2)\n"
    "def to(c): return lambda g: setattr(c, g.__name__, g)\n@to(A)\ndef z(self): return 3\n"
    "def f(): return A.x, A.y, A().z()",
    "dispatch": "from functools import singledispatch\n@singledispatch\ndef g(x): return 0\n"
    "@g.register\ndef _(x: int): return 1\n@g.register(str)\ndef _(x): return 2\n"
    "def f(): return g(1.0), g(1), g('')",
    "wrapped": "import functools\ndef f(x=1): return x\nf = functools.partial(f, 5)",
    "helper's result": "def table(): return [1]\ntable = table()\ndef f(): return table",
    "conditional": "import sys\nif sys.maxsize:\n    def f(): return 1\nelse:\n"
    "    def f(): return 2",
    "not taken": "a = 1\nif a > 1:\n    a = 5\ndef f(): return a",
    "try import": "try:\n    import cupy_ as xp\nexcept ImportError:\n    import math as xp\n"
    "def f(): return xp.pi",
    "try name": "try:\n    a\nexcept NameError:\n    b = 1\nelse:\n    b = 2\na = 0\n"
    "def f(): return b",
    "del": "max = 1\na = max\ndel max\ndef f(): return max(a, 2)",
    "builtin's name": "iter = 10\nid = 3\ndef f(): return iter + id",
    "star": "def sum(x): return 0\nfrom numpy import *\ne = 2\n"
    "def f(): return sum([[1, 2]]), e, pi",
    "submodule": "import os.path\nimport xml.dom\nimport xml.sax\n"
    "def f(): return xml.dom.__name__, xml.sax.__name__",
    "main guard": "a = 1\ndef f(): return a\nif __name__ == '__main__':\n    a = 2\n"
    "else:\n    a += 5",
    "dataclass": "from __future__ import annotations\nfrom dataclasses import dataclass, fields\n"
    "from typing import ClassVar\n@dataclass\nclass P:\n    n: ClassVar[int] = 1\n    x: int = 2\n"
    "def f(): return [p.name for p in fields(P)]",
    "enum": "import enum, typing\nclass E(enum.Enum):\n    A = 1\nclass N(typing.NamedTuple):\n"
    "    x: int = 3\ndef f(): return E.A.value, N().x",
    "lookups": "import sys\ndef _a(): return 1\nK = 2\nL = abs(-3)\ndef f(n='a'):\n"
    "    return globals()['_' + n](), eval('K'), getattr(sys.modules[__name__], 'L')",
    "exec": "exec('def g(): return 1')\nglobals()['k'] = 2\ndef f(): return g(), k",
    "walrus and match": "print(a := 2)\nmatch a:\n    case 2:\n        b = 1\ndef f(): return a, b",
    "class body": "a = 1\nclass A:\n    b = a\n    c = [a for _ in range(2)]\na = 2\n"
    "def f(): return A.b, A.c",
    "seterr": "import numpy as np\nnp.seterr(divide='raise')\n"
    "def f(): return np.geterr()['divide']",
    "with": "import io\nwith io.StringIO('3') as s:\n    a = s.read()\ndef f(): return a",
    "modulo": "a = (7\n%4)\nb = '''\n!ls\n%time x\n'''\ndef f(): return a, b",
    "long chain": "a = 0\n" + "a = a + 1\n" * 200 + "def f(): return a",
    "many names": "".join(f"a{i} = {i}\n" for i in range(300))
    + f"def f(): return {'+'.join(f'a{i}' for i in range(300))}",
    "copy": "import copy\nclass A:\n    def m(self): return 1\n"
    "def f(): return copy.deepcopy(A().m)(), list(copy.copy(iter([1])))",
}


@pytest.mark.parametrize("name", CLEAN)
def test_a_clean_file_behaves_as_on_import(name, monkeypatch):
    module = types.ModuleType("clean")
    monkeypatch.setitem(sys.modules, "clean", module)
    with np.errstate():
        exec(CLEAN[name], vars(module))
        expected = module.f()
    with np.errstate():
        assert (
            load_here(Work.from_text("a.py", CLEAN[name]), [Wanted("f")]).values["f"]() == expected
        )


def test_a_clean_file_has_no_notes():
    text = RIGHT + "T = []\nfor i in range(2):\n    T.append(np.sqrt(i))\nunused = 1\n"
    report = loaded(text.replace("(2 * len(y))", "(len(T) * len(y))")).report
    assert report.notes == ()
    assert [d.calls for d in report.definitions.values()] == [(), ("cost",)]
    assert not any(d.blank or d.problem or d.likely_cause for d in report.definitions.values())


def test_notes_say_what_was_skipped():
    assert loaded(RIGHT + "print(1)\nx = = 2\nprint(3)\n" + COST).report.notes == (
        "Skipped 1 statement with a syntax error, at work.py, line 12.",
        "Skipped 2 top-level statements that the exercises do not need, "
        "the first at work.py, line 11.",
        "`cost` is defined 2 times; the last one counts (work.py, line 14).",
    )


def test_the_starter_is_blank():
    assert all(definition.blank for definition in loaded(STARTER).report.definitions.values())


@pytest.mark.parametrize(
    "text",
    [
        RIGHT.replace("cost(X, y, theta):", "cost(X: pd.DataFrame, y, theta=theta_0) -> Nope:"),
        RIGHT.replace("def cost", "from numba import njit\n@njit(cache=True)\ndef cost"),
        RIGHT.replace("def cost", "from course import timed\n@timed\ndef cost"),
        RIGHT.replace("    r =", "    import torch_\n    r ="),
        RIGHT.replace(IMPORT, "from course_utils import *\n"),
        RIGHT.replace(IMPORT, "%pylab inline\n").replace("np.sum", "sum"),
        RIGHT.replace(IMPORT, f"if __name__ == '__main__':\n    {IMPORT}"),
        RIGHT + "import cupy_ as np\nfrom course import cost\n",
        RIGHT + "K = " + "+".join("1" * 1500) + "\na" + ".b" * 1500 + " = 1\n",
        RIGHT + "if a: pass\n" + "elif a: pass\n" * 1200,
        RIGHT + "def run(): return 1.0\ncost = run()\n",
        RIGHT.replace("(2 *", "(TWO *") + "TWO = 2\nTWO = int(open('absent').read())\n",
    ],
)
def test_what_is_lacking_beside_a_right_function_costs_nothing(text):
    assert earned(loaded(text)) == BOTH


RIGHT_COST = Code(
    "cost", "def cost(X, y, theta): return ((X @ theta - y) ** 2).mean() / 2", {}, (), {}
)
WRONG = COST.replace("2 * len", "len")


@pytest.mark.parametrize(
    "files",
    [
        IMPORT + WRONG + STEP,
        IMPORT + STEP,
        IMPORT + COST.replace("- y", "- (y") + STEP,
        IMPORT + WRONG + "J = cost\n" + STEP.replace("cost(", "J("),
        IMPORT + WRONG + STEP.replace("cost(", "J(").replace("rate)", "rate, J=cost)"),
        {"a.py": "import b\n" + STEP.replace("cost(", "b.cost("), "b.py": IMPORT + WRONG},
        {"a.py": "from b import cost as J\n" + STEP.replace("cost(", "J("), "b.py": IMPORT + WRONG},
    ],
)
def test_a_provided_helper_replaces_the_students(files):
    alone = loaded(files)
    assert earned(alone) == set()
    assert alone.report.definitions["step"].calls == ("cost",)
    work = loaded(files, only=["step"], provided={"cost": RIGHT_COST})
    assert earned(work) == set(work.report.definitions) == {"step"}


HELPER = "import numpy as np\ndef total(r): return np.sum(r)\nwhile True: pass\n"


@pytest.mark.parametrize(
    ("line", "use", "path"),
    [
        ("import utils", "utils.total", "utils.py"),
        ("from utils import *", "total", "utils.py"),
        ("%run utils.py", "total", "utils.py"),
        ("from .utils import total", "total", "utils.py"),
        ("from . import utils", "utils.total", "utils.py"),
        ("import lib.utils", "lib.utils.total", "lib/utils.py"),
        ("import lib.utils as u", "u.total", "lib/utils.py"),
        ("from lib import utils", "utils.total", "lib/utils.py"),
        ("from lib import *", "total", "lib/__init__.py"),
        ("from utils import total", "total", "src/utils.py"),
    ],
)
def test_sibling_modules_are_imported_without_their_top_level_work(line, use, path):
    files = {"hw/fit.py": f"{line}\n{RIGHT.replace('np.sum', use)}", f"hw/{path}": HELPER}
    assert earned(loaded({**files, "hw/numpy.py": "raise SystemExit"})) == BOTH


def test_siblings_may_import_each_other():
    files = {"a.py": "from b import *\n" + IMPORT + COST, "b.py": "from a import *\n" + STEP}
    assert earned(loaded(files)) == BOTH


def test_work_split_over_copies_of_the_starter_is_joined():
    assert earned(loaded({"one.py": STARTER + COST, "two.py": STARTER + STEP})) == BOTH
