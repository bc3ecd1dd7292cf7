import numpy as np

from . import public
from .public import class_scores, clip, entropy, iou, large_gradients, overlapping, ranked, roc, stopping


@entropy.check
def large_scores(rng):
    """Handles large scores."""
    scores, labels = class_scores(rng)
    return scores + 1000, labels


@roc.check
def ties(rng):
    """Handles scores equal to a threshold."""
    y, scores, _ = ranked(rng)
    return y, scores, np.sort(scores)[1::2].copy()


@iou.check
def apart(rng):
    """Handles boxes that do not meet."""
    box, boxes = overlapping(rng)
    boxes[0] += 10
    boxes[1] += [10, 0, 10, 0]
    return box, boxes


@clip.check
def small_gradients(rng):
    """Leaves small gradients alone."""
    return large_gradients(rng)[0], 100.0


@stopping.check(trials=4)
def plateau_or_no_stop(rng, trial):
    """Handles a plateau, and a loss that keeps falling."""
    losses = np.sort(rng.uniform(0.1, 2, rng.integers(4, 8)))[::-1].tolist()
    return losses + [losses[-1]] * 4 * (trial % 2), 2


@public.sgd.check
def more_one_epoch(rng, trial):
    """Works on new inputs."""
    return public.one_epoch(rng, trial)


@public.corr.check
def more_columns(rng):
    """Works on new inputs."""
    return public.columns(rng)


@public.gmm.check
def more_mixture(rng):
    """Works on new inputs."""
    return public.mixture(rng)


@public.boost.check
def more_weak_learner(rng):
    """Works on new inputs."""
    return public.weak_learner(rng)


@public.gradient.check
def more_smooth_function(rng):
    """Works on new inputs."""
    return public.smooth_function(rng)


@public.hmm.check
def more_sequence(rng):
    """Works on new inputs."""
    return public.sequence(rng)


@public.encoding.check
def more_positions(rng):
    """Works on new inputs."""
    return public.positions(rng)


@public.tfidf.check
def more_corpus(rng):
    """Works on new inputs."""
    return public.corpus(rng)


@public.outliers.check
def more_skewed(rng):
    """Works on new inputs."""
    return public.skewed(rng)


@public.features.check
def more_click_log(rng):
    """Works on new inputs."""
    return public.click_log(rng)


@public.vae.check
def more_latents(rng):
    """Works on new inputs."""
    return public.latents(rng)


@public.evaluate.check(rtol=1e-4)
def more_loader(rng):
    """Works on new inputs."""
    return public.loader(rng)


@public.holdout.check(atol=1e-4)
def more_unscaled(rng):
    """Works on new inputs."""
    return public.unscaled(rng)
