import numpy as np
import pytest

from grader import Assignment, Exercise, Limits, Question

assignment = Assignment(given=["heights"], limits=Limits(cpu_seconds=0.5))
forward = Exercise("forward", points=10)
backward = Exercise("backward", points=10, builds_on=["forward"])
minimise = Exercise("minimise", points=10)
row_sums = Exercise("row_sums", points=10, forbid=["for", "while"])
fit = Exercise("Scaler.fit", points=10)
transform = Exercise("Scaler.transform", points=10, builds_on=["Scaler.fit"])
mean_height = Exercise("mean_height", points=5)
spread = Exercise("spread", points=5)
best_loss = Exercise("best_loss", points=5, choices=["a", "b", "c"])
why = Question("why", points=5, rubric={"Names the cause": 5})


@forward.test
def keeps_positive_entries(work):
    out, _ = work.forward(np.array([[1.0, -2.0]]), np.eye(2))
    assert out.tolist() == [[1.0, 0.0]]


@backward.test
def blocks_negative_entries(work):
    _, cache = work.forward(np.array([[1.0, -2.0]]), np.eye(2))
    assert work.backward(np.ones((1, 2)), cache) == pytest.approx(np.array([[1.0, 0.0]]))


@minimise.test
def finds_the_bottom(work):
    assert work.minimise(lambda x: 2 * (x - 3), 0.0) == pytest.approx(3, abs=1e-3)


@row_sums.check
def small(rng):
    """Sums each row."""
    return (rng.normal(size=(3, 4)),)


@fit.test
def returns_itself(work):
    scaler = work.Scaler()
    assert scaler.fit(np.ones((2, 2))) is scaler
    with pytest.raises(ValueError):
        scaler.fit(np.ones((0, 2)))


@transform.test
def centres(work):
    x = np.array([[1.0], [3.0]])
    np.testing.assert_allclose(work.Scaler().fit(x).transform(x), [[-1], [1]])
