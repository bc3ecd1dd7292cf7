"""What the scorecard says about the parts of a file that were left out."""

from collections.abc import Iterator

from grader.loader import syntax
from grader.loader.module import Module
from grader.loader.parsing import Broken
from grader.loader.statement import Statement
from grader.text import plural


def notes_on(module: Module) -> Iterator[str]:
    outline = module.outline
    aside = [s for s in outline.statements if not (s in module.reached or s in outline.settings)]
    if broken := [s for s in aside if isinstance(s.node, Broken)]:
        count = plural(len(broken), "statement")
        yield f"Skipped {count} with a syntax error, {_from(broken)}."
    if skipped := [s for s in aside if not s.is_definition and syntax.computes(s.node)]:
        count = plural(len(skipped), "top-level statement")
        yield f"Skipped {count} that the exercises do not need, {_from(skipped)}."
    for name in outline.graded:
        definitions = [s for s in outline.binders.get(name, ()) if s.is_definition]
        if len(definitions) > 1:
            last = definitions[-1].place
            yield f"`{name}` is defined {len(definitions)} times; the last one counts ({last})."


def _from(statements: list[Statement]) -> str:
    return f"{'at' if len(statements) == 1 else 'the first at'} {statements[0].place}"
