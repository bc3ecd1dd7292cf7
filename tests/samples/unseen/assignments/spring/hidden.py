from .public import (
    adam_step,
    causal_attention,
    conv2d,
    dense_backward,
    draw_adam_step,
    draw_causal_attention,
    draw_conv2d,
    draw_dense_backward,
    draw_evaluate,
    draw_kmeans_step,
    draw_lag_features,
    draw_pca_reconstruct,
    draw_responsibilities,
    draw_silhouette_by_k,
    draw_softmax,
    draw_spam_probability,
    draw_train_epoch,
    draw_user_features,
    evaluate,
    kmeans_step,
    lag_features,
    pca_reconstruct,
    responsibilities,
    run_epoch,
    run_evaluation,
    silhouette_by_k,
    softmax,
    spam_probability,
    train_epoch,
    user_features,
)


@softmax.check(trials=6, weight=2)
def softmax_general(rng):
    """Handles very large logits."""
    return draw_softmax(rng, True)


@dense_backward.check(trials=6, weight=2)
def dense_backward_general(rng):
    """Works for any size."""
    return draw_dense_backward(rng, True)


@adam_step.check(trials=6, weight=2)
def adam_step_general(rng):
    """Works late in training."""
    return draw_adam_step(rng, True)


@conv2d.check(trials=6, weight=2)
def conv2d_general(rng):
    """Handles strides and any padding."""
    return draw_conv2d(rng, True)


@kmeans_step.check(trials=6, weight=2)
def kmeans_step_general(rng):
    """Handles an empty cluster."""
    return draw_kmeans_step(rng, True)


@pca_reconstruct.check(trials=6, weight=2)
def pca_reconstruct_general(rng):
    """Works for any number of components."""
    return draw_pca_reconstruct(rng, True)


@responsibilities.check(trials=6, weight=2)
def responsibilities_general(rng):
    """Works for any mixture."""
    return draw_responsibilities(rng, True)


@lag_features.check(trials=6, weight=2)
def lag_features_general(rng):
    """Handles rows in any order."""
    return draw_lag_features(rng, True)


@user_features.check(trials=6, weight=2)
def user_features_general(rng):
    """Handles unknown users and repeated amounts."""
    return draw_user_features(rng, True)


@spam_probability.check(trials=6, weight=2)
def spam_probability_general(rng):
    """Handles words that it has not seen."""
    return draw_spam_probability(rng, True)


@silhouette_by_k.check(trials=6, weight=2)
def silhouette_by_k_general(rng):
    """Works for more clusters."""
    return draw_silhouette_by_k(rng, True)


@train_epoch.check(trials=6, weight=2, script=run_epoch)
def train_epoch_general(rng):
    """Handles batches of unequal size."""
    return draw_train_epoch(rng, True)


@evaluate.check(trials=6, weight=2, script=run_evaluation)
def evaluate_general(rng):
    """Handles batches of unequal size."""
    return draw_evaluate(rng, True)


@causal_attention.check(trials=6, weight=2)
def causal_attention_general(rng):
    """Works for any size."""
    return draw_causal_attention(rng, True)
