import numpy as np

from . import public
from .public import bayes, classes, gain, kmeans, logits, picture, points, pool, scale, softmax, two_sets


@scale.check
def constant_column(rng):
    """Handles a constant column."""
    train, test = two_sets(rng)
    train[:, 0] = 2.0
    return train, test


@softmax.check
def large_logits(rng):
    """Handles large logits."""
    Z, temperature = logits(rng)
    Z[0] += 5000
    return Z, temperature


@kmeans.check
def empty_cluster(rng):
    """Handles an empty cluster."""
    X, centroids = points(rng)
    centroids[-1] += 50
    return X, centroids


@gain.check(trials=4)
def on_the_threshold(rng):
    """Handles values equal to the threshold."""
    m = rng.integers(10, 16)
    return rng.permutation(np.arange(m) % 5).astype(float), rng.permutation(np.arange(m) % 3), 2.0


@pool.check
def negative_image(rng, trial):
    """Handles negative values."""
    image, size, stride = picture(rng, trial)
    return image - 4, size, stride


@bayes.check
def other_labels(rng):
    """Handles labels that do not start at zero."""
    X, y = classes(rng)
    return X, 2 * y + 1


@public.ridge.check
def more_regression(rng):
    """Works on new inputs."""
    return public.regression(rng)


@public.logistic.check
def more_two_classes(rng):
    """Works on new inputs."""
    return public.two_classes(rng)


@public.pca.check
def more_cloud(rng):
    """Works on new inputs."""
    return public.cloud(rng)


@public.perceptron.check
def more_signed_labels(rng):
    """Works on new inputs."""
    return public.signed_labels(rng)


@public.mlp.check
def more_network(rng, trial):
    """Works on new inputs."""
    return public.network(rng, trial)


@public.q.check
def more_experience(rng):
    """Works on new inputs."""
    return public.experience(rng)


@public.top.check
def more_shop(rng):
    """Works on new inputs."""
    return public.shop(rng)


@public.lags.check
def more_daily_sales(rng):
    """Works on new inputs."""
    return public.daily_sales(rng)


@public.fit.check
def more_tensors(rng):
    """Works on new inputs."""
    return public.tensors(rng)


@public.masked.check
def more_padded(rng):
    """Works on new inputs."""
    return public.padded(rng)


@public.depth.check
def more_noisy_classes(rng):
    """Works on new inputs."""
    return public.noisy_classes(rng)


@public.vocab.check
def more_sentences(rng):
    """Works on new inputs."""
    return public.sentences(rng)
