import numpy as np
import pytest

from grader import Exercise, Question

affine = Exercise("nets.layers:affine", points=4)
relu = Exercise("nets.layers:relu", points=2)
predict = Exercise("nets.model:Net.predict", points=4)
why = Question("why", points=1, prompt="Why is there a ReLU?")


@affine.check
def small(rng):
    """Works on a small batch."""
    return rng.normal(size=(3, 2)), rng.normal(size=(2, 4)), rng.normal(size=4)


@relu.test
def keeps_positive_entries(work):
    assert work.relu(np.array([-1.0, 2.0]))[0] == pytest.approx([0, 2])


@predict.test
def refuses_other_widths(work):
    assert work.Net().predict(np.zeros((1, 2))).tolist() == [[1, 1]]
    with pytest.raises(ValueError):
        work.Net().predict(np.zeros((1, 3)))
