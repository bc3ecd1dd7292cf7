"""Draws the handouts' pictures: `python assignments/pictures.py`, and then `grader build`."""

from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
from PIL import Image

BLUE, ORANGE, GREY, PALE = "#1f77b4", "#e07b00", "#777777", "#e8eef4"
rng = np.random.default_rng(3)


def picture(lesson, panels=1, size=(7.5, 2.6)):
    """Saves what the function draws, in few colours, since a notebook holds it as text."""

    def save(draw):
        figure, axes = plt.subplots(1, panels, figsize=size, layout="constrained", squeeze=False)
        draw(*axes[0])
        path = Path(__file__).parent / lesson / f"{draw.__name__}.png"
        figure.savefig(path, dpi=90)
        Image.open(path).convert("RGB").quantize(32, Image.Quantize.MAXCOVERAGE).save(
            path, optimize=True
        )

    return save


def table(axes, left, cells, title, marked=lambda row, column: False):
    for (row, column), text in np.ndenumerate(np.array(cells)):
        colour = "#ffd9a8" if marked(row, column) else PALE
        axes.add_patch(plt.Rectangle((left + column, -row - 1), 1, 1, fc=colour, ec=GREY))
        axes.text(left + column + 0.5, -row - 0.5, text, ha="center", va="center")
    axes.text(left + len(cells[0]) / 2, 0.25, title, ha="center", va="bottom")
    axes.set_aspect("equal")
    axes.axis("off")
    axes.autoscale()


@picture("linear_algebra", size=(6, 2.2))
def product(axes):
    A, B = np.array([[1, 2, 3], [4, 5, 6]]), np.array([[1, 0], [2, 1], [0, 3]])
    table(axes, 0, A, "A: (2, 3)", lambda row, column: row == 1)
    table(axes, 4, B, "B: (3, 2)", lambda row, column: column == 0)
    table(axes, 7, A @ B, "AB: (2, 2)", lambda row, column: (row, column) == (1, 0))
    axes.text(7, -2.7, "4·1 + 5·2 + 6·0 = 14")


@picture("softmax", size=(7.5, 1.7))
def axes(axes):
    cells = np.array([[1, 2, 3], [4, 5, 6]])
    table(axes, 0, cells, "table\nshape (2, 3)", lambda row, column: row == 0)
    table(axes, 4.5, [cells.sum(0)], "sum(axis=0)\nshape (3,)")
    title = "sum(axis=1, keepdims=True)\nshape (2, 1)"
    table(axes, 10.5, cells.sum(1, keepdims=True), title, lambda row, column: row == 0)


