from . import public


@public.standardize.check(trials=8, weight=2)
def standardize_more(rng, trial):
    """Works on further inputs."""
    return public.standardize_inputs(rng, trial)


@public.poly_features.check(trials=8, weight=2)
def poly_features_more(rng, trial):
    """Works on further inputs."""
    return public.poly_features_inputs(rng, trial)


@public.ridge_fit.check(trials=8, weight=2)
def ridge_fit_more(rng, trial):
    """Works on further inputs."""
    return public.ridge_fit_inputs(rng, trial)


@public.r_squared.check(trials=8, weight=2)
def r_squared_more(rng, trial):
    """Works on further inputs."""
    return public.r_squared_inputs(rng, trial)


@public.descend.check(trials=8, weight=2)
def descend_more(rng, trial):
    """Works on further inputs."""
    return public.descend_inputs(rng, trial)


@public.logistic_loss.check(trials=8, weight=2)
def logistic_loss_more(rng, trial):
    """Works on further inputs."""
    return public.logistic_loss_inputs(rng, trial)


@public.knn_predict.check(trials=8, weight=2)
def knn_predict_more(rng, trial):
    """Works on further inputs."""
    return public.knn_predict_inputs(rng, trial)


@public.confusion.check(trials=8, weight=2)
def confusion_more(rng, trial):
    """Works on further inputs."""
    return public.confusion_inputs(rng, trial)


@public.precision_recall.check(trials=8, weight=2)
def precision_recall_more(rng, trial):
    """Works on further inputs."""
    return public.precision_recall_inputs(rng, trial)


@public.kfold.check(trials=8, weight=2)
def kfold_more(rng, trial):
    """Works on further inputs."""
    return public.kfold_inputs(rng, trial)


@public.information_gain.check(trials=8, weight=2)
def information_gain_more(rng, trial):
    """Works on further inputs."""
    return public.information_gain_inputs(rng, trial)


@public.impute_income.check(trials=8, weight=2)
def impute_income_more(rng, trial):
    """Works on further inputs."""
    return public.impute_income_inputs(rng, trial)


@public.churn_rates.check(trials=8, weight=2)
def churn_rates_more(rng, trial):
    """Works on further inputs."""
    return public.churn_rates_inputs(rng, trial)


@public.scaled_probabilities.check(trials=8, weight=2)
def scaled_probabilities_more(rng, trial):
    """Works on further inputs."""
    return public.scaled_probabilities_inputs(rng, trial)
