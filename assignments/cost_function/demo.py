# %% [markdown]
# ### The cost bowl
#
# Can a penguin's flipper tell us its mass? Each line on the left is one point on the right. The
# lines on one contour all have the same cost, and the best line lies at the bottom of the bowl.
# The data are the Palmer penguins (Gorman and the Palmer Station LTER; packaged by Horst, Hill and
# Gorman; CC0).

# %%
import matplotlib.pyplot as plt
import numpy as np

flipper, grams = np.loadtxt("penguins.csv", delimiter=",", skiprows=1, usecols=(3, 4)).T
x, y = (flipper - 195) / 10, grams / 1000
intercepts, slopes = np.linspace(2, 6, 41), np.linspace(-0.8, 1.8, 53)
costs = np.array(cost_surface(x, y, intercepts, slopes))
i, j = np.unravel_index(costs.argmin(), costs.shape)
X = np.column_stack([np.ones(len(x)), x])

fig = plt.figure(figsize=(13, 4.2), layout="constrained")
data, bowl, contours = (
    fig.add_subplot(131),
    fig.add_subplot(132, projection="3d"),
    fig.add_subplot(133),
)
data.scatter(x, y, s=10, color="grey")
grid = np.meshgrid(intercepts, slopes, indexing="ij")
bowl.plot_surface(*grid, costs, cmap="viridis")
contours.clabel(contours.contour(*grid, costs, levels=[0.1, 0.25, 0.5, 1, 2, 3], colors="grey"))
for theta in np.array([[intercepts[i], slopes[j]], [5.0, 0.0], [3.0, 1.0]]):
    (line,) = data.plot(x, predict(X, theta), label=f"cost {compute_cost(X, y, theta):.2f}")
    contours.plot(*theta, "o", color=line.get_color(), markersize=8)
data.set(title="Three lines", xlabel="flipper length (cm) minus 19.5", ylabel="body mass (kg)")
data.legend()
bowl.set(title="The cost of every line", xlabel="intercept", ylabel="slope", zlabel="cost")
bowl.locator_params(nbins=4)
bowl.set_box_aspect(None, zoom=0.85)
contours.set(title="The bowl from above", xlabel="intercept", ylabel="slope")
plt.show()

# %% [markdown]
# ### The loss decides what is best
#
# We guess one number for the targets 1, 2, 3, 4 and 20. The absolute loss is lowest at their
# median, 3. The squared loss is lowest at their mean, 6: the one extreme target moves it far.

# %%
import matplotlib.pyplot as plt
import numpy as np

y, guesses = np.array([1.0, 2.0, 3.0, 4.0, 20.0]), np.linspace(0, 10, 101)
curves = {
    "absolute loss": [absolute_loss(y, np.full(5, guess)) for guess in guesses],
    "squared loss": [squared_loss(y, np.full(5, guess)) for guess in guesses],
}
fig, axes = plt.subplots(1, 2, figsize=(9, 3.5), layout="constrained")
for ax, (name, losses) in zip(axes, curves.items(), strict=True):
    best = guesses[np.argmin(losses)]
    ax.plot(guesses, losses)
    ax.axvline(best, color="C1", linestyle="--", label=f"best guess: {best:g}")
    ax.set(title=f"The {name} of each guess", xlabel="guess", ylabel=name)
    ax.legend()
plt.show()

# %% [markdown]
# ### A classifier's loss
#
# Now we classify the same penguins: "it is a Gentoo if its flipper is longer than the threshold".
# The zero-one loss moves in steps. Its slope is zero almost everywhere, which is no help in
# training, so later we will train classifiers with a smooth loss in its place.

# %%
import matplotlib.pyplot as plt
import numpy as np

penguins = np.genfromtxt("penguins.csv", delimiter=",", names=True, dtype=None, encoding="utf-8")
flipper, y = penguins["flipper_length_mm"], (penguins["species"] == "Gentoo").astype(int)
thresholds = np.arange(170, 235)
losses = [zero_one_loss(y, (flipper > threshold).astype(int)) for threshold in thresholds]
fig, ax = plt.subplots(figsize=(7, 3.5), layout="constrained")
ax.step(thresholds, losses, where="post")
ax.set(xlabel="threshold (mm)", ylabel="zero-one loss")
ax.set_title(f"The best threshold gets {min(losses):.1%} of the penguins wrong")
plt.show()
