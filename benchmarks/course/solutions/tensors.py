import torch


def attention(x, w):
    """Scaled dot-product attention of `x @ w` to `x`."""
    return torch.softmax(x @ w @ x.T / x.shape[1] ** 0.5, dim=1) @ x


def layer_norm(x, w):
    """The rows of `x @ w`, each with mean 0 and variance 1."""
    return torch.nn.functional.layer_norm(x @ w, w.shape[1:])


def loss_gradient(x, w):
    """The gradient of the mean of `tanh(x @ w)` squared, with respect to `w`."""
    w = w.clone().requires_grad_()
    return torch.autograd.grad(torch.tanh(x @ w).pow(2).mean(), w)[0]
