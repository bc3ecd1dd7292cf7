from . import public


@public.conv1d_backward.check(trials=8, weight=2)
def conv1d_backward_more(rng, trial):
    """Works on further inputs."""
    return public.conv1d_backward_inputs(rng, trial)


@public.batchnorm_backward.check(trials=8, weight=2)
def batchnorm_backward_more(rng, trial):
    """Works on further inputs."""
    return public.batchnorm_backward_inputs(rng, trial)


@public.gru_step.check(trials=8, weight=2)
def gru_step_more(rng, trial):
    """Works on further inputs."""
    return public.gru_step_inputs(rng, trial)


@public.maxpool_backward.check(trials=8, weight=2)
def maxpool_backward_more(rng, trial):
    """Works on further inputs."""
    return public.maxpool_backward_inputs(rng, trial)


@public.warmup_cosine.check(trials=8, weight=2)
def warmup_cosine_more(rng, trial):
    """Works on further inputs."""
    return public.warmup_cosine_inputs(rng, trial)


@public.gmm_m_step.check(trials=8, weight=2)
def gmm_m_step_more(rng, trial):
    """Works on further inputs."""
    return public.gmm_m_step_inputs(rng, trial)


@public.seeding_probabilities.check(trials=8, weight=2)
def seeding_probabilities_more(rng, trial):
    """Works on further inputs."""
    return public.seeding_probabilities_inputs(rng, trial)


@public.zca_whiten.check(trials=8, weight=2)
def zca_whiten_more(rng, trial):
    """Works on further inputs."""
    return public.zca_whiten_inputs(rng, trial)


@public.graph_laplacian.check(trials=8, weight=2)
def graph_laplacian_more(rng, trial):
    """Works on further inputs."""
    return public.graph_laplacian_inputs(rng, trial)


@public.embedding_gradient.check(trials=8, weight=2)
def embedding_gradient_more(rng, trial):
    """Works on further inputs."""
    return public.embedding_gradient_inputs(rng, trial)


@public.cluster_purity.check(trials=8, weight=2)
def cluster_purity_more(rng, trial):
    """Works on further inputs."""
    return public.cluster_purity_inputs(rng, trial)


@public.best_epochs.check(trials=8, weight=2)
def best_epochs_more(rng, trial):
    """Works on further inputs."""
    return public.best_epochs_inputs(rng, trial)


@public.dbscan_summary.check(trials=8, weight=2)
def dbscan_summary_more(rng, trial):
    """Works on further inputs."""
    return public.dbscan_summary_inputs(rng, trial)


@public.contrastive_loss.check(trials=8, weight=2)
def contrastive_loss_more(rng, trial):
    """Works on further inputs."""
    return public.contrastive_loss_inputs(rng, trial)
