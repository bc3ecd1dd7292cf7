# %% [markdown]
# ### The sigmoid and the loss
#
# The sigmoid turns any score into a probability. A row's loss is close to zero when its score is
# far from zero on the correct side for its class, and grows like a straight line on the wrong side.

# %%
import matplotlib.pyplot as plt
import numpy as np

z = np.linspace(-8, 8, 161)
probabilities, class_one, class_zero = sigmoid(z), log_sigmoid(z), log_sigmoid(-z)

fig, (curve, losses) = plt.subplots(1, 2, figsize=(10, 3.6), layout="constrained")
curve.plot(z, probabilities, color="black")
curve.axhline(0.5, color="grey", linestyle=":")
curve.set(title="The sigmoid", xlabel="score z", ylabel="probability of class 1")
losses.plot(z, np.negative(class_zero), label="true class 0")
losses.plot(z, np.negative(class_one), label="true class 1")
losses.set(title="The loss of one row", xlabel="score z", ylabel="cross-entropy")
losses.legend()
plt.show()

# %% [markdown]
# ### A decision boundary
#
# Can a penguin's bill tell two species apart? The black line is where your classifier changes its
# answer, and the shading is its probability. A strong penalty keeps the weights small, so the pale
# band, where the model is unsure, is wider. The data are the Palmer penguins (Gorman and the Palmer
# Station LTER; packaged by Horst, Hill and Gorman; CC0).

# %%
import matplotlib.pyplot as plt
import numpy as np

table = np.loadtxt("penguins.csv", delimiter=",", skiprows=1, dtype=str)
table = table[table[:, 0] != "Gentoo"]
bills, y = table[:, 1:3].astype(float), (table[:, 0] == "Chinstrap").astype(float)


def design(points):
    return np.column_stack([np.ones(len(points)), (points - bills.mean(0)) / bills.std(0)])


X = design(bills)
lengths, depths = np.meshgrid(np.linspace(31, 59, 150), np.linspace(15, 22, 100))
grid = design(np.column_stack([lengths.ravel(), depths.ravel()]))
fits = {lam: np.ravel(fit_logistic(X, y, np.zeros(3), 1.0, 500, lam)) for lam in (0.0, 30.0)}

fig, panels = plt.subplots(1, 2, figsize=(11, 4.2), layout="constrained")
for axes, (lam, theta) in zip(panels, fits.items(), strict=True):
    probability = np.reshape(sigmoid(grid @ theta), lengths.shape)
    shading = axes.contourf(
        lengths, depths, probability, np.linspace(0, 1, 11), cmap="coolwarm", alpha=0.5
    )
    axes.contour(lengths, depths, probability, [0.5], colors="black")
    axes.scatter(*bills[y == 0].T, s=18, color="navy", label="Adelie (0)")
    axes.scatter(*bills[y == 1].T, s=22, color="darkred", marker="^", label="Chinstrap (1)")
    right = np.mean(np.ravel(classify(X, theta)) == y)
    axes.set_title(f"lam = {lam:g}: {right:.0%} of the training rows right")
    axes.set(xlabel="bill length (mm)", ylabel="bill depth (mm)")
    axes.legend(loc="lower right")
fig.colorbar(shading, ax=panels, label="probability of Chinstrap")
plt.show()
