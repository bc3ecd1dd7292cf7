# %% [markdown]
# ### Underfitting and overfitting
#
# The data are a wave plus noise, made up so that we know the truth. On the left, the training error
# only falls as the degree grows, while the validation error falls and then rises. On the right, the
# line is too simple, and the highest degree follows the noise. The test rows are not used until the
# degree has been chosen.

# %%
import matplotlib.pyplot as plt
import numpy as np

rng = np.random.default_rng(1)
x = np.linspace(-1, 1, 60)
y = np.sin(3.5 * x) + rng.normal(0, 0.3, size=60)
train, test = holdout_split(60, 30, rng)
train = rng.permutation(train)  # So that no fold is one stretch of the x axis.
degrees = list(range(13))
best, train_errors, validation_errors = select_degree(x[train], y[train], degrees, k_fold(30, 5))
test_error = np.mean((np.polyval(np.polyfit(x[train], y[train], best), x[test]) - y[test]) ** 2)

fig, (errors, fits) = plt.subplots(1, 2, figsize=(11, 4.2), layout="constrained")
errors.semilogy(degrees, train_errors, "o-", label="training")
errors.semilogy(degrees, validation_errors, "s-", label="validation")
errors.semilogy(best, test_error, "k*", markersize=14, label=f"test, at the chosen degree {best}")
errors.set(title="Error against degree", xlabel="degree", ylabel="mean squared error")
errors.legend()
grid = np.linspace(-1, 1, 300)
fits.scatter(x[train], y[train], color="grey", label="training rows")
fits.plot(grid, np.sin(3.5 * grid), "k:", label="the truth")
for degree, colour in [(1, "tab:purple"), (best, "tab:green"), (12, "tab:red")]:
    curve = np.polyval(np.polyfit(x[train], y[train], degree), grid)
    fits.plot(grid, curve, color=colour, label=f"degree {degree}")
fits.set(title="Three fits", xlabel="x", ylabel="y", ylim=(-2.5, 2.2))
fits.legend(loc="lower center", ncols=3)
plt.show()

# %% [markdown]
# ### One split can mislead
#
# We estimate the error of a line that predicts a penguin's mass from its flipper, 200 times, with
# the rows in a new order each time. One holdout split gives widely different answers. Five folds
# test every row, so they nearly agree. The data are the Palmer penguins (Gorman and the Palmer
# Station LTER; packaged by Horst, Hill and Gorman; CC0).

# %%
import matplotlib.pyplot as plt
import numpy as np

flipper, grams = np.loadtxt("penguins.csv", delimiter=",", skiprows=1, usecols=(3, 4))[::7].T
m, rng = len(grams), np.random.default_rng(0)
X = np.column_stack([np.ones(m), flipper])


def fit_line(X_train, y_train):
    theta = np.linalg.lstsq(X_train, y_train, rcond=None)[0]
    return lambda X_new: X_new @ theta


def mean_miss(y, y_hat):
    return np.mean(np.abs(y - y_hat))


def estimate(folds):
    rows = rng.permutation(m)
    return cross_val_error(fit_line, mean_miss, X[rows], grams[rows], folds)


one_split = [estimate([holdout_split(m, m // 5, rng)]) for _ in range(200)]
five_folds = [estimate(k_fold(m, 5)) for _ in range(200)]

fig, axes = plt.subplots(figsize=(7, 4), layout="constrained")
bins = np.histogram_bin_edges(one_split, 40)
axes.hist(one_split, bins, alpha=0.7, label="one holdout split")
axes.hist(five_folds, bins, alpha=0.7, label="five folds")
axes.axvline(estimate(leave_one_out(m)), color="black", linestyle="--", label="leave-one-out")
axes.set(title=f"Estimates from {m} penguins", xlabel="mean absolute error (g)", ylabel="how often")
axes.legend()
plt.show()
