from .public import (
    balanced_accuracy,
    balanced_accuracy_inputs,
    fold_split,
    fold_split_inputs,
    huber_loss,
    huber_loss_inputs,
    kernel_smooth,
    kernel_smooth_inputs,
    loo_mse,
    loo_mse_inputs,
    momentum_path,
    momentum_path_inputs,
    ridge_fit,
    ridge_fit_inputs,
    robust_scale,
    robust_scale_inputs,
    roc_auc,
    roc_auc_inputs,
)


@robust_scale.check(trials=10, weight=2)
def robust_scale_larger(rng, trial):
    """Works on larger inputs and special cases."""
    return robust_scale_inputs(rng, trial, 30)


@ridge_fit.check(trials=10, weight=2)
def ridge_fit_larger(rng, trial):
    """Works on larger inputs and special cases."""
    return ridge_fit_inputs(rng, trial, 30)


@huber_loss.check(trials=10, weight=2)
def huber_loss_larger(rng, trial):
    """Works on larger inputs and special cases."""
    return huber_loss_inputs(rng, trial, 30)


@fold_split.check(trials=10, weight=2)
def fold_split_larger(rng, trial):
    """Works on larger inputs and special cases."""
    return fold_split_inputs(rng, trial, 30)


@momentum_path.check(trials=10, weight=2)
def momentum_path_larger(rng, trial):
    """Works on larger inputs and special cases."""
    return momentum_path_inputs(rng, trial, 30)


@loo_mse.check(trials=10, weight=2)
def loo_mse_larger(rng, trial):
    """Works on larger inputs and special cases."""
    return loo_mse_inputs(rng, trial, 30)


@balanced_accuracy.check(trials=10, weight=2)
def balanced_accuracy_larger(rng, trial):
    """Works on larger inputs and special cases."""
    return balanced_accuracy_inputs(rng, trial, 30)


@roc_auc.check(trials=10, weight=2)
def roc_auc_larger(rng, trial):
    """Works on larger inputs and special cases."""
    return roc_auc_inputs(rng, trial, 30)


@kernel_smooth.check(trials=10, weight=2)
def kernel_smooth_larger(rng, trial):
    """Works on larger inputs and special cases."""
    return kernel_smooth_inputs(rng, trial, 30)
