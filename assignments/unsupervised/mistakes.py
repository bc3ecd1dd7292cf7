import numpy as np

from . import solution
from .public import assign, best, inertia, k_means, kurtosis, move, rotation, unmix, whiten
from .solution import assign_clusters, move_centres

assign.hint(
    "Make a table of squared distances, with a row for each point and a column for each centre."
)
assign.hint("Then take the position of the smallest entry in each row.")
assign.mistake(
    "These are squared distances. Return the index of the nearest centre.",
    edit=("np.argmin", "np.min"),
)


@assign.mistake(
    "This is the Manhattan distance. The Euclidean distance adds the squared differences."
)
def city_block_distance(X, centres):
    return abs(X[:, None] - centres).sum(axis=2).argmin(axis=1)


@assign.mistake("A tie goes to the last of the nearest centres. It should go to the first.")
def tie_goes_last(X, centres):
    return len(centres) - 1 - assign_clusters(X, centres[::-1])


@assign.variant
def with_loops(X, centres):
    return [min(range(len(centres)), key=lambda j: sum((x - centres[j]) ** 2)) for x in X]


@assign.variant
def from_products(X, centres):
    return np.argmin(np.sum(centres**2, axis=1) - 2 * X @ centres.T, axis=1)


def each_cluster(X, labels, centres, summary):
    return [summary(X[labels == j]) if j in labels else old for j, old in enumerate(centres)]


move.hint(
    "`X[labels == j]` holds the rows of cluster `j`. If there are none, the centre stays where it "
    "is."
)


@move.mistake("All the features of a centre are equal. Average each column on its own.")
def mean_of_everything(X, labels, centres):
    return each_cluster(X, labels, centres, lambda rows: np.full(X.shape[1], rows.mean()))


@move.mistake("A centre with no rows becomes NaN. It should stay where it is.")
def mean_of_nothing(X, labels, centres):
    return [X[labels == j].mean(axis=0) for j in range(len(centres))]


@move.mistake("A centre with no rows jumps to the origin. It should stay where it is.")
def empty_goes_to_zero(X, labels, centres):
    return move_centres(X, labels, 0 * centres)


@move.mistake("When `centres` holds integers, so does a copy of it, and fractions are lost.")
def integer_centres(X, labels, centres):
    return move_centres(X, labels, centres).astype(centres.dtype)


@move.mistake(cause="argument_changed")
def moves_in_place(X, labels, centres):
    centres = np.asarray(centres, float)
    centres[:] = move_centres(X, labels, centres)
    return centres


@move.variant
def from_memberships(X, labels, centres):
    members = np.eye(len(centres))[labels]
    counts = members.sum(axis=0)[:, None]
    return np.where(counts > 0, members.T @ X / counts, centres)


@move.variant
def cluster_by_cluster(X, labels, centres):
    return each_cluster(X, labels, centres, lambda rows: sum(rows) / len(rows))


inertia.hint("`centres[labels]` has the shape of `X`: it holds each row's own centre.")


@inertia.mistake("The distances are added as they are. Add their squares.")
def distances_not_squared(X, labels, centres):
    return np.linalg.norm(X - centres[labels], axis=1).sum()


@inertia.variant
def from_a_norm(X, labels, centres):
    return np.linalg.norm(X - centres[labels]) ** 2


@inertia.variant
def by_cluster(X, labels, centres):
    return sum(((X[labels == j] - centre) ** 2).sum() for j, centre in enumerate(centres))


def after_rounds(X, centres, rounds):
    for _ in range(rounds):
        labels = assign_clusters(X, centres)
        centres = move_centres(X, labels, centres)
    return labels, centres


k_means.hint(
    "Keep the labels of the iteration before, and stop when `np.array_equal` says that the new "
    "ones are the same."
)


@k_means.mistake("It stops after one iteration. Is the new result compared with itself?")
def one_round(X, centres):
    return after_rounds(X, centres, 1)


@k_means.mistake("It stops after ten iterations. Keep going until no label changes.")
def ten_rounds(X, centres):
    return after_rounds(X, centres, 10)


@k_means.mistake("The labels are right, but the centres returned are still the starting ones.")
def start_returned(X, centres):
    return solution.k_means(X, centres)[0], centres


def relabelled(X, centres, rounds):
    _, centres = after_rounds(X, centres, rounds)
    return assign_clusters(X, centres), centres


@k_means.mistake("It stops after ten iterations. Keep going until no label changes.")
def ten_moves(X, centres):
    return relabelled(X, centres, 10)


@k_means.variant
def until_the_centres_rest(X, centres):
    while True:
        labels, moved = after_rounds(X, centres, 1)
        if np.allclose(moved, centres):
            return labels.tolist(), moved
        centres = moved


@k_means.variant
def while_the_inertia_falls(X, centres):
    lowest = np.inf
    for _ in range(100):
        labels, centres = after_rounds(X, centres, 1)
        if (now := solution.inertia(X, labels, centres)) >= lowest:
            break
        lowest = now
    return labels, centres


def runs_of(X, starts):
    runs = [solution.k_means(X, start) for start in starts]
    return [labels for labels, _ in runs], [solution.inertia(X, *run) for run in runs]


best.hint(
    "Run `k_means` from each start. Measure the inertia with the centres that the run ends with."
)


