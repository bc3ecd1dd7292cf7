import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator, clone
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import check_is_fitted

from grader import Assignment, Exercise, plots

assignment = Assignment(given=["pets"])
names = "means add_grams error_rate counts train centres regress Mean draw_losses bars"
means, grams, error, counts, train, centres, regress, mean, losses, bars = (
    Exercise(name, points=10) for name in names.split()
)
PETS = pd.DataFrame({"kind": ["b", "a", "b", "a"], "kg": [1.0, 2.0, 3.0, 6.0]})


@means.check(trials=1)
def of_a_frame(rng):
    """Gives each kind's mean."""
    return (PETS.assign(kg=rng.normal(size=4)),)


@means.test
def is_labelled(work):
    expected = pd.Series([4.0, 2.0], pd.Index(["a", "b"], name="kind"), name="kg")
    pd.testing.assert_series_equal(work.means(PETS), expected)


@grams.test
def works_in_place(work):
    table = PETS.copy()
    work.add_grams(table)
    pd.testing.assert_frame_equal(table, PETS.assign(g=[1000.0, 2000, 3000, 6000]))


@error.check
def of_text(rng):
    """Compares labels that are text."""
    return tuple(rng.choice(["cat", "dog"], size=(2, 20)))


@counts.test
def is_sparse(work):
    assert work.counts(["aa bb", "bb bb"]).toarray().tolist() == [[1, 1], [0, 2]]


@train.test(trials=1)
def scores_well(work, rng):
    X = rng.normal(size=(120, 2))
    y = np.where(X[:, 0] > 0, "yes", "no")
    model = work.train(X[:80], y[:80])
    assert model.score(X[80:], y[80:]) > 0.75
    model = getattr(model, "best_estimator_", model)
    assert isinstance(model, Pipeline)
    check_is_fitted(model)
    assert model[-1].n_neighbors < 9


@centres.check(trials=1)
def of_two_groups(rng):
    """Finds two centres."""
    return (rng.normal(size=(8, 1)) + [[0], [50]] * 4,)


@regress.test
def has_a_slope(work):
    assert work.regress(PETS).params["kind[T.b]"] == pytest.approx(-2)


@mean.test
def is_an_estimator(work):
    model = work.Mean(shift=1)
    assert isinstance(model, BaseEstimator)
    assert clone(model).get_params() == {"shift": 1}
    scores = cross_val_score(model, np.eye(4), np.ones(4), cv=2, scoring="neg_mean_squared_error")
    assert scores == pytest.approx([-1, -1])


@losses.test
def draws_a_line(work):
    work.draw_losses([3, 2, 1.5])
    (plot,) = plots()
    (line,) = plot.lines
    assert line.y == pytest.approx([3, 2, 1.5])
    assert (plot.xlabel, plot.legend) == ("Epoch", ["training"])


@bars.test
def has_a_bar_for_each_kind(work):
    (plot,) = plots(work.bars)
    assert plot.xticks == ["cat", "dog"]
    assert [height for bars in plot.bars for height in bars.y] == [5, 30]
    assert plot.ylabel == "kg"
