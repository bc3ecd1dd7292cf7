"""Warning a student whose code relies on a newer Python or library than the grader's."""

import re
import sys
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from importlib import import_module
from types import ModuleType

from grader.grading.review import newer_than
from grader.key.make import Practice
from grader.key.records import Offer
from grader.loader.dialects import TOKEN
from grader.protocol.work import Source
from grader.scorecard import Place
from grader.text import one_line

# A kit's recording is not trusted, so only these are ever imported on its account.
_WATCHED = """
    collections copy datetime enum functools heapq itertools math operator random statistics typing
    numpy numpy.linalg numpy.random pandas scipy.linalg scipy.optimize scipy.special scipy.stats
    sklearn.cluster sklearn.linear_model sklearn.metrics sklearn.model_selection
    sklearn.preprocessing torch torch.linalg torch.nn torch.nn.functional torch.optim
""".split()  # noqa: SIM905
_IMPORT = re.compile(r"^[ \t]*(?:from +([\w.]+) +)?import +(\([^)]*\)|.*)", re.MULTILINE)
_IMPORTED = re.compile(r"([\w.]+)(?: +as +(\w+))?")
_DOTTED = re.compile(r"(?<![\w.])(\w+)((?:\.\w+)+)")
_MOST_WARNINGS = 5


def offers(libraries: Collection[str]) -> dict[str, Offer]:
    """What this machine's modules hold. Of the large libraries, only those that are named."""
    packages = {*sys.stdlib_module_names, "numpy", *libraries}
    found = {}
    for name in (one for one in _WATCHED if one.partition(".")[0] in packages):
        with suppress(ImportError):
            module = import_module(name)
            own = (one for one in dir(module) if not isinstance(vars(module).get(one), ModuleType))
            names = {one for one in (*own, *getattr(module, "__all__", ())) if one[0] != "_"}
            found[name] = Offer(_version(name), tuple(sorted(names)))
    return found


def _version(module: str) -> tuple[int, int]:
    package = module.partition(".")[0]
    if package in sys.stdlib_module_names:
        return sys.version_info[:2]
    from importlib.metadata import version  # Importing the library itself could take seconds.

    major, minor, *_ = re.findall(r"\d+", version(package.replace("sklearn", "scikit-learn")))
    return int(major), int(minor)


def too_new(sources: Iterable[Source], practice: Practice) -> list[str]:
    """Such work passes here, and loses marks when it is graded."""
    warnings: dict[str, str] = {}
    for source in sources:
        for place, subject, problem in _findings(source, practice):
            warnings.setdefault(subject, one_line(f"{place}: {problem} Write it another way.", 400))
    return list(warnings.values())[:_MOST_WARNINGS]


def _findings(source: Source, practice: Practice) -> Iterator[tuple[Place, str, str]]:
    aliases, python = {"np": "numpy"}, practice.public.python
    for cell in source.cells:
        code = TOKEN.sub(_blanked, cell.text)
        for start, name in _names(code, aliases):
            if problem := _lacking(name, practice.offers):
                yield Place(source.path, code.count("\n", 0, start) + 1, cell.number), name, problem
        if python and python < sys.version_info[:2]:
            rows = zip(cell.text.split("\n"), code.split("\n"), strict=True)
            for number, (line, bare) in enumerate(rows, 1):
                if bare.strip() and (version := newer_than(python, line)):
                    problem = f"this needs Python {version}, and the grader has {_dotted(python)}."
                    yield Place(source.path, number, cell.number), version, problem


def _blanked(token: re.Match[str]) -> str:
    """Comments and text go, but for their line ends. An f-string holds code, and so stays."""
    before = token.string[max(0, token.start() - 2) : token.start()].lower()
    is_text = token[0][0] == "#" or (token[0][0] in "'\"" and "f" not in before.rstrip("r")[-1:])
    return re.sub(r"[^\n]", " ", token[0]) if is_text else token[0]


def _names(code: str, aliases: dict[str, str]) -> Iterator[tuple[int, str]]:
    """Each imported or dotted name in full, and where it stands. `aliases` learns the imports."""
    for statement in _IMPORT.finditer(code):
        package = f"{statement[1]}." if statement[1] else ""
        for name, alias in _IMPORTED.findall(statement[2].partition(";")[0]):
            first = name.partition(".")[0]
            aliases[alias or first] = package + (name if alias else first)
            yield statement.start(), package + name
    for use in _DOTTED.finditer(code):
        if use[1] in aliases:
            yield use.start(), aliases[use[1]] + use[2]


def _lacking(name: str, offered: Mapping[str, Offer]) -> str:
    """A name that this machine lacks too is a slip, and has a message of its own."""
    module = max((one for one in _WATCHED if name.startswith(f"{one}.")), key=len, default="")
    member = name[len(module) + 1 :].partition(".")[0]
    if not (offer := offered.get(module)) or member in offer.names or member[:1] in "_":
        return ""
    with suppress(ImportError, AttributeError):
        is_newer = _version(module) > offer.version
        if is_newer and not isinstance(getattr(import_module(module), member), ModuleType):
            package = module.partition(".")[0]
            owner = "Python" if package in sys.stdlib_module_names else package
            return f"the grader has {owner} {_dotted(offer.version)}, with no `{module}.{member}`."
    return ""


def _dotted(version: tuple[int, int]) -> str:
    return f"{version[0]}.{version[1]}"
