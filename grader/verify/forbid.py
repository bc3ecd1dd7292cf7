"""Entries of `forbid` that no code could match, and what the author probably meant."""

import builtins
import difflib
import importlib
import keyword
import pkgutil
from collections.abc import Iterable, Iterator
from contextlib import suppress
from importlib.util import find_spec
from typing import Any

import numpy as np

from grader.course.assignment import LoadedAssignment

# A library need not be installed to be forbidden, so any name is legal unless it is nearly one of
# these, or is known to be something else.
_LIBRARIES = """
    autograd catboost cupy cvxopt cvxpy cvzone gensim jax keras lightgbm matplotlib networkx nltk
    numba numpy pandas polars scipy seaborn simpy skimage sklearn sktime skorch statistics
    statsmodels sympy tensorflow torch torchvision transformers tslearn tflearn xgboost
"""
_OTHER_NAMES = {
    "np": "numpy",
    "pd": "pandas",
    "sp": "scipy",
    "tf": "tensorflow",
    "sm": "statsmodels.api",
    "plt": "matplotlib.pyplot",
    "sns": "seaborn",
    "jnp": "jax.numpy",
    "nn": "torch.nn",
    "scikit-learn": "sklearn",
    "scikit_learn": "sklearn",
    "scikitlearn": "sklearn",
    "scikit-image": "skimage",
    "pytorch": "torch",
    "opencv": "cv2",
    "pillow": "PIL",
}
_SYNTAX = ("loop", "loops", "recursion", "comprehension", "comprehensions")
# A course may be graded with another release of NumPy than the one that verifies it.
_IN_SOME_NUMPY = """
    acos acosh alltrue asfarray asin asinh astype atan atan2 atanh bitwise_count concat cumproduct
    cumulative_prod cumulative_sum in1d mat matrix_transpose matvec msort permute_dims pow product
    round_ row_stack sometrue trapezoid trapz unique_all unique_counts unique_inverse unique_values
    unstack vecdot vecmat linalg.cross linalg.diagonal linalg.matmul linalg.matrix_norm
    linalg.matrix_transpose linalg.outer linalg.svdvals linalg.tensordot linalg.trace linalg.vecdot
    linalg.vector_norm
"""
_TYPES = (np.ndarray, np.matrix, np.random.Generator, np.ufunc, list, dict, set, str, int, float)
# Of pandas, PyTorch, SciPy and scikit-learn, which need not be installed either.
_LIBRARY_METHODS = """
    abs add addmm agg apply backward bmm cdf corr cos cov cummax cummin det diag diff div drop eq
    exp fit fit_predict fit_transform ge grad groupby gt head inv inverse isin isna le log lt map
    matmul median melt merge mm mode mul mv ne neg norm pdf pivot pow predict predict_proba prod
    ptp rank roll rolling sample score sem shift sigmoid sign sin size softmax solve sqrt stack step
    sub svd t tail tan tanh to toarray topk transform tile value_counts where
"""


def forbid_gaps(assignment: LoadedAssignment) -> Iterator[str]:
    path = (assignment.files.folder / "public.py").relative_to(assignment.files.root)
    for rule in forbidden_rules(assignment):
        if reason := why_unmatchable(rule, [one.name for one in assignment.exercises]):
            yield f"{path}: forbid lists {rule!r}, which can match nothing. {reason}"


def forbidden_rules(assignment: LoadedAssignment) -> list[str]:
    own = (rule for exercise in assignment.exercises for rule in exercise.forbid)
    return sorted({*assignment.settings.forbid, *own})