@picture("cross_validation", size=(6.5, 2.2))
def folds(axes):
    title = "12 rows, k = 4. The orange rows are held out, and the others train."
    table(axes, 0, [range(12)] * 4, title, lambda row, column: column // 3 == row)
    for row in range(4):
        axes.text(-0.3, -row - 0.5, f"split {row}", ha="right", va="center")


@picture("cost_function", 2)
def cost(left, right):
    x = np.linspace(0, 4, 8)
    y = 1 + x + rng.normal(0, 0.5, 8)
    left.vlines(x, y, 2.5 + 0.3 * x, color=ORANGE, label="errors")
    left.plot(x, 2.5 + 0.3 * x, color=GREY)
    left.plot(x, y, "o", color=BLUE)
    left.set(xlabel="x", ylabel="y", title="One line")
    left.legend()
    a, b = np.meshgrid(np.linspace(-2, 4, 60), np.linspace(-0.3, 2.3, 60))
    costs = np.mean((a[..., None] + b[..., None] * x - y) ** 2, -1) / 2
    right.contour(a, b, costs, [0.25, 0.6, 1.5, 3, 6], colors=BLUE, linewidths=0.8)
    right.plot(2.5, 0.3, "o", color=ORANGE, label="that line")
    right.set(xlabel="intercept", ylabel="slope", title="The cost of every line")
    right.legend()


@picture("gradient_descent", 3, (7.5, 2.2))
def rates(*panels):
    a, b = np.meshgrid(np.linspace(-3, 3, 60), np.linspace(-2, 2, 60))
    names = {"too small": 0.03, "good": 0.35, "too large": 0.69}
    for axes, (name, alpha) in zip(panels, names.items(), strict=True):
        path = np.array([-2.6, 1.0]) * (1 - alpha * np.array([1, 3])) ** np.arange(9)[:, None]
        axes.contour(a, b, a**2 + 3 * b**2, [0.5, 2, 5, 10], colors=BLUE, linewidths=0.8)
        axes.plot(*path.T, "o-", color=ORANGE, markersize=3)
        axes.set(title=f"rate {name}", xticks=[], yticks=[])


@picture("perceptron", size=(4.6, 2.8))
def boundary(axes):
    points = rng.uniform(-2, 2, (50, 2)) * [1.6, 1]
    scores = points @ [1, 1]
    axes.plot(*points[scores > 0.4].T, "^", color=ORANGE, label="class 1: z ≥ 0")
    axes.plot(*points[scores < -0.4].T, "o", color=BLUE, label="class 0: z < 0")
    axes.plot([-2, 2], [2, -2], color="black", label="boundary: z = 0")
    axes.annotate("", (0.8, 0.8), (0, 0), arrowprops={"arrowstyle": "->"})
    axes.set(xticks=[], yticks=[], aspect="equal", xlabel="feature 1", ylabel="feature 2")
    axes.legend(loc="lower left", framealpha=1)


@picture("probability", size=(5, 2.2))
def pieces(axes):
    x, middles = np.linspace(0, 1, 200), (np.arange(10) + 0.5) / 10
    axes.bar(middles, 12 * middles * (1 - middles) ** 2, 0.1, color=PALE, ec=GREY)
    axes.plot(x, 12 * x * (1 - x) ** 2, color=BLUE)
    axes.set(xlabel="x", ylabel="density", title="probability of a piece ≈ width × height")


@picture("sigmoid_classifier", 2, (7.5, 2.4))
def sigmoid(left, right):
    z, h = np.linspace(-6, 6, 200), np.linspace(0.01, 0.99, 200)
    left.plot(z, 1 / (1 + np.exp(-z)), color=BLUE)
    left.plot([-6, 0, 0], [0.5, 0.5, 0], ":", color=GREY)
    left.set(xlabel="score z", ylabel="probability h", yticks=[0, 0.5, 1])
    right.plot(h, -np.log(h), color=ORANGE, label="y = 1")
    right.plot(h, -np.log(1 - h), "--", color=BLUE, label="y = 0")
    right.set(xlabel="probability h", ylabel="loss")
    right.legend(loc="upper center")


@picture("glm", 3, (7.5, 2.1))
def means(*panels):
    eta = np.linspace(-3, 3, 100)
    curves = {"gaussian": eta, "bernoulli": 1 / (1 + np.exp(-eta)), "poisson": np.exp(eta)}
    for axes, (name, mean) in zip(panels, curves.items(), strict=True):
        axes.plot(eta, mean, color=BLUE)
        axes.set(title=name, xlabel="η", ylabel="mean μ")


@picture("backpropagation", size=(7.5, 1.7))
def passes(axes):
    forward = (1, BLUE, "->", ["$A_{l-1}$", "$Z$", "$A_l$"], ["affine", "activate"])
    steps = ["affine_backward: also dW, db", "× activation_slope"]
    backward = (0, ORANGE, "<-", ["$dA_{l-1}$", "$dZ$", "$dA_l$"], steps)
    for y, colour, arrow, values, names in (forward, backward):
        for x, value in enumerate(values):
            axes.text(x, y, value, ha="center", va="center", size=13)
        for x, name in enumerate(names):
            style = {"arrowstyle": arrow, "color": colour, "lw": 1.5}
            axes.annotate("", (x + 0.87, y), (x + 0.15, y), arrowprops=style)
            axes.text(x + 0.5, y + 0.15, name, ha="center")
    axes.set(xlim=(-0.2, 2.2), ylim=(-0.3, 1.5))
    axes.axis("off")


@picture("unsupervised", 3, (7.5, 2.4))
def whitening(*panels):
    signals = rng.uniform(-1.7, 1.7, (400, 2))
    turn = np.array([[0.8, -0.6], [0.6, 0.8]])
    clouds = {"mixed": signals @ [[1, 0.7], [0.3, 0.8]], "whitened": signals @ turn}
    for axes, (name, cloud) in zip(panels, {**clouds, "rotated": signals}.items(), strict=True):
        axes.plot(*cloud.T, ".", color=BLUE, markersize=3)
        axes.set(title=name, xlim=(-3, 3), ylim=(-3, 3), xticks=[], yticks=[], aspect="equal")
