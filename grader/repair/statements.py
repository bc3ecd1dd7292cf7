"""Small edits of whole statements."""

import ast
import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

from grader.repair.expressions import MEANT, SIGNS
from grader.repair.functions import NP, Edit, Line, Lines, text_of
from grader.repair.sites import UNKNOWN, Draft

Edits = Iterator[Edit]
_LOOPS = (ast.For, ast.While)
_SIMPLE = (ast.Assign, ast.AugAssign, ast.Expr, ast.Return, ast.Break, ast.Continue)
_WORD = re.compile(r"\w+")
_INTEGER = re.compile(r"(?<![\w.])\d+(?![\w.])")


def _all(draft: Draft) -> Iterator[Any]:
    live = {site.index + 1 for site in draft.sites}
    for block in draft.blocks:
        yield from (
            one
            for one in block.body
            if one.lineno in live or isinstance(one, ast.Break | ast.Continue)
        )


def _swap(draft: Draft, statement: Any, text: str) -> Edit:
    return draft.rewrite(statement, statement, [draft.line(statement, text)], statement)


def assignments(draft: Draft) -> Edits:
    """`=` for `+=` and the like, or a result that is dropped."""
    for one in _all(draft):
        if isinstance(one, ast.AugAssign) and (sign := SIGNS.get(type(one.op))):
            target, value = draft.lines[one.lineno - 1].text.strip().split(f" {sign}= ", 1)
            for other in (*MEANT[sign].split(","), ""):
                yield _swap(draft, one, f"{target} {other}= {value}")
            yield _swap(draft, one, f"{target} = {target} {sign} ({value})")
        elif isinstance(one, ast.Break | ast.Continue):
            yield _swap(draft, one, "continue" if isinstance(one, ast.Break) else "break")
        elif isinstance(one, ast.Expr):
            text = draft.lines[one.lineno - 1].text.strip()
            names = (word for word in _WORD.findall(text) if word in draft.variables)
            if (name := next(names, None)) and not text.startswith("print("):
                yield _swap(draft, one, f"{name} = {text}")
    for block in (block for block in draft.blocks if block.owner is not draft.tree):
        for one in (one for one in block.body if isinstance(one, ast.Assign)):
            target, value = draft.lines[one.lineno - 1].text.strip().split(" = ", 1)
            yield from (_swap(draft, one, f"{target} {sign}= {value}") for sign in "+-")
    last = draft.tree.body[-1]
    if isinstance(last, ast.Expr | ast.Assign):
        result: Any = last.value if isinstance(last, ast.Expr) else last.targets[0]
        if isinstance(result, ast.Call) and getattr(result.func, "id", "") == "print":
            result = (result, *result.args)[-1]
        result = ast.unparse(result)
        kept = draft.span(last) if isinstance(last, ast.Assign) else ()
        yield draft.rewrite(last, last, [*kept, draft.line(last, f"return {result}")], last)


def deletions(draft: Draft) -> Edits:
    for one in _all(draft):
        if isinstance(one, (*_SIMPLE, ast.If, ast.Assert)):
            is_alone = any(block.body == [one] for block in draft.blocks)
            yield draft.rewrite(one, one, [draft.line(one, "pass")] * is_alone, one)


def _shifted(lines: Lines, levels: int) -> Lines:
    return tuple(
        Line("    " * levels + one.text[4 * max(-levels, 0) :], one.number) for one in lines
    )


