"""Exercises on tables and tensors, and some values."""

import numpy as np
import pandas as pd
import torch


def group_means(table):
    """The mean price for each city, as a Series."""
    return table.groupby("city")["price"].mean()


def add_columns(table):
    """A copy with `per_room`, the price for each room, and `z`, the price's z-score (ddof=1)."""
    price = table["price"]
    return table.assign(per_room=price / table["rooms"], z=(price - price.mean()) / price.std())


def cheap(table, limit):
    """The rows with at least two rooms and a price below the limit."""
    return table[(table["rooms"] >= 2) & (table["price"] < limit)]


def nll(logits, labels):
    """The mean cross-entropy of a tensor of logits."""
    return -torch.log_softmax(logits, dim=1)[torch.arange(len(labels)), labels].mean()


def attention(Q, K, V):
    """Scaled dot-product attention on tensors."""
    return torch.softmax(Q @ K.T / Q.shape[1] ** 0.5, dim=1) @ V


errors = pd.Series([1.37, -2.91, 0.48, 3.73, -0.62, 1.19, -4.07])
rmse = float(np.sqrt((errors**2).mean()))
spread = float(errors.std(ddof=0))
