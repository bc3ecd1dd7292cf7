import torch
from torch import nn


class Net(nn.Module):
    """Two linear layers, with batch normalisation between them."""

    def __init__(self, inputs, outputs):
        """Keep the settings."""
        super().__init__()
        self.hidden = nn.Linear(inputs, 8)
        self.norm = nn.BatchNorm1d(8)
        self.out = nn.Linear(8, outputs)

    def forward(self, x):
        """The logits."""
        return self.out(torch.relu(self.norm(self.hidden(x))))


def softmax(x):
    """Along the last axis."""
    weights = (x - x.amax(-1, keepdim=True)).exp()
    return weights / weights.sum(-1, keepdim=True)


def train_step(model, optimiser, loss_function, x, y):
    """Take one step, and return the loss."""
    optimiser.zero_grad()
    loss = loss_function(model(x), y)
    loss.backward()
    optimiser.step()
    return loss.item()


class Descent(torch.optim.Optimizer):
    """Plain gradient descent."""

    def __init__(self, parameters, lr):
        """Keep the settings."""
        super().__init__(parameters, {"lr": lr})

    def step(self, closure=None):
        """Move each parameter against its gradient."""
        loss = closure and closure()
        for group in self.param_groups:
            for p in group["params"]:
                p.data -= group["lr"] * p.grad
        return loss


def clip(parameters, most):
    """Scale the gradients down to a norm of `most`."""
    parameters = list(parameters)
    norm = torch.cat([p.grad.flatten() for p in parameters]).norm()
    for p in parameters:
        p.grad *= min(1, most / norm)


def dropout(x, p):
    """Inverted dropout."""
    return x * (torch.rand_like(x) > p) / (1 - p) if p else x


w = torch.tensor([1.0, 2.0], requires_grad=True)
(w**2).sum().backward()


def total(x):
    """Add the entries, a batch at a time."""
    loader = torch.utils.data.DataLoader(x, batch_size=2)
    return sum(batch.sum() for batch in loader)
