# %% [markdown]
# ### A gradient check
#
# Each dot is one weight of a small network. If `backward` agrees with `numerical_gradient`, every
# dot lies on the line. If not, the colour shows which layer is wrong.

# %%
import matplotlib.pyplot as plt
import numpy as np

rng = np.random.default_rng(0)
X, Y, kinds = rng.normal(size=(8, 3)), rng.random((8, 2)), ["tanh", "relu", "sigmoid"]
layers = [(rng.normal(size=(n, k)), rng.normal(size=k)) for n, k in [(3, 5), (5, 4), (4, 2)]]
gradients = backward(X, Y, layers, kinds)
_, panel = plt.subplots(figsize=(5, 4), layout="constrained")
panel.axline((0, 0), slope=1, color="lightgrey", zorder=0)
for i, (W, b) in enumerate(layers):

    def loss_for(W, i=i, b=b):
        return network_loss(X, Y, [*layers[:i], (W, b), *layers[i + 1 :]], kinds)

    estimate = numerical_gradient(loss_for, W, 1e-5)
    panel.scatter(np.ravel(estimate), np.ravel(gradients[i][0]), s=20, label=f"layer {i + 1}")
panel.set(xlabel="central difference", ylabel="back-propagation", title="Two ways to one gradient")
panel.legend()
plt.show()

# %% [markdown]
# ### Two spirals
#
# No straight line separates two spirals. The loss falls as the hidden units learn to bend the
# boundary. Some steps raise the loss, because each step sees only 32 random rows.

# %%
import matplotlib.pyplot as plt
import numpy as np

rng = np.random.default_rng(1)
angle = np.tile(np.linspace(1, 8, 80), 2)
y = np.repeat([0, 1], 80)
X = np.column_stack([np.cos(angle), np.sin(angle)]) * (angle * (2 * y - 1) / 4)[:, None]
X += rng.normal(0, 0.06, size=X.shape)
kinds = ["tanh", "tanh", "sigmoid"]
shapes = [(2, 16), (16, 8), (8, 1)]
layers = [(rng.normal(size=(n, k)) / np.sqrt(n), np.zeros(k)) for n, k in shapes]
batches = list(rng.integers(len(X), size=(2500, 32)))
layers, history = train_network(X, y[:, None], layers, kinds, 1.5, batches)

grid = np.meshgrid(*[np.linspace(-2.3, 2.3, 120)] * 2)
output = np.reshape(forward(np.reshape(grid, (2, -1)).T, layers, kinds)[-1], grid[0].shape)
figure, (left, right) = plt.subplots(1, 2, figsize=(10, 4), layout="constrained")
shades = left.contourf(*grid, output, np.linspace(0, 1, 11), cmap="coolwarm", alpha=0.5)
left.contour(*grid, output, [0.5], colors="black")
left.scatter(*X[y == 0].T, s=14, color="navy", label="class 0")
left.scatter(*X[y == 1].T, s=14, color="darkred", marker="^", label="class 1")
left.set(xlabel="first feature", ylabel="second feature", title="The decision boundary")
left.legend(loc="lower left")
figure.colorbar(shades).ax.set_title("output", fontsize="medium")
right.plot(np.arange(len(history)) + 1, history, linewidth=0.8)
right.set(xlabel="step", ylabel="loss on all the rows", title="Training", ylim=(0, None))
plt.show()
