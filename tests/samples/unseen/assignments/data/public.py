import numpy as np
import pandas as pd

from grader import Exercise, draw

names = """top_customers add_discounts drop_outliers trailing_average welch_t chi_square roc_auc ndcg
scaled_predictions bigram_counts tf_idf build_vocabulary"""
top, discounts, outliers, trailing, welch, chi, auc, ndcg, scaled, bigrams, tfidf, vocabulary = (
    Exercise(name, points=10) for name in names.split()
)
PEOPLE = ["ana", "bo", "cy", "dee", "eli"]
WORDS = ["the", "cat", "dog", "sat", "on", "mat", "ran"]


def words(rng, low, high, pool=WORDS):
    return rng.choice(pool, rng.integers(low, high)).tolist()


@top.check(trials=4)
def orders(rng):
    """Finds the best customers."""
    m = rng.integers(10, 16)
    table = {"customer": rng.choice(PEOPLE, m), "price": rng.uniform(5, 50, m).round(2)}
    table |= {"quantity": rng.integers(1, 5, m), "returned": rng.permutation(np.arange(m) % 4 == 0)}
    return pd.DataFrame(table), int(rng.integers(2, 4))


@discounts.check(trials=4)
def some_members(rng):
    """Keeps every order."""
    m = rng.integers(6, 10)
    table = {"customer": rng.permutation(np.resize(PEOPLE, m)), "price": rng.uniform(5, 50, m).round(2)}
    members = {"customer": rng.choice(PEOPLE, 3, replace=False), "discount": rng.uniform(0.1, 0.4, 3).round(2)}
    return pd.DataFrame(table), pd.DataFrame(members)


@outliers.check(trials=6)
def heavy_tails(rng):
    """Drops the outliers."""
    m = rng.integers(9, 15)
    income = rng.normal(50, 5, m)
    income[:2] = rng.uniform(64, 90), rng.uniform(10, 36)
    return pd.DataFrame({"age": rng.integers(20, 60, m), "income": rng.permutation(income)}), "income"


@trailing.check(trials=4)
def daily_sales(rng):
    """Averages the days before."""
    return pd.Series(rng.uniform(10, 90, rng.integers(6, 11))), int(rng.integers(2, 5))


@welch.check(trials=4)
def two_samples(rng):
    """Compares two samples."""
    m, n = draw.sizes(rng, (4, 9), (4, 9))
    return rng.normal(5, 1, m), rng.normal(6, 2, n)


@chi.check(trials=4)
def counts(rng):
    """Gives the statistic."""
    return (rng.integers(3, 30, draw.sizes(rng, (2, 4), (2, 4))),)


@auc.check(trials=4)
def distinct_scores(rng):
    """Gives the area."""
    m = rng.integers(7, 14)
    y = rng.permutation((np.arange(m) % 3 == 0).astype(int))
    return y, rng.uniform(0, 0.8, m) + 0.2 * y


@ndcg.check(trials=4)
def a_ranking(rng):
    """Scores a ranking."""
    m = rng.integers(6, 10)
    return rng.permutation(np.arange(m) % 4), rng.normal(size=m), int(rng.integers(3, 5))


@scaled.check(trials=4)
def unequal_scales(rng):
    """Predicts new rows."""
    m, r = draw.sizes(rng, (9, 15), (4, 7))
    return rng.normal([0, 50], [1, 20], (m, 2)), rng.normal(size=m), rng.normal([0, 50], [1, 20], (r, 2)), int(rng.integers(2, 4))


@bigrams.check(trials=4)
def sentences(rng):
    """Counts the pairs."""
    return ([" ".join(words(rng, 3, 7, WORDS[:4])).capitalize() for _ in range(rng.integers(2, 5))],)


@tfidf.check(trials=4)
def documents(rng):
    """Weighs each word."""
    corpus = [words(rng, 4, 9) for _ in range(rng.integers(3, 6))]
    return list(corpus[0]), corpus


@vocabulary.check(trials=5)
def tokens(rng):
    """Numbers the words."""
    return words(rng, 12, 22), int(rng.integers(2, 4))
