"""Language, reinforcement learning, recommenders and unsupervised learning."""

import math
from collections import Counter
from itertools import pairwise

import numpy as np


def bigram_perplexity(train, test, k):
    """Return the perplexity of the token list `test` under an add-k bigram model of `train`.

    P(b | a) = (count(a, b) + k) / (number of bigrams in train that start with a + k * V),
    where V is the number of distinct tokens in train. Every test token occurs in train.
    Add no boundary tokens: average over the len(test) - 1 bigrams of test.
    """
    pairs, starts, size = Counter(pairwise(train)), Counter(train[:-1]), len(set(train))
    logs = [math.log((pairs[a, b] + k) / (starts[a] + k * size)) for a, b in pairwise(test)]
    return math.exp(-sum(logs) / len(logs))


def tfidf(docs):
    """Return, for each document (a list of words), a dict from each of its words to tf * idf.

    tf is the word's count over the document's length. idf is the natural log of the number
    of documents over the number of documents that contain the word.
    """
    df = Counter(word for doc in docs for word in set(doc))
    return [
        {w: n / len(doc) * math.log(len(docs) / df[w]) for w, n in Counter(doc).items()}
        for doc in docs
    ]


def viterbi(start, trans, emit, obs):
    """Return the most probable list of hidden states, one for each observation in obs.

    start[i] is P(first state i), trans[i, j] is P(next state j | state i), and emit[i, o] is
    P(observation o | state i). All are positive probabilities, and obs is short.
    """
    score, back = start * emit[:, obs[0]], []
    for o in obs[1:]:
        options = score[:, None] * trans
        back.append(options.argmax(axis=0))
        score = options.max(axis=0) * emit[:, o]
    path = [int(score.argmax())]
    for pointers in reversed(back):
        path.append(int(pointers[path[-1]]))
    return path[::-1]


def discounted_returns(rewards, dones, gamma):
    """Return the array of discounted returns G, one for each step. Rewards may be integers.

    G[t] is rewards[t] plus gamma times G[t + 1]. If dones[t] is true, an episode ends with
    step t, so G[t] is only rewards[t]. Nothing follows the last step.
    """
    out, following = np.zeros(len(rewards)), 0.0
    for t in reversed(range(len(rewards))):
        following = out[t] = rewards[t] + (0 if dones[t] else gamma * following)
    return out


def q_learning(Q, transitions, alpha, gamma):
    """Return a new (states, actions) table after one Q-learning update for each transition.

    A transition is (state, action, reward, next_state, done). Apply them in order, each to
    the result of the last. If done, the target is the reward alone. Leave Q unchanged.
    """
    table = Q.copy()
    for s, a, r, after, done in transitions:
        target = r if done else r + gamma * table[after].max()
        table[s, a] += alpha * (target - table[s, a])
    return table


def ndcg_at_k(scores, relevance, k):
    """Return NDCG@k of ranking the items by descending score. Both inputs are 1-D arrays.

    The item at rank r = 1, 2, ... gains (2 ** relevance - 1) / log2(r + 1). Divide the sum of
    the first k gains by that of the best ranking of all the items. Return 0.0 if no item is
    relevant. k may exceed the number of items. Scores have no ties.
    """
    gains = 2.0**relevance - 1
    discount = 1 / np.log2(np.arange(min(k, len(scores))) + 2)
    ideal = np.sort(gains)[::-1][:k] @ discount
    return float(gains[np.argsort(-scores)[:k]] @ discount / ideal) if ideal else 0.0


def mf_epoch(P, Q, ratings, lr, reg):
    """Return new (P, Q) after one SGD step for each (user, item, rating), in order.

    A step descends 0.5 * (rating - P[user] . Q[item])^2 + 0.5 * reg * (|P[user]|^2 +
    |Q[item]|^2). Both gradients are taken before either row moves. Change no argument.
    """
    P, Q = P.copy(), Q.copy()
    for u, i, r in ratings:
        p, q = P[u].copy(), Q[i].copy()
        error = r - p @ q
        P[u] += lr * (error * q - reg * p)
        Q[i] += lr * (error * p - reg * q)
    return P, Q


def kmeans_step(X, centres):
    """Return (labels, new centres) after one step of k-means. X is (n, d), centres is (k, d).

    Label each row with its nearest given centre (Euclidean), then move each centre to the
    mean of its rows. A centre with no rows stays where it is. Change no argument.
    """
    labels = ((X[:, None] - centres) ** 2).sum(axis=2).argmin(axis=1)
    moved = centres.copy()
    for j in np.unique(labels):
        moved[j] = X[labels == j].mean(axis=0)
    return labels, moved


def pca_reconstruct(X, k):
    """Return X (n, d) rebuilt from its first k principal components, in its original units.

    Centre the columns but do not scale them. The result is (n, d). Leave X unchanged.
    """
    mean = X.mean(axis=0)
    top = np.linalg.svd(X - mean, full_matrices=False)[2][:k]
    return (X - mean) @ top.T @ top + mean
