import copy

import pytest
import torch
from torch import nn

from grader import Exercise, beside

names = ("Net", "softmax", "train_step", "Descent", "clip", "dropout", "w")
net, softmax, step, descent, clip, dropout, w = (Exercise(name, points=10) for name in names)
total = Exercise("total", points=10)


class Line(nn.Module):
    def __init__(self):
        super().__init__()
        self.slope = nn.Parameter(torch.zeros(1))

    def forward(self, x):
        return self.slope * x


@net.test
def is_a_module(work):
    model = work.Net(3, 2)
    assert isinstance(model, nn.Module)
    assert isinstance(model.hidden, nn.Linear)
    assert sum(p.numel() for p in model.parameters() if p.requires_grad) == 66
    assert model(torch.randn(5, 3)).shape == (5, 2)
    assert "hidden.weight" in model.state_dict()
    assert dict(model.named_parameters())["out.bias"].shape == torch.Size([2])


@net.test
def takes_weights(work):
    model, weight, x = work.Net(3, 2).eval(), torch.randn(8, 3), torch.randn(5, 3)
    model.load_state_dict({"hidden.weight": weight}, strict=False)
    nn.init.zeros_(model.hidden.bias)
    model.out.weight.data.fill_(1)
    with torch.no_grad():
        model.out.bias.copy_(torch.ones(2))
        model.out.bias += 1
        got = model(x)
    assert not got.requires_grad
    expected = torch.relu(x @ weight.T).sum(1, keepdim=True).expand(5, 2) + 2
    torch.testing.assert_close(got, expected, rtol=1e-4, atol=1e-4)
    torch.testing.assert_close(model.hidden.weight, weight)
    assert model.hidden.weight.allclose(weight)


@net.test
def learns_with_the_tests_optimiser(work):
    model, x, y = work.Net(3, 2), torch.randn(16, 3), torch.randint(2, (16,))
    before, optimiser = copy.deepcopy(model), torch.optim.SGD(model.parameters(), lr=0.1)
    for _ in range(3):
        optimiser.zero_grad()
        penalty = (model.out.weight**2).sum()
        (nn.functional.cross_entropy(model(x), y) + 1e-3 * penalty).backward()
        optimiser.step()
    assert all(p.grad is not None for p in model.parameters())
    assert nn.functional.cross_entropy(model(x), y) < nn.functional.cross_entropy(before(x), y)


@softmax.check
def of_a_tensor(rng):
    """Takes a tensor that needs a gradient."""
    return (torch.tensor(rng.normal(size=(3, 4)), dtype=torch.float32, requires_grad=True),)


@softmax.test
def has_gradients(work):
    x = torch.randn(2, 3, dtype=torch.float64, requires_grad=True)
    assert torch.autograd.gradcheck(work.softmax, x)
    work.softmax(work.softmax(2 * x))[0, 0].backward()
    (expected,) = torch.autograd.grad((2 * x).softmax(-1).softmax(-1)[0, 0], x)
    torch.testing.assert_close(x.grad, expected)


@step.test
def trains_the_tests_model(work):
    model, x = Line(), torch.ones(4)
    optimiser = torch.optim.SGD(model.parameters(), lr=0.25)
    losses = [work.train_step(model, optimiser, nn.MSELoss(), x, 2 * x) for _ in range(2)]
    assert losses == pytest.approx([4, 1])
    assert model.slope.item() == pytest.approx(1.5)


@step.test
def differentiates_the_tests_function(work):
    model, x = beside(Line), torch.ones(4)
    optimiser = beside(torch.optim.SGD, model.parameters(), lr=0.25)
    work.train_step(model, optimiser, lambda got, y: ((got - y) ** 2).mean(), x, 2 * x)
    assert model.slope.item() == pytest.approx(1)


@step.test
def trains_its_own_model(work):
    model, x, y = work.Net(3, 2), torch.randn(16, 3), torch.randint(2, (16,))
    optimiser, loss = torch.optim.Adam(model.parameters(), lr=0.05), nn.functional.cross_entropy
    before = loss(model(x), y)
    for _ in range(10):
        work.train_step(model, optimiser, loss, x, y)
    assert loss(model(x), y) < before


@descent.test
def moves_the_tests_parameters(work):
    weights = nn.Parameter(torch.ones(2))
    optimiser = work.Descent([weights], lr=0.25)

    def closure():
        optimiser.zero_grad()
        (loss := (weights**2).sum()).backward()
        return loss

    closure()
    optimiser.step()
    assert optimiser.step(closure).item() == 0.5
    assert weights.tolist() == [0.25, 0.25]


@clip.test
def scales_gradients(work):
    layer = nn.Linear(1, 1)
    layer.weight.grad, layer.bias.grad = torch.tensor([[3.0]]), torch.tensor([4.0])
    work.clip(layer.parameters(), 1)
    assert layer.bias.grad.item() == pytest.approx(0.8)


@dropout.test
def follows_the_seed(work):
    x = torch.ones(50, requires_grad=True)
    torch.manual_seed(1)
    got, after = work.dropout(x, 0.5), torch.rand(1)
    torch.manual_seed(1)
    assert torch.equal(got, 2.0 * (torch.rand(50) > 0.5))
    assert after == torch.rand(1)
    (work.dropout(x, 0).sum() + work.dropout(2 * x, 0).sum()).backward()
    assert (x.grad == 3).all()


@w.test
def holds_a_gradient(work):
    assert work.w.grad.tolist() == [2, 4]


@total.test
def adds_the_batches(work):
    assert work.total(torch.arange(5.0)) == 10


@w.test
def keeps_its_values(work):
    assert work.w.allclose(torch.tensor([1.0, 2.0]))
