"""Importing slow libraries once, in a process that all their users are then forked from."""

import io
import os
import sys
import tempfile
from collections.abc import Iterable, Sequence
from contextlib import suppress
from importlib import import_module

_PLOTS = ("matplotlib.pyplot", "matplotlib.backends.backend_agg")
_SCIPY = ("scipy.optimize", "scipy.stats")
_SKLEARN = """cluster compose datasets decomposition dummy ensemble feature_extraction.text
    feature_selection impute inspection linear_model metrics mixture model_selection naive_bayes
    neighbors neural_network pipeline preprocessing svm tree"""
# Libraries that take far longer to import than work takes to grade, and what to import for each.
_SLOW_IMPORTS = {
    "matplotlib": _PLOTS,
    "mpl_toolkits": _PLOTS,
    "pylab": _PLOTS,
    "seaborn": (*_PLOTS, *_SCIPY, "pandas", "seaborn"),
    "pandas": ("pandas",),
    "scipy": _SCIPY,
    "sklearn": (*_SCIPY, *(f"sklearn.{name}" for name in _SKLEARN.split())),
    "statsmodels": (*_SCIPY, "pandas", "statsmodels.api", "statsmodels.formula.api"),
    # An optimiser's first step would import the second, which takes longer than torch itself.
    "torch": ("torch", "torch._dynamo"),
}


def slow_imports(packages: Iterable[str]) -> list[str]:
    slow = {name for package in packages for name in _SLOW_IMPORTS.get(package, ())}
    return sorted(
        slow | ({"pandas.plotting._matplotlib"} if slow >= {"pandas", *_PLOTS} else set())
    )


def preload(names: Sequence[str], home: str) -> None:
    """`home` is where they may keep their caches."""
    for variable in ("HOME", "TMPDIR", "TEMP", "MPLCONFIGDIR"):
        os.environ[variable] = home
    absent = [name for name in names if name not in sys.modules]
    for name in absent:
        with suppress(Exception):  # Code that needs it will meet the same error, and report it.
            import_module(name)
    if any(name in sys.modules and not name.startswith("grader.") for name in absent):
        with suppress(Exception):
            _use_once()
    tempfile.tempdir = None  # It is remembered, and each process has a folder of its own.


def _use_once() -> None:
    """They put off much of their loading until they are first used."""
    if pandas := sys.modules.get("pandas"):
        for _ in range(8):  # Python tunes a function at its eighth call, by writing to it.
            table = pandas.read_csv(io.StringIO("a,b\nx,1\ny,2")).dropna()
            table[table["a"] == "x"].groupby("a")["b"].mean().to_dict()
        repr(table.groupby("a").agg("mean").merge(table, on="b").describe())
        pandas.testing.assert_frame_equal(table.query("b > 0"), table)
        table.pivot_table("b", "a")
    if neighbors := sys.modules.get("sklearn.neighbors"):
        # This searches the process for thread pools, and remembers them.
        neighbors.KNeighborsClassifier(1, algorithm="brute").fit([[0], [1]], [0, 1]).predict([[0]])
        for _ in range(8):
            scaled = sys.modules["sklearn.preprocessing"].StandardScaler().fit_transform([[0], [1]])
            sys.modules["sklearn.linear_model"].Ridge().fit(scaled, [0, 1]).predict(scaled)
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        pyplot.plot([1, 2], label="a")
        pyplot.legend().figure.savefig(io.BytesIO(), format="png")
        if pandas:
            table.plot.bar()
        pyplot.close("all")
