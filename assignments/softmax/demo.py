# %% [markdown]
# ### Three species, three regions
#
# Your model learns to tell three species of penguin apart by their bills. On the left, the cost
# starts at ln 3, where every class is equally likely. On the right, each region is where one class
# wins: the boundaries are straight, and they meet in one point. The data are the Palmer penguins
# (Gorman and the Palmer Station LTER; packaged by Horst, Hill and Gorman; CC0).

# %%
import matplotlib.pyplot as plt
import numpy as np

table = np.loadtxt("penguins.csv", delimiter=",", skiprows=1, dtype=str)
species, y = np.unique(table[:, 0], return_inverse=True)
bills = table[:, 1:3].astype(float)


def design(points):
    return np.column_stack([np.ones(len(points)), (points - bills.mean(0)) / bills.std(0)])


X, W = design(bills), np.zeros((3, 3))
steps, losses = range(0, 101, 2), [cross_entropy(X, y, W)]
for _ in steps[1:]:
    W = np.asarray(fit_softmax(X, y, W, 0.5, 2))
    losses.append(cross_entropy(X, y, W))
lengths, depths = np.meshgrid(np.linspace(31, 61, 300), np.linspace(12.5, 22, 200))
grid = design(np.column_stack([lengths.ravel(), depths.ravel()]))
winners = np.reshape(predict_class(grid, W), lengths.shape)
right = np.mean(np.ravel(predict_class(X, W)) == y)

fig, (curve, regions) = plt.subplots(1, 2, figsize=(11, 4.2), layout="constrained")
curve.plot(steps, losses, color="black")
curve.set(title="Training", xlabel="step", ylabel="cross-entropy", ylim=(0, 1.2))
colours = ["tab:blue", "tab:orange", "tab:purple"]
for label, name in enumerate(species):
    regions.contourf(lengths, depths, winners == label, [0.5, 1], colors=colours[label], alpha=0.2)
    regions.scatter(*bills[y == label].T, s=18, c=colours[label], marker="o^s"[label], label=name)
regions.set_title(f"{right:.0%} of the training rows right")
regions.set(xlabel="bill length (mm)", ylabel="bill depth (mm)")
regions.legend(loc="lower right")
plt.show()
