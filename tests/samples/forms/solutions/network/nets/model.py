from nets import layers

from .utils import first_weights


class Net:
    def __init__(self):
        self.w = first_weights()

    def predict(self, x):
        """The affine layer with a bias of one, then the ReLU."""
        return self._activate(layers.affine(x, self.w, 1))

    def _activate(self, scores):
        return layers.relu(scores)[0]
