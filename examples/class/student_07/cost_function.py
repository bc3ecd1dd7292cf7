import numpy as np

def predict(X, theta):
    predictions = X @ theta
    return predictions

def compute_cost(X, y, theta):
    cost = squared_loss_value(y, X @ theta) / 2
    return cost

def zero_one_loss(y, y_hat):
    loss = np.sum(y != y_hat) / len(y)
    return loss

def absolute_loss(y, y_hat):
    loss = np.mean(np.abs(y - y_hat))
    print(loss)

def squared_loss_value(a, b):
    return np.mean((a - b) ** 2)

def squared_loss(y, y_hat):
    print("The squared loss is", squared_loss_value(y, y_hat))

def cost_surface(x, y, intercepts, slopes):
    costs = np.zeros((len(intercepts), len(slopes)))
    for i in range(len(intercepts)):
        for j in range(len(slopes)):
            line = intercepts[i] + slopes[j] * x
            costs[i, j] = squared_loss_value(y, line) / 2
    return costs

absolute_loss(np.array([1.0, 2.0]), np.array([2.0, 4.0]))  # prints 1.5, works!
