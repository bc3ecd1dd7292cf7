import torch

from grader import Exercise

forward = Exercise("MLP.forward", points=4)
step = Exercise("train_step", points=6)


@forward.test
def gives_a_logit_for_each_class(work):
    assert work.MLP(3, 8, 2)(torch.randn(5, 3)).shape == (5, 2)


@step.test
def lowers_the_loss(work):
    model, x, y = torch.nn.Linear(3, 2), torch.randn(8, 3), torch.randint(2, (8,))
    before = torch.nn.functional.cross_entropy(model(x), y)
    work.train_step(model, torch.optim.SGD(model.parameters(), lr=0.1), x, y)
    assert torch.nn.functional.cross_entropy(model(x), y) < before
