from grader import Exercise, draw

perplexity = Exercise("bigram_perplexity", points=10)
tfidf = Exercise("tfidf", points=10)
viterbi = Exercise("viterbi", points=10)
returns = Exercise("discounted_returns", points=10)
q_learning = Exercise("q_learning", points=10)
ndcg = Exercise("ndcg_at_k", points=10)
mf = Exercise("mf_epoch", points=10)
kmeans = Exercise("kmeans_step", points=10)
pca = Exercise("pca_reconstruct", points=10)
WORDS = ["the", "cat", "sat", "on", "a", "mat", "dog", "ran"]


def words(rng, vocabulary, n):
    return [str(word) for word in rng.choice(vocabulary, n)]


def hmm(rng, length):
    s, o = draw.sizes(rng, (3, 5), (2, 6))
    tables = rng.dirichlet([2] * s), rng.dirichlet([1] * s, s), rng.dirichlet([1] * o, s)
    return *tables, rng.integers(0, o, length).tolist()


def experience(rng, n, ending):
    s, a = draw.sizes(rng, (3, 5), (2, 4))
    steps = [
        (
            int(rng.integers(s)),
            int(rng.integers(a)),
            round(float(rng.normal()), 1),
            int(rng.integers(s)),
            bool(rng.random() < ending),
        )
        for _ in range(n)
    ]
    return rng.normal(size=(s, a)), steps, rng.uniform(0.1, 0.4), rng.uniform(0.6, 0.9)


def factors(rng, n):
    u, i, d = draw.sizes(rng, (2, 6), (2, 6), (2, 4))
    ratings = [tuple(int(v) for v in rng.integers([0, 0, 1], [u, i, 6])) for _ in range(n)]
    P, Q = rng.normal(size=(u, d)), rng.normal(size=(i, d))
    return P, Q, ratings, rng.uniform(0.05, 0.1), rng.uniform(0.1, 0.5)


@perplexity.check
def add_one(rng):
    """Works with add-one smoothing."""
    train = words(rng, WORDS[:4], rng.integers(8, 16))
    return train, words(rng, train, rng.integers(4, 8)), 1


@tfidf.check
def few_documents(rng):
    """Works on a few documents."""
    return ([words(rng, WORDS[:6], rng.integers(3, 7)) for _ in range(3)],)


@viterbi.check(trials=5)
def short_sequence(rng):
    """Decodes a short sequence."""
    return hmm(rng, rng.integers(3, 7))


@returns.check
def one_episode(rng):
    """Works on one episode."""
    n = int(rng.integers(3, 7))
    return rng.normal(size=n), [False] * (n - 1) + [True], rng.uniform(0.6, 0.9)


@q_learning.check
def few_steps(rng):
    """Works on a few steps."""
    return experience(rng, rng.integers(2, 5), 0)


@ndcg.check(trials=4)
def top_three(rng):
    """Scores the top three."""
    n = rng.integers(5, 9)
    return rng.normal(size=n), rng.permutation(n) % 4, 3


@mf.check
def few_ratings(rng):
    """Works on a few ratings."""
    return factors(rng, rng.integers(2, 5))


@kmeans.check
def centres_from_the_data(rng):
    """Works when the centres are data points."""
    X = rng.normal(size=(rng.integers(6, 12), 2))
    return X, X[:3].copy()


@pca.check
def small_table(rng):
    """Works on a small table."""
    return rng.normal(2, 1, (rng.integers(5, 9), 3)), int(rng.integers(1, 3))
