from . import public


@public.adjusted_r2.check(trials=8, weight=2)
def adjusted_r2_more(rng, trial):
    """Works on further inputs."""
    return public.adjusted_r2_inputs(rng, trial)


@public.local_regression.check(trials=8, weight=2)
def local_regression_more(rng, trial):
    """Works on further inputs."""
    return public.local_regression_inputs(rng, trial)


@public.elastic_net_cost.check(trials=8, weight=2)
def elastic_net_cost_more(rng, trial):
    """Works on further inputs."""
    return public.elastic_net_cost_inputs(rng, trial)


@public.matthews.check(trials=8, weight=2)
def matthews_more(rng, trial):
    """Works on further inputs."""
    return public.matthews_inputs(rng, trial)


@public.weighted_neighbours.check(trials=8, weight=2)
def weighted_neighbours_more(rng, trial):
    """Works on further inputs."""
    return public.weighted_neighbours_inputs(rng, trial)


@public.fisher_direction.check(trials=8, weight=2)
def fisher_direction_more(rng, trial):
    """Works on further inputs."""
    return public.fisher_direction_inputs(rng, trial)


@public.variance_reduction.check(trials=8, weight=2)
def variance_reduction_more(rng, trial):
    """Works on further inputs."""
    return public.variance_reduction_inputs(rng, trial)


@public.bias_variance.check(trials=8, weight=2)
def bias_variance_more(rng, trial):
    """Works on further inputs."""
    return public.bias_variance_inputs(rng, trial)


@public.svm_subgradient.check(trials=8, weight=2)
def svm_subgradient_more(rng, trial):
    """Works on further inputs."""
    return public.svm_subgradient_inputs(rng, trial)


@public.out_of_bag_mse.check(trials=8, weight=2)
def out_of_bag_mse_more(rng, trial):
    """Works on further inputs."""
    return public.out_of_bag_mse_inputs(rng, trial)


@public.target_encode.check(trials=8, weight=2)
def target_encode_more(rng, trial):
    """Works on further inputs."""
    return public.target_encode_inputs(rng, trial)


@public.survival_by_age.check(trials=8, weight=2)
def survival_by_age_more(rng, trial):
    """Works on further inputs."""
    return public.survival_by_age_inputs(rng, trial)


@public.svm_scores.check(trials=8, weight=2)
def svm_scores_more(rng, trial):
    """Works on further inputs."""
    return public.svm_scores_inputs(rng, trial)


@public.torch_logistic.check(trials=8, weight=2)
def torch_logistic_more(rng, trial):
    """Works on further inputs."""
    return public.torch_logistic_inputs(rng, trial)
