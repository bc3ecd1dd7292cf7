"""Where no edit repairs an answer, its values and the solution's still show where it goes wrong."""

import json

import pytest
from commands import batch, exercise, grade, grader, toy_course, write_class

PUBLIC = '''
    import numpy as np

    from grader import Assignment, Exercise

    assignment = Assignment(SETTINGS)
    weights = Exercise("weights", points=10)
    centres = Exercise("centres", points=10)

    @weights.check(trials=2)
    def counts(rng):
        """Weighs a table of counts."""
        return (rng.integers(0, 4, (5, 3)) + np.eye(5, 3),)

    @centres.check(trials=2)
    def groups(rng):
        """The second group is empty."""
        return rng.normal(size=4), np.array([0, 2, 0, 2])
'''
SOLUTION = '''
    import numpy as np

    def weights(counts):
        """Each row's shares, times the logarithm of how rare each column is."""
        shares = counts / counts.sum(axis=1, keepdims=True)
        rows = (counts > 0).sum(axis=0)
        return shares * np.log(7 / rows)

    def centres(x, labels):
        """The mean of each of three groups, or 5 for an empty one."""
        return np.array([x[labels == k].mean() if k in labels else 5 for k in range(3)])
'''
WORK = """import numpy as np
def weights(counts):
    out = np.zeros(counts.shape)
    for i in range(len(counts)):
        for j in range(counts.shape[1]):
            rows = ROWS
            out[i, j] = counts[i, j] / sum(counts[i]) * np.log(7 / rows)
    return out
def centres(x, labels):
    return np.array([np.mean(x[labels == k]) for k in range(3)])
"""
IN_A_LOOP = WORK.replace("ROWS", "counts[:, j].max() ** 3 + counts[0, 0] % 7")
AT_ONCE = """import numpy as np
def weights(counts):
    shares = counts / counts.sum(axis=1)[:, None]
    rarity = np.log(7 / (np.ptp(counts, axis=0) ** 3 + 2.5))
    return shares * rarity
"""


def course_with(folder, settings="", public="", solution=SOLUTION):
    public = PUBLIC.replace("SETTINGS", settings) + public
    return toy_course(folder / "course", public=public, hidden="", solution=solution)


def told(card, name):
    result = exercise(card, name)
    return result["place"]["line"], (result["diagnosis"] or {}).get("message", "")


def test_the_expression_is_named_and_the_operation_that_makes_a_nan(tmp_path):
    source = write_class(tmp_path / "class", {"a": AT_ONCE, "b": IN_A_LOOP})
    cards = batch("toy", source, tmp_path / "out", cwd=course_with(tmp_path), lines=True)
    line, hint = told(cards["a"], "weights")
    assert line == 4
    assert "first goes wrong at `np.ptp(counts, axis=0) ** 3 + 2.5`." in hint
    assert "`x[labels == k]` is empty on some inputs" in told(cards["b"], "centres")[1]
    assert "counts > 0" not in json.dumps(cards)


GRADED_VARIABLE = {
    "public": '\n    seven = Exercise("SEVEN", points=1)\n',
    "solution": SOLUTION.replace("(7 /", "(SEVEN /") + "\n    SEVEN = 7\n",
}


@pytest.mark.parametrize("course", [{"settings": "follow_through=False"}, GRADED_VARIABLE, None])
def test_the_solutions_values_stay_out_of_the_sandbox_where_they_must(course, tmp_path):
    """With no course of its own, it is the student's `check`."""
    work = write_class(tmp_path, {"a": AT_ONCE}) / "a.py"
    folder = course_with(tmp_path, **course or {})
    if course:
        said = json.dumps(grade("toy", work, cwd=folder))
    else:
        said = grader("check", work, cwd=folder, expect=1).stdout
    assert "Weighs a table" in said
    assert "first goes wrong" not in said
