import numpy as np
import pytest
from commands import ROOT
from scipy import stats
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA, FastICA
from sklearn.metrics import adjusted_rand_score

from grader.course.course import Course

solution = Course(ROOT).assignment("unsupervised").solution
rng = np.random.default_rng(0)
X = rng.normal(size=(80, 3)) @ rng.normal(size=(3, 3)) + 2
starts = [X[i : i + 4] for i in range(0, 20, 4)]


def test_k_means_agrees_with_scikit_learn():
    runs = [KMeans(4, init=start, n_init=1, tol=0).fit(X) for start in starts]
    for start, theirs in zip(starts, runs, strict=True):
        labels, centres = solution.k_means(X, start)
        assert labels.tolist() == theirs.labels_.tolist()
        assert centres == pytest.approx(theirs.cluster_centers_)
        assert solution.inertia(X, labels, centres) == pytest.approx(theirs.inertia_)
    best = min(runs, key=lambda run: run.inertia_)
    assert adjusted_rand_score(solution.best_clustering(X, starts), best.labels_) == 1


def test_whitening_agrees_with_scikit_learn_up_to_order_and_sign():
    theirs = PCA(whiten=True).fit_transform(X) * np.sqrt(80 / 79)
    assert abs(solution.whiten(X)[:, ::-1]) == pytest.approx(abs(theirs))


def test_kurtosis_agrees_with_scipy():
    assert solution.kurtosis(X) == pytest.approx(stats.kurtosis(X))


def test_unmixing_agrees_with_scikit_learn():
    sources = np.column_stack([rng.laplace(size=4000), rng.uniform(size=4000)])
    mixed = sources @ np.array([[1, 0.6], [4, 5]])
    theirs = FastICA(whiten="unit-variance", random_state=0).fit_transform(mixed)
    matches = abs(np.corrcoef(solution.unmix(mixed).T, theirs.T)[:2, 2:])
    assert matches.max(axis=0) == pytest.approx([1, 1], abs=0.005)
