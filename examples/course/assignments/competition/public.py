import numpy as np

from grader import Assignment, Exercise

assignment = Assignment(data=["train.csv", "test.csv"])
train = Exercise("train", points=6)
predictions = Exercise("predictions.csv", points=4)


@train.test
def separates_two_far_groups(work):
    X, y = np.repeat([[-1.0, 1.0], [2.0, -1.0]], 20, axis=0), np.repeat([0, 1], 20)
    assert work.train(X, y).score(X, y) == 1
