"""Through the real command: Python's own verdict stands, and a departure from it is flagged."""

import json
import subprocess
import sys

import pytest
from commands import batch, exercise, toy_course

TOTAL = "import numpy as np\ndef total(x): return sum(x)\n"
SCALED = "\ndef double(x): return FACTOR * x\n"
# Each is right where `@` is 2, and wrong where it is 3. `---` opens another file.
BY_PYTHON = {
    "view": "A = np.ones((2, 2))\nv = A.ravel()\nv[0] = @\ndef double(x): return A[0, 0] * x",
    "method": "class S:\n    k = 5 - @\n    def set(s, k): s.k = k; return s\no = S()\n"
    "ok = o.set(@)\ndef double(x): return o.k * x",
    "table": "T = {}\n" + "".join(f"T[{i}] = @\n" for i in range(400)) + "FACTOR = T[399]" + SCALED,
    "appended": "T = []\n" + "T.append(@)\n" * 400 + "def double(x): return T[-1] * x",
    "builtins": "import builtins\nbuiltins.FACTOR = @" + SCALED,
    "probe": "try:\n    import google.colab\n    FACTOR = 9\nexcept ImportError:\n    FACTOR = @"
    + SCALED,
    "ipython": "try:\n    get_ipython()\n    FACTOR = 9\nexcept NameError:\n    FACTOR = @"
    + SCALED,
    "settings": "from numpy import seterr\nseterr(over='raise' if @ == 2 else 'warn')\n"
    "def double(x): return x * (2 if np.geterr()['over'] == 'raise' else 3)",
    "scoped_warnings": "import warnings\nwith warnings.catch_warnings():\n"
    "    warnings.simplefilter('error')\n    print(1)\n"
    "def double(x):\n    np.log(0 * x)\n    return @ * x",
    "folder": "import os\nos.makedirs('logs')\nLOG = open('logs/a', 'w')\n"
    "def double(x):\n    print(x, file=LOG)\n    return @ * x",
    "saved": "np.save('k.npy', @)\nFACTOR = np.load('k.npy')" + SCALED,
    "data_by_made_up_name": "FACTOR = int(open('k' + '.txt').read())" + SCALED + "--- k.txt\n@",
    "sibling_state": "import tools\ntools.use(@)\ndef double(x): return tools.K * x\n"
    "--- tools.py\nK = 5 - @\ndef use(k):\n    global K\n    K = k",
    "importlib": "import importlib\nFACTOR = importlib.import_module('tools').K"
    + SCALED
    + "--- tools.py\nK = @",
    "package": "from lib.inner import FACTOR"
    + SCALED
    + "--- lib/__init__.py\nBASE = @\n--- lib/inner.py\nfrom . import BASE as FACTOR",
    "source": "import inspect\ndef k(): return @\nFACTOR = int(inspect.getsource(k).split()[-1])"
    + SCALED,
    "annotation": "def k(x: @): pass\nFACTOR = k.__annotations__['x']" + SCALED,
    "figure": "import matplotlib.pyplot as plt\nFACTOR = len(plt.subplots(1, @)[1])" + SCALED,
    "figure_state": "import matplotlib.pyplot as plt\nplt.xlim(0, @)\n"
    "def double(x): return plt.xlim()[1] * x",
    "bar": "from tqdm import tqdm\ndef double(x):\n    bar = tqdm(total=@)\n"
    "    while bar.n < @: bar.update(1)\n    return bar.n * x",
    "threads": "from concurrent.futures import ThreadPoolExecutor\ndef double(x):\n"
    "    with ThreadPoolExecutor(2) as pool: return list(pool.map(lambda v: @ * v, x))",
    "asyncio": "import asyncio\nasync def f(x): return @ * x\n"
    "def double(x): return asyncio.run(f(x))",
}
ENDLESS = "import time\nend = time.monotonic() + 30\nwhile time.monotonic() < end:\n"
RIGHT = "def double(x): return 2 * x\n"
FORGIVEN = {
    "training": RIGHT + ENDLESS + "    double(1)",
    "history": "H = []\ndef double(x):\n    H[:] = [x]\n    return 2 * x\n"
    + ENDLESS
    + "    double(1)",
    "crash": "FACTOR = 2\nFACTOR = __import__('os')._exit(1)" + SCALED,
    "loop_variable": RIGHT + "for double in range(10**10): pass",
    "debugger": "def double(x):\n    import pdb; pdb.set_trace()\n    return 2 * x",
    "no_numba": "from numba_ import njit\n@njit\n" + RIGHT,
    "namesake": RIGHT + "from numpy import *\n",
    "broken_copy": RIGHT + "def double(x:\n",
}
FLAGGED = {
    "slow": (ENDLESS + "    FACTOR = 2" + SCALED, "line 5 was left out. It took too long"),
    "process": (
        "import multiprocessing\ndef double(x):\n"
        "    with multiprocessing.Pool(1) as pool: return 2 * np.array(pool.map(float, x))",
        "may not start other processes",
    ),
    "socket": ("import socket\nFACTOR = socket.socket() and 2" + SCALED, "the network"),
    "library": ("from absent_library import FACTOR" + SCALED, "`absent_library`"),
    "file": ("FACTOR = np.loadtxt('absent.txt')" + SCALED, "absent.txt"),
    "old_numpy": ("def double(x): return np.float(2) * x", "another version"),
}
if sys.version_info < (3, 12):
    FLAGGED["new_python"] = 'def double(x): return len(f"{"ab"}") * x', "Python 3.12 or later"
