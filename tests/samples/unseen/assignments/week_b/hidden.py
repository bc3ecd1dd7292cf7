from .public import (
    adaboost_round,
    adaboost_round_inputs,
    averaged_perceptron,
    averaged_perceptron_inputs,
    bernoulli_nb,
    bernoulli_nb_inputs,
    calibration_error,
    calibration_error_inputs,
    hmm_filter,
    hmm_filter_inputs,
    information_gain,
    information_gain_inputs,
    lloyd_step,
    lloyd_step_inputs,
    pca_denoise,
    pca_denoise_inputs,
    smoothed_loss,
    smoothed_loss_inputs,
)


@smoothed_loss.check(trials=10, weight=2)
def smoothed_loss_larger(rng, trial):
    """Works on larger inputs and special cases."""
    return smoothed_loss_inputs(rng, trial, 30)


@information_gain.check(trials=10, weight=2)
def information_gain_larger(rng, trial):
    """Works on larger inputs and special cases."""
    return information_gain_inputs(rng, trial, 30)


@bernoulli_nb.check(trials=10, weight=2)
def bernoulli_nb_larger(rng, trial):
    """Works on larger inputs and special cases."""
    return bernoulli_nb_inputs(rng, trial, 30)


@adaboost_round.check(trials=10, weight=2)
def adaboost_round_larger(rng, trial):
    """Works on larger inputs and special cases."""
    return adaboost_round_inputs(rng, trial, 30)


@lloyd_step.check(trials=10, weight=2)
def lloyd_step_larger(rng, trial):
    """Works on larger inputs and special cases."""
    return lloyd_step_inputs(rng, trial, 30)


@pca_denoise.check(trials=10, weight=2)
def pca_denoise_larger(rng, trial):
    """Works on larger inputs and special cases."""
    return pca_denoise_inputs(rng, trial, 30)


@calibration_error.check(trials=10, weight=2)
def calibration_error_larger(rng, trial):
    """Works on larger inputs and special cases."""
    return calibration_error_inputs(rng, trial, 30)


@hmm_filter.check(trials=10, weight=2)
def hmm_filter_larger(rng, trial):
    """Works on larger inputs and special cases."""
    return hmm_filter_inputs(rng, trial, 30)


@averaged_perceptron.check(trials=10, weight=2)
def averaged_perceptron_larger(rng, trial):
    """Works on larger inputs and special cases."""
    return averaged_perceptron_inputs(rng, trial, 30)