def moves(draft: Draft) -> Edits:
    """A statement one place later, or on the other side of the start or the end of a block."""
    span, rewrite = draft.span, draft.rewrite
    for owner, body in draft.blocks:
        for first, second in pairwise(body):
            if not isinstance(second, ast.Return):
                yield rewrite(first, second, span(second) + span(first), first)
            if isinstance(first, (*_LOOPS, ast.If)) and isinstance(second, _SIMPLE):
                yield rewrite(second, second, _shifted(span(second), 1), second)
        for at, loop in ((at, one) for at, one in enumerate(body) if isinstance(one, _LOOPS)):
            for one in (one for one in body[:at] if isinstance(one, ast.Assign)):
                between = draft.lines[one.end_lineno : loop.lineno]
                yield rewrite(one, loop, between + _shifted(span(one), 1) + span(loop)[1:], one)
        if len(body) > 2 and isinstance(owner, _LOOPS):
            rest = draft.lines[body[0].end_lineno : body[-1].end_lineno]
            yield rewrite(body[0], body[-1], rest + span(body[0]), body[0])
            rest = draft.lines[body[0].lineno - 1 : body[-1].lineno - 1]
            yield rewrite(body[0], body[-1], span(body[-1]) + rest, body[-1])
        if len(body) > 1 and isinstance(owner, (*_LOOPS, ast.If)) and not owner.orelse:
            yield rewrite(body[-1], body[-1], _shifted(span(body[-1]), -1), body[-1])
            lines = span(owner)[:1] + draft.lines[body[0].end_lineno : owner.end_lineno]
            yield rewrite(owner, owner, _shifted(span(body[0]), -1) + lines, body[0])


def copied_arguments(draft: Draft) -> Edits:
    first = draft.tree.body[0]
    for name in draft.parameters:
        if draft.variables.get(name, UNKNOWN).shape != ():
            copy = draft.line(first, f"{name} = {name}.copy()")
            yield draft.rewrite(first, first, (copy, *draft.span(first)), first)


def loops(draft: Draft) -> Edits:
    """A loop that overwrites a whole array for one entry, or reads one that it has half changed."""
    for loop in (one for one in _all(draft) if isinstance(one, ast.For)):
        size = len(draft.span(loop)) - 1
        inside = [one for one in draft.all_sites if 0 <= one.index - loop.lineno < size]
        for target in (one for one in inside if not one.is_read and not one.parent):
            name = getattr(target.node, "value", target.node)
            uses = [one for one in inside if one.text == getattr(name, "id", None)]
            if isinstance(target.node, ast.Name) and isinstance(loop.target, ast.Name):
                entry = f"{target.text}[{loop.target.id}]"
                yield draft.replace(uses, entry)
            elif whole := [one for one in uses if not isinstance(one.outer, ast.Subscript)]:
                edit = draft.replace(whole, f"old_{name.id}")
                copy = draft.line(loop, f"old_{name.id} = {NP}.copy({name.id})")
                lines = (*edit.lines[: loop.lineno - 1], copy, *edit.lines[loop.lineno - 1 :])
                yield edit._replace(lines=lines, is_single=False)


def unrolled_loops(draft: Draft) -> Edits:
    """Statements that differ only in counting 0, 1, ... become a loop over a real length."""
    groups = defaultdict(list)
    for number, block in enumerate(draft.blocks):
        for one in (one for one in block.body if isinstance(one, _SIMPLE)):
            groups[number, _INTEGER.sub("", text_of(draft.span(one)))].append(one.lineno - 1)
    counted = {}
    for first, *others in (group for group in groups.values() if len(group) > 1):
        numbers = zip(
            *(_INTEGER.findall(draft.lines[at].text) for at in (first, others[0])), strict=True
        )
        words = iter([a if a == b else "each" for a, b in numbers])
        counted[first] = _INTEGER.sub(lambda _: next(words), draft.lines[first].text)  # noqa: B023
        counted |= dict.fromkeys(others, "")
    for size in draft.sizes if counted else ():
        lines = []
        for at, line in enumerate(draft.lines):
            text = counted.get(at)
            if text:
                lines += [Line(f"{line.indent}for each in range({size}):", line.number)]
            if text != "":
                lines += [Line(f"    {text}", line.number) if text else line]
        yield Edit(draft.function, tuple(lines), draft.lines[min(counted)].number, is_single=False)
