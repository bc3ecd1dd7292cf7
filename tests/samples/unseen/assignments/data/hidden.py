from .public import auc, bigrams, distinct_scores, sentences


@auc.check(trials=5)
def ties(rng):
    """Handles tied scores."""
    y, scores = distinct_scores(rng)
    return y, (scores * 4).round() / 4


@bigrams.check
def short_sentences(rng):
    """Handles empty and one-word sentences."""
    return (sentences(rng)[0] + ["", "Cat"],)
