from grader import draw

from . import public as p


@p.perplexity.check(trials=6)
def any_smoothing(rng):
    """Works for any k."""
    train = p.words(rng, p.WORDS, rng.integers(12, 50))
    return train, p.words(rng, train, rng.integers(5, 15)), rng.uniform(0.1, 0.8)


@p.tfidf.check(trials=5)
def many_documents(rng):
    """Works on many documents."""
    return ([p.words(rng, p.WORDS, rng.integers(2, 14)) for _ in range(rng.integers(3, 9))],)


@p.viterbi.check(trials=12)
def longer_sequence(rng):
    """Decodes a longer sequence."""
    return p.hmm(rng, rng.integers(5, 15))


@p.returns.check(trials=6)
def several_episodes(rng):
    """Works on several episodes with integer rewards."""
    n = rng.integers(6, 20)
    return rng.integers(-3, 8, n), (rng.random(n) < 0.3).tolist(), rng.uniform(0.6, 0.9)


@p.q_learning.check(trials=5)
def with_endings(rng):
    """Works on many steps, some of which end an episode."""
    return p.experience(rng, rng.integers(6, 25), 0.3)


@p.ndcg.check(trials=9)
def any_cutoff(rng, trial):
    """Works for any cut-off and any relevances."""
    n = int(rng.integers(5, 14))
    k = n + 2 if trial % 3 == 1 else int(rng.integers(2, n))
    return rng.normal(size=n), rng.permutation(n) % 4 * int(trial != 5), k


@p.mf.check(trials=5)
def many_ratings(rng):
    """Works on many ratings."""
    return p.factors(rng, rng.integers(5, 14))


@p.kmeans.check(trials=6)
def any_centres(rng, trial):
    """Works for any centres, including one with no rows."""
    n, d, k = draw.sizes(rng, (10, 40), (2, 5), (3, 6))
    centres = rng.normal(size=(k, d))
    centres[1] += 20 * (trial % 2)
    return rng.normal(size=(n, d)), centres


@p.pca.check(trials=5)
def any_table(rng):
    """Works on a table of any size."""
    n, d = draw.sizes(rng, (8, 30), (4, 7))
    return rng.normal(size=(n, d)) + rng.normal(0, 3, d), int(rng.integers(1, d))
