"""What a graded function may come to use, as far as reading the code can tell."""

from collections.abc import Iterator
from typing import NamedTuple

from grader.loader import syntax
from grader.loader.aliases import library_names
from grader.loader.module import Module
from grader.loader.outline import END
from grader.loader.statement import Statement


class Link(NamedTuple):
    """A statement that gives `name` its value."""

    module: Module
    name: str
    statement: Statement


class Reach:
    """`code` is the function, its helpers and their aliases; `data` the variables that they read.

    What the variables were computed from is left out: a function does not call `lstsq` by naming
    a result of it.
    """

    def __init__(self, module: Module, name: str) -> None:
        self.names: set[str] = set()
        self.code: list[Link] = []
        self.data: list[Link] = []
        pending = [(module, name, END)]
        seen = set(pending)
        while pending:
            module, name, before = pending.pop()
            self.names.add(name)
            if name in module.program.provided:
                continue
            for link in links(module.program.home(name, module), name, before):
                statement = link.statement
                link.module.reached.add(statement)
                if not (statement.is_definition or statement.is_import):
                    self.data.append(link)
                    if syntax.computes(statement.node) and not _wraps(link):
                        continue
                self.code.append(link)
                fresh = [need for need in _needs(link) if need not in seen]
                seen.update(fresh)
                pending += fresh

    def words(self) -> set[str]:
        """Every global, attribute and imported name in the code."""
        codes = (code for link in self.code for code in link.statement.codes())
        return {word for code in codes for name in code.co_names for word in name.split(".")}


def links(module: Module, name: str, before: int = END) -> Iterator[Link]:
    """The statements behind a name, from the latest back to one that surely binds it."""
    outline = module.outline
    found = outline.candidates(name, before) or list(outline.spares(name, before))[:1]
    for statement in found:
        yield Link(module, name, statement)
        if statement.is_definition or not (
            statement.is_compound or outline.is_function(name, statement.index)
        ):
            break
    for statement in outline.alterers.get(name, ()):
        if found and found[-1].index < statement.index < before:
            yield Link(module, name, statement)
    for star in () if found else outline.candidates("*", before):
        sibling = module.program.sibling(star.imports["*"].removesuffix(".*"), module)
        if sibling and name in sibling.outline.binders:
            yield Link(module, name, star)


def _wraps(link: Link) -> bool:
    """Such as `sigmoid = np.vectorize(scalar_sigmoid)`, or a block that defines a function."""
    parts = syntax.within(link.statement.node)
    return link.name in link.module.program.graded or any(
        isinstance(part, syntax.DEFINITIONS) and part.name == link.name for part in parts
    )


def _needs(link: Link) -> Iterator[tuple[Module, str, int]]:
    module, statement = link.module, link.statement
    is_deferred = statement.is_definition or statement.is_compound or "lambda" in statement.text
    for name in sorted(statement.reads) if not statement.is_import else ():
        is_own = name in statement.binds and not statement.is_definition
        yield module, name, END if is_deferred and not is_own else statement.index
    if module.program.has_siblings:
        yield from _needs_from_siblings(link)


def _needs_from_siblings(link: Link) -> Iterator[tuple[Module, str, int]]:
    module, statement = link.module, link.statement
    if "*" in statement.imports:
        paths = [statement.imports["*"].removesuffix("*") + link.name]
    elif statement.is_import:
        paths = list(statement.imports.values())
    else:
        paths = [path for path, _ in library_names(module.outline, statement)]
    for path in paths:
        parts = path.split(".")
        for cut in range(len(parts) - 1, 0, -1):
            if sibling := module.program.sibling(".".join(parts[:cut]), module):
                yield sibling, parts[cut], END
                break


def mark_ingredients(link: Link) -> None:
    """Add to `reached` all that a variable is made from, and all that fills it in."""
    module = link.module
    pending = [(link.name, END)]
    seen = set(pending)
    while pending:
        name, before = pending.pop()
        binders = [found.statement for found in links(module, name, before)]
        if any(
            not (s.is_definition or s.is_import or syntax.assigns_literal(s.node)) for s in binders
        ):
            changers = module.effects.changers(name)
            binders += [s for s in changers if binders[-1].index < s.index < before]
        for statement in binders:
            module.reached.add(statement)
            own = statement.binds if statement.is_compound else ()
            at = END if statement.is_definition else statement.index
            fresh = {(read, at) for read in statement.reads if read not in own} - seen
            seen |= fresh
            pending += fresh