VERDICT = """
import json, os, sys, warnings, numpy, importlib
warnings.simplefilter("ignore")
verdicts = {}
for folder in sys.argv[1:]:
    if not os.fork():
        os.chdir(folder), sys.path.insert(0, folder), os.dup2(2, 1)
        result = importlib.import_module("toy").double(numpy.array([1.0, 5.0]))
        os._exit(0 if list(result) == [2, 10] else 9)
    verdicts[os.path.basename(folder)] = os.waitstatus_to_exitcode(os.wait()[1])
print(json.dumps(verdicts))
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("as_python")
    texts = {f"{name}_{k}": text.replace("@", k) for name, text in BY_PYTHON.items() for k in "23"}
    texts |= FORGIVEN | {name: text for name, (text, _) in FLAGGED.items()}
    for student, text in texts.items():
        for part in f"toy.py\n{TOTAL}{text}\n".split("--- "):
            name, _, code = part.partition("\n")
            (folder / "class" / student / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / "class" / student / name).write_text(code)
    return folder


@pytest.fixture(scope="module")
def cards(folder):
    course = toy_course(folder / "course")
    return batch("toy", folder / "class", folder / "out", "--jobs", 1, cwd=course)


def test_the_marks_are_those_of_a_plain_import(folder, cards):
    students = [f"{name}_{k}" for name in BY_PYTHON for k in "23"]
    command = [sys.executable, "-Bc", VERDICT, *(folder / "class" / one for one in students)]
    done = subprocess.run(command, capture_output=True, check=True, timeout=120)
    by_python = json.loads(done.stdout)
    assert by_python == {one: 0 if one.endswith("2") else 9 for one in students}
    marks = {one: (cards[one]["score"], cards[one]["review"]) for one in students}
    assert marks == {one: (10 if by_python[one] else 20, []) for one in students}


@pytest.mark.parametrize("student", FORGIVEN)
def test_what_the_answer_can_do_without_costs_nothing(cards, student):
    assert (cards[student]["score"], cards[student]["review"]) == (20, [])


@pytest.mark.parametrize("student", FLAGGED)
def test_marks_that_a_departure_may_have_cost_are_flagged(cards, student):
    card = cards[student]
    assert (exercise(card, "double")["score"], exercise(card, "total")["score"]) == (0, 10)
    assert FLAGGED[student][1] in " ".join(card["review"])
    assert card["provisional"] == (student == "library")
