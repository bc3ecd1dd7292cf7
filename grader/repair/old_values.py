"""Edits that keep a variable's value from before a change, for the code that still needs it."""

import ast
from collections.abc import Iterable
from itertools import combinations, groupby, pairwise
from typing import Any

from grader.repair.functions import NP, Edit
from grader.repair.sites import Draft, Site, is_written
from grader.repair.statements import Edits, inserted


def _changes(draft: Draft) -> list[Site]:
    """The variables that assignments change, wholly or in part, and that had a value before."""
    return [
        one
        for one in draft.sites
        if isinstance(one.statement, ast.Assign | ast.AugAssign) and one.text in draft.variables
        if is_written(one) and not draft.is_unset(one.text, one.index)
    ]


def _keeping(draft: Draft, edit: Edit, kept: Iterable[tuple[Site, Any]]) -> Edit:
    """Each variable is saved as `_old_NAME`, just before the statement that is paired with it."""
    lines = list(edit.lines)
    for site, statement in sorted(kept, key=lambda one: -one[1].lineno):
        is_rebound = isinstance(site.statement, ast.Assign) and not site.is_read
        value = site.text if is_rebound else f"{NP}.copy({site.text})"
        lines.insert(statement.lineno - 1, draft.line(statement, f"_old_{site.text} = {value}"))
    return edit._replace(lines=tuple(lines), is_single=False)


def half_updates(draft: Draft) -> Edits:
    """A loop that reads an array of which it has changed a part."""
    for change in (one for one in _changes(draft) if one.is_read):
        name, entry = change.text, change.whole
        for loop in draft.loops_around(change)[-1:]:
            inside = [one for one in draft.inside(loop) if one.statement is not loop]
            own = [one for one in inside if one.text == entry.text]
            reads = (one for one in inside if one.text == name and not is_written(one))
            if uses := [
                one
                for one in reads
                if not any(a.start == one.start and a.overlaps(one) for a in own)
            ]:
                edit = draft.replace(dict.fromkeys(uses, f"_old_{name}"), ("half_updated", name))
                yield _keeping(draft, edit, [(change, loop)])


def overwritten(draft: Draft) -> Edits:
    """A line that needs the values which variables had before they were changed."""
    changes = _changes(draft)
    for index, sites in groupby(draft.sites, lambda one: one.index):
        reads = [one for one in sites if not is_written(one)]
        around = [one for _, body in draft.blocks if index < body[-1].end_lineno for one in body]
        last = {one.text: one for one in changes if one.index < index and one.statement in around}
        found = [last[name] for name in dict.fromkeys(one.text for one in reads) if name in last]
        for some in (*combinations(found, 1), *[found] * (len(found) > 1)):
            names = [one.text for one in some]
            uses = [one for one in reads if one.text in names]
            fault = "overwritten", names[0], draft.lines[index].text.strip()
            for chosen in (uses, *combinations(uses if len(some) == 1 else (), 1)):
                edit = draft.replace({one: f"_old_{one.text}" for one in chosen}, fault)
                edit = edit._replace(number=draft.lines[some[0].index].number)
                yield _keeping(draft, edit, [(one, one.statement) for one in some])


def carried_over(draft: Draft) -> Edits:
    """A change that is meant for one turn of a loop, and stays for the next."""
    changes = _changes(draft)
    for body in (body for owner, body in draft.blocks if isinstance(owner, ast.For | ast.While)):
        own = [one for one in changes if one.statement in body[:-1]]
        for some in (*combinations(own, 1), *pairwise(own)):
            first, end = some[0], body[-1].end_lineno
            undo = draft.line(body[-1], "; ".join(f"{one.text} = _old_{one.text}" for one in some))
            line = draft.lines[first.index]
            edit = inserted(draft, end, undo, ["carried_over", line.text.strip(), first.text])
            edit = edit._replace(number=line.number, is_placed=True)
            yield _keeping(draft, edit, [(one, one.statement) for one in some])
