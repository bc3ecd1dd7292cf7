"""Inputs too large to keep in memory or to send together are graded like any others."""

from commands import batch, exercise, toy_course, write_class

SOLUTION = "def means(X): return X.mean(axis=0)\n"
PUBLIC = '''
    from grader import Exercise

    means = Exercise("means", points=10)

    @means.check(trials=2)
    def few_rows(rng):
        """A small table."""
        return (rng.normal(size=(5, 3)),)
'''
HIDDEN = '''
    from .public import means

    @means.check(trials=2)
    def many_rows(rng):
        """A table of 9 MB."""
        return (rng.normal(size=(375_000, 3)),)
'''


def test_each_worker_of_a_batch_sends_them_whole(tmp_path):
    course = toy_course(tmp_path / "course", solution=SOLUTION, public=PUBLIC, hidden=HIDDEN)
    work = {
        "right": "def means(X): return X.sum(0) / len(X)",
        "misses_the_end": "def means(X): return X[:374_999].mean(0)",
        "doubles": "def means(X): return 2 * X.mean(0)",
        "overwrites": "def means(X):\n    found = X.mean(0)\n    X[9:] = 0\n    return found",
    }
    source = write_class(tmp_path / "class", work)
    cards = batch("toy", source, tmp_path / "out", "--jobs", 2, cwd=course)
    assert [cards[name]["score"] for name in work] == [10, 5.5, 0, 9]
    assert exercise(cards["doubles"], "means")["diagnosis"]["id"] == "factor"