@best.mistake("The last run always wins. Remember the lowest inertia so far, and its labels.")
def last_run(X, starts):
    return solution.k_means(X, starts[-1])[0]


@best.mistake(cause="broken_rule")
def highest_inertia(X, starts):
    labels, inertias = runs_of(X, starts)
    return labels[np.argmax(inertias)]


@best.mistake(cause="broken_rule")
def measured_to_the_start(X, starts):
    labels, _ = runs_of(X, starts)
    return labels[np.argmin([solution.inertia(X, labels[i], one) for i, one in enumerate(starts)])]


@best.variant
def with_argmin(X, starts):
    labels, inertias = runs_of(X, starts)
    return labels[np.argmin(inertias)]


@best.variant
def renumbered(X, starts):
    return [(label + 1) % len(starts[0]) for label in solution.best_clustering(X, starts[::-1])]


def principal_axes(X):
    variances, axes = np.linalg.eigh(np.cov(X.T, bias=True))
    return X - X.mean(axis=0), variances, axes


whiten.hint("Centre the data, build the covariance matrix, and call `np.linalg.eigh`.")
whiten.hint(
    "It returns the eigenvalues first. The eigenvectors are the columns of its second result."
)


@whiten.mistake("Each column is only standardised. They must be uncorrelated too.")
def standardised(X):
    return (X - X.mean(axis=0)) / X.std(axis=0)


@whiten.mistake("Each direction is divided by its variance. Divide by its standard deviation.")
def divided_by_the_variance(X):
    centred, variances, axes = principal_axes(X)
    return centred @ axes / variances


@whiten.mistake("The eigenvectors are taken from the rows of their matrix. They are its columns.")
def eigenvectors_in_rows(X):
    centred, variances, axes = principal_axes(X)
    return centred @ axes.T / np.sqrt(variances)


@whiten.mistake(cause="broken_rule")
def not_centred(X):
    _, variances, axes = principal_axes(X)
    return X @ axes / np.sqrt(variances)


def columns_of_length_one(X):
    return np.linalg.svd(X - X.mean(axis=0), full_matrices=False)[0]


@whiten.variant
def turned_back_with_an_epsilon(X):
    variances, axes = np.linalg.eig(np.cov(X, rowvar=False))
    return (X - X.mean(axis=0)) @ axes @ np.diag((variances + 1e-5) ** -0.5) @ axes.T


@whiten.variant
def with_cholesky(X):
    return np.linalg.solve(np.linalg.cholesky(np.cov(X.T)), (X - X.mean(axis=0)).T).T


@whiten.variant
def with_the_svd(X):
    return columns_of_length_one(X) * np.sqrt(len(X))


kurtosis.hint("Every mean is taken with `axis=0`. σ⁴ is the variance squared.")


@kurtosis.mistake("The columns are not divided by their spread, so their scale changes the result.")
def not_scaled(S):
    return np.mean((S - S.mean(axis=0)) ** 4, axis=0) - 3


@kurtosis.mistake("The variance is divided by m − 1. Here every mean divides by m.")
def sample_variance(S):
    return np.mean((S - S.mean(axis=0)) ** 4, axis=0) / S.var(axis=0, ddof=1) ** 2 - 3


@kurtosis.variant
def from_z_scores(S):
    return np.mean(standardised(S) ** 4, axis=0) - 3


@kurtosis.variant
def column_by_column(S):
    return [len(s) * sum((s - s.mean()) ** 4) / sum((s - s.mean()) ** 2) ** 2 - 3 for s in S.T]


def best_turn(Z, score, angles=range(0, 90, 3)):
    return max((Z @ rotation(angle) for angle in angles), key=lambda S: score(solution.kurtosis(S)))


def sizes(kurtoses):
    return abs(kurtoses).sum()


# Whitening is not unique, so neither are these results: the judge's own sentences name them.


unmix.hint("Whiten first. Then, for each of 180 angles, compute the one signal and its kurtosis.")
unmix.hint("Keep the angle with the largest absolute kurtosis, and return both signals as columns.")


@unmix.mistake(cause="broken_rule")
def only_whitened(X):
    return solution.whiten(X)


@unmix.mistake(cause="broken_rule")
def not_whitened(X):
    return best_turn(X, sizes)


@unmix.mistake(cause="broken_rule")
def highest_kurtosis(X):
    return best_turn(solution.whiten(X), sum)


@unmix.mistake(cause="broken_rule")
def lowest_kurtosis(X):
    return best_turn(solution.whiten(X), lambda kurtoses: -sum(kurtoses))


@unmix.variant
def by_turning_both(X):
    return best_turn(with_cholesky(X), sizes)[:, ::-1] * [-0.01, 40] + 7


@unmix.variant
def by_fixed_point_iteration(X):
    Z, W = turned_back_with_an_epsilon(X), np.eye(2)
    for _ in range(20):
        left, _, right = np.linalg.svd(Z.T @ (Z @ W) ** 3 / len(Z) - 3 * W)
        W = left @ right
    return Z @ W


equivalent = {
    "distances = np.mean((X[:, np.newaxis] - centres) ** 2, axis=2)": (
        "Dividing every distance by n leaves the same centre nearest."
    ),
}
