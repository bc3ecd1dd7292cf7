"""What pytest would pass to a test: its parametrized cases, and the fixtures that it names."""

import inspect
import itertools
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

Function = Callable[..., Any]
BUILT_IN = ("work", "rng", "tmp_path", "capsys", "capfd", "recwarn", "request")
_WAYS_ROUND = {
    "monkeypatch": "It would patch the test's process, and the work runs in another. Patch inside "
    "a function that you call with `beside`, or use `forbid`.",
}


class Arguments(NamedTuple):
    """A kit holds this as a plain tuple."""

    # Each run's values by name. Under a fixture's `param_of` is its `request.param`.
    cases: Sequence[dict[str, Any]] = ({},)
    # The author's own, and the names of those that run without being asked for.
    fixtures: dict[str, Function] = {}  # noqa: RUF012 - It is never changed.
    automatic: Sequence[str] = ()
    warning_filters: Sequence[str] = ()


def param_of(fixture: str) -> str:
    return f"{fixture}.param"


def needs(function: Function) -> list[str]:
    """As in pytest, a parameter with a default is no fixture."""
    parameters = inspect.signature(function).parameters.values()
    named = (one for one in parameters if one.kind not in (one.VAR_POSITIONAL, one.VAR_KEYWORD))
    return [one.name for one in named if one.default is one.empty]


def uses(test: Function, arguments: Arguments, name: str) -> bool:
    return any(name in needs(one) for one in (test, *arguments.fixtures.values()))


def arguments_of(test: Function) -> Arguments:
    """Read late, as a mark may stand above `@exercise.test`. Raises `TypeError` for a bad one."""
    shared = test.__globals__.get("pytestmark", [])
    marks = [*getattr(test, "pytestmark", []), *(shared if type(shared) is list else [shared])]
    for mark in (one for one in marks if one.name in ("skip", "skipif", "xfail")):
        raise TypeError(f"every student takes every test, so remove `{mark.name}`.")
    axes = [list(_cases(*m.args, **m.kwargs)) for m in marks if m.name == "parametrize"]
    given = {name for axis in axes for case in axis for name in case}
    known = dict(_fixtures_beside(test))
    automatic = [name for name, (_, marker) in known.items() if marker.autouse]
    automatic += [name for mark in marks if mark.name == "usefixtures" for name in mark.args]
    fixtures, pending = {}, [*automatic, *needs(test)]
    for name in pending:  # It grows as it is read.
        if name in given or name in fixtures or (name in BUILT_IN and name not in known):
            continue
        if name not in known:
            usual = f"Define it in this file, parametrize it, or use {', '.join(BUILT_IN)}."
            raise TypeError(f"there is no fixture `{name}`. {_WAYS_ROUND.get(name, usual)}")
        fixtures[name], marker = known[name]
        pending += needs(fixtures[name])
        if marker.params is not None and param_of(name) not in given:
            axes.append(list(_cases(name, marker.params, indirect=True)))
    cases = [
        {k: v for part in parts for k, v in part.items()} for parts in itertools.product(*axes)
    ]
    filters = [text for m in reversed(marks) if m.name == "filterwarnings" for text in m.args]
    return Arguments(cases, fixtures, automatic, filters)


def _cases(
    argnames: str | Sequence[str], argvalues: Any, indirect: Any = False, **_: Any
) -> Iterator[dict[str, Any]]:
    if isinstance(argvalues, Iterator):  # It is read more than once.
        raise TypeError("give `parametrize` a list: write `list(...)` around its cases.")
    if not len(argvalues):
        raise TypeError("give `parametrize` at least one case.")
    is_text = isinstance(argnames, str)
    names = str(argnames).replace(",", " ").split() if is_text else list(argnames)
    keys = [param_of(n) if indirect is True or n in (indirect or ()) else n for n in names]
    for row in argvalues:
        if type(row).__name__ == "ParameterSet":
            if row.marks:
                raise TypeError("every student takes every case, so remove its `marks`.")
            row = row.values
        elif is_text and len(names) == 1:
            row = (row,)
        if not hasattr(row, "__len__") or len(row) != len(names):
            raise TypeError(f"the case {row!r} needs one value for each of {', '.join(names)}.")
        yield dict(zip(keys, row, strict=True))


def _fixtures_beside(test: Function) -> Iterator[tuple[str, tuple[Function, Any]]]:
    for name, value in test.__globals__.items():
        own = vars(value) if callable(value) and hasattr(value, "__dict__") else {}
        # pytest changed the name in version 8.4.
        if marker := own.get("_fixture_function_marker") or own.get("_pytestfixturefunction"):
            yield marker.name or name, (value.__wrapped__, marker)
