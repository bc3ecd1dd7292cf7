"""Edits for the usual mistakes with pandas, most of which are about the index."""

import ast
import re
from collections.abc import Iterator
from itertools import product
from typing import Any

from grader.repair.calls import Call, is_table
from grader.repair.functions import Edit, text_of
from grader.repair.sites import Draft, Guesses, Site

_IN_ROW_ORDER = (
    *("shift", "rolling", "expanding", "ewm", "diff", "pct_change", "cumsum", "cummax"),
    *("ffill", "bfill", "cumcount", "first", "last", "drop_duplicates"),
)
_BY_GROUP = ("shift", "diff", "pct_change", "cumsum", "cummax", "ffill", "bfill", "rank")


def _tables(draft: Draft) -> dict[str, Any]:
    """By the name of the variable."""
    names = (one for one in draft.all_sites if isinstance(one.node, ast.Name) and is_table(one))
    return {one.text: one.sample for one in names}


def _given(draft: Draft) -> dict[str, Any]:
    return {name: one for name, one in _tables(draft).items() if name in draft.parameters}


def _looked_up(series: Site, draft: Draft) -> Iterator[str]:
    """A Series with a value for each key, as one with a value for each row that has such a key."""
    key = series.sample.index.name
    for name, table in _tables(draft).items() if isinstance(key, str) else ():
        if key in getattr(table, "columns", ()) and table.index.name != key:
            yield f"{name}[{key!r}].map({series.text})"


def alignment(site: Site, draft: Draft) -> Guesses:
    """Values that are matched with rows by the wrong labels, or by position."""
    if site.value.type == "Series" and not isinstance(site.outer, ast.Attribute | ast.Subscript):
        is_column = isinstance(site.outer, ast.Assign) and "[" in site.source(site.outer.targets[0])
        if is_column or isinstance(site.outer, ast.Call | ast.BinOp | ast.Compare):
            yield from (("misaligned", text) for text in _looked_up(site, draft))
        if is_column:
            yield "other_labels", f"{site.atom(site.node)}.to_numpy()"
    if site.value.type == "Series" and getattr(site.outer, "attr", "") in ("values", "to_numpy"):
        yield from (("by_position", text) for text in _looked_up(site, draft))
        rows = f"{site.atom(site.node)}.pipe(lambda s: s.set_axis(s.index.get_level_values(-1)))"
        for name, table in _given(draft).items():
            if len(table) == len(site.sample) and not table.index.equals(site.sample.index):
                yield "by_position", f"{rows}.reindex({name}.index)"


def lost_labels(site: Site, draft: Draft) -> Guesses:
    """A result with a row for each of an argument's, but with other labels or in another order."""
    if not is_table(site) or site.is_called:
        return
    is_new = isinstance(site.node, ast.Call) and Call(site, draft).name in ("Series", "DataFrame")
    for name, table in _given(draft).items():
        if len(table) == len(site.sample) and not table.index.equals(site.sample.index):
            if is_new:
                yield "index_lost", f"{site.text}.set_axis({name}.index)"
            elif isinstance(site.outer, ast.Return):
                yield "row_order", f"{site.atom(site.node)}.reindex({name}.index)", name


def groups(site: Site, draft: Draft) -> Guesses:
    """A step that runs across the groups, or a count of rows that takes in the empty ones."""
    if not (isinstance(site.node, ast.Call) and (call := Call(site, draft)).is_method):
        return
    kind = type(draft.sample(call.operands[0])).__name__
    if kind == "DataFrameGroupBy" and call.name == "size":
        yield "size_or_count", f"{call.owner}count().min(axis=1)"
    if kind == "SeriesGroupBy" and call.name in ("size", "count"):
        yield "size_or_count", call.text(call.owner + ("size", "count")[call.name == "size"])
    for name, table in _given(draft).items() if kind == "Series" else ():
        for key in getattr(table, "columns", ()) if call.name in _BY_GROUP else ():
            if isinstance(key, str) and table[key].duplicated().any():
                text = call.text(f"{call.owner}groupby({name}[{key!r}]).{call.name}")
                yield "across_groups", text, call.name


def methods(site: Site, draft: Draft) -> Guesses:
    match site.node:
        case ast.Call(ast.Attribute(table, "fillna"), [value]) if site.value.type == "DataFrame":
            call, gaps = Call(site, draft), draft.sample(table).isna().any()
            for key in (one for one in gaps.index[gaps] if one in draft.words and gaps.sum() > 1):
                yield "all_columns", call.text("", [f"{{{key!r}: {site.source(value)}}}"])
    match site.outer:
        case ast.Compare(_, [ast.In() | ast.NotIn()], [items]) if items is site.node:
            if site.value.type == "Series":
                yield "in_index", f"{site.atom(items)}.to_numpy()", site.outer_text


def chained(draft: Draft) -> Iterator[Edit]:
    for site in (one for one in draft.sites if not one.is_read):
        match site.node:
            case ast.Subscript(ast.Subscript(table, first), second):
                if type(draft.sample(table)).__name__ == "DataFrame":
                    name, a, b = map(site.source, (table, first, second))
                    for text in (f"{name}.loc[{a}, {b}]", f"{name}.loc[{b}, {a}]"):
                        yield draft.replace({site: text}, ("chained", site.text))


def unsorted(draft: Draft) -> Iterator[Edit]:
    """The result may be wanted in the sorted order, or in that of the argument."""
    text, (head, *body) = text_of(draft.lines), draft.lines
    step = next((one for one in _IN_ROW_ORDER if f".{one}(" in text), None)
    # A sort whose result is thrown away has a better hint.
    if not step or re.search(r"(?m)^ *\w+\.sort_values\(", text):
        return
    results = (one for one in draft.sites if isinstance(one.outer, ast.Return) and is_table(one))
    restored = [draft.replace({one: f"({one.text}).loc[old_index]"}).lines[1:] for one in results]
    for name, table in _given(draft).items():
        # To sort by the groups themselves would only hide a step that runs across them.
        keys = [one for one in getattr(table, "columns", ()) if f"groupby({one!r}" not in text]
        for key, rest in product(keys[:6], (body, *restored[-1:])):
            sort = f"old_index = {name}.index; {name} = {name}.sort_values({key!r}, kind='stable')"
            lines = (head, draft.line(draft.tree.body[0], sort), *rest)
            yield Edit(draft.function, lines, lines[1].number, ("unsorted", step), 0, False, False)
