from grader import Score

from .public import predictions


@predictions.judge
def accuracy(got, case):
    """Puts each person in the right group."""
    share = (got["group"] == case.expected["group"]).mean()
    return Score(share, metric=share, name="accuracy")
