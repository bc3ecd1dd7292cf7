"""Finds the shortcuts that an exercise forbids. This is a teaching rule, not a defence."""

import ast
from collections.abc import Iterator, Sequence

from grader.loader.aliases import library_names
from grader.loader.reach import Link, Reach
from grader.loader.tripwire import broken_rule
from grader.protocol.work import Problem
from grader.scorecard import Place

_INDIRECT = {
    *("getattr", "__getattribute__", "attrgetter", "methodcaller", "__dict__", "vars", "globals"),
    *("importlib", "import_module", "__import__", "modules", "eval", "exec"),
}


def forbidden(rule: str, place: Place | None) -> Problem:
    what = "the `@` operator" if rule == "@" else f"`{rule}`"
    message = f"This exercise is to be solved without {what}. Write that step yourself."
    return Problem("forbidden", message, place)


def find_shortcut(reach: Reach, rules: Sequence[str]) -> Problem | None:
    for link in reach.code:
        text = link.module.outline.text
        likely = [rule for rule in rules if rule.rpartition(".")[2] in text]
        if likely and (uses := list(_uses(link, likely))):
            line, rule = min(uses)
            return forbidden(rule, link.statement.passage.place(line))
    return None


def borrowed(function: object, rules: Sequence[str]) -> Problem | None:
    """An answer that is a library's own function, however it came by the exercise's name."""
    module = getattr(function, "__module__", None) or ""
    rule = broken_rule(f"{module}.{getattr(function, '__name__', '')}", rules)
    return forbidden(rule, None) if rule else None


def _uses(link: Link, rules: Sequence[str]) -> Iterator[tuple[int, str]]:
    outline = link.module.outline
    # An import is a use only when it supplies the answer itself.
    origin = link.statement.imports.get(link.name, "") if link.name in outline.graded else ""
    if rule := broken_rule(_through_siblings(origin, link), rules):
        yield link.statement.node.lineno, rule
    for path, line in library_names(outline, link.statement):
        if rule := broken_rule(_through_siblings(path, link), rules):
            yield line, rule
    for node in ast.walk(link.statement.node):
        if isinstance(node, (ast.BinOp, ast.AugAssign)):
            if isinstance(node.op, ast.MatMult) and "@" in rules:
                yield node.lineno, "@"
        elif isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute):
            rule = f".{node.func.attr}"
            # `np.dot(a, b)` is a function, and `self.dot(b)` the learner's own method.
            owner = getattr(node.func.value, "id", "")
            if rule in rules and owner != "self" and not outline.origin(owner):
                yield node.lineno, rule


def _through_siblings(path: str, link: Link) -> str:
    """`utils.lstsq` is NumPy's, if that is where the learner's `utils.py` took it from."""
    first, _, rest = path.partition(".")
    name, dot, tail = rest.partition(".")
    sibling = link.module.program.sibling(first, link.module)
    origin = sibling.outline.origin(name) if sibling else ""
    return origin + dot + tail if origin else path


def may_evade(reach: Reach, rules: Sequence[str]) -> bool:
    """Whether the code could get at a shortcut in a way that reading it does not show."""
    last_words = {rule.rpartition(".")[2] for rule in rules}
    if not reach.words().isdisjoint(_INDIRECT | last_words):
        return True
    # A variable may hold a forbidden function or model, and a star may have brought one.
    unclear = [*reach.data, *(link for link in reach.code if "*" in link.module.outline.binders)]
    return any(word in link.module.outline.text for link in unclear for word in last_words)
