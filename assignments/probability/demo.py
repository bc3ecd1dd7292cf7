# %% [markdown]
# ### Monte Carlo
#
# The area under the half circle $\sqrt{1 - x^2}$ is $\pi / 2$, so twice that curve gives an
# estimate of $\pi$. Each dot is one call of your `monte_carlo`. As $n$ grows, the dots come closer
# to $\pi$, and their typical error follows the line $1 / \sqrt{n}$.

# %%
import matplotlib.pyplot as plt
import numpy as np

rng = np.random.default_rng(0)
counts = np.geomspace(4, 10_000, 12).astype(int)
estimates = np.array(
    [
        [monte_carlo(lambda x: 2 * np.sqrt(1 - x**2), -1, 1, n, rng) for n in counts.tolist()]
        for _ in range(30)
    ]
).reshape(30, -1)
errors = np.sqrt(np.mean((estimates - np.pi) ** 2, axis=0))
_, (left, right) = plt.subplots(1, 2, figsize=(10, 4), layout="constrained")
left.semilogx(np.tile(counts, 30), estimates.ravel(), ".", alpha=0.4, label="one estimate")
left.axhline(np.pi, color="black", label="π")
left.set(xlabel="number of points, n", ylabel="estimate", title="Estimates of π")
left.legend()
right.loglog(counts, errors, "o", label="root mean square of 30 errors")
right.loglog(counts, 1 / np.sqrt(counts), color="black", label="1 / √n")
right.set(xlabel="number of points, n", ylabel="error", title="How fast the error shrinks")
right.legend()
plt.show()

# %% [markdown]
# ### Maximum likelihood
#
# Fit a Gaussian to the flipper lengths of Gentoo penguins. On the right, the log-likelihood is
# drawn for many means and variances. Your `fit_gaussian` should give the highest point.
#
# The data are the Palmer penguins (Gorman and the Palmer Station LTER; packaged by Horst, Hill and
# Gorman; CC0).

# %%
import matplotlib.pyplot as plt
import numpy as np

birds = np.genfromtxt("penguins.csv", delimiter=",", names=True, dtype=None, encoding="utf-8")
x = birds["flipper_length_mm"][birds["species"] == "Gentoo"].astype(float)
mean, var = fit_gaussian(x)
lengths = np.linspace(195, 240, 100)
density = [np.exp(gaussian_log_likelihood(np.array([one]), mean, var)) for one in lengths]
means, variances = np.linspace(214, 220.5, 40), np.linspace(25, 75, 40)
surface = np.squeeze([[gaussian_log_likelihood(x, a, b) for a in means] for b in variances])
figure, (left, right) = plt.subplots(1, 2, figsize=(10, 4), layout="constrained")
left.hist(x, np.arange(201.5, 234, 3), density=True, color="lightgrey", label="penguins")
left.plot(lengths, density, label="your Gaussian")
left.set(xlabel="flipper length (mm)", ylabel="density", title="The most likely Gaussian")
left.legend()
figure.colorbar(right.contourf(means, variances, surface, 20), label="log-likelihood")
right.plot(mean, var, "x", color="red", markersize=10, label="your fit")
right.set(xlabel="mean (mm)", ylabel="variance (mm²)", title="Every other choice is less likely")
right.legend()
plt.show()
