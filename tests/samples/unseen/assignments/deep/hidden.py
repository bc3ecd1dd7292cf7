from .public import clip, large_gradients, scores, softmax


@softmax.check
def large_scores(rng):
    """Does not overflow."""
    s, y = scores(rng)
    return s + 1000, y


@clip.check
def small_gradients(rng):
    """Leaves small gradients alone."""
    return large_gradients(rng)[0], 50.0
