# %% [markdown]
# ### Two rules, two boundaries
#
# Can a line tell two kinds of penguin apart by their bills? Adelie and Gentoo penguins can be
# separated, so the perceptron rule stops at a line with no errors. Adelie and Chinstrap penguins
# overlap, so no line is perfect. Compare where the two rules put the boundary.
#
# The data are the Palmer penguins (Gorman and the Palmer Station LTER; packaged by Horst, Hill and
# Gorman; CC0).

# %%
import matplotlib.pyplot as plt
import numpy as np

birds = np.genfromtxt("penguins.csv", delimiter=",", names=True, dtype=None, encoding="utf-8")
birds = np.random.default_rng(0).permutation(birds)
_, panels = plt.subplots(1, 2, figsize=(10, 4.6), layout="constrained")
for panel, other in zip(panels, ["Gentoo", "Chinstrap"], strict=True):
    pair = birds[np.isin(birds["species"], ["Adelie", other])]
    bills = np.column_stack([pair["bill_length_mm"], pair["bill_depth_mm"]])
    mean, std = bills.mean(axis=0), bills.std(axis=0)
    X = np.column_stack([np.ones(len(pair)), (bills - mean) / std])
    y = (pair["species"] == other).astype(int)
    panel.scatter(*bills[y == 0].T, s=14, label="Adelie")
    panel.scatter(*bills[y == 1].T, s=14, marker="^", label=other)
    for soft, name, style in [(False, "hard", "-"), (True, "soft", "--")]:
        model = Perceptron(alpha=1.0, decay=0.001, epochs=20, soft=soft)
        model.fit(X, y, np.zeros(3))
        theta, depths = np.ravel(model.theta), np.array([-2.5, 2.5])
        line = np.column_stack([-(theta[0] + theta[2] * depths) / theta[1], depths]) * std + mean
        panel.plot(*line.T, style, color="black", label=f"{name}: {model.errors[-1]:.1%} wrong")
    panel.set(xlabel="bill length (mm)", ylabel="bill depth (mm)", title=f"Adelie or {other}?")
    panel.legend(loc="upper center", bbox_to_anchor=(0.5, -0.16), ncols=2)
plt.show()

# %% [markdown]
# ### Training curves
#
# Bill length and body mass do not separate Gentoo penguins from the others. Look at the training
# curves. At a constant rate the error of the hard threshold never stops changing. With a decaying
# rate it changes less, and the soft threshold gives the smoothest curve.

# %%
import matplotlib.pyplot as plt
import numpy as np

birds = np.genfromtxt("penguins.csv", delimiter=",", names=True, dtype=None, encoding="utf-8")
birds = np.random.default_rng(0).permutation(birds)[:150]
sizes = np.column_stack([birds["bill_length_mm"], birds["body_mass_g"]])
X = np.column_stack([np.ones(len(birds)), (sizes - sizes.mean(axis=0)) / sizes.std(axis=0)])
y = (birds["species"] == "Gentoo").astype(int)
runs = {
    "Hard, constant rate": Perceptron(alpha=1.0, decay=0.0, epochs=60),
    "Hard, decaying rate": Perceptron(alpha=1.0, decay=0.05, epochs=60),
    "Soft, decaying rate": Perceptron(alpha=1.0, decay=0.05, epochs=60, soft=True),
}
_, panels = plt.subplots(1, 3, figsize=(10, 3.2), sharey=True, layout="constrained")
for panel, (title, model) in zip(panels, runs.items(), strict=True):
    model.fit(X, y, np.array([2.0, -1.0, -1.0]))
    panel.plot(np.arange(len(model.errors)) + 1, model.errors)
    panel.set(title=title, xlabel="epoch")
panels[0].set(ylabel="training error rate", ylim=(0, None))
plt.show()
