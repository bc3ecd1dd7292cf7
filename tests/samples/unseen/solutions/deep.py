"""Layers, losses and optimisers. The last four functions use PyTorch."""

import numpy as np
import torch


def softmax_loss(scores, y):
    """Return (mean cross-entropy, its gradient with respect to the (m, k) scores). Scores may be large."""
    m = len(y)
    shifted = scores - scores.max(axis=1, keepdims=True)
    log_p = shifted - np.log(np.exp(shifted).sum(axis=1, keepdims=True))
    grad = np.exp(log_p)
    grad[np.arange(m), y] -= 1
    return -log_p[np.arange(m), y].mean(), grad / m


def mlp_forward(X, weights, biases):
    """Apply each layer as X @ W + b, with a ReLU after every layer but the last."""
    out = X
    for W, b in zip(weights[:-1], biases[:-1]):
        out = np.maximum(0, out @ W + b)
    return out @ weights[-1] + biases[-1]


def layer_norm(X, gamma, beta, eps):
    """Normalise each row of X by its mean and sqrt(variance + eps), then scale by gamma and shift by beta."""
    mean = X.mean(axis=1, keepdims=True)
    var = X.var(axis=1, keepdims=True)
    normed = (X - mean) / np.sqrt(var + eps)
    return gamma * normed + beta


def max_pool(image, size, stride):
    """Return the maximum of each size x size window of a 2-D image, with no padding."""
    rows = (image.shape[0] - size) // stride + 1
    cols = (image.shape[1] - size) // stride + 1
    out = np.zeros((rows, cols))
    for i in range(rows):
        for j in range(cols):
            out[i, j] = image[i * stride : i * stride + size, j * stride : j * stride + size].max()
    return out


def rmsprop_update(w, grad, cache, lr, decay, eps):
    """Return the new (w, cache) after one step of RMSProp. Add eps after taking the square root."""
    cache = decay * cache + (1 - decay) * grad**2
    step = lr * grad / (np.sqrt(cache) + eps)
    return w - step, cache


def clip_gradients(grads, max_norm):
    """Return the list of arrays, all scaled by one factor so that their joint L2 norm is at most max_norm."""
    total = np.sqrt(sum(np.sum(g**2) for g in grads))
    scale = min(1.0, max_norm / total)
    return [g * scale for g in grads]


def lstm_cell(x, h, c, Wx, Wh, b):
    """Return the next (h, c), each (m, H). x @ Wx + h @ Wh + b holds the input, forget, output and candidate blocks, in that order."""
    a = x @ Wx + h @ Wh + b
    i, f, o, g = np.split(a, 4, axis=1)
    i, f, o = (1 / (1 + np.exp(-z)) for z in (i, f, o))
    c_next = f * c + i * np.tanh(g)
    return o * np.tanh(c_next), c_next


def positional_encoding(length, d):
    """Return the (length, d) table with sin(p / 10000^(2i/d)) in column 2i and the cosine in column 2i + 1. d is even."""
    angles = np.arange(length)[:, None] / 10000 ** (np.arange(0, d, 2) / d)
    table = np.zeros((length, d))
    table[:, 0::2] = np.sin(angles)
    table[:, 1::2] = np.cos(angles)
    return table


def masked_mean(states, lengths):
    """Return the (B, D) tensor of means over the first lengths[b] steps of each sequence in the (B, T, D) states."""
    mask = torch.arange(states.shape[1])[None, :] < lengths[:, None]
    total = (states * mask[:, :, None]).sum(dim=1)
    return total / lengths[:, None]


def vae_loss(x, x_hat, mu, logvar):
    """Return a scalar tensor: the batch mean of each row's summed squared error plus its KL divergence from N(0, I)."""
    error = ((x - x_hat) ** 2).sum(dim=1)
    kl = -0.5 * (1 + logvar - mu**2 - logvar.exp()).sum(dim=1)
    return (error + kl).mean()


def sgd_fit(X, y, w, lr, steps):
    """Return a new tensor: w after `steps` full-batch gradient steps on mean((X @ w - y)^2). Use autograd."""
    w = w.clone().requires_grad_(True)
    for _ in range(steps):
        loss = ((X @ w - y) ** 2).mean()
        loss.backward()
        with torch.no_grad():
            w -= lr * w.grad
        w.grad.zero_()
    return w.detach()


def split_heads(x, heads):
    """Turn a (B, T, D) tensor into (B, heads, T, D / heads). Each head takes consecutive features."""
    B, T, D = x.shape
    x = x.reshape(B, T, heads, D // heads)
    return x.transpose(1, 2)
