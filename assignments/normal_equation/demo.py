# %% [markdown]
# ### A fit in one step
#
# We predict a penguin's mass from its flipper, with no rate and no scaling. On the right the model
# also knows the bill and the species, and its errors are smaller. The three species columns add up
# to the column of ones, so they are dependent: we need `min_norm_solution`. The data are the Palmer
# penguins (Gorman and the Palmer Station LTER; packaged by Horst, Hill and Gorman; CC0).

# %%
import matplotlib.pyplot as plt
import numpy as np

table = np.loadtxt("penguins.csv", delimiter=",", skiprows=1, usecols=(1, 2, 3, 4))
species = np.loadtxt("penguins.csv", delimiter=",", skiprows=1, usecols=0, dtype=str)
flipper, y = table[:, 2], table[:, 3]
X = np.array(add_intercept(flipper[:, None]))
line = X @ np.ravel(normal_equation(X, y))
X = np.array(add_intercept(np.column_stack([table[:, :3], species[:, None] == np.unique(species)])))
fitted = X @ np.ravel(min_norm_solution(X, y))

fig, (left, right) = plt.subplots(1, 2, figsize=(10, 4.2), sharey=True, layout="constrained")
for name in np.unique(species):
    left.scatter(flipper[species == name], y[species == name], s=10, label=name)
    right.scatter(fitted[species == name], y[species == name], s=10)
left.plot(flipper, line, color="black", label="least squares")
left.set(xlabel="flipper length (mm)", ylabel="body mass (g)")
left.set_title(f"One feature: mean absolute error {np.mean(np.abs(line - y)):.0f} g")
right.plot(fitted, fitted, color="black", label="a perfect prediction")
right.set(xlabel="predicted mass (g)")
right.set_title(f"Six features: mean absolute error {np.mean(np.abs(fitted - y)):.0f} g")
left.legend()
right.legend()
plt.show()

# %% [markdown]
# ### What ridge does
#
# We fit a polynomial of degree 8 to only 12 of the penguins. With no penalty it bends sharply, and
# predicts the others badly. With `lam` = 0.1 it is smooth, and with `lam` = 100 it is nearly
# constant. On the right, the error on the 12 only rises with $\lambda$, but the error on the others
# falls first.

# %%
import matplotlib.pyplot as plt
import numpy as np

flipper, grams = np.loadtxt("penguins.csv", delimiter=",", skiprows=1, usecols=(3, 4)).T
order = np.argsort(flipper, kind="stable")
flipper, y = flipper[order], grams[order] / 1000
X = np.array(add_intercept(((flipper[:, None] - 200) / 30) ** np.arange(1, 9)))
seen = np.arange(len(y)) % 29 == 12
lams = np.geomspace(1e-6, 1e3, 40)
errors = np.abs([X @ np.ravel(ridge(X[seen], y[seen], lam)) - y for lam in lams])

fig, (left, right) = plt.subplots(1, 2, figsize=(11, 4.2), layout="constrained")
left.scatter(flipper, y, s=8, color="lightgrey", label="the other penguins")
left.scatter(flipper[seen], y[seen], color="black", zorder=3, label="the 12 that were fitted")
for lam in (0.0, 0.1, 100.0):
    left.plot(flipper, X @ np.ravel(ridge(X[seen], y[seen], lam)), label=f"lam = {lam:g}")
left.set(title="Three fits", xlabel="flipper length (mm)", ylabel="body mass (kg)", ylim=(2, 8))
right.semilogx(lams, errors[:, seen].mean(axis=1), color="black", label="the 12 that were fitted")
right.semilogx(lams, errors[:, ~seen].mean(axis=1), "--", color="grey", label="the other penguins")
right.set(title="Error against lam", xlabel="lam", ylabel="mean absolute error (kg)", ylim=(0, 1))
left.legend(loc="upper center", ncols=2)
right.legend()
plt.show()
