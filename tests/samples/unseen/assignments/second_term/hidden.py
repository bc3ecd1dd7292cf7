from . import public


@public.softmax.check(trials=8, weight=2)
def softmax_more(rng, trial):
    """Works on further inputs."""
    return public.softmax_inputs(rng, trial)


@public.layer_backward.check(trials=8, weight=2)
def layer_backward_more(rng, trial):
    """Works on further inputs."""
    return public.layer_backward_inputs(rng, trial)


@public.adam_step.check(trials=8, weight=2)
def adam_step_more(rng, trial):
    """Works on further inputs."""
    return public.adam_step_inputs(rng, trial)


@public.conv2d.check(trials=8, weight=2)
def conv2d_more(rng, trial):
    """Works on further inputs."""
    return public.conv2d_inputs(rng, trial)


@public.kmeans_step.check(trials=8, weight=2)
def kmeans_step_more(rng, trial):
    """Works on further inputs."""
    return public.kmeans_step_inputs(rng, trial)


@public.pca_reconstruct.check(trials=8, weight=2)
def pca_reconstruct_more(rng, trial):
    """Works on further inputs."""
    return public.pca_reconstruct_inputs(rng, trial)


@public.responsibilities.check(trials=8, weight=2)
def responsibilities_more(rng, trial):
    """Works on further inputs."""
    return public.responsibilities_inputs(rng, trial)


@public.discounted_returns.check(trials=8, weight=2)
def discounted_returns_more(rng, trial):
    """Works on further inputs."""
    return public.discounted_returns_inputs(rng, trial)


@public.past_average.check(trials=8, weight=2)
def past_average_more(rng, trial):
    """Works on further inputs."""
    return public.past_average_inputs(rng, trial)


@public.cv_errors.check(trials=8, weight=2)
def cv_errors_more(rng, trial):
    """Works on further inputs."""
    return public.cv_errors_inputs(rng, trial)


@public.spam_probability.check(trials=8, weight=2)
def spam_probability_more(rng, trial):
    """Works on further inputs."""
    return public.spam_probability_inputs(rng, trial)


@public.masked_mean.check(trials=8, weight=2)
def masked_mean_more(rng, trial):
    """Works on further inputs."""
    return public.masked_mean_inputs(rng, trial)


@public.attention.check(trials=8, weight=2)
def attention_more(rng, trial):
    """Works on further inputs."""
    return public.attention_inputs(rng, trial)


@public.train_epoch.check(trials=8, weight=2, script=public.one_epoch)
def train_epoch_more(rng, trial):
    """Works on further inputs."""
    return public.train_epoch_inputs(rng, trial)
