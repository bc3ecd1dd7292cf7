import numpy as np
import pytest
import torch

from grader import Exercise, draw

backward = Exercise("tanh_layer_backward", points=10)
softmax = Exercise("softmax_loss", points=10)
batchnorm = Exercise("batchnorm_forward", points=10)
adam = Exercise("adam", points=10, rtol=1e-5, atol=1e-6)
conv = Exercise("conv2d", points=10)
block = Exercise("ResidualBlock", points=10)
train = Exercise("train_epoch", points=10)
evaluate = Exercise("evaluate", points=10)
iou = Exercise("box_iou", points=10)


@backward.check
def small_layer(rng):
    """Works on a small layer."""
    n, d, m = draw.sizes(rng, (2, 6), (2, 6), (2, 6))
    return tuple(rng.normal(size=s) for s in [(n, m), (n, d), (d, m), m])


@softmax.check
def small_logits(rng):
    """Works on small logits."""
    n, c = draw.sizes(rng, (2, 7), (3, 6))
    return rng.normal(size=(n, c)), rng.integers(0, c, n)


@batchnorm.check
def small_batch(rng):
    """Works with the default settings."""
    n, d = draw.sizes(rng, (3, 8), (2, 5))
    return rng.normal(1, 2, (n, d)), *rng.normal(size=(3, d)), rng.uniform(0.5, 2, d)


@adam.check
def bowl(rng):
    """Descends a quadratic bowl."""
    centre = rng.normal(size=3)

    def grad_fn(w):
        """2 * (w - centre)"""
        return 2 * (w - centre)

    return grad_fn, rng.normal(size=3), int(rng.integers(2, 8))


@conv.check
def unit_stride(rng):
    """Works with a stride of one."""
    h, w = draw.sizes(rng, (3, 7), (3, 7))
    return rng.normal(size=(h, w)), rng.normal(size=(2, 2)), 1, int(rng.integers(0, 2))


@block.test
def keeps_the_shape_and_ends_in_a_relu(work):
    out = work.ResidualBlock(3)(torch.randn(2, 3, 5, 6))
    assert out.shape == (2, 3, 5, 6)
    assert out.min().item() == 0


@train.test
def reports_and_lowers_the_loss(work):
    model, x, y = torch.nn.Linear(3, 4), torch.randn(8, 3), torch.randint(4, (8,))
    before = torch.nn.functional.cross_entropy(model(x), y).item()
    loss = work.train_epoch(model, torch.optim.SGD(model.parameters(), lr=0.1), [(x, y)])
    assert loss == pytest.approx(before, rel=1e-4)
    assert torch.nn.functional.cross_entropy(model(x), y).item() < before


@evaluate.test
def counts_the_top_two(work):
    x = torch.tensor([[3.0, 2, 1], [1, 3, 2], [2, 1, 3], [3, 1, 2]])
    y = torch.tensor([0, 2, 1, 2])
    assert work.evaluate(torch.nn.Identity(), [(x, y)], 2) == pytest.approx(0.75)


def boxes(rng, n, spread):
    corner = rng.uniform(0, spread, (n, 2))
    return torch.tensor(np.hstack([corner, corner + rng.uniform(2, 5, (n, 2))])).float()


@iou.check
def overlapping(rng):
    """Works on boxes that overlap."""
    n, m = draw.sizes(rng, (2, 5), (2, 5))
    return boxes(rng, n, 2), boxes(rng, m, 2)
