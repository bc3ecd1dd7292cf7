from .public import (
    choose_depth,
    churn_table,
    cv_log_loss,
    draw_choose_depth,
    draw_churn_table,
    draw_cv_log_loss,
    draw_gradient_descent,
    draw_hinge_loss,
    draw_impute_by_group,
    draw_information_gain,
    draw_kfold_indices,
    draw_knn_predict,
    draw_logistic_loss,
    draw_macro_f1,
    draw_mse_gradients,
    draw_ridge_fit,
    draw_standardize,
    gradient_descent,
    hinge_loss,
    impute_by_group,
    information_gain,
    kfold_indices,
    knn_predict,
    logistic_loss,
    macro_f1,
    mse_gradients,
    ridge_fit,
    standardize,
)


@standardize.check(trials=6, weight=2)
def standardize_general(rng):
    """Handles a constant column."""
    return draw_standardize(rng, True)


@ridge_fit.check(trials=6, weight=2)
def ridge_fit_general(rng):
    """Works for any size and penalty."""
    return draw_ridge_fit(rng, True)


@gradient_descent.check(trials=6, weight=2)
def gradient_descent_general(rng):
    """Works for many steps."""
    return draw_gradient_descent(rng, True)


@logistic_loss.check(trials=6, weight=2)
def logistic_loss_general(rng):
    """Works for any size."""
    return draw_logistic_loss(rng, True)


@knn_predict.check(trials=6, weight=2)
def knn_predict_general(rng):
    """Handles several classes and tied votes."""
    return draw_knn_predict(rng, True)


@macro_f1.check(trials=6, weight=2)
def macro_f1_general(rng):
    """Handles classes that are missing or never predicted."""
    return draw_macro_f1(rng, True)


@kfold_indices.check(trials=6, weight=2)
def kfold_indices_general(rng):
    """Handles folds of unequal size."""
    return draw_kfold_indices(rng, True)


@information_gain.check(trials=6, weight=2)
def information_gain_general(rng):
    """Handles several classes, and values at the threshold."""
    return draw_information_gain(rng, True)


@impute_by_group.check(trials=6, weight=2)
def impute_by_group_general(rng):
    """Handles a group with no values, and any index."""
    return draw_impute_by_group(rng, True)


@churn_table.check(trials=6, weight=2)
def churn_table_general(rng):
    """Handles gaps, and a plan of exactly the least size."""
    return draw_churn_table(rng, True)


@cv_log_loss.check(trials=6, weight=2)
def cv_log_loss_general(rng):
    """Works for any C and number of folds."""
    return draw_cv_log_loss(rng, True)


@choose_depth.check(trials=6, weight=2)
def choose_depth_general(rng):
    """Works for any list of depths."""
    return draw_choose_depth(rng, True)


@mse_gradients.check(trials=6, weight=2)
def mse_gradients_general(rng):
    """Works for any size."""
    return draw_mse_gradients(rng, True)


@hinge_loss.check(trials=6, weight=2)
def hinge_loss_general(rng):
    """Works for any margin."""
    return draw_hinge_loss(rng, True)
