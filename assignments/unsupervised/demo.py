# %% [markdown]
# ### Clusters
#
# Your k-means sees only the bill and the flipper of each penguin, never its species. Compare its
# clusters, on the left, with the real species. The cluster numbers have no meaning.
#
# The data are the Palmer penguins (Gorman and the Palmer Station LTER; packaged by Horst, Hill and
# Gorman; CC0).

# %%
import matplotlib.pyplot as plt
import numpy as np

birds = np.genfromtxt("penguins.csv", delimiter=",", names=True, dtype=None, encoding="utf-8")
sizes = np.column_stack([birds["bill_length_mm"], birds["flipper_length_mm"]])
X = (sizes - sizes.mean(axis=0)) / sizes.std(axis=0)
rng = np.random.default_rng(0)
labels = np.ravel(best_clustering(X, [rng.choice(X, 3, replace=False) for _ in range(5)]))
_, (left, right) = plt.subplots(1, 2, figsize=(10, 4), sharey=True, layout="constrained")
for j, marker in enumerate("o^s"):
    left.scatter(*sizes[labels == j].T, s=14, marker=marker, label=f"cluster {j}")
centres = np.array([sizes[labels == j].mean(axis=0) for j in np.unique(labels)])
left.scatter(*centres.T, s=120, marker="X", color="black", label="centres")
for species, colour in [("Adelie", "purple"), ("Chinstrap", "goldenrod"), ("Gentoo", "teal")]:
    right.scatter(*sizes[birds["species"] == species].T, s=14, color=colour, label=species)
left.set(xlabel="bill length (mm)", ylabel="flipper length (mm)", title="Found without labels")
right.set(xlabel="bill length (mm)", title="The real species")
left.legend()
right.legend()
plt.show()

# %% [markdown]
# ### The cocktail party
#
# Two signals reach two microphones. Your `unmix` sees only the middle row. The bottom row should
# look like the top one, though the signals may have changed places or be upside down.

# %%
import matplotlib.pyplot as plt
import numpy as np

time = np.linspace(0, 10, 1000)
sources = np.column_stack([np.sin(2 * np.pi * 0.7 * time), 2 * (1.13 * time % 1) - 1])
recorded = sources @ np.array([[1.0, 0.6], [1.2, 1.6]])
rows = {"source": sources, "microphone": recorded, "unmixed": np.asarray(unmix(recorded))}
_, panels = plt.subplots(3, 2, figsize=(10, 5.5), sharex=True, layout="constrained")
for row, (name, signals) in enumerate(rows.items()):
    for column in range(2):
        panels[row, column].plot(time, signals[:, column], color=f"C{row}")
        panels[row, column].set(ylabel=f"{name} {column + 1}")
for panel in panels[-1]:
    panel.set(xlabel="time (s)")
plt.show()
