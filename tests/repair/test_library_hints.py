"""Hints on the usual mistakes with pandas, scikit-learn and PyTorch."""

import pytest
from blind_samples import graded_samples, unseen_answers, unseen_course
from commands import batch, toy_course, write_class

from grader.hints.exceptions import explain
from grader.protocol.messages import Raised
from grader.scorecard import Place

# By assignment: a wrong answer's label, and what its hint must say.
HINTS = {
    "applied": {
        "Series.replace matches": "`replace` of a Series matches whole values",
        "The result is built from a list": "`pd.Series(out)` gets a new index",
        "str.replace is literal": "The option `regex` of `replace`",
        "The medians are indexed": "`med` is indexed by group",
        "The fallback fillna": "fills the gaps of every column",
        "size counts the empty row": "counted wrongly by `g.size()`",
        "The totals are indexed": "`per_cust.count()` is indexed by group",
        "The week stays text": "not converted to the right dtype",
        "The rows are not sorted": "on rows that are not sorted",
        "The shift is applied after": "cross from one group to the next",
        "The values are in store": "The values of `r` are put back by position",
        "The dates are parsed": "The option `dayfirst` of `to_datetime`",
        "The imputer and scaler are refitted": "`fit_transform` fits again",
        "SimpleImputer is left": "The option `strategy` of `SimpleImputer`",
        "The scaler is fitted on all": "held-out rows leak",
        "The list of fold errors": "`fold_errors` is not reset",
        "cv=3 makes": "ignore the groups",
        "The split generator": "is used up by its first pass",
        'average="macro"': "The option `average`",
    },
    "networks": {
        "conv1 and conv2": "`self.conv2` is the same layer as another",
        "The gradients are zeroed once": "`optimizer.zero_grad()` is outside the loop",
        "The batch means": "a short batch counts as much as a long one",
        "Softmax is applied before": "the loss expects logits",
        "The gradients are zeroed between": "`opt.zero_grad()` wipes the gradients",
        "The step descends": "a sum over the batch",
        "The total loss": "`len(batches)` is the number of batches",
        "The model is never put": "not in evaluation mode",
        "The labels are compared": "are mixed up at `topk`",
    },
    "survey": {
        "The (m, 1) predictions": "`out` is a column and `y` is 1-D",
        "torch.cat is used": "It makes no new one.",
        "The index of the best": "`np.argmax(accs)` gives a position",
        "The trees are scored": "on the data that it was fitted to",
        "max over the dict": "compares the keys",
    },
}
FILL = """
def fill_income(df):
    out = df.copy()
    medians = df.groupby("region")["income"].transform("median").fillna(df["income"].median())
    out["income"][out["income"].isna()] = medians
    return out
"""
TWO_SCALERS = """
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import StandardScaler
def holdout_probabilities(X, y, C, seed):
    a, b, ya, yb = train_test_split(X, y, test_size=0.25, stratify=y, random_state=seed)
    model = LogisticRegression(C=C).fit(StandardScaler().fit_transform(a), ya)
    return model.predict_proba(StandardScaler().fit_transform(b))[:, 1]
"""
EVALUATE = """
def evaluate(model, batches, k):
    MODE
    hits = [(model(x).topk(k).indices == y[:, None]).any(1) for x, y in batches[:LAST]]
    return sum(one.sum().item() for one in hits) / sum(map(len, hits))
"""


def hints(name, sections, folder):
    (path := folder / f"{name}.txt").write_text("".join(sections), "utf-8")
    course = unseen_course(folder / "course")
    samples = graded_samples([path], folder, "--jobs", 1, course=course, lines=True)
    return [(one.result["diagnosis"] or {"message": ""})["message"] for one in samples]


@pytest.mark.thorough
@pytest.mark.parametrize("name", HINTS)
def test_a_usual_mistake_is_named(name, tmp_path):
    chosen = unseen_answers(name, HINTS[name])
    told = zip(hints(name, chosen, tmp_path), HINTS[name].values(), strict=True)
    assert [(hint, words) for hint, words in told if words not in hint] == []


@pytest.mark.parametrize(
    ("name", "exercise", "code", "words"),
    [
        ("applied", "fill_income", FILL, "is chained indexing"),
        ("methods2", "holdout_probabilities", TWO_SCALERS, "fit_transform(b)` fits again"),
    ],
    ids=["chained", "two_scalers"],
)
@pytest.mark.thorough
def test_so_is_one_that_no_sample_has(name, exercise, code, words, tmp_path):
    assert words in hints(name, [f"# %% wrong {exercise}: \n{code}"], tmp_path)[0]


