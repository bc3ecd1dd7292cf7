from .public import backward


@backward.mistake("The gradient also passes through units that were switched off.")
def ignores_the_mask(upstream, cache):
    return upstream @ cache["w"].T
