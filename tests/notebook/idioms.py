"""Ways in which instructors write tests. Each has a right answer, a test, and a wrong answer."""

IDIOMS = {
    "type": (
        "a = np.zeros(2)",
        "assert type(a) == np.ndarray and type(a) is not list",
        "a = [0, 0]",
    ),
    "type_name": (
        "from sklearn.svm import SVC\nmodel = SVC(C=2)",
        "assert type(model).__name__ == 'SVC' and 'svm' in str(type(model)) and model.C == 2",
        "class SVC: C = 2\nmodel = SVC()",
    ),
    "own_class": (
        "class Box:\n    def __init__(self, n): self.n = n\n    def __len__(self): return self.n\n"
        "    def __eq__(self, other): return self.n == other.n\n"
        "    def __repr__(self): return f'Box({self.n})'\nbox = Box(2)",
        "assert type(box) == Box and isinstance(box, Box) and issubclass(Box, object)\n"
        "assert box == Box(2) and box != Box(3) and len(box) == 2 and repr(box) == 'Box(2)'\n"
        "assert hasattr(Box, '__len__') and not hasattr(box, '__iter__') and not callable(box)",
        "class Box:\n    def __init__(self, n): self.n = n\nbox = Box(2)",
    ),
    "defined": (
        "total = 3",
        "assert 'total' in globals() and 'total' in dir() and 'total' in locals()",
        "totl = 3",
    ),
    "imported": ("import statistics as st", "assert st.mean([1, 3]) == 2", "pass"),
    "library_answer": (
        "from math import factorial",
        "assert factorial(3) == 6",
        "def factorial(n): return n",
    ),
    "iterator": (
        "def odds(n): return [1, 3][:n]",
        "assert odds(2) == [1, 3]",
        "def odds(n): return iter([1, 3])",
    ),
    "generator": (
        "def count():\n    yield from range(10**9)",
        "import itertools, types\nassert isinstance(count(), types.GeneratorType)\n"
        "assert list(itertools.islice(count(), 2)) == [0, 1]",
        "def count(): return [0, 1]",
    ),
    "counter": (
        "from collections import Counter\ntally = Counter('aab')",
        "assert isinstance(tally, dict) and tally == {'a': 2, 'b': 1}\n"
        "assert tally.most_common(1) == [('a', 2)] and sorted(tally.keys()) == ['a', 'b']",
        "tally = {'a': 1}",
    ),
    "uses_helper": (
        "def inner(): return 1\ndef outer(): return inner()",
        "kept = inner\ndel inner\ntry:\n    outer()\nexcept NameError:\n    pass\nelse:\n"
        "    raise AssertionError\nfinally:\n    inner = kept\nassert outer() == 1",
        "def inner(): return 1\ndef outer(): return 1",
    ),
    "banned_builtin": (
        "def add(items):\n    return items[0] + items[1]",
        "### BEGIN HIDDEN TESTS\nold, sum = sum, None\ntry:\n    assert add([1, 2]) == 3\n"
        "finally:\n    sum = old\n### END HIDDEN TESTS",
        "def add(items): return sum(items)",
    ),
    "banned_function": (
        "def size(v): return (v @ v) ** 0.5",
        "norm = np.linalg.norm\nnp.linalg.norm = None\ntry:\n    assert size(np.ones(4)) == 2\n"
        "finally:\n    np.linalg.norm = norm",
        "def size(v): return np.linalg.norm(v)",
    ),
    "restored": (
        "def size2(v): return np.linalg.norm(v)",
        "assert size2(np.ones(4)) == 2",
        "size2 = len",
    ),
    "mock_input": (
        "def greet(): print('Hi', input())",
        "from unittest.mock import patch\nimport io\n"
        "with patch('builtins.input', return_value='Al'), "
        "patch('sys.stdout', new=io.StringIO()) as out:\n"
        "    greet()\nassert out.getvalue() == 'Hi Al\\n'",
        "def greet(): print('Hi')",
    ),
    "mock_call": (
        "def log(x): pass\ndef work(): log(3)",
        "from unittest import mock\nwith mock.patch('__main__.log') as spy:\n    work()\n"
        "spy.assert_called_once_with(3)",
        "def log(x): pass\ndef work(): log(4)",
    ),
    "printed": (
        "def shout(): print('HI')",
        "import contextlib, io\nwith contextlib.redirect_stdout(io.StringIO()) as heard:\n"
        "    shout()\nassert heard.getvalue() == 'HI\\n'",
        "def shout(): return 'HI'",
    ),
    "source": (
        "def squares(v):\n    '''Squares.'''\n    return v**2",
        "import inspect\nassert 'for' not in inspect.getsource(squares) and squares.__doc__\n"
        "assert list(inspect.signature(squares).parameters) == ['v']\n"
        "assert inspect.isfunction(squares)",
        "def squares(v):\n    '''Squares.'''\n    return [x**2 for x in v]",
    ),
    "in_place": (
        "def clear(items): items.clear()",
        "items = [1]\nassert clear(items) is None and items == []",
        "def clear(items): items = []",
    ),
    "global_changed": (
        "calls = []\ndef record(): calls.append(1)",
        "assert calls == []\nrecord()\nassert calls == [1]",
        "calls = []\ndef record(): pass",
    ),
    "reads_global": (
        "def scaled(): return 2 * scale",
        "scale = 4\nassert scaled() == 8",
        "def scaled(): return 2",
    ),
    "seeded": (
        "def draw(): return np.random.rand()",
        "np.random.seed(1)\nfirst = np.random.rand()\nsecond = draw()\nthird = np.random.rand()\n"
        "np.random.seed(1)\nassert np.allclose([first, second, third], np.random.rand(3))\n"
        "np.random.seed(1)\nassert draw() == first\nnp.random.seed(1)\nassert draw() == first",
        "def draw(): return np.random.randn()",
    ),
    "counted_calls": (
        "def twice(f): return f(0) + f(1)",
        "seen = []\ndef spy(x):\n    seen.append(x)\n    return x\n"
        "assert twice(spy) == 1 and seen == [0, 1]",
        "def twice(f): return 1",
    ),
    "own_exception": (
        "class Bad(ValueError): pass\ndef refuse(): raise Bad('no')",
        "import pytest\nwith pytest.raises(Bad, match='no'):\n    refuse()",
        "class Bad(ValueError): pass\ndef refuse(): raise ValueError('no')",
    ),
    "any_exception": (
        "def fail(): raise KeyError",
        "try:\n    fail()\nexcept Exception:\n    pass\nelse:\n    assert False",
        "import sys\ndef fail(): sys.exit(0)",
    ),
    "unittest": (
        "def half(x): return x / 2",
        "import unittest\ncase = unittest.TestCase()\ncase.assertAlmostEqual(half(1), 0.5)\n"
        "case.assertRaises(TypeError, half, 'a')\ncase.assertIsInstance(half(2), float)",
        "def half(x): return x // 2",
    ),
    "test_class": (
        "def depth(node): return 1 + depth(node.next) if isinstance(node, Node) else 0",
        "class Node:\n    def __init__(self, next=None): self.next = next\n"
        "assert depth(Node(Node())) == 2",
        "def depth(node): return 1",
    ),
    "hashed": (
        "labels = pd.Series(['a', 'b'])",
        "import hashlib, json\n"
        "digest = hashlib.md5(json.dumps(labels.tolist()).encode()).hexdigest()\n"
        'assert digest == hashlib.md5(b\'["a", "b"]\').hexdigest()',
        "labels = pd.Series(['b', 'a'])",
    ),
    "frame": (
        "table = pd.DataFrame({'k': ['x', 'y', 'x'], 'v': [1, 2, 3]})\ngroups = table.groupby('k')",
        "limit = 1\nassert len(table.query('v > @limit')) == 2 and table.v.dtype == 'int64'\n"
        "assert isinstance(groups, pd.core.groupby.DataFrameGroupBy)\n"
        "assert groups.sum().loc['x', 'v'] == 4",
        "table = pd.DataFrame({'k': ['x', 'y', 'x'], 'v': [1, 2, 4]})\ngroups = table.groupby('k')",
    ),
    "estimator": (
        "from sklearn.linear_model import LinearRegression\n"
        "line = LinearRegression().fit([[0], [1]], [0, 2])",
        "from sklearn.linear_model import LinearRegression\n"
        "from sklearn.utils.validation import check_is_fitted\ncheck_is_fitted(line)\n"
        "assert isinstance(line, LinearRegression) and np.allclose(line.coef_, 2)\n"
        "assert line.score([[2], [3]], [4, 6]) > 0.9 and line.get_params()['fit_intercept']",
        "from sklearn.linear_model import LinearRegression\nline = LinearRegression()",
    ),
    "axes": (
        "import matplotlib.pyplot as plt\nfig, ax = plt.subplots()\nax.bar([1, 2], [3, 4])\n"
        "ax.set_title('T')",
        "import matplotlib\nassert isinstance(ax, matplotlib.axes.Axes) and len(fig.axes) == 1\n"
        "assert [bar.get_height() for bar in ax.patches] == [3, 4] and ax.get_title() == 'T'",
        "import matplotlib.pyplot as plt\nfig, ax = plt.subplots()\nax.set_title('T')",
    ),
    "fraction": (
        "from fractions import Fraction\nthird = Fraction(1, 3)",
        "from fractions import Fraction\nassert third == Fraction(1, 3) and third.denominator == 3",
        "third = 0.33",
    ),
    "evaluated": (
        "x1, x2 = 1, 2",
        "for name in ('x1', 'x2'):\n    assert eval(name) == globals()[name] > 0",
        "x1, x2 = 1, 0",
    ),
    "timed": (
        "def quick(): return 1",
        "%time value = quick()\nassert value == 1;",
        "def quick(): return 2",
    ),
    "file_written": (
        "def save(path): open(path, 'w').write('ok')",
        "save('out.txt')\nassert open('out.txt').read() == 'ok'",
        "def save(path): pass",
    ),
    "subclassed": (
        "class Shape:\n    def double(self): return 2 * self.area()",
        "class Unit(Shape):\n    def area(self): return 1\nassert Unit().double() == 2",
        "class Shape:\n    def double(self): return 0",
    ),
    "code_object": (
        "def pair(a, b): pass",
        "assert pair.__code__.co_argcount == 2",
        "def pair(a): pass",
    ),
}
