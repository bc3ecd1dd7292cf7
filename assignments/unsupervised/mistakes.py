import numpy as np

from . import solution
from .public import assign, best, inertia, k_means, kurtosis, move, rotation, unmix, whiten
from .solution import assign_clusters, move_centres


def distances(X, centres):
    return np.linalg.norm(X[:, None] - centres, axis=2)


@assign.mistake("Each row gets its furthest centre. It should get the nearest.")
def furthest_centre(X, centres):
    return distances(X, centres).argmax(axis=1)


@assign.mistake("This is the nearest row for each centre. Find the nearest centre for each row.")
def row_for_each_centre(X, centres):
    return distances(X, centres).argmin(axis=0)


@assign.mistake("These are the distances to the nearest centres. Return the centres' indices.")
def distance_for_index(X, centres):
    return distances(X, centres).min(axis=1)


@assign.mistake("The differences are added by size. Euclidean distance adds their squares.")
def city_block_distance(X, centres):
    return abs(X[:, None] - centres).sum(axis=2).argmin(axis=1)


@assign.mistake("The differences are added before they are squared, so they cancel.")
def square_of_the_sum(X, centres):
    return ((X[:, None] - centres).sum(axis=2) ** 2).argmin(axis=1)


@assign.mistake("Only the first two features count. The distance needs them all.")
def two_features(X, centres):
    return assign_clusters(X[:, :2], centres[:, :2])


@assign.mistake("The centres are numbered from 1. Indices start at 0.")
def counted_from_one(X, centres):
    return assign_clusters(X, centres) + 1


@assign.mistake("A tie goes to the last of the nearest centres. It should go to the first.")
def tie_goes_last(X, centres):
    return len(centres) - 1 - assign_clusters(X, centres[::-1])


@assign.mistake("The differences keep their signs, so they cancel. Square each one.")
def signed_differences(X, centres):
    return (X[:, None] - centres).sum(axis=2).argmin(axis=1)


@assign.mistake("The last centre is never chosen. Look at where your loop ends.")
def last_centre_skipped(X, centres):
    return assign_clusters(X, centres[:-1])


@assign.mistake(
    "Each centre is compared with the first one only. Remember the best distance so far."
)
def best_never_updated(X, centres):
    far = distances(X, centres)
    return [max([0, *np.flatnonzero(row < row[0])]) for row in far]


@assign.mistake("These are the nearest centres themselves. Return their indices.")
def centres_for_indices(X, centres):
    return centres[assign_clusters(X, centres)]


@assign.variant
def with_loops(X, centres):
    return [min(range(len(centres)), key=lambda j: sum((x - centres[j]) ** 2)) for x in X]


@assign.variant
def from_products(X, centres):
    return np.argmin(np.sum(centres**2, axis=1) - 2 * X @ centres.T, axis=1)


def each_cluster(X, labels, centres, summary):
    return [summary(X[labels == j]) if j in labels else old for j, old in enumerate(centres)]


@move.mistake("Each centre is the sum of its rows. It should be their mean.")
def sums(X, labels, centres):
    return each_cluster(X, labels, centres, sum)


@move.mistake("Each sum is divided by the number of all rows. Count only the cluster's own.")
def divided_by_m(X, labels, centres):
    return each_cluster(X, labels, centres, lambda rows: sum(rows) / len(X))


@move.mistake("All the features of a centre are equal. Average each column on its own.")
def mean_of_everything(X, labels, centres):
    return each_cluster(X, labels, centres, lambda rows: np.full(X.shape[1], rows.mean()))


@move.mistake("A centre with no rows becomes NaN. It should stay where it is.")
def mean_of_nothing(X, labels, centres):
    return [X[labels == j].mean(axis=0) for j in range(len(centres))]


@move.mistake("A centre with no rows jumps to the origin. It should stay where it is.")
def empty_goes_to_zero(X, labels, centres):
    return move_centres(X, labels, 0 * centres)


@move.mistake("A centre with no rows is dropped. It should stay where it is.")
def empty_dropped(X, labels, centres):
    return [X[labels == j].mean(axis=0) for j in np.unique(labels)]


