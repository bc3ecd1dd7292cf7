# %% [markdown]
# ### Three families
#
# The score is the same straight line in every GLM. The family decides how it becomes a mean: any
# number, a probability between 0 and 1, or a rate above 0.

# %%
import matplotlib.pyplot as plt
import numpy as np

eta = np.linspace(-3, 3, 121)
means = {family: mean_response(family, eta) for family in ("gaussian", "bernoulli", "poisson")}

fig, panels = plt.subplots(1, 3, figsize=(11, 3.2), layout="constrained")
for axes, (family, mean) in zip(panels, means.items(), strict=True):
    axes.axhline(0, color="grey", linewidth=0.8)
    axes.plot(eta, mean)
    axes.set(title=family.title(), xlabel="natural parameter η", ylabel="mean μ")
plt.show()

# %% [markdown]
# ### A Poisson fit to counts
#
# People with more chronic disease visit a doctor more often. The Poisson mean bends upwards, since
# each step to the right multiplies it by the same factor. It has a lower deviance than one mean for
# everyone. Yet the counts spread more widely than Poisson counts would: the model describes their
# mean better than their spread. If your curve is far from the black diamonds, try a smaller
# learning rate, as these counts are larger than those in the checks. The data are from the RAND
# Health Insurance Experiment (as packaged in statsmodels; public domain).

# %%
import matplotlib.pyplot as plt
import numpy as np

visits, disease = np.loadtxt("doctor_visits.csv", delimiter=",", skiprows=1).T


def design(values):
    return np.column_stack([np.ones(len(values)), (values - disease.mean()) / disease.std()])


theta = np.ravel(fit_glm("poisson", design(disease), visits))
grid = np.linspace(0, disease.max(), 100)
curve = mean_response("poisson", design(grid) @ theta)
fitted = poisson_deviance(visits, np.ravel(mean_response("poisson", design(disease) @ theta)))
flat = poisson_deviance(visits, np.full(len(visits), visits.mean()))
groups = [disease // 7 == band for band in np.unique(disease // 7)]
averages = np.array([[disease[g].mean(), visits[g].mean()] for g in groups if g.sum() >= 5])

fig, axes = plt.subplots(figsize=(8, 4.8), layout="constrained")
jitter = np.random.default_rng(0).uniform(-0.6, 0.6, size=len(visits))
axes.scatter(disease + jitter, visits, s=12, color="grey", alpha=0.4, label="one person, one year")
axes.plot(*averages.T, "kD", label="average of a group")
axes.plot(grid, curve, color="tab:red", linewidth=2, label=f"Poisson fit: deviance {fitted:.0f}")
axes.axhline(visits.mean(), linestyle="--", label=f"one mean: deviance {flat:.0f}")
axes.set(xlabel="index of chronic disease", ylabel="visits to a doctor", ylim=(-0.5, 20.5))
axes.set_title(f"Visits to a doctor ({np.sum(visits > 20)} counts above 20 are not shown)")
axes.set_yticks(range(0, 21, 5))
axes.legend()
plt.show()
