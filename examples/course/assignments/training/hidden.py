import copy

import pytest
import torch
from torch.testing import assert_close

from . import solution
from .public import forward, step


@forward.test
def matches_with_the_same_weights(work):
    model, right, x = work.MLP(3, 8, 2), solution.MLP(3, 8, 2), torch.randn(5, 3)
    model.load_state_dict(right.state_dict())
    assert_close(model(x), right(x))


@step.test
def takes_the_same_two_steps(work):
    model, x, y = torch.nn.Linear(3, 4), torch.randn(8, 3), torch.randint(4, (8,))
    right = copy.deepcopy(model)
    theirs, ours = (torch.optim.SGD(one.parameters(), lr=0.5) for one in (model, right))
    for _ in range(2):
        loss = work.train_step(model, theirs, x, y)
        assert float(loss) == pytest.approx(solution.train_step(right, ours, x, y), rel=1e-4)
    assert_close(model.weight, right.weight)