@move.mistake("When `centres` holds integers, so does a copy of it, and fractions are lost.")
def integer_centres(X, labels, centres):
    return move_centres(X, labels, centres).astype(centres.dtype)


@move.mistake(cause="argument_changed")
def moves_in_place(X, labels, centres):
    centres = np.asarray(centres, float)
    centres[:] = move_centres(X, labels, centres)
    return centres


@move.mistake("Each centre is the median of its rows. It should be their mean.")
def medians(X, labels, centres):
    return each_cluster(X, labels, centres, lambda rows: np.median(rows, axis=0))


@move.mistake("The old centre is added to the sum of its rows. Start each sum from zero.")
def old_centre_in_the_sum(X, labels, centres):
    sizes = np.bincount(labels, minlength=len(centres))[:, None]
    return move_centres(X, labels, 0 * centres) + centres / np.maximum(sizes, 1)


@move.mistake("Each sum is divided by the number of centres. Count the cluster's own rows.")
def divided_by_k(X, labels, centres):
    return each_cluster(X, labels, centres, lambda rows: sum(rows) / len(centres))


@move.variant
def from_memberships(X, labels, centres):
    members = np.eye(len(centres))[labels]
    counts = members.sum(axis=0)[:, None]
    return np.where(counts > 0, members.T @ X / counts, centres)


@move.variant
def cluster_by_cluster(X, labels, centres):
    return each_cluster(X, labels, centres, lambda rows: sum(rows) / len(rows))


@inertia.mistake("The distances are added as they are. Add their squares.")
def distances_not_squared(X, labels, centres):
    return np.linalg.norm(X - centres[labels], axis=1).sum()


@inertia.mistake("Each row is measured to its nearest centre. Use the one that its label names.")
def labels_ignored(X, labels, centres):
    return np.sum(distances(X, centres).min(axis=1) ** 2)


@inertia.mistake(cause="factor")
def averaged(X, labels, centres):
    return solution.inertia(X, labels, centres) / len(X)


@inertia.mistake("The differences are added before they are squared, so they cancel.")
def differences_cancel(X, labels, centres):
    return np.sum(np.sum(X - centres[labels], axis=1) ** 2)


@inertia.mistake("Each row is measured to every centre. Use only the one that its label names.")
def every_centre(X, labels, centres):
    return np.sum(distances(X, centres) ** 2)


@inertia.mistake("The distances are added first and squared after. Square each one.")
def total_squared(X, labels, centres):
    return distances_not_squared(X, labels, centres) ** 2


@inertia.mistake("The distances are averaged within each cluster. Inertia is a plain sum.")
def mean_in_each_cluster(X, labels, centres):
    return np.sum((X - centres[labels]) ** 2 / np.bincount(labels)[labels, None])


@inertia.mistake(
    "The rows are measured to their cluster's mean. Use the `centres` that are passed."
)
def centres_recomputed(X, labels, centres):
    return solution.inertia(X, labels, move_centres(X, labels, centres))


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


@k_means.mistake("It stops after one round. Is the new result being compared with itself?")
def one_round(X, centres):
    return after_rounds(X, centres, 1)


@k_means.mistake("The centres move only once. Keep going until no label changes.")
def one_move(X, centres):
    return relabelled(X, centres, 1)


@k_means.mistake("It stops after two rounds. Keep going until none of the labels changes.")
def two_rounds(X, centres):
    return after_rounds(X, centres, 2)


@k_means.mistake("It stops after ten rounds. Keep going until no label changes.")
def ten_rounds(X, centres):
    return after_rounds(X, centres, 10)


@k_means.mistake("The labels are right, but the centres returned are still the starting ones.")
def start_returned(X, centres):
    return solution.k_means(X, centres)[0], centres


@k_means.mistake(cause="swapped_returns")
def centres_first(X, centres):
    return solution.k_means(X, centres)[::-1]


def relabelled(X, centres, rounds):
    _, centres = after_rounds(X, centres, rounds)
    return assign_clusters(X, centres), centres


