# %% [markdown]
# ### The path down the bowl
#
# We predict a penguin's mass from its flipper. On the left the bowl is a narrow valley: the descent
# crosses it again and again, and then moves slowly along it. Standardizing makes the bowl round,
# and the descent goes straight to the bottom. SGD gets near it in one epoch, by a noisy path. The
# data are the Palmer penguins (Gorman and the Palmer Station LTER; packaged by Horst, Hill and
# Gorman; CC0).

# %%
import matplotlib.pyplot as plt
import numpy as np

flipper, grams = np.loadtxt("penguins.csv", delimiter=",", skiprows=1, usecols=(3, 4)).T
y, ones = grams / 1000, np.ones(len(grams))
raw = np.column_stack([ones, (flipper - 180) / 10])
scaled = np.column_stack([ones, standardize(flipper[:, None])[0]])
start = np.array([0.5, -1.0])
paths = [
    [start, *(np.ravel(gradient_descent(X, y, start, 0.25, k)[0]) for k in range(1, 21))]
    for X in (raw, scaled)
]
noisy = [start]
for rows in np.random.default_rng(0).permutation(len(y)).reshape(-1, 6):
    noisy.append(np.ravel(sgd(scaled[rows], y[rows], noisy[-1], 0.25, np.arange(6), 6)))

fig, axes = plt.subplots(1, 2, figsize=(11, 5), layout="constrained")
a, b = np.meshgrid(np.linspace(0, 6, 60), np.linspace(-1.5, 3.5, 60))
for ax, X, path, title in zip(
    axes, (raw, scaled), paths, ("Before standardizing", "After standardizing"), strict=True
):
    costs = np.mean((a[..., None] + b[..., None] * X[:, 1] - y) ** 2, axis=-1) / 2
    ax.contour(a, b, costs, levels=np.geomspace(0.12, 30, 9), colors="lightgrey")
    ax.plot(*np.transpose(path), "o-", markersize=4, label="20 steps on all the rows", zorder=3)
    ax.plot(*np.polyfit(X[:, 1], y, 1)[::-1], "k*", markersize=12, label="the bottom", zorder=4)
    ax.set(title=title, xlabel="intercept", ylabel="slope", aspect="equal")
axes[1].plot(*np.transpose(noisy), ".-", color="C1", linewidth=1, label="one epoch of SGD")
axes[1].legend()
plt.show()

# %% [markdown]
# ### Learning rates compared
#
# The same penguins, with three standardized features. A small rate is slow, and a larger one is
# faster. But above a limit, each step goes further past the minimum than the last, and the cost
# grows without end.

# %%
import matplotlib.pyplot as plt
import numpy as np

table = np.loadtxt("penguins.csv", delimiter=",", skiprows=1, usecols=(1, 2, 3, 4))
X = np.column_stack([np.ones(len(table)), standardize(table[:, :3])[0]])
y = table[:, 3] / 1000
histories = {
    alpha: gradient_descent(X, y, np.zeros(4), alpha, 40)[1] for alpha in (0.01, 0.1, 0.5, 1.05)
}
fig, ax = plt.subplots(figsize=(7, 4.5), layout="constrained")
for alpha, history in histories.items():
    ax.semilogy(range(1, 41), np.ravel(history), ".-", label=f"alpha = {alpha}")
ax.set(title="Four learning rates", xlabel="step", ylabel="cost after the step")
ax.legend()
plt.show()

# %% [markdown]
# ### Downhill is not always to the lowest point
#
# The cost of linear regression has one valley, but this function has two. `minimize` ends in the
# valley where it starts.

# %%
import matplotlib.pyplot as plt
import numpy as np

f = np.polynomial.Polynomial([0, 0.5, -2, 0, 1])
ends = {start: minimize(f.deriv(), np.array([start]), 0.02, 1e-4, 1000) for start in (-0.1, 1.6)}
x = np.linspace(-1.7, 1.7, 200)
fig, ax = plt.subplots(figsize=(7, 4), layout="constrained")
ax.plot(x, f(x), color="grey")
for colour, (start, (end, steps)) in zip(("C0", "C1"), ends.items(), strict=True):
    ax.plot(start, f(start), "o", color=colour, label=f"start at {start}")
    ax.plot(end, f(end), "*", color=colour, markersize=14, label=f"after {steps} steps")
ax.set(title="Two starts, two minima", xlabel="x", ylabel="$x^4 - 2x^2 + x/2$")
ax.legend(loc="upper center")
plt.show()
