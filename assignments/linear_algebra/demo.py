# %% [markdown]
# ### A matrix moves the plane
#
# Each column of `letter` is a corner of an F, so one product moves them all. The inverse brings
# them back. The singular matrix flattens the letter onto a line: different points land on the same
# place, so nothing can bring them back.

# %%
import matplotlib.pyplot as plt
import numpy as np

letter = 0.6 * np.array([[0, 0, 3, 3, 1, 1, 2, 2, 1, 1], [0, 5, 5, 4, 4, 3, 3, 2, 2, 0]])
A = np.array([[1.0, -1.0], [0.5, 1.0]])
singular = np.array([[1.0, -1.0], [0.5, -0.5]])
moved = np.array(matrix_product(A, letter))
pictures = {
    "Moved by A": moved,
    "Then by the inverse of A": matrix_product(np.array(inverse(A)), moved),
    "Moved by a singular matrix": matrix_product(singular, letter),
}
fig, axes = plt.subplots(1, 3, figsize=(11, 4), sharey=True, layout="constrained")
for ax, (title, corners) in zip(axes, pictures.items(), strict=True):
    ax.fill(*letter, color="lightgrey", label="the letter")
    ax.fill(*np.array(corners), fill=False, edgecolor="C0", linewidth=2, label="the result")
    ax.set(title=title, xlabel="$x_0$", xlim=(-3.5, 3), ylim=(-2, 4.5), aspect="equal")
axes[0].set_ylabel("$x_1$")
axes[0].legend(loc="lower left")
plt.show()

# %% [markdown]
# ### Four kinds of circle
#
# Each curve joins the points whose norm is 1. Only the 2-norm gives a round circle. As $p$ grows,
# the curve changes from a diamond towards a square.

# %%
import matplotlib.pyplot as plt
import numpy as np

angles = np.linspace(0, 2 * np.pi, 241)
directions = np.column_stack([np.cos(angles), np.sin(angles)])
curves = {p: np.array([x / vector_norm(x, p) for x in directions]) for p in (1, 2, 4, np.inf)}
fig, ax = plt.subplots(figsize=(6.5, 4.5), layout="constrained")
for p, curve in curves.items():
    ax.plot(*curve.T, label=f"p = {p}".replace("inf", "∞"))
ax.set(title="The vectors of length 1", xlabel="$x_0$", ylabel="$x_1$", aspect="equal")
ax.locator_params(nbins=5)
ax.legend(loc="center")
plt.show()

# %% [markdown]
# ### Three hypotheses, one product
#
# Each line guesses a penguin's mass from its flipper. One call makes all 1,026 predictions, and the
# norm of the errors says which line is best. The data are the Palmer penguins (Gorman and the
# Palmer Station LTER; packaged by Horst, Hill and Gorman; CC0).

# %%
import matplotlib.pyplot as plt
import numpy as np

flipper, grams = np.loadtxt("penguins.csv", delimiter=",", skiprows=1, usecols=(3, 4)).T
mass = grams / 1000
thetas = np.array([[4.2, 0.0], [-5.8, 0.05], [-13.4, 0.09]])
predictions = np.array(predict_all(flipper[:, None], thetas))
errors = [vector_norm(column - mass, 2) for column in predictions.T]
fig, ax = plt.subplots(figsize=(7, 4.5), layout="constrained")
ax.scatter(flipper, mass, s=10, color="grey")
for (a, b), column, error in zip(thetas, predictions.T, errors, strict=True):
    ax.plot(flipper, column, label=f"{a} + {b} x: the errors have norm {error:.1f}")
ax.set(title="Three hypotheses", xlabel="flipper length (mm)", ylabel="body mass (kg)")
ax.legend()
plt.show()
