"""What a fingerprint cannot see, what it can, and that no text breaks it."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.scorecard import Listing
from grader.similar.fragments import Starter, Work


def work(text):
    return Work([Listing("a.py", None, text)], {})


STARTER = Starter(work("import numpy as np\ndef f(X, y, w):\n    ...\nq = ..."), ["f", "q"])


def of_f(body, above="import numpy as np"):
    lines = "".join(f"\n    {line}" for line in body.split("\n"))
    return STARTER.fingerprint(work(f"{above}\ndef f(X, y, w):{lines}")).code["f"]


PLAIN = "return np.sum((X @ w - y) ** 2) / (2 * len(y))"
LOOP = "t = []\nfor i in range(len(y)):\n    t.append(X[i] - w)\nreturn t"
SAME = [
    (PLAIN, "m = y.shape[0]\ne = -y + np.dot(X, w)\nreturn 0.5 / m * (e * e).sum()"),
    (PLAIN, "m, = y.shape\ne = X.dot(w)\ne -= y\nreturn float(np.square(e).sum() / m / 2)"),
    (PLAIN, f"z = X.std(0)\nprint(z)\nassert z is not None\nif 0:\n    w = z\n{PLAIN}\nw += 1"),
    (PLAIN, "def g(b, a):\n    return a @ b\nreturn np.sum((g(w, a=X) - y) ** 2) / (2 * len(y))"),
    (PLAIN, f"x = = 3\n%time print 'x'\n{PLAIN[:-1]}"),
    (LOOP, "return [X[k] - w for k in range(0, len(y))]"),
    (LOOP, "n = 0\nt = []\nwhile len(y) > n:\n    t.append(X[n] - w)\n    n += 1\nreturn t"),
    (LOOP, LOOP.replace("):", ")")),
    ("return X if y != 0 else w", "if y == 0:\n    r = w\nelse:\n    r = X\nreturn r"),
]
DIFFERENT = [
    (PLAIN, PLAIN.replace("X @ w", "w @ X")),
    (PLAIN, PLAIN.replace("- y", "+ y")),
    (PLAIN, PLAIN.replace("2 *", "3 *")),
    (LOOP, LOOP.replace("range(", "range(1, ")),
]


@pytest.mark.parametrize(("first", "second"), SAME)
def test_a_disguise_leaves_no_trace(first, second):
    assert of_f(first) == of_f(second) != frozenset()


@pytest.mark.parametrize(("first", "second"), DIFFERENT)
def test_another_computation_does(first, second):
    assert of_f(first) != of_f(second)


def test_names_of_imports_and_parameters_do_not_matter():
    text = "import numpy\nfrom numpy import sum as s\ndef f(a, b, c):\n"
    text += "  return s(numpy.power(a @ c - b, 2)) / (2 * len(b))"
    assert STARTER.fingerprint(work(text)).code["f"] == of_f(PLAIN)


def test_a_variable_owns_the_temporaries_that_it_is_made_from():
    one, other = "q = np.log(d['a']).mean()", "t = d['a']\nu = np.log(t)\nq = np.mean(u)"
    first, second = (STARTER.fingerprint(work(text)).code["q"] for text in (one, other))
    assert first == second != frozenset()


HARD = {
    "deep": "q = " + "(" * 900 + "1" + ")" * 900,
    "long": "q = 1" + " + x \\\n" * 3000,
    "doubling": "q = x\n" + "q = q + q * q\n" * 300,
    "calls": "".join(f"def g{n}(x):\n return {f'g{n + 1}(x) + ' * 9}1\n" for n in range(12)),
    "numbers": f"q = 1 / 0 + 0 ** -1 + 1e999 * (-8) ** 0.5 + {'9' * 400} ** 2 + 1j",
    "characters": "q = '\ud800\0'\x0c\r\rq.x = 1",
}


@pytest.mark.parametrize("name", HARD)
def test_hard_code_is_read_to_the_end(name):
    text = f"{HARD[name]}\n\ndef f(X, y, w):\n    {PLAIN}"
    assert STARTER.fingerprint(work(text)).code["f"] == of_f(PLAIN)


PIECES = (
    "def f(a, *b, c=1)|class C|if x|elif|else|for i in range(*x)|while 1|try|except E|with a as b|"
    "return|lambda|x|self.w|np.|sum|[i for i in x if i]|{a: b for a, b in x}|f'{x}'|import|yield|"
    " |\n|\n  |:|:\n  |(|)|[|]|=|+=|:=|,|*|**|-|/|0|2|not|'|'''|#|%|...|.append|match x|case _"
)


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES.split("|")), max_size=25).map(" ".join))
def test_every_fragment_of_any_text_lies_on_one_of_its_lines(text):
    places = STARTER.places(work(text))
    assert STARTER.fingerprint(work(text)).fragments <= places.keys()
    assert all(1 <= line <= text.count("\n") + 1 for own in places.values() for _, line in own)
