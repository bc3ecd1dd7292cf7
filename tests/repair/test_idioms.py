"""The search copes with each way in which people write Python around a faulty line."""

import pytest
from commands import batch, exercise, toy_course, write_class

pytestmark = pytest.mark.thorough

# In each, `WRONG` stands for a wrong formula of `x`, on the line that should be named.
IDIOMS = {
    "index_tricks": """
        def double(x):
            x = np.c_[x, np.ones(len(x))][:, 0]
            x = np.r_[x, np.mgrid[0:3]][np.s_[:-3]]
            return WRONG
    """,
    "explicit_super": """
        class Base:
            def __init__(self):
                self.ready = True
        class Net(Base):
            def __init__(self, x):
                super(Net, self).__init__()
                self.out = WRONG
        def double(x):
            return Net(x).out
    """,
    "private_name": """
        class Net:
            def __init__(self, x):
                self.__x = x
            @property
            def out(self):
                x = self.__x
                return WRONG
        def double(x):
            return Net(x).out
    """,
    "static_method": """
        class Tools:
            @staticmethod
            def scale(x):
                return WRONG
            @classmethod
            def run(cls, x):
                return cls.scale(x)
        def double(x):
            return Tools.run(x)
    """,
    "dataclass": """
        from dataclasses import dataclass
        @dataclass
        class Box:
            x: np.ndarray
            def __call__(self):
                x = self.x
                return WRONG
        def double(x):
            return Box(x)()
    """,
    "decorator": """
        import functools
        def timed(function):
            @functools.wraps(function)
            def wrapper(*args, **kwargs):
                return function(*args, **kwargs)
            return wrapper
        @timed
        def double(x):
            return WRONG
    """,
    "annotations": '''
        def double(x: np.ndarray, *rest, verbose: bool = False, **options) -> np.ndarray:
            """Doubles it.

            for each entry in x:
            """
            out: np.ndarray = WRONG
            return out
    ''',
    "nested_function": '''
        def double(x):
            out = None
            def work():
                """Does it.

                while this text stays text:
                """
                nonlocal out
                out = WRONG
            work()
            return out
    ''',
    "global_and_import": """
        calls = 0
        def double(x):
            global calls
            import math
            from numpy import linalg as LA
            calls += 1
            return WRONG
    """,
    "printing": """
        def double(x):
            print(f"shape {x.shape!r:>10}, first {x[0]:.2f}", "%d rows" % len(x), end="\\n\\n")
            note = '''one
        two'''
            assert x.ndim == 1, note
            return WRONG
    """,
    "blocks": """
        def double(x):
            try:
                with np.errstate(all="ignore"):
                    out = WRONG
            except (ValueError, TypeError) as error:
                raise RuntimeError("no") from error
            finally:
                del x
            return out
    """,
    "match_and_walrus": """
        def double(x):
            match x.shape:
                case (n,) if (size := n) > 0:
                    return WRONG
                case _:
                    return x
    """,
    "generator": """
        def entries(values):
            for x in values:
                yield WRONG
        def double(x):
            return np.fromiter(entries(x), float)
    """,
    "endless_objects": """
        import collections, itertools
        def double(x):
            counter, table = itertools.count(), collections.defaultdict(float)
            table[next(counter)] += 1
            sizes = range(10**12)
            return WRONG
    """,
    "own_sequence": """
        class Data:
            def __len__(self):
                return 3
            def __getitem__(self, index):
                return (0, 0, 0)[index]
        def double(x):
            data = [Data()]
            assert len(data[0])
            return WRONG
    """,
    "lambda": """
        double = lambda x: WRONG
    """,
    "vectorized": """
        def one(x):
            return WRONG
        def double(x):
            return np.vectorize(one)(x)
    """,
    "layout": """
        def double(x):
        \tα = 0; β = \\
        \t  0
        \tif α == β: return WRONG
    """,
    "loop_with_else": """
        def double(values):
            out, i = [], 0
            while True:
                for x in values[i : i + 1]:
                    out += [WRONG]
                    break
                else:
                    return np.array(out)
                i += 1
    """,
}
SOLUTION = """
    import numpy as np
    def double(x):
        return 3 * np.tanh(x) + x**2
    def total(x):
        return np.sum(x)
"""
FAULTS = {"near": "(3 * np.tanh(x) - x**2)", "far": "np.sin(x) / np.cosh(x)"}
# With no repair, the values on the way do not single out one line.
UNSURE = ("match_and_walrus", "vectorized")


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    folder = tmp_path_factory.mktemp("idioms")
    work = {
        f"{idiom}_{fault}": "import numpy as np\n" + _dedented(code).replace("WRONG", wrong)
        for idiom, code in IDIOMS.items()
        for fault, wrong in FAULTS.items()
    }
    source, course = (
        write_class(folder / "class", work),
        toy_course(folder / "course", solution=SOLUTION),
    )
    cards = batch("toy", source, folder / "out", cwd=course, lines=True)
    return {name: exercise(card, "double") for name, card in cards.items()}


def _dedented(code):
    return "\n".join(line.removeprefix(" " * 8) for line in code.split("\n"))


@pytest.mark.parametrize("idiom", IDIOMS)
def test_the_line_is_named_with_a_repair_and_without_one(results, idiom):
    near, far = (results[f"{idiom}_{fault}"]["place"]["code"] for fault in FAULTS)
    assert FAULTS["near"] in near
    assert (far == "def double(x):") if idiom in UNSURE else (FAULTS["far"] in far)