@k_means.mistake("It stops after ten rounds. Keep going until no label changes.")
def ten_moves(X, centres):
    return relabelled(X, centres, 10)


@k_means.mistake("It stops after five rounds. Keep going until no label changes.")
def five_rounds(X, centres):
    return after_rounds(X, centres, 5)


@k_means.mistake("It stops after five rounds. Keep going until no label changes.")
def five_moves(X, centres):
    return relabelled(X, centres, 5)


@k_means.mistake("It stops after two rounds. Keep going until none of the labels changes.")
def two_moves(X, centres):
    return relabelled(X, centres, 2)


@k_means.mistake("The centres are right, but the labels are still those of the starting centres.")
def first_labels_returned(X, centres):
    return assign_clusters(X, centres), solution.k_means(X, centres)[1]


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


@best.mistake("The first run always wins. Compare the inertia of every run.")
def first_run(X, starts):
    return solution.k_means(X, starts[0])[0]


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


@best.mistake(cause="extra_returns")
def centres_too(X, starts):
    return solution.k_means(X, starts[np.argmin(runs_of(X, starts)[1])])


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


@whiten.mistake(cause="broken_rule")
def only_turned(X):
    centred, _, axes = principal_axes(X)
    return centred @ axes


@whiten.mistake(cause="broken_rule")
def columns_of_length_one(X):
    return np.linalg.svd(X - X.mean(axis=0), full_matrices=False)[0]


@whiten.mistake(cause="transposed")
def examples_in_columns(X):
    return solution.whiten(X).T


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


@kurtosis.mistake("Every result is 3 too high. Excess kurtosis is 0 for a Gaussian.")
def three_not_subtracted(S):
    return solution.kurtosis(S) + 3


@kurtosis.mistake("The columns are not divided by their spread, so their scale changes the result.")
def not_scaled(S):
    return np.mean((S - S.mean(axis=0)) ** 4, axis=0) - 3


@kurtosis.mistake("The columns are neither centred nor scaled. They may have any mean and spread.")
def taken_as_white(S):
    return np.mean(S**4, axis=0) - 3


@kurtosis.mistake("The fourth powers are divided by the variance. They need its square.")
def variance_not_squared(S):
    return np.mean((S - S.mean(axis=0)) ** 4, axis=0) / S.var(axis=0) - 3


@kurtosis.mistake("The variance is divided by m − 1. Here every mean divides by m.")
def sample_variance(S):
    return np.mean((S - S.mean(axis=0)) ** 4, axis=0) / S.var(axis=0, ddof=1) ** 2 - 3


@kurtosis.mistake("The fourth powers are measured from zero. Centre each column first.")
def fourth_powers_about_zero(S):
    return np.mean(S**4, axis=0) / S.var(axis=0) ** 2 - 3


@kurtosis.mistake("The columns are not centred. Measure both powers from each column's mean.")
def both_powers_about_zero(S):
    return np.mean(S**4, axis=0) / np.mean(S**2, axis=0) ** 2 - 3


@kurtosis.mistake("The fourth powers are summed. Take their mean.")
def fourth_powers_summed(S):
    return (solution.kurtosis(S) + 3) * len(S) - 3


@kurtosis.mistake("Both powers are summed, so the ratio is m times too small. Take their means.")
def both_powers_summed(S):
    return (solution.kurtosis(S) + 3) / len(S) - 3


@kurtosis.mistake("The fourth powers are divided by the variance to the fourth. Square it only.")
def variance_to_the_fourth(S):
    return (solution.kurtosis(S) + 3) / S.var(axis=0) ** 2 - 3


@kurtosis.mistake("All the columns are taken as one signal. Each needs its own result.")
def one_signal(S):
    return solution.kurtosis(S.ravel())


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


@unmix.mistake(cause="broken_rule")
def coarse_angles(X):
    return best_turn(solution.whiten(X), sizes, [0, 45])


@unmix.mistake(cause="broken_rule")
def one_signal_twice(X):
    return solution.unmix(X)[:, [0, 0]]


@unmix.mistake(cause="transposed")
def signals_in_rows(X):
    return solution.unmix(X).T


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