def why_unmatchable(rule: str, exercises: Iterable[str] = ()) -> str | None:
    if rule in ("@", "for", "while"):
        return None
    root, dot, rest = rule.partition(".")
    if (other := _OTHER_NAMES.get(root.lower())) and other != root:
        return _meant(other + dot + rest)
    if not all(word.isidentifier() for word in rule.removeprefix(".").split(".")):
        if (tidied := "".join(rule.split()).removesuffix("()").rstrip(".*")) not in ("", rule):
            return _meant(tidied.removeprefix("import"))
        return 'Name a module ("sklearn"), a function ("numpy.dot"), a method (".dot") or "@".'
    if not root:
        return _method_fault(rest)
    if keyword.iskeyword(root) or root in _SYNTAX:
        return 'Of Python\'s own syntax, only "for", "while" and "@" can be forbidden.'
    if _is_installed(root):
        return _path_fault(rule)
    if root in exercises:
        return "An exercise cannot be forbidden, only what a library offers."
    if rule in vars(builtins):
        advice = f' For NumPy\'s, write "numpy.{rule}" and ".{rule}".' * hasattr(np.ndarray, rule)
        return f"Python's built-in functions cannot be forbidden.{advice}"
    if root in _LIBRARIES.split():
        return None
    for home in ("numpy", "numpy.linalg", "numpy.random"):
        if hasattr(importlib.import_module(home), root):
            return _meant(f"{home}.{rule}")
    near = _misspelling_of(root, _LIBRARIES.split())
    return _meant(near + dot + rest) if near else None


def _meant(rule: str) -> str:
    return why_unmatchable(rule) or f'Did you mean "{rule}"?'


def _is_installed(name: str) -> bool:
    """A bare folder would count as a package, and make the answer depend on where we stand."""
    spec = None if name.startswith("__") else find_spec(name)
    return bool(spec and spec.origin)


def _method_fault(name: str) -> str | None:
    if "." in name:
        return _meant(f"numpy.{name}")
    members = {key: getattr(kind, key, None) for kind in _TYPES for key in dir(kind)}
    methods = {*_LIBRARY_METHODS.split(), *(key for key in members if callable(members[key]))}
    if name in methods:
        return None
    if name in members:
        return "It is an attribute, and only the call of a method can be forbidden."
    near = _misspelling_of(name, sorted(methods, key=lambda one: (one not in members, one)))
    return _meant(f".{near}") if near and not _is_method_of_a_library(name) else None


def _is_method_of_a_library(name: str) -> bool:
    for kind in ("pandas:DataFrame", "pandas:Series", "scipy.sparse:csr_array", "torch:Tensor"):
        with suppress(ImportError):
            if hasattr(pkgutil.resolve_name(kind), name):
                return True
    return False


def _path_fault(rule: str) -> str | None:
    """Follows a dotted name into an installed library."""
    if rule.removeprefix("numpy.") in _IN_SOME_NUMPY.split():
        return None
    words = rule.split(".")
    for count in range(1, len(words)):
        owner, word = ".".join(words[:count]), words[count]
        try:
            value: Any = pkgutil.resolve_name(owner)
            inner = [one.name for one in pkgutil.iter_modules(getattr(value, "__path__", []))]
            if word in inner or hasattr(value, word):
                continue
        except Exception:  # A library that does not load here may load for a student.
            return None
        if owner == "numpy" and hasattr(np.linalg, word):
            return _meant(f"numpy.linalg.{word}")
        names = [*dir(value), *inner]
        near = _misspelling_of(word, names) or "".join(difflib.get_close_matches(word, names, n=1))
        if near in ("", word):
            return f"{owner} has no {word}."
        return _meant(".".join([owner, near, *words[count + 1 :]]))
    return None


def _misspelling_of(word: str, names: Iterable[str]) -> str | None:
    """The name that one slip would turn into `word`: a letter added, lost, changed or moved."""

    def shortened(text: str) -> set[str]:
        return {text, *(text[:index] + text[index + 1 :] for index in range(len(text)))}

    typed = word.lower()
    near = [name for name in names if len(name) > 2 and shortened(typed) & shortened(name.lower())]
    return min(near, key=lambda name: sorted(name.lower()) != sorted(typed), default=None)
