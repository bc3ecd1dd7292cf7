"""Ruling lines out, by spoiling the value that each assigns and seeing which results change."""

import ast
from collections.abc import Iterator, Sequence

from grader.loader.names import name_of
from grader.protocol.search import Fault
from grader.repair.bench import Bench
from grader.repair.fit import RIGHT, SHAPED, Fit, Input, is_beyond_luck
from grader.repair.functions import NP, Function, Version
from grader.repair.sites import Draft, Site
from grader.scorecard import Place

# A line that calls only these, and does no arithmetic, sets up a size or a container.
_SETTING_UP = {
    *("len", "range", "enumerate", "zip", "print", "float", "int", "list", "append", "copy"),
    *("zeros", "zeros_like", "empty", "empty_like", "array", "asarray", "size", "arange"),
}


def narrow(
    bench: Bench, version: Version, probe: Input, fit: Fit, drafts: Sequence[Draft]
) -> list[tuple[Function, int]]:
    """Drops the sites on lines that no wrong result depends on.

    Returns the lines that compute something for a wrong result, and nothing for a right one.
    """
    suspects = []
    for draft in (one for one in drafts if not one.is_wrapper):
        working = {site.index for site in draft.sites if computes(site)}
        for site in filter(_is_assigned, draft.sites) if _can_tell(probe, fit) else ():
            edit = draft.replace({site: f"{site.atom(site.node)} * {NP}.nan"})
            spoilt = bench.run(edit.on(version), probe)
            pairs = zip(fit.levels, spoilt.levels, fit.distances, spoilt.distances, strict=False)
            affected = {old == RIGHT for old, new, far, now in pairs if (old, far) != (new, now)}
            if not spoilt.error and affected != {False}:
                working.discard(site.index)
            if not spoilt.error and False not in affected:
                draft.sites = [one for one in draft.sites if one.index != site.index]
        suspects += [(draft.function, draft.lines[index].number) for index in sorted(working)]
    return suspects


def fixed_sizes(drafts: Sequence[Draft]) -> list[tuple[Function, int]]:
    """The lines that pick a second or later entry by its number, as code for one size does."""
    return [
        (draft.function, draft.lines[site.index].number)
        for draft in drafts
        for site in draft.sites
        if site.ndim > 0 and isinstance(site.outer, ast.Subscript) and site.outer.value is site.node
        for index in getattr(site.outer.slice, "elts", [site.outer.slice])
        if isinstance(index, ast.Constant) and type(index.value) is int and index.value > 0
    ]


def lost_work(drafts: Sequence[Draft]) -> Iterator[Fault]:
    """An array that is computed, and then never read."""
    for draft in drafts:
        for owner, body in draft.blocks:
            for one in body:
                match one, owner:
                    case ast.Assign([ast.Name(name)]), ast.For(ast.Name(item)) if name == item:
                        later = (s for s in draft.all_sites if s.index >= one.lineno and s.is_read)
                        if all(site.text != name for site in later):
                            yield "loop_variable", name
                    case ast.Assign([ast.Name(name)]), _ if name in draft.unused:
                        if draft.variables[name].shape:
                            yield "never_read", name
            match owner:
                case ast.For(ast.Name(name), ast.Name(items)) if items in draft.parameters:
                    yield from [("never_read", name)] * (name in draft.unused and name != "_")
        for name in (one for one in draft.unused if one in draft.items and one[0] != "_"):
            if draft.variables[name].shape:
                yield "never_read", name


def stored_none(drafts: Sequence[Draft], fit: Fit) -> Iterator[tuple[Place, Fault]]:
    """The line that raised reads a variable, which was given the None of a library's call."""
    for function, raised in fit.raised[-1:] if fit.error in (AttributeError, TypeError) else ():
        for draft in (one for one in drafts if one.function is function):
            read = {one.text for one in draft.all_sites if one.index == raised and one.is_read}
            for site in (one for one in draft.sites if one.value.kind == "NoneType"):
                match site.statement:
                    case ast.Assign([ast.Name(name)], ast.Call(ast.Attribute(owner)) as call):
                        if call is site.node and name in read and site.source(owner) != "self":
                            line = draft.lines[site.index]
                            yield function.place(line.number), ("returns_none", line.text.strip())


def _can_tell(probe: Input, fit: Fit) -> bool:
    """Whether each result is made of real numbers, in which a change would show."""
    parts = zip(probe.parts, fit.levels, fit.distances, strict=False)
    are_numbers = all(
        level == RIGHT
        or (level >= SHAPED and far and (is_beyond_luck(part) or len(probe.parts) == 1))
        for part, level, far in parts
    )
    return bool(probe.case.request) and not fit.error and are_numbers


def _is_assigned(site: Site) -> bool:
    is_assignment = isinstance(site.statement, ast.Assign | ast.AugAssign)
    return is_assignment and site.statement.value is site.node and site.value.kind == "f"


def computes(site: Site) -> bool:
    if isinstance(site.node, ast.Call):
        return name_of(site.node) not in _SETTING_UP
    if isinstance(site.statement, ast.AugAssign):
        return True
    is_selection = isinstance(site.node, ast.Subscript) and site.ndim > 0
    return is_selection or isinstance(site.node, ast.BinOp | ast.UnaryOp | ast.Compare)
