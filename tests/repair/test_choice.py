"""Where several edits pass, or several slips give the same results, the true one is told."""

import pytest
from commands import batch, exercise, toy_course, write_class

SOLUTION = """
    import numpy as np

    def scale(x):
        return (x - x.min()) / (x.max() - x.min())

    def predict(X, theta):
        return theta[0] + X @ theta[1:]

    def cost(X, y, theta):
        return np.mean((X @ theta - y) ** 2)

    def log_error(y, guess):
        return np.mean((np.log1p(y) - np.log1p(np.maximum(guess, 0))) ** 2)

    def halved(size, limit):
        while size > limit:
            size /= 2
        return size

    def positives(values):
        return [one for one in values if one > 0]

    def spreads(a, b):
        return np.sum(a**2) - np.sum(b**2)

    def step(x, target):
        return x + (target - x) / 3

    def gaps(x):
        pairs = np.abs(x[:, None] - x) + 1
        np.fill_diagonal(pairs, 0)
        return pairs / pairs.sum(axis=1)
"""
PUBLIC = """
    from grader import Exercise

    INPUTS = {
        "scale": lambda rng: (rng.normal(size=6),),
        "predict": lambda rng: (rng.normal(size=(5, 2)), rng.normal(size=3)),
        "cost": lambda rng: (rng.normal(size=(5, 2)), rng.normal(size=5), rng.normal(size=2)),
        "log_error": lambda rng: (rng.uniform(size=6), rng.uniform(0.1, 0.9, 6) * ([1, -1] * 3)),
        "halved": lambda rng: (rng.uniform(20, 90), rng.uniform(1, 2)),
        "positives": lambda rng: ([-1.5, -2.5, *rng.normal(size=4).tolist()],),
        "spreads": lambda rng: (rng.normal(size=4), rng.normal(size=5)),
        "step": lambda rng: (rng.uniform(size=3), rng.uniform(1, 2)),
        "gaps": lambda rng: (rng.normal(size=4),),
    }
    for name, inputs in INPUTS.items():
        inputs.__doc__, inputs.__name__ = "Works on a few inputs.", f"{name}_inputs"
        globals()[name] = Exercise(name, points=1)
        globals()[name].check(trials=4)(inputs)
"""
# The exercise, the answer with its faulty line marked, and words of the hint.
ANSWERS = {
    "right_value_is_kept": (
        "scale",
        """
        def scale(x):
            low = x.min()
            high = x.max()
            return (x - low) / high  # here
        """,
        "missing at `high`",
    ),
    "no_ones": (
        "predict",
        "def predict(X, theta):\n    return X @ theta  # here",
        "`X` is used without a column of ones",
    ),
    "column_is_no_none": (
        "cost",
        """
        def cost(X, y, theta):
            y = y.reshape(-1, 1)  # here
            return ((X @ theta - y) ** 2).mean()
        """,
        "`y.reshape(-1, 1)` gets a shape that it should not have",
    ),
    "arguments_are_not_swapped": (
        "log_error",
        """
        import numpy as np
        def log_error(y, guess):
            return np.mean((np.log1p(y) - np.log1p(guess)) ** 2)  # here
        """,
        "Negative values are kept where they should count as zero",
    ),
    "if_for_while": (
        "halved",
        """
        def halved(size, limit):
            if size > limit:  # here
                size /= 2
            return size
        """,
        "`if size > limit:` runs at most once",
    ),
    "recursion": (
        "halved",
        """
        def halved(size, limit):
            if size <= limit:
                return size
            halved(size / 2, limit)  # here
        """,
        "return",
    ),
    "removed_in_its_loop": (
        "positives",
        """
        def positives(values):
            kept = list(values)
            for one in kept:  # here
                if one <= 0:
                    kept.remove(one)
            return kept
        """,
        "`kept` is changed while a loop runs over it",
    ),
    "total_used_again": (
        "spreads",
        """
        def spreads(a, b):
            total = 0
            for one in a:
                total += one**2
            first = total
            for one in b:  # here
                total += one**2
            return first - total
        """,
        "`total` is used again without being reset",
    ),
    "product_of_right_terms": (
        "cost",
        """
        def cost(X, y, theta):
            total = (X @ theta - y).T * (X @ theta - y)  # here
            total = total / len(y)
            return total
        """,
        "the matrix product are mixed up",
    ),
    "needless_branch": (
        "step",
        """
        def step(x, target):
            if x[0] > 0.5:  # here
                return x
            return x + (target - x) / 3
        """,
        "should not be there",
    ),
    "none_is_stored": (
        "gaps",
        """
        import numpy as np
        def gaps(x):
            pairs = np.abs(x[:, None] - x) + 1
            pairs = np.fill_diagonal(pairs, 0)  # here
            return pairs / pairs.sum(axis=1)
        """,
        "stores None",
    ),
    "none_with_no_repair": (
        "gaps",
        """
        import numpy as np
        def gaps(x):
            pairs = np.fill_diagonal(np.abs(x[:, None] - x) + 1, 0)  # here
            return pairs / pairs.sum(axis=1)
        """,
        "stores None",
    ),
}
HALF_FILLED = """
    import numpy as np
    def gaps(x):
        pairs = np.zeros((len(x), len(x)))
        for i in range(len(x)):
            for j in range(i + 1, len(x)):
                pairs[i, j] = abs(x[i] - x[j]) + 1
        return pairs / pairs.sum(axis=1)
"""


@pytest.fixture(scope="module")
def cards(tmp_path_factory):
    folder = tmp_path_factory.mktemp("choice")
    course = toy_course(folder / "course", solution=SOLUTION, public=PUBLIC, hidden="")
    work = {name: one[1] for name, one in ANSWERS.items()} | {"half_filled": HALF_FILLED}
    source = write_class(folder / "class", work)
    return batch("toy", source, folder / "out", cwd=course, lines=True)


@pytest.mark.parametrize("student", ANSWERS)
def test_the_hint_and_the_line_tell_the_true_fault(cards, student):
    name, _, words = ANSWERS[student]
    result = exercise(cards[student], name)
    assert words in result["diagnosis"]["message"]
    assert result["place"]["code"].endswith("# here")


def test_an_array_that_is_filled_wrongly_is_not_blamed_where_it_is_made(cards):
    result = exercise(cards["half_filled"], "gaps")
    assert "zeros" not in result["diagnosis"]["message"] + result["place"]["code"]