@pytest.mark.thorough
def test_a_guess_is_told_only_if_the_hidden_test_confirms_it(tmp_path):
    answers = [
        "# %% wrong evaluate: \n" + EVALUATE.replace("MODE", mode).replace("LAST", last)
        for mode, last in (("model.train()", "None"), ("pass", "1"))
    ]
    confirmed, withdrawn = hints("networks", answers, tmp_path)
    assert "`train()` puts the model in training mode" in confirmed
    assert withdrawn == ""


NET = '''
import torch
from torch import nn
class Net(nn.Module):
    """Two layers, and dropout."""
    def __init__(self):
        super().__init__()
        self.layers = nn.ModuleList([nn.Linear(3, 3), nn.Linear(3, 3)])
    def forward(self, x):
        x = nn.functional.dropout(self.layers[0](x), 0.5, training=self.training)
        return self.layers[1](x)
def fit(model, x):
    """One backward pass, in training mode."""
    model.train()
    model(x).sum().backward()
'''
NET_TESTS = '''
import torch
from grader import Exercise
net, fit = Exercise("Net", points=1), Exercise("fit", points=1)
@net.test
def has_its_layers(work):
    """It has four parameters, and no dropout when it is evaluated."""
    model, x = work.Net().eval(), torch.ones(9, 3)
    assert len(list(model.parameters())) == 4
    assert torch.equal(model(x), model(x))
@fit.test
def trains(work):
    """The model is put in training mode."""
    work.fit(model := work.Net().eval(), torch.ones(2, 3))
    assert model.training
'''


@pytest.mark.thorough
def test_a_modules_parameters_and_modes(tmp_path):
    slips = {
        "not among the model's parameters": ("Net", "nn.ModuleList", "list"),
        "The option `training` of `dropout`": ("Net", ", training=self.training", ""),
        "not put in training mode": ("fit", "model.train()", "pass"),
    }
    course = toy_course(tmp_path / "course", public=NET_TESTS, hidden="", solution=NET)
    work = {at: NET.replace(*slip[1:]) for at, slip in enumerate(slips.values())}
    source = write_class(tmp_path / "class", work)
    cards = batch("toy", source, tmp_path / "out", cwd=course, lines=True)
    for at, (words, (name, *_)) in enumerate(slips.items()):
        result = next(one for one in cards[str(at)]["exercises"] if one["name"] == name)
        assert words in result["diagnosis"]["message"]


@pytest.mark.parametrize(
    ("error", "code", "words"),
    [
        ("KeyError: ('on', 'sat')", "n = counts[pair]", "`('on', 'sat')` is looked up"),
        ("KeyError: np.int64(3)", "n = counts[label]", "`3` is looked up"),
        ("KeyError: 'cy'", "n = rates[name]", "`'cy'` is looked up"),
        ("KeyError: 'a'", "counts[word] += 1", "added to before it exists"),
        ("TypeError: got an unexpected keyword argument 'method'", "", "no parameter `method`"),
        ("TypeError: object of type 'map' has no len()", "", "It is an iterator"),
        ("KeyError: 'v'", "df.apply(lambda row: row['v'])", "passes each column"),
        ("KeyError: 0", "first = prices[0]", "never a position"),
        ("ValueError: could not convert string to float: 'a'", "s.astype(float)", "not a number"),
        ("AttributeError: 'float' object has no attribute 'strip'", "t.strip()", "(NaN) is a"),
        ("ValueError: Found unknown categories ['Oslo']", "m.predict(t)", "did not see"),
        ("TypeError: conv2d() received - got (ReLU, Parameter)", "f(a)", "A `ReLU` module"),
        ("AttributeError: 'MSELoss' object has no attribute 'item'", "a.item()", "`MSELoss` mod"),
        ("AttributeError: 'ReLU' object has no attribute 'weight'", "a.weight", "has no `weight`"),
        ("TypeError: '<' not supported between instances of 'dict' and 'int'", "", "types `dict`"),
    ],
)
def test_a_librarys_exception_is_explained(error, code, words):
    assert words in explain(Raised(*error.split(": ", 1), Place("a.py", 1, code=code))).message
