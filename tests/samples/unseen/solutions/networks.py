"""Neural networks, first in NumPy and then in PyTorch."""

import numpy as np
import torch
from torch import nn


def tanh_layer_backward(dout, x, w, b):
    """Return (dx, dw, db) for out = tanh(x @ w + b), given the loss's gradient dout at out.

    x is (N, D), w is (D, M), b is (M,) and dout is (N, M). Each gradient has its input's shape.
    """
    dz = dout * (1 - np.tanh(x @ w + b) ** 2)
    return dz @ w.T, x.T @ dz, dz.sum(axis=0)


def softmax_loss(logits, y):
    """Return the mean cross-entropy (natural log) and its gradient with respect to logits.

    logits is (N, C), and its entries may be in the thousands. y holds N class indices.
    """
    shifted = logits - logits.max(axis=1, keepdims=True)
    logp = shifted - np.log(np.exp(shifted).sum(axis=1, keepdims=True))
    rows = np.arange(len(y))
    grad = np.exp(logp)
    grad[rows, y] -= 1
    return -logp[rows, y].mean(), grad / len(y)


def batchnorm_forward(x, gamma, beta, running_mean, running_var, momentum=0.9, eps=1e-3):
    """Return (out, new running mean, new running variance) of batch norm in training mode.

    x is (N, D). Each feature is normalised by the batch's mean and biased variance, with eps
    inside the square root, then scaled by gamma and shifted by beta. A new running value is
    momentum times the old one plus (1 - momentum) times the batch's. Change no argument.
    """
    mean, var = x.mean(axis=0), x.var(axis=0)
    out = gamma * (x - mean) / np.sqrt(var + eps) + beta
    new_mean = momentum * running_mean + (1 - momentum) * mean
    return out, new_mean, momentum * running_var + (1 - momentum) * var


def adam(grad_fn, w0, steps, lr=0.1, beta1=0.9, beta2=0.999, eps=1e-8):
    """Return the weights after `steps` steps of Adam from w0, which is left unchanged.

    grad_fn(w) gives the gradient. Both moments start at zero and are bias-corrected.
    eps is added after the square root.
    """
    w, m, v = w0.copy(), 0.0, 0.0
    for t in range(1, steps + 1):
        g = grad_fn(w)
        m = beta1 * m + (1 - beta1) * g
        v = beta2 * v + (1 - beta2) * g**2
        w = w - lr * (m / (1 - beta1**t)) / (np.sqrt(v / (1 - beta2**t)) + eps)
    return w


def conv2d(image, kernel, stride, pad):
    """Return the cross-correlation of an (H, W) image with a (KH, KW) kernel: no flipping.

    First put `pad` zeros on every side. The window moves by `stride` in both directions,
    and every window that fits wholly inside the padded image is used.
    """
    windows = np.lib.stride_tricks.sliding_window_view(np.pad(image, pad), kernel.shape)
    return (windows[::stride, ::stride] * kernel).sum(axis=(2, 3))


class ResidualBlock(nn.Module):
    """Compute relu(x + conv2(relu(conv1(x)))) for x of shape (N, channels, H, W).

    The attributes conv1 and conv2 are separate 3 x 3 convolutions, with biases, that keep
    the number of channels, the height and the width. There are no other layers with state.
    """

    def __init__(self, channels):
        super().__init__()
        self.conv1 = nn.Conv2d(channels, channels, 3, padding=1)
        self.conv2 = nn.Conv2d(channels, channels, 3, padding=1)

    def forward(self, x):
        return (x + self.conv2(self.conv1(x).relu())).relu()


def train_epoch(model, optimizer, batches):
    """Take one step on the mean cross-entropy of each (x, y) in the list of batches.

    The model gives logits. Return the mean loss per example, as a float, using each batch's
    loss from before its step. Batches may differ in size.
    """
    model.train()
    total = count = 0
    for x, y in batches:
        optimizer.zero_grad()
        loss = nn.functional.cross_entropy(model(x), y)
        loss.backward()
        optimizer.step()
        total += loss.item() * len(y)
        count += len(y)
    return total / count


def evaluate(model, batches, k):
    """Return the top-k accuracy over all examples in the list of (x, y), from 0 to 1.

    An example counts if its label is among its k largest logits. Run the model in evaluation
    mode. Batches may differ in size.
    """
    model.eval()
    with torch.no_grad():
        hits = [(model(x).topk(k, dim=1).indices == y[:, None]).any(dim=1) for x, y in batches]
    return torch.cat(hits).double().mean().item()


def box_iou(a, b):
    """Return the (N, M) tensor of intersections over unions of boxes a (N, 4) and b (M, 4).

    A box is (x1, y1, x2, y2) in continuous coordinates, with x1 < x2 and y1 < y2.
    """
    low = torch.maximum(a[:, None, :2], b[None, :, :2])
    high = torch.minimum(a[:, None, 2:], b[None, :, 2:])
    inter = (high - low).clamp(min=0).prod(dim=2)
    area_a, area_b = ((t[:, 2:] - t[:, :2]).prod(dim=1) for t in (a, b))
    return inter / (area_a[:, None] + area_b - inter)
