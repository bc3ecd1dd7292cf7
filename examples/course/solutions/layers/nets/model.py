from .layers import dense_forward


class Network:
    def __init__(self, weights):
        self.weights = weights

    def predict(self, x):
        """Pass x through one dense layer for each of the weights."""
        for w in self.weights:
            x, _ = dense_forward(x, w)
        return x
