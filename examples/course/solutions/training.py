from torch import nn


class MLP(nn.Module):
    def __init__(self, inputs, width, classes):
        super().__init__()
        self.hidden = nn.Linear(inputs, width)
        self.out = nn.Linear(width, classes)

    def forward(self, x):
        """Return the logits: the hidden layer, a ReLU, then the output layer."""
        return self.out(self.hidden(x).relu())


def train_step(model, optimiser, x, y):
    """Take one step on the mean cross-entropy, and return the loss from before it."""
    optimiser.zero_grad()
    loss = nn.functional.cross_entropy(model(x), y)
    loss.backward()
    optimiser.step()
    return loss.item()
