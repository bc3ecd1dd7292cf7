import torch

from grader import Exercise

EXERCISES = [Exercise(name, points=10) for name in ("attention", "layer_norm", "loss_gradient")]


def tokens(rng, rows):
    return torch.tensor(rng.normal(size=(rows, 8))), torch.tensor(rng.normal(size=(8, 8)) / 3)


def few_rows(rng):
    """A short sequence."""
    return tokens(rng, 5)


for exercise in EXERCISES:
    exercise.check(few_rows, trials=2)
